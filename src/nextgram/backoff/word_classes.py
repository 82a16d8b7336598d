"""Word classes, found in a model's own bigrams, and a trigram model of those classes.

Words with like neighbours and like endings share a class: the weekdays, the past tenses. So "on
Tuesday we" is known to be likely, and "these gadget" to be odd, even if neither was ever seen.
There are several *classings*, from fine to coarse. Each errs in its own way, so their mean is
better than any. Words are given as entries (`text.forms.Forms`).
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import inline, kernel, signed
from nextgram.runtime.threads import in_order, thread_count
from nextgram.text.vocabulary import BOS, MARKERS, UNK, Vocabulary
from nextgram.trie.trie import Trie

DAMPING = 0.75
"""The power to which a bigram's count is raised, since its repeats come from few documents."""
_PLANS = (256, 0.4), (200, 0.1), (128, 0.3), (64, 0.1)
"""For each classing, its size and the share of its classes that hold one very frequent word."""
_MAIN = 2  # The classing by which single words' neighbours are counted.
_AMPLE_TOKENS = 1e6  # A model of less text gets fewer classes.
_ROUNDS = 1000, 2000, 2000, 4000, 4000, 8000, 8000, 16000
_SHAPES = 600
_DISCOUNT = 0.9
_STUDIED_WORDS = 32_000  # Rarer ones are taken to be like their class.
_STEPS = 12  # A ratio is stored as one byte: its natural log, in this many steps a unit.
_RATIOS = np.exp(np.arange(-128, 128) / _STEPS)

CLUES = 4
"""The columns of `WordClasses.affinities`."""


class ClassSettings(NamedTuple):
    """Fitted by benchmarks/quality/word_classes.py."""

    shape_weight: float = 2.0
    """A word's shape counts as this many neighbours."""
    context_prior: float = 8.0
    """How many observations a shorter context is worth,"""
    class_prior: float = 120.0
    """and a word's class beside the word itself."""


FITTED = ClassSettings()


class ClassModel(NamedTuple):
    """What kernels take."""

    classes: Array
    """A column for each classing; a row for each entry, and then for each shape."""
    sizes: Array
    ratios: Array
    """For each classing in turn, a cube of P(third class | the two before) / P(third class)."""


@inline
def class_ratio(model: ClassModel, first: int, second: int, third: int) -> float:
    """How many times likelier the third entry's class is after the other two than anywhere."""
    classes, total, base = model.classes, 0.0, 0
    for one in range(len(_PLANS)):
        size = model.sizes[one]
        cell = (classes[first, one] * size + classes[second, one]) * size + classes[third, one]
        total += _RATIOS[model.ratios[base + cell] + 128]
        base += size * size * size
    return total / len(_PLANS)


class WordClasses:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        """`arrays` come from `find_classes`."""
        self.model = ClassModel(arrays["classes"], arrays["sizes"], arrays["ratios"])
        self.shares = arrays["shares"]
        """For each class of `of`, its share of the training text."""
        self._departures, self._shapes = arrays["departures"], arrays["shapes"]

    @property
    def of(self) -> Array:
        """Each entry's class in one of the classings."""
        return self.model.classes[:, _MAIN]

    def stand_in(self, word: str, is_name: bool) -> int:
        """For a word that the model lacks, a number to use as its entry: that of its shape."""
        return len(self.of) - _SHAPES - 1 + self._shape_numbers.get(_shape(word, is_name), 0)

    def affinities(self, before: Array, words: Array, after: Array) -> Array:
        """A row for each of `words`: how well it suits its neighbours, in natural log factors.

        The columns judge by the classes alone; by the class that follows each word; by the class
        before each word; and by the class two before it.
        """
        return _affinities(self.model, self._departures, before, words, after)

    @cached_property
    def _shape_numbers(self) -> dict[str, int]:
        shapes = Vocabulary.from_bytes(self._shapes.tobytes())
        return {shape: number for number, shape in enumerate(shapes, 1)}


