"""Parquet. A field of a struct is a column such as "user.name", as in JSON."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from nextgram.errors import InputError, require
from nextgram.sources.columns import SAMPLE_ROWS
from nextgram.sources.documents import BLOCK_SIZE
from nextgram.sources.file import OpenFile
from nextgram.sources.tables import Table, Values, field_text


def _arrow() -> Any:
    return require("pyarrow", "reading Parquet")


@dataclass(frozen=True)
class ArrowTable(Table):
    batch: Any
    paths: dict[str, tuple[int, str]]
    """For each of our columns: the batch's column that has it, and the path within that."""

    def __len__(self) -> int:
        return len(self.batch)

    def names(self) -> list[str]:
        return list(self.paths)

    def find(self, name: str) -> str | None:
        """A list of parts, as chat models have their content, can also be named as a whole."""
        return super().find(name) or super().find(f"{name}.text")

    def column(self, name: str) -> Values:
        at, path = self.paths[name]
        values = python_values(self.batch.column(at))
        return [one if type(one) is str else field_text(one, path) for one in values]

    def take(self, rows: Sequence[int]) -> Self:
        if rows == range(len(rows)):
            return replace(self, batch=self.batch[: len(rows)])
        return replace(self, batch=self.batch.take(_arrow().array(rows, "int64")))


def read_parquet(file: OpenFile) -> Iterator[Table]:
    """A file with no rows gives an empty table, which still has its columns."""
    arrow, parquet = _arrow(), require("pyarrow.parquet", "reading Parquet", "pyarrow")
    with file.seekable() as data:
        try:
            reader = parquet.ParquetFile(data, buffer_size=1 << 20)
            first = next(reader.iter_batches(SAMPLE_ROWS), None)
            paths = {
                f"{field.name}.{path}" if path else field.name: (at, path)
                for at, field in enumerate(reader.schema_arrow)
                for path in (first and _keys(first.column(at))) or _paths(field.type)
            }
            if first is None:
                yield ArrowTable(arrow.RecordBatch.from_pylist([], reader.schema_arrow), paths)
                return
            size = BLOCK_SIZE * len(first) // (first.nbytes + 50_000) + 1
            yield from (ArrowTable(batch, paths) for batch in reader.iter_batches(size))
        except (arrow.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{file.name} is not a whole Parquet file: {error}") from None


def _is_list(kind: Any) -> bool:
    types = _arrow().types
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def _keys(column: Any) -> list[str]:
    """A map has no fields in its type, so they are taken from its first rows."""
    keys = column.keys.unique().to_pylist() if _arrow().types.is_map(column.type) else []
    return [key for key in keys[:SAMPLE_ROWS] if isinstance(key, str)]


def _paths(kind: Any) -> list[str]:
    if _is_list(kind):
        return _paths(kind.value_type)
    if not _arrow().types.is_struct(kind):
        return [""]
    return [f"{one.name}.{path}".removesuffix(".") for one in kind for path in _paths(one.type)]


def python_values(column: Any) -> list[Any]:
    """Times that Python cannot hold, for their nanoseconds, year or zone, become strings."""
    arrow = _arrow()
    for kind in (None, arrow.string(), arrow.int64()):
        if kind is None and "[ns" in str(column.type):
            continue
        with suppress(ValueError, OverflowError, KeyError, arrow.ArrowException):
            same = column if kind is None else column.cast(_timeless(column.type, kind))
            return list(same.to_pylist())
    raise InputError(f"a Parquet column of the type {column.type} has values that cannot be read")


def _timeless(kind: Any, stand_in: Any) -> Any:
    arrow = _arrow()
    if arrow.types.is_struct(kind):
        return arrow.struct([one.with_type(_timeless(one.type, stand_in)) for one in kind])
    if arrow.types.is_map(kind):
        return arrow.map_(_timeless(kind.key_type, stand_in), _timeless(kind.item_type, stand_in))
    if _is_list(kind):
        return arrow.large_list(_timeless(kind.value_type, stand_in))
    return stand_in if arrow.types.is_temporal(kind) else kind
