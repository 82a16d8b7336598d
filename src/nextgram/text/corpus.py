"""Text → shards → `Corpus`: one vocabulary, most frequent token first, and the text as its ids."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, items_of, option, warn, whole_number
from nextgram.runtime.chunked import Chunked, Part
from nextgram.runtime.spill import Spill
from nextgram.runtime.workspace import Workspace
from nextgram.sources import Sources
from nextgram.sources.documents import BLOCK_SIZE, Documents, is_missing
from nextgram.text import spacing
from nextgram.text.batches import Batch
from nextgram.text.encoded import Encoded, Runs, add_counts, encode_batches, renumber
from nextgram.text.rules import TextRules
from nextgram.text.sentences import LINES, SPLIT_NAMES
from nextgram.text.shares import on_workers, workers_can_read
from nextgram.text.tokenizers import Tokenizer
from nextgram.text.vocabulary import EOS, MARKERS, MAX_TOKEN_BYTES, UNK, Interner, Vocabulary

_SEQUENCES = 'lists of tokens, such as [["C", "G"]]'


@dataclass(frozen=True)
class Shard:
    """An encoded batch whose ids wait in the store until the whole vocabulary is known."""

    vocabulary: Vocabulary
    counts: Array
    ids: Part
    spacing: Array | None
    dropped: int
    documents: Counter[str]
    """How many documents began here, by the way in which they were split."""
    size: int = 0
    """Bytes of text."""


def text_shards(
    documents: Iterable[Documents], rules: TextRules, work: Workspace
) -> Iterator[Shard]:
    shards = partial(_shards, rules.tokenizer, work.store)
    if isinstance(documents, Sources) and workers_can_read(documents, work):
        return on_workers(shards, rules.batches, documents, work)
    return shards(rules.batches(documents), work.threads)


def _shards(
    tokenizer: Tokenizer, store: Spill, batches: Iterable[Batch], threads: int = 1
) -> Iterator[Shard]:
    for batch, encoded in encode_batches(tokenizer.encode_with_spacing, batches, threads):
        _check_token_lengths(encoded.vocabulary, batch.documents[0].source)
        documents: Counter[str] = Counter()
        for layout, number in enumerate(np.bincount(batch.layouts[int(batch.resumes) :]).tolist()):
            documents[SPLIT_NAMES[layout]] += number
        yield Shard(*_stored(encoded, store), +documents, len(batch.text))


def sequence_shards(
    sequences: Iterable[Iterable[object]], lowercase: bool, store: Spill
) -> Iterator[Shard]:
    for group in _groups(sequences, lowercase):
        encoded = Encoded.of(Runs.of(group))
        _check_token_lengths(encoded.vocabulary, "sequences")
        yield Shard(*_stored(encoded, store), Counter({SPLIT_NAMES[LINES]: len(group)}))


def ready_tokens(sequences: Iterable[Iterable[object]]) -> Iterator[list[str]]:
    """A user's lists. Tokens that are not strings, such as note numbers, are known by `str`."""
    missing = 0
    for sequence in items_of("sequences", sequences, _SEQUENCES):
        if not isinstance(sequence, Iterable) and is_missing(sequence):
            missing += 1
            yield []
        else:
            yield list(map(str, items_of("sequences", sequence, _SEQUENCES)))
    if missing:
        warn(f"left out {missing:,} missing row{'s' * (missing > 1)} from sequences")


def _groups(
    sequences: Iterable[Iterable[object]], lowercase: bool
) -> Iterator[Sequence[list[str]]]:
    group, tokens = [], 0
    for sequence in ready_tokens(sequences):
        group.append(list(map(str.lower, sequence)) if lowercase else sequence)
        tokens += len(sequence) + 1
        if tokens >= BLOCK_SIZE // 8:
            yield group
            group, tokens = [], 0
    if group:
        yield group


def _stored(encoded: Encoded, store: Spill) -> tuple[Vocabulary, Array, Part, Array | None, int]:
    counts = np.zeros(len(encoded.vocabulary) + 1, np.int32)
    add_counts(encoded.ids, 0, counts)
    ids = store.put(encoded.ids, "local ids")
    return encoded.vocabulary, counts[:-1], ids, encoded.spacing, encoded.dropped


def _check_token_lengths(vocabulary: Vocabulary, source: str) -> None:
    lengths = vocabulary.spans[:, 1] - vocabulary.spans[:, 0]
    if lengths.min() == 0:
        raise InputError(f"{source} has an empty token")
    if lengths.max() > MAX_TOKEN_BYTES:
        raise InputError(
            f"{source} has a token of more than {MAX_TOKEN_BYTES:,} bytes, which begins "
            f"{vocabulary[int(lengths.argmax())][:20]!r}; "
            f"for unspaced text use {option('tokenizer', 'chars')}"
        )


