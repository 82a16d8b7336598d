from dataclasses import replace
from typing import Annotated, Any, cast

import typer

from nextgram.cli import output, plots
from nextgram.cli.corpus import (
    ChartReport,
    CorpusPaths,
    IgnoreCase,
    StopWords,
    open_collection,
    stop_word_option,
)
from nextgram.cli.options import TextOptions
from nextgram.errors import InputError


def _dropping(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Leaving n-grams out", **details)


def count(
    paths: CorpusPaths,
    *,
    n: Annotated[
        str | None,
        typer.Option(
            "-n",
            "--order",
            metavar="N",
            help="A length, or a range: 2-4.",
            show_default="2; 1 for keywords",
        ),
    ] = None,
    k: Annotated[int, typer.Option("--top", "--k", "-k", help="How many; 0 gives all.")] = 20,
    rank: Annotated[str, typer.Option(help="frequency, pmi or likelihood.")] = "frequency",
    reference: Annotated[
        list[str] | None,
        typer.Option(
            "--reference",
            "--against",
            metavar="CORPUS",
            help="List keywords: what the text has more of than this.",
        ),
    ] = None,
    ignore_case: IgnoreCase = False,
    stop_words: StopWords = None,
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
    """List the top n-grams, collocations, or keywords against another corpus.

    \b
    nextgram count sherlock.txt -n 3
    nextgram count books/ -n 2-3 --rank likelihood --stop-words en -i --plot top.png
    nextgram count sherlock.txt --against pride.txt --plot keywords.png
    nextgram count names.txt -n 3 --tokenizer chars --csv
    """
    from nextgram.index.counts import NgramCount, NgramFilter, top_ngrams, visible

    report.protect([*paths, *(reference or ())])
    wanted = NgramFilter(
        _lengths(n or ("1" if reference else "2")),
        stop_words=stop_word_option(stop_words, options.encoding),
        punctuation=punctuation,
        ignore_case=ignore_case,
        min_count=min_count,
        max_count=max_count,
        min_documents=min_documents,
        max_share=max_share,
    )
    if reference:
        if rank not in ("frequency", "likelihood"):
            raise InputError(
                f"keywords are ranked by log-likelihood, so --rank {rank} cannot apply"
            )
        return _keywords(paths, reference, wanted, k, report, options)
    top = top_ngrams(open_collection(paths, options), wanted, k or None, cast("Any", rank))

    def show() -> None:
        scored = rank != "frequency"
        bars = plots.bars([row.score if scored else row.count for row in top])
        rows = (
            (visible(row.ngram), row.count, *[row.score] * scored, bar)
            for row, bar in zip(top, bars, strict=True)
        )
        output.say_table(rows, ["n-gram", "count", *[rank] * scored, ""])

    report.say("ngrams", NgramCount._fields, top, show)
    return report.draw(top)


def _keywords(
    paths: list[str],
    reference: list[str],
    wanted: Any,
    k: int,
    report: ChartReport,
    options: TextOptions,
) -> None:
    from nextgram.index.counts import visible
    from nextgram.index.index import is_index
    from nextgram.index.keywords import Keyword, keywords

    # The options are for whichever of the two is still text; `--where` picks from the first alone.
    saved = [is_index(one[0]) for one in (paths, reference)]
    own = open_collection(paths, TextOptions() if saved == [True, False] else options)
    other = open_collection(reference, TextOptions() if saved[1] else replace(options, where=None))
    found = keywords(own, other, wanted, k or None)

    def show() -> None:
        bars = plots.bars([row.score for row in found])
        rows = ((visible(row.ngram), *row[2:], bar) for row, bar in zip(found, bars, strict=True))
        output.say_table(rows, ["keyword", "count", "in reference", "likelihood", "log ratio", ""])

    report.say("keywords", Keyword._fields, found, show)
    report.draw(found)


def _lengths(given: str) -> tuple[int, int]:
    first, dash, last = given.partition("-")
    try:
        return int(first), int(last if dash else first)
    except ValueError:
        raise InputError(f"-n takes a length or a range, such as 2 or 2-4; not {given!r}") from None
