"""Sharing the reading of files among a cluster's workers, with results in the order of the text."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby
from typing import NamedTuple, TypeVar

from nextgram.runtime.chunked import Part
from nextgram.runtime.cluster import keep, recall
from nextgram.runtime.spill import Spill
from nextgram.runtime.workspace import Workspace
from nextgram.sources import Sources
from nextgram.sources.documents import Documents
from nextgram.sources.ledger import Ledger
from nextgram.sources.streams import is_url
from nextgram.text.batches import Batch

Result = TypeVar("Result")
SHARE_BYTES = 16 << 20


class _Share(NamedTuple):
    """Every `of`th batch of some files. Finding batches costs far less than working on them."""

    group: int
    sources: Sources
    number: int
    of: int


def workers_can_read(sources: Sources, work: Workspace) -> bool:
    """Strings and pipes exist only in the calling process."""
    reachable = all(os.path.isfile(file) or is_url(file) for file in sources.files)
    return work.runner is not None and sources.text is None and reachable


def on_workers(
    function: Callable[[Iterable[Batch]], Iterable[Result]],
    batching: Callable[[Iterable[Documents]], Iterable[Batch]],
    sources: Sources,
    work: Workspace,
) -> Iterator[Result]:
    """`function(batching(sources))`, where each call gets batches that hold whole sentences."""
    shares = list(_shares(sources, work.workers))
    done = work.map("Reading", partial(_read_share, function, batching, work.store), shares)
    numbered = []
    ledger = Ledger()  # A worker's warnings would stay in its own process.
    for share, (results, notes) in zip(shares, done, strict=True):
        numbered += [((share.group, run), part) for run, part in results]
        if share.number == 0:
            ledger.update(notes)
    sources.report(ledger)
    for _, part in sorted(numbered, key=lambda pair: pair[0]):
        yield recall(part)


def _shares(sources: Sources, workers: int) -> Iterator[_Share]:
    files = [os.path.abspath(file) if os.path.isfile(file) else file for file in sources.files]
    sizes = [os.path.getsize(file) if os.path.isfile(file) else SHARE_BYTES for file in files]
    fair = max(sum(sizes) // workers, SHARE_BYTES)
    # Small files go together, and one of more than a worker's fair share goes to several.
    rows = zip(files, sizes, accumulate(sizes), strict=True)
    for group, members in groupby(rows, lambda row: row[2] // SHARE_BYTES):
        paths, lengths, _ = zip(*members, strict=True)
        part = replace(sources, paths=paths)
        count = max(round(sum(lengths) / fair), 1)
        yield from (_Share(group, part, number, count) for number in range(count))


def _read_share(
    function: Callable[[Iterable[Batch]], Iterable[object]],
    batching: Callable[[Iterable[Documents]], Iterable[Batch]],
    store: Spill,
    share: _Share,
) -> tuple[list[tuple[int, Part]], Ledger]:
    results, ledger = [], Ledger()
    batches = batching(share.sources.read(ledger))
    for run, members in groupby(_numbered(batches), lambda pair: pair[0]):
        if run % share.of == share.number:
            results += [(run, keep(store, one)) for one in function(batch for _, batch in members)]
    return results, ledger


def _numbered(batches: Iterable[Batch]) -> Iterator[tuple[int, Batch]]:
    """The batches of one very long sentence get the same number."""
    run = 0
    for batch in batches:
        run += not batch.rejoins
        yield run, batch
