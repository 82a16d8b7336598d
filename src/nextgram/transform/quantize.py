"""The file to ship: quantised, and if need be pruned until it fits."""

from dataclasses import replace
from functools import partial

import numpy as np

from nextgram.arrays import Array, cut
from nextgram.backoff.contents import Contents
from nextgram.errors import InputError, option, whole_number
from nextgram.files import PathLike
from nextgram.model.load import as_model
from nextgram.model.model import Model
from nextgram.runtime.threads import in_order, thread_count
from nextgram.runtime.workspace import parse_size
from nextgram.transform.prune import EntropyPruner
from nextgram.trie.packed import REALS, PackedTrie

_FINEST = 1 << 14  # Cells for each unit of log10.
_REACH = 128  # Values beyond plus or minus this share the outermost cells.
_EXACT = np.array([0, -np.inf], np.float32)  # "No weight" and "impossible" keep their meaning.


def quantised(contents: Contents, bits: int) -> Contents:
    trie = contents.trie.unpacked(REALS)
    # A table of 2^bits values must save more than it takes.
    columns = [one for one in trie.log10s[1:] + trie.backoffs[1:] if len(one) > 2 << bits]
    list(in_order(partial(_round, bits=bits), columns, thread_count(None)))
    packed = PackedTrie.of(trie, smallest=True)
    return replace(contents, trie=packed, fingerprints=())


def _round(values: Array, bits: int) -> None:
    """Move each value to the mean of its cell, on the finest even grid that has 2^bits in use.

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
    rounded = np.zeros(len(counts), np.float32)
    rounded[occupied], rounded[size:] = means[groups], _EXACT
    for start, stop in spans:
        values[start:stop] = rounded[cells_of(values[start:stop])]


def _grouped(cells: Array, most: int) -> Array:
    """For each of the sorted cells, its group on the finest grid that has at most `most`."""
    width = 1.0
    while True:
        groups: Array = np.cumsum(np.diff(cells // width, prepend=-1) > 0) - 1
        if not len(groups) or groups[-1] < most:
            return groups
        width *= max(1.03, np.sqrt(groups[-1] / most))


DEFAULT_BITS = 10
_NEAR_ENOUGH = 0.98
_MAX_ROUNDS = 6


def compact(
    model: Model | PathLike, bits: int = DEFAULT_BITS, *, max_size: int | str | None = None
) -> Model:
    """A far smaller model to ship, which scores almost the same and cannot learn more.

    bits: for each probability and back-off weight, from 4 to 16. Unigrams stay exact.
    max_size: such as "20M". If the file would be larger, it is pruned by relative entropy to fit.
    """
    contents, bits = as_model(model)._contents, whole_number("bits", bits, 4, 16)
    limit = None if max_size is None else parse_size("max_size", max_size)
    whole = quantised(contents, bits)
    if limit is None or whole.file_size() <= limit:
        return Model(whole)
    pruned = EntropyPruner(contents).to_size
    fits, too_large = quantised(pruned(len(contents.vocabulary)), bits), whole
    if fits.file_size() > limit:
        raise InputError(
            f"the model's vocabulary and unigrams alone take {fits.file_size():,} bytes, which is "
            f"over {max_size}; train it with {option('max_vocabulary')} to go lower"
        )
    goal = limit * (1 + _NEAR_ENOUGH) / 2
    for _ in range(_MAX_ROUNDS):  # Size is nearly linear in the number of n-grams.
        if fits.file_size() >= _NEAR_ENOUGH * limit:
            break
        few, many = sum(fits.trie.sizes), sum(too_large.trie.sizes)
        share = (goal - fits.file_size()) / (too_large.file_size() - fits.file_size())
        tried = quantised(pruned(few + int(share * (many - few))), bits)
        fits, too_large = (tried, too_large) if tried.file_size() <= limit else (fits, tried)
    return Model(fits)
