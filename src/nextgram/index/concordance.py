"""A phrase in its contexts (keyword in context), and the tokens that follow it."""

from itertools import repeat
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import regex

from nextgram.arrays import Array, Span
from nextgram.charts import BLUE, GREY, WIDTH, Drawable, Spec, every_few, field
from nextgram.index.collection import Collection
from nextgram.index.phrases import Matches, Phrase, Phrases, is_pattern
from nextgram.index.sections import Label, Outline, Sections
from nextgram.results import Rows
from nextgram.runtime.cancellation import checkpoint
from nextgram.text.unicode import normalize
from nextgram.text.vocabulary import BOS, EOS

Sort: TypeAlias = Literal["text", "left", "right"]
_SORTED_WORDS = 5
_MOST_LANDMARKS = 24
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")


class Continuation(NamedTuple):
    token: str
    count: int  # type: ignore[assignment]
    probability: float
    context: int
    """How many tokens before it were matched."""


class _Line(NamedTuple):
    document: str
    line: int
    left: str
    match: str
    right: str


class ConcordanceLine(_Line):
    """As a tuple: `document`, `line`, `left`, `match`, `right`."""

    section: Label | None = None
    """Its chapter or date, or its section by `by`."""
    span: Span = (0, 0)
    """For `Index.passage`."""

    def _asdict(self) -> dict[str, Any]:
        return {**super()._asdict(), "section": self.section}


class Concordance(Rows[ConcordanceLine], Drawable):
    """The chart is a dispersion plot of all the occurrences, also those that have no line."""

    phrase: str
    shares: Array
    """How far through the corpus each occurrence is, from 0 to 1."""
    landmarks: list[tuple[Label, float]]
    """Where the documents, or a book's chapters, begin."""

    @property
    def total(self) -> int:
        return len(self.shares)

    def dispersion(self, parts: int) -> list[int]:
        """How many occurrences each of so many equal parts of the corpus has."""
        counts: list[int] = np.bincount((self.shares * parts).astype(int), minlength=parts).tolist()
        return counts

    def _drawing(self) -> Spec:
        counts = self.dispersion(WIDTH)
        hits = [{"at": (i + 0.5) / WIDTH, "hits": hits} for i, hits in enumerate(counts) if hits]
        marks = [{"label": str(label), "at": at} for label, at in self.landmarks]
        shade = {"domain": [0, max(counts)], "range": [0.35, 1]}
        label = {"angle": 315, "align": "left", "y": -6, "limit": 150, "fontSize": 10}
        axis = {"format": "%", "grid": False, "tickCount": 10}
        return {
            "title": f"Where “{self.phrase}” falls: {self.total:,} in all",
            "width": WIDTH,
            "height": 70,
            "encoding": {"x": field("at", title=None, scale={"domain": [0, 1]}, axis=axis)},
            "layer": [
                {
                    "data": {"values": every_few(marks, WIDTH // 8)},
                    "mark": {"type": "rule", "color": GREY, "y": -4, "y2": 6},
                },
                {
                    "data": {"values": _spread(marks)},
                    "mark": {"type": "text", **label},
                    "encoding": {"text": field("label", "nominal")},
                },
                {
                    "data": {"values": hits},
                    "mark": {"type": "rule", "color": BLUE, "y": 10, "y2": 70, "tooltip": True},
                    "encoding": {"opacity": field("hits", scale=shade, legend=None)},
                },
            ],
        }


def _spread(marks: list[Spec]) -> list[Spec]:
    """Those whose labels have room."""
    kept = marks[:1]
    for mark in marks:
        kept += [mark] * (mark["at"] - kept[-1]["at"] >= 1 / _MOST_LANDMARKS)
    return kept


def concordance(
    outline: Outline,
    found: Matches,
    k: int | None,
    width: int,
    sort: Sort,
    sections: Sections | None,
) -> Concordance:
    collection, places = outline.collection, outline.places
    order = slice(k) if sort == "text" else _by_neighbours(collection, found, sort)[:k]
    positions, lengths = found.positions[order], found.lengths[order]
    labels = sections.labels_at(positions) if sections else outline.labels_at(positions)
    size = len(collection.ids)
    landmarks = [(label, at / size) for label, at in outline.landmarks]
    lines = Concordance.of((), shares=found.positions / size, landmarks=landmarks)
    for position, length, label in zip(positions.tolist(), lengths.tolist(), labels, strict=True):
        checkpoint()
        span = places.span(position, length)
        line = ConcordanceLine(*places.where(span[0]), *places.around(*span, width))
        line.section, line.span = label, span
        lines.append(line)
    return lines


def _by_neighbours(collection: Collection, found: Matches, side: Sort) -> Array:
    """The order of the matches by the nearest word on one side, then by the next, and so on."""
    words, (positions, lengths) = collection.word_positions, found
    if not len(words):
        return np.arange(len(positions))
    documents = collection.starts.searchsorted(positions, "right")
    first, stop = (words.searchsorted(collection.starts[documents + i]) for i in (-1, 0))
    steps = np.arange(_SORTED_WORDS)[::-1, np.newaxis]  # `lexsort` goes by its last row first.
    if side == "left":
        numbers = words.searchsorted(positions) - 1 - steps
    else:
        numbers = words.searchsorted(positions + lengths) + steps
    keys = collection.folded.ids[collection.ids[words.take(numbers, mode="clip")]]
    distinct, inverse = np.unique(keys, return_inverse=True)
    names = collection.folded.keys.select(distinct)
    alphabet = [(_ACCENTS.sub("", normalize("NFKD", name)), name) for name in names]
    ranks = np.argsort(sorted(range(len(alphabet)), key=alphabet.__getitem__))
    inside = (numbers >= first) & (numbers < stop)
    return np.lexsort(np.where(inside, ranks[inverse].reshape(keys.shape), -1))


def continuations(
    phrases: Phrases, phrase: Phrase, k: int | None, ignore_case: bool
) -> Rows[Continuation]:
    if not (ignore_case or is_pattern(phrase)):
        readings = list(map(phrases.ids, phrases.readings(phrase)))
        if len(readings) == 1:
            return followers(phrases, readings[0], k)
    positions, lengths = phrases.find(phrase, ignore_case, variants=False)
    following = phrases.collection.ids.take(positions + lengths, mode="clip")
    ids, counts = np.unique(following[following != BOS], return_counts=True)
    return _ranked(phrases.collection, ids, counts, int(lengths.max(initial=0)), k)


def followers(phrases: Phrases, context: Array, k: int | None) -> Rows[Continuation]:
    ids, counts = phrases.suffixes.followers(context)
    if not len(context) or context[-1] == EOS:  # `<s>` only parts documents.
        ids, counts = ids[ids != BOS], counts[ids != BOS]
    return _ranked(phrases.collection, ids, counts, len(context), k)


def _ranked(
    collection: Collection, ids: Array, counts: Array, context: int, k: int | None
) -> Rows[Continuation]:
    order = (-counts).argsort(kind="stable")[:k]
    best = counts[order]
    tokens = map(collection.vocabulary.tokens.__getitem__, ids[order].tolist())
    rows = zip(tokens, best.tolist(), (best / counts.sum()).tolist(), repeat(context))
    return Rows(map(tuple.__new__, repeat(Continuation), rows))
