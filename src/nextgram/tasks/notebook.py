"""`Notebook`: what one person has written, beside a model that stays as it is.

The sentences are the record; a `Memory` counts their words, in any letter case.
"""

import sys
from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby, islice

import numpy as np

from nextgram import storage
from nextgram.arrays import Array
from nextgram.files import PathLike
from nextgram.model.model import Model
from nextgram.tasks.cache_lm import FIRST_WEIGHTS, Memory, appraise
from nextgram.tasks.words import check_text
from nextgram.text.casefold import key_of
from nextgram.text.vocabulary import EOS, MARKERS, UNK, Vocabulary

KIND = "memory"
MAX_TOKENS = 100_000
"""Beyond this many, the oldest quarter is forgotten."""
_LONGEST_TOKEN = 100
_LONGEST_SENTENCE = 1000
# A person's words differ from a model's for good, which calls for more trust in the long count.
_WEIGHTS = FIRST_WEIGHTS.copy()
_WEIGHTS[:3, 0] = -4.5, -5.3, -3.3


class Notebook:
    def __init__(self, model: Model, path: PathLike | None = None) -> None:
        """Empty, or with what `save` wrote to `path`."""
        self._model = model
        self._start_again(_read(path) if path is not None else [])

    def _start_again(self, sentences: list[list[str]]) -> None:
        self.sentences: list[list[str]] = []
        self.keys = list(MARKERS)
        """The words by number, as `key_of` spells them."""
        self.numbers: dict[str, int] = {}
        self.ids = list(range(len(MARKERS)))
        """By number, the model's id for the word, or `UNK`."""
        self.spellings: dict[str, str] = {}
        """How each word was last written, not counting the capital that begins a sentence."""
        self.words: list[str] = []
        """The keys without those of punctuation, sorted."""
        self._tokens = 0
        for name in ("_memory", "_sorted_numbers"):
            vars(self).pop(name, None)
        self._add(sentences)

    @cached_property
    def _memory(self) -> Memory:
        return Memory(MAX_TOKENS + len(MARKERS), _WEIGHTS)

    @cached_property
    def _sorted_numbers(self) -> Array:
        return np.fromiter(map(self.numbers.__getitem__, self.words), np.int64)

    def learn(self, text: str) -> None:
        check_text(text, None)
        self._add(self._model.rules.tokens(text))

    def forget(self, word: str | None = None) -> None:
        """Forget one word, or with none given, everything."""
        if word is None:
            return self._start_again([])
        check_text(word)
        keys = set(map(key_of, self._model.rules.tokenizer.split(word)))
        kept = ([token for token in one if key_of(token) not in keys] for one in self.sentences)
        return self._start_again(list(filter(None, kept)))

    def save(self, path: PathLike) -> None:
        tokens = Vocabulary.of(token for one in self.sentences for token in (*one, ""))
        storage.save(path, KIND, {}, {"tokens": np.frombuffer(tokens.to_bytes(), np.uint8)})

    def starting(self, prefix: str) -> Array:
        """The numbers of the words, punctuation apart, whose keys begin with `prefix`."""
        low = bisect_left(self.words, prefix)
        return self._sorted_numbers[low : bisect_left(self.words, prefix + "\U0010ffff", low)]

    def counts(self) -> Array:
        """How often each word was used, by number."""
        return self._memory.counts(len(self.keys)) if self.sentences else np.zeros(len(self.keys))

    def places(self, key: str) -> list[tuple[list[str], int]]:
        """The latest sentences that have a word, each with the word's position."""
        found = (
            (sentence, at)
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
        return self._memory.expect(self._numbered(tokens), unsureness, len(self.keys))

    def probabilities(self, sentence: Sequence[str]) -> Array:
        """Of each token and the end, in the mixture. Nothing is learned."""
        numbers, appraisals = self._numbered([*sentence, ""]), self._appraise([*sentence, ""])
        if not self.sentences:
            return appraisals[:, 0]
        return self._memory.observe(numbers, appraisals, learn=False)

    def _add(self, sentences: list[list[str]]) -> None:
        sentences = [
            [
                sys.intern(token)
                for token in one[at : at + _LONGEST_SENTENCE]
                if len(token) <= _LONGEST_TOKEN
            ]
            for one in sentences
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
            self._memory.observe(self._numbered(tokens), self._appraise(tokens))

    def _note_words(self, sentence: list[str]) -> None:
        first = True
        for token in sentence:
            key, is_word = key_of(token), any(map(str.isalnum, token))
            if key not in self.numbers:
                self.numbers[key] = len(self.keys)
                self.keys.append(key)
                self.ids.append(self._model.lexicon.forms.first_ids.get(key, UNK))
                if is_word or not self._model.rules.tokenizer.pairs:
                    insort(self.words, key)
                    vars(self).pop("_sorted_numbers", None)
            if not first or not (key in self.spellings or self.ids[self.numbers[key]]):
                self.spellings[key] = token
            first = first and not is_word

    def _numbered(self, tokens: Iterable[str]) -> Array:
        """An empty token ends a sentence."""
        numbers = (self.numbers.get(key_of(token), UNK) if token else EOS for token in tokens)
        return np.fromiter(numbers, np.int32)

    def _appraise(self, tokens: list[str]) -> Array:
        model, chain = self._model, self._model._chain
        ids = (
            (model.vocabulary.id(token) or chain.lexicon.forms.first_ids.get(key_of(token), UNK))
            if token
            else EOS
            for token in tokens
        )
        start = chain.fresh.history
        return appraise(model.lookup, start, np.fromiter(ids, np.int32), start)


def _latest(sentences: list[list[str]], tokens: int) -> list[list[str]]:
    sizes = np.cumsum([len(one) + 1 for one in reversed(sentences)])
    return sentences[len(sentences) - int(np.searchsorted(sizes, tokens)) :]


def _read(path: PathLike) -> list[list[str]]:
    _, arrays = storage.load(path, KIND)
    with storage.checking(path):
        tokens = arrays["tokens"].tobytes().decode().split("\0")
    return [list(sentence) for filled, sentence in groupby(tokens, bool) if filled]
