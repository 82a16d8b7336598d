"""Lets commands share options: a parameter typed as a dataclass stands for all of its fields."""

import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from typing import Any


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The function that Typer sees, with each group's options spliced into its signature."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, tuple[Any, list[str]]] = {}
    for name, parameter in inspect.signature(command).parameters.items():
        members = [parameter]
        if is_dataclass(parameter.annotation):
            members = list(inspect.signature(parameter.annotation).parameters.values())  # type: ignore[arg-type]
            groups[name] = parameter.annotation, [member.name for member in members]
        parameters += [member.replace(kind=member.KEYWORD_ONLY) for member in members]

    @wraps(command)
    def run(**values: Any) -> None:
        for name, (group, fields) in groups.items():
            values[name] = group(**{field: values.pop(field) for field in fields})
        command(**values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
