"""A model → KenLM's probing file. Threads fill the tables, which are written in order."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

import numpy as np

from nextgram import storage
from nextgram.arrays import Array, Span, cut
from nextgram.backoff.contents import Contents
from nextgram.backoff.probing import LOW_HALF, MAX_PROBES, home, key_with
from nextgram.errors import option, warn
from nextgram.formats.arpa.header import ZERO, escape, has_spaces
from nextgram.formats.arpa.writer import spell
from nextgram.formats.binary.header import TOKENIZERS, WORD_ENTRY, BinaryHeader, TextSettings
from nextgram.formats.binary.words import hashes
from nextgram.jit import address_of, kernel, load, prefetch, signed, store
from nextgram.runtime.threads import in_order
from nextgram.runtime.workspace import Workspace
from nextgram.text.vocabulary import BOS
from nextgram.trie.columns import offset, real
from nextgram.trie.packed import PackedTrie

_WHEEL_MAX_ORDER = 6
_AT_ONCE = 1 << 13  # Entries whose words and keys stay in the processor's cache.
_BLOCK_BYTES = 4 << 20
_AHEAD = 24
Entries = Callable[[int, int], tuple[Array, Array]]
"""The keys of a range of entries, and their values' bits."""


def write_probing(contents: Contents, file: BinaryIO, name: str, work: Workspace) -> None:
    for piece in in_order(lambda make: make(), _pieces(contents, name, work), work.threads):
        data = np.frombuffer(piece, np.uint8).data
        for start, stop in cut(len(data), _BLOCK_BYTES):
            storage.write_block(file, data[start:stop])


def _pieces(
    contents: Contents, name: str, work: Workspace
) -> Iterator[Callable[[], Array | bytes]]:
    trie, settings = contents.trie.loaded(), _settings(contents, name)
    words = escape(contents.vocabulary) if settings.escaped else contents.vocabulary
    header = BinaryHeader(trie.sizes + [0] * (trie.order == 1))  # KenLM needs two orders.
    room = work.block_bytes // (work.threads + 3)  # So many pieces may be under way.
    yield header.to_bytes
    yield np.array([0, len(words)], "<u4").tobytes
    keys, ids = hashes(words)[1:], np.arange(1, len(words))
    listed = (lambda start, stop: (keys[start:stop], ids[start:stop])), len(ids)
    yield from _table(*listed, header.buckets(0), WORD_ENTRY.itemsize, room)
    start_log10 = float(contents.origin.start_log10)
    entries = [
        partial(_entries, trie.levels, depth, extended, start_log10)
        for depth, extended in zip(
            range(len(header.counts)), _suffixes(contents, trie), strict=False
        )
    ]
    yield lambda: entries[0](0, len(words))[1]
    yield settings.to_bytes
    for depth, count in list(enumerate(header.counts))[1:]:
        yield from _table(entries[depth], count, header.buckets(depth), header.stride(depth), room)
    yield words.to_bytes


def _settings(contents: Contents, name: str) -> TextSettings:
    rules, order = contents.rules, contents.trie.order
    settings = TextSettings(
        boundaries=contents.origin.boundaries, escaped=has_spaces(contents.vocabulary)
    )
    if order > _WHEEL_MAX_ORDER:
        warn(
            f"{name} has order {order}; KenLM stops at {_WHEEL_MAX_ORDER} unless compiled for more"
        )
    if rules.tokenizer.name in TOKENIZERS:
        if rules.splitter.abbreviations:
            warn(f"{name} has no room for the model's own abbreviations, so they are left out")
        return settings._replace(**rules.settings)
    wanted = ", ".join(option(key, str(value)) for key, value in rules.settings.items() if value)
    warn(f"{name} has no room for its tokenizer; to score raw text, load it with {wanted}")
    return settings


