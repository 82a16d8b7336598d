"""Where sentences end for files of format version 1, which must go on making the same tokens.

Nothing here may change. `sentences.py` has today's rules.
"""

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import address_of, inline, kernel, load, signed
from nextgram.languages.sentence_words import DOTTED_TITLES
from nextgram.text.characters import (
    ALPHANUMERIC,
    CLOSER,
    CR,
    DOT,
    LF,
    LOWER,
    OPENER,
    SPACE,
    STOP_V1,
    UNSPACED,
    UPPER,
    is_blank_line,
    is_line_break,
    read_character,
    skip,
)

_SHORT_FORMS = (
    "etc Jr Inc Ltd Co Corp Bros No Nos Vol vol Fig fig Eq p pp ch al approx Dept Ave Esq Jan Feb "
    "Aug Sept Oct Nov Dec bzw ca usw Nr"
)
"""The last word of a sentence only when a typical first word follows, as are initials."""
_FIRST_WORDS = "The A An He She It They We I You But And In This That There Then What When If"
_SPEECH_VERBS = "said asked cried replied shouted called added began gasped yelled"

_GERMAN_MONTHS = "Januar Februar März Mai Juni Juli Oktober Dezember"
"""As in "am 3. Mai". Those that English shares can begin a sentence, so they are left out."""


def _keys(words: str) -> Array:
    """Each word's first seven bytes, as a number."""
    return np.array([int.from_bytes(word.encode()[:7], "little") for word in words.split()])


_TITLES, _ABBREVIATIONS = _keys(DOTTED_TITLES), _keys(_SHORT_FORMS)
_FIRSTS, _VERBS = _keys(_FIRST_WORDS), _keys(_SPEECH_VERBS)
_MONTHS = _keys(_GERMAN_MONTHS)
_EM_DASH, _EN_DASH, _QUOTING_TO = _keys("— – と").tolist()


@kernel
def _is_listed(words: Array, text: Array, start: int, stop: int) -> bool:
    """Whether `text[start:stop]` is among `words`, which are up to seven bytes as integers."""
    if not 0 < stop - start < 8:
        return False
    key = load(address_of(text) + start) & ((1 << 8 * (stop - start)) - 1)
    found = False
    for word in words:
        found |= word == key
    return found


@inline
def is_title(text: Array, start: int, stop: int) -> bool:
    return _is_listed(_TITLES, text, start, stop)


@inline
def _is_at(text: Array, at: int, character: int) -> bool:
    """`character` is the UTF-8 of a three-byte one, as `_keys` gives it."""
    return load(address_of(text) + at) & 0xFFFFFF == character


@inline
def _dot_is_part_of_word(text: Array, first: int, dot: int, following: int, stop: int) -> bool:
    """Whether this dot marks a title, an initial, an abbreviation or a list's number."""
    word = dot
    while word > first and dot - word < 12 and text[word - 1] > 32 and text[word - 1] != DOT:
        word -= 1
    dotted = word > first and text[word - 1] == DOT and 0 < dot - word <= 2
    word = skip(text, word, dot, signed(OPENER))
    if is_title(text, word, dot):
        return True
    kind, size = read_character(text, word)
    is_digit = 48 <= text[word] <= 57
    if is_digit and dot - word <= 2:
        month = skip(text, following, stop, signed(ALPHANUMERIC))
        return word == first or _is_listed(_MONTHS, text, following, min(month, following + 7))
    initial = word + size == dot and kind & UPPER != 0 and text[word] != ord("I")
    if initial or (dotted and not is_digit) or _is_listed(_ABBREVIATIONS, text, word, dot):
        end = skip(text, following, stop, signed(ALPHANUMERIC))
        return text[end] == DOT or not _is_listed(_FIRSTS, text, following, end)
    return False


@inline
def _dash_before_small(text: Array, at: int, stop: int) -> bool:
    """The narrator's words after a speech: -¿Quién? -dijo él."""
    if _is_at(text, at, _EM_DASH) or _is_at(text, at, _EN_DASH):
        return read_character(text, skip(text, at + 3, stop, signed(SPACE)))[0] & LOWER != 0
    return bool(text[at] == ord("-") and read_character(text, at + 1)[0] & LOWER)


@inline
def _sentence_end(text: Array, first: int, at: int, stop: int) -> int:
    """Where the sentence that began at `first` ends if the stop at `at` ends it; otherwise -1."""
    marks = skip(text, at, stop, signed(STOP_V1))
    end = skip(text, marks, stop, signed(CLOSER))
    if end > marks and _is_at(text, end, _QUOTING_TO):  # 「雨だ！」と言った。
        return -1
    if read_character(text, at)[0] & UNSPACED:
        wrapped = end + (text[end] == CR)
        wrapped += text[wrapped] == LF
        is_closer = read_character(text, wrapped)[0] & (CLOSER | UNSPACED) == CLOSER | UNSPACED
        return skip(text, wrapped, stop, signed(CLOSER)) if is_closer and wrapped < stop else end
    if text[end] == 0xE2 and text[end + 1] == 0x80 and text[end + 2] in (0x98, 0x9C):
        end += 3  # German closes a quotation with the marks that open one in English.
    following = skip(text, end, stop, signed(SPACE))
    if following == end:
        return end if end < stop and read_character(text, end)[0] & UNSPACED else -1
    if text[following] == 0xC2 and text[following + 1] == 0xBB and text[following + 2] <= 32:
        end = following + 2  # French leaves a space before its closing guillemet.
    following = skip(text, following, stop, signed(SPACE | OPENER))
    kind = read_character(text, following)[0]
    if following < stop and text[at] != DOT and _dash_before_small(text, following, stop):
        return -1
    if following >= stop or kind & STOP_V1 or text[following] in (ord(","), ord(";"), ord(":")):
        return -1
    # A small letter goes on with the sentence, unless this writer begins sentences with them.
    if kind & LOWER and (end > at + 1 or not read_character(text, first)[0] & LOWER):
        return -1
    if text[at] == DOT:
        return (
            -1 if end == at + 1 and _dot_is_part_of_word(text, first, at, following, stop) else end
        )
    if end > marks:  # "Who?" Holmes asked.
        verb = skip(text, following, stop, signed(ALPHANUMERIC)) + 1
        if _is_listed(_VERBS, text, verb, skip(text, verb, stop, signed(ALPHANUMERIC))):
            return -1
    return end


@kernel
def next_end(text: Array, start: int, stop: int, by_line: bool) -> int:
    """Where the sentence from `start` ends: at a stop, a blank line, or `by_line`, any line."""
    first = at = skip(text, start, stop, signed(SPACE))
    while at < stop:
        kind, size = read_character(text, at)
        if kind & STOP_V1:
            end = _sentence_end(text, first, at, stop)
            if end >= 0:
                return end
            size = skip(text, at, stop, signed(STOP_V1)) - at
        elif is_line_break(text, at) and (by_line or is_blank_line(text, at, stop)):
            return at + 1
        at += size
    return stop
