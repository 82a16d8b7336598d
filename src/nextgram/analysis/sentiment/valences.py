"""Where a lexicon's words come from: VADER's package, or the user's file."""

import csv
import os
import re
from functools import cache
from importlib.resources import files

from nextgram.errors import InputError, require, warn
from nextgram.files import PathLike
from nextgram.sources import open_bytes
from nextgram.sources.streams import check_encoding, decode

_NUMBER = re.compile(r"(?i)[-+]?\d*\.?\d+(e[-+]?\d+)?")
_NAMED = {"positive": "1", "negative": "-1"}
_AS_TYPED = str.maketrans(",−", ".-")
_COLUMN_NAMES = {"score", "valence", "value", "weight", "sentiment", "polarity"}


@cache
def vader_valences() -> dict[str, float]:
    package = require("vaderSentiment", "the default sentiment lexicon")
    lines = (files(package) / "vader_lexicon.txt").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if line)
    # Its chat codes, such as 143 for "I love you", would match every page number.
    return {word: float(value) for word, value, *_ in rows if word[0].isalpha() and len(word) > 1}


def read_valences(path: PathLike, encoding: str | None) -> dict[str, float]:
    """A word and a number on each line, in either order. Further columns are ignored."""
    check_encoding(encoding)
    with open_bytes(name := os.fspath(path)) as stream:
        lines = "".join(decode(stream, name, encoding)).splitlines()
    valences: dict[str, float] = {}
    titles, has_header = [], False
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line.strip('\t,;|" ') or line.startswith("# "):
            continue
        first, second = [*_cells(line), "", ""][:2]
        if (valence := _number(second)) is not None:
            valences[first] = valence
        elif second and first.lower() not in _NAMED and (valence := _number(first)) is not None:
            valences[second] = valence
        elif valences or has_header:
            raise InputError(
                f"{name}, line {number}: expected a word and a number, not {line!r:.60}"
            )
        else:
            has_header = bool(_COLUMN_NAMES & {first.lower(), second.lower()})
            titles.append(line)
    if not valences:
        raise InputError(f"{name} has no entries; each line needs a word, then a number")
    if titles and not has_header:
        warn(f"{name}: took what is down to {titles[-1]!r:.60} for a heading, as it has no number")
    return valences


def _cells(line: str) -> list[str]:
    delimiter = next((mark for mark in "\t;,|" if mark in line), None)
    cells = next(csv.reader([line], delimiter=delimiter)) if delimiter else line.rsplit(None, 1)
    return list(filter(None, map(str.strip, cells)))


def _number(cell: str) -> float | None:
    text = _NAMED.get(cell.lower(), cell).translate(_AS_TYPED)
    return float(text) if _NUMBER.fullmatch(text) else None
