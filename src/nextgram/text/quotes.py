"""Which way a straight quote faces, and whether it is a quote at all: 6'2", goin', 'cause."""

import re

import numpy as np

from nextgram.arrays import Array
from nextgram.text.characters import ALPHANUMERIC, UPPER
from nextgram.text.vocabulary import BOS, EOS

STRAIGHT = ('"', "'")
OPENING = ("„", "‚")  # These open a quotation in every language that has them.
GUILLEMETS = ("«»", "‹›")  # French opens with the first, and German with the second.

# The quote comes first in each pattern, so that the search skips all other text at C speed.
_AFTER_GAP = r"(?:(?<![^\s(\[{:—–„‚‘'\"].)|(?<=--.))(?<![\w.,!?][’'\"].)(?![\s,;:!?)])"
_OPENS_DOUBLE = re.compile(rf'["“”](?:{_AFTER_GAP}|(?<=“)(?=\w))')
_OPENS_SINGLE = re.compile(rf"['‘’]{_AFTER_GAP}")


def mark_openings(text: str) -> str:
    """Replace each quote that opens, by the spaces around it, with its form in `OPENING`."""
    return _OPENS_SINGLE.sub(OPENING[1], _OPENS_DOUBLE.sub(OPENING[0], text))


def stand_alone(ids: Array, classes: Array, at: Array, opens: Array, is_single: bool) -> Array:
    """Which of the quotes of one kind, at `at` in marked sentences, belong to a word.

    Such a one has no partner next to it in its sentence. It follows a number or, if it is single,
    any word; or it is single, and stands between a word and a small letter or a digit.
    `classes` is `traits.letter_classes` of the tokens as they were written.
    """
    together = np.diff(np.flatnonzero(ids == EOS).searchsorted(at)) == 0
    after_opener = np.insert(together & opens[:-1], 0, False)
    before_closer = np.append(together & ~opens[1:], False)
    before, after = classes[ids[at - 1]], classes[ids[at + 1]]
    ends_word = (before > 0) & (is_single | (before == ALPHANUMERIC))
    begins_word = ((before > 0) | (ids[at - 1] == BOS)) & (after > 0) & (after & UPPER == 0)
    alone: Array = np.where(
        opens,
        is_single & begins_word & (after_opener | ~before_closer),
        ends_word & (before_closer | ~after_opener),
    )
    return alone
