"""Arrays derived from a large saved model, kept in the user's cache for the next process.

A file is named by the model's checksum and a hash of our source, so it is never out of date, only
unused. One that is missing or damaged is made again, and where none can be written none is kept.
"""

import hashlib
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import xxhash

from nextgram import storage
from nextgram.arrays import Array
from nextgram.errors import NextgramError
from nextgram.files import PathLike, user_cache

KIND = "derived"
SMALLEST_MODEL = 8 << 20
"""In bytes. From a smaller one, deriving is about as quick as reading."""
MAX_BYTES = 2 << 30
"""Beyond this, the files that were used longest ago are removed."""

Build = Callable[[], Mapping[str, Array]]
Keep = Callable[[str, Build], Mapping[str, Array]]
"""`kept`, for one model."""


def key_of(path: PathLike, size: int, checksum: bytes) -> str | None:
    """What a model file is known by here; None if it is too small to matter.

    A checksum can be forged, and kernels trust what is kept, so the file's place counts too.
    """
    place = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()[:24]
    return f"{checksum.hex()}-{place}" if size >= SMALLEST_MODEL else None


def once(key: str | None, name: str, check: Callable[[], object]) -> None:
    """Run `check`, unless it has passed for this model before."""

    def build() -> dict[str, Array]:
        check()
        return {}

    kept(key, name, build)


def kept(key: str | None, name: str, build: Build) -> dict[str, Array]:
    """What `build` gives, read-only. A model without a `key` leaves nothing on the disk."""
    if key is None:
        return _read_only(build())
    path = user_cache() / "derived" / f"{key}-{_source_hash()}-{name}.{KIND}"
    with suppress(NextgramError, OSError):
        arrays = storage.load(path, KIND, mapped=True)[1]  # These are replaced, never rewritten.
        with suppress(OSError):
            os.utime(path)
        return arrays
    arrays = _read_only(build())
    with suppress(NextgramError, OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # They show the model's words.
        path.unlink(missing_ok=True)
        storage.save(path, KIND, {}, arrays)
        path.chmod(0o600)
        _trim(path.parent)
    return arrays


def _read_only(arrays: Mapping[str, Array]) -> dict[str, Array]:
    """As a file gives them, so that a kernel is compiled for one type of array."""
    views = {name: np.ascontiguousarray(array).view() for name, array in arrays.items()}
    for view in views.values():
        view.flags.writeable = False
    return views


def _trim(folder: Path) -> None:
    files, total = [(path.stat(), path) for path in folder.iterdir()], 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        total += status.st_size
        if total > MAX_BYTES:
            path.unlink(missing_ok=True)


@cache
def _source_hash() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return xxhash.xxh3_64_hexdigest(b"".join(map(Path.read_bytes, sources)))
