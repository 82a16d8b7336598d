"""`Finding`: a span of text that looks wrong; how odds become findings, and which are fixed."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from nextgram.languages.english.spelling import ABBREVIATED, ARCHAIC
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
    Word,
)
from nextgram.tasks.proofreading.channel import Weighed
from nextgram.tasks.proofreading.dictionary import STANDARD, UNLISTED
from nextgram.tasks.proofreading.passage import Excerpt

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
_MENTION = re.compile(r"""["'“‘][.,]?["'”’].?""", re.DOTALL)  # Around a word quoted by itself.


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


class _Suspect(NamedTuple):
    word: Word
    span: range
    reason: int
    listing: int
    meant: list[list[int]]
    """The spellings of each suggestion."""
    confidence: float
    risk: float
    """The chance that the word is right."""


def word_findings(
    text: str, passage: Excerpt, weighed: Weighed, spellings: Sequence[str], licence: Licence
) -> Iterator[Finding]:
    suspects = sorted(_without_overlaps(_suspects(passage, weighed)), key=attrgetter("span.start"))
    archaic = sum(word.key in ARCHAIC for word in passage.words) if suspects else 0
    licence = "nothing" if archaic > parameters.OLD_TEXT * len(passage.words) else licence
    starts, reach = [one.span.start for one in suspects], parameters.BESIDE
    for at, one in zip(starts, suspects, strict=True):
        near = suspects[bisect_left(starts, at - reach) : bisect_right(starts, at + reach)]
        start, end = passage.place(one.span)
        written = text[start:end]
        if one.reason == SPLIT and not written.isprintable():  # "Well-" and "known", on two lines.
            continue
        meant = [_written_like(written, numbers, spellings) for numbers in one.meant]
        if text[end - 1 : end + 1] in ("s'", "s’"):  # It has its apostrophe already.
            meant = [word[:-2] + "s" if word.endswith("'s") else word for word in meant]
        suggestions = tuple(dict.fromkeys(meant))
        kind = _KINDS.get(one.reason, "real-word" if one.listing == STANDARD else "spelling")
        is_safe = (
            (licence == "any" or (licence == "non-words" and _is_non_word(one)))
            and written.isprintable()  # A word that is cut at the end of a line stays as it is cut.
            and not _MENTION.fullmatch(text[start - 1 : start] + text[end : end + 2])
            and _is_safe(one, near, passage)
        )
        yield Finding(start, end, kind, written, suggestions, one.confidence, is_safe)
    taken = {at for one in suspects for at in one.span}
    uses = Counter(passage.words[at].key for at in passage.unlisted)
    for at in passage.unlisted:
        is_jargon = passage.has_code and uses[passage.words[at].key] > 1
        if at not in taken and passage.is_strange(at) and not is_jargon:
            start, end = passage.spans[at]
            yield Finding(start, end, "unknown", text[start:end])


def _is_non_word(suspect: _Suspect) -> bool:
    """The broad dictionary has "dont" and "buyed", but they are slips all the same."""
    is_excepted = suspect.listing < STANDARD and suspect.reason in (APOSTROPHE, OVERREGULAR)
    return suspect.listing == UNLISTED or is_excepted


def _is_safe(suspect: _Suspect, near: list[_Suspect], passage: Excerpt) -> bool:
    """The thicker the errors among the suspects `near` this one, the bolder the fix."""
    word, is_real = suspect.word, suspect.listing == STANDARD
    is_spacing = suspect.reason in (SPLIT, JOIN)
    least = parameters.SPACE_CONFIDENCE if is_spacing else parameters.LEAST_CONFIDENCE
    # "To to" is as often "to do" as "to".
    if suspect.confidence < least or suspect.reason == REPEAT or _is_made_up(word, passage):
        return False
    alone, most = parameters.MOST_RISK[UNLISTED if _is_non_word(suspect) else suspect.listing]
    if not is_real and ABBREVIATED.fullmatch(word.key):
        alone = 0
    if is_spacing or all(one.listing == STANDARD for one in near):
        most = alone
    # Each counts by how much likelier it is to be wrong than right.
    others = {one.word.key: 1 - 2 * one.risk for one in near if not _is_made_up(one.word, passage)}
    errors = sum(max(error, 0) for key, error in others.items() if key != word.key)
    at, reach = suspect.span.start, parameters.BESIDE
    rate = errors / (min(at, reach) + min(len(passage.words) - at, reach))
    risk = 1 - suspect.confidence if is_real else suspect.risk
    return bool(risk <= np.interp(rate, parameters.CARELESS, (alone, most)))


def _is_made_up(word: Word, passage: Excerpt) -> bool:
    """Technical writers coin their words."""
    return word.is_deliberate or (passage.has_code and word.is_coined)


def _suspects(passage: Excerpt, weighed: Weighed) -> Iterator[_Suspect]:
    """The words that may be wrong, the likeliest first."""
    if not len(weighed.odds):
        return
    rows, ratios = weighed.candidates, 10 ** np.minimum(weighed.odds, 30)
    positions = rows[:, AT].astype(np.int64)
    offered = ratios * (rows[:, REASON] != KEEP)
    risks = 1 / (1 + np.bincount(positions, ratios))
    least = np.full(len(risks), parameters.LEAST_DOUBT)
    if not passage.has_code:
        for at in passage.unlisted:
            word = passage.words[at]
            if word.listing == UNLISTED and not word.is_deliberate:
                is_telling = word.is_slip and len(word.key) >= parameters.LONG
                least[at] = 0 if is_telling else parameters.LEAST_DOUBT_IF_UNLISTED
    doubted = np.flatnonzero(np.bincount(positions, offered) * risks > least)
    for at in doubted[risks[doubted].argsort(kind="stable")].tolist():
        first, stop = positions.searchsorted([at, at + 1]).tolist()
        chances = offered[first:stop] * risks[at]
        worth = np.count_nonzero(chances >= parameters.LEAST_SHARE * chances.max())
        ranked = rows[first + (-chances).argsort()[:worth]].astype(np.int64).tolist()
        span = range(at, at + ranked[0][REPLACED])
        meant = {tuple(row[MEANT:]): row[MEANT:] for row in ranked if row[REPLACED] == len(span)}
        yield _Suspect(
            passage.words[at],
            span,
            ranked[0][REASON],
            min(passage.words[one].listing for one in span),
            list(meant.values())[:_MOST_SUGGESTIONS],
            chances.max().item(),
            risks.item(at),
        )


def _without_overlaps(suspects: Iterable[_Suspect]) -> Iterator[_Suspect]:
    """The first claims its words. A real word explains the misfit of its neighbours too."""
    taken: set[int] = set()
    explained: set[int] = set()
    for one in suspects:
        is_real = one.listing == STANDARD
        if taken.isdisjoint(one.span) and not (is_real and one.span.start in explained):
            yield one
            taken.update(one.span)
            if is_real:
                reach = 2 if one.reason == FORM else 1  # Either end could mend "these old problem".
                explained.update(range(one.span.start - reach, one.span.stop + reach))


def _written_like(written: str, numbers: list[int], spellings: Sequence[str]) -> str:
    suggestion = " ".join(spellings[number] for number in numbers if number >= 0)
    if "’" in written:
        suggestion = suggestion.replace("'", "’")
    return suggestion[0].upper() + suggestion[1:] if written[0].isupper() else suggestion
