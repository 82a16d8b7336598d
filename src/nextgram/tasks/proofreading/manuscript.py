"""A file under review: where its findings are, and its fixed text with all else byte for byte."""

import codecs
import difflib
import io
import os
import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from nextgram.errors import InputError
from nextgram.sources import open_bytes
from nextgram.sources.formats import SUFFIXES, objection, suffix_of
from nextgram.sources.streams import check_encoding, decode, name_of

_BOM = "\ufeff"
_PROSE_SUFFIXES = """
    .txt .text .utf-8 .md .markdown .rst .tex .org .html .htm .xhtml .srt
""".split()  # noqa: SIM905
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
        """A unified diff."""
        old, new = (re.findall(r".*\n|.+", self._mark + one) for one in (self.text, fixed))
        lines = difflib.unified_diff(old, new, self.name, self.name)
        return "".join(line + _UNENDED * (line[-1] != "\n") for line in lines)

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


def is_prose(path: str) -> bool:
    """Whether a file may be prose. Pygments knows the names of code and data."""
    suffix = suffix_of(path)
    if suffix in _PROSE_SUFFIXES or suffix in SUFFIXES:
        return suffix in _PROSE_SUFFIXES
    if os.path.isfile(path):
        with open_bytes(path) as stream:
            if stream.peek().startswith(b"#!"):
                return False
    from pygments.lexers import find_lexer_class_for_filename

    is_numbered = suffix[1:].isdigit()  # To Pygments, "chapter.1" is a manual page.
    return is_numbered or find_lexer_class_for_filename(os.path.basename(path)) is None
