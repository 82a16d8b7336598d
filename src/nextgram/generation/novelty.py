"""Remembers the training sentences without holding their text, so that copies can be told.

A Bloom filter gets a hash of each sentence and of each run of six words in it. Punctuation and
the case of A to Z are ignored. It can take new text for a copy (1 time in 50 at worst), but never
a copy for new text. The hashes depend on spellings, not ids, so filters outlast a merge.
A filter's last cell holds the length of its runs; those of version 1 have none, and runs of eight.
"""

from dataclasses import dataclass
from functools import partial, reduce
from itertools import pairwise, product

import numpy as np

from nextgram.arrays import Array, Span, cut
from nextgram.jit import address_of, inline, kernel, prefetch, scramble, signed, unsigned
from nextgram.runtime.chunked import Chunked, Part
from nextgram.runtime.spill import Spill
from nextgram.runtime.workspace import Workspace
from nextgram.text.traits import PIECE, WORD, begins_word, spelling_hashes
from nextgram.text.vocabulary import EOS, MARKERS, Vocabulary

RUN, _RUN_OF_VERSION_1 = 6, 8
NEW, ORIGINAL = 4, 1
"""A sentence is new unless it is a training sentence, or over 70% one copied run of eight words or
more. It is original too if its longest copied run is less than half of it."""
_COPY_WORDS, _COPY_SHARE, _ORIGINAL_SHARE = 8, 0.7, 0.5
_FREE_WORDS = 3  # Of a prompt or a phrase, only so many count as the sentence's own.
_BITS_PER_TOKEN = 10
_ROOMY_TOKENS = 1 << 20  # Up to here the filter is larger: a small corpus has few new sentences.
_MOST_FILTERS = 8  # Each share of the text gets one. Further workers share out the cells.


@dataclass(frozen=True)
class Spellings:
    """What the hashes are made from: for each token, its kind in the low bits of its hash."""

    codes: Array

    @classmethod
    def of(cls, vocabulary: Vocabulary, traits: Array) -> "Spellings":
        lowered = np.frombuffer(vocabulary.text.tobytes().lower(), np.uint8)
        codes = spelling_hashes(lowered, vocabulary.spans) & ~(WORD | PIECE) | traits & (
            WORD | PIECE
        )
        codes[1 : len(MARKERS)] = 0
        return cls(codes)


