"""Keyword arguments that several public functions share, written once and shown on each."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import wraps
from typing import Any, TypeVar, cast

from nextgram.errors import InputTypeError, option

Function = TypeVar("Function", bound=Callable[..., Any])


def with_keywords(
    source: Callable[..., Any] | None = None,
    without: Mapping[str, str] = {},
    only: Collection[str] = (),
) -> Callable[[Function], Function]:
    """Show the keywords of `source` in place of `**options`, and refuse any other by name.

    `without` says, for each keyword that is left out, why.
    """

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        kept = {k: one for k, one in signature.parameters.items() if one.kind != one.VAR_KEYWORD}
        for name, one in inspect.signature(source or function).parameters.items():
            if one.kind == one.KEYWORD_ONLY and name not in without and (not only or name in only):
                kept.setdefault(name, one)
        known = [name for name, one in kept.items() if one.kind != one.VAR_POSITIONAL]
        known = [name for name in known if name not in ("self", "cls")]

        @wraps(function)
        def checked(*arguments: Any, **options: Any) -> Any:
            for name in options.keys() & without:
                raise InputTypeError(f"{option(name)} {without[name]}")
            if unknown := options.keys() - known:
                raise InputTypeError(
                    f"there is no option {min(unknown)}; {function.__name__} has {', '.join(known)}"
                )
            return function(*arguments, **options)

        cast("Any", checked).__signature__ = signature.replace(parameters=list(kept.values()))
        return cast("Function", checked)

    return decorate
