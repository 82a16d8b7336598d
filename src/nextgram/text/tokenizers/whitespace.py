"""Tokens exactly as they stand between ASCII white space, as KenLM reads them."""

import re

import numpy as np

from nextgram.arrays import Array
from nextgram.text.batches import Batch
from nextgram.text.chunks import cut_sentences
from nextgram.text.encoded import Encoded, Runs
from nextgram.text.tokenizers.base import Token, Tokenizer, intern_chunks
from nextgram.text.traits import WORD
from nextgram.text.vocabulary import MARKERS, Vocabulary

_CHUNK = re.compile(r"[^ \t\n\r\v\f\0]+")
_DROPPED = frozenset(MARKERS[1:])


class Whitespace(Tokenizer):
    name = "whitespace"

    def locate(self, sentence: str) -> list[Token]:
        found = (Token(self.fold(match[0]), *match.span()) for match in _CHUNK.finditer(sentence))
        return [token for token in found if token.text not in _DROPPED]

    def split(self, sentence: str) -> list[str]:
        text = self.fold(sentence)
        tokens = text.split() if text.isprintable() else _CHUNK.findall(text)  # Twice as fast.
        return [token for token in tokens if token not in _DROPPED] if "s>" in text else tokens

    def encode(self, batch: Batch) -> Encoded:
        runs = intern_chunks(batch.text, batch.ends)
        if self.lowercase:
            lowered = Runs.of([runs.vocabulary.to_bytes().decode().lower().split("\0")[:-1]])
            runs = Runs(lowered.vocabulary, lowered.ids[runs.ids], runs.lengths)
        return Encoded.of(runs)

    def encode_as(self, vocabulary: Vocabulary, batch: Batch) -> Encoded:
        if self.lowercase:
            return super().encode_as(vocabulary, batch)
        spans, lengths = cut_sentences(batch.text, batch.ends)  # Each is a token as it stands.
        return Encoded.of(Runs(vocabulary, vocabulary.find(Vocabulary(batch.text, spans)), lengths))


class Sequences(Whitespace):
    """For models of ready tokens. Each counts as a word, be it "+" or "C#m"."""

    name = "sequences"

    def traits(self, vocabulary: Vocabulary) -> Array:
        return np.full(len(vocabulary), WORD, np.uint8)
