"""A compact table: no counts, values from codebooks, and offsets counted from nearby bases.

These are all forms that a column may take, so the result needs no scorer of its own.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from nextgram.counting.columns import BASE_SHIFT, Column, bits_for, packed
from nextgram.jit import Array
from nextgram.model.model import Model
from nextgram.model.table import REALS, Packed
from nextgram.threads import in_order, thread_count
from nextgram.work.strand import Strand, cut

_FINEST = 1 << 14  # Cells for each unit of log10.
_REACH = 128  # Values beyond plus or minus this share the outermost cells.
_EXACT = np.array([0, -np.inf], np.float32)  # "No weight" and "impossible" keep their meaning.


def quantised(model: Model, bits: int) -> Model:
    columns = {
        (order, name): column
        for order, level in enumerate(model.table.columns, 1)
        for name, column in level.items()
        if name != "counts"
    }
    smaller = in_order(partial(_smallest, bits), columns.items(), thread_count(None))
    named = {f"{order}.{name}": one for (order, name), one in zip(columns, smaller, strict=True)}
    return Model(replace(model.contents, table=Packed.of_columns(named), fingerprints=()))


def _smallest(bits: int, item: tuple[tuple[int, str], Column]) -> Column:
    (order, name), column = item
    if name == "starts":
        return min(column, _from_bases(column.narrow_integers()), key=_size)
    if name in REALS and order > 1 and column.length:
        return min(column, _coded(column.reals(), bits), key=_size)
    return column


def _size(column: Column) -> int:
    return column.data.nbytes + (0 if column.table is None else column.table.nbytes)


def _column(values: Array, bits: int, table: Array) -> Column:
    return Column(packed(Strand.of(values), bits).gather(), bits, len(values), table)


def _from_bases(starts: Array) -> Column:
    bases = starts[:: 1 << BASE_SHIFT]
    steps = starts - np.repeat(bases, 1 << BASE_SHIFT)[: len(starts)]
    return _column(steps, bits_for(int(steps.max())), bases.astype(np.int64))


def _coded(values: Array, bits: int) -> Column:
    """Codes on the finest even grid whose occupied cells fit; each stands for its cell's mean.

    Equal shares of the values would be coarsest for the likely n-grams, which are few but are
    looked up most. An even grid bounds every error alike, and an outlier costs it one code.
    """
    finite = values[np.isfinite(values)]
    low, high = np.clip([finite.min(initial=0), finite.max(initial=0)], -_REACH, _REACH).tolist()
    size = int((high - low) * _FINEST) + 2

    def cells_of(part: Array) -> Array:
        """Two extra cells at the end are for the `_EXACT` values."""
        cells: Array = ((np.clip(np.nan_to_num(part), low, high) - low) * _FINEST).astype(np.int32)
        cells[part == 0], cells[~np.isfinite(part)] = size, size + 1
        return cells

    counts, sums = np.zeros((2, size + len(_EXACT)))
    spans = cut(len(values), 1 << 20)
    for start, stop in spans:
        cells = cells_of(values[start:stop])
        counts += np.bincount(cells, minlength=len(counts))
        sums += np.bincount(cells, values[start:stop], len(counts))
    occupied = np.flatnonzero(counts[:size])
    groups = _grouped(occupied, (1 << bits) - len(_EXACT))
    means = np.bincount(groups, sums[occupied]) / np.bincount(groups, counts[occupied])
    codebook = np.zeros(1 << bits, np.float32)
    codebook[: len(_EXACT) + len(means)] = np.concatenate([_EXACT, means])
    code_of = np.zeros(len(counts), np.int32)
    code_of[occupied], code_of[size:] = groups + len(_EXACT), range(len(_EXACT))
    codes = np.concatenate([code_of[cells_of(values[start:stop])] for start, stop in spans])
    return _column(codes, bits, codebook)


def _grouped(cells: Array, most: int) -> Array:
    """For each of the sorted cells, its group on the finest grid that has at most `most`."""
    width = 1.0
    while True:
        groups: Array = np.cumsum(np.diff(cells // width, prepend=-1) > 0) - 1
        if not len(groups) or groups[-1] < most:
            return groups
        width *= max(1.03, np.sqrt(groups[-1] / most))
