"""Sorting words into classes by their neighbours and their endings: the weekdays, the past tenses.

An *entry* is a word with its forms taken together. They are numbered from the most frequent down.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import kernel

MAX_SHAPES = 600
_ROUNDS = 1000, 2000, 2000, 4000, 4000, 8000, 8000, 16000
_SHAPE_WEIGHT = 2.0  # A word's shape counts as this many neighbours.


def number_shapes(words: Iterable[str], are_names: Iterable[bool]) -> tuple[dict[str, int], Array]:
    """A number for each common shape, and that of each word; 0 stands for the rare shapes."""
    shapes = list(map(shape_of_word, words, are_names))
    numbers = {shape: i for i, (shape, _) in enumerate(Counter(shapes).most_common(MAX_SHAPES), 1)}
    return numbers, np.array([numbers.get(shape, 0) for shape in shapes])


def shape_of_word(word: str, is_name: bool) -> str:
    if word[:1].isdigit():
        return "0"
    return "A" if is_name and "'" not in word else word[-2:]


def cluster(graph: tuple[Array, Array, Array, Array], size: int, alone: int) -> Array:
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
def neighbours_of(
    firsts: Array, seconds: Array, counts: Array, entry_of: Array, entries: int
) -> tuple[Array, Array, Array]:
    """For each entry, a range of neighbours: 2n for the entry n before it, 2n + 1 for one after.

    The first three arrays are the starts, words and counts of the bigrams.
    """
    starts = np.zeros(entries + 2, np.int64)
    for id in range(len(entry_of)):
        for node in range(firsts[id], firsts[id + 1]):
            starts[entry_of[id] + 2] += 1
            starts[entry_of[seconds[node]] + 2] += 1
    for entry in range(entries):
        starts[entry + 2] += starts[entry + 1]
    neighbours, weights = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.float32)
    for id in range(len(entry_of)):
        for node in range(firsts[id], firsts[id + 1]):
            left, right = entry_of[id], entry_of[seconds[node]]
            for entry, neighbour in ((left, 2 * right + 1), (right, 2 * left + 0)):
                at = starts[entry + 1]
                neighbours[at], weights[at] = neighbour, np.sqrt(counts[node])
                starts[entry + 1] += 1
    return starts[:-1], neighbours, weights


@kernel
def _tally(
    starts: Array, neighbours: Array, weights: Array, shape_of: Array, classes: Array,
    first: int, stop: int, size: int,
) -> Array:  # fmt: skip
    """Each feature's weight in each open class: a neighbour's class and side, or a shape."""
    tallies = np.zeros((2 * size + 3 + MAX_SHAPES, size - first), np.float32)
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
