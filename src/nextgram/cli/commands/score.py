import io
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

import nextgram
from nextgram.cli import output
from nextgram.cli.options import Json, ModelOptions, ModelPath, TextPaths
from nextgram.cli.summary import beside
from nextgram.errors import InputError
from nextgram.files import check_output, descriptor_of

if TYPE_CHECKING:
    from nextgram.backoff.score import Score, Scores
    from nextgram.model.model import Model
    from nextgram.sources import Sources


def _filtering(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Filtering a corpus", **details)


def score(
    model: ModelPath,
    paths: TextPaths,
    *,
    lines: Annotated[
        bool,
        typer.Option(
            "--lines",
            help="For each input line, print its perplexity, log10, tokens and unknown tokens.",
        ),
    ] = False,
    adapt: Annotated[
        bool,
        typer.Option(
            "--adapt",
            help="Learn from the text while scoring it; each token sees only earlier ones.",
        ),
    ] = False,
    total: Annotated[
        bool, typer.Option("--total", help="For records too, print only the overall figures.")
    ] = False,
    max_perplexity: Annotated[
        float | None, _filtering(help="Keep only the records or lines at or under this.")
    ] = None,
    target: Annotated[
        str | None,
        _filtering("--output", "-o", metavar="FILE", help="Such as kept.jsonl.gz or kept.parquet."),
    ] = None,
    field: Annotated[
        str | None, _filtering(help="The name of the new field.", show_default="perplexity")
    ] = None,
    json: Json = False,
    options: ModelOptions,
) -> None:
    """Measure how well a model predicts a text: its perplexity, where lower is better.

    Records of JSON Lines or Parquet are printed again, each with its perplexity added.

    \b
    nextgram score corpus.ngram test.txt
    nextgram score corpus.ngram test.txt --lines > rows.tsv
    echo "Is this English?" | nextgram score books.ngram - --json
    nextgram score wiki.ngram crawl.jsonl.gz --max-perplexity 800 -o kept.jsonl.gz
    """
    from nextgram.backoff.score import total as total_of
    from nextgram.evaluate.records import holds_records
    from nextgram.model.load import is_model

    sources = options.sources(paths)
    filters = any(given is not None for given in (max_perplexity, target, field))
    if filters and (lines or adapt or total or options.scheduler):
        raise InputError(
            "--max-perplexity, --output and --field write records, so they cannot go with "
            "--lines, --adapt, --total or --scheduler"
        )
    if adapt and options.scheduler:
        raise InputError("--adapt reads the text in order, so it cannot go with --scheduler")
    if target is not None:
        trained_on = [model] if is_model(model) else options.sources([model]).files
        check_output(target, "records", [*trained_on, *sources.files])
    loaded = options.model(model, reads_more=True)
    reports = lines or adapt or total or json or options.scheduler
    if filters or (not reports and all(map(holds_records, sources.files))):
        screen = _Terminal() if sys.stdout.isatty() else sys.stdout
        done = nextgram.filter_records(
            loaded,
            *sources.files,
            output=target if target and descriptor_of(target) != 1 else screen,
            max_perplexity=max_perplexity,
            field=field or "perplexity",
            threads=options.threads,
            **options.reading(),
        )
        if json and target:
            with beside(target):
                output.say_json(done)
        elif max_perplexity is not None or target:
            output.note(f"Kept {done.kept:,} of {output.counted(done.records, 'record')}.")
    elif lines:
        _say_rows(_scores(loaded, sources, lines, adapt, options), json)
    else:
        _say_total_of(total_of(_scores(loaded, sources, lines, adapt, options)), json)


class _Terminal(io.StringIO):
    """Standard output, with whatever a terminal would obey shown as text."""

    def write(self, text: str) -> int:
        return sys.stdout.write(output.plain(text))


def _scores(
    model: "Model", sources: "Sources", lines: bool, adapt: bool, options: ModelOptions
) -> Iterable["Scores"]:
    if adapt:
        from nextgram.sources.documents import each_line
        from nextgram.tasks.adaptive import score_documents_adaptively

        return score_documents_adaptively(model, each_line(sources) if lines else sources)
    from nextgram.evaluate.files import stream_scores

    return stream_scores(
        model,
        sources,
        lines=lines,
        threads=options.threads,
        scheduler=options.scheduler,
        temp_dir=options.temp_dir,
    )


def _say_total_of(total: "Score", json: bool) -> None:
    if not total.tokens:
        raise InputError("there is no text to score: the input is empty or has no tokens")
    facts = {
        "perplexity": total.perplexity,
        "known_perplexity": total.known_perplexity,
        "log10": total.log10,
        "tokens": total.tokens,
        "unknown": total.unknown,
        "unknown_share": total.unknown_share,
    }
    if json:
        output.say_json(facts)
    else:
        names = {
            "known_perplexity": "without unknown tokens",
            "unknown_share": "unknown share",
        }
        output.say_table((names.get(name, name), value) for name, value in facts.items())
    if total.unknown_share > 0.5:
        share = "All" if total.unknown_share == 1 else "Most of"
        output.note(f"{share} the words are unknown to the model, so the perplexity says little.")


def _say_rows(blocks: Iterable["Scores"], json: bool) -> None:
    names = ("perplexity", "log10", "tokens", "unknown", "unknown_share")
    strange = 0
    for block in blocks:
        shares = block.unknown_share
        strange += int((shares == 1).sum())
        columns = (block.perplexities, block.log10, block.tokens, block.unknown, shares)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        if json:
            for row in rows:
                output.say_json(dict(zip(names, row, strict=True)))
        else:
            print("\n".join("%.4f\t%.4f\t%d\t%d" % row[:4] for row in rows), flush=True)  # noqa: UP031
    if strange:
        output.note(
            f"In {output.counted(strange, 'line')}, all the words are unknown to the model."
        )
