"""The options of `generate`, checked once."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from math import inf
from numbers import Real
from typing import Any, TypedDict

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError, option, whole_number
from nextgram.generation.sample import STYLE

MAX_WORDS = 1_000_000
MAX_TEXTS = 10_000_000
MAX_PHRASES = {"include": 20, "avoid": 100_000}
MAX_PHRASE_LENGTH = 1000


class GenerateOptions(TypedDict, total=False):
    seed: int | None
    temperature: float
    top_k: int | None
    top_p: float | None
    words: int | None
    min_words: int | None
    max_words: int | None
    max_chars: int | None
    sentences: int | None
    include: str | Iterable[str] | None
    avoid: str | Iterable[str] | None
    novel: bool | None
    smoothed: bool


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
    include: Sequence[str] = ()
    avoid: Sequence[str] = ()
    novel: bool | None = None
    smoothed: bool = False

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Request":
        if unknown := options.keys() - _NAMES:
            raise InputTypeError(
                f"there is no option {min(unknown)}; there are {', '.join(_NAMES)}"
            )
        request = cls(**options)
        for name in options.keys() & _RANGES:
            if options[name] is not None:
                setattr(request, name, whole_number(name, options[name], *_RANGES[name]))
        for name in options.keys() & MAX_PHRASES:
            setattr(request, name, _phrases(name, options[name]))
        request._check()
        return request

    def _check(self) -> None:
        if not (isinstance(self.temperature, Real) and 0 <= self.temperature < inf):
            raise InputError(f"temperature must be a number from 0 up, not {self.temperature!r}")
        if self.top_p is not None and not (isinstance(self.top_p, Real) and 0 < self.top_p <= 1):
            raise InputError(f"{option('top_p')} must be above 0 and at most 1, not {self.top_p!r}")
        if self.words and self.sentences:
            raise InputError("words runs on across sentence ends, so it cannot go with sentences")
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

    def style(self, has_counts: bool, normalised: bool) -> Array:
        """These options as the `STYLE` record that the kernels take."""
        top_k, top_p = 1 if self.greedy else self.top_k or 0, self.top_p or 1.0
        temperature = 1.0 if self.greedy else self.temperature
        shaped = temperature != 1 or top_k > 0 or top_p < 1
        listed = shaped or (self.smoothed and not normalised)
        state = (
            secrets.randbits(63) if self.seed is None else self.seed * 0xD1342543DE82EF95 % 2**63
        )
        by_count = has_counts and not self.smoothed
        return np.array(
            [(by_count, self.smoothed, listed, temperature, top_k, top_p, state)], STYLE
        )


def _phrases(name: str, given: object) -> list[str]:
    listed = [given] if isinstance(given, str) else [] if given is None else given
    if not isinstance(listed, Iterable):
        raise InputTypeError(f"{name} must be a string or a list of them, not {given!r:.40}")
    phrases = list(listed)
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


_NAMES = dict.fromkeys(field.name for field in fields(Request))
_RANGES: dict[str, tuple[int, int | None]] = {
    "seed": (-(2**256), None),
    "top_k": (1, 2**62),
    "words": (1, MAX_WORDS),
    "min_words": (0, MAX_WORDS),
    "max_words": (1, 2**62),
    "max_chars": (1, 2**62),
    "sentences": (1, MAX_WORDS),
}
