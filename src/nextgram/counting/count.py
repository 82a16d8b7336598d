"""Corpus → the trie of raw counts: shuffle the windows, count each piece, join the pieces."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import DTypeLike

from nextgram.counting.pieces import PieceLevel, count_piece
from nextgram.counting.trie import Level, in_shares
from nextgram.counting.windows import Packing, shuffle
from nextgram.text.corpus import Corpus
from nextgram.work.strand import Part, Strand, index_type
from nextgram.work.workspace import Workspace


def count_ngrams(corpus: Corpus, order: int, boundaries: bool, work: Workspace) -> list[Level]:
    """The result does not depend on where the pieces were cut, or on who counted them."""
    size, dtype = len(corpus.vocabulary), index_type(len(corpus.ids))
    packing = Packing.of(order, size, boundaries)
    work.check_disk(_least_scratch(len(corpus.ids), size, packing))
    shuffled = shuffle(corpus.ids, packing, work)
    count = partial(count_piece, shuffled, packing, work.store)
    pieces = work.map("Counting", count, range(len(shuffled[0].bounds) - 1))
    Strand([one.rows for one in shuffled], np.int64).discard()
    return _with_every_token(join_pieces(pieces, dtype), size)


def _least_scratch(tokens: int, vocabulary_size: int, packing: Packing) -> int:
    """The bytes of the windows and of their counts, if the text is about as varied as most.

    It errs low: a job that would have fitted must not be refused.
    """
    ngrams = sum(
        min(vocabulary_size**n, tokens * n // 20, tokens // 4) for n in range(1, packing.order + 1)
    )
    return 8 * packing.width * tokens + 5 * ngrams


def join_pieces(pieces: list[list[PieceLevel]], dtype: DTypeLike) -> list[Level]:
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
        levels.append(Level(Strand(starts, dtype), Strand(words, np.int32), Strand(counts, dtype)))
    return levels


def _with_every_token(levels: list[Level], size: int) -> list[Level]:
    """Give a node to the tokens that never occur, such as `<unk>`, so that node equals id."""
    first, *longer = levels
    assert first.counts is not None
    seen, counts = first.words.read(), np.zeros(size, first.counts.dtype)
    counts[seen] = first.counts.read()
    ids = np.arange(size + 1, dtype=np.int32)
    if longer:
        starts = longer[0].starts.read()[np.searchsorted(seen, ids)]
        longer[0] = replace(longer[0], starts=in_shares(starts))
    return [Level.of(np.array([0, size], counts.dtype), ids[:-1], counts), *longer]
