"""Measures of association: how much more often two things meet than chance would have it."""

import numpy as np

from nextgram.arrays import Array
from nextgram.trie.trie import Trie


def log_likelihood(both: Array, first: Array | float, second: Array, total: float) -> Array:
    """Dunning's G² for a two-by-two table; negative where the two avoid each other.

    Of `total` cases, `first` have one property, `second` have the other, and `both` have both.

    >>> log_likelihood(np.array([10, 0]), 20, np.array([20, 20]), 100).round(2).tolist()
    [12.07, -10.11]
    """
    both, second = both.astype(np.float64), second.astype(np.float64)
    cells = (
        (both, first * second),
        (first - both, first * (total - second)),
        (second - both, (total - first) * second),
        (total - first - second + both, (total - first) * (total - second)),
    )
    scores = np.zeros(len(both))
    for seen, expected in cells:
        scores += 2 * seen * np.log(np.maximum(seen * total, 1) / np.maximum(expected, 1))
    return np.where(both * total < first * second, -scores, scores)


def ngram_pmi(trie: Trie, depth: int, nodes: Array) -> Array:
    """log2 of how much more often the n-gram occurs than if its tokens were independent."""
    total = float(trie.counts[0].sum())
    alone = np.log2(trie.counts[0][trie.spell(depth, nodes)] / total).sum(axis=1)
    scores: Array = np.log2(trie.counts[depth][nodes] / total) - alone
    return scores


def ngram_likelihood(trie: Trie, depth: int, nodes: Array) -> Array:
    """G² for the last token after the rest, among all n-grams of this length."""
    counts, words = trie.counts[depth], trie.words[depth]
    running = np.concatenate([[0], np.cumsum(counts, dtype=np.float64)])
    context = trie.from_parents(depth, np.diff(running[trie.starts[depth]]))[nodes]
    last = np.bincount(words, counts)[words[nodes]]
    return log_likelihood(counts[nodes], context, last, running[-1])
