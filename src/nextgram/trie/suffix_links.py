"""Suffix links: for each n-gram, the node of the same n-gram without its first token.

Links lead all over the level below. So every stage that follows them takes that level a block at
a time, as large as the memory budget allows, and streams the level above past it.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from nextgram.arrays import Array, Span, cut, index_type
from nextgram.jit import address_of, kernel, prefetch, signed, unsigned
from nextgram.runtime.chunked import Block, Chunked, Part
from nextgram.runtime.spill import Spill
from nextgram.runtime.workspace import Workspace
from nextgram.text.encoded import add_counts
from nextgram.trie.chunked import ChunkedLevel
from nextgram.trie.columns import Column
from nextgram.trie.search import MISSING, search_together, searchable

Result = TypeVar("Result")
Step = Callable[[Span, Array | None], Array]
"""Fills in, for one span, the values that lie in one block; it is given those found so far."""


def link_level(
    lower: ChunkedLevel,
    level: ChunkedLevel,
    context_links: Chunked | None,
    work: Workspace,
    whole: bool = False,
) -> Chunked:
    """The links of `level` into `lower`, the level below, given the links of `lower` itself.

    The suffix of `h w` is the child `w` of the suffix of `h`. Where it is absent: `MISSING`.
    `whole` promises that none is, which spares many searches.
    """
    if context_links is None:
        return level.words  # The suffix of a bigram is its last word.
    dtype = index_type(len(lower))
    steps = (
        partial(
            _link_span,
            level,
            context_links,
            dtype,
            whole,
            Block(lower.starts, first, last + 1),
            words,
        )
        for first, last, words in _family_blocks(lower, work.block_bytes)
    )
    keep = partial(_keep, work.store)
    return Chunked(over_blocks("Linking", list(steps), keep, level.spans(), work), dtype)


def gathering(values: Chunked, links: Chunked, level: ChunkedLevel, work: Workspace) -> list[Step]:
    """Steps for `over_blocks` that give `values[links]` for the children of each span."""
    blocks = cut(max(len(values), 1), work.block_bytes // values.dtype.itemsize)
    return [
        partial(_gather_span, level, links, Block(values, start, min(stop, len(values))))
        for start, stop in blocks
    ]


def over_blocks(
    stage: str,
    steps: Sequence[Step],
    finish: Callable[[Span, Array], Result],
    spans: list[Span],
    work: Workspace,
) -> list[Result]:
    """Run each step over all spans, and `finish` on the complete values of each."""
    steps, so_far = list(steps), list[Part | None]([None] * len(spans))
    while True:
        step = steps.pop(0)  # Dropping a step frees its block.
        then = partial(_keep, work.store) if steps else finish
        results = work.map(
            stage, partial(_run_step, step, then), list(zip(spans, so_far, strict=True))
        )
        Chunked([part for part in so_far if part], np.int32).discard()
        if not steps:
            return results  # type: ignore[return-value]
        so_far = results  # type: ignore[assignment]


def _run_step(
    step: Step, then: Callable[[Span, Array], Result], task: tuple[Span, Part | None]
) -> Result:
    span, so_far = task
    return then(span, step(span, None if so_far is None else so_far.read().copy()))


def _keep(store: Spill, _span: Span, values: Array) -> Part:
    return store.put(values)


def _family_blocks(level: ChunkedLevel, budget: int) -> list[tuple[int, int, Block]]:
    """Ranges of contexts whose starts and children fit in `budget` bytes, with those children."""
    bounds = [0, *(stop for _, stop in level.spans())]
    if level.starts.dtype.itemsize * level.contexts + 4 * len(level) <= budget:
        bounds = [0, level.contexts]
    children = [level.starts[bound] for bound in bounds]
    sizes = [level.starts.dtype.itemsize * a + 4 * b for a, b in zip(bounds, children, strict=True)]
    blocks, first = [], 0
    for last in range(1, len(bounds)):
        if last + 1 == len(bounds) or sizes[last + 1] - sizes[first] > budget:
            words = Block(level.words, children[first], children[last], _searchable)
            blocks.append((bounds[first], bounds[last], words))
            first = last
    return blocks


def _searchable(words: Array) -> Column:
    return searchable(Column.over(words))


def _link_span(
    level: ChunkedLevel,
    context_links: Chunked,
    dtype: np.dtype[np.integer],
    whole: bool,
    lower_starts: Block,
    lower_words: Block,
    span: Span,
    links: Array | None,
) -> Array:
    starts, first, last = level.families(span)
    links = np.full(last - first, MISSING, dtype) if links is None else links
    suffixes = context_links.read(*span) - lower_starts.start
    lower = lower_starts.read(), lower_words.read().records()
    _link(starts, level.words.read(first, last), suffixes, *lower, whole, links)
    return links


@kernel
def _link(
    starts: Array,
    words: Array,
    suffixes: Array,
    lower_starts: Array,
    lower: Array,
    whole: bool,
    links: Array,
) -> None:
    """For each child `w` of context `h`, set `links` to the child `w` of `suffixes[h]`, if any.

    `lower_starts` and the column `lower[0]` are a block of the level below. In `trie.trie`'s
    example, the context `ab` has the suffix `b`, whose children are nodes 2 to 3; so `aba` links
    to node 2, `ba`.
    """
    batch, ahead, base = 256, 24, lower_starts[0]
    owners = np.zeros(len(words) + 1, np.int32)  # Each child's context, found without branches.
    for context in range(1, len(suffixes)):
        owners[unsigned(starts[context])] += 1
    for child in range(unsigned(len(words))):
        owners[child + unsigned(1)] += owners[child]
    searches, found = np.empty((batch + 1, 5), np.int64), np.empty(batch, np.int64)
    for first in range(0, len(words), batch):
        size, count = min(batch, len(words) - first), unsigned(0)
        for i in range(unsigned(size)):
            child = unsigned(first) + i
            later = unsigned(owners[unsigned(min(signed(child) + ahead, len(words) - 1))])
            prefetch(address_of(lower_starts) + lower_starts.itemsize * suffixes[later])
            context = unsigned(owners[child])
            suffix, low, high = unsigned(suffixes[context]), 0, 0
            if suffix < unsigned(len(lower_starts) - 1):
                low, high = lower_starts[suffix] - base, lower_starts[suffix + unsigned(1)] - base
            if whole:  # The siblings before and after it need room too.
                low += signed(child) - starts[context]
                high -= starts[context + unsigned(1)] - signed(child) - 1
            found[i] = low if high > low else MISSING
            searches[count, 0], searches[count, 1] = low, high
            searches[count, 2], searches[count, 3] = words[child], i
            count += unsigned(high - low > whole)
        search_together(lower[0], searches, signed(count), found)
        for i in range(unsigned(size)):
            if found[i] != MISSING:
                links[unsigned(first) + i] = base + found[i]


def _gather_span(
    level: ChunkedLevel, links: Chunked, block: Block, span: Span, out: Array | None
) -> Array:
    nodes = links.read(level.starts[span[0]], level.starts[span[1]])
    out = np.zeros(len(nodes), block.chunked.dtype) if out is None else out
    _gather(block.read(), block.start, nodes, out)
    return out


@kernel
def _gather(values: Array, first: int, nodes: Array, out: Array) -> None:
    """`out = values[nodes - first]`, where that is in range."""
    for i in range(len(nodes)):
        prefetch(
            address_of(values) + values.itemsize * (nodes[min(i + 32, len(nodes) - 1)] - first)
        )
        if 0 <= nodes[i] - first < len(values):
            out[i] = values[nodes[i] - first]


def incoming(links: Chunked, span: Span, weights: Chunked | None = None) -> Array:
    """For a range of the lower level: how many links lead to each node, or their total weight."""
    totals = np.zeros(span[1] - span[0] + 1, np.int32 if weights is None else weights.dtype)
    for start, stop in links.spans():
        if weights is None:
            add_counts(links.read(start, stop), span[0], totals)
        else:
            _add_weights(links.read(start, stop), weights.read(start, stop), span[0], totals)
    return totals[:-1]


@kernel
def _add_weights(nodes: Array, weights: Array, first: int, totals: Array) -> None:
    """`add_counts`, with a weight for each node."""
    for i in range(len(nodes)):
        totals[min(unsigned(nodes[i] - first), unsigned(len(totals) - 1))] += weights[i]