MAX_TOKENS = 1 << 48


@dataclass(frozen=True)
class VocabularyLimits:
    """Which tokens keep their own id. All others become `<unk>`."""

    min_count: int = 1
    max_size: int | None = None
    """The most tokens to keep, markers aside."""
    only: Collection[str] | None = None
    """A fixed list. Its tokens are all kept, also those that the text lacks."""

    def __post_init__(self) -> None:
        whole_number("min_count", self.min_count, 1)
        if self.max_size is not None:
            whole_number("max_vocabulary", self.max_size, 1)

    @property
    def kind(self) -> str | None:
        """What decides which tokens become `<unk>`: "frequency", "list" or nothing."""
        if self.min_count > 1 or self.max_size is not None:
            return "frequency"
        return None if self.only is None else "list"


@dataclass(frozen=True)
class Corpus:
    vocabulary: Vocabulary
    ids: Chunked
    """`<s> tokens </s>` for each sentence, end to end."""
    sentences: int
    documents: dict[str, int]
    """How many documents were split in each way."""
    spacing: Array | None

    @property
    def tokens(self) -> int:
        return len(self.ids) - 2 * self.sentences


def build_corpus(
    shards: Iterable[Shard],
    work: Workspace,
    limits: VocabularyLimits | None = None,
    size: int | None = None,
) -> Corpus:
    """`size` is the expected number of bytes, for the progress report."""
    limits = limits or VocabularyLimits()
    tally = _Tally(work.store, limits.only)
    for shard in shards:
        tally.add(shard)
        work.report("Reading", tally.bytes, size)
    work.store.seal()
    length = sum(len(ids) for ids, _ in tally.parts)
    if not length:
        raise InputError("there is no text to work on: the input is empty or has no tokens")
    if length > MAX_TOKENS:
        raise InputError(f"the text has more than {MAX_TOKENS:,} tokens")
    if tally.dropped:
        warn(f"left out {tally.dropped:,} literal <s> and </s>; sentence markers are added for you")

    kept = rank_tokens(tally.counts[: len(tally.interner)], limits, tally.listed)
    new_ids = np.full(len(tally.interner), UNK, np.int32)
    new_ids[kept] = np.arange(len(kept))
    parts = work.map("Numbering", partial(_final_ids, work.store, new_ids), tally.parts)
    Chunked([part for pair in tally.parts for part in pair], np.int32).discard()
    ids = Chunked(parts, np.int32)
    vocabulary = tally.interner.vocabulary().select(kept)
    sentences = int(tally.counts[EOS])
    return Corpus(
        vocabulary, ids, sentences, dict(sorted(tally.documents.items())), tally.spacing.total()
    )


def rank_tokens(counts: Array, limits: VocabularyLimits, listed: int = 0) -> Array:
    """The ids to keep: markers, then by falling count, then by first appearance.

    With a fixed list, the first `listed` ids are the markers and that list.
    """
    words = counts[len(MARKERS) : listed or None]
    ranked = np.argsort(-words, kind="stable")
    if not listed or limits.min_count > 1:
        ranked = ranked[: np.count_nonzero(words >= limits.min_count)]
    return np.concatenate([np.arange(len(MARKERS)), ranked[: limits.max_size] + len(MARKERS)])


def _final_ids(store: Spill, new_ids: Array, shard: tuple[Part, Part]) -> Part:
    ids, first_ids = shard
    return store.put(renumber(ids.read(), new_ids[first_ids.read()]))


class _Tally:
    """Takes shards in the order of the text, so no result depends on who encoded which."""

    def __init__(self, store: Spill, only: Collection[str] | None) -> None:
        self.store = store
        self.interner = Interner.with_markers()
        if only is not None:
            self.interner.add(Vocabulary.of(sorted(only)))
        self.listed = 0 if only is None else len(self.interner)
        self.counts = np.zeros(len(self.interner), np.int64)
        self.spacing = spacing.Tally()
        self.parts: list[tuple[Part, Part]] = []
        self.documents: Counter[str] = Counter()
        self.bytes = self.dropped = 0

    def add(self, shard: Shard) -> None:
        first_ids = self.interner.add(shard.vocabulary)
        if len(self.counts) < len(self.interner):
            self.counts = _extended(self.counts, 2 * len(self.interner))
        np.add.at(self.counts, first_ids, shard.counts.astype(np.int64))
        self.spacing.add(shard.spacing)
        if len(shard.ids):
            self.parts.append((shard.ids, self.store.put(first_ids, "local ids")))
        self.documents += shard.documents
        self.bytes += shard.size
        self.dropped += shard.dropped


def _extended(array: Array, length: int) -> Array:
    if len(array) == length:
        return array
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
