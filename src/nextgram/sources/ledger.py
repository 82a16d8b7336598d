"""`Ledger`: whatever reading left out, replaced or had to assume, and in which files."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from nextgram.errors import as_keyword, spell, warn

_MOST_NAMED = 10
_MOST_VALUES = 1000


@dataclass
class Ledger:
    """A note is a template: `{files}` names the files, `{n}` is the count and `{s}` its plural.

    >>> ledger = Ledger()
    >>> ledger.add("left out {n} row{s} from {files}", "a.csv", 2, "'Prices'")
    >>> ledger.losses()
    ["2 rows in a.csv ('Prices')"]
    """

    skipped: dict[str, str] = field(default_factory=dict)
    """Files of archives that were not read, each with the reason."""
    notes: dict[str, dict[str, tuple[int, str]]] = field(default_factory=dict)
    """For each note and file: a count and an example."""
    rows: int = 0
    """How many rows of tables were read."""
    values: dict[str, Counter[str]] = field(default_factory=dict)
    """Until `where` picks a row: the columns seen, and the values of those that it asks about."""

    def add(self, note: str, source: str, count: int = 1, example: str = "") -> None:
        if count:
            files = self.notes.setdefault(note, {})
            earlier, first_example = files.get(source, (0, example))
            files[source] = earlier + count, first_example

    def saw(self, column: str, values: Sequence[str | None] = ()) -> None:
        if column in self.values or len(self.values) < _MOST_VALUES:
            seen = self.values.setdefault(column, Counter())
            seen.update(filter(None, values) if len(seen) < _MOST_VALUES else ())

    def update(self, other: "Ledger") -> None:
        """Add what another process found in other files."""
        self.skipped |= other.skipped
        self.rows += other.rows
        for column, values in other.values.items():
            self.values.setdefault(column, Counter()).update(values)
        for note, files in other.notes.items():
            for source, (count, example) in files.items():
                self.add(note, source, count, example)

    def losses(self) -> list[str]:
        """What was left out, file by file."""
        losses = self._skipped()
        for note, files in self.notes.items():
            if note.startswith("left out "):
                what = note.removeprefix("left out ").partition(" from {files}")[0] + " in {files}"
                losses += (_filled(what, {name: files[name]}) for name in files)
        return [spell(loss, as_keyword) for loss in losses]

    def report(self) -> None:
        """One warning for each kind of thing, however many files have it."""
        if self.skipped:
            warn(f"skipped {_some(self._skipped())}")
        for note, files in self.notes.items():
            warn(_filled(note, files))

    def _skipped(self) -> list[str]:
        return [f"{path} ({reason})" for path, reason in self.skipped.items()]


def _filled(note: str, files: dict[str, tuple[int, str]]) -> str:
    total = sum(count for count, _ in files.values())
    names = [name + f" ({example})" * bool(example) for name, (_, example) in files.items()]
    return note.format(n=f"{total:,}", s="s" * (total != 1), files=_some(names))


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
