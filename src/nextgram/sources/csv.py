"""CSV and TSV, as spreadsheets and scripts save them."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

from nextgram.errors import InputError, option
from nextgram.sources.columns import SAMPLE_ROWS
from nextgram.sources.documents import BLOCK_SIZE
from nextgram.sources.file import MAX_HELD, OpenFile
from nextgram.sources.formats import Format
from nextgram.sources.header import Row, Top, find_top, is_blank, names_columns
from nextgram.sources.tables import ColumnTable, Table

SAMPLE_CHARACTERS = 1 << 20
_DELIMITERS = "\t;,|"  # A tie goes to the earlier one, which is the rarer in prose and numbers.
_ID = re.compile("[0-9]{1,19}")
_MOST_TITLE_ROWS = 20
_CELL_BYTES = 50  # What a short string takes in memory.

_TITLES = "left out {n} title row{s} from {files}"
_NO_HEADER = (
    "found no header in {files}, so every row is read and the columns are called 1, 2 and so on; "
    f"{option('header', 'True')} makes the first row a header"
)
_LIKELY_HEADER = (
    f"took the first row of {{files}} for a header; {option('header', 'False')} reads it as text"
)
_STRAY = "read stray quotes as text in {files}, since they would join several rows into one"
_SUSPECT = "a quoted cell of {files} holds lines that look like rows; check for stray quotes"


class _BadQuote(Exception):
    """Its arguments are the line and the cause."""


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    is_quoted: bool = True
    skips_spaces: bool = False
    """Quotes may follow a space, as in: 1, "Rain, sun"."""

    def rows(
        self, lines: Iterable[str], doubt: Callable[[str, int], object]
    ) -> Iterator[tuple[int, Row]]:
        """Each row that is not blank, with its line. `doubt` gets a note and that note's line.

        Many programs write TSV with no quoting, so there a quote may be only a quote.
        """
        source, again, taken = iter(lines), deque[str](), list[str]()
        number, width, is_tsv = 1, 0, self.delimiter == "\t"

        def feed() -> Iterator[str]:
            while again:
                taken.append(again.popleft())
                yield taken[-1]
            for line in source:
                taken.append(line)
                yield line

        while True:
            try:
                for row in self._reader(feed()):
                    if len(taken) > 1 and (note := self._swallowed(taken, width)):
                        doubt(note, number)
                        if note is _STRAY:
                            break
                    elif is_tsv and len(row) < width == taken[0].count("\t") + 1:
                        break
                    if (row and row[0].strip()) or not is_blank(row):
                        yield number, row
                    number, width = number + len(taken), len(row) or width
                    taken.clear()
                else:
                    return
            except csv.Error as error:
                if not is_tsv:
                    raise _BadQuote(number, error) from None
                doubt("", number)
            yield number, self._split(taken[0])
            again.extendleft(reversed(taken[1:]))
            number += 1
            taken.clear()

    def _reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.is_quoted else csv.QUOTE_NONE,
            skipinitialspace=self.skips_spaces,
            strict=True,
        )

    def _split(self, line: str) -> Row:
        return line.rstrip("\r\n").split(self.delimiter)

    def _swallowed(self, lines: list[str], width: int) -> str | None:
        """A note, if the lines of one quoted row are each a row. Prose has commas, but no tabs."""
        counts = {line.count(self.delimiter) + 1 for line in lines if line.strip()}
        is_tsv = self.delimiter == "\t"
        is_even = len(counts) == 1 and width in (0, 1, *counts)
        if min(counts) < 2 or not (is_even or (is_tsv and width in counts)):
            return None
        rows = [self._split(line) for line in lines if line.strip()]
        columns = zip(*rows, strict=False)
        ids = [list(map(int, own)) for own in columns if all(map(_ID.fullmatch, own))]
        if any(is_tsv or own == list(range(own[0], own[0] + len(own))) for own in ids):
            return _STRAY
        if is_tsv:  # A doubled quote shows that the writer knew of quoting.
            return _SUSPECT if any(re.search(r'\w""|""\w', line) for line in lines) else _STRAY
        is_prose = len(rows) < 3 or any(cell[:1] == " " for row in rows for cell in row[1:])
        return None if is_prose and not ids else _SUSPECT


def read_delimited(file: OpenFile) -> Iterator[Table]:
    if csv.field_size_limit() < MAX_HELD:
        csv.field_size_limit(MAX_HELD)
    lines, beginning, size = chain.from_iterable(file.lines()), [], 0
    for line in lines:
        beginning.append(line)
        if (size := size + len(line)) >= SAMPLE_CHARACTERS:
            break
    if beginning and re.match(r'(?i)"?sep=.[",;\t|]*\s*$', beginning[0]):  # Excel's hint
        beginning[0] = "\n"
    dialect, width, sample = _find_dialect(beginning, file, size < SAMPLE_CHARACTERS)
    top = find_top(sample, width, file.asked, file.header) if sample else Top(0, False)
    titles = [dialect.delimiter.join(row).strip(" ,;\t|") for _, row in sample[: top.titles]]
    file.note(_TITLES, len(titles), ", ".join(repr(title[:40]) for title in titles))
    if top.is_doubtful:
        first = repr(dialect.delimiter.join(sample[top.titles][1])[:40]) * top.has_header
        file.note(_LIKELY_HEADER if top.has_header else _NO_HEADER, 1, first)
    header = sample[top.titles][1] if top.has_header else None
    names = _names(header or [""] * width)

    def doubt(note: str, line: int) -> None:
        file.note(note, bool(note), f"line {line}")

    rows = dialect.rows(chain(beginning, lines), doubt)
    body = islice(rows, top.titles + top.has_header, None)
    try:
        yield from _tables(body, names, header, dialect.delimiter, file)
    except _BadQuote as error:
        raise InputError(
            f"{file.name}, line {error.args[0]}, has a quote that is not closed or not doubled "
            f'({error.args[1]}); a cell with quotes is written "like ""this"""'
        ) from None


