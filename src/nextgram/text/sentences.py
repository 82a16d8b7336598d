"""Where sentences end, in one pass over UTF-8.

Each decision looks only at the words around a stop. So time is linear, a quotation of several
sentences is split like any other text, and a long file can be split a block at a time.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError, option, words_of
from nextgram.files import PathLike
from nextgram.jit import address_of, inline, kernel, load, signed, subroutine
from nextgram.languages.sentence_words import LANGUAGES
from nextgram.sources import read_words
from nextgram.text import sentences_v1
from nextgram.text.characters import (
    ALPHANUMERIC,
    CLOSER,
    CR,
    DOT,
    LF,
    LOWER,
    OPENER,
    SPACE,
    STOP,
    STOPS,
    UNSPACED,
    UPPER,
    is_blank_line,
    is_line_break,
    line_end,
    read_character,
    skip,
)

# What ends a sentence in a document. A blank line always does, except in WHOLE.
WHOLE = 0  # Nothing.
LINES = 1  # Line breaks.
WRAPPED = 2  # Stops.
PROSE = 3  # Both: a paragraph or a sentence on each line.
UNDECIDED = -1
LAYOUTS = {"auto": UNDECIDED, "sentences": WRAPPED, "lines": LINES, "none": WHOLE}
SPLIT_NAMES = {WHOLE: "none", LINES: "lines", WRAPPED: "sentences", PROSE: "sentences"}

# A word's roles: a bit for each field of `SentenceWords`.
_TITLE, _ABBREVIATION, _BEFORE_NUMBER, _STARTER = 1, 2, 4, 8
_BEFORE_ORDINAL, _AFTER_ORDINAL, _SPEECH_VERB, _LETTER = 16, 32, 64, 128
_LONGEST_WORD = 40  # In bytes, as is the next.
_LONGEST_NOTE = 100
_PRIME = (1 << 47) - 115
_EM_DASH, _EN_DASH, _QUOTING_TO, _BULLET, _ELLIPSIS, _WIDE_DOT, _THREE_DOTS = (
    int.from_bytes(mark.encode(), "little") for mark in (*"—–と•…．", "...")
)

# The bytes that the scan must look at: the first of a stop or a line break; and in a list, spaces.
_MAY_END, _IS_GAP = 1, 2
_BYTES = np.zeros(256, np.uint8)
_BYTES[[mark.encode()[0] for mark in STOPS + ";:\r\n"]] = _MAY_END
_BYTES[ord(" ")] = _IS_GAP

Abbreviations: TypeAlias = Iterable[str] | PathLike | None


@dataclass(frozen=True)
class Splitter:
    """The part of a model's rules that says which stops end a sentence."""

    abbreviations: tuple[str, ...] = ()
    """The user's own, without their last dots."""
    version: int = 2
    """1 for the files that were saved with the first release's rules."""

    @classmethod
    def of(cls, abbreviations: "Abbreviations | Splitter") -> "Splitter":
        """From the option: a list, or a file of them.

        >>> Splitter.of(["Hbf.", "op. cit."]).abbreviations
        ('Hbf', 'cit', 'op')
        """
        if isinstance(abbreviations, Splitter):
            return abbreviations
        name = option("abbreviations")
        if isinstance(abbreviations, str | os.PathLike):
            abbreviations = read_words(abbreviations)
        words = set()
        for entry in () if abbreviations is None else words_of("abbreviations", abbreviations):
            if not isinstance(entry, str):
                raise InputTypeError(f"{name} must be strings, not {entry!r:.40}")
            words |= {word.rstrip(".") for word in entry.split()}
        for word in words:
            if not 0 < len(word.encode(errors="replace")) <= _LONGEST_WORD:
                raise InputError(f"{name} must be short words, not {word + '.'!r:.60}")
        return cls(tuple(sorted(words)))

    def arguments(self, layout: int) -> tuple[Array | None, bool | None]:
        """`words` and `v1` for the kernels; each is None where its rules are not needed."""
        if layout in (WHOLE, LINES):
            return None, None
        return (None, True) if self.version == 1 else (_word_table(self.abbreviations), None)


@lru_cache(maxsize=16)
def _word_table(abbreviations: tuple[str, ...]) -> Array:
    """A hash table with linear probing. An entry is a word's key, then a byte of its roles."""
    listed = [(_ABBREVIATION, word) for word in abbreviations]
    for language in LANGUAGES:
        listed += [(1 << bit, word) for bit, one in enumerate(language) for word in one.split()]
    roles: dict[int, int] = {}
    for role, word in listed:
        for form in (word,) if role == _LETTER else (word, word[0].upper() + word[1:]):
            key = int.from_bytes(form.encode(errors="replace")) % _PRIME
            roles[key] = roles.get(key, 0) | role
    table = [0] * (4 * len(roles) + 1)
    for key, role in roles.items():
        slot = key % len(table)
        while table[slot]:
            slot = (slot + 1) % len(table)
        table[slot] = key << 8 | role
    return np.array(table, np.int64)