def remember(ids: Chunked, spellings: Spellings, work: Workspace) -> Chunked:
    """The filter for a corpus, as 64-bit cells."""
    cells = (_BITS_PER_TOKEN * len(ids) + 22 * min(len(ids), _ROOMY_TOKENS)) // 64 + 16
    texts = _whole_sentences(ids, min(work.workers, _MOST_FILTERS, len(ids) // _ROOMY_TOKENS + 1))
    share = max(-(-cells * len(texts) // work.workers), 1 << 20)
    tasks = list(product(cut(cells, min(share, work.task_bytes // 16)), texts))
    fill = partial(_fill, ids, spellings.codes, cells, work.store)
    parts, united = work.map("Fingerprinting", fill, tasks), []
    for first in range(0, len(parts), len(texts)):
        own = (part.read() for part in parts[first : first + len(texts)])
        united.append(work.store.put(reduce(np.bitwise_or, own), "filter"))
    Chunked(parts, np.int64).discard()
    return Chunked(united, np.int64)


def _whole_sentences(ids: Chunked, count: int) -> list[Span]:
    """Up to `count` spans of about one size. A long sentence may lie across several parts."""
    ends = [end for end in ids.bounds if not end or ids[end - 1] == EOS]
    return list(pairwise(sorted({ends[(len(ends) - 1) * i // count] for i in range(count + 1)})))


def _fill(ids: Chunked, codes: Array, size: int, store: Spill, task: tuple[Span, Span]) -> Part:
    """A range of the filter's cells, for a range of the text."""
    (first, last), text = task
    cells, state = np.zeros(last - first + 1, np.int64), np.zeros(5, np.int64)
    for stretch in ids.stretches(text):
        _insert(_fingerprints(stretch, codes, RUN, state)[0], size, first, cells)
    cells[-1] = RUN
    return store.put(cells if last == size else cells[:-1])


class Copies:
    def __init__(self, spellings: Spellings, filters: list[Array]) -> None:
        self._codes = spellings.codes
        self._filters = [
            (cells[:-1], RUN) if cells[-1] == RUN and len(cells) > 1 else (cells, _RUN_OF_VERSION_1)
            for cells in filters
        ]

    def grades(self, ids: Array, given: int = 0) -> Array:
        """`NEW` and `ORIGINAL` for each sentence in `ids`, which was `given` some words."""
        excused, grades = max(given - _FREE_WORDS, 0), []
        for cells, length in self._filters:
            hashes, words = _fingerprints(ids, self._codes, length, np.zeros(5, np.int64))
            grades.append(_judge(hashes, words, cells, length, excused))
        return reduce(np.bitwise_and, grades)


@kernel
def _fingerprints(ids: Array, codes: Array, length: int, state: Array) -> tuple[Array, Array]:
    """For each sentence: a hash per run of `length` words, then one of the whole. Also its length.

    `state` carries an unfinished sentence to the next call.
    """
    hashes, lengths = np.empty(len(ids) + 2, np.int64), np.empty(len(ids), np.int64)
    run, whole, word, words, previous = state[0], state[1], state[2], state[3], state[4]
    count = sentences = 0
    shift = (63 + length) // length
    for id in ids:
        code = codes[id]
        begins = begins_word(previous, code)
        ended = (word != 0) & (begins | (code & PIECE == 0))
        # Each word shifts the run along, just so far that only the last few are in it.
        run = (run << shift) + (word >> 2) if ended else run
        whole = whole * 0x2545F4914F6CDD1D + word if ended else whole
        words += ended
        hashes[count] = scramble(run)
        count += ended & (words >= length)
        word = code if begins else word * 0x100000001B3 + (code >> 2 << 2) if code & PIECE else 0
        previous = code
        if id == EOS:
            hashes[count], lengths[sentences] = scramble(~whole), words
            count, sentences = count + 1, sentences + 1
            run = whole = words = 0
    state[0], state[1], state[2], state[3], state[4] = run, whole, word, words, previous
    return hashes[:count], lengths[:sentences]


@inline
def _cell(hash: int, size: int) -> int:
    high = hash >> 31
    return high * (size >> 31) // 2 + (high * (size & 0x7FFFFFFF) >> 32)


@inline
def _bits(hash: int) -> int:
    bits = 0
    for i in range(5):
        bits |= 1 << (hash >> 6 * i & 63)
    return bits


@kernel
def _insert(hashes: Array, size: int, first: int, cells: Array) -> None:
    """`cells` is the filter from `first` on; its last cell takes what belongs elsewhere."""
    spare = unsigned(len(cells) - 1)
    for i in range(len(hashes)):
        later = unsigned(_cell(hashes[min(i + 32, len(hashes) - 1)], size) - first)
        prefetch(address_of(cells) + 8 * signed(min(later, spare)))
        cells[min(unsigned(_cell(hashes[i], size) - first), spare)] |= _bits(hashes[i])


@kernel
def _judge(hashes: Array, words: Array, cells: Array, length: int, excused: int) -> Array:
    """The grade of each sentence, from what `_fingerprints` gave for it."""
    grades = np.empty(len(words), np.int64)
    at = 0
    for sentence in range(len(words)):
        runs, streak, longest, known = max(words[sentence] - length + 1, 0), 0, 0, False
        for i in range(runs + 1):  # The last hash is that of the whole.
            known = _bits(hashes[at]) & ~cells[_cell(hashes[at], len(cells))] == 0
            streak = streak + 1 if known and i < runs else 0
            longest, at = max(longest, streak + length - 1 if streak else 0), at + 1
        share = (longest - excused) / max(words[sentence] - excused, 1)
        is_copy = known or (longest >= _COPY_WORDS and share > _COPY_SHARE)
        grades[sentence] = 0 if is_copy else NEW + ORIGINAL * (share < _ORIGINAL_SHARE)
    return grades
