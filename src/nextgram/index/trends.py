"""An n-gram viewer: how often phrases occur in each section of a corpus."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from math import inf
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.charts import HEIGHT, WIDTH, Drawable, Spec, field
from nextgram.errors import InputError
from nextgram.index.counts import speller, top_indexes
from nextgram.index.phrases import BAR, WILDCARD, Phrases
from nextgram.index.sections import Label, Sections, section_axis, setting_scale
from nextgram.index.variants import CLITIC, ELISION, bare_word, spelled_out
from nextgram.results import Rows
from nextgram.text.encoded import Runs
from nextgram.text.vocabulary import Vocabulary

MAX_POINTS = 5_000_000
_MOST_APART = 10
_IN_ORDER = ("decade", "year", "month", "day", "document", "chapter", "window")


class TrendPoint(NamedTuple):
    phrase: str
    section: Label
    count: int  # type: ignore[assignment]
    words: int
    per_million: float
    """Occurrences in a million words, after smoothing."""


class Trends(Rows[TrendPoint], Drawable):
    by = "document"
    rest: Label | None = None
    """The section of the documents that have no date or value, if there are any."""

    @property
    def ceiling(self) -> float:
        """The highest rate on a chart."""
        return max((point.per_million for point in setting_scale(self)), default=0) or inf

    def _drawing(self) -> Spec:
        labels = list(dict.fromkeys(point.section for point in self if point.section != self.rest))
        ordered = self.by in _IN_ORDER or all(isinstance(label, int) for label in labels)
        lines = len(labels) > 12 or (ordered and len(labels) > 2)
        phrases = len({point.phrase for point in self})
        rest = [point for point in self if lines and point.section == self.rest]
        labels += [self.rest] if self.rest and not lines else []
        apart = ", ".join(
            f"{point.phrase} {point.per_million:,.0f}" for point in rest[:_MOST_APART]
        )
        colours = {"scheme": "tableau10" if phrases <= 10 else "tableau20"}
        scale = (
            {"domain": [0, self.ceiling], "nice": True, "clamp": True} if self.ceiling < inf else {}
        )
        dots = {"size": 22 if len(labels) <= 80 else 0}
        mark = {"type": "line", "point": dots, "strokeJoin": "round"} if lines else {"type": "bar"}
        return {
            "title": {
                "text": f"Frequency by {self.by}",
                "subtitle": apart and f"Not drawn {self.rest}: {apart}",
            },
            "data": {
                "values": [
                    point._asdict() for point in self if not rest or point.section != self.rest
                ]
            },
            "width": WIDTH,
            "height": HEIGHT,
            "mark": mark | {"tooltip": {"content": "data"}},
            "encoding": {
                "x": section_axis(self.by, labels, to_scale=lines),
                "y": field(
                    "per_million", title="Per million words", axis={"tickCount": 6}, scale=scale
                ),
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
    lines = dict(line for phrase in phrases for line in _lines(finder, phrase, ignore_case, k))
    if len(lines) * len(sections.labels) > MAX_POINTS:
        raise InputError(f"that is more than {MAX_POINTS:,} points; take fewer phrases or sections")
    words = sections.totals(finder.collection.words_between(sections.bounds))
    tallies = {name: sections.count(positions) for name, positions in lines.items()}
    kept = np.flatnonzero(sum(tallies.values(), words))  # A mark may stand where no word does.
    labels, sizes = (
        [sections.labels[i] for i in kept.tolist()],
        sections.pooled(words, kept, smooth),
    )
    points = Trends.of((), by=sections.by, rest=sections.labels[-1] if sections.has_rest else None)
    for name, counts in tallies.items():
        rates = 1e6 * sections.pooled(counts, kept, smooth) / np.where(sizes, sizes, np.inf)
        columns = counts[kept].tolist(), words[kept].tolist(), rates.tolist()
        points += map(TrendPoint, repeat(name), labels, *columns)
    return points


def _lines(finder: Phrases, phrase: str, ignore_case: bool, k: int) -> Iterator[tuple[str, Array]]:
    """A phrase and its positions; for a wildcard, its `k` commonest fillings.

    Alternatives are one line, wildcards or not.
    """
    positions, lengths = finder.find(phrase, ignore_case)
    if WILDCARD not in phrase or BAR in phrase or not len(positions):
        yield phrase, positions
        return
    collection, length = finder.collection, int(lengths.min())
    ngrams = collection.ids[positions[:, None] + np.arange(length)]
    ngrams = collection.folded.ids[ngrams] if ignore_case else ngrams
    vocabulary, words = collection.spelled(ignore_case), list[str]()
    kinds = np.zeros(len(positions), np.int64)
    for step, column in enumerate(ngrams.T):
        ids, inverse = np.unique(column, return_inverse=True)
        parts = ELISION * (step == 0) | CLITIC * (step == length - 1)
        parts *= "'" not in spelled_out(phrase)
        own = [bare_word(token, parts) for token in vocabulary.select(ids)]
        column[:] = inverse + len(words)
        words += own
        alike = Runs.of([list(map(spelled_out, own))]).ids
        kinds = np.unique(kinds << 32 | alike[inverse], return_inverse=True)[1]
    spell = speller(collection, Vocabulary.of(words))
    for kind in top_indexes(np.bincount(kinds), k).tolist():
        rows = np.flatnonzero(kinds == kind)
        yield spell(ngrams[rows[0]].tolist()), positions[rows]
