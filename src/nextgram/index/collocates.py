"""Collocates: the words that stand near a phrase more often than chance would have it.

The counts are Evert's for surface co-occurrence: a word in two windows counts once.
"""

from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from nextgram.arrays import Array
from nextgram.charts import BLUE, RED, Drawable, Spec, bar_chart, field
from nextgram.errors import InputError, one_of, option, whole_number
from nextgram.index.association import log_likelihood
from nextgram.index.collection import Collection
from nextgram.index.counts import MEASURE_TITLES, PMI_MIN_COUNT, NgramFilter, row_limit, top_indexes
from nextgram.index.phrases import Matches
from nextgram.results import Rows

CollocateRank: TypeAlias = Literal["likelihood", "pmi", "logdice"]
Window: TypeAlias = int | tuple[int, int]
MAX_WINDOW = 100
_LEFT, _RIGHT, _NODE = 1, 2, 3


class Collocate(NamedTuple):
    token: str
    count: int  # type: ignore[assignment]
    """How often it is in a window: `left` plus `right`."""
    left: int
    right: int
    frequency: int
    """How often the corpus has it, outside the phrase."""
    score: float


class Collocates(Rows[Collocate], Drawable):
    phrase = ""
    rank: CollocateRank = "likelihood"
    total = 0
    """How many rows `k=None` gives."""

    def _drawing(self) -> Spec:
        rows = [
            row._asdict() | {"side": "left" if row.left > row.right else "right"} for row in self
        ]
        title = f"Words near “{self.phrase}”"
        chart = bar_chart(title, rows, "token", "score", MEASURE_TITLES[self.rank])
        sides = {"domain": ["left", "right"], "range": [RED, BLUE]}
        chart["encoding"]["color"] = field("side", "nominal", title="Mostly on the", scale=sides)
        return chart


def collocates(
    collection: Collection,
    found: Matches,
    window: Window,
    wanted: NgramFilter,
    k: int | None,
    rank: CollocateRank,
) -> Collocates:
    one_of("rank", rank, get_args(CollocateRank))
    pair = window if isinstance(window, tuple | list) and len(window) == 2 else (window, window)
    reaches = [whole_number("window", reach, 0, MAX_WINDOW) for reach in pair]
    if not any(reaches):
        raise InputError(f"{option('window')} must reach at least one word")
    sides = _sides(collection, found, *reaches)
    marked = np.flatnonzero(sides)
    ids, sides = collection.ids[collection.word_positions[marked]], sides[marked]
    size = len(collection.vocabulary)
    columns = [np.bincount(ids[sides == side], minlength=size) for side in (_LEFT, _RIGHT, _NODE)]
    columns[2] = (collection.frequencies - columns[2]) * collection.is_word
    if wanted.ignore_case:
        columns = [np.bincount(collection.folded.ids, one).astype(np.int64) for one in columns]
    left, right, frequencies = columns
    counts, least = left + right, wanted.min_count or (PMI_MIN_COUNT if rank == "pmi" else 1)
    ids = np.flatnonzero((counts >= least) & wanted.allowed(collection))
    both, alone, near, total = counts[ids], frequencies[ids], counts.sum(), frequencies.sum()
    if rank == "likelihood":
        scores = log_likelihood(both, float(near), alone, float(total))
    elif rank == "pmi":
        scores = np.log2(both * total / (near * alone))
    else:  # Rychlý's logDice.
        scores = 14 + np.log2(2 * both / (len(found.positions) + alone))
    best = top_indexes(scores, row_limit(k))
    tokens = map(collection.spelled(wanted.ignore_case).__getitem__, ids[best].tolist())
    values = (one[ids[best]].tolist() for one in (counts, left, right, frequencies))
    rows = map(Collocate, tokens, *values, scores[best].tolist())
    return Collocates.of(rows, rank=rank, total=len(ids))


def _sides(collection: Collection, found: Matches, left: int, right: int) -> Array:
    """For each word of the corpus, its side of the nearest match in its sentence; 0 if too far."""
    words, ends = collection.word_positions, collection.sentence_ends
    stops = found.positions + found.lengths
    first, stop = words.searchsorted(found.positions), words.searchsorted(stops)
    before = ends.searchsorted(found.positions) - 1
    low = words.searchsorted(ends[before] * (before >= 0))
    high = words.searchsorted(ends[ends.searchsorted(stops - 1)])
    sides = np.zeros(len(words), np.int8)
    for distance in range(max(left, right), 0, -1):
        if distance <= left:
            sides[(first - distance)[first - distance >= low]] = _LEFT
        if distance <= right:
            sides[(stop + distance - 1)[stop + distance <= high]] = _RIGHT
    for step in range(int((stop - first).max(initial=0))):
        sides[(first + step)[first + step < stop]] = _NODE
    return sides