Sample = list[tuple[int, Row]]


def _find_dialect(lines: list[str], file: OpenFile, is_whole: bool) -> tuple[Dialect, int, Sample]:
    """The delimiter is the one that gives the most even rows. With none, there is one column."""
    text = "".join(lines)
    present = [Dialect(one) for one in _DELIMITERS if one in text or one == ","]
    spaced = [replace(one, skips_spaces=True) for one in present if f'{one.delimiter} "' in text]
    tried = {dialect: _sample(dialect, lines) for dialect in [*present, *spaced]}
    evenness = {one: _evenness([row for _, row in tried[one][0]], file) for one in tried}
    dialect = max(evenness, key=evenness.__getitem__)
    if not evenness[dialect]:
        dialect = Dialect("\t" if file.format is Format.TSV else ",")
        sample = _sample(dialect, lines)[0]
        return dialect, 1, [(line, [dialect.delimiter.join(row)]) for line, row in sample]
    sample, doubts = tried[dialect]
    # Quotes that are out of order show that none is meant, unless the sample ends inside a cell.
    if dialect.delimiter == "\t" and "" in doubts and (is_whole or len(sample) == SAMPLE_ROWS):
        dialect = replace(dialect, is_quoted=False)
        sample = _sample(dialect, lines)[0]
    return dialect, _usual_width([row for _, row in sample]), sample


def _sample(dialect: Dialect, lines: list[str]) -> tuple[Sample, set[str]]:
    """The first rows that are not blank, and the doubts about their quotes."""
    sample: Sample = []
    doubts: set[str] = set()
    rows = dialect.rows(lines, lambda note, _: doubts.add(note))
    with suppress(_BadQuote):
        sample += islice(rows, SAMPLE_ROWS)
    return sample, doubts


def _usual_width(rows: list[Row]) -> int:
    """Of those with several cells, so that titles do not outvote a short table."""
    widths = Counter(len(row) for row in reversed(rows) if len(row) > 1)
    return widths.most_common(1)[0][0] if widths else 1


def _evenness(rows: list[Row], file: OpenFile) -> float:
    """The share of the rows that have the usual number of cells; 0 if they are no table."""
    widths, width = list(map(len, rows)), _usual_width(rows)
    first = next((at for at, one in enumerate(widths) if one > 1), len(rows))
    if width == 1 or first > _MOST_TITLE_ROWS:
        return 0
    has_header = bool(file.header) or names_columns(rows[first], file.asked)
    if first and not has_header and rows[first - 1][0].strip().casefold() in {"text", *file.asked}:
        return 0
    if first or not has_header:  # With no header on top, this may be only punctuation.
        keys = [row[0] for row in rows[first:]]
        has_labels = widths.count(width) == len(keys) >= 2 * len(set(keys))
        has_ids = len(keys) > 1 and all(map(str.isdecimal, keys[1:]))
        is_spaced = all(cell[:1] == " " for row in rows for cell in row[1:])
        if is_spaced and not (has_labels or has_ids):
            return 0
        if 2 * widths.count(1) - first * (has_header or has_ids) > len(rows):
            return 0
    return widths.count(width) / len(widths)


def _names(header: Row) -> list[str]:
    """A column with no name, or with an earlier one's, is known by its number."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or str(number)
        while name in names:
            name += f" {number}"
        names[name] = None
    return list(names)


def _tables(
    body: Iterable[tuple[int, Row]], names: Row, header: Row | None, delimiter: str, file: OpenFile
) -> Iterator[Table]:
    """Empty cells at the end of a row may be missing or extra. Nothing else may."""
    rows: list[Row] = []
    width, size = len(names), 0
    repeated = header if width > 1 else None
    for line, row in body:
        if len(row) != width:
            if width > 1 and (len(row) < 2 or not is_blank(row[width:])):
                raise InputError(
                    f"{file.name}, line {line}, has {len(row)} cell{'s' * (len(row) > 1)} where "
                    f"the {'header' if header else 'table'} has {width}; a cell that holds "
                    f"{delimiter!r} or a line break must be in double quotes"
                )
            row = [delimiter.join(row)] if width == 1 else [*row, *[""] * width][:width]
        if row == repeated:
            file.note("left out {n} repeated header{s} from {files}", 1, f"line {line}")
            continue
        rows.append(row)
        size += len("".join(row)) + _CELL_BYTES * width
        if size >= BLOCK_SIZE:
            yield from ColumnTable.of_rows(names, rows, may_have_markup=True)
            rows, size = [], 0
    if rows:
        yield from ColumnTable.of_rows(names, rows, may_have_markup=True)
