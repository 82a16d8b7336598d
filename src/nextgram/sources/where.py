"""`where=`: only the rows whose columns have given values."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from nextgram.errors import InputError, InputTypeError, option
from nextgram.sources.columns import listed, named

Where: TypeAlias = Mapping[str, str | float | Iterable[str | float]]
"""For each column, the value that a row must have, or several of which it must have one."""

_MOST_COUNTED = 1000


class Selection:
    """Picks rows, and remembers enough to say why none was picked."""

    def __init__(self, where: Where) -> None:
        if not isinstance(where, Mapping):
            raise InputTypeError(
                f"{option('where')} takes columns and values, as in {{'author': 'Ann'}}; "
                f"not {where!r:.40}"
            )
        self._wanted = {str(name): _values(values) for name, values in where.items()}
        self._seen: dict[str, Counter[str]] = {}
        self._columns: dict[str, None] = {}
        self.rows = self.picked = 0

    def pick(self, columns: Mapping[str, Sequence[str | None]], size: int) -> list[int]:
        rows = list(range(size))
        for name, wanted in self._wanted.items():
            own = named(columns, name)
            values = columns[own[0]] if own else [None] * size
            rows = [row for row in rows if (values[row] or "").strip() in wanted]
            if own and not self.picked and len(self._seen.get(name, ())) < _MOST_COUNTED:
                self._seen.setdefault(name, Counter()).update(filter(None, values))
        self._columns.update(dict.fromkeys(columns))
        self.rows, self.picked = self.rows + size, self.picked + len(rows)
        return rows

    def check(self) -> None:
        """Once all is read: picking nothing is a mistake."""
        if self.picked:
            return
        for name, wanted in self._wanted.items():
            if name not in self._seen:
                known = (
                    f"there are {listed(self._columns)}" if self._columns else "the text has none"
                )
                raise InputError(f"{option('where')} needs a column {name!r}, but {known}")
            if wanted.isdisjoint(self._seen[name]):
                usual = listed(value for value, _ in self._seen[name].most_common())
                raise InputError(
                    f"{option('where')} finds no row whose {name} is "
                    f"{' or '.join(map(repr, sorted(wanted)))}; its values are: {usual}"
                )
        raise InputError(f"no row meets all the conditions of {option('where')}")


def _values(given: object) -> set[str]:
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = {"" if value is None else str(value).strip() for value in several}
    for truth in {"true", "false"} & set(map(str.lower, values)):  # Each format has its spelling.
        values |= {truth, truth.title(), truth.upper()}
    return values
