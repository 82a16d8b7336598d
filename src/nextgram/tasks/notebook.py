"""`Notebook`: what one person has written, beside a model that stays as it is.

The sentences are the record; a `CacheModel` counts their words, in any letter case.
"""

import os
import sys
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path

import numpy as np
import regex

from nextgram import storage
from nextgram.arrays import Array
from nextgram.errors import file_errors
from nextgram.files import PathLike, check_output, descriptor_of
from nextgram.model.model import Model
from nextgram.tasks.cache_lm import CacheModel, appraise
from nextgram.tasks.words import check_text
from nextgram.text.casefold import key_of, loose
from nextgram.text.rules import TextRules
from nextgram.text.vocabulary import BOS, EOS, MARKERS, UNK, Vocabulary

KIND = "memory"
MAX_TOKENS = 100_000
"""Beyond this many, the oldest quarter is forgotten."""
_LONGEST_TOKEN = 100
_LONGEST_SENTENCE = 1000
WEIGHTS = np.array([
    [-4.86, 0.0, 0.62, 0.0, 0.0],
    [-3.89, 0.0, 2.11, 0.0, 0.0],
    [-2.61, 0.0, 0.31, 0.0, 0.0],
    [-3.13, 0.5, 1.3, -0.11, 2.27],
    [-2.06, 0.7, 0.9, -0.17, 2.17],
    [-1.74, -0.33, 1.47, -1.43, 1.42],
])  # fmt: skip
"""The cache model's first weights, for a typist; from `benchmarks/quality/keystrokes.py --fit`."""
# People expect a phrase back after typing it once. Trusting it more than fitted costs no keys.
WEIGHTS[-1, 0] += 1.5


Sentence = tuple[str, ...]


