"""Drawing one token after a context.

A chain weighs the children of the longest seen context by their counts (or, lacking counts, their
probabilities). A smoothed draw follows the back-off table exactly. Both bisect running totals, so
neither reads a whole family; only temperature, top-k and top-p have to list the candidates.
"""

import numpy as np

from nextgram.arrays import Array, Record
from nextgram.backoff.lookup import child
from nextgram.backoff.topk import sift_down
from nextgram.jit import inline, kernel, scramble, signed
from nextgram.trie.columns import integer, offset, real
from nextgram.trie.search import MISSING

NOTHING = -1
BANNED, NOT_ALONE = 1, 2  # Flags per token: never drawn; not drawn by a chain with no context.
_STEP = 16  # A running total is kept for every 16th node.
_TRIES = 32

STYLE = np.dtype([
    ("by_count", np.bool_), ("smoothed", np.bool_), ("listed", np.bool_),
    ("temperature", np.float64), ("top_k", np.int64), ("top_p", np.float64), ("random", np.int64),
    ("work", np.int64),
], align=True)  # fmt: skip
"""How to draw. `listed` forces the slow way; `random` is the generator's state; `work` counts the
tokens drawn, and the like for listing candidates."""


@inline
def uniform(style: Record) -> float:
    style.random += -0x61C8864680B583EB
    return (scramble(style.random) >> 10) * 2.0**-53


@inline
def _weight(level: Record, node: int, by_count: bool) -> float:
    if by_count:
        return float(integer(level.counts, node))
    return np.exp(np.log(10) * real(level.log10s, node))  # type: ignore[no-any-return]


@kernel
def running_totals(levels: Array, by_count: bool) -> Array:
    """Level `k` has its totals from index `totals[k]` on."""
    size = len(levels)
    for level in levels:
        size += level.words.length // _STEP + 1
    totals = np.empty(size, np.float64)
    at = len(levels)
    for k in range(len(levels)):
        totals[k], total, length = at, 0.0, levels[k].words.length
        for first in range(0, length + 1, _STEP):
            totals[at] = total
            at += 1
            for node in range(first, min(first + _STEP, length)):
                total += _weight(levels[k], node, by_count)
    return totals


@inline
def _pick(levels: Array, totals: Array, k: int, context: int, styles: Array, of_one: bool) -> int:
    """A child, in proportion to its weight.

    With `of_one` the weights are probabilities, and what they leave over gives `NOTHING`.
    """
    level, style, base = levels[k], styles[0], signed(totals[k])
    low, high = offset(level.starts, context), offset(level.starts, context + 1)
    if high - low == 1 and not of_one:
        return integer(level.words, low)
    # The family is a head, whole steps `first` to `last`, and a tail.
    first, last = (low + _STEP - 1) // _STEP, high // _STEP
    head_end = first * _STEP if first < last else high
    head = tail = middle = 0.0
    for node in range(low, head_end):
        head += _weight(level, node, style.by_count)
    if first < last:
        middle = totals[base + last] - totals[base + first]
        for node in range(last * _STEP, high):
            tail += _weight(level, node, style.by_count)
    left = uniform(style) * (1.0 if of_one else head + middle + tail)
    if not left < head + middle + tail:
        return NOTHING
    if left >= head:
        target, size = totals[base + first] + left - head, last - first + 1
        while size > 1:
            half = size >> 1
            first += half * (totals[base + first + half] <= target)
            size -= half
        low, left = first * _STEP, target - totals[base + first]
    for node in range(low, high):
        left -= _weight(level, node, style.by_count)
        if left < 0:
            return integer(level.words, node)
    return NOTHING


@inline
def _longest(levels: Array, contexts: Array) -> int:
    """The length of the longest context after which something was seen."""
    for k in range(len(levels) - 1, 0, -1):
        starts, context = levels[k].starts, contexts[k]
        if context != MISSING and offset(starts, context) < offset(starts, context + 1):
            return k
    return 0


