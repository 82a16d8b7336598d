"""Finding tokens by how a person would type them: in any letter case, and with a slip."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

import numpy as np
import regex

from nextgram.arrays import Array
from nextgram.text.characters import UNSPACED_RANGES
from nextgram.text.prefixes import Prefixes
from nextgram.text.unicode import normalize
from nextgram.text.vocabulary import MARKERS, Interner, Vocabulary

_MARK = r"[\p{P}--[#@]]"
_MARKS = regex.compile(rf"(?V1){_MARK}+")
# In tokens that each end in a NUL: the marks at either end, unless there is nothing else.
_OUTER_MARKS = regex.compile(rf"(?V1)(?<![^\0]){_MARK}++(?!\0)|(?<=[^\0{_MARK}]){_MARK}++(?=\0)")
_NOT_A_WORD = "\x01"  # Stands for the keys of punctuation, so that they sort apart from words.
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}']*")
_UNSPACED = regex.compile("[" + "".join(f"{chr(a)}-{chr(b)}" for a, b in UNSPACED_RANGES) + "]")
LONGEST_WORD = 40
CAPITAL, NAME, ODD = 1, 2, 4
"""How a token looks: it has a capital; it begins with one and goes on; it has more than letters."""

Keep = Callable[[str, Callable[[], Mapping[str, Array]]], Mapping[str, Array]]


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


def capitalised(word: str) -> str:
    """As it begins a sentence.

    >>> [capitalised(word) for word in ("don't", "iPhone", "'tis")]
    ["Don't", 'iPhone', "'tis"]
    """
    return word[0].title() + word[1:] if word.islower() else word


def is_spelled(token: str) -> bool:
    """Whether a token is a word of letters, in a script that puts spaces between words."""
    if len(token) > LONGEST_WORD:
        return False
    if token.isascii() and "'" not in token:
        return token.isalpha()
    return bool(_LETTERS.fullmatch(token)) and not _UNSPACED.match(token)


class Forms:
    """A vocabulary by `key_of`. Tokens that share a key are the forms of one word, an *entry*."""

    def __init__(self, arrays: Mapping[str, Array], is_word: Array, keep: Keep) -> None:
        """`keep` is `ModelLexicon.kept`."""
        self.words = Vocabulary.from_bytes(arrays["words"].tobytes())
        """Each entry's key: the markers, then in the order of their first forms."""
        self.entry_of = arrays["entry_of"]
        """For each id."""
        self.firsts = arrays["firsts"]
        """For each entry, its first form, which is its commonest."""
        self.next_ids = arrays["next_ids"]
        """For each id, the next form of the same word, or 0."""
        self.looks = arrays["looks"]
        """For each id: `CAPITAL`, `NAME` and `ODD`."""
        self._is_word, self._keep = is_word, keep

    @staticmethod
    def arrays(vocabulary: Vocabulary) -> dict[str, Array]:
        keys = _OUTER_MARKS.sub("", fold(vocabulary.to_bytes().decode())).split("\0")[:-1]
        keys[: len(MARKERS)] = map(str.upper, MARKERS)  # No key has capitals, so none is a marker.
        interner = Interner(len(keys))
        entry_of = interner.add(Vocabulary.of(keys))
        ids = np.argsort(entry_of, kind="stable").astype(np.int32)
        is_first = np.diff(entry_of[ids], prepend=-1) > 0
        next_ids = np.zeros_like(ids)
        next_ids[ids[:-1]] = ids[1:] * ~is_first[1:]
        return {
            "words": np.frombuffer(interner.vocabulary().to_bytes(), np.uint8),
            "entry_of": entry_of,
            "firsts": ids[is_first],
            "next_ids": next_ids,
            "looks": np.fromiter(map(_look, vocabulary.tokens, keys), np.uint8),
        }

    def entry(self, key: str) -> int:
        """Or 0, for a word that is not known."""
        return self.words.id(key)

    def ids(self, key: str) -> list[int]:
        """The forms of a word, if it has any, from the commonest down."""
        found, id = [], self.firsts.item(self.words.id(key))
        while id:
            found.append(id)
            id = self.next_ids.item(id)
        return found

    def key(self, id: int) -> str:
        """The markers have an empty one."""
        return self.words[self.entry_of[id]] if id >= len(MARKERS) else ""

    @cached_property
    def keys(self) -> list[str]:
        """`key` for every id."""
        keys = self.words.to_bytes(self.entry_of).decode().split("\0")[:-1]
        keys[: len(MARKERS)] = [""] * len(MARKERS)
        return keys

    @cached_property
    def first_ids(self) -> dict[str, int]:
        """For every key, its commonest form. For a few keys, `ids` is quicker."""
        return dict(zip(self.words.tokens[3:], self.firsts[3:].tolist(), strict=True))

    @cached_property
    def heads(self) -> Array:
        """For each id, the commonest form of its word."""
        return self.firsts[self.entry_of]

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
        def build() -> dict[str, Array]:
            rows = zip(self.keys, self._is_word.tolist(), strict=True)
            return Prefixes.arrays(
                Vocabulary.of(k if word and k else _NOT_A_WORD for k, word in rows)
            )

        return Prefixes(self._keep("folded-prefixes", build))

    def starting(self, prefix: str) -> tuple[int, int]:
        """The part of `prefixes.order` that holds the words with this folded beginning."""
        if prefix and not prefix.startswith(_NOT_A_WORD):
            return self.prefixes.range(prefix)
        low = self.prefixes.range(_NOT_A_WORD)[1]
        return low, low if prefix else len(self.entry_of)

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


def _look(token: str, key: str) -> int:
    odd = 0 if key.replace("'", "").isalpha() else ODD
    if token == token.lower():
        return odd
    return CAPITAL | (odd or NAME * (token[0].isupper() and token[1:2].isalpha()))


def is_one_slip(typed: str, key: str) -> bool:
    """Whether `key` begins with `typed` once a letter is added, dropped, changed or swapped."""
    at = 0
    while at < len(typed) and typed[at] == key[at : at + 1]:
        at += 1
    rest, meant = typed[at:], key[at:]
    swapped = rest[1:2] + rest[:1] + rest[2:]
    return meant.startswith((rest[1:], swapped)) or meant[1:].startswith((rest[1:], rest))
