"""The library's warnings, given to the request that caused them and to no one else.

`warnings.catch_warnings` is for one thread at a time, so one hook lasts as long as the server.
A note keeps its options marked, until `spelled` writes it for whoever is asking.
"""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from nextgram.errors import NextgramWarning, as_keyword, spell

spells_for_itself: ContextVar[bool] = ContextVar("spells_for_itself", default=False)
"""Whether the client is the page, which has its own words for options."""
_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


@contextmanager
def routed() -> Iterator[None]:
    """Meanwhile, a warning of ours goes to `collected`, or else nowhere."""
    with warnings.catch_warnings():
        show_other = warnings.showwarning

        def show(message: Warning | str, category: type[Warning], *rest: Any, **more: Any) -> None:
            if isinstance(message, NextgramWarning):
                add([message.message])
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


def add(notes: Iterable[str]) -> None:
    if (found := _notes.get()) is not None:
        found[:] = dict.fromkeys([*found, *notes])


def so_far() -> list[str]:
    return list(map(spelled, _notes.get() or ()))


def spelled(message: str) -> str:
    """A message for JSON. The API's fields have the names of the library's keywords."""
    text = message if spells_for_itself.get() else spell(message, as_keyword)
    return text.encode(errors="backslashreplace").decode()
