"""Where a CSV table begins below any titles, and whether its first row names the columns.

A row is a header only on evidence. With none it is read as text, so that nothing is lost.
"""

import re
from collections import Counter
from collections.abc import Set
from typing import NamedTuple

from nextgram.sources.columns import TEXT_NAMES, words_of

Row = list[str]

_COLUMN_WORDS = TEXT_NAMES | set(
    """abstract act answer article artist author by caption category chapter character city class
    completion count country created customer date datetime day description dialog dialogue email
    feedback first from genre headline id index input instruction key label lang language last line
    link location month name no note num number output paragraph phrase poem post price
    product prompt query question quote rating reply response said scene score sender sentiment song
    source speaker speech stars subject summary tag target time timestamp title to topic type
    url user username utterance value verse word year
    address age amount book desc gender group item joke meaning movie person place rank remark
    saying status team translation
    auteur autor bewertung comentario commentaire data datum fecha frase inhalt kommentar nom nombre
    nome satz testo texte texto titel titre título автор дата текст 作者 内容 日期 文本""".split()  # noqa: SIM905
)
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ TZ+-]*")
_SENTENCE = re.compile(r"(?s).* .*[.!?]|(\S+ ){6}.*")
_LONGEST_NAME = 100
_MOST_WIDE_TITLES = 3


class Top(NamedTuple):
    titles: int
    has_header: bool
    is_doubtful: bool = False


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def find_top(
    sample: list[tuple[int, Row]], width: int, asked: Set[str], header: bool | None
) -> Top:
    """`sample` has the first rows that are not blank, each with its line.

    `asked` has the names of the columns that the user gave, in small letters.
    """
    rows = [[cell.strip() for cell in row] for _, row in sample]
    lone = next((at for at, row in enumerate(rows) if len(row) >= min(width, 2)), 0)
    if header is False:
        return Top(lone, False)
    if rows[0][0] in ("", "0") and _is_from_pandas(rows):
        return Top(0, True)
    used = [at for at in range(width) if any("".join(row[at : at + 1]) for row in rows)]
    first = next((at for at, row in enumerate(rows) if _is_full(row, used)), 0)
    for at in range(lone, min(first + _MOST_WIDE_TITLES + 1, len(rows))):
        row, below = rows[at], rows[at + 1 :]
        if at < first:  # It has fewer names than there are cells below it.
            is_header = any(row[1:]) and _has_text_name(row, asked)
        elif at == first:
            is_header = _is_known(row, asked) == len(row) or _differs(row, below)
            is_header = is_header or _has_text_name([_above_text(row, below)], asked)
            is_header = is_header or not {"text", *asked}.isdisjoint(map(str.casefold, row))
        elif width == 1:
            stands_apart = sample[at][0] > sample[at - 1][0] + 1
            is_named = row[0].casefold() in {"text", *asked}
            is_header = is_named or (stands_apart and names_columns(row, asked))
        else:
            is_header = _is_known(row, asked) == len(row) or (
                names_columns(row, asked) and _differs(row, below)
            )
        if is_header and not _NUMBER.fullmatch(row[0]) and not _recurs(row, below):
            # A list of words may begin with "abstract" or "act".
            is_plain = _has_text_name(row, {*asked, "name", "word"})
            is_plain |= width > 1 and (names_columns(row, asked) or " " not in "".join(row))
            return Top(at, True, is_doubtful=not (header or is_plain))
    row, below = rows[first], rows[first + 1 :]
    if header:
        return Top(first, True)
    could_name = not any(map(_is_data, row)) and not _recurs(row, below)
    words, known = len(_above_text(row, below).split()), _is_known(list(filter(None, row)), asked)
    if could_name and (known > (words > 2) or (words == 1 and _is_no_label(row, below))):
        return Top(first, True, is_doubtful=True)
    return Top(lone, False, is_doubtful=width > 1 or (could_name and len(row[0].split()) < 4))


def names_columns(row: Row, asked: Set[str]) -> bool:
    """Whether any cell is a usual name for a column."""
    return _is_known(list(filter(str.strip, row)), asked) > 0


def _is_known(row: Row, asked: Set[str]) -> int:
    """How many cells are a column asked for, empty, or made of the words that columns have."""
    known = 0
    for cell in (one.strip() for one in row if len(one) <= _LONGEST_NAME):
        words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).casefold())
        is_identifier = re.fullmatch(r"\w*(?:_|[a-z][A-Z])\w*", cell)
        is_usual = (any if is_identifier else all)(
            word in _COLUMN_WORDS or word.removesuffix("s") in _COLUMN_WORDS for word in words
        )
        is_usual = is_usual and bool(words) and not re.search(r"[.!?,]$", cell)
        known += not cell or is_usual or cell.casefold() in asked
    return known


def _is_from_pandas(rows: list[Row]) -> bool:
    """Columns with no names are numbered from 0, and the index, which counts rows, has no name."""
    names = rows[0][1:] if rows[0][0] == "" else rows[0]
    has_index = [row[0] for row in rows[:3]] in (["", "0", "1"], ["", "1", "2"])
    return has_index or names == list(map(str, range(len(names))))


def _above_text(row: Row, below: list[Row]) -> str:
    """The cell whose column has the most words."""
    columns = _columns(row, below[:50]) or [("", [])]
    return max(columns, key=lambda column: sum(map(words_of, column[1])))[0]


def _has_text_name(row: Row, asked: Set[str]) -> bool:
    return not (TEXT_NAMES | asked).isdisjoint(map(str.casefold, row))


def _is_data(cell: str) -> bool:
    return len(cell) > _LONGEST_NAME or bool(_NUMBER.fullmatch(cell) or _SENTENCE.fullmatch(cell))


def _columns(row: Row, below: list[Row]) -> list[tuple[str, list[str]]]:
    """Each cell that is not empty, with those under it. A header that is repeated is not there."""
    below = [other for other in below if other != row]
    return [
        (cell, [other[at] for other in below if at < len(other) and other[at]])
        for at, cell in enumerate(row)
        if cell
    ]


def _differs(row: Row, below: list[Row]) -> bool:
    """It has names, and no number, where the rows below have numbers or dates."""
    above_numbers = [
        cell for cell, under in _columns(row, below) if under and all(map(_NUMBER.fullmatch, under))
    ]
    has_no_value = any(
        re.fullmatch(r"(?i)n/?a|nan|null|none|\W+(?<!#)", one) for one in above_numbers
    )
    return bool(above_numbers) and not has_no_value and not any(map(_NUMBER.match, above_numbers))


def _recurs(row: Row, below: list[Row]) -> bool:
    """If so, "comment" or "ham" is a value in its column, and not the name."""
    columns = _columns(row, below)
    recurring = [cell for cell, under in columns if cell in under]
    return bool(recurring) and _is_known(row, set()) < len(row)


def _is_no_label(row: Row, below: list[Row]) -> bool:
    """A column has a few values, each many times, and this row's is not among them."""
    counts = (Counter(under).values() for _, under in _columns(row, below))
    is_one_style = len({cell[0].islower() for cell in row if cell}) == 1  # Not "spam", "Ok".
    return is_one_style and any(min(times, default=0) >= 3 for times in counts)


def _is_full(row: Row, used: list[int]) -> bool:
    """A title has fewer cells. A header may lack a name or two, as pandas' does the first."""
    named = [at < len(row) and bool(row[at]) for at in used]
    return all(named[1:]) or (len(row) > used[-1] and sum(named) > max(len(used) / 2, 1))
