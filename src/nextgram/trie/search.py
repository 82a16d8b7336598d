"""Finding a word among the children of a context.

The children are a sorted range of a column. The column's *guide* is a static B-tree over it: tier 1
has every 16th word, tier 2 every 256th, and so on. One vector comparison in a tier cuts a range to
a sixteenth, and a binary search picks among the last 16 words. In the range 40 to 900:

    tier 2   compare the words at 256, 512 and 768    the second is the first above: 256 to 512
    tier 1   compare those at 272, 288, ... 496       the fourth is: 304 to 320
"""

from dataclasses import replace

import numpy as np

from nextgram.arrays import Array, Record, cut
from nextgram.jit import (
    LANES,
    choose,
    inline,
    lanes_above,
    leading_zeros,
    load,
    prefetch,
    subroutine,
    trailing_zeros,
    unsigned,
)
from nextgram.trie.columns import Column, integer

MISSING = -1
_TIER_BITS = LANES.bit_length() - 1
_TIERS = 8  # Enough for a range as long as the largest vocabulary.


def searchable(words: Column) -> Column:
    """With its guide: the byte at which each tier begins, as int64, and then the tiers as int32."""
    # Each tier is followed by room for a last comparison, and begins on a cache line.
    sizes = [(words.length >> _TIER_BITS * tier) // LANES + 2 for tier in range(1, _TIERS)]
    starts = LANES * np.cumsum([1, *sizes])
    guide = np.zeros(starts[-1] + LANES, np.int32)
    guide = guide[-guide.ctypes.data % 64 // 4 :]
    guide[: 2 * _TIERS].view(np.int64)[1:] = 4 * starts[:-1]
    tier = guide[starts[0] :][: max(words.length - 1, 0) // LANES]
    for start, stop in cut(len(tier)):
        tier[start:stop] = words.integers(LANES * (start + 1), LANES * stop + 1, LANES)
    for start in starts[1:-1]:
        tier = tier[LANES - 1 :: LANES]
        guide[start : start + len(tier)] = tier
    return replace(words, guide=guide)


@inline
def _place_in_guide(words: Record, low: int, high: int) -> tuple[int, int]:
    """The address of the words that divide a range, and log2 of the distance between them."""
    tier = min((63 - leading_zeros(high - low - 1 | 1)) // _TIER_BITS, _TIERS - 1)
    shift = tier * _TIER_BITS
    return words.guide + load(words.guide + 8 * tier) + 4 * (low >> shift), shift


@inline
def _narrow(words: Record, low: int, high: int, word: int) -> tuple[int, int]:
    """The part of a long range that `word` would be in."""
    address, shift = _place_in_guide(words, low, high)
    dividers = (high - 1 >> shift) - (low >> shift)
    start = (low >> shift) + trailing_zeros(lanes_above(address, word) | 1 << dividers) << shift
    stop = start + (1 << shift)
    return choose(start > low, start, low), choose(stop < high, stop, high)


@inline
def _pick(words: Record, low: int, high: int, word: int) -> int:
    """`search`, in a short range that is not empty."""
    for halving in range(1, _TIER_BITS + 1):
        at = low + (LANES >> halving)
        at = choose(at < high, at, low)
        low = choose(integer(words, at) <= word, at, low)
    return choose(integer(words, low) == word, low, MISSING)


@inline
def _bounded(low: int, high: int, word: int) -> int:
    """Ids are distinct, so id w is among the first w + 1; and small ids are the frequent ones."""
    return choose(high <= low + word, high, low + word + 1)


@inline
def narrowed(words: Record, low: int, high: int, word: int) -> tuple[int, int]:
    """The short part of a sorted range that `word` would be in. It reads only the guide."""
    high = _bounded(low, high, word)
    while high - low > LANES:
        low, high = _narrow(words, low, high, word)
    return low, high


@subroutine
def search(words: Record, low: int, high: int, word: int) -> int:
    """The index of `word` in a sorted range, or `MISSING`."""
    low, high = narrowed(words, low, high, word)
    return _pick(words, low, high, word) if low < high else MISSING


@inline
def _fetch_next(words: Record, low: int, high: int) -> None:
    address, shift = _place_in_guide(words, low, high)
    prefetch(choose(shift > 0, address, words.address + (low * words.bits >> 3)))
    prefetch(choose(shift > 0, address + 60, words.address + (high * words.bits >> 3)))


@inline
def search_together(words: Record, searches: Array, count: int, found: Array) -> None:
    """Run many searches a step at a time in turn, so that their cache misses overlap.

    The first `count` rows of `searches` are `(low, high, word, place)`, and are used up; a fifth
    column is scratch. `found[place]` gets what `search` would return.
    """
    filled = long = unsigned(0)
    for i in range(unsigned(count)):
        low, word, place = searches[i, 0], searches[i, 2], searches[i, 3]
        high = _bounded(low, searches[i, 1], word)
        found[unsigned(place)] = MISSING
        _fetch_next(words, low, choose(low < high, high, low + 1))
        searches[filled, 0], searches[filled, 1] = low, high
        searches[filled, 2], searches[filled, 3] = word, place
        searches[long, 4] = filled
        long += unsigned(high - low > LANES)
        filled += unsigned(low < high)
    while long:
        count, long = long, unsigned(0)
        for turn in range(count):
            i = unsigned(searches[turn, 4])
            low, high = _narrow(words, searches[i, 0], searches[i, 1], searches[i, 2])
            _fetch_next(words, low, high)
            searches[i, 0], searches[i, 1], searches[long, 4] = low, high, i
            long += unsigned(high - low > LANES)
    for i in range(filled):
        node = _pick(words, searches[i, 0], searches[i, 1], searches[i, 2])
        found[unsigned(searches[i, 3])] = node
