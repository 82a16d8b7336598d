"""Sorting all suffixes in linear time, by induced sorting (SA-IS: Nong, Zhang and Chan).

A suffix is of type S if it is smaller than the next one, and otherwise of type L. An LMS
(leftmost S) suffix is an S after an L. Once the LMS suffixes are in order, two passes put all
others in order. The same two passes order the LMS substrings, which run from one to the next;
naming those gives a text of at most half the length, whose suffixes sort as the LMS suffixes do.

    text       b  a  n  a  n  a
    type       L  S  L  S  L  L      LMS at 1 and 3
    suffixes   5  3  1  0  4  2
"""

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import address_of, inline, kernel, prefetch, signed, unsigned

MAX_LENGTH = 2**31 - 2
_AHEAD = 32


def sort_suffixes(ids: Array, size: int) -> Array:
    """The positions of `ids`, which are below `size`, in the order of the suffixes there."""
    classes = ids.astype(np.int32)
    if not len(classes):
        return classes
    lms, bounds = _classify(classes, size)
    suffixes = _induced(classes, lms, bounds, keep=False)
    names, distinct = _name_lms_substrings(classes, lms, suffixes)
    if distinct == len(lms):
        ordered = suffixes[:distinct].copy()
    else:
        del suffixes
        ordered = lms.take(sort_suffixes(names, distinct))
    return _induced(classes, ordered, bounds, keep=True)


def _induced(classes: Array, lms: Array, bounds: Array, keep: bool) -> Array:
    suffixes = np.zeros(len(classes) + 1, np.int32)  # The last slot takes writes that are void.
    _induce(classes, lms, bounds, suffixes, keep)
    return suffixes[:-1]


@kernel
def _classify(ids: Array, size: int) -> tuple[Array, Array]:
    """Turn each id into its class, `2 * id + is_s`. Returns LMS positions and bucket bounds."""
    bounds = np.zeros(2 * size + 1, np.int32)
    lms = np.empty(len(ids) // 2 + 1, np.int32)
    first, following = len(lms) - 1, -2
    for at in range(len(ids) - 1, -1, -1):
        own = 2 * signed(ids[unsigned(at)])
        own += own < following
        lms[unsigned(first)] = at + 1
        first -= following & ~own & 1
        ids[unsigned(at)] = following = own
    for own in ids:
        bounds[unsigned(own + 1)] += 1
    for own in range(1, len(bounds)):
        bounds[own] += bounds[own - 1]
    return lms[first + 1 :], bounds


@inline
def _entry(classes: Array, at: int) -> int:
    """A position, complemented if the suffix before it is of type S."""
    return at ^ -(signed(classes[unsigned(max(at - 1, 0))]) & (at > 0))


@kernel
def _induce(classes: Array, lms: Array, bounds: Array, suffixes: Array, keep: bool) -> None:
    """Place each suffix from the one after it. Without `keep`, only the LMS ones are left.

    The passes have no branch on the data, since half of such branches would be mispredicted.
    """
    length, text = len(classes), address_of(classes)
    free = bounds[1:].copy()
    for i in range(len(lms) - 1, -1, -1):
        prefetch(text + 4 * signed(lms[max(i - _AHEAD, 0)]))
        own = unsigned(classes[lms[i]])
        free[own] -= 1
        suffixes[unsigned(free[own])] = lms[i]

    free = bounds[:-1].copy()
    suffixes[free[classes[-1]]] = _entry(classes, length - 1)
    free[classes[-1]] += 1
    for i in range(length):
        prefetch(text + 4 * max(signed(suffixes[unsigned(min(i + 2 * _AHEAD, length))]), 0) - 8)
        soon = max(signed(suffixes[unsigned(min(i + _AHEAD, length))]) - 1, 0)
        prefetch(address_of(free) + 4 * signed(classes[unsigned(soon)]))
        entry = signed(suffixes[unsigned(i)])
        is_l, at = signed(entry > 0), max(entry - 1, 0)
        own = unsigned(classes[unsigned(at)])
        suffixes[unsigned(i)] = entry & -signed(keep | (entry < 0))
        suffixes[unsigned(length + (free[own] - length & -is_l))] = _entry(classes, at)
        free[own] += is_l

    free = bounds[1:].copy()
    for i in range(length - 1, -1, -1):
        prefetch(text + 4 * max(~signed(suffixes[unsigned(max(i - 2 * _AHEAD, 0))]), 0) - 8)
        soon = max(~signed(suffixes[unsigned(max(i - _AHEAD, 0))]) - 1, 0)
        prefetch(address_of(free) + 4 * signed(classes[unsigned(soon)]))
        entry = signed(suffixes[unsigned(i)])
        is_s, at = signed(entry < 0), max(~entry - 1, 0)
        own = unsigned(classes[unsigned(at)])
        suffixes[unsigned(i)] = (entry ^ -is_s) & -signed(keep | (entry > 0))
        free[own] -= is_s
        suffixes[unsigned(length + (free[own] - length & -is_s))] = _entry(classes, at)


@inline
def _same_substring(classes: Array, first: int, second: int) -> bool:
    """Whether the text is the same from two LMS positions up to the next ones."""
    for step in range(len(classes) - max(first, second)):
        own = classes[unsigned(first + step)]
        if own != classes[unsigned(second + step)]:
            return False
        if step and own & ~classes[unsigned(first + step - 1)] & 1:
            return True
    return False


@kernel
def _name_lms_substrings(classes: Array, lms: Array, suffixes: Array) -> tuple[Array, int]:
    """Each LMS substring's rank among the distinct ones, and how many there are.

    The LMS positions in `suffixes` move to its front; the rest of it serves as scratch.
    """
    count = 0
    for entry in suffixes:
        suffixes[unsigned(count)] = entry
        count += entry > 0
    ranks, distinct = suffixes[count:], 0  # LMS positions are at least two apart.
    for i in range(count):
        soon = signed(suffixes[min(i + _AHEAD, count - 1)])
        prefetch(address_of(classes) + 4 * soon)
        prefetch(address_of(ranks) + 2 * soon)
        at = signed(suffixes[i])
        distinct += i == 0 or not _same_substring(classes, at, signed(suffixes[i - 1]))
        ranks[unsigned(at >> 1)] = distinct - 1
    names = np.empty(count, np.int32)
    for i in range(count):
        names[i] = ranks[unsigned(lms[i] >> 1)]
    return names, distinct