@inline
def draw(levels: Array, totals: Array, contexts: Array, bans: Array, styles: Array) -> int:
    """The next token, or `NOTHING` if it takes `draw_from_list` to find one."""
    style, longest = styles[0], _longest(levels, contexts)
    barred = BANNED if longest or style.smoothed else BANNED | NOT_ALONE
    k = longest
    style.work += 1
    for _ in range(0 if style.listed else _TRIES):
        word = _pick(levels, totals, k, contexts[k], styles, style.smoothed and k > 0)
        if word == NOTHING:
            k -= style.smoothed and k > 0 and contexts[k - 1] != MISSING
        elif k < longest and child(levels[k + 1], contexts[k + 1], word) != MISSING:
            continue  # The longer context has given this word its whole share already.
        elif bans[word] & barred:
            k = longest
        else:
            return word
    return NOTHING


@kernel
def draw_from_list(levels: Array, contexts: Array, bans: Array, styles: Array) -> int:
    """The next token, or `NOTHING` if every candidate is banned."""
    words, chances, _ = candidates(levels, contexts, bans, styles)
    left = uniform(styles[0])
    for i in range(len(words)):
        left -= chances[i]
        if left < 0 or i + 1 == len(words):
            return words[i]  # type: ignore[no-any-return]
    return NOTHING


@kernel
def candidates(
    levels: Array, contexts: Array, bans: Array, styles: Array
) -> tuple[Array, Array, int]:
    """Every token that `draw` may return, its chance, and the length of the context."""
    style, longest = styles[0], _longest(levels, contexts)
    if style.smoothed:
        words, weights = _whole_distribution(levels, contexts, longest)
    else:
        words, weights = _family(levels[longest], contexts[longest], style.by_count)
    barred = BANNED if longest or style.smoothed else BANNED | NOT_ALONE
    size, heaviest = 0, 0.0
    style.work += 2 + len(words) // 8
    for i in range(len(words)):
        words[size], weights[size] = words[i], weights[i]
        if weights[i] > 0 and not bans[words[i]] & barred:
            heaviest = max(heaviest, weights[i])
            size += 1
    if style.temperature != 1:
        for i in range(size):
            weights[i] = (weights[i] / heaviest) ** (1 / style.temperature)
    first = _move_best_to_end(words, weights, size, style) if style.top_k or style.top_p < 1 else 0
    total = _sum(weights, first, size)
    for i in range(first, size):
        weights[i] /= total
    return words[first:size], weights[first:size], longest


@inline
def _sum(weights: Array, start: int, stop: int) -> float:
    total = 0.0
    for i in range(start, stop):
        total += weights[i]
    return total


@kernel
def _family(level: Record, context: int, by_count: bool) -> tuple[Array, Array]:
    """The words that followed a context, and their weights."""
    low, high = offset(level.starts, context), offset(level.starts, context + 1)
    words, weights = np.empty(high - low, np.int64), np.empty(high - low, np.float64)
    for node in range(low, high):
        words[node - low] = integer(level.words, node)
        weights[node - low] = _weight(level, node, by_count)
    return words, weights


@kernel
def _whole_distribution(levels: Array, contexts: Array, longest: int) -> tuple[Array, Array]:
    """Every word, with its smoothed probability after the contexts up to `longest`."""
    words, weights = _family(levels[0], signed(0), False)
    for k in range(1, longest + 1):
        if contexts[k] != MISSING:
            backoff = np.exp(np.log(10) * real(levels[k].backoffs, contexts[k]))
            for word in range(len(weights)):
                weights[word] *= backoff
            seen, chances = _family(levels[k], contexts[k], False)
            for i in range(len(seen)):
                weights[seen[i]] = chances[i]
    return words, weights


@inline
def _move_best_to_end(words: Array, weights: Array, size: int, style: Record) -> int:
    """Take the top k off a heap, and keep the fewest that reach top-p. Returns where they begin."""
    total = _sum(weights, signed(0), size)
    for i in range(size):  # The heap has its worst on top, so turn the order round.
        weights[i], words[i] = -weights[i], -words[i]
    for i in range(size // 2, -1, -1):
        sift_down(weights, words, i, size)
    first, taken = size, 0.0
    while first and (size - first < style.top_k if style.top_k else taken < style.top_p * total):
        first -= 1
        weight, word = -weights[0], -words[0]
        weights[0], words[0] = weights[first], words[first]
        weights[first], words[first] = weight, word
        sift_down(weights, words, signed(0), first)
        taken += weight
    wanted, kept = style.top_p * (taken if style.top_k else total), size
    while kept > first and wanted > 0:
        kept -= 1
        wanted -= weights[kept]
    return kept
