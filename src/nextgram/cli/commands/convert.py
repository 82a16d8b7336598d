from dataclasses import replace
from typing import Annotated

import typer

import nextgram
from nextgram.cli import output
from nextgram.cli.options import Json, ModelOptions, ModelPath, whole_numbers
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
    """
    from nextgram.formats.save import kind_for, names_arpa
    from nextgram.model.load import is_model
    from nextgram.transform.quantize import DEFAULT_BITS

    check_output(target, kind_for(target), [model])
    compact = compact or bits is not None or max_size is not None
    if compact and names_arpa(target):
        raise InputError("ARPA is text, so it cannot be compact; end the output's name in .ngram")
    if options.prune is not None and is_model(model):
        counts = whole_numbers("--prune", options.prune)
        result = nextgram.prune(replace(options, prune=None).model(model), counts=counts)
    else:
        result = options.model(model)
    if max_ngrams is not None:
        before = sum(result.info.ngrams)
        result = nextgram.prune(result, max_ngrams)
        if before <= max_ngrams:
            output.note(f"The model has only {output.counted(before, 'n-gram')}; none is pruned.")
    if compact:
        result = nextgram.compact(result, DEFAULT_BITS if bits is None else bits, max_size=max_size)
    save_and_report(result, target, json, options.threads)
