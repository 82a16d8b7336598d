"""Turning the keys of a probing file back into n-grams.

If `a m b` is in a model, then `a m` and `m b` are in the level below. So each level is joined with
itself, and every candidate's key is looked for in the next table. Bigrams take V² candidates.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array, Span, index_type
from nextgram.backoff.contents import Contents
from nextgram.backoff.probing import (
    NO_CONTEXT,
    SIGN,
    SUFFIX_FACTOR,
    WORD_FACTOR,
    ProbingTables,
    fetched,
    probe,
)
from nextgram.errors import InputError, ModelFileError
from nextgram.jit import inline, kernel, signed, unsigned
from nextgram.runtime.progress import Report, silent
from nextgram.runtime.threads import in_order, thread_count
from nextgram.text.vocabulary import BOS, MARKERS, UNK
from nextgram.trie.packed import PackedTrie
from nextgram.trie.search import MISSING
from nextgram.trie.trie import Trie

_CANDIDATES_AT_ONCE = 1 << 28
_TILE = (
    256  # Sorted halves of keys share their top bits, so a tile reads a small part of the sieve.
)
_HOPELESS = 5  # With so many chance matches expected, there is one in over 99% of cases.


class _Level(NamedTuple):
    """For each node: its key, its first word's id in the file, its suffix, and its values' bits."""

    keys: Array
    firsts: Array
    suffixes: Array
    log10s: Array
    backoffs: Array


def inverted(contents: Contents, threads: int | None = None, report: Report = silent) -> Contents:
    """The same model as a trie, if it is in hash tables."""
    tables = contents.trie
    if not isinstance(tables, ProbingTables):
        return contents
    contents.vocabulary.to_bytes()  # Without the words, refuse before the work.
    level, ranked = _unigrams(contents, tables)
    trie = Trie.of_unigrams(len(ranked))
    log10s, backoffs = [], [np.zeros(1, np.float32)]
    for depth in range(tables.order):
        if depth:
            trie, level = _next_level(tables, trie, level, thread_count(threads), report)
        log10s.append((level.log10s | SIGN).view(np.float32))
        backoffs.append(level.backoffs.view(np.float32))
    if not np.isfinite([values.max(initial=0) for values in log10s + backoffs]).all():
        raise ModelFileError("the KenLM file is damaged: a probability is not a number")
    log10s[0][BOS] = -np.inf
    trie = replace(trie, log10s=log10s, backoffs=[one + np.float32(0) for one in backoffs[:-1]])
    return replace(
        contents, vocabulary=contents.vocabulary.select(ranked), trie=PackedTrie.of(trie)
    )


def _fields(tables: ProbingTables, depth: int) -> Array:
    """A row of uint32 for each bucket of a table."""
    offset, buckets, stride, _ = tables.tables[depth]
    return tables.data[offset : offset + buckets * stride].view("<u4").reshape(buckets, -1)


def _unigrams(contents: Contents, tables: ProbingTables) -> tuple[_Level, Array]:
    """The first level, with likely words first as after training; and each one's present id."""
    markers = [UNK, *tables.markers]
    ids = np.concatenate([markers, np.delete(np.arange(tables.sizes[0]), markers)])
    values = _fields(tables, 0)[ids]
    likeliest = np.argsort(values[len(MARKERS) :, 0] | SIGN, kind="stable")
    ranked = np.concatenate([np.arange(len(MARKERS)), likeliest + len(MARKERS)])
    ids, values = ids[ranked], values[ranked]
    values[1:][ids[1:] == UNK, :2] = (
        values[UNK, 0] | SIGN,
        NO_CONTEXT,
    )  # Markers that the file lacks.
    return _Level(ids, ids, np.zeros(len(ids), np.int32), values[:, 0], values[:, 1]), ranked


