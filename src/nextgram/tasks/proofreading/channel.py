"""The odds of each candidate: a noisy channel, and a log-linear model that calibrates it.

The channel weighs P(the sentence that a candidate makes) × P(the slip that it undoes). The model
adds what else tells a slip from a rare word, such as other slips nearby and the words in use.
"""

import math
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.tasks.proofreading import candidates, parameters, weights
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
from nextgram.tasks.proofreading.dictionary import BROAD, UNSEEN
from nextgram.tasks.proofreading.fluency import BY_CLASS, BY_WORD, MIXED, Fluency
from nextgram.tasks.proofreading.passage import Excerpt

REAL_WORD, NON_WORD, NO_CANDIDATE = range(3)
"""The *cases*, each with its own weights: a candidate for a standard word; one for any other
word; and, in the row that would keep such a word, that it is wrong but no candidate is right."""

_CHANNEL = np.array(parameters.CHANNEL)
_RATES, _WRITERS = np.array([*parameters.WRITERS.items()]).T
_WORD_TERMS = np.dtype(
    [
        (name, float)
        for name in (
            *("capital", "unlisted", "broad", "unseen", "coined", "foreign"),
            *("slip", "short", "length", "reused", "apart"),
        )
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
    terms: dict[str, Array]
    odds: Array
    """log10 of how much likelier it is than that the word is right."""


def weigh(passage: Excerpt, fluency: Fluency) -> Weighed:
    rows, entries, words = passage.candidates(), passage.entries(), _word_terms(passage)
    edits, is_keep = rows[:, :REASON].astype(np.int32), rows[:, REASON] == KEEP
    keeps = np.maximum.accumulate(np.where(is_keep, np.arange(len(rows)), 0))
    own = rows[keeps, LOG10]
    priors = rows[:, LOG10] - own - rows[:, COST]
    is_unlisted = words["unlisted"][edits[:, AT]] > 0
    if passage.unlisted:
        _mend(entries, edits[is_unlisted], priors[is_unlisted], fluency)
    gains = fluency.gains(entries, edits)
    gains -= gains[keeps]
    channel = gains @ _CHANNEL + priors

    hopeful = np.flatnonzero(is_unlisted | (~is_keep & (channel > parameters.LEAST_CHANNEL)))
    rows, gains, channel, at = rows[hopeful], gains[hopeful], channel[hopeful], edits[hopeful, AT]
    if not len(hopeful):
        return Weighed(entries, rows, gains, channel, hopeful, {}, channel)
    cases, of_words = is_unlisted[hopeful] * (NON_WORD + is_keep[hopeful]), words[at]
    terms = {
        "own_frequency": own[hopeful],
        **{name: of_words[name] for name in _WORD_TERMS.names or ()},
        **_candidate_terms(rows, gains),
        **_context_terms(passage, words, at),
        **_echo_terms(passage, rows, own[hopeful], edits[keeps[hopeful], FIRST]),
    }
    is_contraction = terms["apostrophe"] & (rows[:, LOG10] > parameters.COMMON)
    terms["capital"] = terms["capital"] * ~is_contraction  # "Im" is no name.
    table = _weights((*terms, "carelessness"))[:, cases]
    odds = (np.array([*terms.values()]) * table[:-1]).sum(axis=0)
    terms["carelessness"] = _carelessness(2 ** words["reused"], at, odds)
    odds += table[-1] * terms["carelessness"]
    return Weighed(entries, rows, gains, channel, cases, terms, odds)


@cache
def _weights(terms: tuple[str, ...]) -> Array:
    cases = weights.REAL_WORD, weights.NON_WORD, weights.NO_CANDIDATE
    return np.array([[case.get(term, 0.0) for case in cases] for term in terms])


def _mend(entries: Array, edits: Array, priors: Array, fluency: Fluency) -> None:
    """Put the likeliest word in place of each slip, so that the rest are judged among those."""
    odds = fluency.gains(entries, edits) @ _CHANNEL + priors
    better = np.flatnonzero((odds > 0) & (edits[:, REPLACED] == 1) & (edits[:, SECOND] < 0))
    better = better[odds[better].argsort()]  # The last to be written stays.
    entries[edits[better, AT]] = edits[better, FIRST]


def _word_terms(passage: Excerpt) -> Array:
    """A record for each position."""
    terms = np.zeros(len(passage.words), _WORD_TERMS)
    uses = Counter(passage.words[at].key for at in passage.unlisted)
    for at in passage.unlisted:
        word = passage.words[at]
        terms[at] = (
            *(False, True, word.listing == BROAD, word.log10 <= UNSEEN),
            word.is_coined,
            (word.languages > 0) / math.sqrt(len(passage.words)),  # Among many, it is seldom so.
            word.is_slip,
            *(max(5 - len(word.key), 0), min(len(word.key), 12)),
            math.log2(uses[word.key]),
            sum(not passage.words[one].key[:1].isalpha() for one in (at - 1, at + 1)),
        )
    terms["capital"][list(passage.maybe_names)] = 1
    return terms


def _candidate_terms(rows: Array, gains: Array) -> dict[str, Array]:
    reasons = rows[:, REASON]
    return {
        "bias": np.ones(len(rows)),
        "mixed": gains[:, MIXED],
        "beyond": np.maximum(gains[:, MIXED] - 2, 0),  # A great gain says less than it seems to.
        "by_word": gains[:, BY_WORD],
        "by_class": gains[:, BY_CLASS],
        "frequency": rows[:, LOG10],
        "cost": rows[:, COST],
        "apostrophe": reasons == candidates.APOSTROPHE,
        "sound": reasons == candidates.SOUND,
        "form": reasons == candidates.FORM,
        "article": reasons == candidates.ARTICLE,
        "split": reasons == candidates.SPLIT,
        "join": reasons == candidates.JOIN,
    }


def _context_terms(passage: Excerpt, words: Array, at: Array) -> dict[str, Array]:
    jargon = words["unlisted"] * (words["slip"] == 0)
    return {
        "slip_next": _around(words["unlisted"], at, 1) - words["unlisted"][at],
        "jargon_near": np.sqrt(_around(jargon, at, parameters.NEAR) - jargon[at]),
        "has_code": np.full(len(at), passage.has_code),
    }


def _echo_terms(passage: Excerpt, rows: Array, own: Array, written: Array) -> dict[str, Array]:
    """A cache model: how much likelier each word is for being used elsewhere in the passage."""
    used = np.sort([word.entry for word in passage.words if word.is_known])
    both = np.array([rows[:, FIRST], written])
    uses = used.searchsorted(both, "right") - used.searchsorted(both) - (both == written)
    expected = (len(used) + parameters.ECHO_WORDS) * 10 ** np.array([rows[:, LOG10], own])
    echo, own_echo = np.log10(1 + np.maximum(uses, 0) * (rows[:, SECOND] < 0) / expected)
    return {"echo": echo, "own_echo": own_echo}


def _carelessness(uses: Array, at: Array, odds: Array) -> Array:
    """The writer's rate of errors, by Bayes' rule from the odds against the words around.

    It is in log10, as a multiple of the usual rate, which is the one that `odds` assume.
    A word counts once, however many `uses` it has.
    """
    ratios = np.bincount(at, 10 ** np.minimum(odds, parameters.SUREST), len(uses))
    evidence = np.log1p(ratios[:, None] * (_RATES / parameters.USUAL_RATE)) / uses[:, None] - _RATES
    # The next words are left out, as one error makes its neighbours look wrong too.
    logs = _around(evidence, at, parameters.SAME_WRITER) - _around(evidence, at, 1)
    chances = np.exp(logs - logs.max(axis=1, keepdims=True)) * _WRITERS
    rates: Array = chances @ _RATES / chances.sum(axis=1)
    return np.log10(rates / parameters.USUAL_RATE)


def _around(values: Array, at: Array, reach: int) -> Array:
    """The sum of the values within `reach` of each of these positions. The first is left out."""
    totals = values.cumsum(axis=0)
    sums: Array = totals.take(at + reach, 0, mode="clip") - totals.take(
        at - reach - 1, 0, mode="clip"
    )
    return sums
