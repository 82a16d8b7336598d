"""Cooperative cancellation: long loops call `checkpoint`, and whoever began the job can end it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_unwanted: ContextVar[Callable[[], bool]] = ContextVar("is_unwanted", default=bool)


class Cancelled(BaseException):
    """Like `KeyboardInterrupt`, it passes through code that handles errors."""


def checkpoint() -> None:
    """Raise `Cancelled` if the job is no longer wanted. Call it where stopping leaves no mess."""
    if _is_unwanted.get()():
        raise Cancelled


@contextmanager
def cancelled_when(is_unwanted: Callable[[], bool]) -> Iterator[None]:
    """Within this block, in this thread or task, `checkpoint` asks `is_unwanted`."""
    before = _is_unwanted.set(is_unwanted)
    try:
        yield
    finally:
        _is_unwanted.reset(before)
