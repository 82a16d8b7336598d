"""KenLM's hash of a word, and the vocabulary of a file that keeps only those hashes."""

from typing import Any, NoReturn

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError
from nextgram.jit import address_of, inline, kernel, load, signed, unsigned
from nextgram.text.chunks import EMPTY
from nextgram.text.vocabulary import MARKERS, Vocabulary

_MULTIPLIER, _SHIFT = np.uint64(0xC6A4A7935BD1E995), np.uint64(47)  # Only unsigned may overflow.


@inline
def _mixed(value: Any) -> Any:
    value *= _MULTIPLIER
    return value ^ value >> _SHIFT


@inline
def murmur(address: int, size: int) -> int:
    """MurmurHash64A with seed 0. Eight bytes after the end must be readable."""
    value = unsigned(size) * _MULTIPLIER
    for at in range(0, size - 7, 8):
        value = (value ^ _mixed(unsigned(load(address + at))) * _MULTIPLIER) * _MULTIPLIER
    if size & 7:
        tail = load(address + (size & ~7)) & (1 << 8 * (size & 7)) - 1
        value = (value ^ unsigned(tail)) * _MULTIPLIER
    return signed(_mixed(value ^ value >> _SHIFT))


@kernel
def hashes_of(text: Array, spans: Array) -> Array:
    """KenLM's hash of each token."""
    hashes = np.empty(len(spans), np.int64)
    for i in range(len(spans)):
        hashes[i] = murmur(address_of(text) + spans[i, 0], spans[i, 1] - spans[i, 0])
    return hashes


class HashedVocabulary(Vocabulary):
    """It finds any token's id, but can spell only the markers."""

    listed = False

    def __init__(self, hashes: Array) -> None:
        """`hashes[id]` is `murmur` of a token."""
        self.hashes = hashes
        self.slots = np.zeros((2 << len(hashes).bit_length(), 2), np.int64)
        _fill(self.slots, hashes)

    @property
    def table(self) -> tuple[Array, ...]:
        return (self.slots,)

    @property
    def text(self) -> NoReturn:  # type: ignore[override]
        raise InputError(
            "this model was built without its words (build_binary -v), so it can only score text"
        )

    spans = text

    def select(self, ids: Array) -> "HashedVocabulary":
        return HashedVocabulary(self.hashes[ids])

    def look_up(self, text: Array, spans: Array) -> Array:
        return look_up_hashed(self.table, text, spans)

    def __len__(self) -> int:
        return len(self.hashes)

    def __getitem__(self, id: int) -> str:
        return MARKERS[id] if 0 <= id < len(MARKERS) else super().__getitem__(id)

    def __reduce__(self) -> tuple[Any, ...]:
        return HashedVocabulary, (self.hashes,)


@inline
def _find_slot(slots: Array, key: int) -> int:
    """The slot that holds the key, or the empty one where it belongs."""
    slot = key & len(slots) - 1
    while slots[slot, 0] != EMPTY and slots[slot, 0] != key:
        slot = slot + 1 & len(slots) - 1
    return slot


@kernel
def _fill(slots: Array, hashes: Array) -> None:
    """Put each hash into the empty `slots`, with its index as its id."""
    for id in range(len(hashes)):
        slot = _find_slot(slots, hashes[id])
        slots[slot, 0], slots[slot, 1] = hashes[id], id * (hashes[id] != EMPTY)


@inline
def hashed_id(table: tuple[Array, ...], address: int, size: int) -> int:
    return table[0][_find_slot(table[0], murmur(address, size)), 1]  # type: ignore[no-any-return]


@kernel
def look_up_hashed(table: tuple[Array, ...], text: Array, spans: Array) -> Array:
    """Each chunk's id, or 0 if it is not known."""
    ids = np.empty(len(spans), np.int32)
    for i in range(len(spans)):
        ids[i] = hashed_id(table, address_of(text) + spans[i, 0], spans[i, 1] - spans[i, 0])
    return ids
