"""Named arrays in one checked, memory-mapped, atomically written file.

The container is safetensors: an 8-byte length, a JSON header, then the arrays end to end.
Its library cannot stream an array out in pieces or map one in, so we read and write it here.
"""

import json
import mmap
import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import xxhash

from nextgram.arrays import Array
from nextgram.errors import ModelFileError, NextgramError, file_errors
from nextgram.files import PathLike, check_path, saved_kind, with_article, write_output

VERSION = 2
MAPPED_FROM = 256 << 20
CHECKSUM_BYTES = 16
_MAX_HEADER_BYTES = 100_000_000
_BLOCK_BYTES = 4 << 20
_TYPE_NAMES = {
    "bool": "BOOL", "uint8": "U8", "int8": "I8", "uint16": "U16", "int16": "I16", "uint32": "U32",
    "int32": "I32", "uint64": "U64", "int64": "I64", "float32": "F32", "float64": "F64",
}  # fmt: skip
_TYPES = {name: np.dtype(dtype) for dtype, name in _TYPE_NAMES.items()}


@dataclass(frozen=True)
class Streamed:
    """An array that is made piece by piece as it is written, so it need not fit in memory."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    pieces: Iterable[Array]

    @property
    def nbytes(self) -> int:
        return int(np.prod(self.shape, dtype=np.int64)) * self.dtype.itemsize

    def gather(self) -> Array:
        whole = np.empty(self.shape, self.dtype)
        flat, at = whole.reshape(-1), 0
        for piece in self.pieces:
            flat[at : at + piece.size] = piece.reshape(-1)
            at += piece.size
        return whole


Arrays = Mapping[str, Array | Streamed]


def gathered(array: Array | Streamed) -> Array:
    return array.gather() if isinstance(array, Streamed) else array


def save(path: PathLike, kind: str, settings: Mapping[str, Any], arrays: Arrays) -> None:
    """Write `arrays`, and `settings` as JSON. `kind` says what the file is: "model", "index"."""
    ordered = _widest_first(arrays)
    checksum = xxhash.xxh3_128()
    with write_output(path, kind) as file, ThreadPoolExecutor(1) as writer:
        writing = writer.submit(int)
        for block in _in_blocks(_contents(_header(kind, settings, ordered), ordered)):
            checksum.update(block)
            writing.result()
            writing = writer.submit(write_block, file, block)
        writing.result()
        file.write(checksum.digest())


def file_size(kind: str, settings: Mapping[str, Any], arrays: Arrays) -> int:
    """The bytes that `save` would write."""
    content = sum(array.nbytes for array in arrays.values())
    return len(_header(kind, settings, _widest_first(arrays))) + content + CHECKSUM_BYTES


def _widest_first(arrays: Arrays) -> Arrays:
    """So that every array is aligned, without the gaps that the container forbids."""
    return dict(sorted(arrays.items(), key=lambda item: -item[1].dtype.itemsize))


def _header(kind: str, settings: Mapping[str, Any], arrays: Arrays) -> bytes:
    about = {"format": "nextgram", "version": str(VERSION), "kind": kind}
    entries: dict[str, Any] = {"__metadata__": about | {"settings": json.dumps(settings)}}
    at = 0
    for name, array in {**arrays, "checksum": np.empty(CHECKSUM_BYTES, np.uint8)}.items():
        dtype, offsets = _TYPE_NAMES[array.dtype.name], [at, at + array.nbytes]
        entries[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": offsets}
        at += array.nbytes
    text = json.dumps(entries, separators=(",", ":")).encode()
    text += b" " * (-(len(text) + 8) % 64)
    return len(text).to_bytes(8, "little") + text


def _contents(header: bytes, arrays: Arrays) -> Iterator[Array]:
    yield np.frombuffer(header, np.uint8)
    for array in arrays.values():
        for piece in array.pieces if isinstance(array, Streamed) else [array]:
            yield np.ascontiguousarray(piece).reshape(-1).view(np.uint8)


def _in_blocks(pieces: Iterable[Array]) -> Iterator[memoryview]:
    """The same bytes in even blocks, each valid until the one after next is asked for.

    Linux caches such writes in huge pages, which makes the file quicker to write and to query.
    """
    block, spare = np.empty((2, _BLOCK_BYTES), np.uint8)
    filled = 0
    for piece in pieces:
        while len(piece):
            size = min(len(piece), _BLOCK_BYTES - filled)
            block[filled : filled + size], piece = piece[:size], piece[size:]
            filled += size
            if filled == _BLOCK_BYTES:
                yield block.data
                block, spare, filled = spare, block, 0
    yield block[:filled].data


def write_block(file: BinaryIO, block: memoryview) -> int:
    file.write(block)
    if hasattr(os, "posix_fadvise") and file.seekable():
        # Start the disk on this block now, so that the final sync has little to wait for.
        os.posix_fadvise(
            file.fileno(), file.tell() - len(block), len(block), os.POSIX_FADV_DONTNEED
        )
    return len(block)


def is_saved_file(head: bytes) -> bool:
    """Whether a file that begins with these bytes (64 are enough) was written by `save`."""
    return saved_kind(head) is not None


def kind_of(path: PathLike) -> str | None:
    """The `kind` that a file was saved as, or None if it is not a file of ours."""
    if not os.path.isfile(path):
        return None
    with file_errors("read", path), open(path, "rb") as file:
        return saved_kind(file.read(256))


def load(
    path: PathLike, kind: str, verify: bool = True, mapped: bool = False
) -> tuple[dict[str, Any], dict[str, Array]]:
    """Return a file's settings and read-only arrays, after checking every byte."""
    check_path(path)
    with file_errors("read", path), open(path, "rb") as file:
        if not is_saved_file(file.read(64)):
            raise ModelFileError(f"{path} is not a nextgram {kind} file")
        data = bytes_of(file, mapped)
    with checking(path):
        body = 8 + int(data[:8].view("<u8")[0])
        if body > min(len(data), _MAX_HEADER_BYTES):
            raise ModelFileError(f"{path} is cut short inside its header; copy or make it again")
        entries = json.loads(data[8:body].tobytes())
        about = entries.pop("__metadata__")
        if int(about["version"]) > VERSION:
            raise ModelFileError(f"{path} has format version {about['version']}; upgrade nextgram")
        size = body + entries.pop("checksum")["data_offsets"][1]
        if len(data) < size:
            raise ModelFileError(f"{path} is cut short: it has {len(data):,} of {size:,} bytes")
        content, checksum = data[:-CHECKSUM_BYTES], data[-CHECKSUM_BYTES:]
        if verify and xxhash.xxh3_128_digest(content.data) != checksum.tobytes():
            raise ValueError("its checksum does not match, so it was altered after saving")
        if about["kind"] != kind:
            raise ModelFileError(
                f"{path} is a nextgram {about['kind']} file, not {with_article(kind)} file"
            )
        arrays = {name: _view(content[body:], entry) for name, entry in entries.items()}
        return json.loads(about["settings"]), arrays


