"""`Prose`: what a document with markup says, as plain paragraphs."""

from collections.abc import Iterable
from typing import NamedTuple

MAX_MARKUP = 1 << 25  # Characters of a page, a Markdown file, or one part of a book.


class Paragraph(NamedTuple):
    text: str
    level: int = 0
    """From 1 to 6 for a heading."""
    line: int = 0
    """Where the source has it, if that is worth keeping."""


class Prose(NamedTuple):
    text: str
    headings: list[tuple[int, int]]
    """As `Documents` has them."""

    @classmethod
    def of(cls, paragraphs: Iterable[Paragraph]) -> "Prose":
        """With a blank line between paragraphs, and more where one can keep its line that way."""
        parts, headings, line = list[str](), [], 1
        for text, level, wanted in paragraphs:
            gap = max(2 * bool(parts), wanted - line)
            parts += "\n" * gap, text
            headings += [(line + gap, level)] if level else []
            line += gap + text.count("\n")
        return cls("".join(parts), headings)
