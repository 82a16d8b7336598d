"""The library's warnings, given to the request that caused them and to no one else.

A note keeps its options marked, until `spelled` writes it for whoever is asking.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from nextgram.errors import as_keyword, note_list, spell, warn

spells_for_itself: ContextVar[bool] = ContextVar("spells_for_itself", default=False)
"""Whether the client is the page, which has its own words for options."""


@contextmanager
def collected() -> Iterator[list[str]]:
    found: list[str] = []
    before = note_list.set(found)
    try:
        yield found
    finally:
        note_list.reset(before)


def add(notes: Iterable[str]) -> None:
    for note in notes:
        warn(note)


def so_far() -> list[str]:
    return list(map(spelled, note_list.get() or ()))


def spelled(message: str) -> str:
    """A message for JSON. The API's fields have the names of the library's keywords."""
    text = message if spells_for_itself.get() else spell(message, as_keyword)
    return text.encode(errors="backslashreplace").decode()