def bytes_of(file: BinaryIO, mapped: bool = False) -> Array:
    """A whole file, read-only. A small one is not mapped unasked: a write would change it."""
    size = os.fstat(file.fileno()).st_size
    if size < MAPPED_FROM and not mapped:
        data = np.empty(size, np.uint8)
        file.seek(0)
        data = data[: file.readinto(data.data)]  # type: ignore[attr-defined]
        data.flags.writeable = False
        return data
    mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    with suppress(AttributeError, OSError):  # Only some systems have huge pages for files.
        mapping.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(mapping, np.uint8)


def _view(body: Array, entry: Mapping[str, Any]) -> Array:
    start, stop = entry["data_offsets"]
    array: Array = body[start:stop].view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
    expect(array.flags.aligned, "an array is not aligned")
    return array


def expect(condition: object, otherwise: str) -> None:
    """State something that a sound file satisfies. Use it under `checking`."""
    if not condition:
        raise ValueError(otherwise)


@contextmanager
def checking(path: PathLike) -> Iterator[None]:
    """Report whatever goes wrong in making sense of a file's contents as damage to that file."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        if isinstance(error, ModelFileError):
            raise
        cause = error if isinstance(error, ValueError | NextgramError) else repr(error)
        raise ModelFileError(f"{path} is damaged: {cause}") from error