class Notebook:
    def __init__(
        self, model: Model, path: PathLike | None = None, weights: Array = WEIGHTS
    ) -> None:
        """Empty, or with what `save` wrote to `path`."""
        self._model, self._weights = model, weights
        self.rules = (
            TextRules(split=model.rules.split) if model.rules.tokenizer.truecases else model.rules
        )
        """The model's, but they leave "Mark" as it was written even if the model says "mark"."""
        self._forgotten: list[str | None] = []
        self._saved: dict[str, tuple[list[Sentence], int]] = {}
        """For each file, what it held when last seen, and how many words were forgotten by then."""
        self._start_again([] if path is None else _read(path))
        if path is not None:
            self._saved[os.path.realpath(path)] = self.sentences.copy(), 0

    def _start_again(self, sentences: list[Sentence]) -> None:
        self.sentences: list[Sentence] = []
        self.keys = list(MARKERS)
        """The words by number, as `key_of` spells them."""
        self.numbers: dict[str, int] = {}
        self.entries = list(range(len(MARKERS)))
        """By number, the word's entry in the model's lexicon, or 0."""
        self.numbers_of_entries: dict[int, int] = {}
        self.spellings: dict[str, str] = {}
        """How each word was last written, not counting capitals that it owes to its sentence."""
        self.words: list[tuple[str, int]] = []
        """The `loose` keys, without those of punctuation, sorted; each with its number."""
        self._tokens = 0
        for name in ("memory", "_sorted_numbers"):
            vars(self).pop(name, None)
        self._add(sentences)

    @cached_property
    def memory(self) -> CacheModel:
        return CacheModel(MAX_TOKENS + len(MARKERS), self._weights)

    @cached_property
    def _sorted_numbers(self) -> Array:
        return np.array([number for _, number in self.words], np.int64)

    def learn(self, text: str) -> None:
        check_text(text, None)
        self._add(self.rules.tokens(text))

    def forget(self, word: str | None = None) -> None:
        """Forget a word, and those that have it as a part; or with none given, everything."""
        if word is not None:
            check_text(word)
        self._forgotten.append(word)
        self._start_again(self._without(word, self.sentences))

    def save(self, path: PathLike) -> None:
        """Merge with the file, so that two programs can share it. Only its owner may read it."""
        check_output(path, KIND)
        if descriptor_of(path) is not None or (os.path.exists(path) and not os.path.isfile(path)):
            return self._write(path)
        from filelock import FileLock  # It brings asyncio, which is slow to import.

        target = Path(os.path.realpath(path))
        with file_errors("write", path), FileLock(target.with_name(f".{target.name[:200]}.lock")):
            if target.exists():
                self._merge(_read(path), *self._saved.get(str(target), (None, 0)))
            target.touch(0o600)
            target.chmod(0o600)  # Its replacement takes this mode before it is filled.
            self._write(path)
        self._saved[str(target)] = self.sentences.copy(), len(self._forgotten)
        return None

    def _merge(self, theirs: list[Sentence], before: list[Sentence] | None, forgotten: int) -> None:
        """Do to this notebook what others did to the file since it held `before`."""
        added = _difference(theirs, self.sentences if before is None else before)
        for word in self._forgotten[forgotten:]:
            added = self._without(word, added)
        if removed := _difference(before or [], theirs):
            self._start_again(_difference(self.sentences, removed))
        self._add(added)

    def _write(self, path: PathLike) -> None:
        tokens = Vocabulary.of(token for one in self.sentences for token in (*one, ""))
        storage.save(path, KIND, {}, {"tokens": np.frombuffer(tokens.to_bytes(), np.uint8)})

    def _without(self, word: str | None, sentences: list[Sentence]) -> list[Sentence]:
        if word is None:
            return []
        keys = list(map(key_of, self.rules.tokenizer.split(word)))
        keys = [key for key in keys if any(map(str.isalnum, key))] or keys
        tokens = {token for sentence in sentences for token in sentence}
        gone = {token for token in tokens for key in keys if _has_part(key_of(token), key)}
        kept = (tuple(token for token in one if token not in gone) for one in sentences)
        return list(filter(None, kept))

    def starting(self, prefix: str) -> Array:
        """The numbers of the words, punctuation apart, whose `loose` keys begin with `prefix`."""
        low = bisect_left(self.words, (prefix,))
        return self._sorted_numbers[low : bisect_left(self.words, (prefix + "\U0010ffff",), low)]

    def counts(self) -> Array:
        """How often each word was used, by number."""
        return self.memory.counts(len(self.keys)) if self.sentences else np.zeros(len(self.keys))

    def places(self, key: str) -> list[tuple[list[str], int]]:
        """The latest sentences that have a word, each with the word's position."""
        found = (
            (list(sentence), at)
            for sentence in reversed(self.sentences)
            for at, token in enumerate(sentence)
            if key_of(token) == key
        )
        return list(islice(found, 20))

    def expect(self, tokens: Sequence[str], history: Array) -> tuple[float, Array]:
        """The model's share in the next word, and the probability to add for each word by number.

        `tokens` end the sentence so far, and `history` is the same in the model's ids.
        """
        if not self.sentences:
            return 1.0, np.zeros(len(self.keys))
        unsureness = appraise(self._model.lookup, history, history[:1], history)[:, 1].sum()
        return self.memory.expect(self._numbered(tokens), unsureness, len(self.keys))

    def probabilities(self, sentence: Sequence[str]) -> Array:
        """Of each token and the end, in the mixture. Nothing is learned."""
        numbers, appraisals = self._numbered([*sentence, ""]), self._appraise([*sentence, ""])
        if not self.sentences:
            return appraisals[:, 0]
        return self.memory.observe(numbers, appraisals, learn=False)

    def _add(self, given: Iterable[Sequence[str]]) -> None:
        sentences = [
            tuple(
                sys.intern(token)
                for token in one[at : at + _LONGEST_SENTENCE]
                if len(token) <= _LONGEST_TOKEN
            )
            for one in given
            for at in range(0, len(one), _LONGEST_SENTENCE)
        ]
        tokens = [token for one in sentences if one for token in (*one, "")]
        if self._tokens + len(tokens) > MAX_TOKENS:
            self._start_again(_latest(self.sentences + sentences, MAX_TOKENS * 3 // 4))
        elif tokens:
            for sentence in filter(None, sentences):
                self._note_words(sentence)
                self.sentences.append(sentence)
            self._tokens += len(tokens)
            self.memory.observe(self._numbered(tokens), self._appraise(tokens))

    def _note_words(self, sentence: Sentence) -> None:
        first, shouted = True, "".join(sentence).isupper()
        for token in sentence:
            key, is_word = key_of(token), any(map(str.isalnum, token))
            if key not in self.numbers:
                number = self.numbers[key] = len(self.keys)
                self.keys.append(key)
                self.entries.append(self._model.lexicon.forms.entry(key))
                self.numbers_of_entries[self.entries[-1]] = number
                if is_word or not self.rules.tokenizer.pairs:
                    insort(self.words, (loose(key), number))
                    vars(self).pop("_sorted_numbers", None)
            if not (first or shouted) or not (
                key in self.spellings or self.entries[self.numbers[key]]
            ):
                self.spellings[key] = token
            first = first and not is_word

    def _numbered(self, tokens: Iterable[str]) -> Array:
        """An empty token ends a sentence."""
        numbers = (self.numbers.get(key_of(token), UNK) if token else EOS for token in tokens)
        return np.fromiter(numbers, np.int32)

    def _appraise(self, tokens: list[str]) -> Array:
        model, firsts = self._model, self._model.lexicon.forms.firsts
        ids = (
            (model.vocabulary.id(token) or firsts[model.lexicon.forms.entry(key_of(token))])
            if token
            else EOS
            for token in tokens
        )
        start = np.array([BOS] * model.boundaries, np.int32)
        return appraise(model.lookup, start, np.fromiter(ids, np.int32), start)


def _latest(sentences: list[Sentence], tokens: int) -> list[Sentence]:
    sizes = np.cumsum([len(one) + 1 for one in reversed(sentences)])
    return sentences[len(sentences) - int(np.searchsorted(sizes, tokens)) :]


def _difference(sentences: list[Sentence], others: list[Sentence]) -> list[Sentence]:
    """As multisets, in order."""
    left = Counter(others)
    kept = []
    for sentence in sentences:
        left[sentence] -= 1
        if left[sentence] < 0:
            kept.append(sentence)
    return kept


def _has_part(key: str, part: str) -> bool:
    """
    >>> [_has_part(key, "ann") for key in ("ann", "ann's", "ann-77", "ann77", "#ann", "anna")]
    [True, True, True, True, True, False]
    """
    if part not in key or not any(map(str.isalnum, part)):
        return part == key
    before, after = (r"\d" if end.isdigit() else r"[\p{L}\p{M}]" for end in (part[0], part[-1]))
    return bool(regex.search(f"(?<!{before}){regex.escape(part)}(?!{after})", key))


def _read(path: PathLike) -> list[Sentence]:
    if os.path.isfile(path) and not os.path.getsize(path):
        return []
    _, arrays = storage.load(path, KIND)
    with storage.checking(path):
        tokens = arrays["tokens"].tobytes().decode().split("\0")
    return [tuple(sentence) for filled, sentence in groupby(tokens, bool) if filled]
