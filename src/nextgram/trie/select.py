"""Dropping n-grams from a trie."""

from functools import partial

import numpy as np

from nextgram.arrays import Span
from nextgram.runtime.chunked import Chunked, Part
from nextgram.runtime.spill import Spill
from nextgram.runtime.workspace import Workspace
from nextgram.trie.chunked import ChunkedLevel


def select(levels: list[ChunkedLevel], masks: list[Chunked], work: Workspace) -> list[ChunkedLevel]:
    """Keep the n-grams whose mask is true.

    The prefix and the suffix of a kept n-gram must be kept too. The words keep their ids.
    """
    selected = []
    context_mask = Chunked.of(np.ones(1, np.bool_))
    for level, mask in zip(levels, masks, strict=True):
        task = partial(_select_span, level, context_mask, mask, work.store)
        results = work.map("Pruning", task, level.spans())
        starts, total = [], 0
        for result in results:
            starts.append(result["starts"].shifted(total))
            total += len(result["words"])
        starts.append(Part.of(np.array([total], level.starts.dtype)))
        columns = {
            name: Chunked([result[name] for result in results], column.dtype)
            for name, column in vars(level).items()
            if column is not None
        }
        selected.append(ChunkedLevel(**columns | {"starts": Chunked(starts, level.starts.dtype)}))
        context_mask = mask
    return selected


def _select_span(
    level: ChunkedLevel, context_mask: Chunked, mask: Chunked, store: Spill, span: Span
) -> dict[str, Part]:
    starts, first, last = level.families(span)
    contexts, children = context_mask.read(*span), mask.read(first, last)
    kept_before = np.concatenate([[0], np.cumsum(children)]).astype(np.int32)
    columns = {"starts": kept_before[starts[:-1]][contexts]}
    if level.backoffs is not None:
        columns["backoffs"] = level.backoffs.read(*span)[contexts]
    for name in ("words", "counts", "log10s"):
        if (column := getattr(level, name)) is not None:
            columns[name] = column.read(first, last)[children]
    return {name: store.put(values) for name, values in columns.items()}
