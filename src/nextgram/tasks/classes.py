"""Word classes, found from a model's own n-grams, to judge word sequences that it never saw.

Words with like neighbours form a class: the weekdays, the past tenses. The model may never have
seen "on Tuesday we", but it has seen that sequence of classes. New text, which is what people
type, is mostly such sequences. The commonest words are each a class of their own.
"""

from weakref import WeakKeyDictionary

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import kernel
from nextgram.model.model import Model
from nextgram.tasks.clustering import cluster, neighbours_of, number_shapes
from nextgram.text.casefold import NAME
from nextgram.text.vocabulary import EOS, MARKERS, UNK

_FEWEST_BIGRAMS = 20_000  # A smaller model has too little to find classes in.
_WORDS = 32_000  # Rarer ones go with <unk>.
_OWN = 70
_CLASSES = 160
_PRIOR = 30.0
_DAMPING = 0.7  # Counts are raised to this power, since repeats come from few documents.

_built: WeakKeyDictionary[Model, "WordClasses | None"] = WeakKeyDictionary()


def word_classes(model: Model) -> "WordClasses | None":
    """Built on first use, and shared from then on."""
    if model not in _built:
        enough = model.order > 1 and model._contents.trie.sizes[1] >= _FEWEST_BIGRAMS
        enough &= len(model.lexicon.forms) > 4 * _CLASSES and not model.lexicon.spells_words
        _built[model] = WordClasses(model) if enough else None
    return _built[model]


class WordClasses:
    def __init__(self, model: Model) -> None:
        chain = model._chain
        shares = np.bincount(
            chain.lexicon.forms.heads, chain.lexicon.frequencies, len(model.vocabulary)
        )
        shares[: len(MARKERS)] = np.inf  # So they keep their ids.
        ranked = np.argsort(-shares, kind="stable")[: min(_WORDS, len(chain.lexicon.forms))]
        rows = np.zeros(len(shares), np.int32)
        rows[ranked] = np.arange(len(ranked))
        rows = rows[chain.lexicon.forms.heads]  # For each id, its word's place by frequency.

        first, second, weights = _ngrams(model, 1, rows, rows)
        classes = _classes(model, ranked, rows)
        self.of: Array = classes[rows]
        """Each id's class."""
        self.shares: Array = np.bincount(self.of, chain.lexicon.frequencies, _CLASSES)
        followers = _tally(first, classes[second], weights, len(ranked))
        leaders = _tally(second, classes[first], weights, len(ranked))
        pairs = _tally(classes[first], classes[second], weights, _CLASSES)
        singles = _smoothed(pairs.sum(axis=0), 1 / _CLASSES)
        triples = pairs = _smoothed(pairs, singles)
        far_leaders = np.zeros_like(leaders)
        if model.order > 2:
            contexts = classes[first] * _CLASSES + classes[second]
            contexts, third, weights = _ngrams(model, 2, contexts, rows)
            triples = _tally(contexts, classes[third], weights, _CLASSES**2)
            triples = _smoothed(triples.reshape(-1, _CLASSES, _CLASSES), pairs)
            far_leaders = _tally(third, contexts // _CLASSES, weights, len(ranked))
        # The weights were fitted on prose and letters from outside the training text.
        by_classes = 0.47 * np.log(np.broadcast_to(triples / singles, (_CLASSES,) * 3))
        by_words = np.stack([
            0.19 * _departures(followers, classes),
            0.18 * _departures(leaders, classes),
            0.28 * _departures(far_leaders, classes),
        ])  # fmt: skip
        self._tables = rows, classes, by_classes.astype(np.float32), by_words.astype(np.float32)

    def affinities(self, before: Array, words: Array, after: Array) -> Array:
        """For each of `words`, how well it suits its neighbours, as a natural log factor."""
        return _affinities(*self._tables, before, words, after)


def _classes(model: Model, ranked: Array, rows: Array) -> Array:
    forms, columns = model.lexicon.forms, model._contents.trie.columns[1]
    words = [forms.keys[id] for id in ranked.tolist()]
    shapes = number_shapes(words, (forms.looks[ranked] == NAME).tolist())[1]
    bigrams = columns["starts"].integers(), columns["words"].integers(), _counts(model, 1)
    return cluster((*neighbours_of(*bigrams, rows, len(ranked)), shapes), _CLASSES, _OWN)


def _counts(model: Model, k: int) -> Array:
    if not model._contents.trie.has_counts:
        return np.ones(model._contents.trie.sizes[k], np.float32)
    return model._contents.trie.columns[k]["counts"].integers().astype(np.float32)


def _ngrams(model: Model, k: int, of_contexts: Array, rows: Array) -> tuple[Array, Array, Array]:
    """For each n-gram of level `k`: its context's value, its last word's row, and its weight."""
    columns = model._contents.trie.columns[k]
    contexts = np.repeat(of_contexts, np.diff(columns["starts"].integers()))
    return contexts, rows[columns["words"].integers()], _counts(model, k) ** _DAMPING


@kernel
def _tally(rows: Array, classes: Array, weights: Array, size: int) -> Array:
    totals = np.zeros((size, _CLASSES), np.float64)
    for i in range(len(rows)):
        totals[rows[i], classes[i]] += weights[i]
    return totals


def _smoothed(counts: Array, prior: Array | float) -> Array:
    shares: Array = (counts + _PRIOR * prior) / (counts.sum(axis=-1, keepdims=True) + _PRIOR)
    return shares


def _departures(neighbours: Array, classes: Array) -> Array:
    """The log of how much more often each word has each class of neighbour than its own class."""
    sums = np.stack([neighbours[classes == one].sum(axis=0) for one in range(_CLASSES)])
    usual = _smoothed(sums, 1 / _CLASSES)[classes]
    logs: Array = np.log(_smoothed(neighbours, usual) / usual)
    return logs


@kernel
def _affinities(
    rows: Array,
    classes: Array,
    by_classes: Array,
    by_words: Array,
    before: Array,
    words: Array,
    after: Array,
) -> Array:
    around = np.full(5, UNK, np.int64)  # The rows of two words before, the word, and two after.
    for i in range(min(len(before), 2)):
        around[1 - i] = rows[before[len(before) - 1 - i]]
    if len(before) == 1:
        around[0] = EOS  # Before a sentence's start is the end of another.
    for i in range(min(len(after), 2)):
        around[3 + i] = rows[after[i]]
    sums = np.zeros(len(words))
    for i in range(len(words)):
        around[2] = rows[words[i]]
        for last in range(2, 3 + min(len(after), 2)):
            a, b, c = around[last - 2], around[last - 1], around[last]
            sums[i] += by_classes[classes[a], classes[b], classes[c]] + by_words[0, b, classes[c]]
            sums[i] += by_words[1, c, classes[b]] + by_words[2, c, classes[a]]
    return sums
