"""Long arrays made of the parts that tasks return, each in memory or in a file."""

import os
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from nextgram.arrays import Array, Span
from nextgram.errors import file_errors

_STRETCH = 1 << 16


class RawFile(NamedTuple):
    path: str
    dtype: np.dtype[Any]

    def read_into(self, out: Array, start: int) -> None:
        stored = out if out.dtype == self.dtype else np.empty(len(out), self.dtype)
        with file_errors("read the temporary file", self.path), open(self.path, "rb") as file:
            file.seek(start * self.dtype.itemsize)
            if file.readinto(stored.data) != stored.nbytes:
                raise OSError("it was cut short")
        if stored is not out:
            out[:] = stored


@dataclass(frozen=True, slots=True)
class Part:
    """Elements `start` to `stop` of an array or a file, plus `shift`."""

    source: Array | RawFile
    dtype: np.dtype[Any]
    start: int
    stop: int
    shift: int = 0

    @classmethod
    def of(cls, array: Array) -> "Part":
        return cls(array, array.dtype, 0, len(array))

    def __reduce__(self) -> tuple[Any, ...]:
        # A cluster is sent thousands with each stage, and a dataclass's own way is slow.
        return Part, (self.source, self.dtype, self.start, self.stop, self.shift)

    def __len__(self) -> int:
        return self.stop - self.start

    def slice(self, start: int, stop: int) -> "Part":
        return Part(self.source, self.dtype, self.start + start, self.start + stop, self.shift)

    def shifted(self, shift: int) -> "Part":
        return replace(self, shift=self.shift + shift)

    def read(self) -> Array:
        """The elements before `shift`, not to be written to."""
        if isinstance(self.source, RawFile):
            out = np.empty(len(self), self.dtype)
            self.source.read_into(out, self.start)
            return out
        return self.source[self.start : self.stop]

    def read_into(self, out: Array) -> None:
        if isinstance(self.source, RawFile):
            self.source.read_into(out, self.start)
        else:
            out[:] = self.read()
        if self.shift:
            out += self.shift


class Chunked:
    """Parts end to end. Nothing changes a part once it is made, so any task may be run twice."""

    def __init__(self, parts: list[Part], dtype: DTypeLike) -> None:
        self.parts = [part for part in parts if len(part)]
        self.dtype = np.dtype(dtype)
        self.bounds = [0]
        for part in self.parts:
            self.bounds.append(self.bounds[-1] + len(part))

    @classmethod
    def of(cls, array: Array) -> "Chunked":
        return cls([Part.of(array)], array.dtype)

    def __len__(self) -> int:
        return self.bounds[-1]

    def __getitem__(self, index: int) -> Any:
        return self.read(index, index + 1)[0].item()

    def spans(self) -> list[Span]:
        return list(pairwise(self.bounds))

    def read(self, start: int = 0, stop: int | None = None, padding: int = 0) -> Array:
        """A range, not to be written to, with `padding` readable elements beyond its end."""
        stop = len(self) if stop is None else stop
        parts = list(self._parts_within(start, stop))
        if len(parts) == 1 and not (padding or parts[0].shift or parts[0].dtype != self.dtype):
            return parts[0].read()
        out, at = np.empty(stop - start + padding, self.dtype), 0
        for part in parts:
            part.read_into(out[at : at + len(part)])
            at += len(part)
        return out[: stop - start]

    def _parts_within(self, start: int, stop: int) -> Iterator[Part]:
        for index in range(bisect_right(self.bounds, start) - 1, len(self.parts)):
            first, last = self.bounds[index], self.bounds[index + 1]
            if first >= stop:
                return
            part, whole = self.parts[index], start <= first and last <= stop
            yield part if whole else part.slice(max(start, first) - first, min(stop, last) - first)

    def pieces(self) -> Iterator[Array]:
        return (self.read(*span) for span in self.spans())

    def stretches(self, span: Span, overlap: int = 0) -> Iterator[Array]:
        """A range in short reads, each with `overlap` elements of what follows it."""
        for start in range(*span, _STRETCH):
            yield self.read(start, min(min(start + _STRETCH, span[1]) + overlap, len(self)))

    def discard(self) -> None:
        """Give back the memory and the files, once no later stage reads this array."""
        for file in {part.source for part in self.parts if isinstance(part.source, RawFile)}:
            os.unlink(file.path)
        self.parts = []


class Block:
    """A range of a chunked array that many tasks read at random. Each process loads it once."""

    def __init__(
        self, chunked: Chunked, start: int, stop: int, prepare: Callable[[Array], Any] = np.asarray
    ) -> None:
        self.chunked, self.start, self.stop, self._prepare = chunked, start, stop, prepare
        self._lock = threading.Lock()
        self._prepared = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Block, (self.chunked, self.start, self.stop, self._prepare)

    def read(self) -> Any:
        with self._lock:
            if self._prepared is None:
                self._prepared = self._prepare(self.chunked.read(self.start, self.stop, padding=2))
            return self._prepared
