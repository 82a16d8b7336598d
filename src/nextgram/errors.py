"""Every error that a user can cause is a `NextgramError` and also the fitting built-in."""

import importlib
import re
import sys
import warnings
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf, isfinite
from numbers import Integral, Real
from types import FrameType, ModuleType
from typing import Any, TypeAlias

_OURS = ("nextgram", "contextlib")
_OPTION = re.compile(
    "\ufdd0(\\w+)(?:=([^\ufdd1]*))?\ufdd1"
)  # Unicode keeps these two for inner use.


Speller: TypeAlias = Callable[[str, str | None], str]
"""Writes an option's keyword, and a value for it if one is suggested, as an interface has them."""


def option(keyword: str, value: str | None = None) -> str:
    """Name an option in a message, so that each interface can spell it its own way.

    >>> error = InputError(f"it is not UTF-8; try {option('encoding', 'latin-1')}")
    >>> str(error), error.options
    ("it is not UTF-8; try encoding='latin-1'", ['encoding'])
    >>> error.spelled(lambda keyword, value: f"--{keyword} {value}")
    'it is not UTF-8; try --encoding latin-1'
    """
    return f"\ufdd0{keyword}{'' if value is None else f'={value}'}\ufdd1"


def spell(message: str, speller: Speller) -> str:
    """A message in which each `option` is spelled out."""
    return _OPTION.sub(lambda match: speller(match[1], match[2]), message)


def as_keyword(keyword: str, value: str | None) -> str:
    if value in ("True", "False"):
        return f"{keyword}={value}"
    return keyword if value is None else f"{keyword}={value!r}"


class _Message(Exception):
    def __init__(self, message: str = "") -> None:
        super().__init__(spell(message, as_keyword))
        self.message = message
        """With its options still marked: use it to quote one message in another."""

    @property
    def options(self) -> list[str]:
        """The keywords of the options that are at fault, or would help."""
        return [match[1] for match in _OPTION.finditer(self.message)]

    def spelled(self, speller: Speller) -> str:
        return spell(self.message, speller)


class NextgramError(_Message):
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


class NextgramWarning(_Message, UserWarning):
    """A repair or a fallback: the work went on, but not quite as asked."""


note_list: ContextVar[list[str] | None] = ContextVar("note_list", default=None)
"""If set, it takes this thread's or task's warnings. `warnings` has one state for all threads."""


def warn(message: str) -> None:
    """Issue a `NextgramWarning` that points at the caller's code, not ours."""
    if (notes := note_list.get()) is not None:
        notes += [message] * (message not in notes)
        return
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
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        if not (missing and f"{module}.".startswith(f"{missing}.")):
            message = f"{purpose} needs {module}, which is installed but broken: {error}"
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
        raise InputTypeError(f"{_named(name)} must be a whole number, not {value!r}")
    number = int(value)
    if number < lowest or (highest is not None and number > highest):
        allowed = f"at least {lowest}" if highest is None else f"from {lowest} to {highest:,}"
        raise InputError(f"{_named(name)} must be {allowed}, not {number}")
    return number


def real_number(
    name: str, value: object, lowest: float, highest: float = inf, *, above: bool = False
) -> float:
    """Return the option `name` as a finite float, or refuse it. `above` rules out `lowest`."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputTypeError(f"{_named(name)} must be a number, not {value!r:.40}")
    number = float(value)
    if not (isfinite(number) and lowest <= number <= highest) or (above and number == lowest):
        allowed = f"{'above' if above else 'from'} {lowest:g}" * isfinite(lowest)
        allowed += f" up to {highest:g}" if isfinite(highest) else " up" * (not above)
        raise InputError(f"{_named(name)} must be a number {allowed}, not {value}")
    return number


def flag(name: str, value: object) -> bool:
    """Return the option `name` as a bool. Truthiness would read "no" as yes."""
    if isinstance(value, str) or not isinstance(value, Hashable) or value not in (0, 1):
        raise InputTypeError(f"{_named(name)} must be True or False, not {value!r:.40}")
    return bool(value)


def is_frame(value: object) -> bool:
    """A table of pandas, Polars, Arrow or Hugging Face's datasets."""
    return any(hasattr(type(value), name) for name in ("columns", "column_names"))


def items_of(name: str, value: object, wanted: str = "a list") -> Iterator[Any]:
    """Iterate over an argument, or refuse what would yield letters, keys or column names."""
    if (
        isinstance(value, str | bytes | Mapping)
        or is_frame(value)
        or not isinstance(value, Iterable)
    ):
        given = (
            f"a {type(value).__name__}; pass one column" if is_frame(value) else f"{value!r:.40}"
        )
        raise InputTypeError(f"{name} must be {wanted}, not {given}")
    return iter(value)


def tokens_of(value: object, name: str = "the text") -> list[Any]:
    """`items_of` for tokens that were given in place of a string."""
    if type(value) is list:
        return value
    if isinstance(value, Set):
        raise InputTypeError(f"{name} must be a string or a list of tokens; a set has no order")
    return list(items_of(name, value, "a string or a list of tokens"))


def words_of(name: str, value: object, wanted: str = "a list of words") -> Iterator[Any]:
    """`items_of` for a set of words, which may well be the keys of a mapping."""
    return iter(value) if isinstance(value, Mapping) else items_of(option(name), value, wanted)


def _named(name: str) -> str:
    return option(name) if name.isidentifier() else name


def one_of(name: str, value: object, choices: tuple[str, ...]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{_named(name)} must be one of {', '.join(choices)}; not {value!r:.60}")
