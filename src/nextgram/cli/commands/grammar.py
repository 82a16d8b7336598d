import time
from typing import Annotated

import typer

import nextgram
from nextgram.cli import output as out
from nextgram.cli.options import Json, ModelOptions, ModelPath, Output
from nextgram.cli.summary import report


def grammar(
    model: ModelPath,
    tagged: Annotated[
        list[str],
        typer.Argument(metavar="TAGGED...", help="CoNLL-U or word/TAG files, folders or URLs."),
    ],
    output: Output,
    options: ModelOptions,
    json: Json = False,
) -> None:
    """Train a tagger and a classifier of wrong word forms, for `check --grammar`.

    \b
    nextgram grammar english.ngram nltk_data/corpora/brown -o english.grammar
    nextgram grammar deutsch.ngram de_gsd-ud-train.conllu -o deutsch.grammar
    """
    from nextgram.files import check_output

    began = time.perf_counter()
    check_output(output, "grammar", [model, *tagged])
    loaded = options.model(model, reads_more=True)
    trained = nextgram.Grammar.train(loaded, *tagged, encoding=options.encoding)
    trained.save(output)
    seconds = time.perf_counter() - began
    if not json:
        out.note(f"The tagger got {trained.accuracy:.1%} of the words right in held-out sentences.")
    report(output, json, {"accuracy": trained.accuracy, "seconds": seconds})
