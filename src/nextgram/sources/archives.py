"""`Archive`: a ZIP or tar file as a folder, with limits on what it may unpack to."""

import posixpath
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, NamedTuple

from nextgram.errors import FileError, InputError, NextgramError
from nextgram.sources.discover import is_hidden, natural, reason_to_skip
from nextgram.sources.file import OpenFile
from nextgram.sources.formats import Format
from nextgram.sources.streams import Stream, unpacked

MAX_DEPTH = 3
MAX_FILES = 2_000_000
MAX_RATIO = 200  # Prose unpacks to about 3 times its size, and JSON to 10.
FREE_BYTES = 1 << 28


@dataclass
class Allowance:
    """What one file on disk, with all the archives within it, has unpacked to so far."""

    outermost: Stream
    size: int = 0
    used: int = 0
    files: int = 0

    def spend(self, size: int, files: int = 0) -> None:
        self.used, self.files = self.used + size, self.files + files
        if self.used > FREE_BYTES + MAX_RATIO * max(self.size, self.outermost.packed.size):
            raise self._refusal(f"unpacks to more than {MAX_RATIO} times its size")
        if self.files > MAX_FILES:
            raise self._refusal(f"has more than {MAX_FILES:,} files")

    def _refusal(self, cause: str) -> InputError:
        return InputError(f"{self.outermost.source} {cause}; unpack it and name the folder")


class Member(NamedTuple):
    path: str
    size: int
    open: Callable[[], Any] | None
    """None for a link or a device."""


class Archive:
    def __init__(self, source: str, data: IO[bytes], members: list[Member]) -> None:
        self.source, self.data = source, data
        self.members = sorted(members, key=lambda member: natural(member.path))
        self.by_path = {member.path: member for member in members if member.open}

    def listing(self) -> Iterator[tuple[Member, str | None]]:
        """Each file in a folder's order, with the reason if it is to be skipped."""
        siblings: defaultdict[str, set[str]] = defaultdict(set)
        for member in self.members:
            folder, _, name = member.path.rpartition("/")
            siblings[folder].add(name)
            siblings[posixpath.dirname(folder)].add(posixpath.basename(folder) + "/")
        for member in self.members:
            folder, _, name = member.path.rpartition("/")
            if any(is_hidden(part) for part in member.path.split("/") if part != ".."):
                yield member, "hidden"
            elif member.open is None:
                yield member, "not a regular file"
            else:
                yield member, reason_to_skip(name, siblings[folder])

    @contextmanager
    def open(self, member: Member) -> Iterator[Stream]:
        source = f"{self.source}/{member.path}"
        assert member.open is not None
        with _faults(f"cannot read {source}"):
            file = member.open()
        with file:
            yield unpacked(file, source)


@contextmanager
def open_archive(file: OpenFile, allowance: Allowance, depth: int) -> Iterator[Archive]:
    """Nothing is written out under its own name, so no path in it can do harm."""
    if depth > MAX_DEPTH:
        raise InputError(f"{file.name} lies within {MAX_DEPTH} archives; unpack the outer ones")
    with file.seekable(allowance.spend) as data:
        allowance.size = allowance.size or data.seek(0, 2) * (file.stream.path is not None)
        data.seek(0)
        members = []
        with _faults(f"{file.name} is a broken or incomplete archive"):
            for member in _zipped(data) if file.format is Format.ZIP else _tarred(data):
                members.append(member._replace(path=posixpath.normpath(member.path).lstrip("/")))
                allowance.spend(0, files=1)
        yield Archive(file.name, data, members)


def _zipped(data: IO[bytes]) -> Iterator[Member]:
    archive = zipfile.ZipFile(data)
    for info in archive.infolist():
        is_link = (info.external_attr >> 16) & 0o170000 == 0o120000
        if not (path := info.filename.replace("\\", "/")).endswith("/"):
            yield Member(path, info.file_size, None if is_link else partial(_unzip, archive, info))


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise ValueError("it needs a password; unpack the archive and name the folder")
    return archive.open(info)


def _tarred(data: IO[bytes]) -> Iterator[Member]:
    archive = tarfile.TarFile(fileobj=data, errors="replace")
    for info in archive:
        if not info.isdir():
            opener = partial(archive.extractfile, info) if info.isfile() else None
            yield Member(info.name, info.size, opener)
    # tarfile takes a header that is damaged or cut off for the end.
    data.seek(archive.offset)
    rest = data.read(1 << 20)
    if not rest or rest.strip(b"\0"):
        raise EOFError(f"it has no proper end at byte {archive.offset:,}")


@contextmanager
def _faults(failure: str) -> Iterator[None]:
    try:
        yield
    except (NextgramError, MemoryError):
        raise
    except Exception as error:
        raise FileError(f"{failure}: {error}") from error
