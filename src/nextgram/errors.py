"""Every error that a user can cause is a `NextgramError` and also the fitting built-in."""

import importlib
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from types import FrameType, ModuleType

_OURS = ("nextgram", "contextlib")


class NextgramError(Exception):
    """The root of all errors that nextgram raises on purpose."""


class InputError(NextgramError, ValueError):
    """Text or an option that cannot be used."""


class InputTypeError(InputError, TypeError):
    """An argument of the wrong type."""


class ModelFileError(NextgramError, ValueError):
    """A saved file that is foreign, cut short or altered."""


class GenerationError(NextgramError, ValueError):
    """The model cannot write what was asked for."""


class FileError(NextgramError, OSError):
    """A file, folder or URL that cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A path with nothing at it."""


class MissingPackageError(NextgramError, ImportError):
    """A feature whose optional packages are not installed."""


class NextgramWarning(UserWarning):
    """A repair or a fallback: the work went on, but not quite as asked."""


def warn(message: str) -> None:
    """Issue a `NextgramWarning` that points at the caller's code, not ours."""
    frame: FrameType | None = sys._getframe()
    depth = 1
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in _OURS:
        frame, depth = frame.f_back, depth + 1
    warnings.warn(message, NextgramWarning, stacklevel=depth)


def require(module: str, purpose: str, packages: str | None = None) -> ModuleType:
    """Import an optional dependency, or say in one line what to install."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        message = f"{purpose} needs more packages: pip install {packages or module}"
        raise MissingPackageError(message) from error


@contextmanager
def file_errors(action: str, path: object) -> Iterator[None]:
    """Report an `OSError` as "cannot {action} {path}: {cause}"."""
    try:
        yield
    except (NextgramError, BrokenPipeError):
        raise
    except OSError as error:
        kind = MissingFileError if isinstance(error, FileNotFoundError) else FileError
        raise kind(f"cannot {action} {path}: {error.strerror or error}") from error


def whole_number(name: str, value: object, lowest: int, highest: int | None = None) -> int:
    """Return the option `name` as an int, or refuse it."""
    if type(value) is not int and (isinstance(value, bool) or not isinstance(value, Integral)):
        raise InputTypeError(f"{name} must be a whole number, not {value!r}")
    number = int(value)
    if number < lowest or (highest is not None and number > highest):
        allowed = f"at least {lowest}" if highest is None else f"from {lowest} to {highest:,}"
        raise InputError(f"{name} must be {allowed}, not {number}")
    return number


def one_of(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; not {value!r}")
