import os
from collections.abc import Sequence
from itertools import pairwise
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nextgram.cli import output, plots
from nextgram.cli.corpus import (
    ChartReport,
    CorpusPaths,
    IgnoreCase,
    Report,
    StopWords,
    note_cut,
    open_index,
    shortened,
    stop_word_option,
)
from nextgram.cli.options import ReadOptions, TextOptions, read_text, whole_numbers
from nextgram.errors import InputError, option

if TYPE_CHECKING:
    from nextgram.index.collocates import Collocates
    from nextgram.index.concordance import Concordance
    from nextgram.index.index import Index

_MODES = {  # Each way to answer, and the options that are its own.
    "lines": {"width", "sort", "by", "date", "date_format", "plot"},
    "count": set(),
    "next": set(),
    "predict": set(),
    "search": set(),
    "collocates": {"window", "rank", "stop_words", "min_count", "plot"},
    "overlaps": {"min_tokens", "ignore_punctuation", "record_column"},
}
_SECTION_WIDTH, _STRIP_WIDTH = 24, 60


def _in(panel: str, help: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **details)


def _mode(name: str, help: str) -> Any:
    return _in("Instead of the lines", help, name)


def find(
    paths: CorpusPaths,
    phrase: Annotated[
        str, typer.Argument(help="* is any word; war|peace is either; - reads standard input.")
    ],
    *,
    k: Annotated[
        int | None,
        typer.Option(
            "--top",
            "--k",
            "-k",
            help="How many rows; 0 gives all.",
            show_default="20; all in CSV or JSON",
        ),
    ] = None,
    ignore_case: IgnoreCase = False,
    width: Annotated[
        int | None, _in("The lines", "Characters on either side.", show_default="36")
    ] = None,
    sort: Annotated[
        str | None, _in("The lines", "By the words to the left or right.", metavar="left|right")
    ] = None,
    by: Annotated[
        str | None,
        _in(
            "The lines",
            "Name each line's year, chapter or a column.",
            show_default="its date or chapter",
        ),
    ] = None,
    date: Annotated[str | None, _in("The lines", "Where the dates are.", metavar="COLUMN")] = None,
    date_format: Annotated[
        str | None, _in("The lines", "Such as %d/%m/%Y.", metavar="FORMAT")
    ] = None,
    count: Annotated[bool, _mode("--count", "How often it occurs.")] = False,
    following: Annotated[bool, _mode("--next", "The tokens that follow it.")] = False,
    predict: Annotated[
        bool, _mode("--predict", "The tokens that follow its longest ending that occurs.")
    ] = False,
    search: Annotated[bool, _mode("--search", "The passages that best match it, by BM25.")] = False,
    documents: Annotated[bool, _mode("--documents", "As --search, for whole documents.")] = False,
    collocates: Annotated[bool, _mode("--collocates", "The words that keep it company.")] = False,
    overlaps: Annotated[
        bool,
        _mode(
            "--overlaps",
            "What of it, or of that file, is copied; for a table, a verdict on each row.",
        ),
    ] = False,
    window: Annotated[
        str | None,
        _in("Collocates", "Words on either side; or left and right: 0,3.", show_default="5"),
    ] = None,
    rank: Annotated[
        str | None, _in("Collocates", "likelihood, pmi or logdice.", show_default="likelihood")
    ] = None,
    min_count: Annotated[
        int | None,
        _in("Collocates", "Seen near it at least this often.", show_default="1; 5 for pmi"),
    ] = None,
    stop_words: StopWords = None,
    min_tokens: Annotated[
        int | None, _in("Overlaps", "The shortest stretch.", show_default="6")
    ] = None,
    ignore_punctuation: Annotated[
        bool, _in("Overlaps", "Compare words only.", "--ignore-punctuation")
    ] = False,
    record_column: Annotated[
        str | None, _in("Overlaps", "The column with the text to check.", metavar="COLUMN")
    ] = None,
    report: ChartReport,
    options: TextOptions,
) -> None:
    """Show a phrase in its contexts, or its collocates; count it, search for it, find copies.

    \b
    nextgram find sherlock.txt "my dear *" --sort right --plot hits.png
    nextgram find books.index whale --collocates --stop-words en
    nextgram find books.index "I have no" --next
    nextgram find books.index "snake in the ventilator" --search
    nextgram find books.index essays.jsonl --overlaps -i --ignore-punctuation
    """
    values = {**locals(), "plot": report.plot, "next": following, "search": search or documents}
    mode, own = _mode_and_options(values)
    if phrase == "-" and "-" in paths:
        raise InputError("standard input can be the corpus or the phrase, but not both")
    if ignore_case and predict:
        raise InputError("--ignore-case cannot apply here; read the corpus with --lowercase")
    report.protect(paths)
    index = open_index(paths, options)
    if overlaps:
        return _check_copies(index, phrase, own | {"ignore_case": ignore_case}, report, options)
    phrase = read_text("-") if phrase == "-" else phrase
    if k is None:
        k = 0 if (report.json or report.csv) and mode != "search" else 20
    if count:
        total = index.occurrences(phrase, ignore_case=ignore_case)
        report.say("phrases", ("phrase", "count"), [(phrase, total)], lambda: print(total))
    elif following:
        _say_continuations(index.continuations(phrase, k or None, ignore_case=ignore_case), report)
    elif predict:
        _say_continuations(index.predict(phrase, k or None), report)
    elif mode == "search":
        _say_hits(
            index.search(phrase, k or index.tokens, by="document" if documents else "passage"),
            report,
        )
    elif collocates:
        reaches = whole_numbers("--window", window or "5")
        own["window"] = reaches[0] if len(reaches) == 1 else tuple(reaches)
        own["stop_words"] = stop_word_option(stop_words, options.encoding)
        _say_collocates(
            index.collocates(phrase, k=k or None, ignore_case=ignore_case, **own), report
        )
    else:
        own.setdefault("width", 36)
        lines = index.concordance(phrase, k or None, ignore_case=ignore_case, **own)
        _say_lines(index, lines, report, bool(by or date))
        if not lines and (others := index.occurrences(phrase, ignore_case=True)):
            output.note(f"With -i, for any letter case, there are {others:,}.")
    return None


