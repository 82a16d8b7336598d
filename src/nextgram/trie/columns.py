"""Columns of numbers that carry their own width, and the one way in which kernels read them.

Values are packed end to end, least significant bit first. So a 20-bit id, a quantised probability
and an offset past 2^32 are data for the same kernels.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from nextgram.arrays import SPAN_LENGTH, Array, Record, Span, cut, index_type
from nextgram.jit import (
    CHECK_BOUNDS,
    address_of,
    as_float,
    inline,
    kernel,
    load,
    prefetch,
    signed,
    store,
)
from nextgram.runtime.chunked import Chunked
from nextgram.runtime.threads import in_order
from nextgram.storage import Streamed, expect

MAX_BITS = 56
BASE_SHIFT = 6  # An offset column with bases has one for every 64 values.
COLUMN = np.dtype([(name, np.int64) for name in ("address", "bits", "mask", "length", "table")])


@dataclass(frozen=True)
class Column:
    data: Array
    """Bytes, with at least seven more readable after the last value."""
    bits: int
    length: int
    table: Array | None = None
    """For reals, the float32 that each code stands for; for offsets, the int64 bases to add."""

    @classmethod
    def over(cls, array: Array) -> "Column":
        """A view of an array of integers; a copy if there is no room to read past its end."""
        whole = array.base if isinstance(array.base, np.ndarray) else array
        if whole.ctypes.data + whole.nbytes < array.ctypes.data + array.nbytes + 7:
            array = np.pad(array, (0, 8))[:-8]
        return cls(array.view(np.uint8), 8 * array.itemsize, len(array))

    @classmethod
    def from_file(cls, name: str, arrays: Mapping[str, Any], shape: list[int]) -> "Column":
        data, (bits, length) = arrays[name], shape
        expect(type(bits) is type(length) is int and 1 <= bits <= MAX_BITS, f"{name} has no width")
        expect(length >= 0 and data.nbytes == packed_size(length, bits), f"{name} has another size")
        return cls(data.reshape(-1).view(np.uint8), bits, length, arrays.get(f"{name}.table"))

    def record(self) -> tuple[int, ...]:
        """This column as a `COLUMN`. It is valid only while the column is alive."""
        table = 0 if self.table is None else self.table.ctypes.data
        return self.data.ctypes.data, self.bits, (1 << self.bits) - 1, self.length, table

    def records(self) -> Array:
        return np.array([self.record()], COLUMN)

    def integers(self, start: int = 0, stop: int | None = None) -> Array:
        """Unpack a range of ids, counts or offsets."""
        out = np.empty((self.length if stop is None else stop) - start, np.int64)
        _unpack(self.records(), start, out)
        return out

    def narrow_integers(self) -> Array:
        """All of `integers`, as int32 if they fit."""
        out = np.empty(self.length, index_type(self.extent()[1]))
        for start, stop in cut(self.length):
            out[start:stop] = self.integers(start, stop)
        return out

    def reals(self, start: int = 0, stop: int | None = None) -> Array:
        """Unpack a range of float32 values."""
        stop = self.length if stop is None else stop
        if self.table is None:
            return self.data[4 * start : 4 * stop].view(np.float32)
        values: Array = self.table[Column(self.data, self.bits, self.length).integers(start, stop)]
        return values

    def extent(self) -> tuple[bool, int]:
        """Whether the integers never fall, and the largest."""
        return _extent(self.records())


def packed_size(length: int, bits: int) -> int:
    return (length * bits + 63) // 64 * 8 + 8


def bits_for(largest: int) -> int:
    return max(largest.bit_length(), 1)


def packed(values: Chunked, bits: int, threads: int = 1) -> Streamed:
    """The bytes of a column that holds `values`: non-negative integers, or float32 at 32 bits."""
    dtype = np.dtype(np.float32 if values.dtype.kind == "f" else np.uint8)
    pieces = in_order(
        partial(_packed_piece, values, bits), cut(len(values), 4 * SPAN_LENGTH), threads
    )
    shape = (packed_size(len(values), bits) // dtype.itemsize,)
    return Streamed(
        dtype, shape, (piece.view(dtype) for piece in chain(pieces, [np.zeros(8, np.uint8)]))
    )


def _packed_piece(values: Chunked, bits: int, span: Span) -> Array:
    """Whole 64-bit words, so that pieces join end to end."""
    own = values.read(*span)
    if own.dtype.kind == "f":
        return np.append(own, np.float32(0)) if len(own) % 2 else own
    out = np.empty(packed_size(len(own), bits), np.uint8)
    _pack(own, bits, out)
    return out[:-8]


@kernel
def _pack(values: Array, bits: int, out: Array) -> None:
    out[-16:] = 0
    pending = filled = at = 0
    for value in values:
        pending |= signed(value) << filled
        store(address_of(out) + at, pending)
        filled += bits
        at += filled >> 3
        pending >>= filled & ~7
        filled &= 7


@inline
def integer(column: Record, index: int) -> int:
    if CHECK_BOUNDS and not 0 <= index < column.length:
        raise IndexError("read past the end of a column")
    bit = index * column.bits
    return load(column.address + (bit >> 3)) >> (bit & 7) & column.mask  # type: ignore[no-any-return]


@inline
def offset(column: Record, index: int) -> int:
    base = load(column.table + 8 * (index >> BASE_SHIFT)) if column.table else 0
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


@kernel
def _unpack(columns: Array, start: int, out: Array) -> None:
    for i in range(len(out)):
        out[i] = offset(columns[0], start + i)


@kernel
def _extent(columns: Array) -> tuple[bool, int]:
    rising, largest = True, 0
    for i in range(columns[0].length):
        value = offset(columns[0], i)
        rising &= value >= largest
        largest = max(largest, value)
    return rising, largest
