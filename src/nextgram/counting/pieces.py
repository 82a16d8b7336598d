"""Step two of counting: each range of windows builds its own piece of the trie."""

from dataclasses import dataclass

import numpy as np

from nextgram.counting.windows import Packing, Shuffled
from nextgram.jit import Array, kernel, signed, unsigned
from nextgram.work.store import Store
from nextgram.work.strand import Part, Strand


@dataclass(frozen=True)
class PieceLevel:
    """A `Level` of one piece, numbered from 0, and what is needed to join it to its neighbours."""

    starts: Part
    words: Part
    counts: Part
    first: tuple[int, ...] = ()
    """The first n-gram, which the piece before may have too."""
    last: tuple[int, ...] = ()
    first_count: int = 0
    last_count: int = 0


def count_piece(
    shuffled: list[Shuffled], packing: Packing, store: Store, piece: int
) -> list[PieceLevel]:
    parts = [one.rows.slice(int(one.bounds[piece]), int(one.bounds[piece + 1])) for one in shuffled]
    rows = Strand(parts, np.int64).read().reshape(-1, packing.width)
    row_bits, row_mask = packing.row_bits, (1 << packing.row_bits) - 1
    if len(rows) > row_mask:
        raise AssertionError("a piece has four times the size that its sample promised")
    keys = rows[:, 0] >> packing.place(0)[1] << row_bits | np.arange(len(rows))
    words, ends = np.empty(len(rows), np.int32), np.zeros(len(rows) + 1, np.int32)
    levels, contexts = [], 1
    for depth in range(packing.order):
        keys.sort()
        edges = [_ngram(rows[key & row_mask], packing, depth) for key in (*keys[:1], *keys[-1:])]
        starts = np.zeros(contexts + 1, np.int32)
        following = packing.place(min(depth + 1, packing.order - 1))
        nodes, going = _add_level(
            keys, rows, packing.bits, row_bits, *following, starts, words, ends
        )
        counts = np.diff(ends[: nodes + 1])
        columns = (starts[:-1], words[:nodes], counts)
        kept = [store.put(column, f"{depth}") for column in columns]
        levels.append(PieceLevel(*kept, *edges, *counts[:1].tolist(), *counts[-1:].tolist()))  # type: ignore[arg-type]
        keys, contexts = keys[:going], nodes
    return levels


def _ngram(row: Array, packing: Packing, depth: int) -> tuple[int, ...]:
    column, shift = packing.place(depth)
    words = row.tolist()
    return (*words[:column], words[column] >> shift)


@kernel
def _add_level(
    keys: Array,
    rows: Array,
    bits: int,
    row_bits: int,
    column: int,
    shift: int,
    starts: Array,
    words: Array,
    ends: Array,
) -> tuple[int, int]:
    """Turn sorted keys `(context, token, row)` into nodes, and into the keys of the next level.

    Each run of one context and token is a node; its count is the length of the run.
    Returns how many nodes there are, and how many windows go on.
    """
    one, token_mask, row_mask = unsigned(1), (1 << bits) - 1, (1 << row_bits) - 1
    nodes, going, previous = unsigned(0), unsigned(0), -1
    for i in range(unsigned(len(keys))):
        ngram, row = keys[i] >> row_bits, keys[i] & row_mask
        nodes += unsigned(ngram != previous)
        previous = ngram
        words[nodes - one] = (ngram & token_mask) - 1
        ends[nodes] = i + one
        starts[unsigned((ngram >> bits) + 1)] = nodes
        token = rows[unsigned(row), unsigned(column)] >> shift & token_mask
        keys[going] = ((signed(nodes) - 1) << bits | token) << row_bits | row
        going += unsigned(token != 0)
    reached = 0
    for context in range(len(starts)):  # A context with no children starts where the last ended.
        starts[context] = reached = max(reached, starts[context])
    return signed(nodes), signed(going)
