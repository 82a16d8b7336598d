"""A part-of-speech tagger: a trigram model of tags, with the tags that each word has had."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError
from nextgram.model.train import train
from nextgram.storage import Arrays, expect
from nextgram.tasks.proofreading.tagged import Tagged
from nextgram.tasks.proofreading.viterbi import MOST_TAGS, OPTION, best_tags
from nextgram.text.vocabulary import BOS, EOS, MARKERS, Vocabulary
from nextgram.trie.packed import PackedTrie

_RARE = 10  # Unknown words are taken to be like those seen no more often.
_LONGEST_ENDING = 8
_SHORTER_ENDING = 8.0  # How many words an ending's own ending is worth.
_UNSEEN_USES = 0.3  # What the tags of a rare word's ending count beside its own.
_LEAST_SHARE = 1e-3
_LONGEST_CACHE = 200_000
_QUOTES = ["``", "''"]  # As many tagged corpora write them.


class Tagger:
    """A hidden Markov model. An unknown word is judged by its ending and its capital."""

    def __init__(self, tags: Vocabulary, table: PackedTrie, words: Vocabulary, uses: Array) -> None:
        """`uses` has a row of a word, a tag and a count for each pair that was seen, sorted."""
        self._tags, self._table, self._words, self._uses = tags, table, words, uses
        self._starts = np.searchsorted(uses[:, 0], np.arange(len(words) + 1))
        totals = np.bincount(uses[:, 1], uses[:, 2], len(tags)) + 1e-3
        totals[EOS] = totals.sum() / 20
        self._log10s = np.log10(totals / totals.sum())
        self._options: dict[str, bytes] = {}
        self._markers = {
            MARKERS[id]: self._as_options(np.eye(1, len(tags), id)[0]) for id in (BOS, EOS)
        }

    @classmethod
    def train(cls, sentences: Iterable[Tagged]) -> "Tagger":
        """From sentences of (word, tag) pairs, such as `read_tagged` gives."""
        sentences = [list(sentence) for sentence in sentences]
        pairs = [pair for sentence in sentences for pair in sentence]
        if not pairs or any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
            raise InputError("a tagger learns from sentences that are lists of (word, tag) pairs")
        model = train(sequences=[[tag for _, tag in one] for one in sentences], order=3)
        ids = {marker: id for id, marker in enumerate(MARKERS)}
        words = np.array([ids.setdefault(word, len(ids)) for word, _ in pairs])
        size = len(model.vocabulary)
        cells = words * size + model.vocabulary.ids(tag for _, tag in pairs)
        seen, counts = np.unique(cells, return_counts=True)
        uses = np.column_stack([*np.divmod(seen, size), counts]).astype(np.int64)
        return cls(model.vocabulary, model._contents.trie, Vocabulary.of(ids), uses)

    def tag(self, words: Sequence[str]) -> list[str]:
        """The likeliest tag for each word of a sentence."""
        if isinstance(words, str):
            raise InputTypeError("tag takes a list of words; nextgram.tokenize makes one")
        tags, _ = self._decode([[MARKERS[BOS], *words, MARKERS[EOS]]])
        return [self._tags.tokens[tag] for tag in tags[1:-1].tolist()]

    def accuracy(self, sentences: Iterable[Tagged]) -> float:
        """The share of the words that get the tag that they have in these sentences."""
        hits = [
            tag == guess
            for one in sentences
            for (_, tag), guess in zip(one, self.tag([word for word, _ in one]), strict=True)
        ]
        return sum(hits) / max(len(hits), 1)

    def fits(self, runs: Sequence[Sequence[str]]) -> Array:
        """For each run of words, log10 of how much likelier their best tags make them than chance.

        A run may begin with `<s>` and end with `</s>`.
        """
        return self._decode(runs)[1]

    def _decode(self, runs: Sequence[Sequence[str]]) -> tuple[Array, Array]:
        options = [
            self._options_of(word, at == 1 and run[0] == MARKERS[BOS])
            for run in runs
            for at, word in enumerate(run)
        ]
        ends = np.cumsum(list(map(len, runs)))
        packed = np.frombuffer(b"".join(options), OPTION).reshape(-1, MOST_TAGS)
        return best_tags(self._table.levels, packed, ends)

    def _options_of(self, word: str, is_first: bool) -> bytes:
        key = "\0" + word if is_first else word
        options = self._markers.get(word) or self._options.get(key)
        if options is None:
            if len(self._options) > _LONGEST_CACHE:
                self._options.clear()
            options = self._options[key] = self._as_options(self._weights(word, is_first))
        return options

    def _weights(self, word: str, is_first: bool) -> Array:
        """For each tag, a number in proportion to its chance of being this word's."""
        counts = self._counts([word, *[word.lower()] * is_first, *_QUOTES * (word == '"')])
        if not counts.any():
            small = self._counts([word.lower()])
            return self._by_ending(word) + small / max(small.sum(), 1)
        return counts + _UNSEEN_USES * self._by_ending(word) if counts.sum() <= _RARE else counts

    def _counts(self, spellings: list[str]) -> Array:
        counts = np.zeros(len(self._tags))
        for id in set(self._words.ids(spellings)):
            uses = self._uses[self._starts[id] : self._starts[id + 1]]
            counts[uses[:, 1]] += uses[:, 2]
        return counts

    def _by_ending(self, word: str) -> Array:
        """The shares of the tags among rare words that end alike; longer endings weigh more."""
        keys, tags = self._rare
        shares: Array = 10**self._log10s
        key = _backwards(word)
        shares[: len(MARKERS)] = 0
        for length in range(1, min(len(key), _LONGEST_ENDING) + 1):
            first, last = (bisect_left(keys, key[:length] + end) for end in ("", "\U0010ffff"))
            if first == last:
                break
            counts = np.bincount(tags[first:last], minlength=len(shares))
            shares = (counts + _SHORTER_ENDING * shares) / (last - first + _SHORTER_ENDING)
        return shares

    @cached_property
    def _rare(self) -> tuple[list[str], Array]:
        totals = np.bincount(self._uses[:, 0], self._uses[:, 2])
        uses = self._uses[totals[self._uses[:, 0]] <= _RARE]
        keys = [_backwards(self._words.tokens[id]) for id in uses[:, 0].tolist()]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        return [keys[at] for at in order], uses[order, 1]

    def _as_options(self, weights: Array) -> bytes:
        """The likeliest tags, each with log10 of P(word | tag) / P(word)."""
        tags = (-weights).argsort(kind="stable")[:MOST_TAGS]
        tags = tags[weights[tags] > _LEAST_SHARE * weights[tags[0]]]
        options = np.zeros(MOST_TAGS, OPTION)
        options["tag"][: len(tags)] = tags
        options["log10"][: len(tags)] = np.log10(weights[tags] / weights.sum()) - self._log10s[tags]
        return options.tobytes()

    def to_file(self) -> tuple[dict[str, Any], Arrays]:
        table = self._table
        lists = {"tags": self._tags.to_bytes(), "words": self._words.to_bytes()}
        arrays = {name: np.frombuffer(data, np.uint8) for name, data in lists.items()}
        return {"columns": table.shapes}, {**arrays, "uses": self._uses, **table.arrays}

    @classmethod
    def from_file(cls, settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Tagger":
        """Call it under `storage.checking`."""
        tags, words = Vocabulary.from_file(arrays["tags"]), Vocabulary.from_file(arrays["words"])
        table, uses = (
            PackedTrie(settings["columns"], {k: v for k, v in arrays.items() if k[0].isdigit()}),
            arrays["uses"],
        )
        table.check(len(tags))
        expect(table.order == 3, "its tag model is not of trigrams")
        is_shaped = uses.dtype == np.int64 and uses.shape[1:] == (3,) and len(uses)
        is_sound = is_shaped and (uses >= 0).all() and (uses[:, :2] < [len(words), len(tags)]).all()
        expect(is_sound, "its words' tags are misshapen")
        return cls(tags, table, words, uses)


def _backwards(word: str) -> str:
    """The word's kind, then its letters from the last."""
    kind = "A" if word[:1].isupper() else "0" if word[:1].isdigit() else "-" if "-" in word else "a"
    return kind + word[::-1]
