"""Options that several commands share, and how a command comes by its model."""

import sys
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

import nextgram
from nextgram.errors import InputError

if TYPE_CHECKING:
    from nextgram.model.model import Model
    from nextgram.sources import Sources
    from nextgram.text.rules import TextRules


def _text(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Reading text", **details)


def _training(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Training", **details)


Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same result.")]
Output = Annotated[
    str,
    typer.Option("--output", "-o", metavar="FILE", help="The file to write; - is standard output."),
]
ModelPath = Annotated[
    str, typer.Argument(metavar="MODEL", help="A model, an ARPA file, or text to train on.")
]
TextPaths = Annotated[
    list[str],
    typer.Argument(metavar="TEXT...", help="Files, folders, globs or URLs; - is standard input."),
]


@dataclass(frozen=True)
class ReadOptions:
    """How files become documents."""

    encoding: Annotated[
        str | None, _text(help="Such as latin-1 or utf-16.", show_default="UTF-8")
    ] = None
    column: Annotated[str | None, _text(help="The column of a table that holds the text.")] = None
    where: Annotated[
        list[str] | None,
        _text(metavar="COLUMN=VALUE", help="Read only such rows: author=Ann. May be repeated."),
    ] = None
    header: Annotated[
        bool | None,
        _text("--header/--no-header", help="Whether a table's first row names its columns."),
    ] = None
    read_as: Annotated[
        str | None,
        _text(
            metavar="FORMAT",
            help="text, markdown, html, csv, tsv, json, parquet, whatsapp, subtitles or conllu.",
            show_default="as the name says",
        ),
    ] = None
    keep_licence: Annotated[
        bool, _text("--keep-licence", help="Keep Project Gutenberg's header and footer.")
    ] = False

    def sources(self, paths: list[str]) -> "Sources":
        from nextgram.sources import Sources

        return Sources(paths, **self.reading())

    def reading(self) -> dict[str, Any]:
        """Of the options that the user set, those that `Sources` takes."""
        given = ReadOptions.given(self)
        return {name: given[name] for name in given.keys() & vars(ReadOptions())}

    def given(self) -> dict[str, Any]:
        """The options that the user set, as the library's keywords."""
        options = {
            name: value
            for name, value in asdict(self).items()
            if value != getattr(type(self), name)
        }
        if conditions := options.pop("where", None):
            options["where"] = _conditions(conditions)
        return options


def _conditions(conditions: list[str]) -> dict[str, list[str]]:
    where: dict[str, list[str]] = {}
    for condition in conditions:
        column, equals, value = condition.partition("=")
        if not (column and equals):
            raise InputError(f"--where takes COLUMN=VALUE, such as author=Ann; not {condition!r}")
        where.setdefault(column, []).append(value)
    return where


@dataclass(frozen=True)
class TextOptions(ReadOptions):
    """How files become tokens."""

    tokenizer: Annotated[
        str | None,
        _text(help="words, whitespace, chars, phonemes, hf:NAME or sp:FILE.", show_default="words"),
    ] = None
    split: Annotated[
        str | None, _text(help="auto, sentences, lines or none.", show_default="auto")
    ] = None
    abbreviations: Annotated[
        str | None, _text(metavar="FILE", help="More words whose dot ends no sentence.")
    ] = None
    lowercase: Annotated[bool, _text("--lowercase", help="Ignore letter case.")] = False

    def given(self) -> dict[str, Any]:
        options = super().given()
        if self.abbreviations is not None:
            from nextgram.sources import read_words

            options["abbreviations"] = read_words(self.abbreviations, self.encoding)
        return options

    def rules(self) -> "TextRules":
        from nextgram.text.rules import TextRules

        tokenizer, split = self.tokenizer or "words", self.split or "auto"
        abbreviations = self.given().get("abbreviations")
        return TextRules(tokenizer, self.lowercase, split, abbreviations=abbreviations)


@dataclass(frozen=True)
class ModelOptions(TextOptions):
    """How text becomes a model."""

    counts: Annotated[
        bool | None,
        _training(
            "--counts/--no-counts",
            help="The files hold n-grams, each with a tab and its count.",
            show_default="by their contents",
        ),
    ] = None
    order: Annotated[
        int | None,
        _training(
            "--order", help="The longest n-gram, 1 to 32.", show_default="4 for words, else 3"
        ),
    ] = None
    smoothing: Annotated[
        str | None,
        _training(
            help="kneser-ney, witten-bell, add-k, stupid-backoff or mle.", show_default="kneser-ney"
        ),
    ] = None
    add_k: Annotated[
        float | None, _training(metavar="K", help="The k of add-k.", show_default="1")
    ] = None
    boundaries: Annotated[
        bool, _training("--boundaries/--no-boundaries", help="Count start and end markers.")
    ] = True
    prune: Annotated[
        str | None,
        _training(
            metavar="COUNTS", help="Drop n-grams seen no more often, by order, with commas: 0,0,1."
        ),
    ] = None
    min_count: Annotated[int | None, _training(help="Rarer tokens become <unk>.")] = None
    max_vocabulary: Annotated[int | None, _training(help="Keep only this many tokens.")] = None
    vocabulary: Annotated[
        str | None, _training(metavar="FILE", help="Keep only the words listed here.")
    ] = None
    threads: Annotated[int | None, _training(help="How many to use.", show_default="all cores")] = (
        None
    )
    memory: Annotated[
        str | None,
        _training(
            metavar="SIZE", help="Spill to disk beyond this: 512M, 8G.", show_default="what is free"
        ),
    ] = None
    temp_dir: Annotated[str | None, _training(metavar="FOLDER", help="Where to spill.")] = None

    scheduler: Annotated[
        str | None, _training(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None
    progress: Annotated[
        bool | None,
        _training(
            "--progress/--no-progress", help="Show progress bars.", show_default="at a terminal"
        ),
    ] = None

    @property
    def shows_progress(self) -> bool:
        return sys.stderr.isatty() if self.progress is None else self.progress

    def given(self) -> dict[str, Any]:
        options = super().given()
        options.pop("progress", None)
        if "add_k" in options:
            options |= {"smoothing": self.smoothing or "add-k", "k": options.pop("add_k")}
        if self.prune is not None:
            options["prune"] = whole_numbers("--prune", self.prune)
        if self.vocabulary is not None:
            from nextgram.sources import read_words

            options["vocabulary"] = read_words(self.vocabulary, self.encoding)
        return options

    def model(self, *paths: str, reads_more: bool = False) -> "Model":
        """Load a saved model, or train one now. With `reads_more`, other text will be read too."""
        from nextgram.model.load import is_model

        options = self.given()
        if len(paths) > 1 or not is_model(paths[0]):
            return nextgram.train(*paths, progress=self.shows_progress, **options)
        if reads_more:
            options = {name: options[name] for name in options.keys() - _FOR_OTHER_TEXT}
        if unused := options.keys() - {"tokenizer", "lowercase", "split", "encoding", "threads"}:
            flag = {"k": "add-k", "boundaries": "no-boundaries"}.get(min(unused), min(unused))
            flag = "--" + flag.replace("_", "-")
            raise InputError(f"{paths[0]} is already trained, so {flag} cannot apply")
        return nextgram.load(paths[0], **options)


_FOR_OTHER_TEXT = {"scheduler", "temp_dir", *vars(ReadOptions())}


def whole_numbers(flag: str, listed: str) -> list[int]:
    try:
        return [int(number) for number in listed.replace(",", " ").split()]
    except ValueError:
        raise InputError(
            f"{flag} takes whole numbers with commas between, not {listed!r}"
        ) from None


def read_text(path: str, encoding: str | None = None) -> str:
    """A whole small file as it stands."""
    from nextgram.sources import reader

    return reader.read_text(path, encoding)
