"""A file that lists words, in any of the ways that people write one."""

import csv
import json
import os
import re
from contextlib import suppress

from nextgram.errors import InputError
from nextgram.files import PathLike
from nextgram.sources.reader import read_text

_NUMBER = re.compile(r"[-+]?\d[\d.]*(?:[eE][-+]?\d+)?")
_KALDI_SYMBOL = re.compile(r"<eps>|#\d+")


def read_words(path: PathLike, encoding: str | None = None) -> list[str]:
    """The words of a file, in its order. See `words_in`."""
    words = words_in(read_text(path, encoding))
    if not words:
        raise InputError(f"{os.fspath(path)} lists no words")
    return words


def words_in(text: str) -> list[str]:
    """Words with spaces, line breaks or commas between them, or each with a number.

    >>> words_in("<eps> 0\\ncat 1\\n, 2\\n#0 3\\n")
    ['cat', ',']
    >>> words_in("cat, dog,\\nfox"), words_in("cat\\n,\\n1,000\\n")
    (['cat', 'dog', 'fox'], ['cat', ',', '1,000'])
    """
    with suppress(ValueError, RecursionError):
        if isinstance(words := json.loads(text), list | dict) and set(map(type, words)) == {str}:
            return list(words)
    lines = [line.strip(" \t") for line in re.split(r"[\r\n]+", text) if line.strip(" \t")]
    rows = [re.split(r"[ \t]+", line) for line in lines]
    for mark in ",;":
        # Among words that stand apart, a comma is a token or part of a number.
        marked = sum(
            mark in line != mark and not re.fullmatch(r"\d[\d,;.]*", line) for line in lines
        )
        if 2 * marked >= len(lines) > 0 and not any(mark in row for row in rows if len(row) > 3):
            cells = csv.reader(lines, delimiter=mark, skipinitialspace=True)
            rows = [[word for cell in row for word in cell.split()] for row in cells]
            break
    if len(rows) > 1 and all(len(row) == 2 and row[0].isdecimal() for row in rows):
        rows = [row if _NUMBER.fullmatch(row[1]) else row[::-1] for row in rows]  # "7 cat"
    numbered = [len(row) == 2 and bool(_NUMBER.fullmatch(row[1])) for row in rows]
    if rows and (all(numbered) or (len(rows) > 2 == len(rows[0]) and all(numbered[1:]))):
        entries = rows if numbered[0] else rows[1:]  # Below a header such as "word,count".
        return [word for word, _ in entries if not _KALDI_SYMBOL.fullmatch(word)]
    return [word for row in rows for word in row]
