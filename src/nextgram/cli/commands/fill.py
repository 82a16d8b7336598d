from typing import Annotated

import typer

import nextgram
from nextgram.cli import output
from nextgram.cli.options import Json, ModelOptions, ModelPath, read_text


def fill(
    model: ModelPath,
    text: Annotated[str, typer.Argument(help="Text with ___ for each blank; - reads it.")],
    *,
    k: Annotated[int, typer.Option("--top", "--k", "-k", help="How many answers.")] = 5,
    json: Json = False,
    options: ModelOptions,
) -> None:
    """Fill in blanks, from the words on both sides.

    \b
    nextgram fill sherlock.txt "The ___ was open."
    nextgram fill books.ngram "I ___ not ___ what to say." -k 10
    """
    from nextgram.tasks.fill import filled

    loaded = options.model(model)
    text = read_text("-").rstrip("\r\n") if text == "-" else text
    predictions = nextgram.fill(loaded, text, k)
    if json:
        rows = [{**one._asdict(), "text": filled(text, one)} for one in predictions]
        output.say_json({"predictions": rows})
    elif predictions:
        output.say_table((*one, filled(text, one)) for one in predictions)
    else:
        output.note("No word in the model fits here.")
