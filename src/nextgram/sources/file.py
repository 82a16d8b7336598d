"""`OpenFile`: what the reader of each format is given."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from io import StringIO
from typing import IO

from nextgram.errors import InputError, file_errors
from nextgram.sources.formats import Format
from nextgram.sources.ledger import Ledger
from nextgram.sources.streams import Stream, decode

MAX_HELD = 1 << 28  # Characters of a row, a JSON value, or a file that is read whole.


@dataclass(frozen=True)
class OpenFile:
    stream: Stream
    format: Format
    encoding: str | None
    column: str | None
    asked: frozenset[str]
    """The columns that any option names, in small letters."""
    header: bool | None
    ledger: Ledger
    beside: Callable[[str], object]
    """The value in another JSON file of the same export, by its relative path, or None."""

    @property
    def name(self) -> str:
        return self.stream.source

    def note(self, note: str, count: int = 1, example: str = "") -> None:
        """See `Ledger`. A note on what is lost begins with "left out"."""
        self.ledger.add(note, self.name, count, example)

    def blocks(self) -> Iterator[str]:
        return decode(self.stream, self.name, self.encoding)

    def text(self, limit: int = MAX_HELD) -> str:
        parts, size = [], 0
        for block in self.blocks():
            parts.append(block)
            if (size := size + len(block)) > limit:
                raise self.too_long(limit)
        return "".join(parts)

    def too_long(self, limit: int) -> InputError:
        return InputError(
            f"{self.name} is read whole, and is over the limit of {limit:,} characters; split it"
        )

    def lines(self) -> Iterator[list[str]]:
        """The whole lines that each block completes, with their ends."""
        tail = ""
        for block in self.blocks():
            tail += block
            if "\n" in block or "\r" in block:
                *lines, tail = StringIO(tail, newline="").readlines()
                yield lines
            if len(tail) > MAX_HELD:
                raise InputError(f"{self.name} has a line of more than {MAX_HELD:,} characters")
        if tail:
            yield StringIO(tail, newline="").readlines()

    @contextmanager
    def seekable(self, copied: Callable[[int], object] = int) -> Iterator[IO[bytes]]:
        """What is not a plain file is first copied to disk. `copied` hears of each piece's size."""
        if self.stream.path is not None:
            with file_errors("read", self.name), open(self.stream.path, "rb") as file:
                yield file
            return
        import tempfile

        with file_errors("make a temporary copy of", self.name), tempfile.TemporaryFile() as copy:
            for piece in iter(partial(self.stream.read, 1 << 20), b""):
                copied(copy.write(piece))
            copy.seek(0)
            yield copy
