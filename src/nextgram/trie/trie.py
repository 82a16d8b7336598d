"""`Trie`: n-grams in plain arrays, the form in which they are built, changed and read in bulk.

The n-grams of a level are sorted, so the children of a context are one range. For the text
`a b a c a`, with ids a=0, b=1, c=2 and no markers:

    level 0   starts [0 3]       words [a b c]     counts [3 1 1]
    level 1   starts [0 2 3 4]   words [b c a a]   counts [1 1 1 1]     ab ac ba ca

Level `k` holds the n-grams whose context has `k` tokens. A context is a node of level `k - 1`,
or the root, which is node 0. Level 0 has every token, so there a node is its token's id.

The same layout has two other forms: `chunked` for training, and `packed` for queries and files.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from nextgram.arrays import Array, Span, cut, index_type
from nextgram.jit import address_of, kernel, prefetch
from nextgram.runtime.threads import in_order, thread_count
from nextgram.runtime.workspace import workspace
from nextgram.text.vocabulary import BOS, EOS
from nextgram.trie.arrange import arrange
from nextgram.trie.chunked import ChunkedLevel
from nextgram.trie.columns import Column
from nextgram.trie.search import MISSING, search_together, searchable
from nextgram.trie.suffix_links import link_level

COLUMNS = ("starts", "words", "counts", "log10s", "backoffs")
_TOGETHER = 256
_AHEAD = 32


@dataclass(frozen=True, eq=False)
class Trie:
    """Each column is a list with an array for each level, or is empty if the trie lacks it.

    >>> trie = Trie.of_ngrams([np.int32([[0, 1], [0, 2], [1, 0], [2, 0]])], 3, order=2)
    >>> trie.starts[1].tolist(), trie.words[1].tolist(), trie.parents(1).tolist()
    ([0, 2, 3, 4], [1, 2, 0, 0], [0, 0, 1, 2])
    >>> trie.find(np.int32([[1, 0], [1, 1]])).tolist(), trie.spell(1, np.int32([2])).tolist()
    ([2, -1], [[1, 0]])
    """

    starts: list[Array]
    """Where each context's children begin, and then their total."""
    words: list[Array]
    """The last token of each n-gram, as int32."""
    counts: list[Array] = field(default_factory=list)
    log10s: list[Array] = field(default_factory=list)
    """The float32 log probability of each word after its context; NaN for none yet."""
    backoffs: list[Array] = field(default_factory=list)
    """For each context, the float32 log weight of a word that is not among its children."""

    @classmethod
    def of_unigrams(cls, vocabulary_size: int) -> "Trie":
        words = np.arange(vocabulary_size, dtype=np.int32)
        return cls([np.array([0, vocabulary_size], np.int32)], [words])

    @classmethod
    def of_ngrams(cls, groups: Sequence[Array], vocabulary_size: int, order: int) -> "Trie":
        """The trie of these rows of ids, with every prefix and suffix. A group has one length."""
        tails = [rows[:, start:] for rows in groups for start in range(rows.shape[1])]
        paths = [(tail, tail[:, 0]) for tail in tails]
        trie = cls.of_unigrams(vocabulary_size)
        for depth in range(1, order):
            paths = [(tail, nodes) for tail, nodes in paths if tail.shape[1] > depth]
            trie, found = trie.extended([(nodes, tail[:, depth]) for tail, nodes in paths])
            paths = [(tail, nodes) for (tail, _), nodes in zip(paths, found, strict=True)]
        return trie

    @classmethod
    def of_chunked(cls, levels: Sequence[ChunkedLevel]) -> "Trie":
        columns = ([getattr(level, name) for level in levels] for name in COLUMNS)
        return cls(*([one.read() for one in column if one is not None] for column in columns))

    def chunked(self) -> list[ChunkedLevel]:
        columns = [getattr(self, name) or [None] * self.order for name in COLUMNS]
        return [ChunkedLevel.of(*level) for level in zip(*columns, strict=True)]

    @property
    def order(self) -> int:
        return len(self.words)

    @property
    def sizes(self) -> list[int]:
        """How many n-grams each level has."""
        return [len(words) for words in self.words]

    def parents(self, depth: int) -> Array:
        """The context of each node of a level."""
        contexts = len(self.starts[depth]) - 1
        return self.from_parents(depth, np.arange(contexts, dtype=index_type(contexts)))

    def from_parents(self, depth: int, values: Array) -> Array:
        """For each node of a level, its context's value."""
        return np.repeat(values, np.diff(self.starts[depth]))

    def children(self, depth: int, context: int) -> slice:
        """The nodes of a level that follow one context."""
        return slice(*self.starts[depth][context : context + 2].tolist())

    def find(self, ngrams: Array) -> Array:
        """The node of each row of ids, or `MISSING`."""
        nodes = ngrams[:, 0].astype(index_type(max(self.sizes)))
        for depth in range(1, ngrams.shape[1]):
            self._descend(depth, nodes, ngrams[:, depth].astype(nodes.dtype), nodes)
        return nodes

    def spell(self, depth: int, nodes: Array) -> Array:
        """The inverse of `find`: a row of ids for each of these nodes of a level."""
        ngrams = np.empty((len(nodes), depth + 1), np.int32)
        for k in range(depth, -1, -1):
            ngrams[:, k] = self.words[k][nodes]
            nodes = self.starts[k].searchsorted(nodes.astype(self.starts[k].dtype), "right") - 1
        return ngrams

    def locate(self, ids: Array) -> Array:
        """For each level and position of a text, the n-gram that begins there, or `MISSING`.

        No n-gram found has a sentence marker in it.
        """
        nodes = np.empty((self.order, len(ids)), index_type(max(self.sizes)))
        nodes[0] = np.where((ids == BOS) | (ids == EOS), MISSING, ids)

        def fill(span: Span) -> None:
            for depth in range(1, self.order):
                contexts, found = nodes[depth - 1 : depth + 1, span[0] : span[1]]
                words = nodes[0, span[0] + depth : span[1] + depth]
                found[len(words) :] = MISSING
                self._descend(depth, contexts, words, found)

        spans = cut(len(ids))
        list(in_order(fill, spans, thread_count(None) if len(spans) > 1 else 1))
        return nodes

    @cached_property
    def suffix_links(self) -> list[Array]:
        """For each n-gram, its node without its first token, or `MISSING`. Unigrams get 0."""
        found, links = [np.zeros(self.sizes[0], np.int32)], None
        with workspace() as work:
            for lower, level in pairwise(self.chunked()):
                links = link_level(lower, level, links, work)
                found.append(links.read())
        return found

    def extended(
        self, pairs: Sequence[tuple[Array, Array]], threads: int | None = None
    ) -> tuple["Trie", list[Array]]:
        """A bare trie with one more level, of these contexts and words; and the pairs' nodes."""
        none = np.empty(0, np.int32)
        contexts, words = (
            pairs[0][i] if len(pairs) == 1 else np.concatenate([none, *(one[i] for one in pairs)])
            for i in (0, 1)
        )
        contexts, words = np.ascontiguousarray(contexts), np.ascontiguousarray(words)
        starts, children, nodes = arrange(contexts, words, self.sizes[-1], threads)
        ends = np.cumsum([len(one) for one, _ in pairs], dtype=np.int64)
        return Trie([*self.starts, starts], [*self.words, children]), np.split(nodes, ends)[:-1]

    def reversed(self, first_ids: Array) -> tuple["Trie", list[Array]]:
        """The bare trie of the same n-grams read from right to left, and where each one went.

        `a b c` becomes the child `a` of `c b`, which is its suffix turned round, so every suffix
        must be there. Each id becomes `first_ids[id]`.
        """
        trie, places, firsts = Trie.of_unigrams(self.sizes[0]), [first_ids], first_ids
        for depth in range(1, self.order):
            firsts = self.from_parents(depth, firsts)
            trie, nodes = trie.extended([(places[-1][self.suffix_links[depth]], firsts)])
            places += nodes
        return trie, places

    def moved(self, onto: "Trie", places: Sequence[Array]) -> "Trie":
        """These values in another trie's layout, given where each node went.

        Its other n-grams get a count of 0, no probability, and no back-off weight.
        """

        def column(values: list[Array], nodes: Sequence[Any], sizes: list[int], gap: float) -> Any:
            moved = [np.full(size, gap, values[0].dtype) for size in sizes] if values else []
            for own, at, out in zip(values, nodes, moved, strict=False):
                out[at] = own
            return moved

        return replace(
            onto,
            counts=column(self.counts, places, onto.sizes, 0),
            log10s=column(self.log10s, places, onto.sizes, np.nan),
            backoffs=column(self.backoffs, [[0], *places], [1, *onto.sizes[:-1]], 0),
        )

    def _descend(self, depth: int, contexts: Array, words: Array, found: Array) -> None:
        _descend(self.starts[depth], self._searchable[depth].records(), contexts, words, found)

    @cached_property
    def _searchable(self) -> list[Column]:
        return [searchable(Column.over(words)) for words in self.words]

    def __reduce__(self) -> tuple[Any, ...]:
        return Trie, tuple(getattr(self, name) for name in COLUMNS)  # Without what is cached.


