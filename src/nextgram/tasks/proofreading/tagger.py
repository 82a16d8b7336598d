"""A part-of-speech tagger: a trigram model of tags, with the tags that each word has had."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import child, score_word
from nextgram.errors import InputError, InputTypeError, items_of
from nextgram.jit import kernel, signed
from nextgram.model.embedded import EmbeddedModel
from nextgram.model.train import train
from nextgram.storage import Arrays, expect
from nextgram.tasks.proofreading.treebank import Tagged
from nextgram.text.vocabulary import BOS, EOS, MARKERS, Vocabulary
from nextgram.trie.search import MISSING

_RARE = 10  # Unknown words are taken to be like those seen no more often.
_LONGEST_ENDING = 8
_SHORTER_ENDING = 8.0  # How many words an ending's own ending is worth.
_UNSEEN_USES = 0.3  # What the tags of a rare word's ending count beside its own.
_LEAST_SHARE = 1e-3
_REMEMBERED_WORDS = 200_000
_MOST_TAGS = 8
_OPTION = np.dtype([("tag", np.int32), ("log10", np.float32)])
"""A tag that a word may have. Tag 0 ends a word's list."""
_BEAM = 3.5
_QUOTES = ["``", "''"]  # As many tagged corpora write them.


class Tagger:
    """A hidden Markov model. An unknown word is judged by its ending and its capital."""

    def __init__(
        self, tags: Vocabulary, table: EmbeddedModel, words: Vocabulary, uses: Array
    ) -> None:
        """`uses` has a row of a word, a tag and a count for each pair that was seen, sorted."""
        self._tags, self._table, self._words, self._uses = tags, table, words, uses
        self._starts = np.searchsorted(uses[:, 0], np.arange(len(words) + 1))
        totals = np.bincount(uses[:, 1], uses[:, 2], len(tags)) + 1e-3
        totals[EOS] = totals.sum() / 20
        self._log10s = np.log10(totals / totals.sum())
        self._options_of = lru_cache(_REMEMBERED_WORDS)(self._find_options)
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
        return cls(model.vocabulary, EmbeddedModel.of(model), Vocabulary.of(ids), uses)

    def __repr__(self) -> str:
        return f"<Tagger of {len(self._tags) - len(MARKERS):,} tags>"

    def tag(self, words: Sequence[str]) -> list[str]:
        """The likeliest tag for each word of a sentence."""
        if isinstance(words, str):
            raise InputTypeError("tag takes a list of words; nextgram.tokenize makes one")
        tags, _ = self._decode([[MARKERS[BOS], *items_of("words", words), MARKERS[EOS]]])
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
        packed = np.frombuffer(b"".join(options), _OPTION).reshape(-1, _MOST_TAGS)
        return _best_tags(self._table.lookup, packed, ends)

    def _find_options(self, word: str, is_first: bool) -> bytes:
        return self._markers.get(word) or self._as_options(self._weights(word, is_first))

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
        tags = (-weights).argsort(kind="stable")[:_MOST_TAGS]
        tags = tags[weights[tags] > _LEAST_SHARE * weights[tags[0]]]
        options = np.zeros(_MOST_TAGS, _OPTION)
        options["tag"][: len(tags)] = tags
        options["log10"][: len(tags)] = np.log10(weights[tags] / weights.sum()) - self._log10s[tags]
        return options.tobytes()

    def to_file(self) -> tuple[dict[str, Any], Arrays]:
        settings, ngrams = self._table.to_file()
        lists = {"tags": self._tags.to_bytes(), "words": self._words.to_bytes()}
        arrays = {name: np.frombuffer(data, np.uint8) for name, data in lists.items()}
        return settings, {**arrays, "uses": self._uses, **ngrams}

    @classmethod
    def from_file(cls, settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Tagger":
        """Call it under `storage.checking`."""
        tags, words = Vocabulary.from_file(arrays["tags"]), Vocabulary.from_file(arrays["words"])
        table, uses = EmbeddedModel.from_file(settings, arrays, len(tags)), arrays["uses"]
        expect(table.order == 3, "its tag model is not of trigrams")
        is_shaped = uses.dtype == np.int64 and uses.shape[1:] == (3,) and len(uses)
        is_sound = is_shaped and (uses >= 0).all() and (uses[:, :2] < [len(words), len(tags)]).all()
        expect(is_sound, "its words' tags are misshapen")
        return cls(tags, table, words, uses)


def _backwards(word: str) -> str:
    """The word's kind, then its letters from the last."""
    kind = "A" if word[:1].isupper() else "0" if word[:1].isdigit() else "-" if "-" in word else "a"
    return kind + word[::-1]


@kernel
def _best_tags(levels: Array, options: Array, ends: Array) -> tuple[Array, Array]:
    """A tag for each row of `options`, and the score of each run of rows, by Viterbi's method.

    A state is a choice for this word and for the one before: `scores[this, before]`.
    """
    tags, totals = np.empty(len(options), np.int64), np.zeros(len(ends))
    came_from = np.empty((len(options), _MOST_TAGS, _MOST_TAGS), np.uint8)
    scores, last = np.empty((_MOST_TAGS, _MOST_TAGS)), np.empty((_MOST_TAGS, _MOST_TAGS))
    contexts = np.zeros(3, np.int64)
    for run in range(len(ends)):
        first = ends[run - 1] if run else 0
        scores[:] = -np.inf
        scores[0, 0] = best = 0.0
        state = 0, 0
        for at in range(first, ends[run]):
            scores, last, floor, best = last, scores, best - _BEAM, -np.inf
            scores[:] = -np.inf
            for before in range(_MOST_TAGS):
                for earlier in range(_MOST_TAGS):
                    if last[before, earlier] < floor:
                        continue
                    contexts[1] = options[at - 1, before].tag if at > first else MISSING
                    oldest = options[at - 2, earlier].tag if at > first + 1 else MISSING
                    contexts[2] = child(levels[1], signed(oldest), contexts[1])
                    for this in range(_MOST_TAGS):
                        tag, score = signed(options[at, this].tag), last[before, earlier]
                        if tag == 0 and this:
                            break
                        if tag != BOS:
                            score += options[at, this].log10 + score_word(levels, contexts, tag)[0]
                        if score > scores[this, before]:
                            scores[this, before], came_from[at, this, before] = score, earlier
                        if score > best:
                            best, state = score, (this, before)
        totals[run] = best
        for at in range(ends[run] - 1, first - 1, -1):
            tags[at] = options[at, state[0]].tag
            state = state[1], signed(came_from[at, state[0], state[1]] % _MOST_TAGS)
    return tags, totals