def _mode_and_options(values: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """The way to answer, and those of its own options that were given, but for `plot`."""
    mode, *others = [name for name in _MODES if values.get(name)] or ["lines"]
    if others:
        raise InputError(f"choose one of --{mode} and --{others[0]}")
    names = sorted(set[str]().union(*_MODES.values()))
    given = {
        name: values[name]
        for name in names
        if values[name] is not None and values[name] is not False
    }
    for name in given.keys() - _MODES[mode]:
        owner = next(one for one, own in _MODES.items() if name in own)
        cause = f"cannot go with --{mode}" if owner == "lines" else f"goes with --{owner}"
        raise InputError(f"{option(name)} {cause}")
    given.pop("plot", None)
    return mode, given


def _place(row: Any) -> str:
    return f"{row.document}:{row.line}"


def _say_lines(index: "Index", lines: "Concordance", report: ChartReport, divided: bool) -> None:
    from nextgram.index.concordance import ConcordanceLine

    labelled = divided or any(line.section is not None for line in lines)

    def show() -> None:
        lefts = [output.one_line(line.left) for line in lines]
        widest = max(map(output.width, lefts))
        digits = len(str(max(line.line for line in lines)))
        output.say_table(
            (
                _place(line) if index.documents > 1 else f"{line.line:>{digits}}",
                *[shortened("" if line.section is None else str(line.section), _SECTION_WIDTH)]
                * labelled,
                f"{' ' * (widest - output.width(left))}{left}[{line.match}]{line.right}",
            )
            for line, left in zip(lines, lefts, strict=True)
        )
        note_cut(lines, "lines")
        if lines.total > 1:
            (strip,) = plots.sparklines([lines.dispersion(_STRIP_WIDTH)])
            output.note(f"From start to end: {strip}")

    header = (*ConcordanceLine._fields, *["section"] * labelled)
    rows = [(*line, line.section)[: len(header)] for line in lines]
    report.say("lines", header, rows, show, count=lines.total)
    report.draw(lines)


def _say_collocates(rows: "Collocates", report: ChartReport) -> None:
    from nextgram.index.collocates import Collocate

    def show() -> None:
        bars = plots.bars([row.score for row in rows])
        table = ((*row, bar) for row, bar in zip(rows, bars, strict=True))
        output.say_table(table, (*Collocate._fields[:-1], rows.rank, ""))

    report.say("collocates", Collocate._fields, rows, show)
    report.draw(rows)


def _say_continuations(rows: Sequence[Any], report: Report) -> None:
    from nextgram.index.concordance import Continuation

    def show() -> None:
        output.note(f"After {output.counted(rows[0].context, 'token')}:")
        bars = plots.bars([row.count for row in rows])
        table = ((*row[:3], bar) for row, bar in zip(rows, bars, strict=True))
        output.say_table(table, (*Continuation._fields[:3], ""))

    report.say("continuations", Continuation._fields, rows, show)


def _say_hits(hits: Sequence[Any], report: Report) -> None:
    from nextgram.index.bm25 import Hit

    def show() -> None:
        for hit in hits:
            snippet = hit.snippet
            for start, end in reversed(hit.matches):
                snippet = f"{snippet[:start]}[{snippet[start:end]}]{snippet[end:]}"
            marked = snippet.replace("][", "").replace("] [", " ")
            output.say(f"{hit.score:6.2f}  {output.one_line(_place(hit))}\n        {marked}")

    fields = Hit._fields[: -1 if report.csv else None]
    report.say("hits", fields, [hit[: len(fields)] for hit in hits], show)


def _check_copies(
    index: "Index", given: str, settings: dict[str, Any], report: Report, options: TextOptions
) -> None:
    """`given` is a text, or a file. One document gets its overlaps, and several get verdicts."""
    from nextgram.index.collection import Collection
    from nextgram.index.overlaps import Verdict

    column = settings.pop("record_column", None)
    if given != "-" and not os.path.exists(given):
        if column or (len(given.split()) == 1 and PurePath(given).suffix[1:].isalpha()):
            raise InputError(f"there is no file {given}")
        return _say_overlaps(index.overlaps(given, **settings), report)
    sources = ReadOptions(options.encoding, column).sources([given])
    read = Collection.read(sources, index.collection.rules)
    texts = [read.decode(start, stop) for start, stop in pairwise(read.offsets.tolist())]
    if len(texts) == 1 and not read.catalog.columns and not column and ".json" not in given:
        return _say_overlaps(index.overlaps(texts[0], **settings), report)
    verdicts = index.verdicts(texts, **settings)
    rows = [(read.catalog.name(number), *verdict) for number, verdict in enumerate(verdicts)]

    def show() -> None:
        table = (
            (
                row[0],
                one.copied,
                f"{one.share:4.0%}",
                one.longest,
                _place(one) if one.copied else "",
            )
            for row, one in zip(rows, verdicts, strict=True)
        )
        output.say_table(table, ("record", "copied", "share", "longest", "at"))
        copied = sum(one.copied for one in verdicts)
        output.note(f"{copied:,} of {output.counted(len(rows), 'record')} have an overlap.")

    return report.say("verdicts", ("record", *Verdict._fields), rows, show)


def _say_overlaps(rows: Sequence[Any], report: Report) -> None:
    from nextgram.index.overlaps import Overlap

    def show() -> None:
        table = ((row.tokens, row.count, _place(row), " ".join(row.text.split())) for row in rows)
        output.say_table(table, ("tokens", "count", "first at", "text"))

    report.say("overlaps", Overlap._fields, rows, show)
