"""`Table`: some rows of any format that has columns, and how rows become Documents."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from html import unescape
from html.entities import html5
from typing import Any, Self

from nextgram.errors import InputError, option
from nextgram.sources.columns import SAMPLE_ROWS, choose_column, named
from nextgram.sources.documents import BLOCK_SIZE, Documents, is_missing
from nextgram.sources.ledger import Ledger
from nextgram.sources.where import Selection

Values = list[str | None]
MAX_DEPTH = 8  # Of the nested fields that count as columns.
_ROWS_AT_ONCE = 1 << 14
_ENTITY = re.compile(r"&(?:\w{2,32}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_BLOCKS = "p|div|li|ul|ol|h[1-6]|blockquote|pre|hr"
_INLINE = "a|b|i|u|s|em|strong|span|font|sup|sub|small|code|img"
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++))*+\s*/?>"""
_TAG = re.compile(rf"(?i)</?(?:(?P<line>br)|(?P<block>{_BLOCKS})|{_INLINE}){_ATTRIBUTES}")
_BREAK = re.compile(r"(?i)</?(?:(?P<line>br)|(?P<block>p))\s*/?>")
_END_TAG = re.compile(rf"(?i)</(?:{_BLOCKS}|{_INLINE})>")


class Table(ABC):
    may_have_markup = True

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def names(self) -> list[str]: ...

    @abstractmethod
    def column(self, name: str) -> Values: ...

    @abstractmethod
    def take(self, rows: Sequence[int]) -> Self: ...

    def find(self, name: str) -> str | None:
        """The column that a user means by `name`."""
        return next(iter(named(self.names(), name)), None)

    def texts(self, name: str, is_guess: bool) -> list[str]:
        """The text of each row. It `is_guess` if the user did not name its column."""
        return [text or "" for text in self.column(name)]

    def kept_names(self) -> list[str]:
        """The columns that an index keeps."""
        return self.names()


@dataclass(frozen=True)
class ColumnTable(Table):
    columns: Mapping[str, Sequence[object]]
    may_have_markup: bool = False

    @classmethod
    def of_rows(
        cls, names: Sequence[str], rows: Sequence[Sequence[object]], may_have_markup: bool = False
    ) -> Iterator[Self]:
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            columns = zip(*rows[start : start + _ROWS_AT_ONCE], strict=True)
            yield cls(dict(zip(names, columns, strict=True)), may_have_markup)

    @classmethod
    def of_frame(cls, frame: Any) -> Iterator[Self]:
        columns: dict[str, list[object]] = {}
        for name in frame.column_names if hasattr(type(frame), "column_names") else frame.columns:
            values = frame[name]
            values = values.to_pylist() if hasattr(values, "to_pylist") else values
            if getattr(values, "ndim", 1) > 1:
                raise InputError(f"the table has several columns called {name!r}")
            columns[str(name)] = list(values)
        for start in range(0, len(frame), _ROWS_AT_ONCE):
            part = {name: own[start : start + _ROWS_AT_ONCE] for name, own in columns.items()}
            yield cls(part, may_have_markup=True)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def names(self) -> list[str]:
        return list(self.columns)

    def column(self, name: str) -> Values:
        return [text.strip() or None for text in self.texts(name, False)]

    def texts(self, name: str, is_guess: bool) -> list[str]:
        return [one if type(one) is str else field_text(one) or "" for one in self.columns[name]]

    def take(self, rows: Sequence[int]) -> Self:
        columns = {name: [own[row] for row in rows] for name, own in self.columns.items()}
        return replace(self, columns=columns)


def field_text(value: Any, path: str = "", depth: int = MAX_DEPTH) -> str | None:
    """What is at a dotted path, as a string. The items of a list each get a line.

    Where strings and objects are mixed, as Telegram has bold words, they are one run of text.

    >>> field_text({"a": [{"b": 1}, {"b": "c"}]}, "a.b"), field_text(["I ", {"text": "will"}])
    ('1\\nc', 'I will')
    """
    if value is None or depth < 0:
        return None
    if type(value) is list and value and type(value[0]) is tuple:  # Arrow's map.
        value = dict(value)
    if type(value) is list:
        is_run = not path and {str, dict} <= set(map(type, value))
        parts = (field_text(one, path or "text" * (type(one) is dict), depth - 1) for one in value)
        return ("" if is_run else "\n").join(filter(None, parts)) or None
    if type(value) is dict:
        cut = len(path)
        while cut > 0 and path[:cut] not in value:
            cut = path.rfind(".", 0, cut)
        return field_text(value[path[:cut]], path[cut + 1 :], depth - 1) if cut > 0 else None
    if isinstance(value, bytes) and not path:  # Some writers do not mark strings as such.
        try:
            return value.decode()
        except UnicodeDecodeError:
            return None
    return None if path or is_missing(value) else str(value)


