from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from nextgram.cli import output
from nextgram.cli.options import Json, ModelOptions, ModelPath, TextPaths
from nextgram.errors import InputError

if TYPE_CHECKING:
    from nextgram.model.scoring import Score, Scores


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
    json: Json = False,
    options: ModelOptions,
) -> None:
    """Measure how well a model predicts a text: its perplexity, where lower is better.

    \b
    nextgram score corpus.ngram test.txt
    nextgram score corpus.ngram test.txt --lines > rows.tsv
    echo "Is this English?" | nextgram score books.ngram - --json
    """
    from nextgram.text.lines import each_line

    sources = options.sources(paths)
    loaded = options.model(model, reads_more=True)
    blocks = loaded.score_documents(
        each_line(sources) if lines else sources, threads=options.threads
    )
    if lines:
        _say_rows(blocks, json)
    else:
        _say_total(_total(blocks), json)


def _total(blocks: Iterable["Scores"]) -> "Score":
    import numpy as np

    from nextgram.model.scoring import Score

    return Score.of(np.array([(0, 0, 0, 0), *(block.total for block in blocks)]))


def _say_total(total: "Score", json: bool) -> None:
    if not total.tokens:
        raise InputError("there is no text to score: the input is empty or has no tokens")
    facts = {
        "perplexity": total.perplexity,
        "known_perplexity": total.known_perplexity,
        "log10": total.log10,
        "tokens": total.tokens,
        "unknown": total.unknown,
    }
    if json:
        output.say_json(facts)
    else:
        names = {"known_perplexity": "without unknown tokens"}
        output.say_table((names.get(name, name), value) for name, value in facts.items())


def _say_rows(blocks: Iterable["Scores"], json: bool) -> None:
    names = ("perplexity", "log10", "tokens", "unknown")
    for block in blocks:
        columns = (block.perplexities, block.log10, block.tokens, block.unknown)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        if json:
            for row in rows:
                output.say_json(dict(zip(names, row, strict=True)))
        else:
            print("\n".join("%.4f\t%.4f\t%d\t%d" % row for row in rows), flush=True)  # noqa: UP031
