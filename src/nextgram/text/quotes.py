"""Keeps the direction of quotes, though the opening and the closing one are the same token.

Which tokens stand before and after a quote tells its direction well: `said` follows a closing
one, `<s>` comes before an opening one. Training counts these habits, and writing reads them.
"""

import re

import numpy as np

from nextgram.arrays import Array

STRAIGHT = ('"', "'")
OPENING = ("„", "‚")  # These open a quotation in every language that has them.
BEFORE, AFTER = 0, 2  # Columns of the habits: each has a count for opening, then for closing.

# The quote comes first in each pattern, so that the search skips all other text at C speed.
_AFTER_GAP = r"(?:(?<![^\s(\[{:—–„‚‘'\"].)|(?<=--.))(?<![\w.,!?][’'\"].)(?![\s,;:!?)])"
_OPENS_DOUBLE = re.compile(rf'["“”](?:{_AFTER_GAP}|(?<=“)(?=\w))')
_OPENS_SINGLE = re.compile(rf"['‘’]{_AFTER_GAP}")


def mark_openings(text: str) -> str:
    """Replace each quote that opens, by the spaces around it, with its form in `OPENING`."""
    return _OPENS_SINGLE.sub(OPENING[1], _OPENS_DOUBLE.sub(OPENING[0], text))


def count_habits(ids: Array, directions: Array) -> Array:
    """How often each token stands before and after each kind of quote, in a row per token.

    `directions` is 1 for the tokens that open a quotation, 2 for those that close one, else 0.
    """
    at = np.flatnonzero(directions.take(ids))
    closes = directions[ids[at]] - 1
    cells = [4 * ids[at - 1] + BEFORE + closes, 4 * ids[at + 1] + AFTER + closes]
    return np.bincount(np.concatenate(cells), minlength=4 * len(directions)).reshape(-1, 4)


def opening_odds(habits: Array) -> Array:
    """For each token, the log odds that a quote opens: if the token is before it, and if after."""
    odds: Array = np.log((habits[:, 0::2] + 0.3) / (habits[:, 1::2] + 0.3))
    return odds
