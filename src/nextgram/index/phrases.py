"""A phrase as the user typed it → the places where it occurs."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError
from nextgram.index.collection import Collection
from nextgram.index.suffix_array import ABSENT, SuffixArray
from nextgram.sources.documents import from_strings
from nextgram.text.characters import CLASSES, STOPS, UNSPACED
from nextgram.text.vocabulary import EOS, MARKERS, UNK

Phrase: TypeAlias = str | Sequence[str]
WILDCARD = "*"
_MAY_END_SENTENCE = re.compile(f"[{STOPS}\r\n]")
_FEW_IDS = 64  # With more, one pass over the corpus beats gathering each id's range.


class Matches(NamedTuple):
    """Occurrences that are `length` tokens long, in the order of the text."""

    positions: Array
    length: int


class Phrases:
    def __init__(self, collection: Collection, suffixes: SuffixArray) -> None:
        self.collection, self.suffixes = collection, suffixes
        self._tokenizer = collection.rules.tokenizer
        # Subword tokenizers spell a word one way at a sentence's start, and another after a space.
        self._marks_spaces = self._tokenizer.name.startswith(("hf:", "sp:"))

    def readings(self, phrase: Phrase) -> list[list[str]]:
        """The ways in which a phrase can stand among the tokens; first, as a text of its own."""
        if isinstance(phrase, str):
            readings = self._with_and_without_ends(phrase)
            if self._marks_spaces and readings[0]:
                lead = len(self._tokenizer.split("a"))
                later = [one[lead:] for one in self._with_and_without_ends("a " + phrase.lstrip())]
                readings += [one for one in later if one not in readings]
            return readings
        if not isinstance(phrase, Sequence) or isinstance(phrase, bytes):
            raise InputTypeError(
                f"a phrase must be a string or a list of tokens, not {phrase!r:.40}"
            )
        vocabulary, fold = self.collection.vocabulary, self._tokenizer.fold
        return [[token if token in vocabulary else fold(token) for token in map(str, phrase)]]

    def _with_and_without_ends(self, phrase: str) -> list[list[str]]:
        """A stop inside the phrase may or may not have ended a sentence in the corpus."""
        if not _MAY_END_SENTENCE.search(phrase):
            return [self._tokenizer.split(phrase)]
        sentences = self.collection.rules.tokens(phrase)
        if len(sentences) < 2:
            return sentences or [[]]
        across = [token for one in sentences for token in (*one, MARKERS[EOS])][:-1]
        return [across, self._tokenizer.split(phrase)]

    def ids(self, tokens: list[str]) -> Array:
        ids = self.collection.vocabulary.ids(tokens)
        if UNK in ids:
            pairs = zip(ids, tokens, strict=True)
            ids = [id if id or token == MARKERS[UNK] else ABSENT for id, token in pairs]
        return np.array(ids, np.int32)

    def count(self, phrase: Phrase) -> int:
        ranges = [self.suffixes.range(self.ids(one)) for one in self.readings(phrase) if one]
        return sum(high - low for low, high in ranges)

    def count_many(self, phrases: Sequence[str]) -> Array:
        """The phrases are read in bulk, as the documents of a collection of their own."""
        if self._marks_spaces:
            return np.array(list(map(self.count, phrases)), np.int64)
        asked = Collection.read(from_strings(phrases, size=1 << 18), self.collection.rules)
        own_ids = self.collection.vocabulary.find(asked.vocabulary)
        own_ids[1:][own_ids[1:] == UNK] = ABSENT
        filled = np.flatnonzero(np.diff(asked.starts))
        spans = np.column_stack([asked.starts[filled] + 1, asked.starts[filled + 1] - 1])
        counts = np.zeros(len(phrases), np.int64)
        counts[filled] = np.diff(self.suffixes.ranges(own_ids[asked.ids], spans))[:, 0]
        sentences = np.diff(np.flatnonzero(asked.ids == EOS).searchsorted(asked.starts))
        for row in np.flatnonzero(sentences > 1).tolist():
            counts[row] = self.count(phrases[row])
        return counts

    def find(self, phrase: Phrase, ignore_case: bool, wildcards: bool) -> list[Matches]:
        """The occurrences of each reading."""
        readings = self.readings(phrase)
        if not readings[0]:
            raise InputError(f"the phrase {phrase!r} has no tokens")
        if wildcards and any(WILDCARD in token for token in readings[0]):
            readings = [self._with_wildcards(phrase)] if isinstance(phrase, str) else readings
        elif not ignore_case:
            found = ((self.suffixes.positions(self.ids(one)), len(one)) for one in readings)
            return [Matches(np.sort(positions), length) for positions, length in found]
        patterns = (
            [self.choices(token, ignore_case, wildcards) for token in one] for one in readings
        )
        return [Matches(self.positions(pattern), len(pattern)) for pattern in patterns]

    def _with_wildcards(self, phrase: str) -> list[str]:
        """The tokens, with a `*` that is written onto a word kept as part of it."""
        if self._tokenizer.name != "words":
            return self._tokenizer.split(phrase)
        tokens: list[str] = []
        end = -1
        for text, start, stop in self._tokenizer.locate(phrase):
            pair = tokens[-1][-1] + text[0] if start == end else ""
            other = pair.replace(WILDCARD, "", 1)
            if (
                len(other) == 1
                and other.isalnum()
                and not CLASSES[min(ord(other), 0xFFFF)] & UNSPACED
            ):
                tokens[-1] += text
            else:
                tokens.append(text)
            end = stop
        return tokens

    def choices(self, token: str, ignore_case: bool, wildcards: bool = False) -> Array:
        """The ids that can stand where `token` does."""
        collection = self.collection
        if wildcards and WILDCARD in token:
            words = np.flatnonzero(collection.is_word)
            if token == WILDCARD:
                return words
            *parts, last = map(re.escape, token.split(WILDCARD))
            # Atomic groups, so that many stars cannot make the search backtrack without end.
            pattern = parts[0] + "".join(f"(?>.*?{part})" for part in parts[1:]) + ".*" + last
            fits = re.compile(pattern, re.IGNORECASE if ignore_case else 0).fullmatch
            tokens = collection.vocabulary.tokens
            return np.array([id for id in words.tolist() if fits(tokens[id])], np.int64)
        if ignore_case:
            lowered, lowered_ids = collection.lowered
            id = lowered.id(token.lower()) if token.lower() in lowered else ABSENT
            return np.flatnonzero(lowered_ids == id)
        ids = self.ids([token])
        return ids[:0] if ids[0] == ABSENT else ids

    def positions(self, pattern: list[Array]) -> Array:
        """Where the tokens are among these choices in turn. It starts from the rarest."""
        ids, bounds = self.collection.ids, self.suffixes.bounds
        sizes = [int((bounds[choices + 1] - bounds[choices]).sum()) for choices in pattern]
        rarest, *others = np.argsort(sizes).tolist()
        if len(pattern[rarest]) > _FEW_IDS:
            found = np.flatnonzero(self._mask(pattern[rarest])[ids]).astype(np.int32)
        else:
            ranges = (self.suffixes.suffixes[bounds[id] : bounds[id + 1]] for id in pattern[rarest])
            found = np.sort(np.concatenate([np.empty(0, np.int32), *ranges]))
        found -= rarest
        found = found[(found >= 0) & (found <= len(ids) - len(pattern))]
        for step in others:
            found = found[self._mask(pattern[step])[ids[found + step]]]
        return found

    def _mask(self, choices: Array) -> Array:
        mask = np.zeros(len(self.collection.vocabulary), bool)
        mask[choices] = True
        return mask
