"""Scoring files, here or on a cluster."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Unpack

from nextgram.arguments import with_keywords
from nextgram.arrays import Array
from nextgram.backoff.score import Scores, join_documents, score_stretch, stretches
from nextgram.errors import flag
from nextgram.files import PathLike
from nextgram.model.load import as_model
from nextgram.model.model import Model
from nextgram.runtime.workspace import workspace
from nextgram.sources import Reading, Sources
from nextgram.sources.documents import Documents, each_line
from nextgram.text.batches import Batch
from nextgram.text.rules import TextRules
from nextgram.text.shares import on_workers, workers_can_read


@with_keywords(Sources)
def score_files(
    model: Model | PathLike,
    *paths: PathLike,
    lines: bool = False,
    threads: int | None = None,
    scheduler: object = None,
    temp_dir: PathLike | None = None,
    **reading: Unpack[Reading],
) -> Scores:
    """Score whatever `train` can read: a row per document or table row, or with `lines`, per line.

    The other options are as for `train`.
    """
    sources = Sources(paths, **reading)
    model = as_model(model)
    lines = flag("lines", lines)
    blocks = stream_scores(
        model, sources, lines=lines, threads=threads, scheduler=scheduler, temp_dir=temp_dir
    )
    return Scores.joined(blocks)


def stream_scores(
    model: Model,
    sources: Sources,
    *,
    lines: bool = False,
    threads: int | None = None,
    scheduler: object = None,
    temp_dir: PathLike | None = None,
) -> Iterator[Scores]:
    """`score_files`, many rows at a time."""
    if scheduler is not None:
        with workspace(
            temp_dir=temp_dir, scheduler=scheduler, model_bytes=model.info.bytes
        ) as work:
            if workers_can_read(sources, work):
                batching = partial(_batches, model.rules, lines)
                yield from join_documents(
                    on_workers(partial(_score, model), batching, sources, work)
                )
                return
    yield from model.score_documents(_documents(sources, lines), threads=threads)


def _documents(sources: Iterable[Documents], lines: bool) -> Iterable[Documents]:
    return each_line(sources) if lines else sources


def _batches(rules: TextRules, lines: bool, sources: Iterable[Documents]) -> Iterator[Batch]:
    return rules.batches(_documents(sources, lines))


def _score(model: Model, batches: Iterable[Batch]) -> Iterator[tuple[bool, Array]]:
    for stretch in stretches(batches, model.rules.tokenizer, model.vocabulary, model.order, 1):
        yield score_stretch(model._contents.trie, model.boundaries, stretch)
