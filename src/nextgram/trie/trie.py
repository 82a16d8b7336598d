"""Building a trie in memory from n-grams that come in any order: a file's, or other tries'."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array, Span, index_type
from nextgram.jit import address_of, inline, kernel, prefetch
from nextgram.runtime.threads import in_order, thread_count
from nextgram.trie.columns import Column
from nextgram.trie.search import MISSING, search_together

_AHEAD = 32
_FEW_PAIRS = 1 << 18


class Shape(NamedTuple):
    """Which n-grams a level has, in plain arrays. See `trie.chunked` for the layout."""

    starts: Array
    words: Array

    @classmethod
    def unigrams(cls, size: int) -> "Shape":
        return cls(np.array([0, size], np.int32), np.arange(size + 2, dtype=np.int32)[:size])

    @property
    def contexts(self) -> int:
        return len(self.starts) - 1

    def parents(self) -> Array:
        """The context of each node."""
        contexts = np.arange(self.contexts, dtype=index_type(self.contexts))
        return np.repeat(contexts, np.diff(self.starts))


def arrange(
    contexts: Array, words: Array, context_count: int, threads: int | None = None
) -> tuple[Shape, Array]:
    """The level that holds these pairs of a context and a word, and the node of each pair.

    Each thread sorts the pairs in its own range of contexts.

    >>> shape, nodes = arrange(np.int32([2, 0, 2, 0]), np.int32([5, 7, 4, 7]), 3)
    >>> shape.starts.tolist(), shape.words.tolist(), nodes.tolist()
    ([0, 1, 1, 3], [7, 4, 5], [2, 0, 1, 0])
    """
    dtype = index_type(max(len(words), context_count))
    pieces = thread_count(threads) if len(words) > _FEW_PAIRS else 1
    sample = np.sort(contexts[:: len(contexts) // 1024 + 1])
    bounds = [0, *(int(sample[len(sample) * i // pieces]) for i in range(1, pieces)), context_count]
    sort = partial(_sorted_pairs, contexts.astype(dtype, copy=False), words)
    runs = list(in_order(sort, pairwise(bounds), pieces))
    firsts = list(accumulate(map(_distinct, runs), initial=0))
    starts, nodes = np.zeros(context_count + 1, dtype), np.empty(len(words), dtype)
    children = np.empty(firsts[-1] + 2, np.int32)  # `find` reads a little past the end.

    def number(i: int) -> None:
        _number(runs[i], firsts[i], starts[bounds[i] + 1 : bounds[i + 1] + 1], children, nodes)

    list(in_order(number, range(pieces), pieces))
    return Shape(starts, children[:-2]), nodes


def _sorted_pairs(contexts: Array, words: Array, span: Span) -> Array:
    """A row for each pair in a range of contexts: its context within that, its word, its index."""
    pairs = _pairs_within(contexts, words, *span)
    spare = np.empty_like(pairs)
    _sort_by(pairs, 1, np.zeros(int(words.max(initial=0)) + 2, pairs.dtype), spare)
    _sort_by(spare, 0, np.zeros(span[1] - span[0] + 1, pairs.dtype), pairs)
    return pairs


@kernel
def _pairs_within(contexts: Array, words: Array, low: int, high: int) -> Array:
    size = 0
    for context in contexts:
        size += (low <= context) & (context < high)
    pairs, at = np.empty((size + 1, 3), contexts.dtype), 0
    for i in range(len(contexts)):
        pairs[at, 0], pairs[at, 1], pairs[at, 2] = contexts[i] - low, words[i], i
        at += (low <= contexts[i]) & (contexts[i] < high)
    return pairs[:size]


@inline
def _is_new(pairs: Array, i: int) -> bool:
    return i == 0 or bool((pairs[i, 0] != pairs[i - 1, 0]) | (pairs[i, 1] != pairs[i - 1, 1]))


@kernel
def _distinct(pairs: Array) -> int:
    size = 0
    for i in range(len(pairs)):
        size += _is_new(pairs, i)
    return size


@kernel
def _sort_by(rows: Array, column: int, places: Array, out: Array) -> None:
    """A stable counting sort. `places` is zeros, two more than the largest key."""
    last = len(rows) - 1
    for i in range(len(rows)):
        prefetch(address_of(places) + places.itemsize * rows[min(i + _AHEAD, last), column])
        places[rows[i, column] + 1] += 1
    for key in range(1, len(places)):
        places[key] += places[key - 1]
    for i in range(len(rows)):
        prefetch(address_of(places) + places.itemsize * rows[min(i + 2 * _AHEAD, last), column])
        prefetch(address_of(out) + 3 * out.itemsize * places[rows[min(i + _AHEAD, last), column]])
        at = places[rows[i, column]]
        places[rows[i, column]] = at + 1
        out[at, 0], out[at, 1], out[at, 2] = rows[i, 0], rows[i, 1], rows[i, 2]


@kernel
def _number(pairs: Array, first: int, ends: Array, children: Array, nodes: Array) -> None:
    """Give each distinct one of the sorted pairs a node, from `first` on. `ends` is zeros."""
    node = first - 1
    for i in range(len(pairs)):
        prefetch(address_of(nodes) + nodes.itemsize * pairs[min(i + _AHEAD, len(pairs) - 1), 2])
        node += _is_new(pairs, i)
        children[node], nodes[pairs[i, 2]], ends[pairs[i, 0]] = pairs[i, 1], node, node + 1
    for context in range(len(ends)):
        ends[context] = first = max(ends[context], first)


def find(trie: Sequence[Shape], ngrams: Array) -> Array:
    """The node of each row of ids, or `MISSING`. The levels must come from `arrange`."""
    nodes = ngrams[:, 0].astype(np.int64)
    for depth in range(1, ngrams.shape[1]):
        children = Column.over(trie[depth].words).records()
        _descend(trie[depth].starts, children, np.ascontiguousarray(ngrams[:, depth]), nodes)
    return nodes


@kernel
def _descend(starts: Array, children: Array, words: Array, nodes: Array) -> None:
    batch = 256
    searches = np.empty((batch, 4), np.int64)
    for first in range(0, len(nodes), batch):
        size = min(batch, len(nodes) - first)
        for i in range(size):
            later = nodes[min(first + i + _AHEAD, len(nodes) - 1)]
            prefetch(address_of(starts) + starts.itemsize * later)
            node, low, high = nodes[first + i], 0, 0
            if node != MISSING:
                low, high = starts[node], starts[node + 1]
            searches[i, 0], searches[i, 1] = low, high
            searches[i, 2], searches[i, 3] = words[first + i], first + i
        search_together(children[0], searches, size, nodes)


def spell(trie: Sequence[Shape], depth: int, nodes: Array) -> Array:
    """The inverse of `find`: a row of ids for each node of one level."""
    ngrams = np.empty((len(nodes), depth + 1), np.int32)
    for k in range(depth, -1, -1):
        ngrams[:, k] = trie[k].words[nodes]
        nodes = np.searchsorted(trie[k].starts, nodes.astype(trie[k].starts.dtype), "right") - 1
    return ngrams


def with_all_parts(groups: Sequence[Array], vocabulary_size: int, order: int) -> list[Shape]:
    """The trie of these rows of ids and of every stretch of them. A group has one length."""
    tails = [rows[:, start:] for rows in groups for start in range(rows.shape[1])]
    paths = [(tail, tail[:, 0]) for tail in tails]
    trie = [Shape.unigrams(vocabulary_size)]
    for depth in range(1, order):
        paths = [(tail, nodes) for tail, nodes in paths if tail.shape[1] > depth]
        pairs = [(nodes, tail[:, depth]) for tail, nodes in paths]
        shape, found = _arrange_all(pairs, len(trie[-1].words))
        paths = [(tail, nodes) for (tail, _), nodes in zip(paths, found, strict=True)]
        trie.append(shape)
    return trie


def unite(
    tries: Sequence[Sequence[Shape]], new_ids: Sequence[Array], vocabulary_size: int
) -> tuple[list[Shape], list[list[Array]]]:
    """The trie of all their n-grams, and `places[trie][depth][node]`: where each one went."""
    united, places = [Shape.unigrams(vocabulary_size)], [[ids] for ids in new_ids]
    for depth in range(1, max(map(len, tries))):
        deep = [(trie, at) for trie, at in zip(tries, places, strict=True) if len(trie) > depth]
        pairs = [
            (np.repeat(at[-1], np.diff(trie[depth].starts)), at[0][trie[depth].words])
            for trie, at in deep
        ]
        shape, found = _arrange_all(pairs, len(united[-1].words))
        for (_, at), nodes in zip(deep, found, strict=True):
            at.append(nodes)
        united.append(shape)
    return united, places


def _arrange_all(pairs: list[tuple[Array, Array]], context_count: int) -> tuple[Shape, list[Array]]:
    none = np.empty(0, np.int32)
    contexts, words = (np.concatenate([none, *(pair[i] for pair in pairs)]) for i in (0, 1))
    shape, nodes = arrange(contexts, words, context_count)
    return shape, np.split(nodes, np.cumsum([len(one) for one, _ in pairs], dtype=np.int64))[:-1]
