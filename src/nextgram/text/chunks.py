"""Kernels that cut UTF-8 at white space and give each distinct chunk a number.

A chunk is a row of `spans`: its start and stop in a text that ends in `PADDING`.
The hash table has a row per slot, `(key, id)`, and open addressing. A chunk of up to seven bytes
is its own key, so most look-ups touch one cache line and compare no strings.
"""

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import (
    address_of,
    choose,
    inline,
    kernel,
    load,
    prefetch,
    scramble,
    signed,
    store,
    unsigned,
)

EMPTY = 0  # No key is 0.
_TOGETHER = 256
_SPACES = sum(1 << byte for byte in b"\0\t\n\v\f\r ")


@inline
def cut_range(text: Array, start: int, stop: int, edges: Array, count: int) -> int:
    """Append to `edges` the start and stop of each chunk in a range, with no branch per byte."""
    was_inside = False
    for at in range(unsigned(start), unsigned(stop)):
        inside = _SPACES >> min(signed(text[at]), 33) & 1 == 0
        edges[unsigned(count)] = at
        count += inside != was_inside
        was_inside = inside
    edges[count] = stop
    return count + was_inside


def cut_sentences(text: Array, ends: Array) -> tuple[Array, Array]:
    """The spans of all chunks, and how many each sentence has."""
    # NumPy asks for huge pages, and a kernel does not. Touching small ones costs more than the cut.
    edges, lengths = np.empty(len(text) + len(ends) + 2, np.int64), np.empty(len(ends), np.int64)
    return edges[: _cut_sentences(text, ends, edges, lengths)].reshape(-1, 2), lengths


@kernel
def _cut_sentences(text: Array, ends: Array, edges: Array, lengths: Array) -> int:
    """Fill `edges` and `lengths`. Returns how many edges there are."""
    count = start = signed(0)
    for sentence in range(len(ends)):
        before = count
        count = cut_range(text, start, ends[sentence], edges, count)
        lengths[sentence] = (count - before) // 2
        start = ends[sentence]
    return count


@inline
def _word(address: int, remaining: int) -> int:
    """Up to seven bytes, with their number in the eighth."""
    size = min(remaining, 7)
    return load(address) & ((1 << 8 * size) - 1) | (size + 1) << 56


@inline
def key_of(address: int, size: int) -> int:
    """Positive and exact for a short chunk; a negative hash for a long one."""
    key = _word(address, size)
    if size < 8:
        return key
    for at in range(7, size, 7):
        key = scramble(key) ^ _word(address + at, size - at)
    return ~key


@inline
def _same(first: int, second: int, size: int) -> bool:
    differences = 0
    for at in range(0, size, 7):
        differences |= _word(first + at, size - at) ^ _word(second + at, size - at)
    return differences == 0


@inline
def _home(key: int, slots: Array) -> int:
    return scramble(key) & (len(slots) - 1)


@inline
def _find_slot(
    slots: Array, known: int, known_spans: Array, key: int, chunk: int, size: int
) -> int:
    """The slot that holds the chunk at address `chunk`, or the empty one where it belongs."""
    slot = _home(key, slots)
    while slots[slot, 0] != EMPTY:
        if slots[slot, 0] == key:
            if key > 0:
                break
            start, stop = known_spans[slots[slot, 1], 0], known_spans[slots[slot, 1], 1]
            if stop - start == size and _same(known + start, chunk, size):
                break
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inline
def find_chunk(table: tuple[Array, ...], address: int, size: int) -> int:
    """`look_up` for one chunk. `table` is its first three arguments."""
    slot = _find_slot(
        table[0], address_of(table[1]), table[2], key_of(address, size), address, size
    )
    return table[0][slot, 1]  # type: ignore[no-any-return]


@inline
def _prepare(
    slots: Array, known: int, known_spans: Array, text: int, spans: Array, keys: Array
) -> int:
    """Put the first chunks' keys in column 0, and start fetching all that finding them will read.

    Returns how many there are. Column 1 lists the long chunks, which have three things to fetch.
    """
    count, long = min(len(keys), len(spans)), unsigned(0)
    for i in range(unsigned(count)):
        size = spans[i, 1] - spans[i, 0]
        keys[i, 0], keys[long, 1] = _word(text + spans[i, 0], size), i
        prefetch(address_of(slots) + 16 * choose(size < 8, _home(keys[i, 0], slots), 0))
        long += unsigned(size >= 8)
    for row in range(long):
        i = unsigned(keys[row, 1])
        keys[i, 0] = key_of(text + spans[i, 0], spans[i, 1] - spans[i, 0])
        keys[row, 1] = address_of(slots) + 16 * _home(keys[i, 0], slots)
        prefetch(keys[row, 1])
    for row in range(long):
        keys[row, 1] = address_of(known_spans) + 16 * load(keys[row, 1] + 8)
        prefetch(keys[row, 1])
    for row in range(long):
        prefetch(known + load(keys[row, 1]))
    return count


@kernel
def look_up(slots: Array, known: Array, known_spans: Array, text: Array, spans: Array) -> Array:
    """Each chunk's id, or 0 if it is not known."""
    ids = np.empty(len(spans), np.int32)
    keys, base = np.empty((_TOGETHER, 2), np.int64), address_of(known)
    for first in range(0, len(spans), len(keys)):
        for i in range(_prepare(slots, base, known_spans, address_of(text), spans[first:], keys)):
            start, stop = spans[first + i, 0], spans[first + i, 1]
            chunk = address_of(text) + start
            slot = _find_slot(slots, base, known_spans, keys[i, 0], chunk, stop - start)
            ids[first + i] = slots[slot, 1]
    return ids


@kernel
def intern(
    slots: Array, known: Array, known_spans: Array, size: int, text: Array, spans: Array, ids: Array
) -> tuple[int, int]:
    """Fill `ids`, adding new chunks to the `size` known ones until some array is full.

    Returns how many chunks are done, and the new size.
    """
    keys, base = np.empty((_TOGETHER, 2), np.int64), address_of(known)
    for first in range(0, len(spans), len(keys)):
        for i in range(_prepare(slots, base, known_spans, address_of(text), spans[first:], keys)):
            start, length = spans[first + i, 0], spans[first + i, 1] - spans[first + i, 0]
            chunk = address_of(text) + start
            slot = _find_slot(slots, base, known_spans, keys[i, 0], chunk, length)
            if slots[slot, 0] == EMPTY:
                used = known_spans[size - 1, 1] if size else 0
                if size == len(known_spans) or used + length + 8 > len(known):
                    return first + i, size
                for at in range(length):
                    known[used + at] = text[start + at]
                known_spans[size, 0], known_spans[size, 1] = used, used + length
                slots[slot, 0], slots[slot, 1] = keys[i, 0], size
                size += 1
            ids[first + i] = slots[slot, 1]
    return len(spans), size


@kernel
def concatenate(text: Array, spans: Array, ids: Array, separators: Array) -> Array:
    """The chunks `ids` end to end, each followed by its separator byte unless that is negative."""
    size = 0
    for i in range(len(ids)):
        size += spans[ids[i], 1] - spans[ids[i], 0] + (separators[i] >= 0)
    out = np.empty(size + 8, np.uint8)
    at = 0
    for i in range(len(ids)):
        start, length = spans[ids[i], 0], spans[ids[i], 1] - spans[ids[i], 0]
        for step in range(0, length, 8):
            store(address_of(out) + at + step, load(address_of(text) + start + step))
        out[at + length] = separators[i]
        at += length + (separators[i] >= 0)
    return out[:size]
