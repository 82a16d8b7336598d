"""The stretches of a text that the corpus has too."""

from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array, Span
from nextgram.index.phrases import Phrase, Phrases
from nextgram.index.places import Places
from nextgram.index.suffix_array import ABSENT, SuffixArray
from nextgram.results import Rows
from nextgram.runtime.cancellation import checkpoint
from nextgram.text.casefold import bare, fold
from nextgram.text.encoded import Runs
from nextgram.text.tokenizers import Token
from nextgram.text.vocabulary import BOS, EOS, MARKERS, Vocabulary


class _Overlap(NamedTuple):
    start: int
    end: int
    text: str
    tokens: int
    count: int  # type: ignore[assignment]
    document: str
    line: int


class Overlap(_Overlap):
    """The stretch `text[start:end]`, its `tokens`, its `count` in the corpus, and the first place.

    As a tuple: `start`, `end`, `text`, `tokens`, `count`, `document`, `line`.
    """

    span: Span = (0, 0)
    """For `Index.passage`."""


class Verdict(NamedTuple):
    copied: bool
    """Whether the text has any overlap."""
    share: float
    """Of its tokens, those that are in one."""
    longest: int
    """The tokens in the longest; then where the corpus has that."""
    document: str | None
    line: int | None


class OverlapFinder:
    """The corpus as texts are compared with it: as it is, or without letter case or punctuation.

    Both bear on where sentences end, so a loose comparison has its own stream, with no `</s>`.
    """

    def __init__(
        self, phrases: Phrases, places: Places, ignore_case: bool, ignore_punctuation: bool
    ) -> None:
        self._phrases, self._places = phrases, places
        self._ignore_case, self._ignore_punctuation = ignore_case, ignore_punctuation
        collection = phrases.collection
        self._suffixes, self._vocabulary = phrases.suffixes, collection.vocabulary
        self._positions: Array | None = None
        if ignore_case or ignore_punctuation:
            keys = Runs.of([self._keys(collection.vocabulary.tokens)])
            kept = self._is_kept(collection.vocabulary)
            kept[BOS] = True
            self._positions = np.flatnonzero(kept[collection.ids]).astype(np.int32)
            ids = keys.ids[collection.ids[self._positions]]
            self._vocabulary = keys.vocabulary
            self._suffixes = SuffixArray.of(ids, len(keys.vocabulary))

    def overlaps(self, text: Phrase, shortest: int) -> Rows[Overlap]:
        """For a list of tokens, `start` and `end` count tokens."""
        tokens, ids = self._read(text)
        found: Rows[Overlap] = Rows()
        for start, stop, size, positions in self._stretches(ids, shortest):
            first, last = tokens[start].start, tokens[stop - 1].end
            own = text[first:last]
            own = own if isinstance(own, str) else " ".join(map(str, own))
            span = self._span(int(positions.min()), stop - start)
            where = self._places.where(span[0])
            found.append(Overlap(first, last, own, size, len(positions), *where))
            found[-1].span = span
        return found

    def verdict(self, text: Phrase, shortest: int) -> Verdict:
        ids = self._read(text)[1]
        found, covered = self._stretches(ids, shortest), np.zeros(len(ids), bool)
        if not found:
            return Verdict(False, 0.0, 0, None, None)
        for start, stop, *_ in found:
            covered[start:stop] = True
        _, _, size, positions = max(found, key=lambda stretch: stretch[2])
        where = self._places.where(self._span(int(positions.min()), 1)[0])
        return Verdict(True, float(covered[ids != EOS].mean()), size, *where)

    def _read(self, text: Phrase) -> tuple[list[Token], Array]:
        checkpoint()
        if isinstance(text, str):
            sentences = self._phrases.collection.rules.locate(text)
            tokens = [token for one in sentences for token in (*one, Token(MARKERS[EOS], 0, 0))]
        else:
            listed = enumerate(self._phrases.readings(text)[0])
            tokens = [Token(token, at, at + 1) for at, token in listed]
        texts = [token.text for token in tokens]
        if self._positions is None:
            return tokens, self._phrases.ids(texts)
        kept = np.flatnonzero(self._is_kept(Vocabulary.of([*MARKERS, *texts]))[len(MARKERS) :])
        tokens = [tokens[at] for at in kept.tolist() if texts[at] not in MARKERS[1:]]
        ids = self._vocabulary.ids(self._keys([token.text for token in tokens]))
        return tokens, np.array([id or ABSENT for id in ids], np.int32)

    def _stretches(self, ids: Array, shortest: int) -> list[tuple[int, int, int, Array]]:
        """Each one's start and stop, its length without markers, and where the corpus has it."""
        found = []
        for start, stop in self._suffixes.shared_stretches(ids, shortest).tolist():
            start, stop = start + int(ids[start] == EOS), stop - int(ids[stop - 1] == EOS)
            size = int(np.count_nonzero(ids[start:stop] != EOS))
            if size >= shortest:
                found.append((start, stop, size, self._suffixes.positions(ids[start:stop])))
        return found

    def _span(self, position: int, length: int) -> Span:
        if self._positions is not None:
            position, last = self._positions[[position, position + length - 1]].tolist()
            length = last - position + 1
        return self._places.span(position, length)

    def _keys(self, tokens: list[str]) -> list[str]:
        """Tokens are alike if their keys are. Some tokenizers leave marks on a word."""
        keys = map(fold, tokens) if self._ignore_case else tokens
        return list(map(bare, keys) if self._ignore_punctuation else keys)

    def _is_kept(self, vocabulary: Vocabulary) -> Array:
        kept = np.ones(len(vocabulary), bool)
        if self._ignore_punctuation:
            kept = self._phrases.collection.words_among(vocabulary)
        kept[EOS] = False
        return kept
