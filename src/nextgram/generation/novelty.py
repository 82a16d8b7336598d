"""Remembers the training sentences without holding their text, so that copies can be told.

A Bloom filter gets a hash of each sentence and of each run of eight words in it. Punctuation and
the case of A to Z are ignored. It can take new text for a copy (1 time in 50 at worst), but never
a copy for new text. The hashes depend on spellings, not ids, so filters outlast a merge.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from nextgram.arrays import Array, Span, cut
from nextgram.jit import address_of, inline, kernel, prefetch, scramble, signed, unsigned
from nextgram.runtime.chunked import Chunked, Part
from nextgram.runtime.spill import Spill
from nextgram.runtime.workspace import Workspace
from nextgram.text.chunks import key_of
from nextgram.text.traits import PIECE, WORD, begins_word
from nextgram.text.vocabulary import EOS, MARKERS, Vocabulary

RUN = 8  # A copied run counts from this many words,
SHARE = 0.7  # if it is more than this share of the sentence.
_BITS_PER_TOKEN = 10
_ROOMY_TOKENS = 1 << 20  # Up to here the filter is larger: a small corpus has few new sentences.


@dataclass(frozen=True)
class Spellings:
    """What the hashes are made from: for each token, its kind in the low bits of its hash."""

    codes: Array

    @classmethod
    def of(cls, vocabulary: Vocabulary, traits: Array) -> "Spellings":
        lowered = np.frombuffer(vocabulary.text.tobytes().lower(), np.uint8)
        codes = _hashes(lowered, vocabulary.spans) & ~(WORD | PIECE) | traits & (WORD | PIECE)
        codes[1 : len(MARKERS)] = 0
        return cls(codes)


def remember(ids: Chunked, spellings: Spellings, work: Workspace) -> Chunked:
    """The filter for a corpus, as 64-bit cells."""
    cells = (_BITS_PER_TOKEN * len(ids) + 22 * min(len(ids), _ROOMY_TOKENS)) // 64 + 16
    share = max(-(-cells // work.workers), 1 << 20)
    task = partial(_fill, ids, spellings.codes, cells, work.store)
    return Chunked(
        work.map("Fingerprinting", task, cut(cells, min(share, work.task_bytes // 16))), np.int64
    )


def _fill(ids: Chunked, codes: Array, size: int, store: Spill, span: Span) -> Part:
    cells, state = np.zeros(span[1] - span[0] + 1, np.int64), np.zeros(5, np.int64)
    for stretch in cut(len(ids), 1 << 16):
        _insert(_fingerprints(ids.read(*stretch), codes, state)[0], size, span[0], cells)
    return store.put(cells[:-1])


def find_copies(ids: Array, spellings: Spellings, filters: list[Array]) -> Array:
    """For each sentence in `ids`, whether it is a training sentence or mostly one copied run."""
    hashes, words = _fingerprints(ids, spellings.codes, np.zeros(5, np.int64))
    known = np.zeros(len(hashes), np.bool_)
    for cells in filters:
        _mark_known(hashes, cells, known)
    return _judge(known, words)


@kernel
def _hashes(text: Array, spans: Array) -> Array:
    hashes = np.empty(len(spans), np.int64)
    for i in range(len(spans)):
        hashes[i] = scramble(key_of(address_of(text) + spans[i, 0], spans[i, 1] - spans[i, 0]))
    return hashes


@kernel
def _fingerprints(ids: Array, codes: Array, state: Array) -> tuple[Array, Array]:
    """For each sentence: a hash per run of eight words, then one of the whole. Also its length.

    `state` carries an unfinished sentence to the next call.
    """
    hashes, lengths = np.empty(len(ids) + 2, np.int64), np.empty(len(ids), np.int64)
    run, whole, word, words, previous = state[0], state[1], state[2], state[3], state[4]
    count = sentences = 0
    for id in ids:
        code = codes[id]
        begins = begins_word(previous, code)
        ended = (word != 0) & (begins | (code & PIECE == 0))
        # Each word shifts the run along by a byte, so the ninth from last has left it.
        run = (run << 8) + (word >> 2) if ended else run
        whole = whole * 0x2545F4914F6CDD1D + word if ended else whole
        words += ended
        hashes[count] = scramble(run)
        count += ended & (words >= RUN)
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
def _mark_known(hashes: Array, cells: Array, known: Array) -> None:
    for i in range(len(hashes)):
        known[i] |= _bits(hashes[i]) & ~cells[_cell(hashes[i], len(cells))] == 0


@kernel
def _judge(known: Array, lengths: Array) -> Array:
    copies = np.empty(len(lengths), np.bool_)
    at = 0
    for sentence, words in enumerate(lengths):
        streak = longest = 0
        for _ in range(words - RUN + 1):
            streak = streak + 1 if known[at] else 0
            longest = max(longest, streak)
            at += 1
        copies[sentence] = known[at] or (longest > 0 and longest + RUN - 1 > SHARE * words)
        at += 1
    return copies
