"""How the training text was written, where the shapes of its tokens would mislead.

Tokens forget the spaces around them, and opening and closing quotes are one token. `text.traits`
guesses both from shape. Training notes each gap at which that guess is wrong ("C++", "10 € an"),
and which tokens stand beside opening and closing quotes; writing reads the notes.

A row of the table is (pair, trigram, count). The pair is a hash of two tokens' spellings, so no
change of ids bears on it, with a kind of note in its low bits. The trigram is 0 if the note holds
wherever the pair stands. Otherwise it holds where both trigrams around the gap have a row.
"""

from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from nextgram.arrays import SPAN_LENGTH, Array, Span, cut
from nextgram.jit import inline, kernel
from nextgram.runtime.chunked import Chunked
from nextgram.runtime.workspace import Workspace
from nextgram.text.quotes import GUILLEMETS
from nextgram.text.traits import JOINS_LEFT, JOINS_RIGHT, spelling_hashes
from nextgram.text.vocabulary import BOS, EOS, Vocabulary

# Of a gap: no space; a space; the token before it, or after it, is a quote with no partner.
JOINED, SPACED, LONE_OPENER, LONE_CLOSER = range(4)
# Of a quote: the way that it faces. And a row that says that the gaps were looked at.
_OPENS, _CLOSES, _HAS_GAPS = 4, 5, 7
_KIND = 7
_QUOTE, _ITSELF, _MARKER = 8, 16, 24  # These stand in a pair for a token's hash.
_FIRST, _BEFORE, _AFTER = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D, 0x369DEA0F31A53F85

_USUAL, _FEW, _MANY = 0.9, 20, 4000
"""A pair that is so nearly always, or never, written one way is always written so, unless it was
seen only a few times. One with many notes keeps no trigrams, and goes with the majority."""


def codes_of(vocabulary: Vocabulary) -> Array:
    codes = spelling_hashes(vocabulary.text, vocabulary.spans)
    codes[BOS] = codes[EOS] = _MARKER
    return codes


@inline
def _keys(before: Any, first: Any, second: Any, after: Any) -> tuple[Any, Any, Any]:
    """From the codes around a gap, its pair and its two trigrams. NumPy runs this too."""
    pair = (first * _FIRST + second) & ~_KIND
    return pair, pair + before * _BEFORE, pair + after * _AFTER


_keys_of_arrays = cast("Any", _keys).py_func


def _pairs(first: Array | int, second: Array | int) -> Array:
    pairs: Array = _keys_of_arrays(0, np.atleast_1d(first), second, 0)[0]
    return pairs


def _rows(pairs: Array, trigrams: Array | int = 0, counts: Array | int = 1) -> Array:
    return np.column_stack(np.broadcast_arrays(pairs, trigrams, counts)).astype(np.int64)


def gap_notes(codes: Array, ids: Array, at: Array, kinds: Array) -> Array:
    """Rows for the gaps after the positions `at`."""
    pairs, *trigrams = _keys_of_arrays(
        *codes[ids.take(at + np.arange(-1, 3)[:, None], mode="clip")]
    )
    return np.concatenate([_rows(pairs | kinds, one) for one in trigrams])


def quote_notes(codes: Array, ids: Array, at: Array, opens: Array) -> Array:
    """Rows for the straight quotes at the positions `at`."""
    before, own, after = (codes[ids[at + step]] for step in (-1, 0, 1))
    keys = _pairs(before, _QUOTE), _pairs(_QUOTE, after), _pairs(own, _ITSELF)
    return np.concatenate([_rows(key | np.where(opens, _OPENS, _CLOSES)) for key in keys])


def summed(tables: Iterable[Array], each_sorted: bool = False) -> Array:
    """One table, sorted, with a row for each pair and trigram."""
    rows = np.concatenate([np.empty((0, 3), np.int64), *tables])
    # NumPy's stable sort merges the runs that it finds, but is the slower on any other order.
    rows = rows.take(rows[:, 0].argsort(kind="stable" if each_sorted else None), axis=0)
    pair_of = _is_first(rows[:, 0]).cumsum()
    rows[:, 1] *= (np.bincount(pair_of, rows[:, 2]) < _MANY)[pair_of]
    # One key sorts five times as fast as two. The top of a hash tells a pair's few trigrams apart.
    bits = len(rows).bit_length() + 1
    keys = (pair_of << 64 - bits) + (rows[:, 1] >> bits)
    order = keys.argsort(kind="stable")
    firsts = np.flatnonzero(_is_first(keys[order]))
    table: Array = rows.take(order[firsts], axis=0)
    table[:, 2] = np.add.reduceat(rows[order, 2], firsts)
    return table


