"""What `Sources` reads → blocks of whole records, which can be written again with a new field."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

from nextgram.arrays import Array
from nextgram.errors import InputError, option, require
from nextgram.model.load import first_bytes
from nextgram.sources import Sources
from nextgram.sources.documents import Documents, each_line
from nextgram.sources.formats import Format, binary_format, named_format, suffix_of, text_format
from nextgram.sources.json import LINE_SUFFIXES, JsonTable
from nextgram.sources.ledger import Ledger
from nextgram.sources.parquet import ArrowTable, python_values
from nextgram.sources.tables import NO_TEXT, Metadata, Table


@dataclass(frozen=True)
class Lines:
    """Lines of plain text, which have no place for a field."""

    documents: Documents

    def as_text(self, kept: Array, field: str, perplexities: Array) -> str:
        return "".join(f"{self.documents.texts[row]}\n" for row in kept.tolist())


@dataclass(frozen=True)
class JsonLines:
    documents: Documents
    lines: Sequence[str]

    def as_text(self, kept: Array, field: str, perplexities: Array) -> str:
        """The field is spliced in, so that numbers, escapes and spacing stay as they were."""
        name, rows = json.dumps(field), zip(kept.tolist(), perplexities.tolist(), strict=True)
        return "".join(_spliced(self.lines[row], name, value) for row, value in rows)


@dataclass(frozen=True)
class ParquetRows:
    documents: Documents
    batch: Any

    def as_batch(self, kept: Array, field: str, perplexities: Array) -> Any:
        arrow = require("pyarrow", "writing Parquet")
        column = arrow.array(perplexities, from_pandas=True)  # NaN becomes null.
        schema = self.batch.schema.append(arrow.field(field, column.type))
        return arrow.RecordBatch.from_arrays(
            [*self.batch.take(kept).columns, column], schema=schema
        )

    def as_text(self, kept: Array, field: str, perplexities: Array) -> str:
        batch = self.as_batch(kept, field, perplexities)
        columns = [_plain(python_values(column)) for column in batch.columns]
        return "".join(f"{line}\n" for line in _objects(batch.schema.names, columns))


Block = Lines | JsonLines | ParquetRows


def _objects(names: list[str], columns: list[list[Any]]) -> list[str]:
    rows = (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))
    return [json.dumps(row, ensure_ascii=False) for row in rows]


def _spliced(line: str, name: str, value: float) -> str:
    opening, number = line[:-1].rstrip(), repr(value) if isfinite(value) else "null"
    return f"{opening}{'' if opening == '{' else ', '}{name}: {number}}}\n"


def _plain(value: Any) -> Any:
    """As JSON can hold it."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float):
        return value if isfinite(value) else None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if isinstance(value, str | int | None) else str(value)


_SECOND_RECORD = re.compile(rb"[^\n\[{]*+\{[^\n]*\}\s*\n\s*\{")
_FIRST_RECORD = re.compile(rb"[^\n\[{]*+\{[^\n]*+\s*\Z")
_LINE_BREAK = re.compile(r"[\r\n]\s*")


def holds_records(path: str) -> bool:
    """Whether this is JSON Lines or Parquet. Nothing is taken from a pipe to find out."""
    head, suffix = first_bytes(path), suffix_of(path)
    format = binary_format(path, head) or text_format(named_format([path]), head)
    if format is Format.JSON and suffix not in LINE_SUFFIXES:
        return bool(_SECOND_RECORD.match(head) or (suffix != ".json" and _FIRST_RECORD.match(head)))
    return format in (Format.JSON, Format.PARQUET)


def read_blocks(sources: Sources, field: str) -> Iterator[Block]:
    """No record may have `field` yet."""
    ledger = Ledger()
    start: list[str] = []  # Of a line that is longer than a block.
    for block in each_line(sources.read(ledger, whole_rows=True)):
        if isinstance(block.metadata, Metadata):
            yield _records(block, block.metadata.table, field)
        elif block.continues:
            start.append(block.texts[0])
        else:
            first, *others = block.texts
            yield Lines(Documents(block.source, ["".join([*start, first]), *others]))
            start = []
    if empty := ledger.notes.pop(NO_TEXT, None):  # Here they are not left out.
        ledger.notes["found no text to score in {n} record{s} of {files}"] = empty
    sources.report(ledger)


def _records(block: Documents, table: Table, field: str) -> Block:
    if isinstance(table, ArrowTable):
        _check_is_new(field, table.batch.schema.names, block.source)
        return ParquetRows(block, table.batch)
    if not isinstance(table, JsonTable):
        _check_is_new(field, table.names(), block.source)
        return JsonLines(block, _objects(table.names(), list(map(table.column, table.names()))))
    if table.spans is None:
        raise InputError(f"{block.source} cannot be filtered: save its records as JSON Lines")
    lines = [table.text[start:stop] for start, stop in table.spans]
    for row, (line, record) in enumerate(zip(lines, table.records, strict=True)):
        if line[0] != "{":
            raise InputError(f"{table.place(row)} is not a JSON object, which filtering needs")
        if field in record:
            _check_is_new(field, [field], table.place(row))
    return JsonLines(block, [_LINE_BREAK.sub(" ", one) if "\n" in one else one for one in lines])


def _check_is_new(field: str, names: list[str], place: str) -> None:
    if field in names:
        raise InputError(
            f"{place} has a field {field!r} already; name the new one with {option('field')}"
        )
