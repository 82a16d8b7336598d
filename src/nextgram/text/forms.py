"""A vocabulary as a person would type it: in any letter case, without accents, with a slip."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial

import numpy as np
import regex

from nextgram.arrays import Array
from nextgram.model_cache import Keep
from nextgram.text.casefold import ELISION, MARK, keys_of, loose
from nextgram.text.prefixes import Prefixes
from nextgram.text.vocabulary import MARKERS, Interner, Vocabulary

_MARKS = regex.compile(rf"(?V1){MARK}+")
_NOT_A_WORD = "\x01"  # Stands for the keys of punctuation, so that they sort apart from words.
_ELISIONS = 12
CAPITAL, NAME, ODD = 1, 2, 4
"""How a token looks: it has a capital; it begins with one and goes on; it has more than letters."""


class Forms:
    """A vocabulary by `key_of`. Tokens that share a key are the forms of one word, an *entry*."""

    def __init__(self, arrays: Mapping[str, Array], is_word: Array, keep: Keep) -> None:
        """`keep` is `ModelLexicon.kept`."""
        self.words = Vocabulary.from_bytes(arrays["words"].tobytes())
        """Each entry's key: the markers, then in the order of their first forms."""
        self.words.keep_slots(partial(keep, "folded-slots"))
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
        keys = keys_of(vocabulary.to_bytes().decode())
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

    def containing(self, key: str) -> list[int]:
        """`ids`, and the tokens that have the word as a part: "king's", "sea-king"."""
        text, starts = self._text, self.words.spans[:, 0]
        found = regex.finditer(regex.escape(key.encode()), text) if key else ()
        entries = np.unique(starts.searchsorted([one.start() for one in found], "right") - 1)
        keys = (one for one in map(self.words.__getitem__, entries.tolist()) if one != key)
        compounds = (one for one in keys if not one.isalnum() and key in _MARKS.split(one))
        return [id for one in (key, *compounds) for id in self.ids(one)]

    @cached_property
    def _text(self) -> bytes:
        return self.words.text.tobytes()

    @cached_property
    def elisions(self) -> list[str]:
        """The commonest that begin its words."""

        def build() -> dict[str, Array]:
            found = (ELISION.match(key) for key in self.words if "'" in key)
            heads = Counter(one[0] for one in found if one).most_common(_ELISIONS)
            return {
                "": np.frombuffer(Vocabulary.of(head for head, _ in heads).to_bytes(), np.uint8)
            }

        return Vocabulary.from_bytes(self._keep("elisions", build)[""].tobytes()).tokens

    @cached_property
    def prefixes(self) -> Prefixes:
        """Of the ids, by their keys."""
        return Prefixes(self._keep("folded-prefixes", lambda: self._sorted(str)))

    @cached_property
    def loose_prefixes(self) -> Prefixes:
        """The same, by `loose` keys."""
        return Prefixes(self._keep("loose-prefixes", lambda: self._sorted(loose)))

    def _sorted(self, spell: Callable[[str], str]) -> dict[str, Array]:
        keys = spell(self.words.to_bytes(self.entry_of).decode()).split("\0")[:-1]
        keys[: len(MARKERS)] = [""] * len(MARKERS)
        rows = zip(keys, self._is_word.tolist(), strict=True)
        return Prefixes.arrays(Vocabulary.of(k if word and k else _NOT_A_WORD for k, word in rows))

    @staticmethod
    def starting(prefixes: Prefixes, prefix: str) -> tuple[int, int]:
        """The part of `prefixes.order` that holds the words, and no marks, that begin so."""
        if prefix and not prefix.startswith(_NOT_A_WORD):
            return prefixes.range(prefix)
        low = prefixes.range(_NOT_A_WORD)[1]
        return low, low if prefix else len(prefixes.order)

    def nearly_starting(self, prefix: str) -> Array:
        """The ids of the words that would begin with a `loose` prefix but for one slip.

        They may repeat.
        """
        prefixes = self.loose_prefixes
        ranges, order = (
            (self.starting(prefixes, one) for one in self._mendings(prefix)),
            prefixes.order,
        )
        return np.concatenate([order[:0], *(order[low:high] for low, high in ranges if low < high)])

    def _mendings(self, typed: str) -> Iterator[str]:
        for at in range(len(typed)):
            before, after = typed[:at], typed[at + 1 :]
            yield before + after
            yield before + after[:1] + typed[at] + after[1:]
            letters = self.loose_prefixes.next_characters(before) if after else []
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
