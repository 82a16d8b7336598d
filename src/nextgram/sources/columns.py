"""Which column of a table holds the text."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from nextgram.errors import InputError, option

SAMPLE_ROWS = 1000
TEXT_NAMES = {
    "body", "comment", "content", "contents", "document", "full_text", "lyrics", "message",
    "review", "sentence", "text", "selftext", "transcript", "tweet",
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
    matches = named(samples, "text" if column is None else str(column))
    if column is None:
        is_empty = any(samples[name] and not any(samples[name]) for name in matches)
        others = _plainly_text(samples) if is_empty or not matches else matches
        # Beside an empty "text", a column of names or labels is no stand-in; a "body" is.
        if not matches or all(map(has_usual_name, others)):
            matches = others
    if len(matches) == 1:
        return matches[0]
    if column is None:
        choices = f"Set {option('column')} to one of: {listed(samples)}"
        raise InputError(f"which column of {source} is the text? {choices}")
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


def has_usual_name(column: str) -> bool:
    return column.strip().casefold().rpartition(".")[2] in TEXT_NAMES


def _plainly_text(samples: Mapping[str, Sequence[object]]) -> list[str]:
    words = {name: sum(map(words_of, own)) / max(len(own), 1) for name, own in samples.items()}
    ranked = sorted(filter(words.__getitem__, words), key=words.__getitem__, reverse=True)
    if len(ranked) < 2:
        return ranked or list(samples)
    best, second = ranked[:2]
    stands_out = words[best] >= 2.5 * words[second] and (words[second] <= 3 or words[best] >= 40)
    has_labels = all(len(set(samples[name])) < len(samples[name]) for name in ranked[1:])
    beside_labels = has_labels and words[second] <= 1 < words[best]
    if has_usual_name(best) or stands_out or beside_labels:
        return [best]
    return [name for name in ranked if name.casefold().endswith(".text")] or ranked


def words_of(value: object) -> float:
    """Roughly. Numbers and dates have none, an address is one, and so are two Han characters."""
    if not isinstance(value, str):
        return 0
    chunks = [chunk for chunk in value[:2000].split() if not chunk[0].isdigit()]
    return sum(
        len(chunk) / 2 if "\u0e00" <= chunk[0] < "\uac00" else any(map(str.isalpha, chunk))
        for chunk in chunks
    )
