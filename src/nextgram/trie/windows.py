"""Step one of counting: share the corpus's windows out among ranges of their sorted order.

A window is the next `order` tokens from a position, or fewer at a sentence's end, packed into a
row of integers that sort as the tokens do. The ranges come from a sample, and equal windows are
ordered by position, so they are of even size whatever the text: a heavy first token, or one phrase
repeated a million times, is cut wherever needed.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array, Span, cut
from nextgram.jit import inline, kernel, unsigned
from nextgram.runtime.chunked import Chunked, Part
from nextgram.runtime.spill import Spill
from nextgram.runtime.workspace import Workspace
from nextgram.text.vocabulary import BOS, EOS

PIECE_WINDOWS = 1 << 17
_SAMPLES_PER_PIECE = 64
_SHARD_WINDOWS = 1 << 21


class Packing(NamedTuple):
    """How a window is a row. Each token is stored plus one; 0 means that the window has ended."""

    order: int
    bits: int
    per_word: int
    width: int
    boundaries: bool

    @classmethod
    def of(cls, order: int, vocabulary_size: int, boundaries: bool) -> "Packing":
        bits = vocabulary_size.bit_length()
        return cls(order, bits, 63 // bits, -(-order // (63 // bits)), boundaries)

    @property
    def row_bits(self) -> int:
        """Room for a row's number in a sort key, which also holds a token and a parent."""
        return (63 - self.bits) // 2

    def place(self, depth: int) -> tuple[int, int]:
        """The column and the shift of a window's token number `depth`."""
        column, within = divmod(depth, self.per_word)
        return column, self.bits * (self.per_word - 1 - within)


@dataclass(frozen=True)
class Shuffled:
    """The rows of one stretch of the corpus; those of piece `p` begin at `bounds[p]`."""

    rows: Part
    bounds: Array


def shuffle(ids: Chunked, packing: Packing, work: Workspace) -> list[Shuffled]:
    # A quarter of what a key can number: a sample of this size never errs by that much.
    piece_windows = min(PIECE_WINDOWS, 1 << packing.row_bits - 2)
    pieces = -(-len(ids) // piece_windows)
    # Longer stretches as the corpus grows, or each would hold only a few rows of each piece.
    affordable = work.task_bytes // (8 * packing.width + 8)
    spans = cut(len(ids), min(max(_SHARD_WINDOWS, 4096 * pieces), affordable))
    splitters = np.empty((0, packing.width + 1), np.int64)
    if pieces > 1:
        sample = partial(_sample, ids, packing, _SAMPLES_PER_PIECE / piece_windows)
        rows = np.concatenate(work.map("Sampling", sample, spans))
        step = _SAMPLES_PER_PIECE
        splitters = np.ascontiguousarray(rows[np.lexsort(rows.T[::-1])][step::step])
    return work.map("Partitioning", partial(_shuffle, ids, packing, splitters, work.store), spans)


def _read(ids: Chunked, packing: Packing, span: Span) -> Array:
    """A stretch, and the tokens after it that its last windows reach."""
    return ids.read(span[0], min(span[1] + packing.order - 1, len(ids)))


def _sample(ids: Chunked, packing: Packing, share: float, span: Span) -> Array:
    tokens = _read(ids, packing, span)
    length = span[1] - span[0]
    places = np.random.default_rng(span).integers(length, size=round(length * share))
    return _windows_at(tokens, span[0], places, np.array(packing))


def _shuffle(
    ids: Chunked, packing: Packing, splitters: Array, store: Spill, span: Span
) -> Shuffled:
    tokens = _read(ids, packing, span)
    rows, bounds = _scatter(tokens, span[0], span[1] - span[0], np.array(packing), splitters)
    return Shuffled(store.put(rows.reshape(-1)), bounds * packing.width)


@inline
def _pack(tokens: Array, at: int, packing: Array, rows: Array, row: int) -> None:
    order, bits, per_word, width, boundaries = packing
    going = 1
    for column in range(width):
        word = 0
        taken = min(per_word, order - column * per_word)
        for _ in range(taken):
            token = tokens[unsigned(at)]
            word = word << bits | (token + 1) * (going & (boundaries | (token != EOS)))
            going &= token != EOS
            at = min(at + 1, len(tokens) - 1)
        rows[unsigned(row), column] = word << bits * (per_word - taken)


@kernel
def _windows_at(tokens: Array, first: int, places: Array, packing: Array) -> Array:
    """The rows for these places, each with its position in the corpus as a last column."""
    rows = np.empty((len(places), packing[3] + 1), np.int64)
    for row in range(len(places)):
        _pack(tokens, places[row], packing, rows, row)
        rows[row, -1] = first + places[row]
    return rows


@inline
def _piece_of(window: Array, splitters: Array) -> int:
    """How many splitters come before the window."""
    low, size = unsigned(0), unsigned(len(splitters) + 1)
    while size > 1:
        half = size >> unsigned(1)
        splitter, column = low + half - unsigned(1), unsigned(0)
        while splitters[splitter, column] == window[0, column] and column + 1 < window.shape[1]:
            column += unsigned(1)
        low += half * unsigned(splitters[splitter, column] < window[0, column])
        size -= half
    return low


@kernel
def _scatter(
    tokens: Array, first: int, length: int, packing: Array, splitters: Array
) -> tuple[Array, Array]:
    """A counting sort of the windows by piece. Those that are not counted go to one more."""
    width, boundaries, unwanted = packing[3], packing[4], len(splitters) + 1
    pieces = np.empty(length, np.uint32)
    bounds = np.zeros(unwanted + 3, np.int64)
    window = np.empty((1, width + 1), np.int64)
    for at in range(length):
        _pack(tokens, at, packing, window, 0)
        window[0, width] = first + at
        pieces[at] = _piece_of(window, splitters)
        if not boundaries and tokens[at] in (BOS, EOS):
            pieces[at] = unwanted
        bounds[pieces[at] + 2] += 1
    for piece in range(2, len(bounds)):
        bounds[piece] += bounds[piece - 1]
    rows = np.empty((length, width), np.int64)
    for at in range(length):
        _pack(tokens, at, packing, rows, bounds[pieces[at] + 1])
        bounds[pieces[at] + 1] += 1
    return rows, bounds[: unwanted + 1]
