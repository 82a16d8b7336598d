"""Where a lexicon's entries come from: VADER's package, or files as they are published."""

import csv
import json
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from itertools import dropwhile
from math import inf
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from nextgram.errors import InputError, items_of, option, real_number, require, warn
from nextgram.files import PathLike
from nextgram.languages.english.sentiment import EMOJI_NAMES, HEDGE, SURELY_NEGATIVE
from nextgram.sources.reader import read_text

_NUMBER = re.compile(r"(?i)[-+]?\d*\.?\d+(e[-+]?\d+)?")
_AS_TYPED = str.maketrans(",−", ".-")
_SIGNS = {"positive": 1.0, "negative": -1.0, "pos": 1.0, "neg": -1.0, "neutral": 0.0, "both": 0.0}
_POLARITY = re.compile(r"(?i)(?<![a-z])(?:(pos)|neg)(?:itiv|ativ|words|(?![a-z]))")
_WORD_COLUMN = re.compile(r"(?i)(english[ _])?(word|term|token|phrase|lemma|entry|description)s?")
_VALUE_COLUMN = re.compile(
    r"(?i)score|valence.*|value|weight|sentiment.*|polarity|v\.mean\.sum|happiness_average"
)
_SENTIWS = re.compile(r"(.+)\|[A-Z]+\t(\S+)(?:\t(.*))?")
_MPQA = re.compile(r"type=.* word1=(\S+).* priorpolarity=\w*?(neg|pos|neutral|both).*")
# VADER's other emoticons are also what prose and numbers make by chance: "8)", "(:", "143".
_EMOTICON = re.compile(r"[:;]-?[()DP]|[:=][()/]|</?3|>?[:;=][^\w\s][^\w\s]+|>:[()]")
_FEW_ENTRIES = 20
_SHARE_IN_VADER = 0.1  # Of English lexicons a quarter or more, and of others 2% or less.


class _Entry(NamedTuple):
    word: str
    value: float
    signed: bool
    """The value is known to have its neutral point at 0."""


@cache
def vader_valences() -> dict[str, float]:
    """Its words and emoticons, and each emoji by the words of its name."""
    package = files(require("vaderSentiment", "the default sentiment lexicon"))
    listed, emoji = (
        [line.split("\t") for line in (package / name).read_text("utf-8").splitlines() if line]
        for name in ("vader_lexicon.txt", "emoji_utf8_lexicon.txt")
    )
    valences = {
        word: float(value)
        for word, value, *_ in listed
        if re.fullmatch(r"[^\W\d_][\w' -]+", word) or _EMOTICON.fullmatch(word)
    }
    valences |= {f"{HEDGE} {word}": value for word, value in valences.items() if value < 0}
    for sign, name in emoji:
        known = (value for words, value in EMOJI_NAMES.items() if words in name)
        if value := next(known, sum(valences.get(word, 0) for word in re.findall(r"\w+", name))):
            valences[sign] = value
    return valences


def is_english(words: Collection[str]) -> bool:
    """Whether these words of a lexicon surely are."""
    if len(words) < _FEW_ENTRIES or not find_spec("vaderSentiment"):
        return False
    return len(vader_valences().keys() & words) >= _SHARE_IN_VADER * len(words)


def read_valences(
    paths: PathLike | Sequence[PathLike], encoding: str | None, neutral: float | None
) -> dict[str, float]:
    """A word that is listed more than once gets the mean of its values."""
    listed = (
        [paths]
        if isinstance(paths, str | os.PathLike)
        else items_of("path", paths, "a path or several")
    )
    names = [
        os.fspath(file)
        for path in listed
        for file in (sorted(Path(path).glob("[!.]*")) if os.path.isdir(path) else [path])
    ]
    entries = [entry for name in names for entry in _entries(name, read_text(name, encoding))]
    if neutral is None:
        _check_scale([entry for entry in entries if not entry.signed], " and ".join(names))
    middle = 0.0 if neutral is None else real_number("neutral", neutral, -inf)
    values: dict[str, list[float]] = {}
    for word, value, signed in entries:
        values.setdefault(word, []).append(value if signed else value - middle)
    return {word: fmean(own) for word, own in values.items()}


