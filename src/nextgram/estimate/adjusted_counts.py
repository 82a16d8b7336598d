"""The counts that smoothing works from, which for two methods are not the raw ones."""

from functools import partial

import numpy as np

from nextgram.arrays import SPAN_LENGTH, Span, cut
from nextgram.runtime.chunked import Chunked, Part
from nextgram.runtime.spill import Spill
from nextgram.runtime.workspace import Workspace
from nextgram.text.vocabulary import BOS
from nextgram.trie.chunked import ChunkedLevel
from nextgram.trie.suffix_links import incoming


def sentence_openings(levels: list[ChunkedLevel]) -> list[Span]:
    """At each level, the range of the n-grams that begin with `<s>`."""
    spans = [(BOS, BOS + 1)]
    for level in levels[1:]:
        spans.append((level.starts[spans[-1][0]], level.starts[spans[-1][1]]))
    return spans


def continuation_counts(
    counts: Chunked, links: Chunked, longer_counts: Chunked | None, openings: Span, work: Workspace
) -> Chunked:
    """Kneser-Ney's adjusted count: how many different tokens come before each n-gram.

    Nothing comes before `<s>`, so its n-grams keep their raw counts. An n-gram may also have
    occurrences that no longer one covers, as at the start of a sequence with no markers or below
    a count file's cutoff. Given `longer_counts`, those count as one more predecessor.
    """
    affordable = work.task_bytes // (2 * counts.dtype.itemsize)
    size = min(max(-(-len(counts) // work.workers), SPAN_LENGTH), affordable)
    task = partial(_predecessors, counts, links, longer_counts, openings, work.store)
    return Chunked(work.map("Adjusting counts", task, cut(len(counts), size)), counts.dtype)


def _predecessors(
    counts: Chunked,
    links: Chunked,
    longer_counts: Chunked | None,
    openings: Span,
    store: Spill,
    span: Span,
) -> Part:
    adjusted = incoming(links, span).astype(counts.dtype, copy=False)
    if longer_counts is not None:
        covered = incoming(links, span, longer_counts)
        for start, stop in cut(len(adjusted)):
            raw = counts.read(span[0] + start, span[0] + stop)
            adjusted[start:stop] += raw > covered[start:stop]
    start, stop = max(openings[0], span[0]), min(openings[1], span[1])
    if start < stop:
        adjusted[start - span[0] : stop - span[0]] = counts.read(start, stop)
    return store.put(adjusted)


def only_openings(counts: Chunked, openings: Span) -> Chunked:
    """Zero for all but the n-grams that begin with `<s>`.

    Textbook add-k knows only whole contexts, so the other lower levels come out uniform.
    """
    zeros = Part.of(np.broadcast_to(np.zeros(1, counts.dtype), len(counts)))
    kept = Part.of(counts.read(*openings))
    return Chunked(
        [zeros.slice(0, openings[0]), kept, zeros.slice(openings[1], len(counts))], counts.dtype
    )


def count_of_counts(counts: Chunked, work: Workspace) -> list[int]:
    """How many n-grams have a count of 1, 2, 3 and 4."""
    tallies = work.map(
        "Discounting", partial(_tally_span, counts), cut(len(counts), 4 * SPAN_LENGTH)
    )
    return [sum(tally[k] for tally in tallies) for k in range(4)]


def _tally_span(counts: Chunked, span: Span) -> list[int]:
    values = counts.read(*span)
    return [int(np.count_nonzero(values == k)) for k in (1, 2, 3, 4)]
