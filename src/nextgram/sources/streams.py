"""A path, a URL or standard input as a stream of bytes, decompressed if need be."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any, BinaryIO

from nextgram.errors import (
    FileError,
    InputError,
    MissingFileError,
    NextgramError,
    file_errors,
    option,
)
from nextgram.files import PathLike
from nextgram.sources.documents import BLOCK_SIZE


def check_encoding(encoding: str | None) -> None:
    try:
        " ".encode("utf-8" if encoding is None else encoding)
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"there is no encoding {encoding!r}; common ones are cp1252, latin-1 and utf-16"
        ) from None


def decode(stream: BinaryIO, name: str, encoding: str | None) -> Iterator[str]:
    """Blocks of text, none of them empty, without a byte-order mark."""
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")()
    offset, mark = 0, "\ufeff"
    while True:
        data = stream.read(BLOCK_SIZE)
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            raise _undecodable(error, name, encoding, offset + len(data)) from None
        if text:
            text, mark = text.removeprefix(mark), ""
        if text:
            yield text
        if not data:
            return
        offset += len(data)


def _undecodable(error: UnicodeError, name: str, encoding: str | None, end: int) -> InputError:
    cause, likely = str(error), "utf-16-le"
    if isinstance(error, UnicodeDecodeError):
        offset = end - len(error.object) + error.start
        cause = f"byte 0x{error.object[error.start]:02x} at offset {offset}"
        likely = "utf-16" if offset == 0 and error.object[0] >= 0xFE else "cp1252"
    return InputError(
        f"{name} is not {encoding or 'UTF-8'} ({cause}); "
        f"give its encoding with {option('encoding')}, such as {option('encoding', likely)}"
    )


STDIN = "-"
HEAD_BYTES = 1 << 16
TIMEOUT_SECONDS = 30

# Known by their first bytes, since a pipe has no name and browsers unpack files without renaming.
_COMPRESSIONS = {
    ".gz": re.compile(rb"\x1f\x8b"),
    ".bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"),
    ".xz": re.compile(rb"\xfd7zXZ\0"),
    ".zst": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),
}


def is_url(path: str) -> bool:
    return path[:8].lower().startswith(("http://", "https://"))


def name_of(path: str) -> str:
    """What a message calls this source."""
    return "standard input" if path == STDIN else path


@contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
    """Open a file, an http(s) URL or "-", unpacking gzip, bzip2, xz and zstd.

    Nothing seeks, so pipes work. At the start, `peek()` gives the first `HEAD_BYTES`.
    A failure to open or to read is a `FileError` that names the source.
    """
    path = os.fspath(path)
    with ExitStack() as stack:
        stream = _Checked.buffered(stack.enter_context(_open(path)), f"cannot read {name_of(path)}")
        for suffix, signature in _COMPRESSIONS.items():
            if signature.match(stream.peek()):
                from smart_open.compression import compression_wrapper

                unpacked = stack.enter_context(compression_wrapper(stream, "rb", suffix))
                broken = f"{name_of(path)} is a broken or incomplete {suffix} archive"
                stream = _Checked.buffered(unpacked, broken)
                break
        yield stream


def _open(path: str) -> AbstractContextManager[Any]:
    if path == STDIN:
        return nullcontext(sys.stdin.buffer)
    if is_url(path):
        return _fetch(path)
    with file_errors("read", path):
        return open(path, "rb")


def _fetch(url: str) -> AbstractContextManager[Any]:
    import smart_open

    # Wikipedia, among others, turns away a client that does not name itself.
    headers = {"User-Agent": "nextgram (n-gram toolkit)", "Accept-Encoding": "identity"}
    options = {"headers": headers, "timeout": TIMEOUT_SECONDS}
    try:
        stream: AbstractContextManager[Any] = smart_open.open(
            url, "rb", compression="disable", transport_params=options
        )
    except (OSError, ValueError) as error:
        response = getattr(error, "response", None)
        if response is None:
            raise FileError(f"cannot fetch {url}: {_root_cause(error)}") from error
        kind = MissingFileError if response.status_code == 404 else FileError
        answer = f"{response.status_code} {response.reason}"
        raise kind(f"cannot fetch {url}: the server answered {answer}") from error
    return stream


def _root_cause(error: BaseException) -> str:
    while (earlier := error.__cause__ or error.__context__) is not None:
        error = earlier
    return getattr(error, "strerror", None) or str(error)


class _Checked(io.RawIOBase):
    """Gives one kind of error for the many that decompressors and HTTP clients raise."""

    def __init__(self, stream: Any, failure: str) -> None:
        self._stream, self._failure, self._ended = stream, failure, False

    @classmethod
    def buffered(cls, stream: Any, failure: str) -> io.BufferedReader:
        return io.BufferedReader(cls(stream, failure), HEAD_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._ended:
            return 0
        try:
            size: int = self._stream.readinto(buffer)
        except (NextgramError, MemoryError):
            raise
        except Exception as error:
            raise FileError(f"{self._failure}: {_root_cause(error)}") from error
        # A terminal reports its end only once.
        self._ended = size < len(buffer) and self._stream.isatty()
        return size
