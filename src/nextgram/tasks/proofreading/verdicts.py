"""Weighed proposals → findings, with suggestions written as the text writes its words."""

from collections.abc import Iterator

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lexicon import ModelLexicon
from nextgram.tasks.proofreading.candidates import (
    ARTICLE,
    AT,
    FIRST,
    FORM,
    HABIT,
    KEEP,
    REASON,
    REPEAT,
    REPLACED,
    SPACE,
)
from nextgram.tasks.proofreading.channel import Weighed
from nextgram.tasks.proofreading.findings import Finding
from nextgram.tasks.proofreading.passage import Passage

_LEAST_ODDS = -0.3  # A finding needs odds of one to two,
_FORM_ALLOWANCE = 0.4  # and a doubtful form, which is quickly judged, one to five.
_CAREFUL = -0.2  # Below this carelessness, a fix needs odds that are higher by as much.
_CLEAN, _STEEPNESS = -0.45, 5.0  # Below this, by this much more again.
_MOST_SUGGESTIONS = 5
_LEAST_SHARE = 0.02  # Of the best suggestion's chance.
_KINDS = {
    FORM: "grammar",
    ARTICLE: "grammar",
    REPEAT: "grammar",
    SPACE: "spacing",
    HABIT: "spelling",
}


def word_findings(
    text: str, passage: Passage, weighed: Weighed, lexicon: ModelLexicon
) -> Iterator[Finding]:
    """The strongest evidence goes first, and claims its words."""
    taken: set[int] = set()
    explained: set[int] = set()
    for rows, odds in _suspects(weighed):
        chances = 10 ** (odds - odds.max())
        ranked = [i for i in (-chances).argsort().tolist() if i and chances[i] >= _LEAST_SHARE]
        choices = rows[ranked].astype(np.int64).tolist()
        at, reason = choices[0][AT], choices[0][REASON]
        span = range(at, at + choices[0][REPLACED])
        is_known = all(passage.words[one].is_known for one in span)
        if not taken.isdisjoint(span) or (is_known and at in explained and reason != HABIT):
            continue
        taken.update(span)
        if is_known and reason != HABIT:
            reach = 2 if reason == FORM else 1  # Either end could mend "these old problem".
            explained.update(range(span.start - reach, span.stop + reach))
        start, end = passage.spans[at][0], passage.spans[span[-1]][1]
        written = text[start:end]
        fitting = (row[FIRST:REASON] for row in choices if row[REPLACED] == len(span))
        suggestions = tuple(dict.fromkeys(_written_like(written, one, lexicon) for one in fitting))
        confidence = float(chances[ranked[0]] / chances.sum())
        is_confident = confidence >= _needed_confidence(reason, is_known)
        is_confident &= bool(odds[ranked[0]] >= _needed_odds(weighed.carelessness))
        kind = _KINDS.get(reason, "real-word" if is_known else "spelling")
        yield Finding(
            start, end, kind, written, suggestions[:_MOST_SUGGESTIONS], confidence, is_confident
        )
    for at in set(passage.doubted) - taken:
        if passage.is_strange(at):
            start, end = passage.spans[at]
            yield Finding(start, end, "unknown", text[start:end])


def _suspects(weighed: Weighed) -> Iterator[tuple[Array, Array]]:
    """The proposals and the odds of each word that may be wrong, the likeliest first."""
    rows, odds = weighed.proposals, weighed.odds
    is_keep = rows[:, REASON] == KEEP
    urgency = odds + _FORM_ALLOWANCE * (rows[:, REASON] == FORM)
    firsts = np.flatnonzero(is_keep)
    best = np.maximum.reduceat(np.where(is_keep, -np.inf, urgency), firsts)
    bounds = [*firsts.tolist(), len(rows)]
    for word in sorted(np.flatnonzero(best > _LEAST_ODDS).tolist(), key=lambda one: -best[one]):
        own = slice(bounds[word], bounds[word + 1])
        yield rows[own], odds[own]


def _needed_odds(carelessness: float) -> float:
    """In a long, clean text, a doubtful word is more often rare and right than wrong."""
    return _CAREFUL - carelessness + _STEEPNESS * max(_CLEAN - carelessness, 0)


def _needed_confidence(reason: int, is_known: bool) -> float:
    if reason == REPEAT:
        return np.inf  # "To to" is as often "to do" as "to", and a fix would hide that.
    if reason == SPACE:
        return 0.97 if is_known else 0.8
    return 0.5 if is_known else 0.4


def _written_like(written: str, entries: list[int], lexicon: ModelLexicon) -> str:
    suggestion = " ".join(lexicon.spelling(entry) for entry in entries if entry >= 0)
    if "’" in written:
        suggestion = suggestion.replace("'", "’")
    return suggestion[0].upper() + suggestion[1:] if written[0].isupper() else suggestion
