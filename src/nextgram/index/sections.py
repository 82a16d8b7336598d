"""`Sections`: a corpus divided by date, document, chapter, window or a column's values."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import inf
from operator import itemgetter
from pathlib import PurePath
from statistics import median
from typing import Any, TypeAlias

import numpy as np

from nextgram.arrays import Array
from nextgram.charts import Spec, every_few, field
from nextgram.errors import InputError, option, whole_number
from nextgram.index.catalog import Catalog
from nextgram.index.chapters import find_chapters
from nextgram.index.collection import Collection
from nextgram.index.dates import PERIODS, periods
from nextgram.index.places import Places
from nextgram.runtime.cancellation import checkpoint

_MOST_LABELS = 32


Label: TypeAlias = int | str
OPENING = "Opening"
"""The section before a book's first chapter."""
_SLIGHT_OPENING = 0.1  # Of the median section's words.
_WINDOWS = 40
_FEWEST_WORDS = 50  # In a window of the default size.
_LONGEST_BOOK = 30 << 20  # Bytes; chapters are sought in a longer text only when asked for.
_LONGEST_LABELLED = 8 << 20  # The same, for a concordance, which should be quick.
_MOST_LANDMARKS = 500
_DATE_COLUMN = re.compile(
    r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
    r"(?i:year|date|datetime|time|timestamp|created|published|datum|jahr|fecha|дата|日期)(?![a-z])"
)


@dataclass(frozen=True)
class Sections:
    by: str
    labels: list[Label]
    bounds: Array
    """Positions that cut the tokens into ranges, from 0 to the end."""
    owners: Array
    """The section of each range."""
    has_rest: bool = False
    """The last section is of the documents that have no date or value, so it is in no order."""

    def of_positions(self, positions: Array) -> Array:
        owners: Array = self.owners[self.bounds[:-1].searchsorted(positions, "right") - 1]
        return owners

    def labels_at(self, positions: Array) -> list[Label | None]:
        return [self.labels[owner] for owner in self.of_positions(positions).tolist()]

    def pooled(self, values: Array, kept: Array, reach: int) -> Array:
        """For each section that is `kept`, its value plus those of `reach` on either side."""
        values, size = values[kept], len(kept) - (self.has_rest and len(self.labels) - 1 in kept)
        running, at = np.concatenate([[0], np.cumsum(values)]), np.arange(size)
        reach = min(reach, size)
        sums = running[np.minimum(at + reach + 1, size)] - running[np.maximum(at - reach, 0)]
        return np.concatenate([sums, values[size:]]) if reach else values

    def totals(self, per_range: Array) -> Array:
        """A value for each range, added up by section."""
        return np.bincount(self.owners, per_range, len(self.labels)).astype(np.int64)

    def count(self, positions: Array) -> Array:
        """How many of these rising positions each section has."""
        return self.totals(np.diff(positions.searchsorted(self.bounds.astype(positions.dtype))))


class Outline:
    """What a reader would call the places of a corpus: chapters, dates and documents."""

    def __init__(self, collection: Collection) -> None:
        self.collection, self.places = collection, Places(collection)
        self._chapters: dict[int, list[tuple[str, int]]] = {}

    def chapters(self, document: int, longest: float = inf) -> list[tuple[str, int]]:
        """Each one's title and first position; none in a text of more than `longest` bytes."""
        offset, stop = self.collection.offsets[document : document + 2].tolist()
        if stop - offset > longest:
            return []
        if document not in self._chapters:
            checkpoint()
            text, done, found = self.collection.decode(offset, stop), 0, []
            position = int(self.collection.starts[document])
            for start, _, title, _ in find_chapters(
                text, self.collection.catalog.headings.get(document, ())
            ):
                offset, done = offset + len(text[done:start].encode()), start
                position = max(self.places.position_at(offset), position)
                found.append((title, position))
            self._chapters[document] = found
        return self._chapters[document]

    def labels_at(self, positions: Array) -> list[Label | None]:
        """For each position its row's date, or else its chapter, if it has either."""
        catalog, labels = self.collection.catalog, list[Label | None]()
        dates = [catalog.columns[name] for name in _date_columns(catalog)]
        documents = self.collection.starts.searchsorted(positions, "right") - 1
        for position, document in zip(positions.tolist(), documents.tolist(), strict=True):
            label = next(filter(None, (column[document] for column in dates)), None)
            is_file = catalog.source(document)[0].documents == 1
            if not label and is_file and (chapters := self.chapters(document, _LONGEST_LABELLED)):
                before = bisect_right(chapters, position, key=itemgetter(1))
                label = chapters[before - 1][0] if before else OPENING
            labels.append(label)
        return labels

    @cached_property
    def landmarks(self) -> list[tuple[str, int]]:
        """The chapters of one book, or else the documents if they are few."""
        catalog = self.collection.catalog
        if len(catalog) == 1:
            return self.chapters(0, _LONGEST_LABELLED)
        names = _short_names(catalog) if len(catalog) <= _MOST_LANDMARKS else []
        return list(zip(names, self.collection.starts.tolist(), strict=False))


