"""`Documents`: what every source yields, a few megabytes at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from nextgram.errors import InputTypeError, is_frame

_LONGEST_HELD = 1 << 20


BLOCK_SIZE = 1 << 22  # Characters in one `Documents`, roughly.
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Documents:
    """Several whole documents from one source, or one stretch of a long document."""

    source: str
    texts: Sequence[str]
    metadata: Mapping[str, Sequence[str | None]] = field(default_factory=dict)
    """Other columns of a table: a value for each text."""
    continues: bool = False
    """The only text here goes on in the next `Documents`. It may be cut at any character."""
    first_line: int = 1
    """The line of the source on which the document begins."""
    is_table: bool = False
    """The texts are rows or items, not the lines of one file."""
    headings: Sequence[tuple[int, int]] = ()
    """Where markup gave the document headings: each one's line, from 1, and level, from 1 to 6.

    They are on the first stretch of a long document, for all of it.
    """
    verbatim: Sequence[str] | None = None
    """The texts with their `&amp;` and `<br />`, if any had such."""

    def as_written(self) -> "Documents":
        return self if self.verbatim is None else replace(self, texts=self.verbatim, verbatim=None)


def from_strings(
    text: str | Iterable[str], source: str = "text", size: int = BLOCK_SIZE
) -> Iterator[Documents]:
    """A string is one document; so is each item of an iterable."""
    items = strings_of(text)
    texts: list[str] = []
    length = 0
    while rows := list(islice(items, _ROWS_AT_ONCE)):
        lengths = _lengths(rows)
        if sum(lengths) <= size:
            texts += rows
            length += sum(lengths) + len(rows)
        else:
            yield from [Documents(source, texts, is_table=True)] if texts else []
            yield from (part for row in rows for part in _stretches(source, row, size))
            texts, length = [], 0
        if length >= size:
            yield Documents(source, texts, is_table=True)
            texts, length = [], 0
    if texts:
        yield Documents(source, texts, is_table=True)


def strings_of(text: object) -> Iterator[Any]:
    """Refuses what would pass for strings by yielding its keys, its names or its bytes."""
    if isinstance(text, str):
        return iter([text])
    kind = type(text).__name__
    if isinstance(text, bytes | bytearray | memoryview):
        raise InputTypeError(f"text must be a string or strings, not {kind}; decode it first")
    if isinstance(text, Mapping):
        raise InputTypeError(
            f"text must be a string or strings, not a {kind}; pass its values, or one of them"
        )
    if is_frame(text):
        raise InputTypeError(f"text must be a string or strings, not a {kind}; pass one column")
    if not isinstance(text, Iterable):
        raise InputTypeError(f"text must be a string or strings, not {kind}")
    return iter(text.to_pylist() if hasattr(text, "to_pylist") else text)


def is_missing(value: object) -> bool:
    """None, or what pandas has in its place."""
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))


def _lengths(rows: list[str]) -> list[int]:
    try:
        return list(map(str.__len__, rows))
    except TypeError:
        odd = next(row for row in list[object](rows) if not isinstance(row, str))
        hint = "; to train or index, pass lists of tokens as sequences=" * isinstance(
            odd, list | tuple
        )
        hint += "; take the text from each record" * isinstance(odd, Mapping)
        hint += "; decode it first" * isinstance(odd, bytes)
        hint += "; drop or fill the missing values" * is_missing(odd)
        raise InputTypeError(f"each text must be a string, not {odd!r:.40}{hint}") from None


def _stretches(source: str, text: str, size: int) -> Iterator[Documents]:
    for start in range(0, max(len(text), 1), size):
        yield Documents(source, [text[start : start + size]], continues=start + size < len(text))


def each_line(documents: Iterable[Documents]) -> Iterator[Documents]:
    """Every line, blank ones too, as a document. The rows of a table stay as they are."""
    tail, streaming = "", False
    for block in documents:
        if block.is_table:
            yield block
            continue
        text = tail + block.texts[0]
        held = "\r" if block.continues and text.endswith("\r") else ""  # A line feed may follow.
        *lines, tail = text.removesuffix(held).replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if not block.continues:
            lines += [tail] if tail or (streaming and not lines) else []
            tail = ""
        if streaming and lines:
            yield Documents(block.source, [lines.pop(0)])
            streaming = False
        if lines:
            yield Documents(block.source, lines)
        if len(tail) > _LONGEST_HELD:
            yield Documents(block.source, [tail], continues=True)
            tail, streaming = "", True
        tail += held