def unite(
    tries: Sequence[Trie], new_ids: Sequence[Array], vocabulary_size: int
) -> tuple[Trie, list[list[Array]]]:
    """The bare trie of all their n-grams, and `places[trie][depth][node]`: where each one went."""
    united, places = Trie.of_unigrams(vocabulary_size), [[ids] for ids in new_ids]
    for depth in range(1, max(trie.order for trie in tries)):
        deep = [(trie, at) for trie, at in zip(tries, places, strict=True) if trie.order > depth]
        pairs = [(trie.from_parents(depth, at[-1]), at[0][trie.words[depth]]) for trie, at in deep]
        united, found = united.extended(pairs)
        for (_, at), nodes in zip(deep, found, strict=True):
            at.append(nodes)
    return united, places


@kernel
def _descend(starts: Array, level: Array, contexts: Array, words: Array, found: Array) -> None:
    """`found[i]` is the child `words[i]` of `contexts[i]`, or `MISSING`. It may be `contexts`."""
    searches = np.empty((_TOGETHER + 1, 5), np.int64)
    for first in range(0, len(words), _TOGETHER):
        count = 0
        for at in range(first, min(first + _TOGETHER, len(words))):
            later = contexts[min(at + _AHEAD, len(words) - 1)]
            prefetch(address_of(starts) + starts.itemsize * later)
            context = max(contexts[at], 0)
            searches[count, 0] = starts[context]
            searches[count, 1] = starts[min(context + 1, len(starts) - 1)]
            searches[count, 2], searches[count, 3] = words[at], at
            count += contexts[at] | words[at] >= 0
            found[at] = MISSING
        search_together(level[0], searches, count, found)
