"""Runs of records that can be written again just as they were read, with one field more."""

import json
from dataclasses import dataclass
from math import isfinite
from typing import Any

from nextgram.errors import require
from nextgram.jit import Array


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