@subroutine
def _roles(words: Array, text: Array, start: int, stop: int) -> int:
    """Those of the word `text[start:stop]`; 0 if it is not listed."""
    key = 0
    for at in range(start, min(stop, start + _LONGEST_WORD + 1)):
        key = (key << 8 | text[at]) % _PRIME
    slot = key % len(words)
    while words[slot] and words[slot] >> 8 != key:
        slot = slot + 1 if slot + 1 < len(words) else 0
    return signed(words[slot] & 0xFF)


@subroutine
def _chunk_before(text: Array, first: int, end: int) -> int:
    """Where the run of characters other than ASCII white space that stops at `end` begins."""
    start = end
    while start > first and text[start - 1] > 32 and end - start <= _LONGEST_WORD:
        start -= 1
        if text[start] == 0xA0 and text[start - 1] == 0xC2:  # A no-break space.
            return start + 1
    while text[start] & 0xC0 == 0x80:
        start += 1
    return start


@inline
def _is_digit(byte: int) -> bool:
    return 48 <= byte <= 57


@inline
def _three_bytes(text: Array, at: int) -> int:
    return load(address_of(text) + at) & 0xFFFFFF


@inline
def _is_wide_digit(text: Array, at: int) -> bool:
    return bool(text[at] == 0xEF and text[at + 1] == 0xBC and 0x90 <= text[at + 2] <= 0x99)


@inline
def _shape(text: Array, word: int, stop: int) -> tuple[int, int, int, bool, bool]:
    """Of what follows a word's last hyphen, slash or dash: where it begins, its dots, the most
    characters between two of them, and whether it is all digits, or all Roman numerals.

    "anti-U.S" gives (5, 1, 1, False, False).
    """
    tail, dots, part, longest, is_number, is_roman = word, 0, 0, 0, True, True
    for at in range(word, stop):
        byte = text[at]
        if byte == ord("-") or byte == ord("/") or _three_bytes(text, at) == _EM_DASH:
            tail = at + (3 if byte > 127 else 1)
            dots, part, longest, is_number, is_roman = 0, 0, 0, True, True
        elif byte == DOT:
            dots, part = dots + 1, 0
        elif byte & 0xC0 != 0x80:
            part += 1
            longest = max(longest, part)
            is_number &= _is_digit(byte)
            is_roman &= byte == ord("I") or byte == ord("V") or byte == ord("X")
    return tail, dots, longest, is_number, is_roman


@inline
def _dot_is_part_of_word(
    words: Array, text: Array, first: int, dot: int, following: int, word_end: int
) -> bool:
    """Whether the dot marks an abbreviation, an initial, an ordinal or a list's number.

    The sentence began at `first`, and the next word is `text[following:word_end]`.
    """
    chunk = _chunk_before(text, first, dot)
    word = skip(text, chunk, dot, signed(OPENER))
    tail, dots, longest, is_number, is_roman = _shape(text, word, dot)
    roles = _roles(words, text, word, dot) | (_roles(words, text, tail, dot) if tail > word else 0)
    if roles & _TITLE or not longest:
        return roles & _TITLE != 0
    next_roles = _roles(words, text, following, word_end)
    before_initial = text[word_end] == DOT and word_end - following <= 2
    before_starter = next_roles & _STARTER != 0 and not before_initial
    before_number = _is_digit(text[following])
    previous = _chunk_before(text, first, max(chunk - 1, first))
    previous_kind = read_character(text, previous)[0] if chunk > first else 0
    kind, size = read_character(text, tail)
    is_letter = kind & ALPHANUMERIC != 0 and size <= 2 and text[tail] != 0xC2  # Not 다, nor ².
    is_short = is_letter and longest <= 1 + (dots > 0) and not roles & _LETTER
    is_numeral = (is_number and longest <= 3) or is_roman

    if (is_numeral or is_short) and tail - first <= 4 and not previous_kind & ALPHANUMERIC:
        return True  # 1. First
    if is_numeral and before_number:  # 12. 3. 2020
        return before_initial or (_is_digit(text[previous]) and text[chunk - 2] == DOT)
    if is_numeral:
        cue = _roles(words, text, skip(text, previous, chunk, signed(OPENER)), chunk - 1)
        if next_roles & _AFTER_ORDINAL or (cue & _BEFORE_ORDINAL and not before_starter):
            return True
    if tail + 1 == dot and text[tail] == ord("I"):  # Albert I. Lee; but: you and I. Lee
        after_name = previous > first and previous_kind & UPPER != 0 and text[chunk - 2] != ord(",")
        return before_initial or (after_name and not before_starter)
    if roles & _ABBREVIATION or (is_short and not _is_digit(text[tail])):
        return not before_starter
    return roles & _BEFORE_NUMBER != 0 and (before_number or before_initial)