class Metadata(Mapping[str, Sequence[str | None]]):
    """A table's other columns, made into strings only if asked for. Training never asks."""

    def __init__(self, table: Table, text_column: str) -> None:
        self.table, self._text_column = table, text_column

    @cached_property
    def _columns(self) -> dict[str, Values | None]:
        return dict.fromkeys(name for name in self.table.kept_names() if name != self._text_column)

    def __getitem__(self, name: str) -> Values:
        values = self._columns[name] = self._columns[name] or self.table.column(name)
        return values

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)


def documents_of(
    tables: Iterable[Table],
    source: str,
    column: str | None,
    selection: Selection | None,
    ledger: Ledger,
) -> Iterator[Documents]:
    """A document for each row that is picked, however long, also if it has no text."""
    name = None
    for table in tables:
        if name is None and len(table):
            sample = table.take(range(min(len(table), SAMPLE_ROWS)))
            name = None if column is None else table.find(str(column))
            if name is None and (samples := {one: sample.column(one) for one in sample.names()}):
                name = choose_column(samples, column, source)
        if selection:
            rows = selection.pick(table, ledger)
            ledger.add(_NOT_PICKED, source, len(table) - len(rows))
            table = table.take(rows)
        written = table.texts(name, column is None) if name is not None else [""] * len(table)
        texts = _without_markup(written, source, ledger) if table.may_have_markup else written
        ledger.add(NO_TEXT, source, texts.count("") + sum(map(str.isspace, texts)))
        ledger.rows += len(texts)
        metadata, verbatim = Metadata(table, name or ""), None if texts is written else written
        yield Documents(source, texts, metadata, is_table=True, verbatim=verbatim)


_NOT_PICKED = f"left out {{n}} other row{{s}} from {{files}}, as {option('where')} asks"
NO_TEXT = "left out {n} row{s} with no text from {files}"
_UNESCAPED = (
    "read HTML codes such as &amp; and <br> as what they stand for in {n} row{s} of {files}, "
    "unless the tokenizer is whitespace"
)


def _without_markup(texts: list[str], source: str, ledger: Ledger) -> list[str]:
    """The same list, if no text has any."""
    plain = [_plain(one) if "&" in one or "<" in one else one for one in texts]
    if plain == texts:
        return texts
    ledger.add(_UNESCAPED, source, sum(map(str.__ne__, plain, texts)))
    return plain


def _plain(text: str) -> str:
    """With no end tag, "<b>" and the like are what someone typed. So is "&copy" in a URL."""
    tags = _TAG if _END_TAG.search(text) else _BREAK
    text = tags.sub(lambda tag: "\n" if tag["line"] else "\n\n" if tag["block"] else "", text)
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    return unescape(entity[0]) if entity[0][1] == "#" or entity[0][1:] in html5 else entity[0]


def in_stretches(block: Documents) -> Iterator[Documents]:
    """A row that is longer than a block goes alone, in stretches."""
    texts, written = block.texts, block.verbatim or block.texts
    if max(map(len, written), default=0) <= BLOCK_SIZE:
        yield from [block] if texts else []
        return

    def part(start: int, stop: int) -> Documents:
        metadata = {name: values[start:stop] for name, values in block.metadata.items()}
        verbatim = block.verbatim and block.verbatim[start:stop]
        return replace(block, texts=texts[start:stop], metadata=metadata, verbatim=verbatim)

    first = 0
    for row in (row for row, text in enumerate(written) if len(text) > BLOCK_SIZE):
        yield from [part(first, row)] if first < row else []
        own, length = part(row, row + 1), max(len(written[row]), len(texts[row]))
        for end in range(BLOCK_SIZE, length + BLOCK_SIZE, BLOCK_SIZE):
            cut = slice(end - BLOCK_SIZE, end)
            verbatim = block.verbatim and [written[row][cut]]
            yield replace(own, texts=[texts[row][cut]], verbatim=verbatim, continues=end < length)
        first = row + 1
    yield from [part(first, len(texts))] if first < len(texts) else []
