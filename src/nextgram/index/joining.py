"""Encoded batches → the arrays of a `Collection`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError
from nextgram.index.sais import MAX_LENGTH
from nextgram.sources.documents import Documents
from nextgram.text.batches import Batch, safe_cut
from nextgram.text.characters import PADDING
from nextgram.text.encoded import Encoded, renumber
from nextgram.text.layout import SAMPLE_BYTES
from nextgram.text.tokenizers import Tokenizer
from nextgram.text.vocabulary import Interner

_STRETCH_BYTES = SAMPLE_BYTES // 2 + 4096  # `safe_cut` looks back over all but 4,096 of them.

Parts = list[tuple[Batch, Encoded]]


def encode(tokenizer: Tokenizer, batch: Batch) -> tuple[Batch, Parts]:
    return batch, [(part, tokenizer.encode(part)) for part in _parts(batch)]


def _parts(batch: Batch) -> Iterator[Batch]:
    """Cut within very long sentences, since finding a token's place means tokenizing its own."""
    ends, cuts = batch.ends, [0]
    lengths = np.diff(ends, prepend=0)
    long = np.flatnonzero(lengths > 2 * _STRETCH_BYTES)
    data = batch.text.tobytes() if len(long) else b""
    for at, end in zip((ends - lengths)[long].tolist(), ends[long].tolist(), strict=True):
        while end - at > 2 * _STRETCH_BYTES:
            cuts.append(at := safe_cut(data, at + _STRETCH_BYTES))
    for start, stop in pairwise([*cuts, int(ends[-1])]):
        own = slice(ends.searchsorted(start, "right") if start else 0, ends.searchsorted(stop) + 1)
        yield replace(
            batch,
            text=batch.text[start : stop + len(PADDING)],
            ends=np.minimum(ends[own], stop) - start,
            rows=batch.rows[own],
            rejoins=start > 0 or batch.rejoins,
            unfinished=bool(stop < ends[-1]) or batch.unfinished,
        )


class Joiner:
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

    def add(self, batch: Batch, parts: Parts) -> None:
        if not batch.resumes:
            self.offsets.append(self._starts(batch)[np.diff(batch.rows, prepend=-1) > 0])
            self.blocks += [replace(one, texts=[""] * len(one.texts)) for one in batch.documents]
            self._documents += len(batch.layouts)
        for part, encoded in parts:
            self._add_part(part, encoded)

    def _starts(self, batch: Batch) -> Array:
        return np.concatenate([[self.bytes], batch.ends[:-1] + self.bytes])

    def _add_part(self, batch: Batch, encoded: Encoded) -> None:
        lengths = encoded.lengths
        if self._mid_sentence and lengths[0]:  # The sentence goes on, so its `</s>` must go.
            self.ids[-1], self._length = self.ids[-1][:-1], self._length - 1
        still_open = self._mid_sentence and len(lengths) == 1
        self._mid_sentence = batch.unfinished and (still_open or lengths[-1] > 0)
        filled = np.flatnonzero(lengths)
        if len(filled):
            documents = batch.rows[filled] + self._documents - len(batch.layouts)
            positions = self._add_ids(encoded, lengths[filled], documents)
            spans = self._starts(batch)[filled], batch.ends[filled] + self.bytes
            self.sentences.append(np.stack([positions, *spans]))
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