@inline
def _past_closers(text: Array, at: int, stop: int) -> int:
    """Past the quotes, brackets and footnote marks that belong to the stop before `at`."""
    limit = min(stop, at + _LONGEST_NOTE)
    while at < limit:
        kind, size = read_character(text, at)
        code = _three_bytes(text, at) & ((1 << 8 * size) - 1)
        after = read_character(text, at + size)[0]
        if kind & CLOSER or code in (0xB9C2, 0xB2C2, 0xB3C2) or code & 0xF0FFFF == 0xB081E2:
            at += size  # The numbers are those of superscript digits.
        elif text[at] == ord("["):
            close = at
            while close < limit and text[close] != ord("]"):
                close += 1
            if close == limit:
                break
            at = close + 1
        elif kind & OPENER and not kind & UNSPACED and size > 1 and after & (SPACE | CLOSER):
            at += size  # German closes a quotation with the marks that open one elsewhere.
        elif kind & SPACE and _three_bytes(text, at + size) & 0xFFFF == 0xBBC2:
            if read_character(text, at + size + 2)[0] & ALPHANUMERIC:
                break
            at += size + 2  # French leaves a space before its closing guillemet.
        else:
            break
    return min(at, stop)


@inline
def _sentence_end(words: Array, text: Array, first: int, at: int, stop: int) -> int:
    """Where the sentence that began at `first` ends if the stop at `at` ends it; otherwise -1."""
    mark, before = _three_bytes(text, at), text[max(at - 1, first)]
    marks = max(skip(text, at, stop, signed(STOP)), at + 1)
    end = _past_closers(text, marks, stop)
    if before in (ord("["), ord("(")) or (end > marks and _three_bytes(text, end) == _QUOTING_TO):
        return -1  # [...] and (!); 「雨だ！」と言った。
    if read_character(text, at)[0] & UNSPACED:
        if mark == _WIDE_DOT and _is_wide_digit(text, max(at - 3, 0)) and _is_wide_digit(text, end):
            return -1  # ３．５
        wrapped = end + (text[end] == CR)
        wrapped += text[wrapped] == LF
        is_closer = read_character(text, wrapped)[0] & (CLOSER | UNSPACED) == CLOSER | UNSPACED
        return skip(text, wrapped, stop, signed(CLOSER)) if is_closer and wrapped < stop else end
    following = skip(text, end, stop, signed(SPACE | OPENER))
    if following >= stop:
        return -1
    kind = read_character(text, following)[0]
    word_end = skip(text, following, min(stop, following + _LONGEST_WORD), signed(ALPHANUMERIC))
    is_i = text[following] == ord("I") and word_end == following + 1
    starts = _roles(words, text, following, word_end) & _STARTER != 0
    if not read_character(text, end)[0] & SPACE:
        is_own_script = text[at] > 127 and mark & 0xFF != 0xE2 and kind & ALPHANUMERIC != 0
        if is_own_script or read_character(text, end)[0] & UNSPACED:
            return end
        # A space that was left out: "it rained.The road". Names in code look much the same.
        is_word = read_character(text, _chunk_before(text, first, at))[0] & LOWER != 0
        if not (is_word and starts and word_end - following > 1 and text[word_end] == 32):
            return -1
    if kind & STOP or text[following] in (ord(","), ord(";"), ord(":")):
        return -1
    dash = _three_bytes(text, following)
    if text[at] != DOT and (text[following] == ord("-") or dash in (_EM_DASH, _EN_DASH)):
        after = skip(text, following + (1 if dash & 0xFF < 128 else 3), stop, signed(SPACE))
        if read_character(text, after)[0] & LOWER:  # -¿Quién? -dijo él.
            return -1
    # A small letter goes on with the sentence, unless this writer begins sentences with them.
    if kind & LOWER and (end > at + 1 or not read_character(text, first)[0] & LOWER):
        return -1
    is_spaced_ellipsis = (
        at - first > 4 and text[at] == text[at - 2] == text[at - 4] == DOT and before == 32
    )
    if mark in (_ELLIPSIS, _THREE_DOTS) or (is_spaced_ellipsis and text[max(at - 6, 0)] != DOT):
        # Only a capital shows that three dots end a sentence, and "I" always has one.
        return -1 if end == marks <= at + 3 and (is_i or _is_digit(text[following])) else end
    if text[at] == DOT:
        is_bare = end == at + 1 or (end == at + 2 and text[at + 1] == ord(")") and at - first < 3)
        is_part = is_bare and _dot_is_part_of_word(words, text, first, at, following, word_end)
        return -1 if is_part else end
    if end > marks and (is_i or not starts):  # "Who?" Holmes asked.
        verb = skip(text, word_end, stop, signed(SPACE))
        if _roles(words, text, verb, skip(text, verb, stop, signed(ALPHANUMERIC))) & _SPEECH_VERB:
            return -1
    return end