def _suffixes(contents: Contents, trie: PackedTrie) -> list[Array]:
    """For each level, which n-grams end a longer one. Empty means all that do not begin with `<s>`,
    as in a model that is counted from text and not pruned."""
    marks = [np.empty(0, np.bool_)] * (trie.order + 1)
    if contents.origin.pruned or not trie.has_counts:
        for depth, links in enumerate(trie.unpacked([]).suffix_links[1:]):
            marks[depth] = np.zeros(trie.sizes[depth], np.bool_)
            marks[depth][links] = True
    return marks


@kernel
def _entries(
    levels: Array, depth: int, extended: Array, start_log10: float, first: int, last: int
) -> tuple[Array, Array]:
    """The key and the values of each node from `first` to `last` of a level."""
    count, is_top = last - first, depth + 1 == len(levels)
    keys, ngrams = np.empty(count, np.int64), np.empty((depth + 1, count), np.int32)
    for i in range(count):
        keys[i] = first + i
    spell(levels, keys, ngrams)
    for i in range(count):
        keys[i] = ngrams[depth, i]
    for k in range(depth - 1, -1, -1):
        for i in range(count):
            keys[i] = key_with(keys[i], signed(ngrams[k, i]))
    reals = np.empty(2 * count, np.float32)
    for i in range(count):
        node = first + i
        log10 = start_log10 if depth == 0 and node == BOS else real(levels[depth].log10s, node)
        log10 = abs(min(ZERO if log10 == -np.inf else log10, 0.0))
        ends_longer = extended[node] if len(extended) else ngrams[0, i] != BOS
        reals[2 * i], reals[2 * i + 1] = log10 if ends_longer and not is_top else -log10, -0.0
        if not is_top:
            above = levels[depth + 1]
            backoff = real(above.backoffs, node)
            if backoff != 0:
                reals[2 * i + 1] = ZERO if backoff == -np.inf else backoff
            elif offset(above.starts, node) < offset(above.starts, node + 1):
                reals[2 * i + 1] = 0.0
    return keys, reals.view(np.int64)


def _table(
    entries: Entries, count: int, buckets: int, stride: int, room: int
) -> Iterator[Callable[[], Array]]:
    """The pieces of one table, of about `room` bytes each."""
    for span in cut(buckets, max(room // stride, 8 * MAX_PROBES)):
        yield partial(_filled, entries, count, buckets, stride, span)


def _filled(entries: Entries, count: int, buckets: int, stride: int, span: Span) -> Array:
    """A range of buckets. With a margin on each side, it comes out as it would in the whole."""
    size = min(span[1] - span[0] + 2 * MAX_PROBES, buckets)
    margin = (size - (span[1] - span[0])) // 2
    table = np.zeros(size * stride, np.uint8)
    for start, stop in cut(count, _AT_ONCE):
        _insert(*entries(start, stop), buckets, (span[0] - margin) % buckets, stride, table)
    return table[margin * stride : (margin + span[1] - span[0]) * stride]


@kernel
def _insert(
    keys: Array, values: Array, buckets: int, first: int, stride: int, table: Array
) -> None:
    """Add the entries that are at home in `table`, which holds the buckets from `first` on."""
    rows, count = np.empty((len(keys) + 1, 2), np.int64), 0
    for i in range(len(keys)):
        bucket = home(keys[i], buckets) - first
        rows[count, 0], rows[count, 1] = i, stride * (bucket + buckets * (bucket < 0))
        count += rows[count, 1] < len(table)
    start = address_of(table)
    for row in range(count):
        soon = start + rows[min(row + _AHEAD, count - 1), 1]
        prefetch(soon)
        prefetch(soon + 56)
        i, at = rows[row, 0], rows[row, 1]
        while load(start + at):
            at = at + stride if at + stride < len(table) else 0
        store(start + at, keys[i])
        if stride == 16:
            store(start + at + 8, values[i])
        else:
            store(start + at + 4, keys[i] >> 32 & LOW_HALF | values[i] << 32)
