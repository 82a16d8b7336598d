"""An n-gram viewer: how often phrases occur in each section of a corpus."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.charts import HEIGHT, WIDTH, Drawable, Spec, field
from nextgram.errors import InputError
from nextgram.index.counts import speller, top_indexes
from nextgram.index.phrases import WILDCARD, Phrases
from nextgram.index.sections import Label, Sections, section_axis

MAX_POINTS = 5_000_000
_IN_ORDER = ("decade", "year", "month", "day", "document", "chapter", "window")


class TrendPoint(NamedTuple):
    phrase: str
    section: Label
    count: int  # type: ignore[assignment]
    words: int
    per_million: float
    """Occurrences in a million words, after smoothing."""


class Trends(list[TrendPoint], Drawable):
    by = "document"

    def _drawing(self) -> Spec:
        labels = list(dict.fromkeys(point.section for point in self))
        ordered = self.by in _IN_ORDER or all(isinstance(label, int) for label in labels)
        lines = len(labels) > 12 or (ordered and len(labels) > 2)
        phrases = len(self) // max(len(labels), 1)
        colours = {"scheme": "tableau10" if phrases <= 10 else "tableau20"}
        dots = {"size": 22 if len(labels) <= 80 else 0}
        mark = {"type": "line", "point": dots, "strokeJoin": "round"} if lines else {"type": "bar"}
        return {
            "title": f"Frequency by {self.by}",
            "data": {"values": [point._asdict() for point in self]},
            "width": WIDTH,
            "height": HEIGHT,
            "mark": mark | {"tooltip": {"content": "data"}},
            "encoding": {
                "x": section_axis(self.by, labels, to_scale=lines),
                "y": field("per_million", title="Per million words", axis={"tickCount": 6}),
                "color": field("phrase", "nominal", sort=None, title=None, scale=colours),
                **({} if lines else {"xOffset": field("phrase", "nominal", sort=None)}),
            },
        }


def trends(
    finder: Phrases,
    phrases: Iterable[str],
    sections: Sections,
    smooth: int,
    ignore_case: bool,
    k: int,
) -> Trends:
    words = sections.totals(finder.collection.words_between(sections.bounds))
    filled = np.flatnonzero(words)
    labels, words = [sections.labels[i] for i in filled.tolist()], words[filled]
    lines = dict(line for phrase in phrases for line in _lines(finder, phrase, ignore_case, k))
    if len(lines) * len(labels) > MAX_POINTS:
        raise InputError(f"that is more than {MAX_POINTS:,} points; take fewer phrases or sections")
    points = Trends()
    points.by = sections.by
    for name, positions in lines.items():
        counts = sections.count(positions)[filled]
        rates = 1e6 * moving_sums(counts, smooth) / moving_sums(words, smooth)
        rows = zip(labels, counts.tolist(), words.tolist(), rates.tolist(), strict=True)
        points += [TrendPoint(name, *row) for row in rows]
    return points


def moving_sums(values: Array, reach: int) -> Array:
    """Each value plus up to `reach` neighbours on either side."""
    running, at = np.concatenate([[0], np.cumsum(values)]), np.arange(len(values))
    reach = min(reach, len(values))
    sums: Array = (
        running[np.minimum(at + reach + 1, len(values))] - running[np.maximum(at - reach, 0)]
    )
    return sums


def _lines(finder: Phrases, phrase: str, ignore_case: bool, k: int) -> Iterator[tuple[str, Array]]:
    """A phrase and its positions; for one with a wildcard, its `k` commonest fillings."""
    found = finder.find(phrase, ignore_case, wildcards=True)
    positions, length = found[0]
    if WILDCARD not in phrase or not len(positions):
        yield phrase, np.sort(np.concatenate([matches.positions for matches in found]))
        return
    collection = finder.collection
    vocabulary, ngrams = (
        collection.vocabulary,
        collection.ids[positions[:, None] + np.arange(length)],
    )
    if ignore_case:
        vocabulary, ngrams = collection.lowered[0], collection.lowered[1][ngrams]
    kinds = np.zeros(len(positions), np.int64)
    for column in ngrams.T:
        if column.min() < column.max():
            kinds = np.unique(kinds << 32 | column, return_inverse=True)[1]
    spell = speller(collection, vocabulary)
    for kind in top_indexes(np.bincount(kinds), k).tolist():
        rows = np.flatnonzero(kinds == kind)
        yield spell(ngrams[rows[0]].tolist()), positions[rows]
