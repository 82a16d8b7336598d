"""CSV and TSV, as spreadsheets and scripts save them: a document per row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

from nextgram.errors import InputError, warn
from nextgram.sources.columns import (
    MAX_ROW_CHARACTERS,
    SAMPLE_ROWS,
    TEXT_NAMES,
    Metadata,
    choose_column,
    table_rows,
)
from nextgram.sources.documents import BLOCK_SIZE, Documents

Row = list[str]

SAMPLE_CHARACTERS = 1 << 20
_DELIMITERS = "\t;,|"  # A tie goes to the earlier one, which is the rarer in prose and numbers.
_MOST_TITLE_ROWS = 20
_DATA = re.compile(r"[-+]?\d[\d.,:/ -]*|.* .*[.!?]|(\S+ ){6}.*")  # No column is called this.


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    is_quoted: bool = True
    skips_spaces: bool = False
    """Quotes may follow a space, as in: 1, "Rain, sun"."""

    def reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            skipinitialspace=self.skips_spaces,
            strict=True,
        )


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    header: Row | None
    width: int
    skipped_rows: int
    """Titles and the header. Blank rows do not count."""
    sample: list[Row]
    """The first rows after those."""


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def find_layout(beginning: str, column: str | None) -> Layout:
    """The delimiter is the one that gives the most even rows. With none, there is one column."""
    beginning = beginning[:SAMPLE_CHARACTERS]
    known = {str(column).strip().casefold(), *TEXT_NAMES}
    tried = {dialect: _sample(dialect, beginning)[0] for dialect in _dialects(beginning)}
    dialect = max(tried, key=lambda one: _evenness(tried[one]))
    if _evenness(tried[dialect]):
        rows = tried[dialect]
        width = _usual_width(rows)
    else:
        dialect, width = Dialect(","), 1
        rows = [[",".join(row)] for row in tried[dialect]]
    cells = [[cell.strip() for cell in row] for row in rows]
    at, is_header = _first_row(cells, width, known) if rows else (0, False)
    if not is_header:
        return Layout(dialect, None, width, at, rows[at:])
    return Layout(dialect, cells[at], len(cells[at]), at + 1, rows[at + 1 :])


def _dialects(beginning: str) -> list[Dialect]:
    tabs, *others = map(Dialect, _DELIMITERS)
    # Many programs write TSV with no quoting at all, so there a quote may be only a quote.
    if not (re.search(r'(?m)(^|[\t\r])"', beginning) and _sample(tabs, beginning)[1]):
        tabs = replace(tabs, is_quoted=False)
    spaced = [
        replace(one, skips_spaces=True) for one in others if f'{one.delimiter} "' in beginning
    ]
    return [tabs, *others, *spaced]


def _sample(dialect: Dialect, beginning: str) -> tuple[list[Row], bool]:
    """The first rows that are not blank, and whether their quotes are in order."""
    lines = io.StringIO(beginning, newline="")
    rows: list[Row] = []
    try:
        for row in islice(dialect.reader(lines), SAMPLE_ROWS):
            rows += [] if is_blank(row) else [row]
    except csv.Error:
        return rows, lines.tell() == SAMPLE_CHARACTERS
    return rows, True


def _usual_width(rows: list[Row]) -> int:
    """Of those with several cells, so that titles do not outvote a short table."""
    widths = Counter(len(row) for row in reversed(rows) if len(row) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def _evenness(rows: list[Row]) -> float:
    """The share of the rows that have the usual number of cells; 0 if they are no table."""
    widths, width = list(map(len, rows)), _usual_width(rows)
    first = next((at for at, one in enumerate(widths) if one > 1), len(rows))
    if width == 1 or first > _MOST_TITLE_ROWS:
        return 0
    if first or _has_data([cell.strip() for cell in rows[0]]):
        # With no header on top to vouch for it, this may be only punctuation.
        is_spaced = all(cell[:1] == " " for row in rows for cell in row[1:])
        if is_spaced or 2 * widths.count(1) - first > len(rows):
            return 0
    return widths.count(width) / len(widths)


def _has_data(row: Row) -> bool:
    return any(map(_DATA.fullmatch, row))


def _first_row(rows: list[Row], width: int, known: set[str]) -> tuple[int, bool]:
    """Where the table begins below any titles, and whether that row is a header."""
    used = [at for at in range(width) if any("".join(row[at : at + 1]) for row in rows)]
    first = next((at for at, row in enumerate(rows) if _is_full(row, used)), 0)
    near = range(min(first + 4, len(rows)))
    for at in near:
        names = known & {cell.casefold() for cell in rows[at]}
        is_wide = len(rows[at]) >= min(width, 2) and (any(rows[at][1:]) or at >= first)
        if names and is_wide and (at <= first or not _recurs(names, rows[at + 1 :])):
            return at, True
    if not _has_data(rows[first]):
        return first, True
    for at in near[first + 1 : -1] if width > 1 else ():  # A title as wide as the table.
        if not _has_data(rows[at]) and all(map(_has_data, rows[at + 1 :])):
            return at, True
    return first, False


def _recurs(names: set[str], rows: list[Row]) -> bool:
    """If so, "comment" is a value in some column, not its name."""
    return any(cell.casefold() in names for row in rows for cell in row)


def _is_full(row: Row, used: list[int]) -> bool:
    """A title has fewer cells. A header may lack a name or two, as pandas' does the first."""
    named = [at < len(row) and bool(row[at]) for at in used]
    return all(named[1:]) or (len(row) > used[-1] and sum(named) > max(len(used) / 2, 1))


