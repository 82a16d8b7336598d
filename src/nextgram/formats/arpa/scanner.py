"""What stands around the entries: the preamble, the counts, the section titles and the end."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, ModelFileError, option
from nextgram.formats.arpa.header import OPENING, Header
from nextgram.storage import checking
from nextgram.text.characters import PADDING
from nextgram.trie.chunked import MAX_ORDER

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
                f"{self.name} cannot be decoded; check {option('encoding')}: {error}"
            ) from None
        if len(parts[1]) == MAX_LINE_BYTES:
            raise ModelFileError(
                f"{self.name} is not an ARPA file: it has a line of over {MAX_LINE_BYTES >> 20} MB"
            )
        self._block, self._at = b"".join([*data, PADDING]), 0
        self._end = len(self._block) - len(PADDING)
        return self._end > 0


MAX_PREAMBLE_LINES = 1000
_COUNT = re.compile(rb"ngram\s*(\d{1,9})\s*=\s*(\d{1,99})")
_TITLE = re.compile(rb"\\(\d{1,9})-grams:")


def read_opening(scanner: Scanner) -> tuple[Header, list[int]]:
    """All before the unigrams: our settings, and how many n-grams each order claims to have."""
    header = Header()
    while (line := scanner.next_line()) != b"\\data\\":
        if line is None or scanner.line > MAX_PREAMBLE_LINES:
            raise scanner.refusal(
                "this is not a nextgram model, and not an ARPA file: no \\data\\ line so far; "
                "if it is text, train on it"
            )
        if line.startswith(OPENING):
            with checking(scanner.name):
                header = Header.of(line)
    claimed: list[int] = []
    while (line := scanner.next_line()) and (match := _COUNT.fullmatch(line)):
        if int(match[1]) != len(claimed) + 1:
            raise scanner.refusal(f"expected `ngram {len(claimed) + 1}=`, found {shown(line)}")
        if len(claimed) == MAX_ORDER:
            raise scanner.refusal(f"the order is above the limit of {MAX_ORDER}")
        claimed.append(int(match[2]))
    if not has_section(scanner, line, 1):
        raise scanner.refusal("the file ends with no \\1-grams: section")
    return header, claimed


def has_section(scanner: Scanner, line: bytes | None, order: int) -> bool:
    """Whether `line` opens the section of this order, or else ends the model."""
    if line == b"\\end\\":
        return False
    title = _TITLE.fullmatch(line or b"")
    if title and int(title[1]) == order <= MAX_ORDER:
        return True
    if title and order > MAX_ORDER:
        raise scanner.refusal(f"the order is above the limit of {MAX_ORDER}")
    refusal = scanner.refusal(f"expected \\{order}-grams: or \\end\\, found {shown(line or b'')}")
    if line is None or (not title and scanner.next_line() is None):
        raise scanner.refusal("the file is cut short: it stops here, with no \\end\\ line")
    raise refusal


def shown(text: bytes) -> str:
    return f"`{text.strip()[:60].decode(errors='backslashreplace')}`"
