"""The odds of each candidate: a noisy channel, and a log-linear model that calibrates it.

The channel weighs P(the sentence that a candidate makes) × P(the slip that it undoes). The model
adds what else tells a slip from a rare word, such as other slips nearby.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.tasks.proofreading import candidates as column
from nextgram.tasks.proofreading import parameters, weights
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
from nextgram.tasks.proofreading.dictionary import BROAD, NAME, UNSEEN
from nextgram.tasks.proofreading.fluency import Fluency
from nextgram.tasks.proofreading.passage import Passage

REAL_WORD, NON_WORD, NO_CANDIDATE = range(3)
"""The *cases*, each with its own weights: a candidate for a standard word; one for any other
word; and, in the row that would keep such a word, that it is wrong but no candidate is right."""

_REASONS = "apostrophe sound form overregular article split join repeat"
_OF_A_WORD = [
    "unlisted",
    "broad",
    "name",
    "unseen",
    "coined",
    "slip",
    "foreign",
    "short",
    "length",
    "reused",
    "known",
]
TERMS = [
    *[
        "bias",
        "by_both",
        "by_word",
        "by_class",
        "loss",
        "cost",
        "cost_per_letter",
        "frequency",
        "own_frequency",
    ],
    *[
        "channel_lead",
        "small_model",
        "capital",
        "carelessness",
        "slips_near",
        "jargon_near",
        "has_code",
    ],
    *_REASONS.split(),
    *_OF_A_WORD,
]
_REASON_TERMS = np.array([getattr(column, name.upper()) for name in _REASONS.split()])
_CHANNEL = np.array(parameters.CHANNEL)
_WEIGHTS = np.array(
    [
        [case.get(term, 0.0) for term in TERMS]
        for case in (weights.REAL_WORD, weights.NON_WORD, weights.NO_CANDIDATE)
    ]
)


class Weighed(NamedTuple):
    entries: Array
    """The passage, with the likeliest word in place of each slip."""
    candidates: Array
    """Those that have a chance. The other arrays have a row for each."""
    gains: Array
    channel: Array
    """The odds by the channel alone."""
    cases: Array
    terms: Array
    odds: Array
    """log10 of how much likelier it is than that the word is right."""


def weigh(passage: Passage, fluency: Fluency, is_small: bool) -> Weighed:
    rows = passage.candidates()
    edits, is_keep = rows[:, :REASON].astype(np.int32), rows[:, REASON] == KEEP
    keeps = np.maximum.accumulate(np.where(is_keep, np.arange(len(rows)), 0))
    own = rows[keeps, LOG10]
    priors = rows[:, LOG10] - own - rows[:, COST]
    of_words = _word_terms(passage)
    is_unlisted, entries = of_words[edits[:, AT], 0] > 0, passage.entries()
    if passage.unlisted:
        _mend(entries, edits[is_unlisted], priors[is_unlisted], fluency)
    gains = fluency.gains(entries, edits)
    gains -= gains[keeps]
    channel = gains @ _CHANNEL + priors

    hopeful = np.flatnonzero(is_unlisted | (~is_keep & (channel > parameters.LEAST_CHANNEL)))
    rows, gains, channel, at = rows[hopeful], gains[hopeful], channel[hopeful], edits[hopeful, AT]
    cases = is_unlisted[hopeful] * (NON_WORD + is_keep[hopeful])
    terms = _terms(passage, rows, gains, channel, own[hopeful], of_words, at, is_small)
    odds = np.einsum("ij,ij->i", terms, _WEIGHTS[cases])
    return Weighed(entries, rows, gains, channel, cases, terms, odds)


def _mend(entries: Array, edits: Array, priors: Array, fluency: Fluency) -> None:
    """Put the likeliest word in place of each slip, so that the rest are judged among those."""
    odds = fluency.gains(entries, edits) @ _CHANNEL + priors
    better = np.flatnonzero((odds > 0) & (edits[:, REPLACED] == 1) & (edits[:, SECOND] < 0))
    better = better[odds[better].argsort()]  # The last to be written stays.
    entries[edits[better, AT]] = edits[better, FIRST]


def _word_terms(passage: Passage) -> Array:
    """A row of `_OF_A_WORD` for each position."""
    terms = np.zeros((len(passage.words), len(_OF_A_WORD)))
    uses = Counter(passage.words[at].key for at in passage.unlisted)
    for at in passage.unlisted:
        word = passage.words[at]
        terms[at] = (
            True,
            word.listing == BROAD,
            word.listing == NAME,
            word.log10 <= UNSEEN,
            word.is_coined,
            word.is_slip / uses[word.key],
            word.languages > 0,
            max(5 - len(word.key), 0),
            min(len(word.key), 12),
            min(math.log2(uses[word.key]), 3),
            word.is_known,
        )
    return terms


def _terms(
    passage: Passage,
    rows: Array,
    gains: Array,
    channel: Array,
    own: Array,
    of_words: Array,
    at: Array,
    is_small: bool,
) -> Array:
    """A row of `TERMS` for each candidate."""
    slips = of_words[:, _OF_A_WORD.index("slip")]  # A word counts once, however often it is used.
    jargon = of_words[:, 0] * (slips == 0)
    rate = (slips.sum() - slips[at] + parameters.PRIOR_SLIPS) / (
        len(slips) + parameters.PRIOR_WORDS
    )
    is_capital = np.zeros(len(slips))
    is_capital[list(passage.maybe_names)] = 1
    return np.column_stack(
        [
            np.ones(len(rows)),
            gains,
            np.minimum(gains[:, 0], 0),
            rows[:, COST],
            rows[:, COST] / np.maximum(of_words[at, _OF_A_WORD.index("length")], 3),
            rows[:, LOG10],
            own,
            np.maximum(channel - 1, 0),
            gains[:, 0] * is_small,
            is_capital[at],
            np.log10(rate),
            np.sqrt(_near(slips, at)),
            np.sqrt(_near(jargon, at)),
            np.full(len(rows), passage.has_code),
            rows[:, REASON, None] == _REASON_TERMS,
            of_words[at],
        ]
    )


def _near(values: Array, at: Array) -> Array:
    """The sum of the values around each of these positions."""
    reach = parameters.NEAR
    sums: Array = np.convolve(values, np.ones(2 * reach + 1))[at + reach] - values[at]
    return np.maximum(sums, 0)


def term(weighed: Weighed, name: str) -> Array:
    return weighed.terms[:, TERMS.index(name)]
