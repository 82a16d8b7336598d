"""Classes of characters, for kernels that read UTF-8."""

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import inline, signed, subroutine

SPACE = 1
ALPHANUMERIC = 2
LOWER = 4
UPPER = 8
STOP_V1 = 16  # Could end a sentence in format version 1.
OPENER = 32
CLOSER = 64
UNSPACED = 128  # Of a script that is written without spaces between words.
STOP = 256  # Can end a sentence.

LF, CR, DOT = 10, 13, 46

PADDING = bytes(8)  # Follows all text, so that a kernel can read eight bytes at any character.
ASCII_SPACES = " \t\n\r\v\f\0"
_STOPS_V1 = ".!?…‼⁇⁈⁉؟۔।॥։።။។。！？｡．﹒﹖﹗"
STOPS = _STOPS_V1 + "‽\u037e܀܁܂߹፧፨᙮៕᠃᠉᥄᥅᱾᱿⸮꓿꘎꘏꛳꛷꡶꡷꣎꣏꧈꧉꯫"
BRACKETS = ("()", "[]", "{}", "（）", "【】", "《》", "〈〉", "〔〕", "［］", "｛｝")
QUOTES = ("«»", "‹›", "「」", "『』")
UNSPACED_RANGES = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x2E80, 0x312F),  # CJK radicals and punctuation, kana, bopomofo
    (0x31F0, 0x9FFF),  # Han
    (0xF900, 0xFAFF),  # Han compatibility forms
    (0xFE10, 0xFE6F),  # Vertical and small punctuation
    (0xFF00, 0xFF9F),  # Full-width forms, half-width kana
    (0x20000, 0x3FFFF),  # Rare Han
)


def _classify() -> Array:
    characters = np.arange(0x10000, dtype=np.uint32).view("U1")
    classes = np.zeros(len(characters), np.uint16)
    classes[np.char.isalnum(characters)] |= ALPHANUMERIC
    classes[np.char.islower(characters)] |= LOWER
    classes[np.char.isupper(characters)] |= UPPER
    classes[np.char.isspace(characters)] |= SPACE
    for first, last in UNSPACED_RANGES:
        classes[first : last + 1] |= UNSPACED
    for flag, members in (
        (SPACE, ASCII_SPACES),
        (STOP, STOPS),
        (STOP_V1, _STOPS_V1),
        (OPENER, "".join(pair[0] for pair in BRACKETS + QUOTES) + "\"'“‘„¿¡_*"),
        (CLOSER, "".join(pair[1] for pair in BRACKETS + QUOTES) + "\"'”’_*"),
    ):
        classes[[ord(character) for character in members]] |= flag
    return classes


CLASSES = _classify()


@inline
def read_character(text: Array, at: int) -> tuple[int, int]:
    """The class of the character at a byte offset, and its length in bytes."""
    lead = signed(text[at])
    if lead < 0x80:
        code, size = lead, 1
    elif lead < 0xE0:
        code, size = (lead & 0x1F) << 6 | text[at + 1] & 0x3F, 2
    elif lead < 0xF0:
        code, size = (lead & 0xF) << 12 | (text[at + 1] & 0x3F) << 6 | text[at + 2] & 0x3F, 3
    else:
        # Beyond the table: historic scripts count as "ª", emoji as "§" and rare Han as "一".
        block = (lead & 0x7) << 6 | text[at + 1] & 0x3F
        code, size = signed(0xAA if block < 0x1F else 0xA7 if block == 0x1F else 0x4E00), 4
    return signed(CLASSES[code]), size


@subroutine
def skip(text: Array, at: int, stop: int, classes: int) -> int:
    """Move past characters of any of these classes."""
    while at < stop:
        found, size = read_character(text, at)
        if not found & classes:
            break
        at += size
    return at


@inline
def is_line_break(text: Array, at: int) -> bool:
    return bool(text[at] == LF or (text[at] == CR and text[at + 1] != LF))


@subroutine
def line_end(text: Array, start: int, stop: int) -> int:
    """The offset after the next line break; `stop` at the latest."""
    for at in range(start, stop):
        if text[at] <= CR and is_line_break(text, at):
            return at + 1
    return stop


@inline
def is_blank_line(text: Array, line_break: int, stop: int) -> bool:
    """Whether another line break comes before any text."""
    for at in range(line_break + 1, skip(text, line_break, stop, signed(SPACE))):
        if is_line_break(text, at):
            return True
    return False