def _check_scale(entries: list[_Entry], name: str) -> None:
    """With no number below 0, only a short list of praise can be taken as it stands."""
    values = {entry.value for entry in entries}
    if not values or min(values) < 0:
        return
    low, high, negative = min(values), max(values), SURELY_NEGATIVE.split()
    is_scale = low < high and (low == 0 or high <= 1 or len(entries) >= _FEW_ENTRIES)
    if is_scale or any(entry.word.lower() in negative for entry in entries):
        middle = "0.5" if high <= 1 else "3" if high <= 5 else "5"
        raise InputError(
            f"{name} has values from {low:g} to {high:g}, so no word would be negative; give the "
            f"middle of its scale with {option('neutral')}, such as {middle}, or 0 if none is"
        )


def _entries(name: str, text: str) -> list[_Entry]:
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(text), dict):
            text = "\n".join(f"{word}\t{value}" for word, value in listed.items())
    lines = [
        (number, line)
        for number, line in enumerate(map(str.strip, text.splitlines()), 1)
        if line.strip('\t,;|" ') and not re.match(r"; |;;|# (?!(?i:positive|negative)\W*$)", line)
    ]
    texts = [line for _, line in lines]
    if lines and all(map(_SENTIWS.fullmatch, texts)):
        return list(_sentiws(name, lines))
    if lines and all(found := list(map(_MPQA.fullmatch, texts))):
        return [_Entry(match[1], _SIGNS[match[2]], True) for match in found if match]
    rows = list(map(_cells, texts))
    header = rows[0] if rows and all(_number(cell) is None for cell in rows[0]) else []
    polar = [_sign(cell) for cell in header]
    if 1 in polar and -1 in polar:
        entries = list(_by_polar_columns(header, rows[1:]))
    elif not any(_value(cell) is not None for row in rows if _has_word(row) for cell in row):
        entries = list(_word_list(name, texts))
    else:
        entries = _by_category(name, rows) or list(_word_and_value(name, lines, rows))
    if not entries:
        example = f", not {texts[-1]!r:.60}" if texts else ""
        raise InputError(f"{name} has no entries; each line needs a word, then a number{example}")
    if all(_number(entry.word) is not None for entry in entries):
        raise InputError(f"{name} has numbers where the words should be; call their column word")
    if _named_sign(name) == -1 and all(not one.signed and one.value > 0 for one in entries):
        return [_Entry(word, -value, True) for word, value, _ in entries]  # They are strengths.
    return entries


def _named_sign(name: str) -> float | None:
    named = {bool(match[1]) for match in _POLARITY.finditer(Path(name).name)}
    return None if len(named) != 1 else 1.0 if True in named else -1.0


def _sentiws(name: str, lines: list[tuple[int, str]]) -> Iterator[_Entry]:
    """`lemma|TAG`, its weight, and its inflected forms."""
    for number, line in lines:
        first, weight, *forms = line.split("\t")
        if (value := _number(weight)) is None:
            raise InputError(f"{name}, line {number}: {weight!r:.40} is no weight")
        words = [first.rpartition("|")[0], *",".join(forms).split(",")]
        yield from (_Entry(word, value, True) for word in words if word.strip())


def _by_polar_columns(header: list[str], rows: list[list[str]]) -> Iterator[_Entry]:
    """Columns called positive and negative: of flags for the first column's word, or of words."""
    signs = [_sign(cell) for cell in header]
    at = next((at for at, cell in enumerate(header) if _WORD_COLUMN.fullmatch(cell)), 0)
    for row in rows:
        cells = [(cell, sign) for cell, sign in zip(row, signs, strict=False) if sign and cell]
        if signs[0]:
            yield from (_Entry(cell, sign, True) for cell, sign in cells)
        else:
            flags = (sign * min(max(_number(cell) or 0, 0), 1) for cell, sign in cells)
            yield _Entry("".join(row[at : at + 1]), sum(flags), True)


def _word_list(name: str, lines: list[str]) -> Iterator[_Entry]:
    """Words whose sign is in the file's name, or in a heading above them."""
    sign = _named_sign(name)
    by_name = sign is not None
    for line in lines:
        if not by_name and (heading := _sign(re.sub(r"(?i)\W|words", "", line))):
            sign = heading
        elif sign is None:
            raise InputError(
                f"{name} has words but no values; give each line a number, or put positive or "
                "negative in the file's name"
            )
        elif not line.startswith("# "):
            words = line.split("," if len(lines) > 1 or "," in line else None)
            yield from (_Entry(word.strip(), sign, True) for word in words if word.strip())


