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
    first: tuple[int, int] = (0, 0)
    """The context and the word of the first n-gram, which the piece before may have too."""
    last: tuple[int, int] = (0, 0)
    first_count: int = 0
    last_count: int = 0


def count_piece(
    shuffled: list[Shuffled], packing: Packing, store: Spill, piece: int
) -> list[Piece]:
    """A radix sort from the first token on, in which each sort takes as many tokens as fit.

    A window's key is its node so far, its next tokens, and the number of its row.
    """
    parts = [one.rows.slice(int(one.bounds[piece]), int(one.bounds[piece + 1])) for one in shuffled]
    rows = Chunked(parts, np.int64).read().reshape(-1, packing.width)
    if len(rows) >> packing.row_bits:
        raise AssertionError("a piece has four times the size that its sample promised")
    keys, row_bits, bits = np.arange(len(rows)), len(rows).bit_length(), packing.bits
    words, ends = np.empty(len(rows) + 1, np.int32), np.zeros(len(rows) + 1, np.int32)
    levels, contexts, in_keys = [], 1, 0
    for depth in range(packing.order):
        if not in_keys:
            room, in_keys = 63 - max(contexts - 1, 0).bit_length(), packing.order - depth
            kept_bits = row_bits if in_keys * bits > room else 0  # The last sort needs no row.
            in_keys = min(in_keys, (room - kept_bits) // bits)
            _add_tokens(keys, rows, packing.fields(depth, in_keys), row_bits, kept_bits)
            keys.sort()
        in_keys -= 1
        starts = np.zeros(contexts + 1, np.int32)
        nodes, going = _add_level(keys, bits, in_keys * bits + kept_bits, starts, words, ends)
        levels.append(_piece(starts, words[:nodes], np.diff(ends[: nodes + 1]), store, f"{depth}"))
        keys, contexts = keys[:going], nodes
    return levels


def _piece(starts: Array, words: Array, counts: Array, store: Spill, group: str) -> Piece:
    kept = store.put(starts[:-1], group), store.put(words, group), store.put(counts, group)
    if not len(words):
        return Piece(*kept)
    nodes = np.array([0, len(words) - 1], starts.dtype)
    first, last = (starts.searchsorted(nodes, "right") - 1).tolist()
    edges = (first, words.item(0)), (last, words.item(-1))
    return Piece(*kept, *edges, counts.item(0), counts.item(-1))


@kernel
def _add_tokens(keys: Array, rows: Array, fields: Array, row_bits: int, kept_bits: int) -> None:
    """Turn keys `(node, row)` into `(node, tokens, row)`, with only `kept_bits` of the row."""
    column, shift, width, next_column, next_shift, next_width = fields
    for i in range(unsigned(len(keys))):
        row = keys[i] & (1 << row_bits) - 1
        key = keys[i] >> row_bits << width
        key |= rows[unsigned(row), unsigned(column)] >> shift & (1 << width) - 1
        key <<= next_width
        key |= rows[unsigned(row), unsigned(next_column)] >> next_shift & (1 << next_width) - 1
        keys[i] = key << kept_bits | row & (1 << kept_bits) - 1


@kernel
def _add_level(
    keys: Array, bits: int, rest_bits: int, starts: Array, words: Array, ends: Array
) -> tuple[int, int]:
    """Turn sorted keys `(context, token, rest)` into nodes, and into keys `(node, rest)`.

    Each run of one context and token is a node; its count is the length of the run. A window that
    has ended is dropped. For `a b a c a` at level 0, where the rest is the next token, the keys

        (0 a -) (0 a b) (0 a c) (0 b a) (0 c a)    give    words [a b c]    ends [0 3 4 5]
          (0 -)   (0 b)   (0 c)   (1 a)   (2 a)    which are the next level's.

    `starts` must be zeros. Returns how many nodes there are, and how many keys.
    """
    nodes, going, previous = unsigned(0), unsigned(0), -1
    for i in range(unsigned(len(keys))):
        ngram, rest = keys[i] >> rest_bits, keys[i] & (1 << rest_bits) - 1
        token = ngram & (1 << bits) - 1
        words[nodes] = token - 1
        nodes += unsigned((ngram != previous) & (token != 0))
        previous = ngram
        keys[going] = (signed(nodes) - 1) << rest_bits | rest
        going += unsigned(token != 0)
        ends[nodes], starts[unsigned((ngram >> bits) + 1)] = going, nodes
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
    first_context = [0] * len(pieces)
    for depth in range(len(pieces[0])):
        starts, words, counts = [], [], []
        total, last, last_count = 0, None, np.zeros(1, dtype)
        for index, piece in enumerate(one[depth] for one in pieces):
            nodes, base = len(piece.words), first_context[index]
            shared = nodes > 0 and (base + piece.first[0], piece.first[1]) == last
            own = piece.starts.slice(shared_context[index], len(piece.starts))
            starts.append(own.shifted(total - shared))
            shared_context[index], first_context[index] = shared, total - shared
            if shared:
                last_count += piece.first_count
            if nodes > shared:
                # The last count stands apart, because later pieces may add to it.
                last = base + piece.last[0], piece.last[1]
                last_count = np.array([piece.last_count], dtype)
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
