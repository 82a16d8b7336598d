import sys
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

import nextgram
from nextgram.cli import interactive, output
from nextgram.cli.options import Json
from nextgram.errors import InputError

if TYPE_CHECKING:
    from nextgram.tasks.oracle import Oracle

_QUIT = ("", "q", "\x04", "\r", "\n")
_SHOWN = 12


def oracle(
    keys: Annotated[
        str | None,
        typer.Argument(help="The keys to press.", show_default="fd, or those in a pipe"),
    ] = None,
    *,
    json: Json = False,
) -> None:
    """Press keys "at random", and it calls your next one.

    \b
    nextgram oracle
    nextgram oracle rps
    echo 0110100110010110 | nextgram oracle
    """
    if sys.stdin.isatty():
        guesser = nextgram.Oracle((keys or "fd").lower())
        _play(guesser)
    else:
        presses = "".join("".join(line.lower().split()) for line in interactive.piped_lines())
        if not presses:
            raise InputError("there are no key presses on standard input")
        seen = sorted(set(presses))
        if keys is None and len(seen) < 2:
            raise InputError("the input has only one key; name all the keys, as in `oracle 01`")
        guesser = nextgram.Oracle(keys.lower() if keys else seen)
        for key in presses:
            guesser.observe(key)
    hits, rate, chance = guesser.hits, guesser.hit_rate, 1 / len(guesser.symbols)
    if json:
        facts = {"presses": guesser.presses, "hits": hits, "hit_rate": rate, "chance": chance}
        output.say_json(facts)
    else:
        output.say(f"Guessed {hits:,} of {guesser.presses:,}: {rate:.1%}. Luck gets {chance:.1%}.")


def _play(guesser: "Oracle[str]") -> None:
    keys = " or ".join(guesser.symbols)
    latest: deque[str] = deque(maxlen=_SHOWN)
    with interactive.single_keys() as next_key, suppress(EOFError, KeyboardInterrupt):
        output.note(f"Press {keys} as randomly as you can. I guess before each press. Enter ends.")
        while True:
            guess, key = guesser.guess(), next_key().lower()
            if key in guesser.symbols:
                latest.append("+" if guesser.observe(key) else "-")
                call = output.one_line(f"I said {guess}, you pressed {key}")
                score = f"{guesser.hits} of {guesser.presses}, {guesser.hit_rate:.0%}"
                line = f"\r{call}  {''.join(latest):{_SHOWN}}  right {score}  "
                print(line, end="", file=sys.stderr, flush=True)
            elif key in _QUIT:
                break
    print(file=sys.stderr)
