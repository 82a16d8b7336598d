"""The library's warnings, given to the request that caused them and to no one else.

`warnings.catch_warnings` is for one thread at a time, so one hook lasts as long as the server.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from nextgram.errors import NextgramWarning

_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


@contextmanager
def routed() -> Iterator[None]:
    """While this lasts, a warning of ours goes to `collected`, or else nowhere."""
    with warnings.catch_warnings():
        show_other = warnings.showwarning

        def show(message: Warning | str, category: type[Warning], *rest: Any, **more: Any) -> None:
            if issubclass(category, NextgramWarning):
                add(str(message))
            else:
                show_other(message, category, *rest, **more)

        warnings.simplefilter("always", NextgramWarning)
        warnings.showwarning = show
        yield


@contextmanager
def collected() -> Iterator[list[str]]:
    found: list[str] = []
    before = _notes.set(found)
    try:
        yield found
    finally:
        _notes.reset(before)


def add(note: str) -> None:
    found = _notes.get()
    if found is not None and note not in found:
        found.append(note)
