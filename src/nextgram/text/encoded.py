"""Batches → ids: the one way in for training, scoring and indexing.

Each `Encoded` batch has a vocabulary of its own, so that tasks share nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import address_of, kernel, prefetch, signed, unsigned
from nextgram.runtime.threads import in_order
from nextgram.text.batches import Batch
from nextgram.text.vocabulary import BOS, EOS, MARKERS, Vocabulary


@dataclass(frozen=True)
class Runs:
    """Lists of tokens: list `i` is the next `lengths[i]` of `ids`."""

    vocabulary: Vocabulary
    """The markers come first. A token may stand in it twice."""
    ids: Array
    lengths: Array

    @classmethod
    def of(cls, lists: Sequence[Sequence[str]]) -> "Runs":
        numbers = defaultdict(count(len(MARKERS)).__next__, zip(MARKERS, count()))
        tokens: Iterable[str] = chain.from_iterable(lists)
        ids = np.fromiter(map(numbers.__getitem__, tokens), np.int32)
        return cls(Vocabulary.of(numbers), ids, np.fromiter(map(len, lists), np.int64))


@dataclass(frozen=True)
class Encoded:
    vocabulary: Vocabulary
    ids: Array
    """`<s> tokens </s>` for each sentence that has tokens."""
    lengths: Array
    """Tokens in each of the batch's sentences, without markers; 0 for a blank one."""
    dropped: int = 0
    """How many literal `<s>` and `</s>` were left out."""
    spacing: Array | None = None
    """Notes for `text.spacing`."""
    resumed: bool = False
    """The first sentence has its `<s>` in an earlier batch."""
    open: bool = False
    """The last sentence has its `</s>` in a later batch."""

    @classmethod
    def of(cls, sentences: Runs) -> "Encoded":
        ids, lengths = _add_markers(sentences.ids, sentences.lengths)
        return cls(sentences.vocabulary, ids, lengths, len(sentences.ids) - int(lengths.sum()))


def encode_batches(
    encode: Callable[[Batch], Encoded], batches: Iterable[Batch], threads: int = 1
) -> Iterator[tuple[Batch, Encoded]]:
    """Each batch with its ids, which end to end are `<s> tokens </s>` for each sentence.

    A sentence that is longer than a batch loses the markers at its cuts:

        as encoded   <s> a b </s>   <s> c </s>   <s> d </s> <s> e </s>
        as given     <s> a b            c            d </s> <s> e </s>
    """
    is_open = False
    for batch, encoded in in_order(lambda batch: (batch, encode(batch)), batches, threads):
        ids, lengths, resumed = encoded.ids, encoded.lengths, is_open
        if resumed:
            ids = ids[1:] if lengths[0] else np.insert(ids, 0, EOS)
        is_open = batch.unfinished and bool(lengths[-1] or (resumed and len(lengths) == 1))
        if resumed or is_open:
            encoded = replace(encoded, ids=ids[: len(ids) - is_open], resumed=resumed, open=is_open)
        yield batch, encoded


def expand(sentences: Runs, chunks: Runs) -> Runs:
    """Replace each chunk in `sentences` by its list in `chunks`."""
    starts = np.concatenate([[0], np.cumsum(chunks.lengths)])
    return Runs(chunks.vocabulary, *_expand(sentences.ids, sentences.lengths, starts, chunks.ids))


@kernel
def _expand(chunks: Array, lengths: Array, starts: Array, tokens: Array) -> tuple[Array, Array]:
    """The ids and the sentence lengths, where chunk `c` is `tokens[starts[c] : starts[c + 1]]`."""
    total = 0
    for chunk in chunks:
        total += starts[chunk + 1] - starts[chunk]
    ids, new_lengths = np.empty(total, np.int32), np.empty(len(lengths), np.int64)
    read = written = 0
    for sentence in range(len(lengths)):
        first = written
        for i in range(read, read + lengths[sentence]):
            for at in range(starts[chunks[i]], starts[chunks[i] + 1]):
                ids[written] = tokens[at]
                written += 1
        read += lengths[sentence]
        new_lengths[sentence] = written - first
    return ids, new_lengths


@kernel
def _add_markers(tokens: Array, lengths: Array) -> tuple[Array, Array]:
    """Put markers around each sentence that has tokens, and drop literal ones. Also the lengths."""
    ids = np.empty(len(tokens) + 2 * len(lengths), np.int32)
    kept = np.empty(len(lengths), np.int64)
    read = written = 0
    for sentence in range(len(lengths)):
        ids[written] = BOS
        at = written + 1
        for i in range(read, read + lengths[sentence]):
            ids[at] = tokens[i]
            at += (tokens[i] != BOS) & (tokens[i] != EOS)
        ids[at] = EOS
        read += lengths[sentence]
        kept[sentence] = at - written - 1
        if kept[sentence]:
            written = at + 1
    return ids[:written], kept


@kernel
def renumber(ids: Array, new_ids: Array) -> Array:
    """`new_ids[ids]`, without NumPy's copy of the index and without the GIL."""
    out = np.empty(len(ids), np.int32)
    for i in range(len(ids)):
        out[i] = new_ids[ids[i]]
    return out


@kernel
def add_counts(ids: Array, first: int, counts: Array) -> None:
    """Count each id from `first` on in `counts`, whose last element takes all other ids."""
    spare = unsigned(len(counts) - 1)
    for i in range(len(ids)):
        later = min(unsigned(ids[unsigned(min(i + 32, len(ids) - 1))] - first), spare)
        prefetch(address_of(counts) + counts.itemsize * signed(later))
        counts[min(unsigned(ids[i] - first), spare)] += 1
