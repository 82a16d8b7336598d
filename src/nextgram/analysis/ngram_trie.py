"""`NgramTrie`: the n-grams of a stream of ids in plain arrays, and which one stands where."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nextgram.arrays import Array, Span, cut
from nextgram.jit import kernel
from nextgram.runtime.chunked import Chunked
from nextgram.runtime.threads import in_order, thread_count
from nextgram.runtime.workspace import workspace
from nextgram.text.corpus import Corpus
from nextgram.text.vocabulary import BOS, EOS, Vocabulary
from nextgram.trie.columns import Column
from nextgram.trie.count import count_ngrams
from nextgram.trie.search import MISSING, search_together

_TOGETHER = 256


@dataclass(frozen=True, eq=False)
class NgramTrie:
    """The layout is that of `trie.chunked`: each list has an array per depth, unigrams first."""

    vocabulary: Vocabulary
    starts: list[Array]
    words: list[Array]
    counts: list[Array]

    @classmethod
    def count(
        cls, vocabulary: Vocabulary, ids: Array, order: int, threads: int | None = None
    ) -> "NgramTrie":
        """Each run of tokens in `ids` ends in `</s>`, and no n-gram reaches past one."""
        corpus = Corpus(vocabulary, Chunked.of(ids.copy()), 0, {}, None)
        with workspace(threads) as work:
            levels = count_ngrams(corpus, order, False, work)
            starts = [level.starts.read().astype(np.int32, copy=False) for level in levels]
            words = [level.words.read() for level in levels]
            counts = [level.counts.read() for level in levels if level.counts is not None]
        return cls(vocabulary, starts, words, counts)

    @property
    def order(self) -> int:
        return len(self.words)

    def from_parents(self, depth: int, values: Array) -> Array:
        """For each node at `depth`, its context's value."""
        return np.repeat(values, np.diff(self.starts[depth]))

    def ngrams(self, depth: int, nodes: Array) -> Array:
        """The ids of these nodes' n-grams, a row each."""
        ids = np.empty((len(nodes), depth + 1), np.int32)
        for level in range(depth, -1, -1):
            ids[:, level] = self.words[level][nodes]
            nodes = self.starts[level].searchsorted(nodes.astype(np.int32), "right") - 1
        return ids

    def locate(self, ids: Array) -> Array:
        """For each depth and position, the node of the n-gram that begins there, or `MISSING`."""
        nodes = np.empty((self.order, len(ids)), np.int32)
        nodes[0] = np.where((ids == BOS) | (ids == EOS), MISSING, ids)
        _alive, columns = self._columns

        def fill(span: Span) -> None:
            for depth in range(1, self.order):
                contexts, found = nodes[depth - 1 : depth + 1, span[0] : span[1]]
                words = nodes[0, span[0] + depth : span[1] + depth]
                _descend(self.starts[depth], columns[depth], contexts, words, found)

        spans = cut(len(ids))
        list(in_order(fill, spans, thread_count(None) if len(spans) > 1 else 1))
        return nodes

    @cached_property
    def _columns(self) -> tuple[list[Column], list[Array]]:
        """`words` as the search reads them, and the records that point into those."""
        columns = [Column.over(np.pad(words, (0, 2))) for words in self.words]
        return columns, [column.records() for column in columns]

    def __reduce__(self) -> tuple[object, ...]:
        """Without the records, whose addresses mean nothing elsewhere."""
        return NgramTrie, (self.vocabulary, self.starts, self.words, self.counts)


@kernel
def _descend(starts: Array, level: Array, contexts: Array, words: Array, found: Array) -> None:
    """Each context's child for the word beside it. The last contexts may have no word."""
    searches = np.empty((_TOGETHER + 1, 4), np.int64)
    found[:] = MISSING
    for first in range(0, len(words), _TOGETHER):
        count = 0
        for at in range(first, min(first + _TOGETHER, len(words))):
            context = max(contexts[at], 0)
            searches[count, 0], searches[count, 1] = (
                starts[context],
                starts[min(context + 1, len(starts) - 1)],
            )
            searches[count, 2], searches[count, 3] = words[at], at
            count += contexts[at] | words[at] >= 0
        search_together(level[0], searches, count, found)
