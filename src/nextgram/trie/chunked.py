"""The trie's form in training: each column in parts, which may be on disk or on other machines.

`trie.trie` explains the layout.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nextgram.arrays import SPAN_LENGTH, Array, Span
from nextgram.runtime.chunked import Chunked, Part

MAX_ORDER = 32


@dataclass(frozen=True)
class ChunkedLevel:
    starts: Chunked
    """Where each context's children begin, and then their total. Each part is a task's share."""
    words: Chunked
    counts: Chunked | None = None
    log10s: Chunked | None = None
    """The probability of each word after its context."""
    backoffs: Chunked | None = None
    """For each context, the log weight of a word that is not among its children."""

    @classmethod
    def of(
        cls,
        starts: Array,
        words: Array,
        counts: Array | None = None,
        log10s: Array | None = None,
        backoffs: Array | None = None,
    ) -> "ChunkedLevel":
        """From whole arrays: int32 words, int32 or int64 starts and counts, float32 values."""
        values = (None if one is None else Chunked.of(one) for one in (counts, log10s, backoffs))
        return cls(in_shares(starts), Chunked.of(words), *values)

    def __len__(self) -> int:
        return len(self.words)

    @property
    def contexts(self) -> int:
        return len(self.starts) - 1

    def spans(self) -> list[Span]:
        """Ranges of contexts, each with about a task's worth of children."""
        bounds = sorted({min(bound, self.contexts) for bound in self.starts.bounds})
        return list(pairwise(bounds))

    def families(self, span: Span) -> tuple[Array, int, int]:
        """For a range of contexts: their starts counted from 0, and the range of their children."""
        starts = self.starts.read(span[0], span[1] + 1)
        first, last = int(starts[0]), int(starts[-1])
        return (starts - first).astype(np.int64, copy=False), first, last


def in_shares(starts: Array) -> Chunked:
    """`starts` in parts that each cover a task's worth of contexts and of children."""
    by_children = np.searchsorted(starts, np.arange(0, starts[-1], SPAN_LENGTH, dtype=starts.dtype))
    bounds = {*by_children.tolist(), *range(0, len(starts), SPAN_LENGTH), len(starts)}
    whole = Part.of(starts)
    return Chunked([whole.slice(*span) for span in pairwise(sorted(bounds))], starts.dtype)