@dataclass(frozen=True)
class Division:
    """How to divide a corpus. With no `by`: by year, document, chapter or window, as it allows."""

    by: str | None = None
    window: int | None = None
    date: str | None = None
    date_format: str | None = None

    def apply(self, outline: Outline) -> Sections:
        collection, catalog = outline.collection, outline.collection.catalog
        by = self.by or ("window" if self.window is not None else self._natural(catalog))
        if self.window is not None and by != "window":
            raise InputError(f"window is the size of a window, so it cannot go with by={by!r}")
        if by in PERIODS:
            return _by_value(collection, by, self._periods(catalog, by))
        if by == "document":
            rows = np.arange(len(catalog))
            return Sections(by, _distinct(_short_names(catalog)), collection.starts, rows)
        if by == "window":
            return _by_window(collection, self.window)
        if by is None or by == "chapter":
            return _by_chapter(outline, required=by is not None)
        if not any(name.casefold() == str(by).casefold() for name in catalog.columns):
            ways = ", ".join([*PERIODS, "document", "chapter", "window", *catalog.columns])
            raise InputError(f"by must be one of {ways}; not {by!r}")
        return _by_value(collection, by, _as_labels(catalog.column(by)))

    def _natural(self, catalog: Catalog) -> str | None:
        if self.date or self.date_format:
            return "year"
        if len(catalog) == 1:
            return None
        # A number in a file's name need not be a year (pg1661.txt), so only a column decides.
        if _date_columns(catalog):
            years = periods(dict.fromkeys(self._dates(catalog)[1]), "year", None)
            if len(set(years.values())) > 1:
                return "year"
        return "document" if len(catalog.sources) > 1 or len(catalog) <= _WINDOWS else "window"

    def _dates(self, catalog: Catalog) -> tuple[str, list[str]]:
        """Where the dates are taken from, and the text of each document's."""
        names = [self.date] if self.date else _date_columns(catalog)
        if len(names) > 1:
            raise InputError(
                f"the date could be in {' or '.join(names)}; choose one with {option('date')}"
            )
        if names:
            return f"the column {names[0]}", [value or "" for value in catalog.column(names[0])]
        files = ((PurePath(source.name).stem, source.documents) for source in catalog.sources)
        return "the file name", [name for stem, size in files for name in [stem] * size]

    def _periods(self, catalog: Catalog, by: str) -> Sequence[Label | None]:
        if by in map(str.lower, catalog.columns) and by != "year" and not self.date:
            return _as_labels(catalog.column(by))
        where, values = self._dates(catalog)
        found = periods(dict.fromkeys(values), by, self.date_format)
        if not found:
            raise InputError(
                f"there is no date in {where} (such as {values[0]!r}); "
                f"name a column with {option('date')}, "
                f"give {option('date_format')}, or go by document, chapter or window"
            )
        return list(map(found.get, values))


def _date_columns(catalog: Catalog) -> list[str]:
    names = list(filter(_DATE_COLUMN.search, catalog.columns))
    return [name for name in names if name.lower() != "time"] or names


def _as_labels(values: list[str | None]) -> list[Label | None]:
    """Whole numbers, if the column holds nothing else, so that they sort as numbers."""
    texts = [(value or "").strip() or None for value in values]
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text) for text in set(texts) if text):
        return [int(text) if text else None for text in texts]
    return list(texts)


