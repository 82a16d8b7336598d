import sys
from typing import Annotated

import typer

import nextgram
from nextgram.cli import interactive, output
from nextgram.cli.interactive import Forget, Remember
from nextgram.cli.options import Json, ModelOptions
from nextgram.errors import require


def type(
    model: Annotated[
        str, typer.Argument(metavar="[MODEL]", help="A model, an ARPA file, or text to train on.")
    ] = "builtin:english",
    *,
    remember: Remember = None,
    forget: Forget = None,
    json: Json = False,
    options: ModelOptions,
) -> None:
    """Type with three suggestions that learn your words. Tab takes one.

    From a pipe, it prints the suggestions for the end of each line, and learns nothing.

    \b
    nextgram type
    nextgram type books.ngram --remember mine.memory
    echo "I have no d" | nextgram type sherlock.txt
    """
    live = sys.stdin.isatty() and sys.stderr.isatty()
    if live:
        require("prompt_toolkit", "typing at a terminal", "prompt-toolkit")
    memory = interactive.remembered(remember, forget)
    keyboard = nextgram.Predictor(interactive.model_for_conversation(options, model), memory)
    for word in forget or []:
        keyboard.forget(word)
    if forget and remember:
        keyboard.save(remember)
    if not live:
        for line in interactive.piped_lines():
            suggestions = keyboard.suggest(line)
            if json:
                output.say_json({"text": line, "suggestions": suggestions})
            else:
                print("\t".join(output.one_line(word) for word, _ in suggestions))
            sys.stdout.flush()
        return

    from nextgram.cli.keyboard import lines_with_suggestions

    keyboard.warm_up()
    output.note("Tab takes the marked word, Shift-Tab marks another, Enter learns, Ctrl-D ends.")
    for line in lines_with_suggestions(keyboard):
        keyboard.learn(line)
        if remember:
            keyboard.save(remember)
        if not sys.stdout.isatty():
            print(line, flush=True)
