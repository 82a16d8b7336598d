"""`Shard`: an encoded batch whose ids wait in the store until the vocabulary is known."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError, option
from nextgram.runtime.chunked import Part
from nextgram.runtime.spill import Spill
from nextgram.runtime.threads import in_order
from nextgram.runtime.workspace import Workspace
from nextgram.sources import Sources
from nextgram.sources.documents import BLOCK_SIZE, Documents
from nextgram.text.batches import Batch
from nextgram.text.encoded import Encoded, Runs, add_counts
from nextgram.text.rules import TextRules
from nextgram.text.sentences import LINES, SPLIT_NAMES
from nextgram.text.sharing import on_workers, workers_can_read
from nextgram.text.tokenizers import Tokenizer
from nextgram.text.vocabulary import MAX_TOKEN_BYTES, Vocabulary


@dataclass(frozen=True)
class Shard:
    vocabulary: Vocabulary
    counts: Array
    ids: Part
    quote_habits: Array | None
    dropped: int
    documents: Counter[str]
    """How many documents began here, by the way in which they were split."""
    size: int = 0
    """Bytes of text."""
    starts_blank: bool = False
    ends_blank: bool = False
    unfinished: bool = False


def text_shards(
    documents: Iterable[Documents], rules: TextRules, work: Workspace
) -> Iterator[Shard]:
    encode = partial(encode_shard, rules.tokenizer, work.store)
    if isinstance(documents, Sources) and workers_can_read(documents, work):
        return on_workers(partial(map, encode), rules.batches, documents, work)
    return in_order(encode, rules.batches(documents), work.threads)


def encode_shard(tokenizer: Tokenizer, store: Spill, batch: Batch) -> Shard:
    encoded = tokenizer.encode(batch)
    _check_token_lengths(encoded.vocabulary, batch.documents[0].source)
    documents: Counter[str] = Counter()
    for layout, number in enumerate(np.bincount(batch.layouts[int(batch.resumes) :]).tolist()):
        documents[SPLIT_NAMES[layout]] += number
    blank = (not encoded.lengths[0], not encoded.lengths[-1])
    return Shard(*_stored(encoded, store), +documents, len(batch.text), *blank, batch.unfinished)


def sequence_shards(
    sequences: Iterable[Iterable[object]], lowercase: bool, store: Spill
) -> Iterator[Shard]:
    """Ready tokens. Those that are not strings, such as note numbers, are known by their `str`."""
    for group in _groups(sequences, lowercase):
        encoded = Encoded.of(Runs.of(group))
        _check_token_lengths(encoded.vocabulary, "sequences")
        yield Shard(*_stored(encoded, store), Counter({SPLIT_NAMES[LINES]: len(group)}))


def _groups(
    sequences: Iterable[Iterable[object]], lowercase: bool
) -> Iterator[Sequence[list[str]]]:
    group, tokens = [], 0
    for sequence in sequences if isinstance(sequences, Iterable) else [sequences]:
        if isinstance(sequence, str | bytes) or not isinstance(sequence, Iterable):
            raise InputTypeError(
                f'sequences must be lists of tokens, such as [["C", "G"]]; got {sequence!r:.40}'
            )
        texts = map(str, sequence)
        group.append(list(map(str.lower, texts) if lowercase else texts))
        tokens += len(group[-1]) + 1
        if tokens >= BLOCK_SIZE // 8:
            yield group
            group, tokens = [], 0
    if group:
        yield group


def _stored(encoded: Encoded, store: Spill) -> tuple[Vocabulary, Array, Part, Array | None, int]:
    counts = np.zeros(len(encoded.vocabulary) + 1, np.int32)
    add_counts(encoded.ids, 0, counts)
    ids = store.put(encoded.ids, "local ids")
    return encoded.vocabulary, counts[:-1], ids, encoded.quote_habits, encoded.dropped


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
