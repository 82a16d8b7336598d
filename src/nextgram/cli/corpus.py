"""What the commands that explore a corpus share: how they open it, and how they report."""

import csv
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nextgram.cli import output
from nextgram.cli.options import Json, TextOptions
from nextgram.errors import InputError

if TYPE_CHECKING:
    from nextgram.index.collection import Collection
    from nextgram.index.index import Index

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")

CorpusPaths = Annotated[
    list[str],
    typer.Argument(metavar="CORPUS...", help="A saved index, or files, folders, globs or URLs."),
]
IgnoreCase = Annotated[bool, typer.Option("--ignore-case", "-i", help="Match any letter case.")]
StopWords = Annotated[
    str | None,
    typer.Option(metavar="LANGUAGE", help="Drop these: en or en,fr; or a file of words."),
]


@dataclass(frozen=True)
class Report:
    json: Json = False
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False

    def __post_init__(self) -> None:
        if self.json and self.csv:
            raise InputError("choose one of --json and --csv")

    def say(
        self,
        name: str,
        header: Sequence[str],
        rows: Sequence[Sequence[Any]],
        show: Callable[[], None] | None = None,
        **facts: object,
    ) -> None:
        """Print records as asked; for a person, by `show` or as a table."""
        if self.json:
            output.say_json({**facts, name: [dict(zip(header, row, strict=True)) for row in rows]})
        elif self.csv:
            say_csv(header, rows)
        elif not rows:
            output.note("Found nothing.")
        elif show:
            show()
        else:
            output.say_table(rows, header)


@dataclass(frozen=True)
class ChartReport(Report):
    plot: Annotated[
        str | None, typer.Option(metavar="FILE", help="Save the chart as .png, .svg or .html.")
    ] = None

    def __post_init__(self) -> None:
        from nextgram.charts import check_plot

        super().__post_init__()
        if self.plot is not None:
            check_plot(self.plot)

    def protect(self, inputs: Sequence[str]) -> None:
        """A saved web page can be both text to read and a name for a chart."""
        from nextgram.files import check_output

        if self.plot is not None:
            check_output(self.plot, "chart", inputs)

    def draw(self, result: Any) -> None:
        if self.plot is not None:
            result.plot(self.plot)
            output.note(f"Wrote {self.plot}")


def _dividing(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Dividing the corpus", **details)


@dataclass(frozen=True)
class DivideOptions:
    by: Annotated[
        str | None,
        _dividing(
            help="decade, year, month, day, document, chapter, window or a column.",
            show_default="what the corpus has",
        ),
    ] = None
    window: Annotated[int | None, _dividing(metavar="WORDS", help="The size of a window.")] = None
    date: Annotated[str | None, _dividing(metavar="COLUMN", help="Where the dates are.")] = None
    date_format: Annotated[str | None, _dividing(metavar="FORMAT", help="Such as %d/%m/%Y.")] = None
    smooth: Annotated[
        int | None, _dividing(metavar="N", help="Pool each point with N on either side.")
    ] = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


def say_csv(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    lines = io.StringIO()
    csv.writer(lines, lineterminator="\n").writerows(map(_as_text, row) for row in (header, *rows))
    output.say(lines.getvalue().removesuffix("\n"))


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def stop_word_option(given: str | None, encoding: str | None) -> str | list[str] | None:
    from nextgram.sources import read_words

    return read_words(given, encoding) if given is not None and os.path.isfile(given) else given


def note_cut(rows: Any, name: str) -> None:
    if rows.total > len(rows):
        output.note(f"These are the first {len(rows):,} of {rows.total:,} {name}; -k 0 shows all.")


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def open_index(paths: Sequence[str], options: TextOptions) -> "Index":
    """Load a saved index, or build one now."""
    from nextgram.index.index import Index

    return _saved_index(paths, options) or Index.of(open_collection(paths, options))


def open_collection(paths: Sequence[str], options: TextOptions) -> "Collection":
    """`open_index`, for a command that needs no suffix array."""
    from nextgram.index.options import read_collection

    saved = _saved_index(paths, options)
    given: Any = {**options.given(), "progress": sys.stderr.isatty()}
    return saved.collection if saved else read_collection(paths, **given)


def _saved_index(paths: Sequence[str], options: TextOptions) -> "Index | None":
    from nextgram.index.index import Index, is_index

    saved = next(filter(is_index, paths), None)
    if saved is None:
        return None
    if len(paths) > 1:
        raise InputError(f"{saved} is an index, so it cannot go with other files")
    if given := options.given():
        flag = "--" + min(given).replace("_", "-")
        raise InputError(f"{saved} is already indexed, so {flag} cannot apply; index it again")
    return Index.load(saved)
