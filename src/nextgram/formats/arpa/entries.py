"""The lines of one section → numbers and the places of words."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from nextgram.arrays import Array
from nextgram.formats.arpa.numbers import read_number
from nextgram.jit import address_of, inline, kernel, load, signed, unsigned

_NEWLINE = 10
_GAPS = sum(1 << byte for byte in b"\0\t\r ")  # As in KenLM, a word may hold other controls.
_ONES = 0x01010101010101
_NO_PROBABILITY, _FEW_WORDS, _NO_BACKOFF, _MANY_FIELDS = range(1, 5)
_FAULTS = {
    _NO_PROBABILITY: "it does not begin with a log probability",
    _FEW_WORDS: "it has too few words for a {order}-gram",
    _NO_BACKOFF: "what follows the {order}-gram is not a back-off weight",
    _MANY_FIELDS: "it has too many fields for a {order}-gram",
}


class BadEntry(Exception):
    def __init__(self, offset: int, cause: str) -> None:
        self.offset, self.cause = offset, cause


class Entries(NamedTuple):
    log10s: Array
    backoffs: Array
    spans: Array
    """The start and stop of each word of each entry."""
    lines: int


def split_entries(text: Array, order: int) -> Entries:
    """`text` is whole lines, with eight more bytes readable after them."""
    lines = int(np.count_nonzero(text == _NEWLINE))
    room = min(lines, len(text) // (2 * order) + 1)
    log10s, backoffs = np.empty(room, np.float32), np.zeros(room, np.float32)
    spans = np.empty((room * order, 2), np.int64)
    count, at, fault = _split(text, order, log10s, backoffs, spans)
    if fault:
        raise BadEntry(at, _FAULTS[fault].format(order=order))
    return Entries(log10s[:count], backoffs[:count], spans[: count * order], lines)


@inline
def _skip_gap(text: Array, at: int) -> int:
    while _GAPS >> min(signed(text[unsigned(at)]), 33) & 1:
        at += 1
    return at


@inline
def _field_end(text: Array, at: int) -> int:
    while True:
        # Seven bytes at a time: the lowest flag marks the first byte that is a space or below.
        word = load(address_of(text) + at) & 0xFF * _ONES
        at += trailing_zeros((word - 33 * _ONES) & ~word & 0x80 * _ONES | 1 << 56) >> 3
        byte = signed(text[unsigned(at)])
        if (_GAPS | 1 << _NEWLINE) >> min(byte, 33) & 1:
            return at
        at += 1


@kernel
def _split(
    text: Array, order: int, log10s: Array, backoffs: Array, spans: Array
) -> tuple[int, int, int]:
    """Returns how many entries there are, where it stopped, and the fault there, if any."""
    count = at = signed(0)
    while at < len(text):
        at = _skip_gap(text, at)
        if text[at] != _NEWLINE:
            stop = _field_end(text, at)
            log10s[count] = log10 = read_number(text, at, stop)
            if log10 != log10:
                return count, at, _NO_PROBABILITY
            at = _skip_gap(text, stop)
            for word in range(count * order, (count + 1) * order):
                if text[at] == _NEWLINE:
                    return count, at, _FEW_WORDS
                stop = _field_end(text, at)
                spans[word, 0], spans[word, 1] = at, stop
                at = _skip_gap(text, stop)
            if text[at] != _NEWLINE:
                stop = _field_end(text, at)
                backoffs[count] = backoff = read_number(text, at, stop)
                if backoff != backoff:
                    return count, at, _NO_BACKOFF
                at = _skip_gap(text, stop)
                if text[at] != _NEWLINE:
                    return count, at, _MANY_FIELDS
            count += 1
        at += 1
    return count, at, 0
