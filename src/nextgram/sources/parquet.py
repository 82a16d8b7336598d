"""Parquet: a document per row."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any, BinaryIO

from nextgram.errors import InputError, require
from nextgram.sources.columns import SAMPLE_ROWS, Metadata, choose_column, table_rows
from nextgram.sources.documents import BLOCK_SIZE, Documents
from nextgram.sources.json import field_text


def read_parquet(
    stream: BinaryIO, path: str, source: str, column: str | None
) -> Iterator[Documents]:
    arrow = require("pyarrow", "reading Parquet")
    parquet = require("pyarrow.parquet", "reading Parquet", "pyarrow")
    with ExitStack() as stack:
        try:
            file = parquet.ParquetFile(seekable_copy(stream, path, stack), buffer_size=1 << 20)
            first = next(file.iter_batches(SAMPLE_ROWS), None)
            if first is None:
                return
            names = first.schema.names
            name = choose_column({one: column_texts(first, one) for one in names}, column, source)
            others = [one for one in names if one != name]
            for rows in file.iter_batches(BLOCK_SIZE * len(first) // (first.nbytes + 50_000) + 1):
                texts = [text or "" for text in column_texts(rows, name)]
                yield from table_rows(
                    source, texts, Metadata(others.copy, partial(column_texts, rows))
                )
        except (arrow.ArrowException, OSError, UnicodeError) as error:
            raise InputError(f"{source} is not a whole Parquet file: {error}") from None


def seekable_copy(stream: BinaryIO, path: str, stack: ExitStack) -> BinaryIO:
    """Parquet's index is at its end, so a pipe, a URL or an archive is first copied to disk."""
    if os.path.isfile(path):
        file = stack.enter_context(open(path, "rb"))  # noqa: SIM115
        if file.read(4) == b"PAR1":
            return file
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return copy


def column_texts(rows: Any, name: str) -> list[str | None]:
    values = rows.column(rows.schema.names.index(name)).to_pylist()
    return [value if type(value) is str else _as_text(value) for value in values]


def _as_text(value: object) -> str | None:
    if isinstance(value, bytes):  # Some writers do not mark strings as such.
        try:
            return value.decode()
        except UnicodeDecodeError:
            return None
    return field_text(value)
