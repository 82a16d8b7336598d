"""The list of commands."""

import importlib
from typing import Annotated

import typer

import nextgram
from nextgram.cli.first_use import compile_notice
from nextgram.cli.groups import with_groups

COMMANDS = {
    "Build": "train info convert merge tokenize compile",
    "Write": "generate predict fill chat type oracle",
    "Judge": "score compare check grammar",
    "Explore": "count index find trends sentiment graph serve",
}

_TAKE_SEVERAL = ("--against", "--reference", "--like", "--lexicon")


def with_repeats(arguments: list[str]) -> list[str]:
    """Once the corpus is named, all that a shell's glob puts after one of these options is its own.

    >>> " ".join(with_repeats("count a --against b c -i".split()))
    'count a --against b --against c -i'
    """
    if len(arguments) < 2 or _is_option(arguments[1]):
        return arguments
    result, last = list[str](), ""
    for argument in arguments:
        if _is_option(argument):
            last = argument
        elif last in _TAKE_SEVERAL and result[-1] != last:
            result.append(last)
        result.append(argument)
    return result


def _is_option(argument: str) -> bool:
    return argument.startswith("-") and argument != "-"


def build_app(arguments: list[str], may_spawn: bool = False) -> typer.Typer:
    """The application; with only the command that `arguments` name, since each costs time.

    `may_spawn` lets a command that has to compile start a second process for that.
    """
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="rich",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    panels = {name: panel for panel, names in COMMANDS.items() for name in names.split()}
    for name in arguments[:1] if arguments and arguments[0] in panels else panels:
        function = getattr(importlib.import_module(f"nextgram.cli.commands.{name}"), name)
        app.command(name, rich_help_panel=panels[name])(
            compile_notice(name, may_spawn)(with_groups(function))
        )
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"nextgram {nextgram.__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Write, predict, score, proofread and explore with n-grams of your own text.

    \b
    nextgram generate --sample --count 5
    nextgram train books/ -o books.ngram --order 4
    nextgram predict books.ngram "hope you have a good"
    """
