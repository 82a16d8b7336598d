from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from nextgram.cli import output, plots
from nextgram.cli.exploring import ChartReport, CorpusPath, DivideOptions, IgnoreCase, open_index
from nextgram.cli.options import TextOptions

if TYPE_CHECKING:
    from nextgram.index.trends import TrendPoint


def trends(
    corpus: CorpusPath,
    phrases: Annotated[list[str], typer.Argument(metavar="PHRASE...", help="* is any word.")],
    *,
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
    nextgram trends posts.csv "thank you" --by author --csv
    """
    from nextgram.index.trends import TrendPoint

    report.protect([corpus])
    index = open_index([corpus], options)
    points = index.trends(phrases, ignore_case=ignore_case, k=k, **division.given())
    report.say("points", TrendPoint._fields, points, lambda: _show(points, points.by), by=points.by)
    if not ignore_case and not any(point.count for point in points):
        output.note("Nothing was found in this letter case; -i matches any.")
    report.draw(points)


def _show(points: Sequence["TrendPoint"], by: str) -> None:
    lines: dict[str, list[TrendPoint]] = {}
    for point in points:
        lines.setdefault(point.phrase, []).append(point)
    rows = [
        (str(across[0].section), across[0].words, *(round(point.per_million) for point in across))
        for across in zip(*lines.values(), strict=True)
    ]
    output.note("Occurrences per million words:")
    output.say_table(rows, (by, "words", *lines))
    first, last = output.one_line(rows[0][0]), output.one_line(rows[-1][0])
    output.say(f"\nPer million words, from {first} to {last}:")
    sparks = plots.sparklines([[point.per_million for point in line] for line in lines.values()])
    totals = (sum(point.count for point in line) for line in lines.values())
    output.say_table(zip(lines, sparks, (f"{total:,} in all" for total in totals), strict=True))
