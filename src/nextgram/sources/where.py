"""`where=`: only the rows whose columns have given values."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias

from nextgram.errors import InputError, InputTypeError, option
from nextgram.sources.columns import listed
from nextgram.sources.ledger import Ledger

if TYPE_CHECKING:
    from nextgram.sources.tables import Table

Where: TypeAlias = Mapping[str, str | float | Iterable[str | float]]
"""For each column, the value that a row must have, or several of which it must have one."""


class Selection:
    def __init__(self, where: Where) -> None:
        if not isinstance(where, Mapping):
            raise InputTypeError(
                f"{option('where')} takes columns and values, as in {{'author': 'Ann'}}; "
                f"not {where!r:.40}"
            )
        self._given = {str(name): values for name, values in where.items()}
        self._wanted = {name: _values(values) for name, values in self._given.items()}

    def pick(self, table: "Table", ledger: Ledger) -> list[int]:
        rows = list(range(len(table)))
        for name, wanted in self._wanted.items():
            own = table.find(name)
            values = [None] * len(table) if own is None else table.column(own)
            rows = [row for row in rows if (values[row] or "").strip() in wanted]
            if own is not None and not ledger.rows:
                ledger.saw(name, values)
        for name in () if ledger.rows else table.take(range(min(len(table), 20))).names():
            ledger.saw(name)
        return rows

    def refusal(self, ledger: Ledger) -> InputError:
        """Why no row was picked."""
        for name, wanted in self._wanted.items():
            if name not in ledger.values:
                known = f"the columns are: {listed(ledger.values)}"
                known = known if ledger.values else "the text is not a table or a chat"
                return InputError(f"{option('where')} needs a column {name!r}, but {known}")
            if wanted.isdisjoint(ledger.values[name]):
                usual = listed(value for value, _ in ledger.values[name].most_common())
                return InputError(
                    f"{option('where')} finds no row whose {name} is "
                    f"{self._given[name]!r:.80}; its values are: {usual}"
                )
        return InputError(f"no row meets all the conditions of {option('where')}")


def _values(given: object) -> set[str]:
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = {"" if value is None else str(value).strip() for value in several}
    wholes = {value.removesuffix(".0") for value in values if re.fullmatch(r"-?\d+(\.0)?", value)}
    values |= wholes | {f"{whole}.0" for whole in wholes}  # As pandas has a column with gaps.
    for truth in {"true", "false"} & set(map(str.lower, values)):  # Each format has its spelling.
        values |= {truth, truth.title(), truth.upper()}
    return values
