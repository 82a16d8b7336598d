"""A phrase as the user typed it → the places where it occurs.

An exact phrase is one range of the suffix array. A pattern has a choice of ids at each step:
for wildcards, for any letter case, and for the variants of a word.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, flag, tokens_of
from nextgram.index.collection import Collection
from nextgram.index.suffix_array import ABSENT, SuffixArray
from nextgram.index.variants import CLITIC, ELISION, Variants, spelled_out
from nextgram.runtime.cancellation import checkpoint
from nextgram.sources.documents import from_strings
from nextgram.text.casefold import fold
from nextgram.text.characters import CLASSES, STOPS, UNSPACED
from nextgram.text.vocabulary import EOS, MARKERS, UNK

Phrase: TypeAlias = str | Sequence[str]
WILDCARD, BAR = "*", "|"
MAX_ALTERNATIVES = 1000
_MAY_END_SENTENCE = re.compile(f"[{STOPS}\r\n].", re.DOTALL)
_MAY_END_LINE = re.compile("[\r\n]")
_GROUP = re.compile(r"\(([^()|]*\|[^()]*)\)")
_FEW_IDS = 64  # With more, one pass over the corpus beats gathering each id's range.


class Matches(NamedTuple):
    """Occurrences in the order of the text: the first token of each, and how many it has."""

    positions: Array
    lengths: Array


def alternatives(phrase: str) -> list[str]:
    """A bar parts whole phrases, or what is in its brackets.

    >>> alternatives("dear (Watson|Holmes) | the doctor"), alternatives("|")
    (['dear Watson ', ' the doctor', 'dear Holmes '], ['|'])
    """
    if not phrase.replace(BAR, "").strip():
        return [phrase]
    pieces = [one.split(BAR) if i % 2 else [one] for i, one in enumerate(_GROUP.split(phrase))]
    if prod(map(len, pieces)) + phrase.count(BAR) > MAX_ALTERNATIVES:
        raise InputError(f"a phrase can have at most {MAX_ALTERNATIVES:,} alternatives")
    return list(dict.fromkeys(one for row in product(*pieces) for one in "".join(row).split(BAR)))


def is_pattern(phrase: object) -> bool:
    return isinstance(phrase, str) and (WILDCARD in phrase or BAR in phrase)


class Phrases:
    def __init__(self, collection: Collection, suffixes: SuffixArray) -> None:
        self.collection, self.suffixes = collection, suffixes
        self._tokenizer, self._variants = collection.rules.tokenizer, Variants(collection)
        # Subword tokenizers spell a word one way at a sentence's start, and another after a space.
        self._marks_spaces = ":" in self._tokenizer.name
        self._may_end = _MAY_END_LINE if collection.rules.split == "lines" else _MAY_END_SENTENCE

    # Exact phrases

    def readings(self, phrase: Phrase) -> list[list[str]]:
        """The ways in which a phrase can stand among the tokens; first, as a text of its own."""
        if isinstance(phrase, str):
            readings = self._with_and_without_ends(phrase)
            if self._marks_spaces and readings[0]:
                lead = len(self._tokenizer.split("a"))
                later = [one[lead:] for one in self._with_and_without_ends("a " + phrase.lstrip())]
                readings += [one for one in later if one not in readings]
            return readings
        vocabulary, spelled = self.collection.vocabulary, self._tokenizer.fold
        tokens = list(map(str, tokens_of(phrase, "a phrase")))
        if UNK in vocabulary.ids(tokens):
            tokens = [token if token in vocabulary else spelled(token) for token in tokens]
        return [tokens]

    def _with_and_without_ends(self, phrase: str) -> list[list[str]]:
        """A stop inside the phrase may or may not have ended a sentence in the corpus."""
        if not self._may_end.search(phrase):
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
        if type(phrase) is str and not (self._marks_spaces or self._may_end.search(phrase)):
            readings = [self._tokenizer.split(phrase)]  # The usual case, with fewer calls.
        else:
            readings = self.readings(phrase)
        total = 0
        for tokens in readings:
            low, high = self.suffixes.range(self.ids(tokens)) if tokens else (0, 0)
            total += high - low
        return total

    def count_many(self, phrases: Sequence[Phrase]) -> Array:
        """Strings are read in bulk, as the documents of a collection of their own."""
        strings = [phrase for phrase in phrases if isinstance(phrase, str)]
        if self._marks_spaces or len(strings) < len(phrases):
            return np.array(list(map(self.count, phrases)), np.int64)
        asked = Collection.read(from_strings(strings, size=1 << 18), self.collection.rules)
        filled = np.flatnonzero(np.diff(asked.starts))
        spans = np.column_stack([asked.starts[filled] + 1, asked.starts[filled + 1] - 1])
        ids = self.collection.ids_of(asked.vocabulary)[asked.ids]
        counts = np.zeros(len(phrases), np.int64)
        counts[filled] = np.diff(self.suffixes.ranges(ids, spans))[:, 0]
        sentences = np.diff(np.flatnonzero(asked.ids == EOS).searchsorted(asked.starts))
        for row in np.flatnonzero(sentences > 1).tolist():
            counts[row] = self.count(phrases[row])
        return counts

    # Patterns

    def find(
        self, phrase: Phrase, ignore_case: bool, wildcards: bool = True, variants: bool = True
    ) -> Matches:
        """Of the matches that begin at one token, the longest counts. Lists have no variants."""
        ignore_case, is_text = flag("ignore_case", ignore_case), isinstance(phrase, str)
        each: Iterable[Phrase] = [phrase]
        if isinstance(phrase, str) and wildcards:
            each = alternatives(phrase)
        found = [np.empty(0, np.int64)]
        for one in each:
            checkpoint()
            for tokens in self.patterns(one, wildcards):
                if not tokens:
                    what = "has no tokens" if one is phrase else "has an empty alternative"
                    raise InputError(f"the phrase {phrase!r:.80} {what}")
                parts = [0 if is_text and variants else None] * len(tokens)
                if is_text and variants:  # "the king's of" is no case of "the king of".
                    parts[0], parts[-1] = ELISION, CLITIC | ELISION * (len(tokens) == 1)
                steps = zip(tokens, parts, strict=True)
                pattern = [self.choices(token, ignore_case, wildcards, own) for token, own in steps]
                found.append(self.positions(pattern).astype(np.int64) << 32 | len(tokens))
        keys = np.sort(np.concatenate(found), kind="stable")
        keys = keys[np.diff(keys >> 32, append=-1) != 0]
        return Matches((keys >> 32).astype(np.int32), keys.astype(np.int32))

    def patterns(self, phrase: Phrase, wildcards: bool) -> list[list[str]]:
        """`readings`, with a `*` that is written onto a word kept as part of it."""
        if not (wildcards and isinstance(phrase, str) and WILDCARD in phrase):
            return self.readings(phrase)
        if self._marks_spaces or self._tokenizer.name == "phonemes":
            raise InputError(f"* needs words or characters, not {self._tokenizer.name} tokens")
        if self._tokenizer.name != "words":
            return self.readings(phrase)
        tokens: list[str] = []
        end = -1
        for text, start, stop in self._tokenizer.locate(phrase):
            pair = tokens[-1][-1] + text[0] if start == end else ""
            other = pair.replace(WILDCARD, "", 1)
            joins = len(other) == 1 and other.isalnum()
            if joins and not CLASSES[min(ord(other), 0xFFFF)] & UNSPACED:
                tokens[-1] += text
            else:
                tokens.append(text)
            end = stop
        return [tokens]

    def choices(self, token: str, ignore_case: bool, wildcards: bool, parts: int | None) -> Array:
        """The ids that can stand where `token` does.

        `parts` is what a variant may add to the word, of `ELISION` and `CLITIC`; None allows none.
        """
        collection = self.collection
        if wildcards and token == WILDCARD:
            return np.flatnonzero(collection.is_word)
        vocabulary = collection.folded.keys if ignore_case else collection.vocabulary
        table = {} if parts is None else self._variants.table(ignore_case)
        forms = [token] if parts is None else [token, spelled_out(token)]
        forms = list(map(fold, forms)) if ignore_case else forms
        if starred := wildcards and WILDCARD in token:
            ids = [id for id, fits in enumerate(map(_matcher(forms[0]), vocabulary)) if fits]
            words = list(filter(_matcher(forms[-1]), table))
        else:
            ids, words = [vocabulary.id(one) for one in forms if one in vocabulary], forms[-1:]
        if ignore_case:
            ids = np.flatnonzero(np.isin(collection.folded.ids, ids)).tolist()
        ids += [id for word in words for id, own in table.get(word, ()) if not own & ~(parts or 0)]
        found = np.unique(np.array(ids, np.int64))
        return found[collection.is_word[found]] if starred else found

    def positions(self, pattern: list[Array]) -> Array:
        """Where the tokens are among these choices in turn. It starts from the rarest."""
        if all(len(choices) == 1 for choices in pattern):
            return np.sort(self.suffixes.positions(np.concatenate(pattern).astype(np.int32)))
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


def _matcher(token: str) -> Callable[[str], object]:
    """Atomic groups, so that many stars cannot make the search backtrack without end."""
    first, *middle, last = map(re.escape, token.split(WILDCARD))
    return re.compile(f"{first}{''.join(f'(?>.*?{part})' for part in middle)}.*{last}").fullmatch