_CELL_BYTES = 50  # What a short string takes in memory.


def read_delimited(blocks: Iterator[str], source: str, column: str | None) -> Iterator[Documents]:
    if csv.field_size_limit() < MAX_ROW_CHARACTERS:
        csv.field_size_limit(MAX_ROW_CHARACTERS)
    beginning = next(blocks, "")
    layout = find_layout(beginning, column)
    if not layout.sample and len(beginning) < SAMPLE_CHARACTERS and '"' not in beginning:
        return
    if layout.header is None and layout.width > 1:
        warn(f"{source} has no header row, so its columns are called 1, 2 and so on")
    names = _names(layout)
    samples = {
        name: [row[at] for row in layout.sample if at < len(row)] for at, name in enumerate(names)
    }
    at = names.index(choose_column(samples, column, source))
    others = names[:at] + names[at + 1 :]
    for rows in _row_blocks(_lines(chain([beginning], blocks), source), layout, at, source):
        metadata = Metadata(others.copy, partial(_values, rows, names))
        yield from table_rows(source, [row[at] for row in rows], metadata)


def _names(layout: Layout) -> list[str]:
    """A column with no name, or with an earlier one's, is known by its number."""
    names: dict[str, None] = {}
    for number, name in enumerate(layout.header or [""] * layout.width, 1):
        name = name or str(number)
        while name in names:
            name += f" {number}"
        names[name] = None
    return list(names)


def _values(rows: list[Row], names: list[str], name: str) -> list[str | None]:
    at = names.index(name)
    return [row[at].strip() or None for row in rows]


def _lines(blocks: Iterable[str], source: str) -> Iterator[str]:
    tail = ""
    for block in blocks:
        if "\n" in block or "\r" in block:
            *lines, tail = io.StringIO(tail + block, newline="").readlines()
            yield from lines
        else:
            tail += block
        if len(tail) > MAX_ROW_CHARACTERS:
            raise InputError(f"{source} has a row of more than {MAX_ROW_CHARACTERS:,} characters")
    yield tail


def _row_blocks(lines: Iterable[str], layout: Layout, at: int, source: str) -> Iterator[list[Row]]:
    """Rows that each have a cell for every column. `at` is that of the text."""
    reader, width, to_skip = layout.dialect.reader(lines), layout.width, layout.skipped_rows
    rows: list[Row] = []
    size = line = 0
    try:
        for row in reader:
            first_line, line = line + 1, reader.line_num
            if to_skip or len(row) != width or not row[at].strip():
                if to_skip or is_blank(row):
                    to_skip -= bool(to_skip) and not is_blank(row)
                    continue
                row = _fitted(row, layout, at, f"{source}, line {first_line},")
            rows.append(row)
            size += len(row[at]) + _CELL_BYTES * width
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


def _fitted(row: Row, layout: Layout, at: int, place: str) -> Row:
    """Empty cells at the end of a row may be missing or extra. Nothing else may."""
    width, delimiter = layout.width, layout.dialect.delimiter
    if width == 1:
        return [delimiter.join(row)]
    if len(row) <= max(at, 1) or not is_blank(row[width:]):
        raise InputError(
            f"{place} has {len(row)} cell{'s' * (len(row) > 1)} where the header has {width}; "
            f"a cell that holds {delimiter!r} or a line break must be in double quotes"
        )
    return [*row, *[""] * width][:width]
