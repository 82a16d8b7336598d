import sys
from typing import Annotated

import typer

import nextgram
from nextgram.cli import interactive, output
from nextgram.cli.interactive import Forget, Remember
from nextgram.cli.options import Json, ModelOptions, ModelPath, Seed


def chat(
    model: ModelPath,
    *,
    seed: Seed = None,
    learn: Annotated[
        bool, typer.Option("--learn", help="Pick up words and phrases from your messages.")
    ] = False,
    remember: Remember = None,
    forget: Forget = None,
    json: Json = False,
    options: ModelOptions,
) -> None:
    """Talk with a text. From a pipe, it gives a reply for each line.

    \b
    nextgram chat sherlock.txt
    nextgram chat books.ngram --remember chat.memory
    echo "Who is Watson?" | nextgram chat sherlock.txt --seed 1
    """
    memory = interactive.remembered(remember, forget)
    loaded = interactive.model_for_conversation(options, model)
    bot = nextgram.Chat(loaded, seed, learn=learn or remember is not None, memory=memory)
    for word in forget or []:
        bot.forget(word)
    live = interactive.at_terminal()
    if live:
        bot.warm_up()
        output.note("Say something. Ctrl-D ends the chat.")
    try:
        for message in interactive.typed_lines("> ") if live else interactive.piped_lines():
            reply = bot.reply(message)
            if json:
                output.say_json(
                    {"message": message, "reply": reply, "topic": bot.topic, "unknown": bot.unknown}
                )
            else:
                print(output.one_line(reply))
            sys.stdout.flush()
            if live and remember:  # A terminal may be closed at any time.
                bot.save(remember)
    finally:
        if remember:
            bot.save(remember)
