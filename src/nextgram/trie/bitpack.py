"""Long arrays → the arrays of packed columns. Every form here is exact; `columns` reads them.

Three steps make values small before they are packed. Offsets are counted from a base for every
64. Reals become codes into a table, the commonest first. And *patching* moves the high bits of the
few large values out of the way (directly addressable codes: Brisaboa, Ladra and Navarro).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from nextgram.arrays import SPAN_LENGTH, Array, cut
from nextgram.jit import address_of, kernel, signed, store, unsigned
from nextgram.runtime.chunked import Chunked, Part
from nextgram.runtime.threads import Result, in_order
from nextgram.storage import Streamed
from nextgram.trie.columns import RUN, packed_size

PackedColumn = tuple[list[int], dict[str, Array | Streamed]]
"""What `Column.from_file` takes: a shape, and arrays by the ending of their names."""

MOST_CODES = 1 << 17
_SAMPLES = 64
_HASH = 0x9E3779B1


@dataclass(frozen=True)
class Values:
    """Non-negative integers, made a span at a time; each span begins at a multiple of `RUN`."""

    read: Callable[[int, int], Array]
    length: int
    threads: int
    largest: int | None = None
    """A bound, if one is known without reading them."""
    table: Array | None = None

    @classmethod
    def of(cls, values: Chunked, threads: int, largest: int | None = None) -> "Values":
        return cls(values.read, len(values), threads, largest)

    def each(self, function: Callable[[Array], Result]) -> Iterator[Result]:
        spans = cut(self.length, SPAN_LENGTH)
        return in_order(lambda span: function(self.read(*span)), spans, self.threads)

    def bits(self) -> int:
        largest = self.largest or max(self.each(lambda own: int(own.max())), default=0)
        return max(largest.bit_length(), 1)


def from_bases(offsets: Values) -> Values:
    """Rising offsets, each less the first of its run."""

    def steps(start: int, stop: int) -> Array:
        own = offsets.read(start, stop)
        differences: Array = own - own[::RUN].repeat(RUN)[: len(own)]
        return differences

    ends = np.concatenate(list(offsets.each(lambda own: own[::RUN].astype(np.int64))))
    largest = int(np.diff(ends, append=offsets.read(offsets.length - 1, offsets.length)).max())
    return replace(offsets, read=steps, largest=largest, table=ends)


def coded(reals: Chunked, threads: int) -> Values | None:
    """Float32 values as codes, unless there are too many different ones for that to pay."""
    patterns = Values(lambda *span: reals.read(*span).view(np.uint32), len(reals), threads)
    keys: Array = np.zeros(0, np.uint32)
    counts: Array = np.zeros(0)
    for more_keys, more_counts in patterns.each(partial(np.unique, return_counts=True)):
        keys, places = np.unique(np.append(keys, more_keys), return_inverse=True)
        counts = np.bincount(places, np.append(counts, more_counts))
        if len(keys) > MOST_CODES:
            return None
    bits = max((len(keys) - 1).bit_length(), 1)
    if bits * len(reals) + (32 << bits) >= 32 * len(reals):
        return None
    keys = keys[np.argsort(-counts, kind="stable")]
    slots = np.full((4 << bits, 2), -1, np.int64)
    _codes(keys, slots)
    table = np.pad(keys.view(np.float32), (0, (1 << bits) - len(keys)))

    def codes(start: int, stop: int) -> Array:
        return _codes(patterns.read(start, stop), slots)

    return Values(codes, len(reals), threads, (1 << bits) - 1, table)


@kernel
def _codes(keys: Array, slots: Array) -> Array:
    """Each key's code in a hash table of rows `(key, code)`. A new key gets its index as a code."""
    codes, mask = np.empty(len(keys), np.int32), len(slots) - 1
    for i in range(len(keys)):
        key = signed(keys[i])
        slot = unsigned(key * _HASH >> 24 & mask)
        while slots[slot, 0] != key:
            if slots[slot, 0] < 0:
                slots[slot, 0], slots[slot, 1] = key, i
            else:
                slot = unsigned(signed(slot) + 1 & mask)
        codes[i] = slots[slot, 1]
    return codes


def plain(values: Values, bits: int | None = None) -> PackedColumn:
    """The low `bits` of each value; by default, all that any has."""
    bits = bits or values.bits()
    pieces = chain(values.each(partial(_packed_piece, bits)), [np.zeros(8, np.uint8)])
    data = Streamed(np.dtype(np.uint8), (packed_size(values.length, bits),), pieces)
    table = {} if values.table is None else {".table": values.table}
    return [bits, values.length], {"": data, **table}


def floats(reals: Chunked) -> PackedColumn:
    size = packed_size(len(reals), 32) // 4
    pieces = chain(reals.pieces(), [np.zeros(size - len(reals), np.float32)])
    return [32, len(reals)], {"": Streamed(np.dtype(np.float32), (size,), pieces)}


def patched(values: Values, keep: Callable[[Array], Part]) -> PackedColumn:
    """`plain`, with patches if they make it smaller. `keep` holds those until they are written."""
    step = RUN * -(-values.length // (RUN * _SAMPLES)) or 1
    spans = (
        (at, min(at + 16 * RUN, at + step, values.length)) for at in range(0, values.length, step)
    )
    sample = np.concatenate([[0], *(values.read(*span) for span in spans)])
    widest = int(sample.max()).bit_length()
    costs = {n: n + 1 + np.mean(sample >> n > 0) * (widest - n) for n in range(1, widest)}
    bits = min(costs, key=costs.__getitem__, default=0)
    if not bits or costs[bits] + 256 / values.length > widest - 0.5:
        return plain(values)

    def patches(own: Array) -> tuple[Part, Part, int]:
        flags, high = _patches(own, bits)
        return keep(flags), keep(high), int(high.max(initial=1))

    flag_parts, high_parts, largest = zip(*values.each(patches), strict=True)
    flags, high = (Chunked(list(one), one[0].dtype) for one in (flag_parts, high_parts))
    bound = max(*largest, (values.largest or 0) >> bits)
    shape, arrays = plain(values, bits)
    high_shape, high_arrays = plain(Values.of(high, values.threads, bound))
    arrays[".flags"] = Streamed(flags.dtype, (len(flags),), flags.pieces())
    return shape + high_shape, arrays | {".high": high_arrays[""]}


@kernel
def _patches(values: Array, bits: int) -> tuple[Array, Array]:
    """A bit for each value, set if it has more than `bits` bits; and what those have more."""
    flags, high = (
        np.empty(-(-len(values) // RUN), np.int64),
        np.empty(len(values) + 1, values.dtype),
    )
    count = unsigned(0)
    for run in range(len(flags)):
        word = 0
        for i in range(min(RUN, len(values) - RUN * run)):
            rest = values[unsigned(RUN * run + i)] >> bits
            high[count] = rest
            count += unsigned(rest != 0)
            word |= signed(rest != 0) << i
        flags[run] = word
    return flags, high[:count].copy()


def _packed_piece(bits: int, values: Array) -> Array:
    """Whole 64-bit words, so that pieces join end to end."""
    out = np.zeros(packed_size(len(values), bits), np.uint8)
    _pack(values, bits, out)
    return out[:-8]


@kernel
def _pack(values: Array, bits: int, out: Array) -> None:
    """Write the low `bits` of each value end to end. `out` has 8 bytes to spare."""
    pending = filled = at = 0
    for value in values:
        pending |= (signed(value) & (1 << bits) - 1) << filled
        store(address_of(out) + at, pending)
        filled += bits
        at += filled >> 3
        pending >>= filled & ~7
        filled &= 7
