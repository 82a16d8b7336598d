"""The noisy channel: each proposal's chance is P(the sentence it makes) × P(the slip it undoes)."""

import math
from typing import NamedTuple

import numpy as np

from nextgram.jit import Array
from nextgram.tasks.proofreading.fluency import Fluency
from nextgram.tasks.proofreading.passage import Passage
from nextgram.tasks.proofreading.proposals import (
    AT,
    COST,
    FIRST,
    KEEP,
    LOG10,
    REASON,
    REPLACED,
    SECOND,
)

_WEIGHTS = np.array([0.5, 0.3, 0.6])  # Of the columns of `Fluency.gains`.
_REAL_WORD = 1.0  # The cost of doubting a known word at all,
_NAME = 1.0  # and of doubting a capitalised first word, which may be a name.
_USUAL_ERROR_RATE = 0.02
_PRIOR_WORDS = 15


class Weighed(NamedTuple):
    entries: Array
    """The passage, with the likeliest word in place of each misspelt one."""
    proposals: Array
    gains: Array
    odds: Array
    """For each proposal, log10 of how much likelier it is than the word as written."""


def weigh(passage: Passage, fluency: Fluency) -> Weighed:
    """Unknown words go first, so that the rest are judged among the words that were meant."""
    entries, rows = passage.entries(), passage.proposals()
    edits = rows[:, :REASON].astype(np.int32)
    at, is_keep = edits[:, AT], rows[:, REASON] == KEEP
    keeps = np.flatnonzero(is_keep)[np.cumsum(is_keep) - 1]
    is_known = np.array([word.is_known for word in passage.words])
    doubt = _REAL_WORD * is_known
    doubt[[one for one in passage.maybe_names if not is_known[one]]] = _NAME
    priors = rows[:, LOG10] - rows[keeps, LOG10] - rows[:, COST] - doubt[at] * ~is_keep

    misspelt = 0
    chosen = np.flatnonzero(~is_known[at] & (edits[:, REPLACED] == 1) & (edits[:, SECOND] < 0))
    if len(chosen):
        odds = fluency.gains(entries, edits[chosen]) @ _WEIGHTS + priors[chosen]
        better = chosen[odds > 0][odds[odds > 0].argsort()]  # The last to be written stays.
        entries[at[better]] = edits[better, FIRST]
        misspelt = len(set(at[better].tolist()))
    gains = fluency.gains(entries, edits)
    gains -= gains[keeps]
    odds = gains @ _WEIGHTS + priors + _carelessness(misspelt, len(entries)) * ~is_keep
    return Weighed(entries, rows, gains, odds)


def _carelessness(misspelt: int, words: int) -> float:
    """Where many words are plainly misspelt, the others are more suspect; where few, less."""
    rate = (misspelt + _USUAL_ERROR_RATE * _PRIOR_WORDS) / (words + _PRIOR_WORDS)
    return 0.7 * math.log10(max(rate / _USUAL_ERROR_RATE, 0.1))