def _is_first(keys: Array) -> Array:
    """For each of some sorted keys, whether it differs from the one before."""
    return np.append(True, keys[1:] != keys[:-1])[: len(keys)]


class Tally:
    """The sum of the notes of many batches, whatever their sizes."""

    def __init__(self) -> None:
        self._tables: list[Array] = []

    def add(self, notes: Array | None) -> None:
        self._tables += [] if notes is None else [notes]
        if self._tables and sum(map(len, self._tables[1:])) > len(self._tables[0]) + (1 << 18):
            self._tables = [summed(self._tables, each_sorted=True)]

    def total(self) -> Array | None:
        return summed(self._tables, each_sorted=True) if self._tables else None


def learn(
    notes: Array | None, vocabulary: Vocabulary, ids: Chunked, work: Workspace
) -> Array | None:
    """A model's table, from the notes on a corpus: those that are the rule, and not slips."""
    tables = [_guillemet_notes(vocabulary, ids, pair) for pair in GUILLEMETS]
    if notes is not None:
        is_gap = notes[:, 0] & _KIND < _OPENS
        rules = _rules(notes.compress(is_gap, axis=0), codes_of(vocabulary), ids, work)
        tables += [notes[~is_gap], rules, np.array([[_HAS_GAPS, 0, 1]])]
    table = summed(tables, each_sorted=True)
    return table if len(table) else None


