"""Scoring a stream of records, and writing those that pass."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any, TextIO, Unpack

import numpy as np

from nextgram.arguments import with_keywords
from nextgram.arrays import Array
from nextgram.backoff.score import BATCH_SIZE
from nextgram.compression import compress, split_name
from nextgram.errors import InputError, InputTypeError, option, real_number, require
from nextgram.evaluate.records import Block, ParquetRows, read_blocks
from nextgram.files import PathLike, check_output, write_output
from nextgram.model.load import as_model
from nextgram.model.model import Model
from nextgram.sources import Reading, Sources
from nextgram.sources.documents import Documents, from_strings
from nextgram.sources.formats import SUFFIXES, Format, suffix_of

Writer = Callable[[Block, Array, str, Array], object]
"""Takes a block, the rows to keep, the name of the new field and its value for each."""


@dataclass(frozen=True)
class Filtered:
    records: int
    kept: int


@with_keywords(Sources)
def filter_records(
    model: Model | PathLike,
    *paths: PathLike,
    output: PathLike | TextIO,
    max_perplexity: float | None = None,
    field: str = "perplexity",
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Filtered:
    """Copy records or rows to `output`, each with its perplexity in a new `field`.

    output: an open text file or a path. It gets JSON Lines, or Parquet if it is named so.
    max_perplexity: keep only the records at or under this. Lines of plain text are filtered too.
    The other options are as for `train`.
    """
    limit = max_perplexity
    if limit not in (None, np.inf):
        limit = real_number("max_perplexity", limit, 0, above=True)
    if not isinstance(field, str):
        raise InputTypeError(f"{option('field')} must be a name, not {field!r:.40}")
    sources = Sources(paths, **reading)
    if isinstance(output, str | os.PathLike):
        check_output(output, "records", sources.files)
    elif not hasattr(output, "write"):
        raise InputTypeError(f"output must name a file or be an open one, not {output!r:.40}")
    model = as_model(model)
    records = passed = 0
    with ExitStack() as stack:
        write = _writer(output, stack)
        for block, perplexities in _scored(read_blocks(sources, field), model, threads):
            rows = np.arange(len(perplexities))
            kept = rows if limit is None else rows[perplexities <= limit]
            write(block, kept, field, perplexities[kept])
            records, passed = records + len(rows), passed + len(kept)
    return Filtered(records, passed)


def _scored(
    blocks: Iterable[Block], model: Model, threads: int | None
) -> Iterator[tuple[Block, Array]]:
    """Each block with its perplexities. The scorer reads ahead, and cuts its rows elsewhere."""
    waiting: deque[Block] = deque()

    def documents() -> Iterator[Documents]:
        for block in blocks:
            waiting.append(block)
            yield from from_strings(model.rules.texts_of(block.documents).texts, size=BATCH_SIZE)

    ready = np.empty(0)
    for scores in model.score_documents(documents(), threads=threads):
        ready = np.concatenate([ready, scores.perplexities])
        while waiting and (size := len(waiting[0].documents.texts)) <= len(ready):
            yield waiting.popleft(), ready[:size]
            ready = ready[size:]
    yield from ((block, ready) for block in waiting)  # Blocks with no rows.


def _writer(output: PathLike | TextIO, stack: ExitStack) -> Writer:
    if not isinstance(output, str | os.PathLike):
        return lambda block, *rest: output.write(block.as_text(*rest))
    format = SUFFIXES.get(suffix_of(os.fspath(output)))
    if format not in (None, Format.TEXT, Format.MARKDOWN, Format.JSON, Format.PARQUET):
        raise InputError(f"records are written as JSON Lines or Parquet, so not as {output}")
    file, compression = stack.enter_context(write_output(output, "records")), split_name(output)[1]
    if format is Format.PARQUET:
        return partial(_write_parquet, file, stack, [])
    return lambda block, *rest: file.write(compress(block.as_text(*rest).encode(), compression))


def _write_parquet(
    file: Any, stack: ExitStack, opened: list[Any], block: Block, *rest: Any
) -> None:
    """`opened` gets the Parquet writer, once the first block has shown the columns."""
    if not isinstance(block, ParquetRows):
        raise InputError("only Parquet input can be written as Parquet; name the output .jsonl")
    batch = block.as_batch(*rest)
    if not opened:
        parquet = require("pyarrow.parquet", "writing Parquet", "pyarrow")
        opened.append(stack.enter_context(parquet.ParquetWriter(file, batch.schema)))
    if not batch.schema.equals(opened[0].schema):
        raise InputError("the Parquet files have different columns; filter them one at a time")
    if len(batch):
        opened[0].write_batch(batch)
