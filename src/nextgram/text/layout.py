"""`split="auto"`: tell hard-wrapped prose from a file of one item per line."""

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import inline, kernel, signed
from nextgram.text import sentences_v1
from nextgram.text.characters import (
    CLOSER,
    LOWER,
    SPACE,
    STOP,
    STOP_V1,
    UNSPACED,
    UPPER,
    line_end,
    read_character,
    skip,
)
from nextgram.text.sentences import LINES, PROSE, UNDECIDED, WRAPPED, Splitter, cut_documents

SAMPLE_BYTES = 1 << 18  # A document is judged by its beginning.
_NARROWEST_WRAP = 30
_WIDEST_WRAP = 400


@inline
def _ends_in_stop(text: Array, start: int, stop: int, marks: int) -> bool:
    for at in range(stop - 1, start - 1, -1):
        if text[at] & 0xC0 != 0x80:
            kind = read_character(text, at)[0]
            if not kind & (SPACE | CLOSER):
                return kind & marks != 0
    return False


@inline
def _begins_afresh(text: Array, start: int, stop: int) -> bool:
    """With a capital, @ or #, as an item does. Text that is all capitals says nothing."""
    if not read_character(text, start)[0] & UPPER and text[start] not in (ord("@"), ord("#")):
        return False
    for at in range(start, min(stop, start + 30)):
        if text[at] & 0xC0 != 0x80 and read_character(text, at)[0] & LOWER:
            return True
    return False


@inline
def _has_inner_stop(text: Array, start: int, stop: int) -> bool:
    """A stop after a word that is longer than most abbreviations, and before more text."""
    letters, at = 0, start
    while at < stop:
        kind, size = read_character(text, at)
        at += size
        if kind & STOP and (letters > 3 or kind & UNSPACED):
            following = skip(text, at, stop, signed(SPACE | CLOSER))
            if following < stop and (following > at or kind & UNSPACED):
                return True
        letters = 0 if kind & (SPACE | STOP) else letters + size
    return False


@inline
def _usual_width(text: Array, start: int, stop: int, bytes_by_width: Array) -> int:
    """The line length that nine tenths of the text does not pass."""
    for width in range(_WIDEST_WRAP + 1):
        bytes_by_width[width] = 0
    at = start
    while at < stop:
        end = line_end(text, at, stop)
        bytes_by_width[min(end - at, _WIDEST_WRAP)] += end - at
        at = end
    width, covered = 0, 0
    while 10 * covered < 9 * (stop - start):
        width += 1
        covered += bytes_by_width[width]
    return width


@kernel
def _guess_layouts(text: Array, document_ends: Array, layouts: Array, v1: bool | None) -> None:
    """Text is wrapped if it has sentences and its lines break in mid-sentence, at a margin."""
    scratch = np.empty(_WIDEST_WRAP + 1, np.int64)
    for document in range(len(document_ends)):
        start = signed(document_ends[document - 1] if document else 0)
        stop = min(document_ends[document], start + SAMPLE_BYTES)
        start = skip(text, start, stop, signed(SPACE))
        if skip(text, line_end(text, start, stop), stop, signed(SPACE)) >= stop:
            layouts[document] = PROSE
            continue
        width = _usual_width(text, start, stop, scratch)
        marks = signed(STOP if v1 is None else STOP_V1)
        # Lines vote with their length, so that a table of contents does not outvote the book.
        closed = broken = at_margin = before_small = before_item = lines = stops = 0
        at = start
        while at < stop:
            end = line_end(text, at, stop)
            following = skip(text, end, stop, signed(SPACE))
            if skip(text, at, end, signed(SPACE)) < end:
                lines += 1
                if v1 is not None:
                    stops += sentences_v1.next_end(text, at, end, False) < end
                else:
                    stops += _has_inner_stop(text, at, end)
                if _ends_in_stop(text, at, end, marks):
                    closed += end - at
                    stops += 1
                elif following < line_end(text, end, stop):
                    word = following
                    while word < min(stop, following + 20) and text[word] > 32:
                        word += 1
                    broken += end - at
                    if 0.85 * width <= end - at + word - following:
                        at_margin += end - at
                    if read_character(text, following)[0] & LOWER:
                        before_small += end - at
                    elif _begins_afresh(text, following, stop):
                        before_item += end - at
            at = end
        layouts[document] = PROSE if closed > broken else LINES
        if 20 * stops >= lines and 2 * broken > closed and before_item <= 0.8 * broken:
            has_margin = _NARROWEST_WRAP <= width < _WIDEST_WRAP and at_margin > 0.7 * broken
            runs_on = before_small > 0.7 * broken and not read_character(text, start)[0] & LOWER
            if has_margin or (runs_on and _ends_in_stop(text, start, stop, marks)):
                layouts[document] = WRAPPED


def split_documents(text: Array, document_ends: Array, layouts: Array, splitter: Splitter) -> Array:
    """A row per sentence: where it ends and its document.

    The documents have one layout; or they are all undecided, and theirs are filled in.
    """
    layout = layouts.item(0)
    words, v1 = splitter.arguments(layout)
    if layout == UNDECIDED:
        _guess_layouts(text, document_ends, layouts, v1)
    for shortest in (16, 1):  # In bytes, on average. Room for the worst case is seldom needed.
        sentences = np.empty((len(text) // shortest + len(document_ends), 2), np.int64)
        if (count := cut_documents(text, document_ends, layouts, words, v1, sentences)) >= 0:
            break
    return sentences[:count]
