"""A model → an ARPA file. Threads format and compress runs of lines, which are written in order."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from nextgram import storage
from nextgram.arrays import Array, Record, cut
from nextgram.backoff.contents import Contents
from nextgram.compression import compress
from nextgram.files import PathLike, write_output
from nextgram.formats.arpa.header import ZERO, Header, escape, has_spaces
from nextgram.formats.arpa.numbers import MAX_NUMBER_BYTES, write_number
from nextgram.jit import address_of, inline, kernel, load, prefetch, signed, store
from nextgram.runtime.threads import in_order, thread_count
from nextgram.text.vocabulary import BOS
from nextgram.trie.columns import integer, offset, real
from nextgram.trie.packed import PackedTrie

_LINES_AT_ONCE = 1 << 16
_TAB, _SPACE, _NEWLINE = b"\t \n"


def write_arpa(
    contents: Contents,
    path: PathLike,
    compression: str = "",
    threads: int | None = None,
    comment: bool = True,
) -> None:
    """`compression` is a suffix such as ".gz", or empty. See `Header` for the `comment`."""
    pieces = _pieces(contents, contents.trie.loaded(), comment)
    with write_output(path, "ARPA") as file:
        for data in in_order(partial(_make, compression), pieces, thread_count(threads)):
            storage.write_block(file, data)


def _make(compression: str, piece: Callable[[], Any]) -> memoryview:
    return compress(piece(), compression)


def _pieces(
    contents: Contents, trie: PackedTrie, comment: bool
) -> Iterator[Callable[[], Array | bytes]]:
    escaped, unigram = has_spaces(contents.vocabulary), trie.order == 1
    words = escape(contents.vocabulary) if escaped else contents.vocabulary
    sizes = trie.sizes + [0] * unigram
    counts = "".join(f"ngram {n}={size}\n" for n, size in enumerate(sizes, 1))
    if comment:
        yield Header(contents.rules, contents.origin, escaped, unigram).line
    yield f"\\data\\\n{counts}".encode
    model = trie.levels, words.text, words.spans, float(contents.origin.start_log10)
    for depth, size in enumerate(sizes):
        yield f"\n\\{depth + 1}-grams:\n".encode
        for span in cut(size, _LINES_AT_ONCE):
            yield partial(_lines, *model, depth, *span)
    yield "\n\\end\\\n".encode


@inline
def _parent(starts: Record, node: int) -> int:
    low, high = 0, starts.length - 1
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if offset(starts, middle) <= node else (low, middle)
    return low


@inline
def spell(levels: Array, nodes: Array, ngrams: Array) -> None:
    """Fill a column of `ngrams` with the ids of each node. `nodes` are rising, and are used up."""
    for k in range(len(ngrams) - 1, -1, -1):
        level = levels[k]
        parent = _parent(level.starts, nodes[0])
        end = offset(level.starts, parent + 1)
        for i in range(len(nodes)):
            ngrams[k, i] = integer(level.words, nodes[i])
            while end <= nodes[i]:
                parent += 1
                end = offset(level.starts, parent + 1)
            nodes[i] = parent


@kernel
def _lines(
    levels: Array, text: Array, spans: Array, start_log10: float, depth: int, first: int, last: int
) -> Array:
    """The ARPA lines of the nodes from `first` to `last` of a level, as UTF-8."""
    count = last - first
    nodes, ngrams = np.empty(count, np.int64), np.empty((depth + 1, count), np.int32)
    for i in range(count):
        nodes[i] = first + i
    spell(levels, nodes, ngrams)
    size = count * (2 * MAX_NUMBER_BYTES + depth + 4) + 8
    for k in range(depth + 1):
        for i in range(count):
            size += spans[ngrams[k, i], 1] - spans[ngrams[k, i], 0]
    out, at = np.empty(size, np.uint8), signed(0)
    for i in range(count):
        prefetch(address_of(text) + spans[ngrams[depth, min(i + 8, count - 1)], 0])
        is_start = depth == 0 and first + i == BOS
        log10 = start_log10 if is_start else real(levels[depth].log10s, first + i)
        at = write_number(min(log10, 0.0), ZERO, out, at)
        for k in range(depth + 1):
            out[at] = _SPACE if k else _TAB
            start, length = spans[ngrams[k, i], 0], spans[ngrams[k, i], 1] - spans[ngrams[k, i], 0]
            for step in range(0, length, 8):
                store(address_of(out) + at + 1 + step, load(address_of(text) + start + step))
            at += 1 + length
        if depth + 1 < max(len(levels), 2):
            out[at] = _TAB
            weight = real(levels[depth + 1].backoffs, first + i) if len(levels) > 1 else 0.0
            at = write_number(weight, ZERO, out, at + 1)
        out[at] = _NEWLINE
        at += 1
    return out[:at]