def _next_level(
    tables: ProbingTables, trie: Trie, below: _Level, threads: int, report: Report
) -> tuple[Trie, _Level]:
    depth = trie.order
    fields = _fields(tables, depth)
    keys = fields[:, :2].copy().view(np.int64)[:, 0]
    filled = np.flatnonzero(keys)
    lefts, left_halves, middles = _grouped(
        below.backoffs != NO_CONTEXT,
        below.suffixes,
        (below.firsts + 1).view(np.uint64) * WORD_FACTOR,
    )
    rights, right_halves, groups = _grouped(
        below.log10s < SIGN, trie.parents(depth - 1), below.keys.view(np.uint64) * SUFFIX_FACTOR
    )
    ranges = np.stack([groups.searchsorted(middles, side) for side in ("left", "right")], axis=1)
    done = np.cumsum(ranges[:, 1] - ranges[:, 0])
    total = int(done[-1]) if len(done) else 0
    if total * len(filled) > _HOPELESS << 64:
        raise _ambiguous(depth, total, "would have")
    sieve = np.zeros(1 << max(len(filled) // 2, 1).bit_length(), np.int64)
    _add(keys[filled], sieve)
    pairs = np.full((len(keys), 2), MISSING, index_type(len(below.keys)))

    def join(span: Span) -> int:
        return _join(left_halves, ranges, *span, right_halves, sieve, tables.lookup[depth:], pairs)

    cuts = done.searchsorted(np.arange(_CANDIDATES_AT_ONCE, total, _CANDIDATES_AT_ONCE))
    spans = list(pairwise(np.unique([0, *cuts, len(lefts)]).tolist()))
    stage, matches = f"Recovering {depth + 1}-grams", 0
    report(stage, 0, total)
    for (_, stop), found in zip(spans, in_order(join, spans, threads), strict=True):
        matches += found
        report(stage, int(done[stop - 1]), total)
    pairs = pairs[filled]
    if (pairs == MISSING).any():
        raise ModelFileError(
            f"the KenLM file is damaged: a {depth + 1}-gram extends no shorter one"
        )
    if matches > len(filled):
        raise _ambiguous(depth, total, "has")
    contexts, suffixes = lefts[pairs[:, 0]], rights[pairs[:, 1]]
    trie, (nodes,) = trie.extended([(contexts, trie.words[-1][suffixes])], threads)
    order = np.empty_like(nodes)
    order[nodes] = np.arange(len(nodes))
    buckets = filled[order]
    backoffs = fields[buckets, 3] if depth + 1 < tables.order else np.empty(0, np.uint32)
    return trie, _Level(
        keys[buckets], below.firsts[contexts[order]], suffixes[order], fields[buckets, 2], backoffs
    )


def _grouped(wanted: Array, groups: Array, halves: Array) -> tuple[Array, Array, Array]:
    """The wanted nodes with their halves and groups, sorted by group and then by the top bits."""
    nodes = np.flatnonzero(wanted).astype(index_type(len(wanted)))
    tops = (halves[nodes] >> np.uint64(44)).view(np.int64)
    nodes = nodes[np.argsort(groups[nodes].astype(np.int64) << 20 | tops)]
    return nodes, halves[nodes].view(np.int64), groups[nodes].astype(np.int64)


def _ambiguous(depth: int, candidates: int, verb: str) -> InputError:
    return InputError(
        f"this KenLM file cannot be converted exactly: among {candidates:.1e} possible "
        f"{depth + 1}-grams, more than one {verb} the same key; it can still score text"
    )


@inline
def _place(sieve: Array, key: int) -> tuple[int, int]:
    """The word of a Bloom filter that a key's top bits choose, and two bits in that word."""
    word = (unsigned(key) >> unsigned(32)) * unsigned(len(sieve)) >> unsigned(32)
    return word, 1 << (key >> 20 & 63) | 1 << (key >> 26 & 63)


@kernel
def _add(keys: Array, sieve: Array) -> None:
    """Put these keys into the Bloom filter `sieve`."""
    for key in keys:
        word, bits = _place(sieve, key)
        sieve[word] |= bits


@kernel
def _join(
    lefts: Array,
    ranges: Array,
    first: int,
    last: int,
    rights: Array,
    sieve: Array,
    tables: Array,
    pairs: Array,
) -> int:
    """Try each of `lefts[first:last]` with its range of `rights`. Their exclusive or is a key.

    `pairs[bucket]` gets the two that match it. Returns the number of matches.
    """
    table, matches = tables[0], 0
    while first < last:
        low, high, stop = ranges[first, 0], ranges[first, 1], first + 1
        while (
            stop < min(first + _TILE, last) and ranges[stop, 0] == low and ranges[stop, 1] == high
        ):
            stop += 1
        for start in range(low, high, _TILE):
            for left in range(first, stop):
                half = lefts[left]
                for right in range(unsigned(start), unsigned(min(start + _TILE, high))):
                    key = half ^ rights[right]
                    word, bits = _place(sieve, key)
                    if sieve[word] & bits != bits:
                        continue
                    entry = probe(table, key, fetched(table, key))
                    if entry:
                        bucket = (entry - table.address) // table.stride
                        pairs[bucket, 0], pairs[bucket, 1] = left, signed(right)
                        matches += 1
        first = stop
    return matches
