from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

import nextgram
from nextgram.cli import output, plots
from nextgram.cli.corpus import (
    ChartReport,
    CorpusPaths,
    DivideOptions,
    open_collection,
    shortened,
)
from nextgram.cli.options import TextOptions
from nextgram.cli.summary import beside
from nextgram.errors import InputError

if TYPE_CHECKING:
    from nextgram.analysis.classifier import Classifier
    from nextgram.analysis.sentiment.arc import Arc

_LABEL_WIDTH = 32


def _classifying(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="A classifier", **details)


def sentiment(
    paths: CorpusPaths,
    *,
    lexicon: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE",
            help="Words and their valences. May be repeated.",
            show_default="VADER's, for English",
        ),
    ] = None,
    neutral: Annotated[
        float | None,
        typer.Option(help="The middle of the lexicon's scale, such as 0.5.", show_default="0"),
    ] = None,
    negations: Annotated[
        str | None,
        typer.Option(metavar="WORDS", help='Such as "nicht kein".', show_default="English"),
    ] = None,
    lines: Annotated[bool, typer.Option("--lines", help="Judge each line or row alone.")] = False,
    like: Annotated[
        list[str] | None,
        _classifying(
            metavar="FOLDER",
            help="Which corpus is the text like? This holds a folder or file for each.",
        ),
    ] = None,
    train: Annotated[
        str | None,
        _classifying(
            metavar="FILE", help="Train on a labelled table, or on folders; save it here."
        ),
    ] = None,
    classifier: Annotated[
        str | None, _classifying(metavar="FILE", help="Label each document with this one.")
    ] = None,
    label: Annotated[
        str | None, _classifying(metavar="COLUMN", help="The labels to learn, or to test against.")
    ] = None,
    n: Annotated[
        int | None, _classifying("-n", help="The longest n-gram.", show_default="2; 4 for chars")
    ] = None,
    division: DivideOptions,
    report: ChartReport,
    options: TextOptions,
) -> None:
    """Follow a text's mood, or classify it: by language, by author, by any labels.

    \b
    nextgram sentiment pride.txt --plot arc.png
    nextgram sentiment reviews.csv --lines --csv
    nextgram sentiment reviews.csv --label stars --train reviews.classifier
    nextgram sentiment new.csv --classifier reviews.classifier
    nextgram sentiment letter.txt --like authors/
    nextgram sentiment posts.txt --lines --like languages/ --tokenizer chars
    """
    from nextgram.analysis.sentiment.arc import ArcPoint, arc_of
    from nextgram.analysis.sentiment.lexicon import Sentiment

    if (train or classifier or like or lines) and (division.given() or report.plot):
        raise InputError(
            "--by, --smooth and --plot draw an arc; drop --lines, --like, --train or --classifier"
        )
    if sum(map(bool, (train, classifier, like, lexicon or negations))) > 1:
        raise InputError("choose one of --train, --classifier, --like and --lexicon")
    if n is not None and not (train or like):
        raise InputError("-n goes with --train or --like")
    if neutral is not None and not lexicon:
        raise InputError("--neutral goes with --lexicon")
    if train:
        return _train(paths, train, label, n, lines, report, options)
    if like:
        known = replace(options, where=None)
        examples = known.sources(like)
        # Each file is a label, whatever columns it has.
        by_file = not label and len(examples.files) > 1
        blocks = (replace(one, metadata={}) if by_file else one for one in examples)
        trained = nextgram.Classifier.train(documents=blocks, label=label, n=n, **known.given())
        return _classify(paths, trained, None, lines, report, options)
    if classifier:
        if options.tokenizer or options.split or options.abbreviations or options.lowercase:
            raise InputError(
                f"{classifier} makes tokens as it was trained to; drop the options for that"
            )
        return _classify(paths, nextgram.Classifier.load(classifier), label, lines, report, options)
    if label:
        raise InputError("--label goes with --train or --classifier; to compare groups, use --by")
    report.protect([*paths, *(lexicon or ())])
    words = (
        nextgram.Lexicon.load(lexicon, negations, options.encoding, neutral=neutral)
        if lexicon
        else nextgram.Lexicon(None, negations)
    )
    if lines:
        collection = _read(paths, options, lines)
        rows = _named(collection, words.score_documents(collection))
        return report.say("documents", ("document", *Sentiment._fields, "text"), rows)
    arc = arc_of(open_collection(paths, options), words, **division.given())
    report.say("points", ArcPoint._fields, arc, lambda: _show(arc), by=arc.by)
    return report.draw(arc)


def _show(arc: "Arc") -> None:
    low, high = arc.extent
    bars = plots.two_sided_bars([min(max(one.score, low), high) for one in arc], arc.mean)
    rows = (
        (
            shortened(str(point.section), _LABEL_WIDTH),
            f"{point.score:+6.2f}",
            bar,
            point.lifted_by if point.score >= arc.mean else point.lowered_by,
        )
        for point, bar in zip(arc, bars, strict=True)
    )
    output.say_table(rows, (arc.by, " score", f"{f'mean {arc.mean:+.2f}':^21}", "driven by"))


def _read(paths: list[str], options: TextOptions, lines: bool, rules: Any = None) -> Any:
    from nextgram.index.collection import Collection
    from nextgram.sources.documents import each_line

    sources = options.sources(paths)
    rules = rules or options.rules()
    return Collection.read(each_line(sources) if lines else sources, rules)


def _named(collection: Any, rows: list[Any]) -> list[tuple[Any, ...]]:
    """Each row between its document's name and its first words."""
    spans = zip(collection.offsets.tolist(), collection.offsets[1:].tolist(), strict=False)
    texts = (
        " ".join(collection.decode(start, min(stop, start + 400)).split()) for start, stop in spans
    )
    return [
        (collection.catalog.name(number), *row, shortened(text, 60))
        for number, (row, text) in enumerate(zip(rows, texts, strict=True))
    ]


def _train(
    paths: list[str],
    path: str,
    label: str | None,
    n: int | None,
    lines: bool,
    report: ChartReport,
    options: TextOptions,
) -> None:
    from nextgram.analysis.classifier import Evidence
    from nextgram.files import check_output
    from nextgram.sources.documents import each_line

    sources = options.sources(paths)
    check_output(path, "classifier", sources.files)
    trained = nextgram.Classifier.train(
        documents=each_line(sources) if lines else sources, label=label, n=n, **options.given()
    )
    trained.save(path)
    output.note(f"Wrote {path}. The n-grams that speak most for each label:")
    with beside(path):
        report.say("evidence", Evidence._fields, trained.evidence(5), labels=trained.labels)


def _classify(
    paths: list[str],
    loaded: "Classifier",
    label: str | None,
    lines: bool,
    report: ChartReport,
    options: TextOptions,
) -> None:
    from nextgram.analysis.classifier import Classification

    collection = _read(paths, options, lines, loaded.rules)
    results, facts = loaded.classify_documents(collection), {}
    if label:
        pairs = zip(results, collection.catalog.column(label), strict=True)
        right = [str(result.label) == truth for result, truth in pairs if truth]
        facts["accuracy"] = sum(right) / max(len(right), 1)
    header = ("document", *Classification._fields, "text")
    report.say("documents", header, _named(collection, results), None, **facts)
    if label:
        output.note(f"Right on {sum(right):,} of {len(right):,}: {facts['accuracy']:.1%}.")
