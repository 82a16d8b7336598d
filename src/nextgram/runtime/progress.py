"""Progress reports: the library calls a function, and `True` stands for bars on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

from nextgram.errors import flag

Report: TypeAlias = Callable[[str, int, int | None], None]
"""Called with the stage's name, the work done and the work in all, if that is known."""

_QUIET_SECONDS = 0.5


def silent(stage: str, done: int, total: int | None) -> None:
    """Report nothing."""


@contextmanager
def reporting(progress: bool | Report) -> Iterator[Report]:
    """Turn a `progress=` option into a `Report`."""
    if callable(progress):
        yield progress
    elif progress is not None and flag("progress", progress):
        with ExitStack() as stack:
            yield _Bar(stack)
    else:
        yield silent


class _Bar:
    """One bar for the current stage. Quick work never shows it, nor pays for importing Rich."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._due = time.monotonic() + _QUIET_SECONDS
        self._display: Any = None
        self._stage = ""
        self._task: Any = None

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() < self._due:
            return
        if self._display is None:
            from rich.console import Console
            from rich.progress import Progress

            console = Console(file=sys.stderr)
            bars = Progress(console=console, transient=True, redirect_stdout=False)
            self._display = self._stack.enter_context(bars)
        if stage != self._stage:
            if self._task is not None:
                self._display.remove_task(self._task)
            self._stage, self._task = stage, self._display.add_task(stage, total=total)
        self._display.update(self._task, completed=done)
