"""Mending a back-off trie, in place, after n-grams were added to it or taken from it."""

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import ModelFileError
from nextgram.trie.search import MISSING
from nextgram.trie.trie import Trie

NOISE = 1e-6  # A sum of float32 probabilities that is this near to 1 may well be 1.
LEAST_MASS = 1e-9


def unlog(log10s: Array) -> Array:
    """Probabilities, in double precision. None is above 1, whatever a file's weights say."""
    values: Array = np.exp(np.minimum(log10s, 0) * np.log(10), dtype=np.float64)
    return values


def whole_links(trie: Trie) -> list[Array]:
    """`suffix_links`, for a trie that should have every suffix."""
    if any((links == MISSING).any() for links in trie.suffix_links):
        raise ModelFileError("the model is damaged: the suffix of an n-gram is missing")
    return trie.suffix_links


def fill_gaps(trie: Trie, links: list[Array]) -> None:
    """Give each n-gram with no probability the one that backing off gives it."""
    trie.log10s[0][np.isnan(trie.log10s[0])] = -np.inf
    for depth in range(1, trie.order):
        gaps = np.flatnonzero(np.isnan(trie.log10s[depth]))
        weights = trie.backoffs[depth][trie.parents(depth)[gaps]]
        trie.log10s[depth][gaps] = weights + trie.log10s[depth - 1][links[depth][gaps]]


def probabilities(trie: Trie, depth: int, links: list[Array]) -> tuple[Array, Array]:
    """For each n-gram of a level: p(w | h), and p(w | h') one level down."""
    return unlog(trie.log10s[depth]), unlog(trie.log10s[depth - 1][links[depth]])


def renormalize(trie: Trie, links: list[Array]) -> None:
    """Set the back-off weights so that every context sums to 1, if the unigrams do.

    weight(h) = (1 - sum of p(w | h)) / (1 - sum of p(w | h')), over the children w of h.
    """
    for depth in range(1, trie.order):
        parents, backoffs = trie.parents(depth), trie.backoffs[depth]
        own, lower = (
            np.bincount(parents, values, len(backoffs))
            for values in probabilities(trie, depth, links)
        )
        closed = (1 - lower < NOISE) | (np.isinf(backoffs) & (1 - own < NOISE))
        weights = np.maximum(1 - own, LEAST_MASS) / np.maximum(1 - lower, NOISE)
        backoffs[:] = np.where(closed, np.minimum(backoffs, 0), np.log10(weights))
        # Where backing off cannot make up the difference, the children are scaled.
        totals = np.where((closed | (own > 1)) & (own > 0), own, 1)
        trie.log10s[depth] -= np.log10(totals).astype(np.float32)[parents]