def _by_category(name: str, rows: list[list[str]]) -> list[_Entry]:
    """`word category 0/1`, or `word category`, as NRC's. Other files give no entries."""
    rows = list(dropwhile(lambda row: _is_header(row) or _is_title(row), rows))
    flagged = list(filter(None, map(_flagged, rows)))
    kinds = {kind for _, kind, _ in flagged}
    if not kinds & _SIGNS.keys():
        return []
    if len(flagged) < len(rows):
        if all(flag for *_, flag in flagged):
            return []
        odd = " ".join(next(row for row in rows if not _flagged(row)))
        raise InputError(f"{name}: expected a word, a category and 0 or 1, not {odd!r:.60}")
    if others := sorted(kinds - _SIGNS.keys()):
        left_out = sum(kind not in _SIGNS for _, kind, _ in flagged)
        warn(
            f"{name}: left out {left_out:,} rows whose category is not positive or negative, "
            f"but {', '.join(others[:10])}"
        )
    signs: dict[str, set[float]] = {}
    for word, kind, flag in flagged:
        if flag and _SIGNS.get(kind):
            signs.setdefault(word, set()).add(_SIGNS[kind])
    return [_Entry(word, sum(own), True) for word, own in signs.items()]


def _flagged(row: list[str]) -> tuple[str, str, bool] | None:
    if len(row) == 2:  # With only spaces between them, a word and its category come as one cell.
        row = [*row[0].rsplit(None, 1), row[1]] if _number(row[1]) in (0, 1) else [*row, "1"]
    if len(row) != 3 or _number(row[2]) not in (0, 1) or not row[1].isalpha():
        return None
    return row[0], row[1].lower(), _number(row[2]) == 1


def _word_and_value(
    name: str, lines: list[tuple[int, str]], rows: list[list[str]]
) -> Iterator[_Entry]:
    """The columns that a header names, or else the first two, in either order."""
    columns: list[int] = []
    titles, began = list[str](), False
    for (number, line), row in zip(lines, rows, strict=True):
        cells = [row[at] for at in columns if at < len(row)] if columns else list(filter(None, row))
        first, second = [*cells, "", ""][:2]
        if _value(second) is None and second and first.lower() not in _SIGNS:
            first, second = second, first
        if (value := _value(second)) is not None:
            if not began and titles and sum(_number(cell) is not None for cell in cells) > 1:
                raise InputError(f"{name} has several columns of numbers; call the right one score")
            began = True
            yield _Entry(first, value, second.lower() in _SIGNS)
        elif began:
            raise InputError(
                f"{name}, line {number}: expected a word and a number, not {line!r:.60}"
            )
        elif began := _is_header(row):
            patterns = _WORD_COLUMN, _VALUE_COLUMN
            named = [[at for at, cell in enumerate(row) if one.fullmatch(cell)] for one in patterns]
            columns, titles = [own[0] for own in named] if all(named) else [], []
        else:
            titles.append(line)
    if titles and began:
        warn(f"{name}: took what is down to {titles[-1]!r:.60} for a heading, as it has no number")


def _has_word(row: list[str]) -> bool:
    """Beside what may be a value. "# Positive" has none."""
    return len(row) > 1 and row[0] != "#"


def _is_title(row: list[str]) -> bool:
    return not _flagged(row) and all(_value(cell) is None for cell in row)


def _is_header(row: list[str]) -> bool:
    return any(map(_VALUE_COLUMN.fullmatch, row))


def _cells(line: str) -> list[str]:
    delimiter = next((mark for mark in "\t;,|" if mark in line), None)
    cells = next(csv.reader([line], delimiter=delimiter)) if delimiter else line.rsplit(None, 1)
    return list(map(str.strip, cells))


def _sign(cell: str) -> float | None:
    return _SIGNS.get(cell.lower())


def _number(cell: str) -> float | None:
    text = cell.translate(_AS_TYPED)
    return float(text) if _NUMBER.fullmatch(text) else None


def _value(cell: str) -> float | None:
    return _SIGNS.get(cell.lower(), _number(cell))
