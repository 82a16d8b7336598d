from dataclasses import replace
from typing import Annotated, Any

import typer

import nextgram
from nextgram.cli import output
from nextgram.cli.options import Json, ModelOptions, ModelPath
from nextgram.cli.saving import save_and_report
from nextgram.errors import InputError
from nextgram.files import check_output


def convert(
    model: ModelPath,
    target: Annotated[
        str,
        typer.Argument(metavar="OUTPUT", help="A .ngram file, or ARPA: .arpa, .arpa.gz and so on."),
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
    json: Json = False,
    options: ModelOptions,
) -> None:
    """Turn a model into ARPA or back, prune it, or make a small file to ship.

    \b
    nextgram convert corpus.ngram corpus.arpa.gz
    nextgram convert lm.arpa lm.ngram
    nextgram convert corpus.ngram phone.ngram --compact --max-size 20M
    nextgram convert corpus.ngram smaller.ngram --prune 0,0,1
    nextgram convert lm.arpa small.arpa --order 3 --vocabulary words.txt --threshold 1e-7
    nextgram convert corpus.ngram corpus.counts
    """
    from nextgram.formats.save import kind_for, names_arpa
    from nextgram.model.load import is_model
    from nextgram.transform.quantize import DEFAULT_BITS

    check_output(target, kind_for(target), [model])
    compact = compact or bits is not None or max_size is not None
    if compact and names_arpa(target):
        raise InputError("ARPA is text, so it cannot be compact; end the output's name in .ngram")
    cuts: dict[str, Any] = {"ngrams": max_ngrams, "threshold": threshold}
    if is_model(model):  # For text, these are options of training.
        given = options.given()
        cuts |= {"counts": given.get("prune"), **{k: given.get(k) for k in ("order", "vocabulary")}}
        options = replace(options, prune=None, order=None, vocabulary=None)
    result = options.model(model)
    if any(value is not None for value in cuts.values()):
        before, result = sum(result.info.ngrams), nextgram.prune(result, **cuts)
        if before == sum(result.info.ngrams):
            output.note(f"The model has only {output.counted(before, 'n-gram')}; none is pruned.")
    if compact:
        result = nextgram.compact(result, DEFAULT_BITS if bits is None else bits, max_size=max_size)
    save_and_report(result, target, json, options.threads)
