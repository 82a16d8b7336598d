from typing import Annotated

import typer

from nextgram.cli import output
from nextgram.cli.options import Json, ModelOptions, ModelPath, read_text


def predict(
    model: ModelPath,
    text: Annotated[
        str, typer.Argument(help="The words so far; - reads them.", show_default=False)
    ] = "",
    *,
    k: Annotated[int, typer.Option("--top", "--k", "-k", help="How many predictions.")] = 5,
    complete: Annotated[
        bool, typer.Option("--complete", help="Finish the last, half-typed word.")
    ] = False,
    json: Json = False,
    options: ModelOptions,
) -> None:
    """List the likeliest next words.

    \b
    nextgram predict books.ngram "hope you have a good"
    nextgram predict sherlock.txt "I have no d" --complete -k 3
    """
    loaded = options.model(model)
    text = read_text("-").rstrip("\r\n") if text == "-" else text
    predictions = (loaded.complete if complete else loaded.predict)(text, k)
    if json:
        output.say_json({"predictions": predictions})
    elif predictions:
        output.say_table(predictions)
    else:
        output.note("No word in the model fits here.")
