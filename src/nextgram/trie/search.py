"""Finding a word among the children of a context."""

from nextgram.arrays import Array, Record
from nextgram.jit import inline, signed, unsigned
from nextgram.trie.columns import fetch_soon, integer

MISSING = -1
_FEW = 32


@inline
def search(words: Record, low: int, high: int, word: int) -> int:
    """The index of `word` in a sorted range, or `MISSING`."""
    # Ids are distinct, so id w is among the first w + 1; and small ids are the frequent ones.
    size = min(high - low, word + 1)
    if size <= 0:
        return MISSING
    while size > 1:
        half = size >> 1
        low += half * (integer(words, low + half) <= word)
        size -= half
    return low if integer(words, low) == word else MISSING


@inline
def _fetch_next(words: Record, low: int, size: int, searches: int) -> None:
    fetch_soon(words, low + (size >> 1))
    if searches < _FEW:  # Memory has time to spare, so also fetch both steps that may follow.
        fetch_soon(words, low + (size >> 2))
        fetch_soon(words, low + size - (size >> 2))


@inline
def search_together(words: Record, searches: Array, count: int, found: Array) -> None:
    """Run many searches a step at a time in turn, so that their cache misses overlap.

    The first `count` rows of `searches` are `(low, high, word, place)`, and are used up.
    `found[place]` gets what `search` would return.
    """
    active = unsigned(0)
    for i in range(unsigned(count)):
        low, word, place = searches[i, 0], searches[i, 2], searches[i, 3]
        size = min(searches[i, 1] - low, word + 1)
        found[unsigned(place)] = MISSING
        _fetch_next(words, low, size, count)
        searches[active, 0], searches[active, 1] = low, size
        searches[active, 2], searches[active, 3] = word, place
        active += unsigned(size > 0)
    while active:
        count, active = active, unsigned(0)
        for i in range(count):
            low, size, word, place = searches[i, 0], searches[i, 1], searches[i, 2], searches[i, 3]
            half = size >> 1
            seen = integer(words, low + half)
            found[unsigned(place)] = low + half if seen == word else MISSING
            # Going right, each step up in the index is at least a step up in the id.
            right = -signed(seen < word)
            low += (half + 1) & right
            size = min(size - half - 1, word - seen) & right | half & ~right
            _fetch_next(words, low, size, count)
            searches[active, 0], searches[active, 1] = low, size
            searches[active, 2], searches[active, 3] = word, place
            active += unsigned((size > 0) & (seen != word))
