"""Weighed proposals → findings, with suggestions written as the text writes its words."""

import math
from collections.abc import Iterator

import numpy as np

from nextgram.tasks.proofreading.findings import Finding
from nextgram.tasks.proofreading.lexicon import Lexicon
from nextgram.tasks.proofreading.passage import Passage
from nextgram.tasks.proofreading.proposals import (
    AT,
    FIRST,
    FORM,
    KEEP,
    REASON,
    REPEAT,
    REPLACED,
    SPACE,
)
from nextgram.tasks.proofreading.weighing import Weighed

_LEAST_ODDS = -0.3  # A finding needs odds of one to two.
_MOST_SUGGESTIONS = 5
_LEAST_SHARE = 0.02  # Of the best suggestion's chance.
_KINDS = {FORM: "grammar", REPEAT: "grammar", SPACE: "spacing"}


def word_findings(
    text: str, passage: Passage, weighed: Weighed, lexicon: Lexicon
) -> Iterator[Finding]:
    rows, odds = weighed.proposals, weighed.odds
    is_keep = rows[:, REASON] == KEEP
    firsts = np.flatnonzero(is_keep)
    bounds = [*firsts.tolist(), len(rows)]
    best = np.maximum.reduceat(np.where(is_keep, -np.inf, odds), firsts)
    positions = rows[firsts, AT].astype(np.int64).tolist()
    taken: set[int] = set()
    explained: set[int] = set()
    for block in sorted(
        np.flatnonzero(best > _LEAST_ODDS).tolist(), key=lambda block: -best[block]
    ):
        at, own = positions[block], slice(bounds[block], bounds[block + 1])
        chances = 10 ** (odds[own] - best[block])
        ranked = [i for i in (-chances).argsort().tolist() if i and chances[i] >= _LEAST_SHARE]
        choices = rows[own][ranked].astype(np.int64).tolist()
        span, is_known = range(at, at + choices[0][REPLACED]), passage.words[at].is_known
        if not taken.isdisjoint(span) or (is_known and at in explained):
            continue
        taken.update(span)
        if is_known:  # "These problem" is one error, though either word could mend it.
            explained.update(range(at - 2, span[-1] + 3))
        start, end = passage.spans[at][0], passage.spans[span[-1]][1]
        suggestions = tuple(
            _written_like(text[start:end], row[FIRST:REASON], lexicon)
            for row in choices
            if row[REPLACED] == len(span)
        )
        kind = _KINDS.get(choices[0][REASON], "real-word" if is_known else "spelling")
        confidence = float(1 / chances.sum())
        is_known = all(passage.words[one].is_known for one in span)
        is_confident = confidence >= _needed_confidence(choices[0][REASON], is_known)
        shown = suggestions[:_MOST_SUGGESTIONS]
        yield Finding(start, end, kind, text[start:end], shown, confidence, is_confident)
    for at in positions:
        if passage.is_strange(at) and at not in taken:
            start, end = passage.spans[at]
            yield Finding(start, end, "unknown", text[start:end])


def _needed_confidence(reason: int, is_known: bool) -> float:
    if reason == REPEAT:
        return math.inf  # "To to" is as often "to do" as "to", and a fix would hide that.
    if reason == SPACE:
        return 0.99 if is_known else 0.8
    return 0.5


def _written_like(written: str, entries: list[int], lexicon: Lexicon) -> str:
    suggestion = " ".join(lexicon.spelling(entry) for entry in entries if entry >= 0)
    if "’" in written:
        suggestion = suggestion.replace("'", "’")
    return suggestion[0].upper() + suggestion[1:] if written[0].isupper() else suggestion
