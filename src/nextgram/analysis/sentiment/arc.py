"""The rise and fall of sentiment along a book, and the words that drive each point."""

from functools import cache
from typing import Any, NamedTuple, Unpack

import numpy as np

from nextgram.analysis.sentiment.lexicon import Lexicon, Mentions
from nextgram.arguments import with_keywords
from nextgram.arrays import Array
from nextgram.charts import BLUE, HEIGHT, RED, WIDTH, Drawable, Spec, field
from nextgram.errors import whole_number
from nextgram.files import PathLike
from nextgram.index.collection import Collection
from nextgram.index.index import Index, collection_of
from nextgram.index.options import CorpusOptions, read_collection
from nextgram.index.sections import Division, Label, Outline, section_axis, setting_scale
from nextgram.results import Rows

_DRIVERS = 5

_default_lexicon = cache(Lexicon)


class ArcPoint(NamedTuple):
    section: Label
    words: int
    positive: int
    negative: int
    score: float
    """The sum of the valences in a hundred words."""
    smoothed: float
    lifted_by: str
    """The positive words that it has most in excess of the book's own rate."""
    lowered_by: str


class Arc(Rows[ArcPoint], Drawable):
    by = "chapter"

    @property
    def mean(self) -> float:
        return sum(one.score * one.words for one in self) / max(sum(one.words for one in self), 1)

    @property
    def extent(self) -> tuple[float, float]:
        """The lowest and the highest score on a chart."""
        scores = [self.mean, *(point.score for point in setting_scale(self))]
        return min(scores), max(scores)

    def _drawing(self) -> Spec:
        mean = self.mean
        rows = [
            point._asdict()
            | {"mean": mean, "mood": "brighter" if point.score >= mean else "darker"}
            for point in self
        ]
        moods = {"domain": ["brighter", "darker"], "range": [BLUE, RED]}
        scale = {"domain": list(self.extent), "nice": True, "clamp": True, "zero": False}
        height = field("score", title="Valence per 100 words", scale=scale)
        details = [field(name, "nominal") for name in ("section", "lifted_by", "lowered_by")]
        bars = {
            "mark": {"type": "bar", "opacity": 0.75},
            "encoding": {
                "y": height,
                "y2": {"field": "mean"},
                "color": field("mood", "nominal", scale=moods, title="Than the whole"),
                "tooltip": [*details, field("score", format=".2f")],
            },
        }
        line = {
            "mark": {"type": "line", "color": "#555d68", "interpolate": "monotone"},
            "encoding": {"y": field("smoothed")},
        }
        smoothed = any(point.score != point.smoothed for point in self)
        return {
            "title": f"Sentiment by {self.by}",
            "data": {"values": rows},
            "width": WIDTH,
            "height": HEIGHT,
            "encoding": {"x": section_axis(self.by, [one.section for one in self], to_scale=False)},
            "layer": [bars, line] if smoothed else [bars],
        }


@with_keywords(read_collection)
def sentiment_arc(
    *sources: PathLike | Index,
    by: str | None = None,
    window: int | None = None,
    smooth: int | None = None,
    lexicon: Lexicon | PathLike | None = None,
    date: str | None = None,
    date_format: str | None = None,
    **options: Unpack[CorpusOptions],
) -> Arc:
    """The sentiment of each section of files, of `text=` or of an `Index`.

    by, window, date, date_format: as for `Index.trends`. A book goes by chapter if it has any.
    lexicon: a `Lexicon` or its file; by default, VADER's English one.
    smooth: the neighbours on either side that `smoothed` pools; by default, one in 20 points.
    """
    division = {"by": by, "window": window, "date": date, "date_format": date_format}
    if not isinstance(lexicon, Lexicon):
        lexicon = _default_lexicon() if lexicon is None else Lexicon.load(lexicon)
    return arc_of(collection_of(sources, options), lexicon, smooth, **division)


def arc_of(
    collection: Collection, lexicon: Lexicon, smooth: int | None = None, **division: Any
) -> Arc:
    sections = Division(**division).apply(Outline(collection))
    size = len(sections.labels)
    found = lexicon.find(collection, ignored=_names(collection) & ~lexicon.capitalised(collection))
    owners = sections.of_positions(found.positions)
    words = sections.totals(collection.words_between(sections.bounds))
    sums, filled = np.bincount(owners, found.values, size), np.flatnonzero(words)
    reach = (len(filled) + 10) // 20 if smooth is None else whole_number("smooth", smooth, 0)
    scores = 100 * sums[filled] / words[filled]
    pooled = 100 * sections.pooled(sums, filled, reach) / sections.pooled(words, filled, reach)
    columns = (
        words[filled],
        np.bincount(owners[found.values > 0], minlength=size)[filled],
        np.bincount(owners[found.values < 0], minlength=size)[filled],
        scores,
        pooled,
        *(_drivers(lexicon, found, owners, words, sign)[filled] for sign in (1, -1)),
    )
    labels = [sections.labels[section] for section in filled.tolist()]
    return Arc.of(map(ArcPoint, labels, *(column.tolist() for column in columns)), by=sections.by)


def _names(collection: Collection) -> Array:
    """For each id, whether it is a name, as Miss or Grace: mostly a capital within a sentence."""
    ids, (lowered, lowered_ids, _) = collection.ids, collection.folded
    tokens = collection.vocabulary.tokens
    small, titled = (np.array(list(map(test, tokens))) for test in (str.islower, str.istitle))
    within = np.bincount(ids[1:][small[ids[:-1]]], minlength=len(tokens))
    in_any_case = np.bincount(lowered_ids, within, len(lowered))[lowered_ids]
    names: Array = titled & (within >= 3) & (2 * within > in_any_case)
    return names


def _drivers(lexicon: Lexicon, found: Mentions, owners: Array, words: Array, sign: int) -> Array:
    """For each section, the entries that pull it furthest one way, beyond their usual pull."""
    own = sign * found.values > 0
    terms, pulls = (2 * found.entries + found.negated)[own], sign * found.values[own]
    cells, inverse = np.unique(owners[own] << 32 | terms, return_inverse=True)
    sections, cell_terms = cells >> 32, cells & 0xFFFFFFFF
    excess = np.bincount(inverse, pulls).astype(float)
    if np.count_nonzero(words) > 1:
        excess -= np.bincount(terms, pulls)[cell_terms] * words[sections] / words.sum()
    order = np.lexsort((-excess, sections))
    best = order[np.arange(len(order)) - sections.searchsorted(sections) < _DRIVERS]
    best = best[excess[best] > 0]
    listed: list[list[str]] = [[] for _ in words]
    for section, term in zip(sections[best].tolist(), cell_terms[best].tolist(), strict=True):
        listed[section].append("not " * (term & 1) + lexicon.entries[term >> 1])
    return np.array([", ".join(entries) for entries in listed], object)
