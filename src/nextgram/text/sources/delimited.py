"""CSV and TSV, as spreadsheets and scripts save them: a document per row."""

import csv
import io
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from nextgram.errors import InputError, warn
from nextgram.text.documents import BLOCK_SIZE, Documents
from nextgram.text.sources.columns import MAX_ROW_CHARACTERS, Metadata, choose_column, table_rows
from nextgram.text.sources.dialects import SAMPLE_CHARACTERS, Layout, Row, find_layout, is_blank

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
