"""The trie that KenLM and Sphinx store: keyed by the last word first, in bit-packed records."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array, index_type
from nextgram.backoff.contents import Contents, Origin
from nextgram.formats.arpa.header import plain_rules
from nextgram.formats.arpa.repairs import closed, fill_in, mend_unigrams
from nextgram.formats.arpa.sections import Section
from nextgram.formats.binary.cursor import Cursor
from nextgram.formats.binary.words import markers_first
from nextgram.jit import address_of, kernel, load
from nextgram.storage import expect
from nextgram.text.vocabulary import Vocabulary
from nextgram.trie.packed import PackedTrie
from nextgram.trie.search import MISSING
from nextgram.trie.trie import Trie, unite


class Level(NamedTuple):
    """The n-grams of one length. Each is the child of its suffix, and holds its first word."""

    words: Array
    log10s: Array
    backoffs: Array
    children: Array
    """Where each one's children begin, and then their total. The top level has none."""


def read_records(cursor: Cursor, count: int, widths: Mapping[str, int]) -> dict[str, Array]:
    """Each field of `count + 1` records, given the fields' bits in order."""
    stride = sum(widths.values())
    expect(max(widths.values()) <= 56, "its counts are out of range")
    data = cursor.take(np.uint8, ((count + 1) * stride + 7) // 8 + 8)
    fields = {}
    for (name, bits), first in zip(widths.items(), accumulate([0, *widths.values()]), strict=False):
        fields[name] = np.empty(count + 1, np.uint32 if bits <= 32 else np.int64)
        _unpack(data, first, stride, bits, fields[name])
    return fields


@kernel
def _unpack(data: Array, first: int, stride: int, bits: int, out: Array) -> None:
    """`out[i]` gets the `bits` bits from bit `first + i * stride` on."""
    for i in range(len(out)):
        bit = first + i * stride
        out[i] = load(address_of(data) + (bit >> 3)) >> (bit & 7) & (1 << bits) - 1


def turned_round(words: Vocabulary, levels: Iterable[Level], repairs: list[str]) -> Contents:
    """The model of a file's words and levels, which are checked here."""
    words, ids = markers_first(words)
    backward, absent = _checked(list(levels)), ids == MISSING
    ids[absent] = np.arange(backward.sizes[0], len(ids))
    _add_unigrams(backward, len(ids))
    backoffs = backward.backoffs[1] if backward.order > 1 else np.zeros(len(words), np.float32)
    unigrams = Section(backward, backward.log10s[0][ids], backoffs[ids], len(ids))
    ranked, origin = mend_unigrams(words, unigrams, Origin(), repairs)
    backward.log10s[0][ids] = unigrams.log10s
    backward = closed(_sorted(backward), [])
    trie = backward.moved(*backward.reversed(np.argsort(ids[ranked]).astype(np.int32)))
    del backward
    fill_in(trie, repairs)
    return Contents(plain_rules(), words.select(ranked), PackedTrie.of(trie), origin)


def _checked(levels: list[Level]) -> Trie:
    """Only what the pointers lead to: a header may count n-grams that are not there."""
    size = vocabulary_size = len(levels[0].words)
    trie = Trie([], [], [], [], [np.zeros(1, np.float32)])
    starts = np.array([0, size])
    for depth, level in enumerate(levels):
        size = int(starts[-1])
        rising = starts[0] == 0 and (starts[1:] >= starts[:-1]).all()
        expect(rising and size <= len(level.words), "its pointers are out of order")
        words, log10s, backoffs = level.words[:size], level.log10s[:size], level.backoffs[:size]
        expect(words.max(initial=0) < vocabulary_size, "an n-gram has a word that is not listed")
        largest = [values.max(initial=0) for values in (log10s, backoffs)]
        expect(np.isfinite(largest).all(), "a probability is not a number")
        trie.starts.append(starts.astype(index_type(size)))
        trie.words.append(words.astype(np.int32))
        trie.log10s.append(np.array(log10s, np.float32))
        trie.backoffs.extend([backoffs + np.float32(0)] * (depth + 1 < len(levels)))  # No -0.
        starts = level.children[: size + 1]
    return trie


def _add_unigrams(trie: Trie, size: int) -> None:
    """The new ones have no probability."""
    more, unigrams = (0, size - trie.sizes[0]), Trie.of_unigrams(size)
    trie.starts[0], trie.words[0] = unigrams.starts[0], unigrams.words[0]
    trie.log10s[0] = np.pad(trie.log10s[0], more, constant_values=np.nan)
    if trie.order > 1:
        trie.starts[1] = np.pad(trie.starts[1], more, "edge")
        trie.backoffs[1] = np.pad(trie.backoffs[1], more)


def _sorted(trie: Trie) -> Trie:
    """Sphinx leaves some children out of order."""
    for starts, words in zip(trie.starts, trie.words, strict=True):
        rises = np.ones(len(words) + 1, bool)
        np.greater(words[1:], words[:-1], out=rises[1:-1])
        rises[starts] = True
        if not rises.all():
            united, (places,) = unite([trie], [trie.words[0]], trie.sizes[0])
            return trie.moved(united, places)
    return trie
