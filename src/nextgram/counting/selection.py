"""Dropping n-grams from a trie."""

from functools import partial

import numpy as np

from nextgram.counting.trie import Level
from nextgram.work.store import Store
from nextgram.work.strand import Part, Span, Strand
from nextgram.work.workspace import Workspace


def select(levels: list[Level], masks: list[Strand], work: Workspace) -> list[Level]:
    """Keep the n-grams whose mask is true.

    The prefix and the suffix of a kept n-gram must be kept too, and of level 0 only a tail may go.
    """
    selected = []
    context_mask = Strand.of(np.ones(1, np.bool_))
    for level, mask in zip(levels, masks, strict=True):
        task = partial(_select_span, level, context_mask, mask, work.store)
        results = work.map("Pruning", task, level.spans())
        starts, total = [], 0
        for result in results:
            starts.append(result["starts"].shifted(total))
            total += len(result["words"])
        starts.append(Part.of(np.array([total], level.starts.dtype)))
        columns = {
            name: Strand([result[name] for result in results], column.dtype)
            for name, column in vars(level).items()
            if column is not None
        }
        selected.append(Level(**columns | {"starts": Strand(starts, level.starts.dtype)}))
        context_mask = mask
    return selected


def _select_span(
    level: Level, context_mask: Strand, mask: Strand, store: Store, span: Span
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
