from math import isfinite
from typing import TYPE_CHECKING, Annotated

import typer

import nextgram
from nextgram.cli import output
from nextgram.cli.options import Json, ModelOptions, TextPaths, whole_numbers

if TYPE_CHECKING:
    from nextgram.evaluate.compare import Comparison, Trial

_MARKS = {
    "*": "scores, not probabilities, so not comparable with the others",
    "†": "too little text to estimate some discounts",
    "inf": "some held-out token gets a probability of 0",
}


def compare(
    paths: TextPaths,
    *,
    held_out: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="What to score.", show_default="every tenth sentence"),
    ] = None,
    orders: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Such as 2,3,4.", show_default="1 to --order, or to 5"),
    ] = None,
    methods: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Such as kneser-ney,witten-bell.", show_default="all"),
    ] = None,
    json: Json = False,
    options: ModelOptions,
) -> None:
    """Find the order and the smoothing method that suit a text, by held-out perplexity.

    \b
    nextgram compare sherlock.txt
    nextgram compare train.txt --held-out valid.txt --orders 3,4,5 --json
    """
    from nextgram.errors import whole_number
    from nextgram.trie.chunked import MAX_ORDER

    given = options.given()
    given.pop("smoothing", None)
    if "order" in given:
        given["orders"] = range(1, whole_number("order", given.pop("order"), 1, MAX_ORDER) + 1)
    if orders is not None:
        given["orders"] = whole_numbers("--orders", orders)
    if listed := methods or options.smoothing:
        given["methods"] = listed.replace(",", " ").split()
    result = nextgram.compare(*paths, held_out=held_out, progress=options.shows_progress, **given)
    if json:
        output.say_json(result)
    else:
        _say(result, held_out or "every tenth sentence")


def _say(result: "Comparison", held_out: str) -> None:
    tokens = output.counted(result.tokens, "token")
    output.say(
        f"Perplexity on {held_out} ({tokens}, {result.unknown:,} unknown); lower is better.\n"
    )
    methods = list(dict.fromkeys(trial.smoothing for trial in result.trials))
    rows: dict[int, list[object]] = {}
    for trial in result.trials:
        cell = _cell(trial).rjust(max(len(trial.smoothing), 11))
        rows.setdefault(trial.order, [trial.order, trial.ngrams]).append(cell)
    output.say_table(rows.values(), ["order", "n-grams", *(name.rjust(11) for name in methods)])
    print()
    for mark, meaning in _MARKS.items():
        if any(mark in _cell(trial) for trial in result.trials):
            print(f"{mark}: {meaning}")
    if best := result.recommended:
        print(f"Recommended: --order {best.order} --smoothing {best.smoothing}")
    else:
        print("None of these gives every held-out token a probability; try kneser-ney.")


def _cell(trial: "Trial") -> str:
    mark = "*" * (trial.smoothing == "stupid-backoff") + "†" * trial.fallback
    return f"{mark}{trial.perplexity:,.1f}" if isfinite(trial.perplexity) else "inf"
