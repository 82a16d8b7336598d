"""`Rows`: a result that is a list of named tuples, and shows as a table in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, Self, SupportsIndex, TypeVar, overload

Row = TypeVar("Row")

_ROWS_IN_REPR = 10
_ROWS_IN_TABLE = 100


class Rows(list[Row]):
    """A slice keeps the class and the attributes, so it can do all that the whole can.

    >>> Rows(range(1000))[2:]
    [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, ... 988 more]
    """

    @classmethod
    def of(cls, rows: Iterable[Row], **attributes: object) -> Self:
        made = cls(rows)
        vars(made).update(attributes)
        return made

    @overload
    def __getitem__(self, key: SupportsIndex) -> Row: ...
    @overload
    def __getitem__(self, key: slice) -> Self: ...
    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)
        return self.of(found, **vars(self)) if isinstance(key, slice) else found

    def __repr__(self) -> str:
        more = [f"... {len(self) - _ROWS_IN_REPR:,} more"] * (len(self) > _ROWS_IN_REPR)
        return f"[{', '.join([*map(_brief, self[:_ROWS_IN_REPR]), *more])}]"

    def _repr_html_(self) -> str:
        shown: list[Any] = list(self[:_ROWS_IN_TABLE])
        records = [row._asdict() for row in shown]
        header = list(records[0]) if records else []
        return html_table(header, [list(record.values()) for record in records], len(self))


def _brief(row: Any) -> str:
    """A row's repr, with six digits of each float."""
    if not hasattr(row, "_make"):
        return repr(row)
    return repr(row._make(float(f"{one:.6g}") if isinstance(one, float) else one for one in row))


def html_table(header: Sequence[str], rows: Sequence[Sequence[object]], total: int = 0) -> str:
    """The first rows, escaped, and how many more there are among them or among `total`."""
    shown = rows[:_ROWS_IN_TABLE]
    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in shown)
    total = max(total, len(rows))
    note = f"<p>The first {len(shown)} of {total:,} rows.</p>" if total > len(shown) else ""
    # The classes keep a notebook from reading text between dollar signs as a formula.
    table = f'<table class="tex2jax_ignore mathjax_ignore"><thead><tr>{head}</tr></thead>'
    return f"{table}<tbody>{body}</tbody></table>{note}" if total else "<p>No rows.</p>"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"<td>{value:{'.4g' if abs(value) < 1000 else '.0f'}}</td>"
    style = "" if isinstance(value, int) else ' style="text-align: left"'
    return f"<td{style}>{escape('' if value is None else str(value))}</td>"
