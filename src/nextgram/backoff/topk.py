"""The exact top k of the smoothed distribution, without scanning the vocabulary.

Each word's probability comes from the longest context that has it as a child. So the contexts are
visited from the longest down, keeping the best k so far. Frequent words come first among the
children, which soon sets a high bar; and the best value in every 16, 256, 4096, ... nodes is known,
so whole blocks that cannot clear the bar are stepped over.
"""

import numpy as np

from nextgram.arrays import Array, cut
from nextgram.backoff.lookup import child, find_contexts, score_words
from nextgram.jit import inline, kernel, signed
from nextgram.model_cache import Keep
from nextgram.text.prefixes import TokenRange
from nextgram.text.vocabulary import MARKERS
from nextgram.trie.columns import Column, integer, offset, real
from nextgram.trie.packed import PackedTrie
from nextgram.trie.search import MISSING

_TIERS = 4
_TIER_BITS = 4
_FEW = 48  # With no more candidates than this, scoring each one beats searching for them.
_FIRST_WORD = len(MARKERS)
_NO_KEYS = np.empty(0, np.int32)


class Ranker:
    def __init__(self, trie: PackedTrie, keep: Keep) -> None:
        def build() -> dict[str, Array]:
            tiers = [tier for level in trie.columns for tier in _block_maxima(level["log10s"])]
            bases = np.cumsum([0, *map(len, tiers[:-1])]).reshape(-1, _TIERS)
            return {"maxima": np.concatenate(tiers), "bases": bases}

        self._trie, kept = trie, keep("maxima", build)
        self.arrays = (trie.levels, kept["maxima"], kept["bases"])
        """The first arguments of the kernels here."""

    def top(
        self, history: Array, k: int, among: TokenRange | None = None
    ) -> list[tuple[int, float]]:
        """Up to k ids with their probabilities, likeliest first. Markers are never among them."""
        k = min(k, self._trie.sizes[0])
        if among is None:
            return best_words(*self.arrays, history, k, _NO_KEYS, 0, 0)
        if among.high - among.low > _FEW:
            return best_words(*self.arrays, history, k, among.places, among.low, among.high)
        words = among.order[among.low : among.high]
        scored = zip(
            words.tolist(),
            (10 ** score_words(self._trie.levels, history, words)).tolist(),
            strict=True,
        )
        possible = (pair for pair in scored if pair[0] >= _FIRST_WORD and pair[1] > 0)
        return sorted(possible, key=lambda pair: (-pair[1], pair[0]))[:k]


def _block_maxima(column: Column) -> list[Array]:
    tier = np.concatenate(
        [_maxima(column.reals(*span)) for span in cut(column.length)]
        or [_maxima(np.empty(0, np.float32))]
    )
    tiers = [tier]
    while len(tiers) < _TIERS:
        tiers.append(_maxima(tiers[-1]))
    return tiers


def _maxima(values: Array) -> Array:
    values = values.view()
    values.flags.writeable = False
    return _maxima_of_blocks(values)


@kernel
def _maxima_of_blocks(values: Array) -> Array:
    """The largest of every 16 values."""
    maxima = np.empty((len(values) + (1 << _TIER_BITS) - 1) >> _TIER_BITS, np.float32)
    for block in range(len(maxima)):
        best = np.float32(-np.inf)
        for i in range(block << _TIER_BITS, min((block + 1) << _TIER_BITS, len(values))):
            best = values[i] if values[i] > best else best
        maxima[block] = best
    return maxima


@inline
def _is_worse(scores: Array, words: Array, first: int, second: int) -> bool:
    if scores[first] == scores[second]:
        return bool(words[first] > words[second])
    return bool(scores[first] < scores[second])


@kernel
def sift_down(scores: Array, words: Array, at: int, size: int) -> None:
    """Restore a heap whose root is its worst entry: the lowest score, then the highest word."""
    while 2 * at + 1 < size:
        worst = 2 * at + 1
        worst += worst + 1 < size and _is_worse(scores, words, worst + 1, worst)
        if not _is_worse(scores, words, worst, at):
            return
        scores[at], scores[worst] = scores[worst], scores[at]
        words[at], words[worst] = words[worst], words[at]
        at = worst


@inline
def _hopeless_run(maxima: Array, bases: Array, k: int, node: int, bar: float) -> int:
    """How many nodes from this one on are known not to pass `bar`."""
    for tier in range(_TIERS - 1, -1, -1):
        bits = _TIER_BITS * (tier + 1)
        if maxima[bases[k, tier] + (node >> bits)] <= bar:
            return ((node >> bits) + 1 << bits) - node
    return 0


@kernel
def best_words(
    levels: Array,
    maxima: Array,
    bases: Array,
    history: Array,
    count: int,
    keys: Array,
    low: int,
    high: int,
) -> list[tuple[int, float]]:
    """If there are `keys`, only words with `low <= keys[word] < high` are ranked."""
    contexts = find_contexts(levels, history)
    scores, words = np.empty(count, np.float64), np.zeros(count, np.int64)
    for i in range(count):
        scores[i] = -np.inf
    backoff = 0.0
    for k in range(len(levels) - 1, -1, -1):
        if contexts[k] == MISSING:
            continue
        level = levels[k]
        node, stop = offset(level.starts, contexts[k]), offset(level.starts, contexts[k] + 1)
        while node < stop:
            run = _hopeless_run(maxima, bases, k, node, scores[0] - backoff)
            end = min((node | (1 << _TIER_BITS) - 1) + 1, stop)
            for at in range(node, node if run else end):
                score = backoff + real(level.log10s, at)
                if not score > scores[0]:
                    continue
                word = integer(level.words, at)
                if word < _FIRST_WORD or (len(keys) and not low <= keys[word] < high):
                    continue
                if k + 1 == len(levels) or child(levels[k + 1], contexts[k + 1], word) == MISSING:
                    scores[0], words[0] = score, word
                    sift_down(scores, words, signed(0), count)
            node = node + run if run else end
        backoff += real(level.backoffs, contexts[k])
    for size in range(count - 1, 0, -1):
        scores[0], scores[size] = scores[size], scores[0]
        words[0], words[size] = words[size], words[0]
        sift_down(scores, words, signed(0), size)
    return [(words[i], 10 ** scores[i]) for i in range(count) if scores[i] > -np.inf]
