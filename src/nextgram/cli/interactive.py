"""What the commands that converse share: their input, and the file in which they remember."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from nextgram.cli.options import ModelOptions
from nextgram.errors import InputError
from nextgram.files import check_output, descriptor_of

if TYPE_CHECKING:
    from nextgram.model.model import Model

Remember = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="Keep what is learned in this file, and start from it."),
]
Forget = Annotated[
    list[str] | None,
    typer.Option(metavar="WORD", help="First take this word out of what was remembered."),
]


def at_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def model_for_conversation(options: ModelOptions, path: str) -> "Model":
    if path == "-":
        raise InputError("standard input is for what you type here, so name the model's file")
    return options.model(path)


def remembered(path: str | None, forget: list[str] | None) -> str | None:
    """The file to start from, if it is there yet. One that cannot be written is refused now."""
    if path is None:
        if forget:
            raise InputError("--forget needs --remember, to name the file that has the word")
        return None
    if descriptor_of(path) is not None:
        raise InputError(f"--remember needs a file that can be read again, not {path}")
    check_output(path, "memory")
    return path if os.path.exists(path) else None


def typed_lines(prompt: str) -> Iterator[str]:
    """With line editing and history, up to Ctrl-D."""
    with suppress(ImportError):  # A Windows console edits lines by itself.
        import readline  # noqa: F401
    with suppress(EOFError):
        while True:
            yield input(prompt)
    print()


@contextmanager
def single_keys() -> Iterator[Callable[[], str]]:
    """A function that returns the next key as soon as it is pressed, without showing it."""
    if sys.platform == "win32":
        yield typer.getchar
        return
    import termios
    import tty

    # For the whole game: switching modes at each key would lose quick presses.
    before = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin)
        yield lambda: sys.stdin.read(1)
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, before)


def piped_lines() -> Iterator[str]:
    """Each line as soon as it arrives, so that another program can wait for the answer."""
    for number, line in enumerate(sys.stdin.buffer, 1):
        try:
            yield from line.decode("utf-8-sig").rstrip("\r\n").split("\r")
        except UnicodeDecodeError:
            raise InputError(f"line {number} of standard input is not UTF-8") from None
