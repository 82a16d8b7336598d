"""`Finding`: a span of text that looks wrong; how odds become findings, and which are fixed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, TypeAlias

import numpy as np

from nextgram.arrays import Array
from nextgram.tasks.proofreading import parameters
from nextgram.tasks.proofreading.candidates import (
    APOSTROPHE,
    ARTICLE,
    AT,
    FORM,
    JOIN,
    KEEP,
    MEANT,
    OVERREGULAR,
    REASON,
    REPEAT,
    REPLACED,
    SPLIT,
)
from nextgram.tasks.proofreading.channel import Weighed
from nextgram.tasks.proofreading.dictionary import STANDARD, UNLISTED
from nextgram.tasks.proofreading.passage import Passage

FindingKind: TypeAlias = Literal[
    "spelling", "real-word", "spacing", "grammar", "unknown", "sense", "foreign"
]
Licence: TypeAlias = Literal["nothing", "non-words", "any"]
"""What may be fixed."""

_MESSAGES = {
    "spelling": "probably misspelt",
    "real-word": "a real word, but another fits better",
    "spacing": "a space is missing or astray",
    "grammar": "another form fits better",
    "unknown": "unknown word",
    "sense": "these words are unlikely in this order",
    "foreign": "another language, so it is not checked",
}
_KINDS: dict[int, FindingKind] = {
    **dict.fromkeys((FORM, OVERREGULAR, ARTICLE, REPEAT), "grammar"),
    **dict.fromkeys((SPLIT, JOIN), "spacing"),
}
_MOST_SUGGESTIONS = 5


@dataclass(frozen=True)
class Finding:
    start: int
    end: int
    kind: FindingKind
    text: str
    """The characters from `start` to `end`."""
    suggestions: tuple[str, ...] = ()
    """What might stand there instead, likeliest first."""
    confidence: float = 0.0
    """The chance that the first suggestion is right."""
    is_confident: bool = False
    """Whether it is safe to fix, so that `Proofreader.correct` applies the first suggestion."""

    @property
    def message(self) -> str:
        return _MESSAGES[self.kind]


def apply_fixes(text: str, findings: Iterable[Finding]) -> str:
    """`text` with the confident findings, which do not overlap, put right."""
    pieces: list[str] = []
    done = 0
    for finding in sorted(findings, key=attrgetter("start")):
        if finding.is_confident:
            pieces += text[done : finding.start], finding.suggestions[0]
            done = finding.end
    return "".join([*pieces, text[done:]])


def word_findings(
    text: str, passage: Passage, weighed: Weighed, spellings: Sequence[str], licence: Licence
) -> Iterator[Finding]:
    """The strongest evidence goes first, and claims its words."""
    taken: set[int] = set()
    explained: set[int] = set()
    for rows, confidence, risk, slips_near in _suspects(weighed):
        at, replaced, reason = rows[0][AT], rows[0][REPLACED], rows[0][REASON]
        span = range(at, at + replaced)
        listing = min(passage.words[one].listing for one in span)
        if not taken.isdisjoint(span) or (listing == STANDARD and at in explained):
            continue
        taken.update(span)
        if listing == STANDARD:
            reach = 2 if reason == FORM else 1  # Either end could mend "these old problem".
            explained.update(range(span.start - reach, span.stop + reach))
        start, end = passage.spans[at][0], passage.spans[span[-1]][1]
        written = text[start:end]
        meant = (row[MEANT:] for row in rows if row[REPLACED] == replaced)
        suggestions = tuple(dict.fromkeys(_written_like(written, one, spellings) for one in meant))
        is_safe = _is_safe(reason, listing, confidence, risk, slips_near, licence)
        is_safe &= written.isprintable()  # A word that is cut at the end of a line stays cut.
        kind = _KINDS.get(reason, "real-word" if listing == STANDARD else "spelling")
        yield Finding(
            start, end, kind, written, suggestions[:_MOST_SUGGESTIONS], confidence, is_safe
        )
    reported: set[str] = set()
    for at in passage.unlisted:
        if at not in taken and passage.is_strange(at) and passage.words[at].key not in reported:
            reported.add(passage.words[at].key)
            start, end = passage.spans[at]
            yield Finding(start, end, "unknown", text[start:end])


def _is_safe(
    reason: int, listing: int, confidence: float, risk: float, slips_near: float, licence: Licence
) -> bool:
    if licence == "nothing" or reason == REPEAT:  # "To to" is as often "to do" as "to".
        return False
    if listing == UNLISTED or (listing < STANDARD and reason in (APOSTROPHE, OVERREGULAR)):
        least = (
            parameters.SPACE_CONFIDENCE if reason in (SPLIT, JOIN) else parameters.LEAST_CONFIDENCE
        )
        return confidence >= least and risk <= parameters.MOST_RISK
    is_careless = slips_near > 0.99 and reason not in (SPLIT, JOIN)
    least = parameters.AMONG_SLIPS if is_careless else parameters.OVERWHELMING
    return licence == "any" and confidence >= least


def _suspects(weighed: Weighed) -> Iterator[tuple[list[list[int]], float, float, float]]:
    """For each word that may be wrong, the likeliest first: its candidates, best first; the chance
    of the best; the chance that the word is right; and how many slips are near it."""
    rows, ratios = weighed.candidates, 10 ** np.minimum(weighed.odds, 30)
    at = rows[:, AT].astype(np.int64)
    offered = ratios * (rows[:, REASON] != KEEP)
    risks: Array = 1 / (1 + np.bincount(at, ratios))
    doubts = np.bincount(at, offered) * risks
    suspects = np.flatnonzero(doubts > parameters.LEAST_DOUBT)
    for position in suspects[risks[suspects].argsort(kind="stable")].tolist():
        first, stop = at.searchsorted([position, position + 1]).tolist()
        chances = offered[first:stop] * risks[position]
        ranked = (-chances).argsort()[: np.sum(chances >= parameters.LEAST_SHARE * chances.max())]
        best = rows[first + ranked].astype(np.int64).tolist()
        yield (
            best,
            chances.max().item(),
            risks.item(position),
            weighed.terms["slips_near"].item(first),
        )


def _written_like(written: str, numbers: list[int], spellings: Sequence[str]) -> str:
    suggestion = " ".join(spellings[number] for number in numbers if number >= 0)
    if "’" in written:
        suggestion = suggestion.replace("'", "’")
    return suggestion[0].upper() + suggestion[1:] if written[0].isupper() else suggestion
