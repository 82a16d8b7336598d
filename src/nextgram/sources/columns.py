"""Which column of a table holds the text, and the table's rows as Documents."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from statistics import fmean

from nextgram.errors import InputError, option
from nextgram.sources.documents import BLOCK_SIZE, Documents

SAMPLE_ROWS = 1000
MAX_ROW_CHARACTERS = 1 << 28
TEXT_NAMES = {
    "body", "comment", "content", "contents", "document", "full_text", "lyrics", "message",
    "review", "sentence", "text", "transcript", "tweet",
}  # fmt: skip
_MOST_LISTED = 20


def choose_column(
    samples: Mapping[str, Sequence[object]], column: str | None = None, source: str = "the table"
) -> str:
    """The name of the text column, given each column's first values and the user's choice.

    With no choice, it is the only column, the one called "text", or the only one that holds
    prose; of several that do, the one that has a usual name and the most, or far more than any.

    >>> choose_column({"id": ["1"], "Said": ["It may rain."], "by": ["Ann"]})
    'Said'
    >>> choose_column({"text": [""], "by": ["Ann"]})
    'text'
    """
    if column is not None and column in samples:
        return column
    wanted = "text" if column is None else str(column).strip().casefold()
    matches = [name for name in samples if name.strip().casefold() == wanted]
    if column is None:
        is_empty = any(samples[name] and not any(samples[name]) for name in matches)
        others = _plainly_text(samples) if is_empty or not matches else matches
        # Beside an empty "text", a column of names or labels is no stand-in; a "body" is.
        if not matches or {name.strip().casefold() for name in others} <= TEXT_NAMES:
            matches = others
    if len(matches) == 1:
        return matches[0]
    if column is None:
        raise InputError(
            f"which column of {source} is the text? Give {option('column')} one of: {listed(samples)}"
        )
    problem = "several columns" if matches else "no column"
    raise InputError(
        f"{source} has {problem} called {column!r}; its columns are: {listed(samples)}"
    )


def named(columns: Iterable[str], name: str) -> list[str]:
    """The column of this name, or else those that differ from it only in letter case."""
    if name in columns:
        return [name]
    return [own for own in columns if own.strip().casefold() == name.strip().casefold()]


def listed(names: Iterable[str]) -> str:
    first = [name[:40] for name in islice(names, _MOST_LISTED + 1)]
    return ", ".join(first[:_MOST_LISTED]) + ", ..." * (len(first) > _MOST_LISTED)


def _plainly_text(samples: Mapping[str, Sequence[object]]) -> list[str]:
    words = {name: fmean(map(_words, values or [""])) for name, values in samples.items()}
    ranked = sorted(filter(words.__getitem__, words), key=words.__getitem__, reverse=True)
    if len(ranked) < 2:
        return ranked or list(samples)
    best, second = ranked[:2]
    has_usual_name = best.strip().casefold() in TEXT_NAMES
    stands_out = words[best] >= 2.5 * words[second] and (words[second] <= 3 or words[best] >= 40)
    return [best] if has_usual_name or stands_out else ranked


def _words(value: object) -> float:
    """Roughly. Numbers and dates have none, an address is one, and so are two Han characters."""
    if not isinstance(value, str):
        return 0
    chunks = [chunk for chunk in value[:2000].split() if not chunk[0].isdigit()]
    return sum(
        len(chunk) / 2 if "\u0e00" <= chunk[0] < "\uac00" else any(map(str.isalpha, chunk))
        for chunk in chunks
    )


class Metadata(Mapping[str, Sequence[str | None]]):
    """Columns that are made into strings only if asked for. Training never asks."""

    def __init__(
        self, names: Callable[[], Iterable[str]], values: Callable[[str], list[str | None]]
    ) -> None:
        self._list_names, self._values = names, values
        self._columns: dict[str, list[str | None] | None] | None = None

    def _known(self) -> dict[str, list[str | None] | None]:
        if self._columns is None:
            self._columns = dict.fromkeys(self._list_names())
        return self._columns

    def __getitem__(self, name: str) -> list[str | None]:
        values = self._known()[name] or self._values(name)
        self._known()[name] = values
        return values

    def __iter__(self) -> Iterator[str]:
        return iter(self._known())

    def __len__(self) -> int:
        return len(self._known())

    def __reduce__(self) -> tuple[object, ...]:
        return dict, (dict(self),)


def table_rows(source: str, texts: list[str], metadata: Metadata) -> Iterator[Documents]:
    """Rows as Documents. One that is longer than a block goes alone, in stretches."""
    long_rows = [row for row, text in enumerate(texts) if len(text) > BLOCK_SIZE]
    if not long_rows:
        yield Documents(source, texts, metadata, is_table=True)
        return
    first = 0
    for row in [*long_rows, len(texts)]:
        if first < row:
            others = {name: values[first:row] for name, values in metadata.items()}
            yield Documents(source, texts[first:row], others, is_table=True)
        for text in texts[row : row + 1]:
            own = {name: values[row : row + 1] for name, values in metadata.items()}
            for end in range(BLOCK_SIZE, len(text) + BLOCK_SIZE, BLOCK_SIZE):
                stretch = [text[end - BLOCK_SIZE : end]]
                yield Documents(source, stretch, own, end < len(text), is_table=True)
        first = row + 1
