"""`Sections`: a corpus divided by date, document, chapter, window or a column's values."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import TypeAlias

import numpy as np

from nextgram.arrays import Array
from nextgram.charts import Spec, every_few, field
from nextgram.errors import InputError, option, warn, whole_number
from nextgram.index.catalog import Catalog
from nextgram.index.chapters import find_chapters
from nextgram.index.collection import Collection
from nextgram.index.dates import PERIODS, periods
from nextgram.index.places import Places

_MOST_LABELS = 32


Label: TypeAlias = int | str
NOWHERE = -1
_WINDOWS = 40
_FEWEST_WORDS = 50  # In a window of the default size.
_LONGEST_BOOK = 30 << 20  # Bytes; chapters are sought in a longer text only when asked for.
_DATE_COLUMN = re.compile(
    r"(?i)(?<![a-z])(year|date|datetime|time|timestamp|created|published)(?![a-z])"
)


@dataclass(frozen=True)
class Sections:
    by: str
    labels: list[Label]
    bounds: Array
    """Positions that cut the tokens into ranges, from 0 to the end."""
    owners: Array
    """The section of each range, or `NOWHERE`."""

    def of_positions(self, positions: Array) -> Array:
        owners: Array = self.owners[self.bounds[:-1].searchsorted(positions, "right") - 1]
        return owners

    def totals(self, per_range: Array) -> Array:
        """A value for each range, added up by section."""
        return np.bincount(self.owners + 1, per_range, len(self.labels) + 1)[1:].astype(np.int64)

    def count(self, positions: Array) -> Array:
        """How many of these rising positions each section has."""
        return self.totals(np.diff(positions.searchsorted(self.bounds.astype(positions.dtype))))


@dataclass(frozen=True)
class Division:
    """How to divide a corpus. With no `by`: by year, document, chapter or window, as it allows."""

    by: str | None = None
    window: int | None = None
    date: str | None = None
    date_format: str | None = None

    def apply(self, collection: Collection) -> Sections:
        catalog = collection.catalog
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
            return _by_chapter(collection, required=by is not None)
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
        if any(map(_DATE_COLUMN.search, catalog.columns)):
            years = periods(dict.fromkeys(self._dates(catalog)[1]), "year", None)
            if len(set(years.values())) > 1:
                return "year"
        return "document" if len(catalog.sources) > 1 or len(catalog) <= _WINDOWS else "window"

    def _dates(self, catalog: Catalog) -> tuple[str, list[str]]:
        """Where the dates are taken from, and the text of each document's."""
        names = [self.date] if self.date else list(filter(_DATE_COLUMN.search, catalog.columns))
        names = [name for name in names if name.lower() != "time"] or names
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
    if missing := values.count(None):
        first = collection.catalog.name(values.index(None))
        warn(
            f"left out {missing:,} of {len(values):,} documents that have no {by}, such as {first}"
        )
    numbers = {None: NOWHERE} | {label: number for number, label in enumerate(labels)}
    return Sections(by, labels, collection.starts, np.array([numbers[value] for value in values]))


def _by_window(collection: Collection, size: int | None) -> Sections:
    """Each is labelled by the number of words before it."""
    total = int(collection.words_between(np.array([0, len(collection.ids)]))[0])
    size = (
        max(-(-total // _WINDOWS), _FEWEST_WORDS)
        if size is None
        else whole_number("window", size, 1)
    )
    firsts = np.arange(0, max(total - size // 2, 1), size)  # A short remainder joins the last.
    bounds = np.concatenate([[0], collection.word_position(firsts[1:]), [len(collection.ids)]])
    return Sections("window", list[Label](firsts.tolist()), bounds, np.arange(len(firsts)))


def _by_chapter(collection: Collection, required: bool) -> Sections:
    """What comes before a book's first chapter is left out; a document without any is one."""
    if not required and len(collection.text) > _LONGEST_BOOK:
        return _by_window(collection, None)
    places, names = Places(collection), _short_names(collection.catalog)
    labels: list[str] = []
    bounds, owners = [], []
    for document, name in enumerate(names):
        offset, stop = collection.offsets[document : document + 2].tolist()
        text, done = collection.decode(offset, stop), 0
        chapters = find_chapters(text)
        bounds.append(int(collection.starts[document]))
        owners.append(NOWHERE if chapters else len(labels))
        labels += [] if chapters else [name]
        for start, _, title, _ in chapters:
            offset, done = offset + len(text[done:start].encode()), start
            bounds.append(max(places.position_at(offset), bounds[-1]))
            owners.append(len(labels))
            labels.append(title if len(names) == 1 else f"{name}: {title}")
    if NOWHERE in owners:
        cuts = np.array([*bounds, len(collection.ids)])
        return Sections("chapter", _distinct(labels), cuts, np.array(owners))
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