def _rules(notes: Array, codes: Array, ids: Chunked, work: Workspace) -> Array:
    if not len(notes):
        return notes
    is_pair, key_of = _is_first(notes[:, 0] & ~_KIND), _is_first(notes[:, 0]).cumsum()
    count = partial(_pair_counts, notes[is_pair, 0] & ~_KIND, codes, ids)
    spans = cut(len(ids), max(len(ids) // work.workers + 1, SPAN_LENGTH))
    totals = np.sum(work.map("Spacing", count, spans), axis=0)
    seen, total = np.bincount(key_of, notes[:, 2])[key_of] / 2, totals[is_pair.cumsum() - 1]
    usual = np.where(notes[:, 1] == 0, 0.5, np.where(total < _FEW, 1, _USUAL))
    always = seen >= usual * total
    at_times = (notes[:, 1] != 0) & ((total < _FEW) | (seen > (1 - _USUAL) * total))
    notes[:, 1] *= ~always
    return notes.compress((always | at_times) & (total > 0), axis=0)


def _guillemet_notes(vocabulary: Vocabulary, ids: Chunked, pair: str) -> Array:
    """How often each of the two opens: it begins a sentence, or is the first of both in one."""
    marks, opens = np.array(vocabulary.ids(pair)), np.zeros(2, np.int64)
    for stretch in ids.stretches((0, len(ids))) if marks.all() else ():
        at = np.flatnonzero((stretch == marks[0]) | (stretch == marks[1]) | (stretch == BOS))
        seen = stretch[at]
        for side in (0, 1):
            first = (seen[:-2] == BOS) & (seen[1:-1] == marks[side])
            opens[side] += np.sum(first & ((seen[2:] == marks[1 - side]) | (np.diff(at)[:-1] == 1)))
    keys = _pairs(codes_of(Vocabulary.of(["", "", "", *pair]))[-2:], _ITSELF) | _OPENS
    notes: Array = _rows(keys, 0, opens)[opens > 0]
    return notes


def _pair_counts(pairs: Array, codes: Array, ids: Chunked, span: Span) -> Array:
    """How often each of the sorted `pairs` stands in a span of the text."""
    bits, totals = len(pairs).bit_length() + 1, np.zeros(len(pairs), np.int64)
    buckets = np.bincount((pairs >> 64 - bits) + (1 << bits - 1) + 1, minlength=(1 << bits) + 1)
    starts, sieve = buckets.cumsum(dtype=np.int32), _sieve(pairs)
    for stretch in ids.stretches(span, overlap=1):
        _count_pairs(pairs, starts, bits, sieve, codes, stretch, totals)
    return totals


def _sieve(pairs: Array) -> Array:
    """Tells at a glance that most other pairs are not among these."""
    sieve = np.zeros(1 << min(max((16 * len(pairs)).bit_length(), 12), 24), np.bool_)
    sieve[pairs >> 3 & len(sieve) - 1] = True
    return sieve


@inline
def _place(keys: Array, key: int) -> int:
    """In a sorted array that is not empty, or -1."""
    low, size = 0, len(keys)
    while size > 1:
        low += (size >> 1) * (keys[low + (size >> 1)] <= key)
        size -= size >> 1
    return low if keys[low] == key else -1


@kernel
def _count_pairs(
    pairs: Array, starts: Array, bits: int, sieve: Array, codes: Array, ids: Array, totals: Array
) -> None:
    """`starts` says where the pairs with each value of their top `bits` begin."""
    passed, count = np.empty(len(ids), np.int64), 0
    for at in range(len(ids) - 1):  # With no branch, so that the cache misses overlap.
        first, second = codes[ids[at]], codes[ids[at + 1]]
        passed[count] = pair = _keys(first, first, second, second)[0]
        count += sieve[pair >> 3 & len(sieve) - 1]
    for pair in passed[:count]:
        bucket = (pair >> 64 - bits) + (1 << bits - 1)
        for place in range(starts[bucket], starts[bucket + 1]):
            totals[place] += pairs[place] == pair


def from_quote_habits(vocabulary: Vocabulary, habits: Array) -> Array:
    """The table for a file of version 1, whose rows are a token's id and four counts."""
    codes = codes_of(vocabulary)[habits[:, 0]]
    keys = [_pairs(codes, _QUOTE), _pairs(_QUOTE, codes)]
    table = summed(_rows(keys[i // 2] | _OPENS + i % 2, 0, habits[:, i + 1]) for i in range(4))
    rows: Array = table[table[:, 2] > 0]
    return rows


class Spacing:
    """A table, read for one vocabulary. With none, it has nothing to correct."""

    def __init__(self, vocabulary: Vocabulary, table: Array | None) -> None:
        self._vocabulary, self._table = vocabulary, summed([]) if table is None else table
        kinds = self._table[:, 0] & _KIND
        self.has_gaps = bool((kinds == _HAS_GAPS).any())
        self._gaps = _searchable(self._table[kinds <= SPACED])
        self._lone = _searchable(self._table[(kinds == LONE_OPENER) | (kinds == LONE_CLOSER)])

    @cached_property
    def _codes(self) -> Array:
        return codes_of(self._vocabulary)

    def facings(self, mark: int) -> tuple[int, int]:
        """How often a quote was seen to open, and to close."""
        opens, closes = self._facings(_pairs(self._codes[[mark]], _ITSELF))
        return opens.item(), closes.item()

    def opening_odds(self) -> Array:
        """For each token, the log odds that a straight quote opens after it, and before it."""
        sides = map(self._facings, (_pairs(self._codes, _QUOTE), _pairs(_QUOTE, self._codes)))
        return np.column_stack([np.log((opens + 0.3) / (closes + 0.3)) for opens, closes in sides])

    def _facings(self, pairs: Array) -> list[Array]:
        keys, counts = np.append(self._table[:, 0], 0), np.append(self._table[:, 2], 0)
        wanted = pairs | _OPENS, pairs | _CLOSES
        places = [keys[:-1].searchsorted(one) for one in wanted]
        return [counts[at] * (keys[at] == one) for at, one in zip(places, wanted, strict=True)]

    def lone_quotes(self, ids: Array) -> Array:
        """At each quote that belongs to a word, the side on which it joins it; elsewhere 0."""
        sides = np.zeros(len(ids), np.uint8)
        if self._lone:
            _apply(*self._lone, LONE_OPENER, self._codes, ids, sides)
        return sides

    def correct(self, ids: Array, traits: Array) -> None:
        """Make the `traits` at each position give the gaps that the training text had."""
        if self._gaps:
            _apply(*self._gaps, JOINED, self._codes, ids, traits)


def _searchable(rows: Array) -> tuple[Array, Array] | None:
    return (np.sort(rows[:, 0] + rows[:, 1]), _sieve(rows[:, 0])) if len(rows) else None


@kernel
def _apply(keys: Array, sieve: Array, kinds: int, codes: Array, ids: Array, traits: Array) -> None:
    """Change the `traits` beside each gap that has a note of the kind `kinds`, or of the next."""
    for at in range(len(ids) - 1):
        outer = codes[ids[max(at - 1, 0)]], codes[ids[min(at + 2, len(ids) - 1)]]
        pair, before, after = _keys(outer[0], codes[ids[at]], codes[ids[at + 1]], outer[1])
        for kind in range(kinds, kinds + 2 * sieve[pair >> 3 & len(sieve) - 1]):
            note = pair | kind
            if _place(keys, note) < 0 and (
                _place(keys, note + before) < 0 or _place(keys, note + after) < 0
            ):
                continue
            if kind == SPACED:
                traits[at] &= 0xFF ^ JOINS_RIGHT
                traits[at + 1] &= 0xFF ^ JOINS_LEFT
            elif kind == LONE_CLOSER:
                traits[at + 1] |= JOINS_LEFT
            else:
                traits[at] |= JOINS_RIGHT
