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
from nextgram.jit import inline, kernel, signed, unsigned
from nextgram.runtime.chunked import Chunked, Part
from nextgram.runtime.spill import Spill
from nextgram.runtime.workspace import Workspace
from nextgram.text.vocabulary import BOS, EOS

PIECE_WINDOWS = 1 << 17
_SAMPLES_PER_PIECE = 64
_SHARD_WINDOWS = 1 << 19
_TOGETHER = 256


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

    def fields(self, depth: int, count: int) -> Array:
        """The column, shift and width of `count` tokens from number `depth` on, in two parts."""
        column, within = divmod(depth, self.per_word)
        here = min(count, self.per_word - within)
        shifts = self.per_word - within - here, self.per_word - (count - here)
        parts = (column, shifts[0], here), (column + (here < count), shifts[1], count - here)
        return np.array([(at, self.bits * low, self.bits * n) for at, low, n in parts]).reshape(-1)


@dataclass(frozen=True)
class Shuffled:
    """The rows of one span of the corpus; those of piece `p` begin at `bounds[p]`."""

    rows: Part
    bounds: Array


def shuffle(ids: Chunked, packing: Packing, work: Workspace) -> list[Shuffled]:
    # A quarter of what a key can number: a sample of this size never errs by that much.
    piece_windows = min(PIECE_WINDOWS, 1 << packing.row_bits - 2)
    pieces = -(-len(ids) // piece_windows)
    # Longer spans as the corpus grows, or each would hold only a few rows of each piece.
    affordable = work.task_bytes // (16 * packing.width + 8)
    spans = cut(len(ids), min(max(_SHARD_WINDOWS, 4096 * pieces), affordable))
    splitters = np.empty((0, packing.width + 1), np.int64)
    if pieces > 1:
        sample = partial(_sample, ids, packing, _SAMPLES_PER_PIECE / piece_windows)
        rows = np.concatenate(work.map("Sampling", sample, spans))
        step = _SAMPLES_PER_PIECE
        splitters = np.ascontiguousarray(rows[np.lexsort(rows.T[::-1])][step::step])
    return work.map("Partitioning", partial(_shuffle, ids, packing, splitters, work.store), spans)


def _read(ids: Chunked, packing: Packing, span: Span) -> Array:
    """A span, and the tokens after it that its last windows reach."""
    return ids.read(span[0], min(span[1] + packing.order - 1, len(ids)))


def _sample(ids: Chunked, packing: Packing, share: float, span: Span) -> Array:
    """Some rows of a span, each with its position in the corpus as a last column."""
    length, reach = span[1] - span[0], np.arange(packing.order)
    places = np.random.default_rng(span).integers(length, size=round(length * share))
    tokens = np.pad(_read(ids, packing, span), (0, packing.order), constant_values=EOS)
    rows = _windows(tokens[places[:, None] + reach].reshape(-1), np.array(packing))
    return np.column_stack([rows[:: packing.order], span[0] + places])


def _shuffle(
    ids: Chunked, packing: Packing, splitters: Array, store: Spill, span: Span
) -> Shuffled:
    rows = _windows(_read(ids, packing, span), np.array(packing))[: span[1] - span[0]]
    if not packing.boundaries:  # Those that begin with a marker are not counted.
        first_tokens = (rows[:, 0] >> packing.bits * (packing.per_word - 1)) - 1
        rows = rows[(first_tokens != BOS) & (rows[:, 0] != 0)]
    bounds = np.array([0, len(rows)])
    if len(splitters):
        rows, bounds = _scatter(rows, span[0], splitters)
    return Shuffled(store.put(rows.reshape(-1)), bounds * packing.width)


@kernel
def _windows(tokens: Array, packing: Array) -> Array:
    """The row for each position. It is the next position's, shifted along by one token.

    At 4 bits a token and order 3, `[5, 7, 2, 1]`, where 2 is `</s>`, gives rows that begin
    0x683, 0x830, 0x300 and 0x200.
    """
    order, bits, per_word, width, boundaries = packing
    rows = np.empty((len(tokens), width), np.int64)
    for column in range(width):
        used = -1 << bits * (per_word - min(per_word, order - column * per_word))
        word = 0
        for at in range(len(tokens) - 1, -1, -1):
            token, going = tokens[unsigned(at)], -signed(tokens[unsigned(at)] != EOS)
            first = (token + 1) & (going | -boundaries)
            if column:  # What falls out of the column before.
                later = unsigned(min(at + 1, len(tokens) - 1))
                first = rows[later, column - 1] & (1 << bits) - 1 & going & -(at < later)
            word = (first << bits * (per_word - 1) | (word & going) >> bits) & used
            rows[unsigned(at), column] = word
    return rows


@inline
def _is_before(splitters: Array, splitter: int, rows: Array, row: int, position: int) -> bool:
    for column in range(rows.shape[1]):
        if splitters[splitter, column] != rows[row, column]:
            return bool(splitters[splitter, column] < rows[row, column])
    return bool(splitters[splitter, rows.shape[1]] < position)


@kernel
def _scatter(rows: Array, first: int, splitters: Array) -> tuple[Array, Array]:
    """A counting sort of rows by how many splitters come before them; and where each piece begins.

    `first` is the position of the first row.
    """
    heads = np.full(2 << int(np.log2(len(splitters))), np.iinfo(np.int64).max)
    for i in range(len(splitters)):
        heads[i] = splitters[i, 0]
    pieces, bounds = np.zeros(len(rows), np.uint32), np.zeros(len(splitters) + 3, np.int64)
    for start in range(0, len(rows), _TOGETHER):
        block = range(unsigned(start), unsigned(min(start + _TOGETHER, len(rows))))
        half = unsigned(len(heads) >> 1)
        while half:  # A binary search by the first column, a step at a time for many rows.
            for row in block:
                pieces[row] += half * unsigned(
                    heads[pieces[row] + half - unsigned(1)] < rows[row, 0]
                )
            half >>= unsigned(1)
        for row in block:
            low = high = signed(pieces[row])
            if heads[low] == rows[row, 0]:
                high = len(splitters)
            while low < high:
                middle = (low + high) >> 1
                before = _is_before(splitters, middle, rows, row, first + signed(row))
                low, high = (middle + 1, high) if before else (low, middle)
            pieces[row] = low
            bounds[low + 2] += 1
    for piece in range(2, len(bounds)):
        bounds[piece] += bounds[piece - 1]
    out = np.empty_like(rows)
    for row in range(len(rows)):
        at = unsigned(bounds[pieces[row] + 1])
        bounds[pieces[row] + 1] += 1
        for column in range(unsigned(rows.shape[1])):
            out[at, column] = rows[row, column]
    return out, bounds[:-1]
