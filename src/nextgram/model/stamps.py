"""What tells one model file from another, for pickling a model as its path and for its cache."""

import os
from contextlib import suppress
from typing import NamedTuple

from nextgram import storage
from nextgram.errors import InputError, MissingFileError
from nextgram.files import PathLike


class Stamp(NamedTuple):
    checksum: bytes
    size: int
    inode: int
    changed: int


def stamp_of(path: PathLike) -> Stamp | None:
    with suppress(OSError), open(path, "rb") as file:
        status = os.fstat(file.fileno())
        file.seek(-storage.CHECKSUM_BYTES, os.SEEK_END)
        return Stamp(file.read(), status.st_size, status.st_ino, status.st_mtime_ns)
    return None


def is_untouched(path: str, stamp: Stamp) -> bool:
    """Whether it is the very same file rather than a copy. Any other file is an error."""
    found = stamp_of(path)
    if found is None:
        raise MissingFileError(
            f"this model was pickled as its path, {path}, which is not on this machine or cannot "
            "be read; put a copy of the file there, or load it in each process"
        )
    if found.checksum != stamp.checksum:
        raise InputError(f"{path} is not the file that this model was loaded from; load it again")
    return found == stamp
