"""An ARPA file as single lines for its outline, and as long runs of lines for its entries."""

import codecs
import io
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from nextgram.errors import InputError, ModelFileError
from nextgram.jit import Array
from nextgram.text.characters import PADDING

MAX_LINE_BYTES = 1 << 24
_BLOCK_BYTES = 1 << 21


class Scanner:
    def __init__(self, stream: IO[bytes], name: str, encoding: str | None) -> None:
        self.name = name
        self.line = 0
        """How many lines have been taken. Whoever takes `entries` adds theirs."""
        self._stream: IO[Any] = stream
        if encoding is not None:
            try:
                self._stream = io.TextIOWrapper(stream, encoding)
            except LookupError:
                raise InputError(f"there is no encoding called {encoding!r}") from None
        self._block, self._at, self._end = b"", 0, 0

    def refusal(self, cause: str, ahead: int = 0) -> ModelFileError:
        return ModelFileError(f"{self.name}, line {max(self.line + ahead, 1):,}: {cause}")

    def next_line(self) -> bytes | None:
        """The next line that is not blank, stripped; None at the end of the file."""
        while self._at < self._end or self._refill():
            stop = self._block.find(b"\n", self._at, self._end) + 1 or self._end
            line, self._at = self._block[self._at : stop], stop
            self.line += 1
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                return line
        return None

    def entries(self) -> Iterator[Array]:
        """Runs of whole lines, up to a line that begins with a backslash or has no end."""
        while self._at < self._end or self._refill():
            start, self._at = self._at, self._entries_end()
            if start < self._at:
                yield np.frombuffer(self._block, np.uint8, self._at - start, start)
            if self._at < self._end:
                return

    def _entries_end(self) -> int:
        block, at = self._block, self._at
        while (backslash := block.find(b"\\", at, self._end)) >= 0:
            start = block.rfind(b"\n", at, backslash) + 1 or at
            if not block[start:backslash].strip():
                return start
            at = block.find(b"\n", backslash, self._end) + 1 or self._end
        return block.rfind(b"\n", self._at, self._end) + 1 or self._at

    def _refill(self) -> bool:
        try:
            parts = [self._stream.read(_BLOCK_BYTES), self._stream.readline(MAX_LINE_BYTES)]
            data = [part.encode() if isinstance(part, str) else part for part in parts]
        except UnicodeError as error:
            raise ModelFileError(
                f"{self.name} cannot be decoded; check --encoding: {error}"
            ) from None
        if len(parts[1]) == MAX_LINE_BYTES:
            raise ModelFileError(
                f"{self.name} is not an ARPA file: it has a line of over {MAX_LINE_BYTES >> 20} MB"
            )
        self._block, self._at = b"".join([*data, PADDING]), 0
        self._end = len(self._block) - len(PADDING)
        return self._end > 0
