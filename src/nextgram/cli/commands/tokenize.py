from typing import Annotated

import typer

from nextgram.cli import output
from nextgram.cli.options import TextOptions, TextPaths
from nextgram.errors import InputError


def tokenize(
    paths: TextPaths,
    options: TextOptions,
    json: Annotated[
        bool, typer.Option("--json", help="Print a JSON list for each sentence.")
    ] = False,
) -> None:
    """Print text as training sees it: a sentence on each line, with spaces between its tokens.

    A space that is itself a token is shown as ▁.

    \b
    nextgram tokenize sherlock.txt --lowercase > sherlock.tok
    echo "I'm here, too!" | nextgram tokenize -
    """
    from nextgram.text.token_lists import token_lists

    rules = options.rules()
    is_empty = True
    for sentences in token_lists(options.sources(paths), rules, str if json else _visible):
        is_empty &= not sentences
        if json:
            for tokens in sentences:
                output.say_json(tokens)
        elif sentences:
            print("\n".join(map(" ".join, sentences)))
    if is_empty:
        raise InputError("there is no text to work on: the input is empty or has no tokens")


def _visible(token: str) -> str:
    return output.one_line(token).replace(" ", "▁")
