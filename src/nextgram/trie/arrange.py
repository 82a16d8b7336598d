"""Pairs of a context and a word, in any order → one level of a trie."""

from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from nextgram.arrays import Array, Span, index_type
from nextgram.jit import address_of, inline, kernel, prefetch
from nextgram.runtime.threads import in_order, thread_count

_AHEAD = 32
_FEW_PAIRS = 1 << 18


def arrange(
    contexts: Array, words: Array, context_count: int, threads: int | None = None
) -> tuple[Array, Array, Array]:
    """The `starts` and `words` of the level that holds these pairs, and the node of each pair.

    Each thread sorts the pairs in its own range of contexts.

    >>> starts, words, nodes = arrange(np.int32([2, 0, 2, 0]), np.int32([5, 7, 4, 7]), 3)
    >>> starts.tolist(), words.tolist(), nodes.tolist()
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
    children = np.empty(firsts[-1] + 2, np.int32)  # A search reads a little past the end.

    def number(i: int) -> None:
        _number(runs[i], firsts[i], starts[bounds[i] + 1 : bounds[i + 1] + 1], children, nodes)

    list(in_order(number, range(pieces), pieces))
    return starts, children[:-2], nodes


def _sorted_pairs(contexts: Array, words: Array, span: Span) -> Array:
    """A row for each pair in a range of contexts: its context within that, its word, its index."""
    pairs = _pairs_within(contexts, words, *span)
    spare = np.empty_like(pairs)
    _sort_by(pairs, 1, np.zeros(int(words.max(initial=0)) + 2, pairs.dtype), spare)
    _sort_by(spare, 0, np.zeros(span[1] - span[0] + 1, pairs.dtype), pairs)
    return pairs


@kernel
def _pairs_within(contexts: Array, words: Array, low: int, high: int) -> Array:
    """The unsorted rows of `_sorted_pairs`."""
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
    """How many different pairs these sorted ones are."""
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
