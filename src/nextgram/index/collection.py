"""`Collection`: documents as one stream of token ids, beside the text that they came from.

Each document that has tokens begins with `<s>`, and each sentence ends with `</s>`:

    ids         <s> It rains . </s> Go home . </s> <s> Yes . </s>
    sentences       1               5                  10            with their spans in `text`

So a phrase can run on into the next sentence, but never into the next document.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from nextgram.errors import InputError
from nextgram.index.catalog import Catalog
from nextgram.index.sorting import MAX_LENGTH
from nextgram.index.suffixes import read_only
from nextgram.jit import Array
from nextgram.progress import Report, silent
from nextgram.storage import expect
from nextgram.text.batches import Batch
from nextgram.text.characters import PADDING
from nextgram.text.documents import Documents
from nextgram.text.encoded import Encoded, renumber
from nextgram.text.rules import TextRules
from nextgram.text.tokenizers import Tokenizer
from nextgram.text.traits import PIECE, WORD
from nextgram.text.vocabulary import MARKERS, Interner, Vocabulary
from nextgram.threads import in_order, thread_count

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

    A sentence of many megabytes has a column for each stretch of it.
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
        joiner = _Joiner()
        encode = partial(_encode, rules.tokenizer)
        for batch, encoded in in_order(encode, rules.batches(documents), thread_count(threads)):
            joiner.add(batch, encoded)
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


def _encode(tokenizer: Tokenizer, batch: Batch) -> tuple[Batch, Encoded]:
    return batch, tokenizer.encode(batch)


class _Joiner:
    """Puts batches end to end, keeping track of where each sentence and document lands."""

    def __init__(self) -> None:
        self.interner = Interner.with_markers()
        self.ids = [np.empty(0, np.int32)]
        self.sentences = [np.empty((3, 0), np.int64)]
        self.texts: list[Array] = []
        self.offsets: list[Array] = []
        self.blocks: list[Documents] = []
        self.bytes = self._length = self._documents = 0
        self._last_document = -1
        self._mid_sentence = False

    def add(self, batch: Batch, encoded: Encoded) -> None:
        starts = np.concatenate([[0], batch.ends[:-1]]) + self.bytes
        if not batch.resumes:
            self.offsets.append(starts[np.diff(batch.rows, prepend=-1) > 0])
            self.blocks += [_without_text(block) for block in batch.documents]
            self._documents += len(batch.layouts)
        if self._mid_sentence and encoded.lengths[0]:
            self.ids[-1], self._length = self.ids[-1][:-1], self._length - 1
        self._mid_sentence = batch.unfinished and (self._mid_sentence or encoded.lengths[-1] > 0)
        filled = np.flatnonzero(encoded.lengths)
        if len(filled):
            documents = batch.rows[filled] + self._documents - len(batch.layouts)
            positions = self._add_ids(encoded, encoded.lengths[filled], documents)
            self.sentences.append(
                np.stack([positions, starts[filled], batch.ends[filled] + self.bytes])
            )
        self.texts.append(batch.text[: batch.ends[-1]])
        self.bytes += int(batch.ends[-1])

    def _add_ids(self, encoded: Encoded, lengths: Array, documents: Array) -> Array:
        """Keep only each document's first `<s>`. Returns where the sentences begin."""
        opens = np.diff(documents, prepend=self._last_document) > 0
        kept = np.ones(len(encoded.ids), bool)
        kept[np.cumsum(lengths + 2) - lengths - 2] = opens
        self.ids.append(renumber(encoded.ids[kept], self.interner.add(encoded.vocabulary)))
        positions: Array = self._length + np.cumsum(lengths + 1 + opens) - lengths - 1
        self._length += len(self.ids[-1])
        self._last_document = int(documents[-1])
        if self._length > MAX_LENGTH:
            raise InputError(f"the text has more than {MAX_LENGTH:,} tokens; take it in parts")
        return positions


def _without_text(block: Documents) -> Documents:
    return replace(block, texts=[""] * len(block.texts))
