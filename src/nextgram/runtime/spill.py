"""Holds tasks' results: in memory up to a limit, and in a temporary folder beyond it."""

import os
import secrets
import threading
import weakref
from typing import Any

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import file_errors
from nextgram.runtime.chunked import Part, RawFile

_SLAB_BYTES = 32 << 20


class Spill:
    def __init__(self, limit: int, folder: str) -> None:
        """`folder` is made when the first part does not fit in `limit` bytes, unless that is 0."""
        self.limit, self.folder = limit, folder
        self._lock = threading.Lock()
        self._slabs: weakref.WeakValueDictionary[int, Array] = weakref.WeakValueDictionary()
        self._room: dict[str, Array] = {}
        self._spare: list[Array] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return Spill, (0, self.folder)  # Another process can only share files with this one.

    @property
    def free(self) -> int:
        """The bytes that memory can still take."""
        return self.limit - sum(map(len, self._slabs.values()))

    def make_folder(self) -> None:
        with file_errors("write temporary files in", os.path.dirname(self.folder)):
            os.makedirs(self.folder, mode=0o700, exist_ok=True)

    def put(self, array: Array, group: str = "") -> Part:
        """Keep a copy of a flat array. Parts that are discarded together share a `group`."""
        place = self._reserve(array.nbytes, group)
        if place is not None:
            kept = place.view(array.dtype)
            kept[:] = array
            return Part.of(kept)
        if self.limit:
            self.make_folder()
        path, stored = os.path.join(self.folder, secrets.token_hex(8)), _narrowed(array)
        with (
            file_errors("write temporary files in", os.path.dirname(self.folder)),
            open(path, "wb") as file,
        ):
            file.write(np.ascontiguousarray(stored).data)
        return Part(RawFile(path, stored.dtype), array.dtype, 0, len(array))

    def seal(self) -> None:
        """End a stage: its slabs are now held only by the parts in them."""
        self._room.clear()

    def _reserve(self, size: int, group: str) -> Array | None:
        """Room in a slab. Slabs get huge pages, which cost far less to touch than small ones."""
        with self._lock:
            room = self._room.get(group)
            if room is None or len(room) < size:
                # A small job never needs a second part, so the first gets a slab of its own size.
                wanted = size if room is None else max(size, min(_SLAB_BYTES, self.limit // 16))
                if wanted > self.free or not self.limit:
                    return None
                room = self._slab(wanted)
            self._room[group] = room[-(-size // 64) * 64 :]
            return room[:size]

    def _slab(self, size: int) -> Array:
        """New memory costs more to touch than to fill, so a slab that is let go is used again."""
        reusable = size == _SLAB_BYTES
        memory = self._spare.pop() if reusable and self._spare else np.empty(size, np.uint8)
        del self._spare[(self.free - size) // _SLAB_BYTES :]
        slab = np.frombuffer(memory.data, np.uint8)
        self._slabs[id(slab)] = slab
        if reusable:
            weakref.finalize(slab, _keep_spare, weakref.ref(self), memory).atexit = False
        return slab


def _keep_spare(spill: "weakref.ref[Spill]", memory: Array) -> None:
    if alive := spill():
        alive._spare.append(memory)


def _narrowed(array: Array) -> Array:
    """Most counts fit in a byte or two, and the disk is what limits a large job."""
    if array.dtype.kind != "i" or not len(array) or array[0] > 0xFFFF:
        return array
    largest = int(array.view(f"u{array.itemsize}").max())
    return array if largest > 0xFFFF else array.astype(np.min_scalar_type(largest))