def find_classes(
    trie: Trie,
    entry_of: Array,
    words: Sequence[str],
    is_name: Array,
    settings: ClassSettings = FITTED,
) -> dict[str, Array]:
    """From a trie with counts, of which the first three levels matter."""
    shapes = list(map(_shape, words, is_name.tolist()))
    numbers = {shape: i for i, (shape, _) in enumerate(Counter(shapes).most_common(_SHAPES), 1)}
    shape_of = np.array([numbers.get(shape, 0) for shape in shapes])  # 0 is for the rare shapes.
    bigrams, trigrams = _level(trie, 1, entry_of, DAMPING), _level(trie, 2, entry_of, 0.5)
    graph = *_neighbours(*_level(trie, 1, entry_of, 0.5), entry_of, len(words)), shape_of
    scale = np.sqrt(trie.counts[0].sum(dtype=np.float64) / _AMPLE_TOKENS)
    sizes = [int(np.clip(size * scale, 8, size)) for size, _ in _PLANS]

    def classing(one: int) -> tuple[Array, Array]:
        size = sizes[one]
        classes = _cluster(
            graph, size, max(int(size * _PLANS[one][1]), len(MARKERS)), settings.shape_weight
        )
        ratios = _class_ratios(
            *_count_classes(bigrams, trigrams, entry_of, classes, size), settings.context_prior
        )
        return np.concatenate([classes, _usual_classes(classes, shape_of, size)]), ratios

    classes, ratios = zip(*in_order(classing, range(len(sizes)), thread_count(None)), strict=True)
    main, size = classes[_MAIN][: len(words)], sizes[_MAIN]
    shares = np.bincount(main[entry_of], trie.counts[0], size)
    studied = min(len(words), _STUDIED_WORDS)
    neighbours = _count_neighbours(bigrams, trigrams, entry_of, main, studied, size)
    return {
        "classes": np.column_stack(classes).astype(np.uint8),
        "sizes": np.array(sizes, np.int64),
        "ratios": np.concatenate(ratios, axis=None),
        "shares": shares / shares.sum(),
        "departures": np.stack(
            [_departures(one, main[:studied], settings.class_prior) for one in neighbours]
        ),
        "shapes": np.frombuffer(Vocabulary.of(numbers).to_bytes(), np.uint8),
    }


def _shape(word: str, is_name: bool) -> str:
    if word[:1].isdigit():
        return "0"
    return "A" if is_name and "'" not in word else word[-2:]


_Level = tuple[Array, Array, Array]


def _level(trie: Trie, depth: int, entry_of: Array, power: float) -> _Level:
    """Its starts, its words' entries and a power of its counts. A missing level is empty."""
    if depth >= trie.order:
        contexts = trie.sizes[-1] * (depth == trie.order)
        return np.zeros(contexts + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32)
    weights = trie.counts[depth].astype(np.float32) ** np.float32(power)
    return trie.starts[depth].astype(np.int64), entry_of[trie.words[depth]], weights


def _cluster(
    graph: tuple[Array, Array, Array, Array], size: int, alone: int, shape_weight: float
) -> Array:
    """K-means under a naive Bayes likelihood; the first `alone` entries keep a class to themselves.

    The most frequent words seed the classes and the rest join in rounds, so that each word is
    placed among neighbours that already have a class.
    """
    entries = len(graph[-1])
    classes = np.minimum(np.arange(entries), size).astype(np.int32)  # `size` is for none yet.
    placed = min(size, entries)
    for reach in (2 * size, 4 * size, *_ROUNDS, entries):
        tallies = _tally(*graph, classes, alone, placed, size)
        tallies += 0.05 * (tallies.mean(axis=1, keepdims=True) + 0.01)
        placed = min(max(reach, placed), entries)
        likelihoods = np.log(tallies / tallies.sum(axis=0))
        _place(*graph, classes, alone, placed, likelihoods, size, shape_weight)
    return classes


