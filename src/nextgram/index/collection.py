"""`Collection`: documents as one stream of token ids, beside the text that they came from.

Each document that has tokens begins with `<s>`, and each sentence ends with `</s>`:

    ids         <s> It rains . </s> Go home . </s> <s> Yes . </s>
    sentences       1               5                  10            with their spans in `text`

So a phrase can run on into the next sentence, but never into the next document.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from nextgram.arrays import Array
from nextgram.index.catalog import Catalog
from nextgram.index.joining import Joiner, encode
from nextgram.index.sais import MAX_LENGTH
from nextgram.index.suffix_array import read_only
from nextgram.runtime.progress import Report, silent
from nextgram.runtime.threads import in_order, thread_count
from nextgram.sources.documents import Documents
from nextgram.storage import expect
from nextgram.text.characters import PADDING
from nextgram.text.rules import TextRules
from nextgram.text.traits import PIECE, WORD
from nextgram.text.vocabulary import MARKERS, Interner, Vocabulary

POSITION, START, STOP = range(3)


@dataclass(frozen=True, eq=False)
class Collection:
    rules: TextRules
    vocabulary: Vocabulary
    ids: Array
    text: Array
    """The documents' UTF-8, end to end, then `PADDING`."""
    sentences: Array
    """Rows `POSITION`, `START` and `STOP`: each sentence's first token and its bytes in `text`.

    A very long sentence has a column for each stretch of it.
    """
    offsets: Array
    """Where each document begins in `text`, and where the last one ends."""
    catalog: Catalog

    @classmethod
    def read(
        cls,
        documents: Iterable[Documents],
        rules: TextRules,
        threads: int | None = None,
        report: Report = silent,
    ) -> "Collection":
        joiner = Joiner()
        encode_batch = partial(encode, rules.tokenizer)
        for batch, parts in in_order(encode_batch, rules.batches(documents), thread_count(threads)):
            joiner.add(batch, parts)
            report("Reading", joiner.bytes, None)
        return cls(
            rules,
            joiner.interner.vocabulary(),
            read_only(np.concatenate(joiner.ids)),
            read_only(np.concatenate([*joiner.texts, np.frombuffer(PADDING, np.uint8)])),
            np.concatenate(joiner.sentences, axis=1),
            np.concatenate([*joiner.offsets, [joiner.bytes]]),
            Catalog.of(joiner.blocks),
        )

    @cached_property
    def starts(self) -> Array:
        """Where each document begins in `ids`, and where the last one ends."""
        firsts = np.append(self.sentences[POSITION] - 1, len(self.ids))
        starts: Array = firsts[self.sentences[START].searchsorted(self.offsets)]
        return starts

    @cached_property
    def is_word(self) -> Array:
        """For each id, whether it is neither punctuation nor a marker."""
        words: Array = self.rules.tokenizer.traits(self.vocabulary) & (WORD | PIECE) != 0
        words[1 : len(MARKERS)] = False
        return words

    @cached_property
    def lowered(self) -> tuple[Vocabulary, Array]:
        """The vocabulary in lower case, and each id's id there."""
        interner = Interner(len(self.vocabulary))
        ids = interner.add(
            Vocabulary.from_bytes(self.vocabulary.to_bytes().decode().lower().encode())
        )
        return interner.vocabulary(), ids

    def words_between(self, bounds: Array) -> Array:
        """The number of words from each of these rising positions to the next."""
        return np.diff(self._word_positions.searchsorted(bounds.astype(np.int32)))

    @cached_property
    def _word_positions(self) -> Array:
        return np.flatnonzero(self.is_word[self.ids]).astype(np.int32)

    def word_position(self, numbers: Array) -> Array:
        """Where the words with these numbers stand."""
        positions: Array = self._word_positions[numbers]
        return positions

    def decode(self, start: int, stop: int) -> str:
        """A range of `text`, without any character that the range cuts through."""
        return self.text[start:stop].tobytes().decode(errors="ignore").replace("\0", " ")

    @property
    def arrays(self) -> dict[str, Array]:
        return {
            "vocabulary": np.frombuffer(self.vocabulary.to_bytes(), np.uint8),
            "ids": self.ids,
            "text": self.text,
            "sentences": self.sentences,
            "offsets": self.offsets,
            "catalog": self.catalog.to_array(),
            **self.rules.arrays,
        }

    @classmethod
    def from_file(cls, settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Collection":
        """Call it under `storage.checking`."""
        vocabulary = Vocabulary.from_file(arrays["vocabulary"])
        catalog = Catalog.from_file(arrays["catalog"])
        ids, text, sentences, offsets = (arrays[name] for name in _LAYOUT)
        for name, (dtype, dimensions) in _LAYOUT.items():
            expect(arrays[name].dtype == dtype and arrays[name].ndim == dimensions, f"bad {name}")
        expect(0 < len(ids) <= MAX_LENGTH, "its length is out of range")
        expect(ids.view(np.uint32).max() < len(vocabulary), "a token is not in the vocabulary")
        expect(text[-len(PADDING) :].tobytes() == PADDING, "its text is not padded")
        size = len(text) - len(PADDING)
        expect(len(sentences) == 3 and sentences[POSITION, 0] == 1, "its sentences are misshapen")
        in_text = _rises(sentences[START:].T.reshape(-1), size)
        expect(in_text and _rises(sentences[POSITION], len(ids) - 1), "a sentence is out of place")
        covers = len(offsets) == len(catalog) + 1 and (offsets[0], offsets[-1]) == (0, size)
        expect(covers and _rises(offsets, size), "a document is out of place")
        rules = TextRules.from_file(settings, arrays)
        return cls(rules, vocabulary, ids, text, sentences, offsets, catalog)


_LAYOUT = {
    "ids": (np.int32, 1),
    "text": (np.uint8, 1),
    "sentences": (np.int64, 2),
    "offsets": (np.int64, 1),
}


def _rises(values: Array, highest: int) -> bool:
    return bool(values[0] >= 0 and values[-1] <= highest and (values[1:] >= values[:-1]).all())
