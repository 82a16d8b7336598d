"""Bytes → text, a block at a time. The encoding is UTF-8 or the user's; it is never guessed."""

import codecs
from collections.abc import Iterator
from typing import BinaryIO

from nextgram.errors import InputError
from nextgram.text.documents import BLOCK_SIZE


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
        f"give its encoding with --encoding, such as --encoding {likely}"
    )
