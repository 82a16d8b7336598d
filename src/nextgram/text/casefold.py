"""Finding tokens by how a person would type them: in any letter case, and with a slip."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import regex

from nextgram.arrays import Array
from nextgram.text.prefixes import Prefixes
from nextgram.text.unicode import normalize
from nextgram.text.vocabulary import MARKERS, Vocabulary

_MARK = r"[\p{P}--[#@]]"
_MARKS = regex.compile(rf"(?V1){_MARK}+")
# In tokens that each end in a NUL: the marks at either end, unless there is nothing else.
_OUTER_MARKS = regex.compile(rf"(?V1)(?<![^\0]){_MARK}++(?!\0)|(?<=[^\0{_MARK}]){_MARK}++(?=\0)")
_NOT_A_WORD = "\x01"  # Stands for the keys of punctuation, so that they sort apart from words.
NAME, ODD = 1, 2


def fold(text: str) -> str:
    """Without letter case or typographic apostrophes."""
    if text.isascii():
        return text.lower()
    return normalize("NFC", text).replace("’", "'").replace("İ", "i").casefold()


def bare(token: str) -> str:
    """Without the punctuation around it."""
    return token if token.isalnum() else _OUTER_MARKS.sub("", token + "\0")[:-1]


def key_of(token: str) -> str:
    """What all the forms of a word have in common.

    >>> [key_of(token) for token in ("Holmes", '"HOLMES!"', "won’t", "?", "C#")]
    ['holmes', 'holmes', "won't", '?', 'c#']
    """
    return bare(fold(token))


class Forms:
    """A vocabulary by `key_of`. Tokens that share a key are the forms of one word."""

    def __init__(self, vocabulary: Vocabulary, is_word: Array) -> None:
        self.keys = _OUTER_MARKS.sub("", fold(vocabulary.to_bytes().decode())).split("\0")[:-1]
        """For each id. The markers have an empty one."""
        self.keys[: len(MARKERS)] = [""] * len(MARKERS)
        self._is_word = is_word
        self._vocabulary = vocabulary
        self.first_ids: dict[str, int] = {}
        """For each key, its commonest form."""
        following = [0] * len(self.keys)
        for id in range(len(self.keys) - 1, len(MARKERS) - 1, -1):
            following[id] = self.first_ids.get(self.keys[id], 0)
            self.first_ids[self.keys[id]] = id
        self.next_ids: Array = np.array(following, np.int32)
        """For each id, the next form of the same word, or 0."""

    def __len__(self) -> int:
        """The number of words."""
        return len(self.first_ids)

    def ids(self, key: str) -> list[int]:
        """The forms of a word, if it has any, from the commonest down."""
        found, id = [], self.first_ids.get(key, 0)
        while id:
            found.append(id)
            id = self.next_ids.item(id)
        return found

    @cached_property
    def heads(self) -> Array:
        """For each id, the commonest form of its word."""
        words = map(self.first_ids.__getitem__, self.keys[len(MARKERS) :])
        return np.array([*range(len(MARKERS)), *words], np.int32)

    @cached_property
    def looks(self) -> Array:
        """For each id: `ODD` if it has more than letters, `NAME` if it has a capital, else 0."""
        looks = (
            ODD
            if not key.replace("'", "").isalpha()
            else NAME * (token[:1].isupper() and token[1:2].isalpha())
            for token, key in zip(self._vocabulary.tokens, self.keys, strict=True)
        )
        return np.fromiter(looks, np.uint8)

    def containing(self, key: str) -> list[int]:
        """`ids`, and the tokens that have the word as a part: "king's", "sea-king"."""
        return [*self.ids(key), *self._compounds.get(key, ())]

    @cached_property
    def _compounds(self) -> dict[str, list[int]]:
        compounds: dict[str, list[int]] = {}
        for id, key in enumerate(self.keys):
            for part in () if key.isalnum() else _MARKS.split(key):
                compounds.setdefault(part, []).append(id)
        return compounds

    @cached_property
    def prefixes(self) -> Prefixes:
        rows = zip(self.keys, self._is_word.tolist(), strict=True)
        return Prefixes(Vocabulary.of(key if word and key else _NOT_A_WORD for key, word in rows))

    def starting(self, prefix: str) -> tuple[int, int]:
        """The part of `prefixes.order` that holds the words with this folded beginning."""
        if prefix and not prefix.startswith(_NOT_A_WORD):
            return self.prefixes.range(prefix)
        low = self.prefixes.range(_NOT_A_WORD)[1]
        return low, low if prefix else len(self.keys)

    def nearly_starting(self, prefix: str) -> Array:
        """The ids of the words that would begin with `prefix` but for one slip. They may repeat."""
        ranges, order = map(self.starting, self._mendings(prefix)), self.prefixes.order
        return np.concatenate([order[:0], *(order[low:high] for low, high in ranges if low < high)])

    def _mendings(self, typed: str) -> Iterator[str]:
        for at in range(len(typed)):
            before, after = typed[:at], typed[at + 1 :]
            yield before + after
            yield before + after[:1] + typed[at] + after[1:]
            letters = self.prefixes.next_characters(before) if after else []
            for letter in letters:
                yield before + letter + after
                yield before + letter + typed[at:]
            if typed[at] not in letters:
                return


def is_one_slip(typed: str, key: str) -> bool:
    """Whether `key` begins with `typed` once a letter is added, dropped, changed or swapped."""
    at = 0
    while at < len(typed) and typed[at] == key[at : at + 1]:
        at += 1
    rest, meant = typed[at:], key[at:]
    swapped = rest[1:2] + rest[:1] + rest[2:]
    return meant.startswith((rest[1:], swapped)) or meant[1:].startswith((rest[1:], rest))
