"""Columns of numbers that carry their own width, and the one way in which kernels read them.

Values are packed end to end, least significant bit first. So a 20-bit id, a quantised probability
and an offset past 2^32 are data for the same kernels.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from nextgram.arrays import Array, Record, cut, index_type
from nextgram.jit import (
    CHECK_BOUNDS,
    as_float,
    inline,
    kernel,
    load,
    popcount,
    prefetch,
    signed,
    subroutine,
)
from nextgram.storage import expect

MAX_BITS = 56
RUN_BITS = 6
RUN = 1 << RUN_BITS  # So many values share a base, or a word of flags.
_FIELDS = "address", "bits", "mask", "length", "table", "guide"
COLUMN = np.dtype([(name, np.int64) for name in (*_FIELDS, "flags", "ranks", "high", "high_bits")])


class Patches(NamedTuple):
    """The high bits of the values that are too large for their column's width."""

    flags: Array
    """A bit for each value."""
    ranks: Array
    """For each word of `flags`, how many are set before it."""
    high: "Column"


@dataclass(frozen=True)
class Column:
    data: Array
    """Bytes, with at least seven more readable after the last value."""
    bits: int
    length: int
    table: Array | None = None
    """For reals, the float32 that each code stands for; for offsets, the int64 bases to add."""
    patches: Patches | None = None
    guide: Array | None = None
    """What `search` needs in a column of words."""

    @classmethod
    def over(cls, array: Array) -> "Column":
        """A view of an array of integers; a copy if there is no room to read past its end."""
        whole = array.base if isinstance(array.base, np.ndarray) else array
        if whole.ctypes.data + whole.nbytes < array.ctypes.data + array.nbytes + 7:
            array = np.pad(array, (0, 8))[:-8]
        return cls(array.view(np.uint8), 8 * array.itemsize, len(array))

    @classmethod
    def from_file(cls, name: str, arrays: Mapping[str, Any], shape: list[int]) -> "Column":
        data, (bits, length, *high_shape) = arrays[name], shape
        expect(type(bits) is type(length) is int and 1 <= bits <= MAX_BITS, f"{name} has no width")
        expect(length >= 0 and data.nbytes == packed_size(length, bits), f"{name} has another size")
        column = cls(data.reshape(-1).view(np.uint8), bits, length, arrays.get(f"{name}.table"))
        if not high_shape:
            return column
        flags, high = arrays[f"{name}.flags"], cls.from_file(f"{name}.high", arrays, high_shape[:2])
        expect(
            (flags.dtype, flags.shape) == (np.int64, (-(-length // RUN),)), f"{name} lacks flags"
        )
        flags = flags.view()
        flags.flags.writeable = False  # One array type, so the kernel is compiled once.
        ranks = _ranks(flags)
        expect(ranks[-1] == high.length and bits + high.bits <= MAX_BITS, f"{name} lacks patches")
        return replace(column, patches=Patches(flags, ranks, high))

    @property
    def width(self) -> int:
        """The most bits that a value has."""
        return self.bits + (self.patches.high.bits if self.patches else 0)

    def record(self) -> tuple[int, ...]:
        """This column as a `COLUMN`. It is valid only while the column is alive."""
        extras = (0 if one is None else one.ctypes.data for one in (self.table, self.guide))
        plain = self.data.ctypes.data, self.bits, (1 << self.bits) - 1, self.length, *extras
        if self.patches is None:
            return *plain, 0, 0, 0, 0
        flags, ranks, high = self.patches
        return *plain, flags.ctypes.data, ranks.ctypes.data, high.data.ctypes.data, high.bits

    def records(self) -> Array:
        return np.array([self.record()], COLUMN)

    def integers(self, start: int = 0, stop: int | None = None, stride: int = 1) -> Array:
        """Unpack a range of ids, counts or offsets."""
        out = np.empty(len(range(start, self.length if stop is None else stop, stride)), np.int64)
        _unpack(self.records(), start, stride, out)
        return out

    def narrow_integers(self) -> Array:
        """All of `integers`, as int32 if they fit."""
        out = np.empty(self.length, index_type(self._bound()))
        for start, stop in cut(self.length):
            out[start:stop] = self.integers(start, stop)
        return out

    def _bound(self) -> int:
        return (0 if self.table is None else int(self.table.max())) + (1 << self.width) - 1

    def reals(self, start: int = 0, stop: int | None = None) -> Array:
        """Unpack a range of float32 values."""
        stop = self.length if stop is None else stop
        if self.table is None:
            return self.data[4 * start : 4 * stop].view(np.float32)
        values: Array = self.table[replace(self, table=None).integers(start, stop)]
        return values

    def extent(self) -> tuple[bool, int]:
        """Whether the integers never fall, and the largest."""
        return _extent(self.records())


def packed_size(length: int, bits: int) -> int:
    return (length * bits + 63) // 64 * 8 + 8


@inline
def integer(column: Record, index: int) -> int:
    if CHECK_BOUNDS and not 0 <= index < column.length:
        raise IndexError("read past the end of a column")
    bit = index * column.bits
    low: int = load(column.address + (bit >> 3)) >> (bit & 7) & column.mask
    return low | _high_bits(column, signed(index)) if column.flags else low


@subroutine
def _high_bits(column: Record, index: int) -> int:
    run, place = 8 * (index >> RUN_BITS), index & RUN - 1
    flags = load(column.flags + run)
    if not flags >> place & 1:
        return 0
    bit = (load(column.ranks + run) + popcount(flags & (1 << place) - 1)) * column.high_bits
    high: int = load(column.high + (bit >> 3)) >> (bit & 7) & (1 << column.high_bits) - 1
    return high << signed(column.bits)


@inline
def offset(column: Record, index: int) -> int:
    base = load(column.table + 8 * (index >> RUN_BITS)) if column.table else 0
    return base + integer(column, index)


@inline
def real(column: Record, index: int) -> float:
    code = integer(column, index)
    if column.table:
        code = load(column.table + 8 * (code >> 1)) >> 32 * (code & 1)
    return as_float(code)


@inline
def fetch_soon(column: Record, index: int) -> None:
    prefetch(column.address + (index * column.bits >> 3))


@inline
def fetch_offset_soon(column: Record, index: int) -> None:
    fetch_soon(column, index)
    prefetch(column.table + 8 * (index >> RUN_BITS))


@kernel
def _ranks(flags: Array) -> Array:
    """How many bits are set before each word, and then in all."""
    ranks = np.zeros(len(flags) + 1, np.int64)
    for i in range(len(flags)):
        ranks[i + 1] = ranks[i] + popcount(flags[i])
    return ranks


@kernel
def _unpack(columns: Array, start: int, stride: int, out: Array) -> None:
    """Fill `out` with the values of `columns[0]` from `start` on."""
    for i in range(len(out)):
        out[i] = offset(columns[0], start + i * stride)


@kernel
def _extent(columns: Array) -> tuple[bool, int]:
    """`Column.extent`, for `columns[0]`."""
    rising, largest = True, 0
    for i in range(columns[0].length):
        value = offset(columns[0], i)
        rising &= value >= largest
        largest = max(largest, value)
    return rising, largest