def _by_value(collection: Collection, by: str, values: Sequence[Label | None]) -> Sections:
    labels = sorted({value for value in values if value is not None})
    if not labels:
        raise InputError(f"the column {by} is empty")
    numbers = {None: len(labels)} | {label: number for number, label in enumerate(labels)}
    owners, has_rest = np.array([numbers[value] for value in values]), None in values
    rest = "(undated)" if by in PERIODS else f"(no {by})"
    return Sections(by, labels + [rest] * has_rest, collection.starts, owners, has_rest)


def _by_window(collection: Collection, size: int | None) -> Sections:
    """Each is labelled by the number of words before it."""
    total = int(collection.words_between(np.array([0, len(collection.ids)]))[0])
    size = (
        max(-(-total // _WINDOWS), _FEWEST_WORDS)
        if size is None
        else whole_number("window", size, 1)
    )
    firsts = np.arange(0, max(total - size // 2, 1), size)  # A short remainder joins the last.
    bounds = np.concatenate([[0], collection.word_positions[firsts[1:]], [len(collection.ids)]])
    return Sections("window", list[Label](firsts.tolist()), bounds, np.arange(len(firsts)))


def _by_chapter(outline: Outline, required: bool) -> Sections:
    """What comes before a book's first chapter is a section; so is a document without any."""
    collection = outline.collection
    names, labels, bounds = _short_names(collection.catalog), [], []
    for document, name in enumerate(names):
        chapters = outline.chapters(document, inf if required else _LONGEST_BOOK)
        prefix = f"{name}: " if len(names) > 1 else ""
        labels += [prefix + OPENING if chapters else name, *(prefix + one for one, _ in chapters)]
        bounds += [int(collection.starts[document]), *(position for _, position in chapters)]
    if len(labels) > len(names):
        cuts = np.array([*bounds, len(collection.ids)])
        return Sections("chapter", _distinct(labels), cuts, np.arange(len(labels)))
    if required:
        raise InputError("found no chapter headings, such as 'Chapter 1'; go by window instead")
    return _by_window(collection, None)


def _short_names(catalog: Catalog) -> list[str]:
    """The documents' names without their folders, if that leaves them distinct."""
    names = [catalog.name(document) for document in range(len(catalog))]
    short = [name.replace("\\", "/").rpartition("/")[2] for name in names]
    return short if len(set(short)) == len(names) else names


def _distinct(labels: list[str]) -> list[Label]:
    """The second "Chapter 1" of a book in two volumes becomes "Chapter 1 (2)"."""
    seen: Counter[str] = Counter()
    distinct: list[Label] = []
    for label in labels:
        seen[label] += 1
        distinct.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return distinct


def setting_scale(points: Sequence[Any]) -> list[Any]:
    """The points that a chart must hold. A title page of a few words may run off it."""
    fewest = median([point.words for point in points] or [0]) * _SLIGHT_OPENING
    return [one for one in points if one.words >= fewest or not str(one.section).endswith(OPENING)]


def section_axis(by: str, labels: list[Label], to_scale: bool) -> Spec:
    """For the field `section`. With `to_scale`, numbers and dates are spaced by their values."""
    axis: Spec
    title = "Position, in words" if by == "window" else by[:1].upper() + by[1:]
    if to_scale and all(isinstance(label, int) for label in labels):
        axis = {
            "format": ",d" if by == "window" else "d",
            "grid": False,
            "tickMinStep": 1,
            "tickCount": 10,
        }
        return field("section", title=title, axis=axis, scale={"zero": False, "nice": False})
    if to_scale and by in ("month", "day") and all(str(label)[:4].isdigit() for label in labels):
        return field("section", "temporal", title=None, scale={"type": "utc"}, axis={"grid": False})
    shown = every_few(labels, _MOST_LABELS)
    crowded = sum(len(str(label)) + 2 for label in shown) > 100
    axis = {"values": shown, "labelAngle": -45 * crowded, "labelLimit": 170}
    return field("section", "ordinal", title=title, sort=None, axis=axis)
