"""Shards → Corpus: one vocabulary, most frequent token first, and all the text as its ids."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, warn, whole_number
from nextgram.runtime.chunked import Chunked, Part
from nextgram.runtime.spill import Spill
from nextgram.runtime.workspace import Workspace
from nextgram.text.encoded import renumber
from nextgram.text.shards import Shard
from nextgram.text.vocabulary import EOS, MARKERS, UNK, Interner, Vocabulary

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
    quote_habits: Array | None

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
    habits = None if tally.habits is None else tally.habits[kept]
    vocabulary = tally.interner.vocabulary().select(kept)
    sentences = int(tally.counts[EOS]) - tally.joins
    return Corpus(vocabulary, ids, sentences, dict(sorted(tally.documents.items())), habits)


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
        self.habits: Array | None = None
        self.parts: list[tuple[Part, Part]] = []
        self.documents: Counter[str] = Counter()
        self.bytes = self.dropped = self.joins = 0
        self._mid_sentence = False

    def add(self, shard: Shard) -> None:
        first_ids = self.interner.add(shard.vocabulary)
        if len(self.counts) < len(self.interner):
            self.counts = _extended(self.counts, 2 * len(self.interner))
        np.add.at(self.counts, first_ids, shard.counts.astype(np.int64))
        if shard.quote_habits is not None and self.habits is None:
            self.habits = np.zeros((0, 4), np.int64)
        if self.habits is not None:
            self.habits = _extended(self.habits, len(self.counts))
            if shard.quote_habits is not None:
                seen = np.unique(np.flatnonzero(shard.quote_habits) // 4)
                np.add.at(self.habits, first_ids[seen], shard.quote_habits[seen])
        if len(shard.ids):
            self.parts.append((self._joined(shard), self.store.put(first_ids, "local ids")))
        self._mid_sentence = shard.unfinished and (self._mid_sentence or not shard.ends_blank)
        self.documents += shard.documents
        self.bytes += shard.size
        self.dropped += shard.dropped

    def _joined(self, shard: Shard) -> Part:
        """Take out the `</s> <s>` between two stretches of one very long sentence."""
        if not self._mid_sentence or shard.starts_blank:
            return shard.ids
        ids, first_ids = self.parts[-1]
        self.parts[-1] = ids.slice(0, len(ids) - 1), first_ids
        self.joins += 1
        return shard.ids.slice(1, len(shard.ids))


def _extended(array: Array, length: int) -> Array:
    if len(array) == length:
        return array
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer
