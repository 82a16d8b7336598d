"""Word classes found in the model's own bigrams, and a trigram model of those classes.

Words with like neighbours and like endings share a class, so "these gadget" is known to be odd
even if neither it nor "these gadgets" was ever seen.
"""

from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import inline, kernel
from nextgram.runtime.threads import in_order, thread_count
from nextgram.tasks.clustering import (
    MAX_SHAPES,
    cluster,
    neighbours_of,
    number_shapes,
    shape_of_word,
)
from nextgram.tasks.proofreading.lexicon import DAMPING, Lexicon, Ngrams

_PLANS = (256, 0.4), (200, 0.1), (128, 0.3), (64, 0.1)
"""For each classing, its size and the share of its classes that hold one very frequent word."""
_AMPLE_TOKENS = 1e6  # A model of less text gets fewer classes.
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
        self._shapes, shape_of = number_shapes(lexicon.words, lexicon.is_name.tolist())
        graph = *neighbours_of(*lexicon.levels[1], lexicon.entry_of, len(lexicon)), shape_of

        def classing(plan: tuple[int, float]) -> tuple[Array, ClassModel]:
            size = int(np.clip(plan[0] * np.sqrt(lexicon.counts.sum() / _AMPLE_TOKENS), 8, plan[0]))
            classes = cluster(graph, size, max(int(size * plan[1]), 3))
            model = _class_model(lexicon, classes[lexicon.entry_of], size)
            return np.concatenate([classes, _usual_classes(classes, shape_of, size)]), model

        classes, models = zip(*in_order(classing, _PLANS, thread_count(None)), strict=True)
        self.models: tuple[ClassModel, ...] = models
        self.table = np.column_stack(classes).astype(np.uint8)
        """A column for each classing; a row for each entry, and then for each shape."""

    def shape(self, word: str, is_name: bool) -> int:
        return self._shapes.get(shape_of_word(word, is_name), 0)


def _usual_classes(classes: Array, shape_of: Array, size: int) -> Array:
    """For each shape, the commonest class among rare words."""
    rare = slice(len(classes) // 8, None)
    cells = shape_of[rare] * size + classes[rare]
    votes = np.bincount(cells, minlength=(MAX_SHAPES + 1) * size).reshape(-1, size)
    usual: Array = 3 + (votes + votes.sum(axis=0) / len(classes))[:, 3:].argmax(axis=1)
    return usual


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
