"""The options of `generate`, checked once."""

import secrets
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import (
    InputError,
    InputTypeError,
    flag,
    items_of,
    option,
    real_number,
    whole_number,
)
from nextgram.generation.sample import STYLE

MAX_WORDS = 1_000_000
MAX_TEXTS = 10_000_000
MAX_PHRASES = {"include": 20, "avoid": 100_000}
MAX_PHRASE_LENGTH = 1000


@dataclass
class Request:
    seed: int | None = None
    temperature: float = 1.0
    top_k: int | None = None
    top_p: float | None = None
    words: int | None = None
    min_words: int | None = None
    max_words: int | None = None
    max_chars: int | None = None
    sentences: int | None = None
    include: Any = None
    avoid: Any = None
    """Both are lists of strings, once checked."""
    novel: bool | None = None
    smoothed: bool = False

    def __post_init__(self) -> None:
        for name, bounds in _RANGES.items():
            if (value := getattr(self, name)) is not None:
                setattr(self, name, whole_number(name, value, *bounds))
        self.include, self.avoid = _phrases("include", self.include), _phrases("avoid", self.avoid)
        if type(self.temperature) is not float or self.temperature != 1:
            self.temperature = real_number("temperature", self.temperature, 0)
        if self.top_p is not None:
            self.top_p = real_number("top_p", self.top_p, 0, 1, above=True)
        if self.novel is not None:
            self.novel = flag("novel", self.novel)
        if self.smoothed is not False:
            self.smoothed = flag("smoothed", self.smoothed)
        self._check_lengths()

    def _check_lengths(self) -> None:
        if self.words and self.sentences:
            raise InputError(
                f"{option('words')} runs on across sentence ends, "
                f"so it cannot go with {option('sentences')}"
            )
        least, most = self.min_words or 0, self.max_words or inf
        if least > most:
            raise InputError(
                f"{option('min_words')} ({least}) is more than {option('max_words')} ({most})"
            )
        if self.words and not least <= self.words <= most:
            raise InputError(
                f"words ({self.words}) is outside {option('min_words')} and {option('max_words')}"
            )
        if (self.sentences or 1) > most:
            raise InputError(
                f"{self.sentences} sentences cannot fit in {option('max_words')} ({most})"
            )
        if max(least, self.words or 0, self.sentences or 0) > (self.max_chars or inf):
            raise InputError(
                f"so many words cannot fit in {option('max_chars')} ({self.max_chars})"
            )

    @property
    def greedy(self) -> bool:
        return self.temperature == 0 or self.top_k == 1

    @property
    def shaped(self) -> bool:
        return self.temperature != 1 or self.top_k is not None or (self.top_p or 1) < 1

    def style(self, has_counts: bool, normalised: bool) -> Array:
        """These options as the `STYLE` record that the kernels take."""
        top_k, top_p = 1 if self.greedy else self.top_k or 0, self.top_p or 1.0
        temperature = 1.0 if self.greedy else self.temperature
        listed = self.shaped or (self.smoothed and not normalised)
        state = (
            secrets.randbits(63) if self.seed is None else self.seed * 0xD1342543DE82EF95 % 2**63
        )
        by_count = has_counts and not self.smoothed
        return np.array(
            [(by_count, self.smoothed, listed, temperature, top_k, top_p, state, 0)], STYLE
        )


def _phrases(name: str, given: object) -> list[str]:
    if given is None:
        return []
    listed = [given] if isinstance(given, str) else given
    phrases = list(items_of(name, listed, "a string or a list of them"))
    for phrase in phrases:
        if not isinstance(phrase, str):
            raise InputTypeError(f"{name} must hold strings, not {phrase!r:.40}")
        if len(phrase) > MAX_PHRASE_LENGTH:
            raise InputError(
                f"a phrase in {name} can have at most {MAX_PHRASE_LENGTH:,} characters"
            )
    if len(phrases) > MAX_PHRASES[name]:
        raise InputError(f"{name} can have at most {MAX_PHRASES[name]:,} words or phrases")
    return [phrase.strip() for phrase in phrases if phrase.strip()]


_RANGES: dict[str, tuple[int, int | None]] = {
    "seed": (-(2**256), None),
    "top_k": (1, 2**62),
    "words": (1, MAX_WORDS),
    "min_words": (0, MAX_WORDS),
    "max_words": (1, 2**62),
    "max_chars": (1, 2**62),
    "sentences": (1, MAX_WORDS),
}
