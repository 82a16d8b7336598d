"""A file under review: where its findings are, and its fixed text with all else byte for byte."""

import codecs
import io
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from nextgram.errors import InputError
from nextgram.sources import open_bytes
from nextgram.sources.formats import objection
from nextgram.sources.streams import check_encoding, decode, name_of

_BOM = "\ufeff"
_CONTEXT_LINES = 3
_UNENDED = "\n\\ No newline at end of file\n"


@dataclass(frozen=True)
class Manuscript:
    name: str
    data: bytes
    text: str
    """Without the byte-order mark, and with its own line endings."""
    codec: str
    """One that adds no byte-order mark."""

    @classmethod
    def read(cls, path: str, encoding: str | None = None) -> "Manuscript":
        check_encoding(encoding)
        name = name_of(path)
        with open_bytes(path) as stream:
            encoding = None if stream.peek().startswith(codecs.BOM_UTF8) else encoding
            if what := objection(path, stream.peek(), encoding):
                raise InputError(f"{name} is {what}")
            data = stream.read()
        codec = codecs.lookup(encoding or "utf-8").name.removesuffix("-sig")
        if codec in ("utf-16", "utf-32"):
            codec += "-be" if data.startswith(_BOM.encode(codec + "-be")) else "-le"
        return cls(name, data, "".join(decode(io.BytesIO(data), name, encoding)), codec)

    def place(self, offset: int) -> tuple[int, int]:
        """The line and the column, both counted from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def can_hold(self, text: str) -> bool:
        return text.encode(self.codec, "replace").decode(self.codec) == text

    def encode(self, fixed: str) -> bytes:
        """The file, with `fixed` in place of its text."""
        return (self._mark + fixed).encode(self.codec)

    def diff(self, fixed: str) -> str:
        """A unified diff. Fixes never add or remove a line, so the lines pair up."""
        old, new = (re.findall(r".*\n|.+", self._mark + one) for one in (self.text, fixed))
        changed = [at for at, line in enumerate(old) if line != new[at]]
        pieces = [f"--- {self.name}\n+++ {self.name}\n"] * bool(changed)
        for first, stop in _hunks(changed, len(old)):
            pieces.append(f"@@ -{first + 1},{stop - first} +{first + 1},{stop - first} @@\n")
            for is_same, run in groupby(range(first, stop), lambda at: old[at] == new[at]):
                numbers = list(run)
                for sign, lines in [(" ", old)] if is_same else [("-", old), ("+", new)]:
                    pieces += (sign + lines[at] for at in numbers)
        return "".join(piece + _UNENDED * (piece[-1] != "\n") for piece in pieces)

    @cached_property
    def _mark(self) -> str:
        """The byte-order mark, if the file has one."""
        for mark in ("", _BOM):
            if (mark + self.text).encode(self.codec, "replace") == self.data:
                return mark
        raise InputError(f"{self.name} cannot be written back unchanged in {self.codec}")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))]


def _hunks(changed: list[int], lines: int) -> Iterator[tuple[int, int]]:
    first = None
    for at, following in zip(changed, [*changed[1:], None], strict=False):
        first = max(at - _CONTEXT_LINES, 0) if first is None else first
        if following is None or following - at > 2 * _CONTEXT_LINES:
            yield first, min(at + _CONTEXT_LINES + 1, lines)
            first = None