@inline
def _stands_for_stop(text: Array, first: int, at: int) -> bool:
    """Greek's question mark is typed as a semicolon, and Armenian's full stop as a colon."""
    if at - first < 2 or not (text[at] == ord(";") or text[at] == ord(":")):
        return False
    lead = text[at - 2]
    return bool(lead in (0xCE, 0xCF) if text[at] == ord(";") else lead in (0xD5, 0xD6))


@inline
def _next_marker(text: Array, first: int) -> tuple[int, int]:
    """If a list's item begins at `first`, the bytes that would begin the next one, and their mask.

    "1. Go" gives "2. ", "b) Go" gives "c) ", and a bullet gives itself. Otherwise, (0, 0).
    """
    head = load(address_of(text) + first)
    if head & 0xFFFFFF == _BULLET:
        return _BULLET, 0xFFFFFF
    size = 1 + (text[first + 1] == DOT)
    size += text[first + size] == ord(")")
    is_counter = ord("1") <= text[first] < ord("9") or ord("a") <= text[first] < ord("h")
    is_marker = is_counter and size > 1 and text[first + size] == 32
    if is_marker and read_character(text, first + size + 1)[0] & UPPER:
        mask = (1 << 8 * (size + 1)) - 1
        return (head & mask) + 1, mask
    return 0, 0


@inline
def _begins_item(words: Array, text: Array, first: int, gap: int, stop: int) -> bool:
    """Whether the marker after `gap` is a list's, and not a number in the sentence."""
    if _three_bytes(text, gap + 1) == _BULLET:
        return True
    cue = _roles(words, text, _chunk_before(text, first, gap), gap)
    kind = read_character(text, skip(text, min(gap + 4, stop), stop, signed(SPACE)))[0]
    return kind & UPPER != 0 and not cue & (_BEFORE_ORDINAL | _BEFORE_NUMBER)


@kernel
def cut_documents(
    text: Array,
    document_ends: Array,
    layouts: Array,
    words: Array | None,
    v1: bool | None,
    sentences: Array,
) -> int:
    """Fill a row of `sentences` for each: where it ends, and its document. Gives how many, or -1 if
    they do not fit. `layouts` must all be decided.

    Sentences cover the text end to end, so some hold only white space. `words` and `v1` are a
    `Splitter`'s; what they do not call for is not compiled. The scan is written out here because
    each level of calls above the rules would compile them all again.
    """
    count = start = document = 0
    while document < len(document_ends):
        if count == len(sentences):
            return -1
        stop, layout = document_ends[document], layouts[document]
        end = line_end(text, signed(start), stop) if layout == LINES else stop
        if v1 is not None and layout >= WRAPPED:
            end = sentences_v1.next_end(text, signed(start), stop, layout == PROSE)
        if words is not None and layout >= WRAPPED:
            first = skip(text, signed(start), stop, signed(SPACE))
            marker, mask = _next_marker(text, first) if first < stop else (0, 0)
            at, notable = first, _MAY_END | _IS_GAP * (mask != 0)
            while at < stop:
                if not _BYTES[text[at]] & notable:
                    at += 1
                    continue
                kind, size = read_character(text, at)
                found = -1
                if kind & STOP or _stands_for_stop(text, first, at):
                    found = _sentence_end(words, text, first, at, stop)
                    size = max(skip(text, at, stop, signed(STOP)) - at, size)
                elif is_line_break(text, at) and (layout == PROSE or is_blank_line(text, at, stop)):
                    found = at + 1
                elif mask and text[at] <= 32 and load(address_of(text) + at + 1) & mask == marker:
                    found = at + 1 if _begins_item(words, text, first, at, stop) else -1
                if found >= 0:
                    end = found
                    break
                at += size
        start = min(end, stop)
        sentences[count, 0], sentences[count, 1] = start, document
        count, document = count + 1, document + (start == stop)
    return count
