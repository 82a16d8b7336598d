"""`split="auto"`: tell hard-wrapped prose from a file of one item per line."""

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import inline, kernel, signed
from nextgram.text.characters import (
    CLOSER,
    LOWER,
    SPACE,
    STOP,
    STOP_V1,
    UPPER,
    read_character,
    skip,
)
from nextgram.text.sentences import LINES, PROSE, UNDECIDED, WHOLE, WRAPPED, line_end, next_end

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


@kernel
def _usual_width(text: Array, start: int, stop: int) -> int:
    """The line length that nine tenths of the text does not pass."""
    bytes_by_width = np.zeros(_WIDEST_WRAP + 1, np.int64)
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
def _guess_layout(text: Array, start: int, stop: int, words: Array, v1: bool | None) -> int:
    """Text is wrapped if it has sentences and its lines break in mid-sentence, at a margin."""
    stop = min(stop, start + SAMPLE_BYTES)
    start = skip(text, start, stop, signed(SPACE))
    if skip(text, line_end(text, start, stop), stop, signed(SPACE)) >= stop:
        return PROSE
    width = _usual_width(text, start, stop)
    marks = signed(STOP if v1 is None else STOP_V1)
    # Lines vote with their length, so that a table of contents does not outvote the book.
    closed = broken = at_margin = before_small = before_item = lines = stops = 0
    at = start
    while at < stop:
        end = line_end(text, at, stop)
        following = skip(text, end, stop, signed(SPACE))
        if skip(text, at, end, signed(SPACE)) < end:
            lines += 1
            stops += next_end(text, at, end, signed(WRAPPED), words, v1) < end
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
    if 20 * stops >= lines and 2 * broken > closed and before_item <= 0.8 * broken:
        if _NARROWEST_WRAP <= width < _WIDEST_WRAP and at_margin > 0.7 * broken:
            return WRAPPED
        capitalised = not read_character(text, start)[0] & LOWER
        if capitalised and before_small > 0.7 * broken and _ends_in_stop(text, start, stop, marks):
            return WRAPPED
    return PROSE if closed > broken else LINES


@kernel
def split_documents(
    text: Array, document_ends: Array, layouts: Array, words: Array, v1: bool | None
) -> Array:
    """A row per sentence: where it ends and its document. Undecided `layouts` are filled in.

    Sentences cover the text end to end, so some hold only white space. `words` and `v1` are a
    `Splitter`'s `arguments`.
    """
    sentences = np.empty((len(text) + len(document_ends), 2), np.int64)
    count = at = 0
    for document in range(len(document_ends)):
        stop = document_ends[document]
        if layouts[document] == UNDECIDED:
            layouts[document] = _guess_layout(text, signed(at), stop, words, v1)
        layout = layouts[document]
        while True:
            if layout == WHOLE:
                at = stop
            elif layout == LINES:
                at = line_end(text, signed(at), stop)
            else:
                at = min(next_end(text, signed(at), stop, signed(layout), words, v1), stop)
            sentences[count, 0], sentences[count, 1] = at, document
            count += 1
            if at == stop:
                break
    return sentences[:count]
