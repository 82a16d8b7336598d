"""The chain's transitions as a sparse array."""

from typing import Any, NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, require
from nextgram.model.model import Model
from nextgram.text.vocabulary import BOS


class Transitions(NamedTuple):
    matrix: Any
    """A SciPy CSR array: `matrix[i, j]` is the chance that `labels[j]` follows `labels[i]`."""
    labels: list[str]


def transition_matrix(model: Model) -> Transitions:
    """The chain from each token to the next. Every row adds up to 1.

    A token that nothing follows, such as `</s>`, leads back to `<s>`.
    """
    sparse = require("scipy.sparse", "the transition matrix", "scipy")
    check_chain(model)
    level, size = model._contents.trie.columns[1], len(model.vocabulary)
    stored = weights(model, 1), level["words"].integers(), level["starts"].integers()
    matrix = sparse.csr_array(stored, (size, size)).tocoo()
    totals = np.bincount(matrix.row, matrix.data, size)
    rows, columns, values = [matrix.row], [matrix.col], [matrix.data]
    if not totals[BOS]:  # With no boundaries, a text starts at any token.
        alone = weights(model, 0) * (np.arange(size) != BOS)
        rows, columns, values = (
            [*rows, np.full(size, BOS)],
            [*columns, np.arange(size)],
            [*values, alone],
        )
        totals[BOS] = alone.sum()
    ends = np.flatnonzero(totals == 0)
    totals[ends] = 1
    row = np.concatenate([*rows, ends])
    column = np.concatenate([*columns, np.full(len(ends), BOS)])
    chances = np.concatenate([*values, np.ones(len(ends))]) / totals[row]
    matrix = sparse.csr_array((chances, (row, column)), (size, size))
    matrix.eliminate_zeros()
    return Transitions(matrix, list(model.vocabulary))


def weights(model: Model, depth: int, start: int = 0, stop: int | None = None) -> Array:
    """What a range of n-grams is drawn by: counts, or probabilities if the model has no counts."""
    level = model._contents.trie.columns[depth]
    if model._contents.trie.has_counts:
        return level["counts"].integers(start, stop).astype(np.float64)
    return 10 ** level["log10s"].reals(start, stop).astype(np.float64)


def check_chain(model: Model) -> None:
    if model.order < 2:
        raise InputError("a model of order 1 has no transitions; train one of order 2 or more")
