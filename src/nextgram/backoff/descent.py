"""The look-up in a packed trie. `state[k]` is the node of the last `k` tokens, or `MISSING`."""

import numpy as np

from nextgram.arrays import Array, Record
from nextgram.jit import inline, kernel
from nextgram.text.vocabulary import BOS
from nextgram.trie.columns import fetch_offset_soon, fetch_soon, offset, real
from nextgram.trie.search import MISSING, narrowed, search, search_together

_BLOCK = 256


@inline
def child(level: Record, context: int, word: int) -> int:
    """The node of `word` after a context, or `MISSING`."""
    if context == MISSING:
        return MISSING
    return search(
        level.words, offset(level.starts, context), offset(level.starts, context + 1), word
    )


@inline
def advance(levels: Array, state: Array, word: int) -> None:
    for k in range(len(levels) - 1, 1, -1):
        state[k] = child(levels[k - 1], state[k - 1], word)
    if len(levels) > 1:
        state[1] = word


@inline
def score_word(levels: Array, state: Array, word: int) -> tuple[float, int]:
    backoff = 0.0
    for k in range(len(levels) - 1, 0, -1):
        if state[k] != MISSING:
            node = child(levels[k], state[k], word)
            if node != MISSING:
                return backoff + real(levels[k].log10s, node), k + 1
            backoff += real(levels[k].backoffs, state[k])
    return backoff + real(levels[0].log10s, word), 1


@inline
def fetch_children(levels: Array, state: Array) -> None:
    """A state's searches are independent, so their first misses can overlap."""
    for k in range(1, len(levels)):
        if state[k] != MISSING:
            first = offset(levels[k].starts, state[k])
            fetch_soon(levels[k].words, first)
            fetch_soon(levels[k].log10s, first)


@inline
def _fetch_nodes(levels: Array, state: Array, word: int) -> None:
    """The guide tells nearly where each n-gram would be, so all their misses can overlap."""
    fetch_soon(levels[0].log10s, word)
    for k in range(len(levels) - 1, 0, -1):
        if state[k] != MISSING:
            low, high = offset(levels[k].starts, state[k]), offset(levels[k].starts, state[k] + 1)
            near = narrowed(levels[k].words, low, high, word)[0]
            fetch_soon(levels[k].words, near)
            fetch_soon(levels[k].log10s, near)
            if k + 1 < len(levels):
                fetch_offset_soon(levels[k + 1].starts, near)
                fetch_soon(levels[k + 1].backoffs, near)


@inline
def step(levels: Array, state: Array, word: int, after: Array) -> tuple[float, int]:
    _fetch_nodes(levels, state, word)
    backoff, node, length = 0.0, word, 1
    for k in range(1, len(levels)):
        level, context, found = levels[k], state[k], MISSING
        after[k] = node if length == k else MISSING
        if length == k:
            fetch_offset_soon(level.starts, node)
            fetch_soon(level.backoffs, node)
            found = child(level, context, word)
        if found != MISSING:
            node, length = found, k + 1
        elif context != MISSING:
            backoff += real(level.backoffs, context)
    log10 = backoff + real(levels[length - 1].log10s, node)
    for k in range(min(length, len(levels) - 1), 0, -1):
        level, node = levels[k], after[k]
        if real(level.backoffs, node) != 0 or offset(level.starts, node) < offset(
            level.starts, node + 1
        ):
            break
        after[k] = MISSING
    after[0] = 0
    return log10, length


@inline
def backoff_at(levels: Array, state: Array, k: int) -> float:
    return real(levels[k].backoffs, state[k])


@kernel
def score_tokens(levels: Array, ids: Array) -> tuple[Array, Array]:
    """It works level by level over a block of positions, so that their cache misses overlap."""
    order, width = len(levels), min(len(ids), _BLOCK)
    log10s, lengths = np.empty(len(ids), np.float64), np.empty(len(ids), np.uint8)
    nodes = np.empty((order, width), np.int64)  # Of the n-gram of length k + 1 that ends at i.
    searches = np.empty((width + 1, 5), np.int64)
    done = 0
    while done < len(ids):
        first = max(done - order + 1, 0)
        block = ids[first : first + width]
        _find_ngrams(levels, block, nodes, searches)
        for i in range(done - first, len(block)):
            longest = 0
            for k in range(1, order):
                longest += nodes[k, i] != MISSING
            fetch_soon(levels[longest].log10s, nodes[longest, i])
            lengths[first + i] = longest + 1
        for i in range(done - first, len(block)):
            longest = lengths[first + i] - 1
            log10 = np.float64(real(levels[longest].log10s, nodes[longest, i]))
            for k in range(longest + 1, order if i else 0):
                if nodes[k - 1, i - 1] == MISSING:
                    break
                log10 += real(levels[k].backoffs, nodes[k - 1, i - 1])
            log10s[first + i] = log10
        done = first + len(block)
    return log10s, lengths


@inline
def _find_ngrams(levels: Array, block: Array, nodes: Array, searches: Array) -> None:
    for i in range(len(block)):
        nodes[0, i] = block[i]
    for k in range(1, len(levels)):
        level, count = levels[k], 0
        nodes[k, 0] = MISSING
        for i in range(1, len(block)):
            # An n-gram can be there only if its context and its suffix both are.
            context = nodes[k - 1, i - 1]
            nodes[k, i] = MISSING
            fetch_offset_soon(level.starts, max(context, 0))
            fetch_soon(level.backoffs, max(context, 0))
            searches[count, 0], searches[count, 2], searches[count, 3] = context, block[i], i
            count += (context | nodes[k - 1, i] >= 0) & (block[i] != BOS)
        for row in range(count):
            context = searches[row, 0]
            searches[row, 0] = offset(level.starts, context)
            searches[row, 1] = offset(level.starts, context + 1)
        search_together(level.words, searches, count, nodes[k])
