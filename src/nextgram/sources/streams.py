"""A path, a URL or standard input as a stream of bytes, decompressed if need be."""

import codecs
import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from typing import Any, BinaryIO

from nextgram.compression import codec_of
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

# On the web, these labels stand for the larger sets that Windows made of them.
_WIDER = {
    "ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "gb2312": "gb18030",
    "gbk": "gb18030", "shift_jis": "cp932", "windows-31j": "cp932", "euc_kr": "cp949",
    "big5": "cp950", "tis-620": "cp874", "windows-874": "cp874",
}  # fmt: skip


def check_encoding(encoding: str | None) -> None:
    try:
        " ".encode("utf-8" if encoding is None else encoding)
    except (LookupError, TypeError, ValueError):
        raise InputError(
            f"there is no encoding {encoding!r}; common ones are cp1252, latin-1 and utf-16"
        ) from None


def declared_encoding(label: str, data: bytes) -> str | None:
    """What a page or a server means by its charset, given the first bytes or all. None is UTF-8.

    Text that was saved again as UTF-8 often keeps its old label, and no other text looks like it.
    """
    if not label:
        return None
    with suppress(UnicodeError):
        if not codecs.utf_8_decode(data)[0].isascii():
            return None
    label = label.lower().removeprefix("x-")
    with suppress(LookupError, ValueError):
        " ".encode(label := _WIDER.get(label, label))
        name = codecs.lookup(label).name
        return None if name == "utf-8" else _WIDER.get(name, name)
    return None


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
        f"say how it was saved, for example with {option('encoding', likely)}"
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


class Stream(io.BufferedReader):
    """Bytes in which nothing seeks, so pipes work. At the start, `peek()` gives `HEAD_BYTES`."""

    def __init__(self, raw: "_Checked", source: str, packed: "_Checked") -> None:
        super().__init__(raw, HEAD_BYTES)
        self.source, self.packed = source, packed
        self.path: str | None = None
        """The file on disk that has exactly these bytes, if there is one."""
        self.is_pipe = False
        self.names = [source]
        """What it is called, the most telling name first."""
        self.media_type = self.charset = ""
        """As a server declared them."""


@contextmanager
def open_bytes(path: PathLike) -> Iterator[Stream]:
    """Open a file, an http(s) URL or "-", unpacking gzip, bzip2, xz and zstd.

    A failure to open or to read is a `FileError` that names the source.
    """
    path = os.fspath(path)
    with _open(path) as file:
        stream = unpacked(file, name_of(path), file.isatty())
        stream.is_pipe = not os.path.isfile(path) or path == STDIN
        if is_url(path):
            _describe(stream, file.response)
        elif stream.raw is stream.packed and not stream.is_pipe:
            stream.path = path
        yield stream


def unpacked(file: Any, source: str, is_terminal: bool = False) -> Stream:
    packed = _Checked(file, f"cannot read {source}", is_terminal)
    stream = Stream(packed, source, packed)
    for suffix, signature in _COMPRESSIONS.items():
        if signature.match(stream.peek()):
            broken = f"{source} is a broken or incomplete {suffix} archive"
            return Stream(_Checked(_decompressed(stream, suffix), broken), source, packed)
    return stream


def _decompressed(stream: Stream, suffix: str) -> Any:
    module = codec_of(suffix)
    if suffix == ".gz":
        return module.open(stream)
    if suffix == ".zst":  # The widest window that `zstd --long` writes.
        options = {module.DecompressionParameter.window_log_max: 31}
        return _Concatenation(stream, partial(module.ZstdDecompressor, options=options))
    return _Concatenation(
        stream, module.BZ2Decompressor if suffix == ".bz2" else module.LZMADecompressor
    )


class _Concatenation(io.RawIOBase):
    """Compressed streams end to end, perhaps with zeros between them.

    `bz2.open` and `lzma.open` take padding or a damaged stream for the end of the file.
    """

    def __init__(self, stream: Stream, decompressor: Callable[[], Any]) -> None:
        self._stream, self._new, self._current = stream, decompressor, decompressor()

    def readinto(self, buffer: Any) -> int:
        view, filled = memoryview(buffer), 0
        while filled < len(view):
            data = b""
            if self._current.eof:
                data = self._current.unused_data.lstrip(b"\0")
                while not data and (more := self._stream.read(HEAD_BYTES)):
                    data = more.lstrip(b"\0")
                if not data:
                    break
                self._current = self._new()
            elif self._current.needs_input and not (data := self._stream.read(HEAD_BYTES)):
                raise EOFError("it ends too early")
            piece = self._current.decompress(data, len(view) - filled)
            view[filled : filled + len(piece)] = piece
            filled += len(piece)
        return filled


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


def _describe(stream: Stream, response: Any) -> None:
    from email.message import Message

    headers = Message()
    for name in ("Content-Type", "Content-Disposition"):
        headers[name] = response.headers.get(name, "")
    stream.names = [headers.get_filename(""), response.url, stream.source]
    stream.media_type, stream.charset = headers.get_content_type(), headers.get_content_charset("")


def _root_cause(error: BaseException) -> str:
    while (earlier := error.__cause__ or error.__context__) is not None:
        error = earlier
    return getattr(error, "strerror", None) or str(error)


class _Checked(io.RawIOBase):
    """Gives one kind of error for the many that decompressors and HTTP clients raise."""

    def __init__(self, stream: Any, failure: str, is_terminal: bool = False) -> None:
        self._stream, self._failure, self._is_terminal = stream, failure, is_terminal
        self._ended, self.size = False, 0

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
        self.size += size
        # A terminal reports its end only once.
        self._ended = size < len(buffer) and self._is_terminal
        return size
