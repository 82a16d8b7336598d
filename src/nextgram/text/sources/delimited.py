"""CSV and TSV, as spreadsheets and scripts save them: a document per row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

from nextgram.errors import InputError, warn
from nextgram.text.documents import BLOCK_SIZE, Documents
from nextgram.text.sources.columns import (
    MAX_ROW_CHARACTERS,
    SAMPLE_ROWS,
    TEXT_NAMES,
    Metadata,
    choose_column,
    table_rows,
)

Row = list[str]

_DELIMITERS = "\t;,|"  # A tie goes to the earlier one, which is the rarer in prose and numbers.
_SAMPLE_CHARACTERS = 1 << 19
_MOST_TITLE_ROWS = 20
_VALUE = re.compile(r"[-+]?\d[\d.,:/ -]*|.* .*[.!?]|(\S+ ){6}.*")  # No column is called this.


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    is_quoted: bool
    rows: list[Row]
    """The first rows that are not blank."""

    @property
    def width(self) -> int:
        return Counter(map(len, reversed(self.rows))).most_common(1)[0][0]

    def fit(self) -> float:
        """The share of the rows that have the usual number of cells, if that is several."""
        width = self.width if self.rows else 1
        widths = list(map(len, self.rows))
        first = widths.index(width) if width > 1 else len(widths)
        if first > min(_MOST_TITLE_ROWS, len(widths) - 1):
            return 0
        # A delimiter that no header has, and that a space always follows, is punctuation.
        if first and all(cell[:1] == " " for row in self.rows for cell in row[1:]):
            return 0
        return widths.count(width) / len(widths)


def read_delimited(blocks: Iterator[str], source: str, column: str | None) -> Iterator[Documents]:
    if csv.field_size_limit() < MAX_ROW_CHARACTERS:
        csv.field_size_limit(MAX_ROW_CHARACTERS)
    first = next(blocks, "")
    layout = _layout(first[:_SAMPLE_CHARACTERS])
    if not layout.rows:
        return
    names, skipped_rows = _header(layout, source, column)
    sample = layout.rows[skipped_rows:]
    if len(names) == 1:
        sample = [[layout.delimiter.join(row)] for row in sample]
    samples = {name: [row[at] for row in sample if at < len(row)] for at, name in enumerate(names)}
    at = names.index(choose_column(samples, column, source))
    lines = _lines(chain([first], blocks), source)
    for rows in _row_blocks(lines, layout, names, skipped_rows, at, source):
        others = [name for name in names if name != names[at]]
        metadata = Metadata(others.copy, partial(_values, rows, names))
        yield from table_rows(source, [row[at] for row in rows], metadata)


def _values(rows: list[Row], names: Row, name: str) -> list[str | None]:
    at = names.index(name)
    return [row[at].strip() or None for row in rows]


def _reader(lines: Iterable[str], delimiter: str, is_quoted: bool) -> Any:
    return csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        strict=True,
    )


def _is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def _layout(sample: str) -> _Layout:
    """The delimiter that gives the most even rows; with none, there is one column."""
    layouts = []
    for delimiter in _DELIMITERS:
        # Many programs write TSV with no quoting at all, so there a quote may be only a quote.
        is_quoted = delimiter != "\t" or bool(re.search(r'(?m)(^|[\t\r])"', sample))
        rows, is_sound = _sample_rows(sample, delimiter, is_quoted)
        if delimiter == "\t" and not is_sound:
            is_quoted, (rows, _) = False, _sample_rows(sample, delimiter, False)
        layouts.append(_Layout(delimiter, is_quoted, rows))
    best = max(layouts, key=_Layout.fit)
    return best if best.fit() else layouts[_DELIMITERS.index(",")]


def _sample_rows(sample: str, delimiter: str, is_quoted: bool) -> tuple[list[Row], bool]:
    """The first rows, and whether their quotes are in order."""
    lines = io.StringIO(sample, newline="")
    rows: list[Row] = []
    try:
        for row in islice(_reader(lines, delimiter, is_quoted), SAMPLE_ROWS):
            rows += [] if _is_blank(row) else [row]
    except csv.Error:
        is_cut_short = lines.tell() == _SAMPLE_CHARACTERS
        return rows or [[sample]], is_cut_short
    return rows, True


def _header(layout: _Layout, source: str, column: str | None) -> tuple[Row, int]:
    """The names of the columns, and how many rows to pass over: titles, then the header."""
    rows = [[cell.strip() for cell in row] for row in layout.rows]
    used = [at for at in range(layout.width) if any("".join(row[at : at + 1]) for row in rows)]
    known = {str(column).casefold(), *TEXT_NAMES}
    at = 0
    if layout.fit():
        # A title has fewer cells. A header may lack a name or two, as pandas' does the first.
        full = (at for at, row in enumerate(rows) if _is_full(row, used))
        named = (at for at, row in enumerate(rows) if known & set(map(str.casefold, row)))
        at = next(full, 0)
        earlier = next(named, at)
        at = earlier if earlier < at and len(rows[earlier]) > 1 else at
    header = rows[at] if layout.fit() else [layout.delimiter.join(layout.rows[0]).strip()]
    if not known & set(map(str.casefold, header)) and any(map(_VALUE.fullmatch, header)):
        if len(header) > 1:
            warn(f"{source} has no header row, so its columns are called 1, 2 and so on")
        return [str(number + 1) for number in range(len(header))], at
    names = [name or str(number + 1) for number, name in enumerate(header)]
    unique = (f"{name} {n + 1}" if name in names[:n] else name for n, name in enumerate(names))
    return list(unique), at + 1


def _is_full(row: Row, used: list[int]) -> bool:
    named = [at < len(row) and bool(row[at]) for at in used]
    return all(named[1:]) or (len(row) > used[-1] and sum(named) > max(len(used) / 2, 1))


def _lines(blocks: Iterable[str], source: str) -> Iterator[str]:
    tail = ""
    for block in blocks:
        *lines, tail = io.StringIO(tail + block, newline="").readlines()
        yield from lines
        if len(tail) > MAX_ROW_CHARACTERS:
            raise InputError(f"{source} has a row of more than {MAX_ROW_CHARACTERS:,} characters")
    yield tail


def _row_blocks(
    lines: Iterable[str], layout: _Layout, names: Row, skipped_rows: int, at: int, source: str
) -> Iterator[list[Row]]:
    """Rows that each have a cell for every name."""
    reader = _reader(lines, layout.delimiter, layout.is_quoted)
    rows: list[Row] = []
    size, width, line = 0, len(names), 0
    try:
        for row in reader:
            if skipped_rows or len(row) != width or not row[at].strip():
                if _is_blank(row) or skipped_rows:
                    skipped_rows -= not _is_blank(row)
                    line = reader.line_num
                    continue
                row = _fitted(row, width, at, layout.delimiter, f"{source}, line {line + 1},")
            rows.append(row)
            size += len(row[at]) + 50 * width
            line = reader.line_num
            if size >= BLOCK_SIZE:
                yield rows
                rows, size = [], 0
    except csv.Error as error:
        raise InputError(
            f"{source}, line {line + 1}, has a quote that is not closed or not doubled ({error}); "
            'a cell with quotes is written "like ""this"""'
        ) from None
    if rows:
        yield rows


def _fitted(row: Row, width: int, at: int, delimiter: str, place: str) -> Row:
    if width == 1:
        return [delimiter.join(row)]
    if len(row) <= max(at, 1) or not _is_blank(row[width:]):
        raise InputError(
            f"{place} has {len(row)} cell{'s' * (len(row) > 1)} where the header has {width}; "
            f"a cell that holds {delimiter!r} or a line break must be in double quotes"
        )
    return [*row, *[""] * width][:width]
