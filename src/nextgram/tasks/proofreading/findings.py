"""`Finding`: a span of text that looks wrong, and how findings are applied."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter


@dataclass(frozen=True)
class Finding:
    start: int
    end: int
    kind: str
    """One of "spelling", "real-word", "spacing", "grammar", "unknown" and "sense"."""
    text: str
    """The characters from `start` to `end`."""
    suggestions: tuple[str, ...] = ()
    """What might stand there instead, likeliest first."""
    confidence: float = 0.0
    """The estimated chance that the first suggestion is right."""
    is_confident: bool = False
    """Whether `Proofreader.correct` applies the first suggestion."""

    @property
    def message(self) -> str:
        return _MESSAGES[self.kind]


_MESSAGES = {
    "spelling": "probably misspelt",
    "real-word": "a real word, but another fits better",
    "spacing": "a space is missing or astray",
    "grammar": "another form fits better",
    "unknown": "unknown word",
    "sense": "these words are unlikely in this order",
}


def apply_fixes(text: str, findings: Iterable[Finding]) -> str:
    """`text` with the confident findings, which do not overlap, put right."""
    pieces: list[str] = []
    done = 0
    for finding in sorted(findings, key=attrgetter("start")):
        if finding.is_confident:
            pieces += text[done : finding.start], finding.suggestions[0]
            done = finding.end
    return "".join([*pieces, text[done:]])
