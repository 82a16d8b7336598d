from typing import TYPE_CHECKING, Annotated

import typer

import nextgram
from nextgram.cli import output as out
from nextgram.cli.options import Json, ModelOptions, Output
from nextgram.cli.summary import save_and_report
from nextgram.errors import InputError
from nextgram.files import check_output

if TYPE_CHECKING:
    from nextgram.model.model import Model


def merge(
    paths: Annotated[
        list[str], typer.Argument(metavar="MODEL...", help="Models, ARPA files, or text to add.")
    ],
    output: Output,
    *,
    weights: Annotated[
        str | None,
        typer.Option(metavar="SHARES", help="Mix the models in these shares: 0.7,0.3."),
    ] = None,
    held_out: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Mix the models in the shares that predict this best."),
    ] = None,
    json: Json = False,
    options: ModelOptions,
) -> None:
    """Add models or new text together, as if trained at once; or mix any models by weight.

    \b
    nextgram merge 2025.ngram 2026.ngram -o both.ngram
    nextgram merge books.ngram new-book.txt -o books.ngram
    nextgram merge general.arpa medical.ngram --weights 0.7,0.3 -o mixed.ngram
    nextgram merge general.arpa medical.ngram --held-out notes.txt -o mixed.arpa
    """
    from nextgram.formats.save import kind_for
    from nextgram.model.load import is_model

    if weights is not None and held_out is not None:
        raise InputError("give either --weights, or --held-out to fit them")
    saved = [path for path in paths if is_model(path)]
    texts = [path for path in paths if path not in saved]
    adds = weights is None and held_out is None
    # A sum holds all that its models did, so it may take the place of one of them.
    replaceable = saved if adds and kind_for(output) == "model" else []
    check_output(output, kind_for(output), {*paths, held_out or ""} - {*replaceable})
    if adds:
        result = _added(saved, texts, options)
    else:
        shares = None if weights is None else _numbers(weights)
        loading = _for_loading(options) if texts else options
        models = [
            loading.model(path, reads_more=bool(held_out)) if path in saved else options.model(path)
            for path in paths
        ]
        if held_out is not None:
            shares = nextgram.fit_weights(
                models, held_out, encoding=options.encoding, column=options.column
            )
            out.note(f"Fitted the weights {','.join(f'{share:.4f}' for share in shares)}.")
        result = nextgram.mix(models, shares)
    save_and_report(result, output, json, options.threads)


def _added(saved: list[str], texts: list[str], options: ModelOptions) -> "Model":
    if not saved:
        return options.model(*texts)
    if not texts:
        return nextgram.merge([options.model(path) for path in saved], threads=options.threads)
    model = saved[0] if len(saved) == 1 else nextgram.merge(saved, threads=options.threads)
    return nextgram.update(model, *texts, progress=options.shows_progress, **options.given())


def _for_loading(options: ModelOptions) -> ModelOptions:
    """Without the options that are meant for the texts among the inputs."""
    return ModelOptions(
        tokenizer=options.tokenizer, lowercase=options.lowercase, threads=options.threads
    )


def _numbers(listed: str) -> list[float]:
    try:
        return [float(number) for number in listed.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"--weights takes numbers with commas between, not {listed!r}") from None