def _usual_classes(classes: Array, shape_of: Array, size: int) -> Array:
    """For each shape, the commonest class among rare words."""
    rare, first = slice(len(classes) // 8, None), len(MARKERS)
    cells = shape_of[rare] * size + classes[rare]
    votes = np.bincount(cells, minlength=(_SHAPES + 1) * size).reshape(-1, size)
    usual: Array = first + (votes + votes.sum(axis=0) / len(classes))[:, first:].argmax(axis=1)
    return usual


def _class_ratios(pairs: Array, triples: Array, prior: float) -> Array:
    """Absolute discounting, interpolated with the bigrams."""
    shares = (pairs.sum(axis=0) + 1) / (pairs.sum() + len(pairs))
    bigrams = (pairs / shares + prior) / (pairs.sum(axis=1, keepdims=True) + prior)
    ratios = np.empty(triples.shape, np.int8)
    for first, counts in enumerate(triples):
        spare = np.count_nonzero(counts, axis=1, keepdims=True).astype(np.float32) * _DISCOUNT
        mixed = np.maximum(counts - _DISCOUNT, 0) / shares + (spare + prior) * bigrams
        ratios[first] = _coded(mixed / (counts.sum(axis=1, keepdims=True) + prior))
    ratios[:, BOS] = _coded(bigrams[BOS])  # Nothing comes before the start of a sentence.
    return ratios


def _departures(neighbours: Array, classes: Array, prior: float) -> Array:
    """How much more often each word has each class of neighbour than its own class has."""

    def smoothed(counts: Array, usual: Array | float) -> Array:
        totals: Array = counts.sum(axis=-1, keepdims=True)
        return (counts + prior * usual) / (totals + prior)

    size = neighbours.shape[1]
    sums = np.stack([neighbours[classes == one].sum(axis=0) for one in range(size)])
    usual = smoothed(sums, 1 / size)[classes]
    return _coded(smoothed(neighbours, usual) / usual)


def _coded(ratios: Array) -> Array:
    codes: Array = np.rint(np.log(ratios) * _STEPS).clip(-128, 127).astype(np.int8)
    return codes


@kernel
def _neighbours(
    firsts: Array, seconds: Array, counts: Array, entry_of: Array, entries: int
) -> tuple[Array, Array, Array]:
    """For each entry, a range of neighbours: 2n for the entry n before it, 2n + 1 for one after.

    The first three arrays are the bigrams, from `_level`.
    """
    starts = np.zeros(entries + 2, np.int64)
    for id in range(len(entry_of)):
        for node in range(firsts[id], firsts[id + 1]):
            starts[entry_of[id] + 2] += 1
            starts[seconds[node] + 2] += 1
    for entry in range(entries):
        starts[entry + 2] += starts[entry + 1]
    neighbours, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for id in range(len(entry_of)):
        for node in range(firsts[id], firsts[id + 1]):
            left, right = entry_of[id], seconds[node]
            for entry, neighbour in ((left, 2 * right + 1), (right, 2 * left + 0)):
                at = starts[entry + 1]
                neighbours[at], weights[at] = neighbour, counts[node]
                starts[entry + 1] += 1
    return starts[:-1], neighbours, weights


@kernel
def _tally(
    starts: Array, neighbours: Array, weights: Array, shape_of: Array, classes: Array,
    first: int, stop: int, size: int,
) -> Array:  # fmt: skip
    """Each feature's weight in each open class: a neighbour's class and side, or a shape."""
    tallies = np.zeros((2 * size + 3 + _SHAPES, size - first), np.float32)
    for entry in range(first, stop):
        own = classes[entry] - first
        for at in range(starts[entry], starts[entry + 1]):
            tallies[2 * classes[neighbours[at] >> 1] + (neighbours[at] & 1), own] += weights[at]
        tallies[2 * size + 2 + shape_of[entry], own] += 1
    return tallies


@kernel
def _place(
    starts: Array, neighbours: Array, weights: Array, shape_of: Array, classes: Array,
    first: int, stop: int, likelihoods: Array, size: int, shape_weight: float,
) -> None:  # fmt: skip
    """Move each entry to the class in which its features are likeliest."""
    own = np.zeros(len(likelihoods), np.float32)
    features = np.empty(len(likelihoods) + 1, np.int64)
    scores = np.empty(size - first, np.float32)
    for entry in range(first, stop):
        features[0], count = 2 * size + 2 + shape_of[entry], 1
        own[features[0]] = shape_weight
        for at in range(starts[entry], starts[entry + 1]):
            feature = 2 * classes[neighbours[at] >> 1] + (neighbours[at] & 1)
            features[count] = feature
            count += own[feature] == 0
            own[feature] += weights[at]
        scores[:] = 0
        for feature in features[:count]:
            weight, row = own[feature], likelihoods[feature]
            for one in range(len(scores)):
                scores[one] += weight * row[one]
            own[feature] = 0
        classes[entry] = first + scores.argmax()


@kernel
def _count_classes(
    bigrams: _Level, trigrams: _Level, entry_of: Array, classes: Array, size: int
) -> tuple[Array, Array]:
    """The summed weights of the bigrams, and of the trigrams, with each sequence of classes."""
    pairs, triples = np.zeros((size, size), np.float32), np.zeros((size, size, size), np.float32)
    for id in range(len(entry_of)):
        for node in range(bigrams[0][id], bigrams[0][id + 1]):
            first, second = classes[entry_of[id]], classes[bigrams[1][node]]
            pairs[first, second] += bigrams[2][node]
            for child in range(trigrams[0][node], trigrams[0][node + 1]):
                triples[first, second, classes[trigrams[1][child]]] += trigrams[2][child]
    return pairs, triples


@kernel
def _count_neighbours(
    bigrams: _Level, trigrams: _Level, entry_of: Array, classes: Array, entries: int, size: int
) -> Array:
    """For the first `entries`, the weight of each class after them, before them and two before."""
    totals = np.zeros((CLUES - 1, entries + 1, size), np.float32)  # The last row takes the rest.
    for id in range(len(entry_of)):
        for node in range(bigrams[0][id], bigrams[0][id + 1]):
            first, second = entry_of[id], bigrams[1][node]
            totals[0, min(first, entries), classes[second]] += bigrams[2][node]
            totals[1, min(second, entries), classes[first]] += bigrams[2][node]
            for child in range(trigrams[0][node], trigrams[0][node + 1]):
                totals[2, min(trigrams[1][child], entries), classes[first]] += trigrams[2][child]
    return totals[:, :entries]


@kernel
def _affinities(
    model: ClassModel, departures: Array, before: Array, words: Array, after: Array
) -> Array:
    """For each of `words`, a row of clues to how well it suits the words around it."""
    around = np.full(5, UNK, np.int64)  # Two words before, the word, and two after.
    for i in range(min(len(before), 2)):
        around[1 - i] = before[len(before) - 1 - i]
    for i in range(min(len(after), 2)):
        around[3 + i] = after[i]
    rows, studied = np.zeros((len(words), CLUES)), departures.shape[1]
    for i in range(len(words)):
        around[2] = words[i]
        for last in range(2, 3 + min(len(after), 2)):
            a, b, c = signed(around[last - 2]), signed(around[last - 1]), signed(around[last])
            rows[i, 0] += np.log(class_ratio(model, a, b, c))
            if b < studied:
                rows[i, 1] += departures[0, b, model.classes[c, _MAIN]] / _STEPS
            if c < studied:
                rows[i, 2] += departures[1, c, model.classes[b, _MAIN]] / _STEPS
                rows[i, 3] += departures[2, c, model.classes[a, _MAIN]] / _STEPS * (b != BOS)
    return rows
