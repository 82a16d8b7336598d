"""Corpus → the trie of raw counts: shuffle the windows, count each piece, join the pieces."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from nextgram.arrays import Array, index_type
from nextgram.jit import kernel, signed, unsigned
from nextgram.runtime.chunked import Chunked, Part
from nextgram.runtime.spill import Spill
from nextgram.runtime.workspace import Workspace, workspace
from nextgram.trie.chunked import ChunkedLevel, in_shares
from nextgram.trie.trie import Trie
from nextgram.trie.windows import Packing, Shuffled, shuffle


@dataclass(frozen=True)
class Piece:
    """One task's share of a level, numbered from 0, and what joins it to its neighbours."""

    starts: Part
    words: Part
    counts: Part
    first: tuple[int, ...] = ()
    """The first n-gram, which the piece before may have too."""
    last: tuple[int, ...] = ()
    first_count: int = 0
    last_count: int = 0


def count_piece(
    shuffled: list[Shuffled], packing: Packing, store: Spill, piece: int
) -> list[Piece]:
    parts = [one.rows.slice(int(one.bounds[piece]), int(one.bounds[piece + 1])) for one in shuffled]
    rows = Chunked(parts, np.int64).read().reshape(-1, packing.width)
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
        levels.append(Piece(*kept, *edges, *counts[:1].tolist(), *counts[-1:].tolist()))  # type: ignore[arg-type]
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
    For `a b a c a` at level 0, the keys

        (0 a 0) (0 a 2) (0 a 4) (0 b 1) (0 c 3)    give    words [a b c]    ends [0 3 4 5]
        (0 b 0) (0 c 2)         (1 a 1) (2 a 3)    which are the next level's, once sorted.

    `column` and `shift` say where a row has its next token. `starts` must be zeros.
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


def count_ids(ids: Array, vocabulary_size: int, order: int, threads: int | None = None) -> Trie:
    """The n-grams of runs of ids that each end in `</s>`, without the markers."""
    with workspace(threads) as work:
        levels = count_ngrams(Chunked.of(ids.copy()), vocabulary_size, order, False, work)
        return Trie.of_chunked(levels)


def count_ngrams(
    ids: Chunked, size: int, order: int, boundaries: bool, work: Workspace
) -> list[ChunkedLevel]:
    """`size` is the vocabulary's. The result does not depend on how the work was shared out."""
    dtype = index_type(len(ids))
    packing = Packing.of(order, size, boundaries)
    work.check_disk(_least_scratch(len(ids), size, packing))
    shuffled = shuffle(ids, packing, work)
    count = partial(count_piece, shuffled, packing, work.store)
    pieces = work.map("Counting", count, range(len(shuffled[0].bounds) - 1))
    Chunked([one.rows for one in shuffled], np.int64).discard()
    return _with_every_token(join_pieces(pieces, dtype), size)


def _least_scratch(tokens: int, vocabulary_size: int, packing: Packing) -> int:
    """The bytes of the windows and of their counts, if the text is about as varied as most.

    It errs low: a job that would have fitted must not be refused.
    """
    ngrams = sum(
        min(vocabulary_size**n, tokens * n // 20, tokens // 4) for n in range(1, packing.order + 1)
    )
    return 8 * packing.width * tokens + 5 * ngrams


def join_pieces(pieces: list[list[Piece]], dtype: DTypeLike) -> list[ChunkedLevel]:
    """Put the pieces end to end. An n-gram on the border of two belongs to the first."""
    levels = []
    shared_context = [index > 0 for index in range(len(pieces))]  # All have the root.
    for depth in range(len(pieces[0])):
        starts, words, counts = [], [], []
        total, last, last_count = 0, None, np.zeros(1, dtype)
        for index, piece in enumerate(one[depth] for one in pieces):
            shared, nodes = piece.first == last, len(piece.words)
            own = piece.starts.slice(shared_context[index], len(piece.starts))
            starts.append(own.shifted(total - shared))
            shared_context[index] = shared
            if shared:
                last_count += piece.first_count
            if nodes > shared:
                # The last count stands apart, because later pieces may add to it.
                last, last_count = piece.last, np.array([piece.last_count], dtype)
                words.append(piece.words.slice(shared, nodes))
                counts += [piece.counts.slice(shared, nodes - 1), Part.of(last_count)]
                total += nodes - shared
        starts.append(Part.of(np.array([total], dtype)))
        levels.append(
            ChunkedLevel(Chunked(starts, dtype), Chunked(words, np.int32), Chunked(counts, dtype))
        )
    return levels


def _with_every_token(levels: list[ChunkedLevel], size: int) -> list[ChunkedLevel]:
    """Give a node to the tokens that never occur, such as `<unk>`, so that node equals id."""
    first, *longer = levels
    assert first.counts is not None
    seen, counts = first.words.read(), np.zeros(size, first.counts.dtype)
    counts[seen] = first.counts.read()
    ids = np.arange(size + 1, dtype=np.int32)
    if longer:
        starts = longer[0].starts.read()[np.searchsorted(seen, ids)]
        longer[0] = replace(longer[0], starts=in_shares(starts))
    return [ChunkedLevel.of(np.array([0, size], counts.dtype), ids[:-1], counts), *longer]
