import os
from glob import glob
from itertools import takewhile
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated

import typer

from nextgram.cli import output, plots
from nextgram.cli.corpus import ChartReport, DivideOptions, IgnoreCase, open_index
from nextgram.cli.options import TextOptions
from nextgram.errors import InputError

if TYPE_CHECKING:
    from nextgram.index.trends import TrendPoint, Trends


def trends(
    arguments: Annotated[
        list[str],
        typer.Argument(metavar="CORPUS... PHRASE...", help="* is any word; war|peace is one line."),
    ],
    *,
    phrase: Annotated[
        list[str] | None,
        typer.Option(help="A phrase that could be taken for a file. All arguments are then files."),
    ] = None,
    k: Annotated[int, typer.Option("--top", "--k", "-k", help="How many fillings of a *.")] = 5,
    ignore_case: IgnoreCase = False,
    division: DivideOptions,
    report: ChartReport,
    options: TextOptions,
) -> None:
    """Compare how often phrases occur, by year, document, chapter or any column.

    \b
    nextgram trends speeches/ freedom liberty --by year --smooth 2 --plot trends.png
    nextgram trends pride.txt "Mr. *" --by chapter
    nextgram trends 19*.txt "war|peace"
    nextgram trends posts.csv "thank you" --by author --csv
    """
    from nextgram.index.trends import TrendPoint

    paths, phrases = (arguments, phrase) if phrase else _paths_and_phrases(arguments)
    report.protect(paths)
    index = open_index(paths, options)
    points = index.trends(phrases, ignore_case=ignore_case, k=k, **division.given())
    report.say("points", TrendPoint._fields, points, lambda: _show(points), by=points.by)
    if not ignore_case and not any(point.count for point in points):
        output.note("Nothing was found in this letter case; -i matches any.")
    report.draw(points)


def _paths_and_phrases(arguments: list[str]) -> tuple[list[str], list[str]]:
    first, *rest = arguments
    paths = [first, *takewhile(lambda one: _is_path(one, first), rest)]
    phrases = arguments[len(paths) :]
    if not phrases and len(paths) > 1 and _is_bare(paths[-1]):
        paths, phrases = paths[:-1], paths[-1:]
    if not phrases:
        raise InputError("there is no phrase: give one after the files, or with --phrase")
    for one in phrases:
        if not _is_bare(one) and _is_path(one, first):
            raise InputError(f"{one} stands among the phrases; put files first, or use --phrase")
    if bare := list(filter(_is_bare, paths[1:])):
        output.note(f"Took {', '.join(bare)} for text to read; for a phrase, use --phrase.")
    return paths, phrases


def _is_path(argument: str, first: str) -> bool:
    """A plain word may name a folder by chance, so it must be of the first source's kind."""
    from nextgram.sources.streams import is_url

    if _is_bare(argument):
        alike = os.path.isdir(argument) == os.path.isdir(first) and not PurePath(first).suffix
        return argument == "-" or (alike and os.path.exists(argument))
    if not any(map(str.isalnum, argument)):  # A stop or a slash.
        return False
    suffix = PurePath(first).suffix
    is_missing = bool(suffix) and argument.endswith(suffix)  # Reading it will say so.
    return is_missing or is_url(argument) or os.path.exists(argument) or bool(glob(argument))


def _is_bare(argument: str) -> bool:
    return not set(argument) & {".", "/", os.sep}


def _show(points: "Trends") -> None:
    lines: dict[str, list[TrendPoint]] = {}
    for point in points:
        lines.setdefault(point.phrase, []).append(point)
    rows = [
        (str(across[0].section), across[0].words, *(round(point.per_million) for point in across))
        for across in zip(*lines.values(), strict=True)
    ]
    output.note("Occurrences per million words:")
    output.say_table(rows, (points.by, "words", *lines))
    first, last = output.one_line(rows[0][0]), output.one_line(rows[-1][0])
    output.say(f"\nPer million words, from {first} to {last}:")
    top = points.ceiling
    sparks = plots.sparklines(
        [[min(one.per_million, top) for one in line] for line in lines.values()]
    )
    totals = (sum(point.count for point in line) for line in lines.values())
    output.say_table(zip(lines, sparks, (f"{total:,} in all" for total in totals), strict=True))
