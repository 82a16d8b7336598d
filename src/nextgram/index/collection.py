"""`Collection`: documents as one stream of token ids, beside the text that they came from.

Each document that has tokens begins with `<s>`, and each sentence ends with `</s>`:

    ids         <s> It rains . </s> Go home . </s> <s> Yes . </s>
    sentences       1               5                  10            with their spans in `text`

So a phrase can run on into the next sentence, but never into the next document.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError
from nextgram.index.catalog import Catalog
from nextgram.index.sais import MAX_LENGTH
from nextgram.index.suffix_array import ABSENT, read_only
from nextgram.runtime.progress import Report, silent
from nextgram.runtime.threads import thread_count
from nextgram.sources.documents import Documents
from nextgram.storage import expect
from nextgram.text.batches import Batch, safe_cut
from nextgram.text.casefold import fold
from nextgram.text.characters import PADDING
from nextgram.text.encoded import add_counts, encode_batches, renumber
from nextgram.text.layout import SAMPLE_BYTES
from nextgram.text.rules import TextRules
from nextgram.text.traits import PIECE, WORD
from nextgram.text.vocabulary import BOS, EOS, MARKERS, UNK, Interner, Vocabulary

_PART_BYTES = SAMPLE_BYTES // 2 + 4096  # `safe_cut` looks back over all but 4,096 of them.
POSITION, START, STOP = range(3)


class Folded(NamedTuple):
    """A vocabulary without letter case."""

    keys: Vocabulary
    """By `casefold.fold`."""
    ids: Array
    """For each token, the id of its key."""
    lowered: Vocabulary
    """For each key, a spelling to show: "straße", whose key is "strasse"."""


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
        interner = Interner.with_markers()
        streams, columns = [np.empty(0, np.int32)], [np.empty((3, 0), np.int64)]
        texts: list[Array] = []
        openings: list[Array] = []
        blocks: list[Documents] = []
        size = length = 0
        parts = (part for batch in rules.batches(documents) for part in _parts(batch))
        for part, encoded in encode_batches(rules.tokenizer.encode, parts, thread_count(threads)):
            blocks += [replace(one, texts=[""] * len(one.texts)) for one in part.documents]
            starts = np.concatenate([[0], part.ends[:-1]]) + size
            openings.append(
                starts[np.diff(part.rows, prepend=part.rows[0] - (not part.resumes)) > 0]
            )
            streams.append(renumber(encoded.ids, interner.add(encoded.vocabulary)))
            length += len(encoded.ids)
            if length > MAX_LENGTH:
                raise InputError(f"the text has more than {MAX_LENGTH:,} tokens; take it in parts")
            # Counted back from the end, since the first sentence may lack its `<s>`.
            filled = np.flatnonzero(encoded.lengths)
            positions = length + encoded.open + 1 - np.cumsum(encoded.lengths[filled][::-1] + 2)
            columns.append(np.stack([positions[::-1], starts[filled], part.ends[filled] + size]))
            texts.append(part.text[: part.ends[-1]])
            size += int(part.ends[-1])
            report("Reading", size, None)
        offsets, sentences = np.concatenate([*openings, [size]]), np.concatenate(columns, axis=1)
        ids = _one_start_a_document(np.concatenate(streams), sentences, offsets)
        text = np.concatenate([*texts, np.frombuffer(PADDING, np.uint8)])
        arrays = read_only(ids), read_only(text), sentences, offsets
        return cls(rules, interner.vocabulary(), *arrays, Catalog.of(blocks))

    @cached_property
    def starts(self) -> Array:
        """Where each document begins in `ids`, and where the last one ends."""
        firsts = np.append(self.sentences[POSITION] - 1, len(self.ids))
        starts: Array = firsts[self.sentences[START].searchsorted(self.offsets)]
        return starts

    @cached_property
    def is_word(self) -> Array:
        return self.words_among(self.vocabulary)

    def words_among(self, vocabulary: Vocabulary) -> Array:
        """For each id, whether it is neither punctuation nor a marker."""
        words: Array = self.rules.tokenizer.traits(vocabulary) & (WORD | PIECE) != 0
        words[1 : len(MARKERS)] = False
        return words

    @cached_property
    def frequencies(self) -> Array:
        counts = np.zeros(len(self.vocabulary) + 1, np.int32)
        add_counts(self.ids, 0, counts)
        return counts[:-1]

    @cached_property
    def folded(self) -> Folded:
        interner = Interner(len(self.vocabulary))
        keys = fold(self.vocabulary.to_bytes().decode())
        ids = interner.add(Vocabulary.from_bytes(keys.encode()))
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(ids), prepend=-1))
        lowered = self.vocabulary.to_bytes(firsts).decode().replace("İ", "i").lower()
        return Folded(interner.vocabulary(), ids, Vocabulary.from_bytes(lowered.encode()))

    def spelled(self, ignore_case: bool) -> Vocabulary:
        return self.folded.lowered if ignore_case else self.vocabulary

    def ids_of(self, other: Vocabulary) -> Array:
        """For each token of `other`, its id here, or `ABSENT`."""
        ids = self.vocabulary.find(other)
        ids[1:][ids[1:] == UNK] = ABSENT
        return ids

    @cached_property
    def word_positions(self) -> Array:
        return np.flatnonzero(self.is_word.take(self.ids)).astype(np.int32)

    def words_between(self, bounds: Array) -> Array:
        """The number of words from each of these rising positions to the next."""
        return np.diff(self.word_positions.searchsorted(bounds.astype(np.int32)))

    @cached_property
    def sentence_ends(self) -> Array:
        return np.flatnonzero(self.ids == EOS).astype(np.int32)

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


def _parts(batch: Batch) -> Iterator[Batch]:
    """Cut within very long sentences, since finding a token's place means tokenizing its own.

    Only the first part has the `documents` that begin in the batch.
    """
    ends, cuts = batch.ends, [0]
    lengths = np.diff(ends, prepend=0)
    long = np.flatnonzero(lengths > 2 * _PART_BYTES)
    data = batch.text.tobytes() if len(long) else b""
    for at, end in zip((ends - lengths)[long].tolist(), ends[long].tolist(), strict=True):
        while end - at > 2 * _PART_BYTES:
            cuts.append(at := safe_cut(data, at + _PART_BYTES))
    for start, stop in pairwise([*cuts, int(ends[-1])]):
        own = slice(ends.searchsorted(start, "right") if start else 0, ends.searchsorted(stop) + 1)
        resumes = start > 0 or batch.resumes
        yield replace(
            batch,
            text=batch.text[start : stop + len(PADDING)],
            ends=np.minimum(ends[own], stop) - start,
            rows=batch.rows[own],
            documents=() if resumes else batch.documents,
            resumes=resumes,
            rejoins=start > 0 or batch.rejoins,
            unfinished=bool(stop < ends[-1]) or batch.unfinished,
        )


def _one_start_a_document(ids: Array, sentences: Array, offsets: Array) -> Array:
    """`ids` with only each document's first `<s>`. The positions in `sentences` move to match."""
    before = sentences[POSITION] - 1
    documents = offsets.searchsorted(sentences[START], "right")
    dropped = (ids[before] == BOS) & (np.diff(documents, prepend=-1) == 0)
    sentences[POSITION] -= np.cumsum(dropped)
    return np.delete(ids, before[dropped])


_LAYOUT = {
    "ids": (np.int32, 1),
    "text": (np.uint8, 1),
    "sentences": (np.int64, 2),
    "offsets": (np.int64, 1),
}


def _rises(values: Array, highest: int) -> bool:
    return bool(values[0] >= 0 and values[-1] <= highest and (values[1:] >= values[:-1]).all())
