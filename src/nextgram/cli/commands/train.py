import time

import nextgram
from nextgram.cli import output as out
from nextgram.cli.options import Json, ModelOptions, Output, TextPaths
from nextgram.cli.summary import report
from nextgram.errors import InputError


def train(paths: TextPaths, output: Output, options: ModelOptions, json: Json = False) -> None:
    """Train a model on text and save it.

    \b
    nextgram train books/ -o books.ngram
    nextgram train corpus.txt -o corpus.ngram --order 5 --tokenizer whitespace --split lines
    """
    if output.isdecimal():
        raise InputError(f"-o names the file to write; for order {output}, use --order {output}")
    began = time.perf_counter()
    trained = nextgram.train_to_file(
        output, *paths, progress=options.shows_progress, **options.given()
    )
    info, seconds = trained.info, time.perf_counter() - began
    several = len(info.splits) > 1
    splits = ", ".join(f"{how} ({n:,})" if several else how for how, n in info.splits.items())
    read = f"{out.counted(info.documents, 'document')}, split by {splits}" if splits else "counts"
    if not json:
        out.note(
            f"Read {read}: "
            f"{out.counted(info.sentences, 'sentence')}, {out.counted(info.tokens, 'token')}, "
            f"{info.vocabulary - 3:,} distinct."
        )
    facts = {**out.as_data(info), "skipped": trained.skipped, "seconds": seconds}
    report(output, json, facts, f"order {info.order}", out.counted(sum(info.ngrams), "n-gram"))
