import os
from typing import Annotated, Any

import typer

from nextgram.cli import output, plots
from nextgram.cli.exploring import ChartReport, CorpusPaths, IgnoreCase, open_collection
from nextgram.cli.options import TextOptions, read_text
from nextgram.errors import InputError


def _dropping(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Leaving n-grams out", **details)


def count(
    paths: CorpusPaths,
    *,
    n: Annotated[
        str, typer.Option("-n", "--order", metavar="N", help="A length, or a range: 2-4.")
    ] = "2",
    k: Annotated[int, typer.Option("--top", "--k", "-k", help="How many; 0 gives all.")] = 20,
    rank: Annotated[str, typer.Option(help="frequency, pmi or likelihood.")] = "frequency",
    ignore_case: IgnoreCase = False,
    stop_words: Annotated[
        str | None, _dropping(metavar="LANGUAGE", help="Such as en or en,fr; or a file of words.")
    ] = None,
    punctuation: Annotated[
        bool, _dropping("--punctuation", help="Keep n-grams that hold punctuation.")
    ] = False,
    min_count: Annotated[
        int | None, _dropping(help="Seen at least this often.", show_default="1; 5 for pmi")
    ] = None,
    max_count: Annotated[int | None, _dropping(help="Seen at most this often.")] = None,
    min_documents: Annotated[int, _dropping(help="In at least this many documents.")] = 1,
    max_share: Annotated[float, _dropping(help="In at most this share of the documents.")] = 1.0,
    report: ChartReport,
    options: TextOptions,
) -> None:
    """List the most frequent n-grams, or the strongest collocations.

    \b
    nextgram count sherlock.txt -n 3
    nextgram count books/ -n 2-3 --rank likelihood --stop-words en -i --plot top.png
    nextgram count names.txt -n 3 --tokenizer chars --csv
    """
    from nextgram.index.counts import NgramCount, TopQuery, visible

    report.protect(paths)
    is_file = stop_words is not None and os.path.isfile(stop_words)
    limits = {"min_count": min_count, "max_count": max_count, "min_documents": min_documents}
    choices = {
        "rank": rank,
        "stop_words": read_text(str(stop_words), options.encoding).split()
        if is_file
        else stop_words,
        "punctuation": punctuation,
        "ignore_case": ignore_case,
        "max_share": max_share,
    }
    top = TopQuery.of(_lengths(n), k or None, limits | choices).run(open_collection(paths, options))

    def show() -> None:
        scored = rank != "frequency"
        bars = plots.bars([row.score if scored else row.count for row in top])
        rows = (
            (visible(row.ngram), row.count, *[row.score] * scored, bar)
            for row, bar in zip(top, bars, strict=True)
        )
        output.say_table(rows, ["n-gram", "count", *[rank] * scored, ""])

    report.say("ngrams", NgramCount._fields, top, show)
    report.draw(top)


def _lengths(given: str) -> tuple[int, int]:
    first, dash, last = given.partition("-")
    try:
        return int(first), int(last if dash else first)
    except ValueError:
        raise InputError(f"-n takes a length or a range, such as 2 or 2-4; not {given!r}") from None
