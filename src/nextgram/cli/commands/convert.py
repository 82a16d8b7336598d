import time
from dataclasses import replace
from datetime import timedelta
from typing import Annotated, Any

import typer

import nextgram
from nextgram.cli import output
from nextgram.cli.options import Json, ModelOptions, ModelPath
from nextgram.cli.summary import save_and_report
from nextgram.errors import InputError
from nextgram.files import check_output


def convert(
    model: ModelPath,
    target: Annotated[
        str,
        typer.Argument(
            metavar="OUTPUT", help="A .ngram file, ARPA (.arpa, .arpa.gz), or KenLM's .binary."
        ),
    ],
    *,
    compact: Annotated[
        bool, typer.Option("--compact", help="Drop the counts and quantise, for a small file.")
    ] = False,
    bits: Annotated[
        int | None,
        typer.Option(help="For each value in a compact file, 4 to 16.", show_default="10"),
    ] = None,
    max_ngrams: Annotated[
        int | None,
        typer.Option(metavar="N", help="Prune to this many n-grams, by relative entropy."),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(
            help="Prune each n-gram that changes the perplexity by a smaller share: 1e-7."
        ),
    ] = None,
    max_size: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="Make a compact file, pruned to fit in this: 20M."),
    ] = None,
    comment: Annotated[
        bool,
        typer.Option(help="Begin ARPA with a line on how the model reads text. NeMo takes none."),
    ] = True,
    json: Json = False,
    options: ModelOptions,
) -> None:
    """Turn a model into another format, prune it, or make a small file to ship.

    \b
    nextgram convert corpus.ngram corpus.arpa.gz
    nextgram convert lm.binary lm.arpa
    nextgram convert corpus.ngram phone.ngram --compact --max-size 20M
    nextgram convert corpus.ngram smaller.ngram --prune 0,0,1
    nextgram convert lm.arpa small.arpa --order 3 --vocabulary words.txt --threshold 1e-7
    nextgram convert corpus.ngram corpus.counts
    """
    from nextgram.formats.binary.inversion import inverted
    from nextgram.formats.save import KENLM_KIND, kind_for
    from nextgram.model.load import is_model
    from nextgram.model.model import Model
    from nextgram.runtime.progress import reporting
    from nextgram.transform.quantize import DEFAULT_BITS

    kind = kind_for(target, comment)
    check_output(target, kind, [model])
    compact = compact or bits is not None or max_size is not None
    if compact and kind != "model":
        raise InputError(f"{kind} output cannot be compact; end the output's name in .ngram")
    cuts: dict[str, Any] = {"ngrams": max_ngrams, "threshold": threshold}
    if is_model(model):  # For text, these are options of training.
        given = options.given()
        cuts |= {"counts": given.get("prune"), **{k: given.get(k) for k in ("order", "vocabulary")}}
        options = replace(options, prune=None, order=None, vocabulary=None)
    result, prunes = options.model(model), any(value is not None for value in cuts.values())
    if prunes or kind != KENLM_KIND:
        with reporting(options.shows_progress or _Estimates()) as report:
            result = Model(inverted(result._contents, options.threads, report))
    if prunes:
        before, result = sum(result.info.ngrams), nextgram.prune(result, **cuts)
        if before == sum(result.info.ngrams):
            output.note(f"The model has only {output.counted(before, 'n-gram')}; none is pruned.")
    if compact:
        result = nextgram.compact(result, DEFAULT_BITS if bits is None else bits, max_size=max_size)
    save_and_report(result, target, json, options.threads, comment)


class _Estimates:
    """Where there is no bar to show the time left, says once how long a slow stage will take."""

    def __init__(self) -> None:
        self._began: float | None = None

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        if not done:
            self._began = time.monotonic()
        elif self._began is not None and total and (taken := time.monotonic() - self._began) > 1:
            self._began, left = None, timedelta(seconds=round(taken * (total - done) / done))
            output.note(f"{stage} among {total:,} candidates; about {left} to go.")
