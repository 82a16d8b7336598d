"""Normalization and grapheme clusters, in time that is linear in any text."""

import unicodedata
from itertools import groupby
from typing import Literal

import regex

_FLAG_HALF = r"[\U0001F1E6-\U0001F1FF]"
GRAPHEME = rf"(?:{_FLAG_HALF}{{2}}(?={_FLAG_HALF})|\X)"
"""As `\\X`, which in a row of flags counts back to the start of the row for each."""

_PILE = regex.compile(r"[\p{M}\uff9e\uff9f]{32,}")  # The last two decompose into marks.


def normalize(form: Literal["NFC", "NFKD"], text: str) -> str:
    """As `unicodedata.normalize`, which orders the marks on a letter by insertion sort."""
    if unicodedata.is_normalized(form, text):
        return text

    def in_order(pile: regex.Match[str]) -> str:
        marks = "".join(unicodedata.normalize("NFD" if form == "NFC" else form, m) for m in pile[0])
        runs = groupby(marks, lambda mark: unicodedata.combining(mark) > 0)
        return "".join(mark for _, run in runs for mark in sorted(run, key=unicodedata.combining))

    return unicodedata.normalize(form, _PILE.sub(in_order, text))
