"""The noisy channel: each proposal's chance is P(the sentence it makes) × P(the slip it undoes)."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.tasks.proofreading.candidates import (
    AT,
    COST,
    FIRST,
    KEEP,
    LOG10,
    REASON,
    REPLACED,
    SECOND,
)
from nextgram.tasks.proofreading.fluency import Fluency
from nextgram.tasks.proofreading.passage import Passage

_WEIGHTS = np.array([0.5, 0.35, 0.6])  # Of the columns of `Fluency.gains`.
_REAL_WORD = 1.1  # The cost of doubting a known word at all,
_EACH_DOUBLING = 0.7  # and of doubting an unknown one that is used again and again.
_MAYBE_A_NAME = 1.7  # Slips cost this many times more in a capitalised first word,
_MAYBE_COINED = 1.3  # and in a word that is made of known parts.
_PLAINLY = 1.0  # The odds at which a word counts as misspelt.
_USUAL_ERROR_RATE = 0.02
_PRIOR_WORDS = 15


class Weighed(NamedTuple):
    entries: Array
    """The passage, with the likeliest word in place of each misspelt one."""
    proposals: Array
    gains: Array
    odds: Array
    """For each proposal, log10 of how much likelier it is than the word as written."""
    carelessness: float
    """The part of those odds that comes from the passage's other misspellings."""


def weigh(passage: Passage, fluency: Fluency) -> Weighed:
    """Unknown words go first, so that the rest are judged among the words that were meant."""
    entries, rows = passage.entries(), passage.proposals()
    edits, costs = rows[:, :REASON].astype(np.int32), rows[:, COST]
    at, is_change = edits[:, AT], rows[:, REASON] != KEEP
    keeps = np.maximum.accumulate(np.where(is_change, 0, np.arange(len(rows))))
    is_known, doubt, strictness = _standing(passage)[at].T
    priors = rows[:, LOG10] - rows[keeps, LOG10] - costs * strictness - doubt * is_change

    misspelt = 0
    chosen = np.flatnonzero((is_known == 0) & (edits[:, REPLACED] == 1) & (edits[:, SECOND] < 0))
    if len(chosen):
        odds = fluency.gains(entries, edits[chosen]) @ _WEIGHTS + priors[chosen]
        better = chosen[odds > 0][odds[odds > 0].argsort()]  # The last to be written stays.
        entries[at[better]] = edits[better, FIRST]
        misspelt = len(set(at[chosen[odds > _PLAINLY]].tolist()))
    gains = fluency.gains(entries, edits)
    gains -= gains[keeps]
    carelessness = _carelessness(misspelt, len(entries))
    # A careful writer may slip once in a word, but hardly thrice.
    slips = np.where(is_known, 1, 0.7 * costs) if carelessness < 0 else 1
    odds = gains @ _WEIGHTS + priors + carelessness * slips * is_change
    return Weighed(entries, rows, gains, odds, carelessness)


def _standing(passage: Passage) -> Array:
    """For each word: whether it is known, the cost of doubting it, and the factor on its slips."""
    standing = np.full((len(passage.words), 3), (1, _REAL_WORD, 1))
    unknown = {at: word.small for at, word in enumerate(passage.words) if not word.is_known}
    uses = Counter(unknown.values())
    for at, small in unknown.items():
        doubt = _EACH_DOUBLING * min(math.log2(uses[small]), 2)
        strictness = _MAYBE_COINED if passage.words[at].is_coined else 1
        standing[at] = 0, doubt, _MAYBE_A_NAME if at in passage.maybe_names else strictness
    return standing


def _carelessness(misspelt: int, words: int) -> float:
    """Where many words are plainly misspelt, the others are more suspect; where few, less."""
    rate = (misspelt + _USUAL_ERROR_RATE * _PRIOR_WORDS) / (words + _PRIOR_WORDS)
    return 0.8 * math.log10(max(rate / _USUAL_ERROR_RATE, 0.1))
