"""What the tokenizers of other libraries share. A model file holds the whole tokenizer."""

import re
from abc import abstractmethod
from itertools import pairwise
from typing import Any

import numpy as np

from nextgram.arrays import Array
from nextgram.text.batches import Batch
from nextgram.text.characters import ASCII_SPACES, CLASSES, STOPS, UNSPACED
from nextgram.text.encoded import Encoded, Runs
from nextgram.text.tokenizers.base import Token, Tokenizer
from nextgram.text.traits import ENDS_SENTENCE, PIECE, WORD
from nextgram.text.vocabulary import EOS, MARKERS, Vocabulary

_GAP = re.compile(f"[{ASCII_SPACES}]+")
_CHUNK = re.compile(f"[^{ASCII_SPACES}]+")


class Subwords(Tokenizer):
    """Tokens are spelled as in its vocabulary ("Ġthe", "##ing", "▁the"); none are added."""

    def __init__(self, name: str, lowercase: bool, keep_gaps: bool, definition: bytes) -> None:
        """A run of white space is one space, unless `keep_gaps` keeps it as it is."""
        super().__init__(lowercase)
        self.name, self.keep_gaps = name, keep_gaps
        self._definition = definition or self._fetch(name.partition(":")[2])
        if not definition:
            self.split("")  # So that a file that is no tokenizer is refused before any work.

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.lowercase, self.keep_gaps, self._definition)

    def definition(self) -> bytes:
        return self._definition

    @abstractmethod
    def _fetch(self, source: str) -> bytes:
        """The definition, from what follows the colon in the name."""

    @abstractmethod
    def _tokens(self, text: str) -> list[str]: ...

    @abstractmethod
    def _spans(self, text: str) -> list[tuple[int, int]]:
        """The characters that each of `_tokens` came from."""

    @abstractmethod
    def _runs(self, texts: list[str]) -> Runs: ...

    @abstractmethod
    def _decode(self, lists: list[list[str]]) -> list[str]: ...

    def fold(self, text: str) -> str:
        return text  # Small letters are made before tokenizing: "Ġ" is not a capital.

    def locate(self, sentence: str) -> list[Token]:
        places, text = self._places(sentence), self._prepared(sentence)
        return [
            Token(token, places[max(min(start, end - 1), 0)], places[max(end - 1, 0)] + 1)
            for token, (start, end) in zip(self._tokens(text), self._spans(text), strict=True)
            if token not in MARKERS[1:]
        ]

    def split(self, sentence: str) -> list[str]:
        tokens = self._tokens(self._prepared(sentence))
        return [token for token in tokens if token not in MARKERS[1:]]

    def encode(self, batch: Batch) -> Encoded:
        data, bounds = batch.text.tobytes(), pairwise([0, *batch.ends.tolist()])
        texts = [self._prepared(data[start:stop].decode()) for start, stop in bounds]
        return Encoded.of(self._runs(texts))

    def traits(self, vocabulary: Vocabulary) -> Array:
        anchor = self._tokens("a")
        after_anchor = self._decode([[*anchor, token] for token in vocabulary])
        length = len(self._decode([anchor])[0])
        return np.array([_traits(text[length:]) for text in after_anchor], np.uint8)

    def spell(self, vocabulary: Vocabulary, ids: Array, traits: Array) -> list[str]:
        tokens = vocabulary.tokens
        runs = np.split(ids, np.flatnonzero(ids == EOS) + 1)[:-1]
        texts = self._decode([[tokens[id] for id in run[:-1].tolist()] for run in runs])
        return [text.removeprefix(" ") for text in texts]

    def _evened(self, text: str) -> str:
        text = text.lower() if self.lowercase else text
        if self.keep_gaps:
            return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
        return _GAP.sub(" ", text)

    def _prepared(self, sentence: str) -> str:
        return self._evened(sentence.strip(ASCII_SPACES))

    def _places(self, sentence: str) -> list[int]:
        """For each character of the prepared sentence, where it came from."""
        places: list[int] = []
        chunks = list(_CHUNK.finditer(sentence))
        for chunk, following in pairwise([*chunks, None]):
            start, end = chunk.span() if chunk else (0, 0)
            places += (at for at in range(start, end) for _ in self._evened(sentence[at]))
            gap = sentence[end : following.start()] if following else ""
            places += range(end, end + len(self._evened(gap)))
        return places


def _traits(text: str) -> int:
    """Of a token that reads as `text` after a letter."""
    letter = next(filter(str.isalnum, text), None)
    if letter is None:
        return ENDS_SENTENCE * any(stop in text for stop in STOPS)
    return WORD if text[0].isspace() or CLASSES[min(ord(letter), 0xFFFF)] & UNSPACED else PIECE
