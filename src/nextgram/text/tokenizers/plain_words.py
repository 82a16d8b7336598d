"""Spares the `words` pattern most of its work: in prose, most chunks are a word and a comma."""

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import inline, kernel, signed
from nextgram.text.characters import ALPHANUMERIC, DOT, UNSPACED, read_character
from nextgram.text.sentences_v1 import is_title


@kernel
def plain_word_ends(text: Array, spans: Array) -> Array:
    """Where each chunk's leading word ends, if it is a plain one that nothing could add to.

    Otherwise, the chunk's start:  rain|   rain's|,"   sun-up|.   |Mr.   |3.5   |"Rain
    """
    ends = np.empty(len(spans), np.int64)
    for chunk in range(len(spans)):
        start, stop = spans[chunk, 0], spans[chunk, 1]
        at, letters = start, 0
        while True:
            size = _letter_size(text, signed(at), stop)
            if not size:
                break
            at, letters = at + size, letters + 1
            if text[at] in (ord("-"), ord("'")) and _letter_size(text, at + 1, stop):
                at += 1
        following = signed(text[at + 1] if at + 1 < stop else 0)
        is_last = following in (0, ord('"'), ord("'"), ord(")"))
        is_last |= following == 0xE2 and text[at + 2] == 0x80  # Typographic quotes and dashes.
        if at == stop or text[at] in (ord(";"), ord("!"), ord("?"), ord(")")):
            is_whole = True
        elif text[at] == DOT:
            is_whole = is_last and letters > 2 and not is_title(text, start, at)
        else:
            is_whole = text[at] in (ord(","), ord(":")) and is_last
            is_whole |= text[at] == following and following == ord("-")
        ends[chunk] = at if is_whole else start
    return ends


@inline
def _letter_size(text: Array, at: int, stop: int) -> int:
    """In bytes; 0 for all but the common letters and digits of scripts with spaces."""
    if at >= stop:
        return 0
    kind, size = read_character(text, at)
    return size if size < 4 and kind & (ALPHANUMERIC | UNSPACED) == ALPHANUMERIC else 0
