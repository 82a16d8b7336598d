from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nextgram.cli import output, plots
from nextgram.cli.exploring import CorpusPath, IgnoreCase, Report, open_index
from nextgram.cli.options import TextOptions, read_text
from nextgram.errors import InputError

if TYPE_CHECKING:
    from nextgram.index.index import Index


def _mode(name: str, help: str) -> Any:
    return typer.Option(name, help=help, rich_help_panel="Instead of the lines")


def find(
    corpus: CorpusPath,
    phrase: Annotated[str, typer.Argument(help="* is any word; - reads standard input.")],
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
    width: Annotated[int, typer.Option(help="Characters on either side.")] = 36,
    count: Annotated[bool, _mode("--count", "How often it occurs.")] = False,
    following: Annotated[bool, _mode("--next", "The tokens that follow it.")] = False,
    predict: Annotated[
        bool, _mode("--predict", "The tokens that follow its longest ending that occurs.")
    ] = False,
    search: Annotated[bool, _mode("--search", "The passages that best match it, by BM25.")] = False,
    documents: Annotated[bool, _mode("--documents", "As --search, for whole documents.")] = False,
    overlaps: Annotated[bool, _mode("--overlaps", "The stretches of it that occur.")] = False,
    min_tokens: Annotated[int, typer.Option(help="The shortest stretch for --overlaps.")] = 6,
    report: Report,
    options: TextOptions,
) -> None:
    """Show a phrase in its contexts; or count it, continue it, or search for it.

    \b
    nextgram find sherlock.txt "my dear *"
    nextgram find books.index "I have no" --next
    nextgram find books.index "snake in the ventilator" --search
    nextgram find books.index - --overlaps < essay.txt
    """
    if count + following + predict + (search or documents) + overlaps > 1:
        raise InputError("choose one of --count, --next, --predict, --search and --overlaps")
    if ignore_case and (following or predict or overlaps):
        raise InputError("--ignore-case cannot apply here; read the corpus with --lowercase")
    if corpus == phrase == "-":
        raise InputError("standard input can be the corpus or the phrase, but not both")
    index = open_index([corpus], options)
    phrase = read_text("-") if phrase == "-" else phrase
    if k is None:
        k = 0 if (report.json or report.csv) and not (search or documents) else 20
    if count:
        total = index.occurrences(phrase, ignore_case=ignore_case)
        report.say("phrases", ("phrase", "count"), [(phrase, total)], lambda: print(total))
    elif following or predict:
        _say_continuations(
            (index.predict if predict else index.continuations)(phrase, k or None), report
        )
    elif search or documents:
        _say_hits(
            index.search(phrase, k or index.tokens, by="document" if documents else "passage"),
            report,
        )
    elif overlaps:
        _say_overlaps(index.overlaps(phrase, min_tokens), report)
    else:
        lines = index.concordance(phrase, k or None, width=width, ignore_case=ignore_case)
        _say_lines(index, lines, index.occurrences(phrase, ignore_case=ignore_case), report)
        if not lines and (others := index.occurrences(phrase, ignore_case=True)):
            output.note(f"With -i, for any letter case, there are {others:,}.")


def _place(row: Any) -> str:
    return f"{row.document}:{row.line}"


def _say_lines(index: "Index", lines: Sequence[Any], total: int, report: Report) -> None:
    from nextgram.index.concordance import ConcordanceLine

    def show() -> None:
        lefts = [output.one_line(line.left) for line in lines]
        widest = max(map(output.width, lefts))
        output.say_table(
            (
                _place(line) if index.documents > 1 else f"{line.line:>{len(str(lines[-1].line))}}",
                f"{' ' * (widest - output.width(left))}{left}[{line.match}]{line.right}",
            )
            for line, left in zip(lines, lefts, strict=True)
        )
        if total > len(lines):
            output.note(f"These are the first {len(lines):,} of {total:,}; -k 0 shows all.")

    report.say("lines", ConcordanceLine._fields, lines, show, count=total)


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


def _say_overlaps(rows: Sequence[Any], report: Report) -> None:
    from nextgram.index.concordance import Overlap

    def show() -> None:
        table = ((row.tokens, row.count, _place(row), " ".join(row.text.split())) for row in rows)
        output.say_table(table, ("tokens", "count", "first at", "text"))

    report.say("overlaps", Overlap._fields, rows, show)
