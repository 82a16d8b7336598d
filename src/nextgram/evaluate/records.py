"""Files → blocks of records. Unlike `Sources`, this keeps each record whole."""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from math import isfinite
from typing import Any, BinaryIO

from nextgram.arrays import Array
from nextgram.errors import InputError, option, require
from nextgram.model.load import first_bytes
from nextgram.sources import Sources, choose_column
from nextgram.sources.columns import MAX_ROW_CHARACTERS, SAMPLE_ROWS
from nextgram.sources.formats import Format, format_of, suffix_of
from nextgram.sources.json import field_texts, fields_of
from nextgram.sources.parquet import column_texts, seekable_copy
from nextgram.sources.streams import name_of


@dataclass(frozen=True)
class Lines:
    """Lines of plain text, which have no place for a field."""

    texts: list[str]

    def as_text(self, kept: Array, field: str, perplexities: Array) -> str:
        return "".join(f"{self.texts[row]}\n" for row in kept.tolist())


@dataclass(frozen=True)
class JsonLines:
    texts: list[str]
    lines: list[str]

    def as_text(self, kept: Array, field: str, perplexities: Array) -> str:
        """The field is spliced in, so that numbers, escapes and spacing stay as they were."""
        name, rows = json.dumps(field), zip(kept.tolist(), perplexities.tolist(), strict=True)
        return "".join(_spliced(self.lines[row], name, value) for row, value in rows)


@dataclass(frozen=True)
class ParquetRows:
    texts: list[str]
    batch: Any

    def as_batch(self, kept: Array, field: str, perplexities: Array) -> Any:
        arrow = require("pyarrow", "writing Parquet")
        column = arrow.array(perplexities, from_pandas=True)  # NaN becomes null.
        schema = self.batch.schema.append(arrow.field(field, column.type))
        return arrow.RecordBatch.from_arrays(
            [*self.batch.take(kept).columns, column], schema=schema
        )

    def as_text(self, kept: Array, field: str, perplexities: Array) -> str:
        rows = self.as_batch(kept, field, perplexities).to_pylist()
        return "".join(json.dumps(_plain(row), ensure_ascii=False) + "\n" for row in rows)


Block = Lines | JsonLines | ParquetRows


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


_ROWS_AT_ONCE = 4096
_LINE_SUFFIXES = (".jsonl", ".ndjson")
_SECOND_RECORD = re.compile(rb"[^\n\[{]*+\{[^\n]*\}\s*\n\s*\{")
_FIRST_RECORD = re.compile(rb"[^\n\[{]*+\{[^\n]*+\s*\Z")
_parse = json.JSONDecoder(parse_float=str, parse_int=str).decode


def holds_records(path: str) -> bool:
    """Whether this is JSON Lines or Parquet. Nothing is taken from a pipe to find out."""
    head = first_bytes(path)
    format, suffix = format_of(path, head, None, None), suffix_of(path)
    if format is Format.JSON and suffix not in _LINE_SUFFIXES:
        return bool(_SECOND_RECORD.match(head) or (suffix != ".json" and _FIRST_RECORD.match(head)))
    return format in (Format.JSON, Format.PARQUET)


def read_blocks(sources: Sources, field: str) -> Iterator[Block]:
    """No record may have `field` yet."""
    for path in sources.files:
        name = name_of(path)
        with sources.opened(path) as (format, stream, blocks):
            lines = _lines(blocks, name)
            match format:
                case Format.PARQUET:
                    yield from _parquet_blocks(stream, path, sources.column, field)
                case Format.JSON:
                    yield from _json_blocks(lines, name, sources.column, field)
                case Format.TEXT:
                    yield from map(Lines, lines)
                case _:
                    raise InputError(
                        f"{name} cannot be filtered: only JSON Lines, Parquet and plain lines can"
                    )


def _lines(blocks: Iterator[str], name: str) -> Iterator[list[str]]:
    """The whole lines that each block completes, without their ends."""
    held: list[str] = []
    for block in blocks:
        *lines, tail = block.split("\n")
        if lines:
            lines[0], held = "".join([*held, lines[0]]), []
            yield [line.removesuffix("\r") for line in lines]
        held.append(tail)
        if sum(map(len, held)) > MAX_ROW_CHARACTERS:
            raise InputError(f"{name} has a line of more than {MAX_ROW_CHARACTERS:,} characters")
    if any(held):
        yield ["".join(held)]


def _json_blocks(
    blocks: Iterator[list[str]], name: str, column: str | None, field: str
) -> Iterator[JsonLines]:
    before, chosen = 0, None
    for block in blocks:
        stripped = [line.strip("\ufeff \t\r") for line in block]
        numbered = enumerate(stripped, before + 1)
        rows = [_record(line, name, number, field) for number, line in numbered if line]
        before += len(block)
        if rows and chosen is None:
            sample = rows[:SAMPLE_ROWS]
            samples = {one: field_texts(sample, one) for one in fields_of(sample)}
            chosen = choose_column(samples, column, name)
        if chosen is not None:
            texts = [text or "" for text in field_texts(rows, chosen)]
            yield JsonLines(texts, list(filter(None, stripped)))


def _record(line: str, name: str, number: int, field: str) -> dict[str, Any]:
    try:
        record = _parse(line)
    except (ValueError, RecursionError):
        record = None
    if type(record) is not dict:
        raise InputError(
            f"{name}, line {number:,}, is not a JSON object; filtering needs one on each line"
        )
    if field in record:
        raise _taken(f"{name}, line {number:,},", field)
    return record


def _parquet_blocks(
    stream: BinaryIO, path: str, column: str | None, field: str
) -> Iterator[ParquetRows]:
    arrow = require("pyarrow", "reading Parquet")
    parquet, name, chosen = require("pyarrow.parquet", "reading Parquet"), name_of(path), None
    with ExitStack() as stack:
        try:
            file = parquet.ParquetFile(seekable_copy(stream, path, stack), buffer_size=1 << 20)
            names = file.schema_arrow.names
            if field in names:
                raise _taken(name, field)
            # So that a file with no rows passes on its columns too.
            yield ParquetRows([], arrow.RecordBatch.from_pylist([], file.schema_arrow))
            for batch in file.iter_batches(_ROWS_AT_ONCE):
                if chosen is None:
                    samples = {one: column_texts(batch[:SAMPLE_ROWS], one) for one in names}
                    chosen = choose_column(samples, column, name)
                yield ParquetRows([text or "" for text in column_texts(batch, chosen)], batch)
        except (arrow.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{name} is not a whole Parquet file: {error}") from None


def _taken(place: str, field: str) -> InputError:
    return InputError(
        f"{place} has a field {field!r} already; name the new one with {option('field')}"
    )
