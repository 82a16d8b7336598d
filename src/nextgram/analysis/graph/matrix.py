"""The chain's transitions as a sparse array."""

from typing import Any, NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, require
from nextgram.files import PathLike
from nextgram.model.load import as_model
from nextgram.model.model import Model
from nextgram.text.vocabulary import BOS
from nextgram.trie.trie import Trie


class Transitions(NamedTuple):
    matrix: Any
    """A SciPy CSR array: `matrix[i, j]` is the chance that `labels[j]` follows `labels[i]`."""
    labels: list[str]

    def __repr__(self) -> str:
        return f"<Transitions: {self.matrix.nnz:,} steps among {len(self.labels):,} tokens>"


def transition_matrix(model: Model | PathLike) -> Transitions:
    """The chain from each token to the next. Every row adds up to 1.

    A token that nothing follows, such as `</s>`, leads back to `<s>`.
    """
    sparse = require("scipy.sparse", "the transition matrix", "scipy")
    model = chain_model(model)
    trie, size = model.trie(2), len(model.vocabulary)
    steps = [(trie.parents(1), trie.words[1], weights(model, trie, 1))]
    totals = np.bincount(steps[0][0], steps[0][2], size)
    if not totals[BOS]:  # With no boundaries, a text starts at any token.
        alone = weights(model, trie, 0) * (np.arange(size) != BOS)
        steps.append((np.full(size, BOS), np.arange(size), alone))
        totals[BOS] = alone.sum()
    ends = np.flatnonzero(totals == 0)
    totals[ends] = 1
    steps.append((ends, np.full(len(ends), BOS), np.ones(len(ends))))
    rows, columns, values = map(np.concatenate, zip(*steps, strict=True))
    matrix = sparse.csr_array((values / totals[rows], (rows, columns)), (size, size))
    matrix.eliminate_zeros()
    return Transitions(matrix, list(model.vocabulary))


def weights(model: Model, trie: Trie, depth: int, nodes: Array | slice = slice(None)) -> Array:
    """What n-grams are drawn by: counts, or probabilities if the model has no counts."""
    if model.info.has_counts:
        return trie.counts[depth][nodes].astype(np.float64)
    return 10 ** trie.log10s[depth][nodes].astype(np.float64)


def chain_model(model: Model | PathLike) -> Model:
    model = as_model(model)
    if model.order < 2:
        raise InputError("a model of order 1 has no transitions; train one of order 2 or more")
    return model
