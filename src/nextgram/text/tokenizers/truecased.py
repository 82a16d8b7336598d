"""Words for a model that has each in one letter case only: "london" and "LONDON" are "London"."""

import re
from functools import cached_property

from nextgram.arrays import Array
from nextgram.languages.english.names import with_capitals
from nextgram.text.tokenizers.words import Words
from nextgram.text.vocabulary import Vocabulary

_TOKEN = re.compile(r"[^\0\s]+")
_FIRST_WORD = re.compile(r"^\W*\w+")


class Truecased(Words):
    truecases = True

    def __init__(self, spellings: bytes) -> None:
        """`spellings` has the model's tokens, each followed by a NUL."""
        super().__init__()
        self._spellings, self._as_written = spellings, Words()

    def definition(self) -> bytes:
        return self._spellings

    def fold(self, text: str) -> str:
        return _TOKEN.sub(self._usual_spelling, super().fold(text))

    def split_half_typed(self, beginning: str) -> tuple[list[str], str]:
        tokens, typed = self._as_written.split_half_typed(beginning)
        return list(map(self.fold, tokens)), typed

    def spell(self, vocabulary: Vocabulary, ids: Array, traits: Array) -> list[str]:
        texts = super().spell(vocabulary, ids, traits)
        return [with_capitals(_FIRST_WORD.sub(_capitalised, text)) for text in texts]

    def _usual_spelling(self, match: re.Match[str]) -> str:
        """An unknown word stays as it is. "Mr." is "Mr"."""
        small = match[0].lower()
        return self._usual.get(small) or self._usual.get(small.removesuffix("."), match[0])

    @cached_property
    def _usual(self) -> dict[str, str]:
        text = self._spellings.decode(errors="replace")
        return dict(zip(text.lower().split("\0")[:-1], text.split("\0"), strict=False))


def _capitalised(match: re.Match[str]) -> str:
    return match[0].title() if match[0].islower() else match[0]
