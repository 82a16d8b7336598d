"""Word classes found in the model's own bigrams, and a trigram model of those classes.

Words with like neighbours and like endings share a class, so "these gadget" is known to be odd
even if neither it nor "these gadgets" was ever seen.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from nextgram.jit import Array, inline, kernel
from nextgram.tasks.proofreading.lexicon import DAMPING, Lexicon, Ngrams
from nextgram.threads import in_order, thread_count

_PLANS = (256, 0.4), (200, 0.1), (128, 0.3), (64, 0.1)
"""For each classing, its size and the share of its classes that hold one very frequent word."""
_AMPLE_TOKENS = 1e6  # A model of less text gets fewer classes.
_ROUNDS = 1000, 2000, 2000, 4000, 4000, 8000, 8000, 16000
_MAX_SHAPES = 600
_SHAPE_WEIGHT = 2.0  # A word's shape counts as this many neighbours.
_DISCOUNT = 0.9
_PRIOR = 8.0  # How many observations a shorter context is worth.


class ClassModel(NamedTuple):
    trigrams: Array
    """The weight of each class after two others."""
    contexts: Array
    """For two classes, the factors on a trigram's weight and on the bigram's ratio."""
    bigrams: Array
    """P(class | the one before) / P(class)."""
    rarities: Array
    """1 / P(class)."""


@inline
def class_ratio(model: ClassModel, first: int, second: int, third: int) -> float:
    """How many times likelier the third class is after the other two than it is anywhere."""
    seen = max(model.trigrams[first, second, third] - _DISCOUNT, 0.0) * model.rarities[third]
    unseen = model.contexts[first, second, 1] * model.bigrams[second, third]
    return seen * model.contexts[first, second, 0] + unseen  # type: ignore[no-any-return]


class WordClasses:
    """Several classings, from fine to coarse. Each errs in its own way, so their mean is better."""

    def __init__(self, lexicon: Lexicon) -> None:
        shapes = list(map(_shape, lexicon.words, lexicon.is_name.tolist()))
        commonest = Counter(shapes).most_common(_MAX_SHAPES)
        self._shapes = {shape: i for i, (shape, _) in enumerate(commonest, 1)}
        shape_of = np.array([self._shapes.get(shape, 0) for shape in shapes])
        graph = *_neighbours(lexicon.levels[1], lexicon.entry_of, len(lexicon)), shape_of

        def classing(plan: tuple[int, float]) -> tuple[Array, ClassModel]:
            size = int(np.clip(plan[0] * np.sqrt(lexicon.counts.sum() / _AMPLE_TOKENS), 8, plan[0]))
            classes = _cluster(graph, size, max(int(size * plan[1]), 3))
            model = _class_model(lexicon, classes[lexicon.entry_of], size)
            return np.concatenate([classes, _usual_classes(classes, shape_of, size)]), model

        classes, models = zip(*in_order(classing, _PLANS, thread_count(None)), strict=True)
        self.models: tuple[ClassModel, ...] = models
        self.table = np.column_stack(classes).astype(np.uint8)
        """A column for each classing; a row for each entry, and then for each shape."""

    def shape(self, word: str, is_name: bool) -> int:
        return self._shapes.get(_shape(word, is_name), 0)


def _usual_classes(classes: Array, shape_of: Array, size: int) -> Array:
    """For each shape, the commonest class among rare words."""
    rare = slice(len(classes) // 8, None)
    cells = shape_of[rare] * size + classes[rare]
    votes = np.bincount(cells, minlength=(_MAX_SHAPES + 1) * size).reshape(-1, size)
    usual: Array = 3 + (votes + votes.sum(axis=0) / len(classes))[:, 3:].argmax(axis=1)
    return usual


def _shape(word: str, is_name: bool) -> str:
    if word[:1].isdigit():
        return "0"
    return "A" if is_name and "'" not in word else word[-2:]


def _cluster(graph: tuple[Array, Array, Array, Array], size: int, alone: int) -> Array:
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
        _place(*graph, classes, alone, placed, np.log(tallies / tallies.sum(axis=0)), size)
    return classes


@kernel
def _neighbours(bigrams: Ngrams, entry_of: Array, entries: int) -> tuple[Array, Array, Array]:
    """For each entry, a range of neighbours: 2n for the entry n before it, 2n + 1 for one after."""
    starts = np.zeros(entries + 2, np.int64)
    for id in range(len(entry_of)):
        for node in range(bigrams.starts[id], bigrams.starts[id + 1]):
            starts[entry_of[id] + 2] += 1
            starts[entry_of[bigrams.ids[node]] + 2] += 1
    for entry in range(entries):
        starts[entry + 2] += starts[entry + 1]
    neighbours, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for id in range(len(entry_of)):
        for node in range(bigrams.starts[id], bigrams.starts[id + 1]):
            left, right = entry_of[id], entry_of[bigrams.ids[node]]
            for entry, neighbour in ((left, 2 * right + 1), (right, 2 * left + 0)):
                at = starts[entry + 1]
                neighbours[at], weights[at] = neighbour, np.sqrt(bigrams.counts[node])
                starts[entry + 1] += 1
    return starts[:-1], neighbours, weights


@kernel
def _tally(
    starts: Array, neighbours: Array, weights: Array, shape_of: Array, classes: Array,
    first: int, stop: int, size: int,
) -> Array:  # fmt: skip
    """Each feature's weight in each open class: a neighbour's class and side, or a shape."""
    tallies = np.zeros((2 * size + 3 + _MAX_SHAPES, size - first), np.float32)
    for entry in range(first, stop):
        own = classes[entry] - first
        for at in range(starts[entry], starts[entry + 1]):
            tallies[2 * classes[neighbours[at] >> 1] + (neighbours[at] & 1), own] += weights[at]
        tallies[2 * size + 2 + shape_of[entry], own] += 1
    return tallies


@kernel
def _place(
    starts: Array, neighbours: Array, weights: Array, shape_of: Array, classes: Array,
    first: int, stop: int, likelihoods: Array, size: int,
) -> None:  # fmt: skip
    """Move each entry to the class in which its features are likeliest."""
    own = np.zeros(len(likelihoods), np.float32)
    features = np.empty(len(likelihoods) + 1, np.int64)
    scores = np.empty(size - first, np.float32)
    for entry in range(first, stop):
        features[0], count = 2 * size + 2 + shape_of[entry], 1
        own[features[0]] = _SHAPE_WEIGHT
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


def _class_model(lexicon: Lexicon, class_of: Array, size: int) -> ClassModel:
    pairs, triples = np.zeros((size, size)), np.zeros((size, size, size), np.float32)
    contexts = np.zeros((size, size, 2))
    _count_classes(lexicon.levels[1], lexicon.levels[2], class_of, pairs, triples, contexts)
    shares = (pairs.sum(axis=0) + 1) / (pairs.sum() + size)
    bigrams = (pairs / shares + _PRIOR) / (pairs.sum(axis=1, keepdims=True) + _PRIOR)
    total, spare = contexts[..., 0] + _PRIOR, contexts[..., 1] * _DISCOUNT + _PRIOR
    return ClassModel(triples, np.stack([1 / total, spare / total], axis=-1), bigrams, 1 / shares)


@kernel
def _count_classes(
    bigrams: Ngrams,
    trigrams: Ngrams,
    class_of: Array,
    pairs: Array,
    triples: Array,
    contexts: Array,
) -> None:
    """Roots of counts are added up, so that a stock phrase does not speak for its whole class."""
    for id in range(len(class_of)):
        for node in range(bigrams.starts[id], bigrams.starts[id + 1]):
            first, second = class_of[id], class_of[bigrams.ids[node]]
            pairs[first, second] += bigrams.counts[node] ** DAMPING
            for child in range(trigrams.starts[node], trigrams.starts[node + 1]):
                third, weight = class_of[trigrams.ids[child]], np.sqrt(trigrams.counts[child])
                contexts[first, second, 0] += weight
                contexts[first, second, 1] += triples[first, second, third] == 0
                triples[first, second, third] += weight
