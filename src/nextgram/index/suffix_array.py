"""`SuffixArray`: where any run of token ids occurs.

The occurrences of a phrase are the suffixes that begin with it, so they are one range:

    ids        b a n a n a
    suffixes   5 3 1 0 4 2      a, ana, anana, banana, na, nana;  "an" is the range 1:3

A phrase is `phrases[start:stop]`. In it, `ABSENT` stands for a token that the corpus lacks.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from nextgram.arrays import Array, Span, cut
from nextgram.index.sais import sort_suffixes
from nextgram.jit import address_of, bound, inline, kernel, prefetch, signed, unsigned
from nextgram.runtime.threads import in_order, thread_count
from nextgram.storage import expect
from nextgram.text.encoded import add_counts

ABSENT = -1
_TOGETHER = 64
_PHRASES_PER_TASK = 1 << 14


class SuffixArray:
    def __init__(self, ids: Array, size: int, suffixes: Array) -> None:
        """`size` is the number of distinct ids."""
        self.ids, self.suffixes = read_only(ids), read_only(suffixes)
        counts = np.zeros(size + 1, np.int32)
        add_counts(self.ids, 0, counts)
        self.bounds = np.concatenate([[0], np.cumsum(counts[:-1], dtype=np.int64)])
        """The suffixes that begin with id `i` are the range `bounds[i] : bounds[i + 1]`."""

    @classmethod
    def of(cls, ids: Array, size: int) -> "SuffixArray":
        return cls(ids, size, sort_suffixes(ids, size))

    def check(self) -> None:
        expect(self.suffixes.dtype == np.int32, "its suffixes are not 32-bit numbers")
        expect(self.suffixes.shape == self.ids.shape, "it has not one suffix for each token")
        expect(self.suffixes.view(np.uint32).max() < len(self.ids), "a suffix is out of range")

    def ranges(self, phrases: Array, spans: Array) -> Array:
        """For each row `(start, stop)` of `spans`, the range of that phrase."""
        tasks = cut(len(spans), _PHRASES_PER_TASK)
        found = in_order(partial(self._ranges, phrases, spans), tasks, thread_count(None))
        return np.concatenate([np.empty((0, 2), np.int64), *found])

    def _ranges(self, phrases: Array, spans: Array, task: Span) -> Array:
        return _find_ranges(self.ids, self.suffixes, self.bounds, phrases, spans[slice(*task)])

    def range(self, phrase: Array) -> Span:
        """`phrase` must be contiguous int32."""
        return _bound_range()(self.ids, self.suffixes, self.bounds, phrase)

    def positions(self, phrase: Array) -> Array:
        """Where the phrase begins, in no useful order."""
        return self.suffixes[slice(*self.range(phrase))]

    def followers(self, phrase: Array) -> tuple[Array, Array]:
        """The ids that follow the phrase, in rising order, and how often each does."""
        return _followers(self.ids, self.suffixes, *self.range(phrase), len(phrase))

    def longest_ending(self, text: Array) -> int:
        """The length of the longest suffix of `text` that occurs."""
        lengths = range(1, len(text) + 1)
        return bisect_left(lengths, True, key=lambda n: not len(self.positions(text[-n:])))

    def shared_stretches(self, text: Array, shortest: int) -> Array:
        """Rows `(start, stop)` that cover all that `text` shares in runs of at least `shortest`."""
        return _shared_stretches(self.ids, self.suffixes, text, shortest)


@cache
def _bound_range() -> Callable[..., Span]:
    phrase = np.empty(0, np.int32)
    return bound(_find_range, read_only(phrase), read_only(phrase), np.empty(0, np.int64), phrase)


def read_only(array: Array) -> Array:
    """Mapped and built arrays then have one type, so each kernel is compiled once."""
    view = array.view()
    view.flags.writeable = False
    return view


@inline
def _token(ids: Array, at: int) -> int:
    return signed(ids[unsigned(at)]) if at < len(ids) else ABSENT - 1


@inline
def _agreement(ids: Array, at: int, phrases: Array, start: int, stop: int) -> tuple[int, int]:
    """How many tokens a suffix shares with a phrase, and the sign of the first difference."""
    for step in range(stop - start):
        difference = _token(ids, at + step) - phrases[unsigned(start + step)]
        if difference:
            return step, difference
    return stop - start, 0


@kernel
def _find_ranges(ids: Array, suffixes: Array, bounds: Array, phrases: Array, spans: Array) -> Array:
    """For each phrase, its range of suffixes, by two binary searches.

    Many searches take a step in turn, so that their cache misses overlap.
    """
    lows = np.zeros(2 * len(spans), np.int64)
    sizes = np.zeros(_TOGETHER, np.int64)
    for first in range(0, len(lows), _TOGETHER):
        count, widest = min(_TOGETHER, len(lows) - first), 0
        for i in range(count):
            start, stop = spans[first + i >> 1, 0], spans[first + i >> 1, 1]
            sizes[i] = 0
            if start == stop:
                lows[first + i] = len(ids) * (i & 1)
            elif phrases[start] != ABSENT:
                lows[first + i] = bounds[phrases[start]]
                sizes[i] = bounds[phrases[start] + 1] - lows[first + i]
            widest |= sizes[i]
        while widest:
            widest >>= 1
            for i in range(count):
                if sizes[i]:
                    middle = unsigned(lows[first + i] + (sizes[i] >> 1))
                    prefetch(address_of(ids) + 4 * signed(suffixes[middle]) + 4)
            for i in range(count):
                if sizes[i]:
                    half, row = sizes[i] >> 1, first + i >> 1
                    at = signed(suffixes[unsigned(lows[first + i] + half)])
                    sign = _agreement(ids, at + 1, phrases, spans[row, 0] + 1, spans[row, 1])[1]
                    right = -signed(sign < i & 1)  # The search for the end also passes equal ones.
                    lows[first + i] += half + 1 & right
                    sizes[i] = sizes[i] - half - 1 & right | half & ~right
                    prefetch(address_of(suffixes) + 4 * (lows[first + i] + (sizes[i] >> 1)))
    return lows.reshape(len(spans), 2)


@kernel
def _find_range(ids: Array, suffixes: Array, bounds: Array, phrase: Array) -> Span:
    """The range of one phrase. With no others to overlap with, its two searches share their way.

    The first looks for the range's start, and notes the nearest suffix that it sees beyond the end.
    """
    if not len(phrase):
        return 0, len(ids)
    if phrase[0] == ABSENT:
        return 0, 0
    low, high = bounds[phrase[0]], bounds[phrase[0] + 1]
    start, inside, beyond = low, low, high
    for side in range(2):
        while low < high:
            middle = low + high >> 1
            for quarter in (low + middle >> 1, middle + high >> 1):
                prefetch(address_of(ids) + 4 * signed(suffixes[min(quarter, high - 1)]) + 4)
            sign = _agreement(ids, signed(suffixes[middle]) + 1, phrase, signed(1), len(phrase))[1]
            if sign < side:
                low = middle + 1
            else:
                high, beyond = middle, middle if sign else beyond
                inside = inside if sign else max(inside, middle + 1)
        if not side:
            start, low, high = low, max(low, inside), beyond
    return start, low


@kernel
def _followers(ids: Array, suffixes: Array, low: int, high: int, depth: int) -> tuple[Array, Array]:
    """Each follower is a run within the range; galloping finds the run's end."""
    tokens = np.empty(max(high - low, 0), np.int32)
    counts = np.empty(len(tokens), np.int64)
    found = 0
    while low < high:
        for soon in range(low + 8, min(low + 12, high)):
            prefetch(address_of(ids) + 4 * (suffixes[soon] + depth))
        token, size, step = _token(ids, suffixes[low] + depth), 1, 1
        growing = True
        while step:
            last = low + size + step - 1
            if last < high and _token(ids, suffixes[last] + depth) == token:
                size += step
            else:
                growing = False
            step = step * 2 if growing else step // 2
        tokens[found], counts[found] = token, size
        found += token >= 0
        low += size
    return tokens[:found], counts[:found]


@inline
def _longest_match(ids: Array, suffixes: Array, text: Array, start: int) -> int:
    """A binary search passes both neighbours of its target, and one of them agrees the longest."""
    low, high, below, above = 0, len(suffixes), 0, 0
    while low < high:
        middle, known = low + high >> 1, min(below, above)
        more, sign = _agreement(ids, suffixes[middle] + known, text, start + known, len(text))
        if sign < 0:
            low, below = middle + 1, known + more
        else:
            high, above = middle, known + more
    return max(below, above)


@kernel
def _shared_stretches(ids: Array, suffixes: Array, text: Array, shortest: int) -> Array:
    """From left to right, the longest match at each place where one of `shortest` begins."""
    stretches = np.empty((len(text), 2), np.int64)
    count = start = signed(0)
    while start + shortest <= len(text):
        stop = start + _longest_match(ids, suffixes, text, start)
        if stop - start >= shortest:
            stretches[count, 0], stretches[count, 1] = start, stop
            count += 1
            start = stop - shortest  # The next may begin inside this one.
        start += 1
    return stretches[:count]
