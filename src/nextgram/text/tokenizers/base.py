"""What every tokenizer does, and the fast path that most of them share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.text.batches import Batch
from nextgram.text.chunks import cut_sentences
from nextgram.text.encoded import Encoded, Runs, expand, renumber
from nextgram.text.traits import WORD, letter_classes, spell_out
from nextgram.text.vocabulary import EOS, MARKERS, Interner, Vocabulary


class Token(NamedTuple):
    """A token, and the characters `text[start:end]` that it came from."""

    text: str
    start: int
    end: int


class Tokenizer(ABC):
    """`locate` defines the tokens. `split` and `encode` give the same ones, faster."""

    name: str
    pairs: ClassVar[tuple[str, ...]] = ()
    """The marks, such as "()", that are tokens of their own and pair up in generated text."""
    truecases: ClassVar[bool] = False
    """Whether each word is counted in its usual letter case, however it is written."""
    sees_gaps: ClassVar[bool] = False
    """Whether the white space before a chunk bears on its tokens."""

    def __init__(self, lowercase: bool = False) -> None:
        self.lowercase = lowercase

    @abstractmethod
    def locate(self, sentence: str) -> list[Token]: ...

    def split(self, sentence: str) -> list[str]:
        return [token.text for token in self.locate(sentence)]

    def fold(self, text: str) -> str:
        """The spelling under which a token is counted."""
        return text.lower() if self.lowercase else text

    def ids(self, vocabulary: Vocabulary, tokens: Iterable[str]) -> list[int]:
        """Of ready tokens, as they are or else folded. Those of `sequences` need not be strings."""
        tokens = map(str, tokens) if self.name == "sequences" else tokens
        return [vocabulary.id(token) or vocabulary.id(self.fold(token)) for token in tokens]

    def split_beginning(self, beginning: str) -> list[str]:
        """The tokens of a sentence that is yet to go on."""
        return self.split(beginning)

    def split_half_typed(self, beginning: str) -> tuple[list[str], str]:
        """The whole tokens of a sentence that stops in mid-word, and the start of the next."""
        tokens = self.split(beginning)
        return tokens[:-1], "".join(tokens[-1:])

    def split_chunk(self, chunk: str) -> list[str]:
        return self.split(chunk)

    def encode(self, batch: Batch) -> Encoded:
        """Cut at white space in a kernel, then tokenize each distinct chunk once."""
        sentences = (
            chunks_with_gaps(batch) if self.sees_gaps else intern_chunks(batch.text, batch.ends)
        )
        chunks = Runs.of([self.split_chunk(chunk) for chunk in sentences.vocabulary])
        return Encoded.of(expand(sentences, chunks))

    def encode_with_spacing(self, batch: Batch) -> Encoded:
        """`encode`, with notes for `text.spacing` if the tokens lose how the text was written."""
        return self.encode(batch)

    def written_out(self, text: str) -> list[str]:
        """The tokens, if `text` is the tokens themselves and not what they stand for."""
        return []

    def guess_spacing(self, vocabulary: Vocabulary, ids: Array, traits: Array) -> Array:
        """Better `traits` by a language's rules, for tokens of whose spacing there are no notes."""
        return traits

    def encode_as(self, vocabulary: Vocabulary, batch: Batch) -> Encoded:
        """`encode`, in the ids of a model."""
        encoded = self.encode(batch)
        ids = renumber(encoded.ids, vocabulary.find(encoded.vocabulary))
        return replace(encoded, vocabulary=vocabulary, ids=ids)

    def traits(self, vocabulary: Vocabulary) -> Array:
        """The flags of `text.traits` for each token."""
        return np.where(letter_classes(vocabulary.text, vocabulary.spans), WORD, 0).astype(np.uint8)

    def spell(self, vocabulary: Vocabulary, ids: Array, traits: Array) -> list[str]:
        """The text of each run of `ids` that ends in `</s>`; no run is empty."""
        return spell_out(vocabulary, ids, traits)

    def join(self, tokens: list[str]) -> str:
        """The inverse of `split`."""
        runs = Runs.of([[token for token in tokens if token not in MARKERS[1:]]])
        if not len(runs.ids):
            return ""
        ids = np.append(runs.ids, np.int32(EOS))
        traits = self.guess_spacing(
            runs.vocabulary, ids, self.traits_in_order(runs.vocabulary, ids)
        )
        return self.spell(runs.vocabulary, ids, traits)[0]

    def traits_in_order(self, vocabulary: Vocabulary, ids: Array) -> Array:
        """The traits at each position of a text."""
        traits: Array = self.traits(vocabulary)[ids]
        return traits

    def definition(self) -> bytes:
        """What a model file must hold, beyond the name, to make this tokenizer again."""
        return b""


def intern_chunks(text: Array, ends: Array) -> Runs:
    """Each sentence as the ids of its chunks: the stretches between ASCII white space."""
    return interned(text, *cut_sentences(text, ends))


def chunks_with_gaps(batch: Batch) -> Runs:
    """`intern_chunks`, where all but a sentence's first chunk begin with the gap before them."""
    spans, lengths = cut_sentences(batch.text, batch.ends)
    firsts = (np.cumsum(lengths) - lengths)[lengths > 0]
    starts = spans[firsts, 0]
    spans[1:, 0] = spans[:-1, 1]
    spans[firsts, 0] = starts
    if batch.rejoins and lengths[0]:
        spans[0, 0] = 0
    text = np.where(batch.text == 0, np.uint8(32), batch.text)  # A vocabulary cannot hold NUL.
    return interned(text, spans, lengths)


def interned(text: Array, spans: Array, lengths: Array) -> Runs:
    """The tokens at `spans`, numbered as they first appear."""
    interner = Interner.with_markers(len(spans) // 8)
    ids = interner.add(Vocabulary(text, spans))
    return Runs(interner.vocabulary(), ids, lengths)
