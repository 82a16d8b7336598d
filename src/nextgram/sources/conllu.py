"""CoNLL-U treebanks: a row per sentence, whose comments are its other columns."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from nextgram.errors import InputError
from nextgram.sources.file import OpenFile
from nextgram.sources.tables import ColumnTable, Table

ID, FORM, UPOS, XPOS, FEATURES, MISC = 0, 1, 3, 4, 5, 9
_NUMBER = re.compile(r"[0-9]{1,9}(?:[-.][0-9]{1,9})?")
_SENTENCES_AT_ONCE = 4096
# The first comment of these that a sentence has, or else its document.
_COLUMNS = {
    "author": ("speaker", "speaker_id", "author", "meta::author"),
    "date": ("date", "meta::dateCreated"),
    "document": ("newdoc id",),
    "sent_id": ("sent_id",),
}


class Parse(NamedTuple):
    comments: dict[str, str]
    tokens: list[list[list[str]]]
    """The rows of each token. One of several words, such as "don't", has theirs after its own."""


def parses(lines: Iterable[str], source: str) -> Iterator[Parse]:
    parse, joined_until = Parse({}, []), 0
    for number, line in enumerate(chain(lines, [""]), 1):
        row = line.strip().split("\t")
        if row == [""]:
            if parse.tokens:
                yield parse
                parse, joined_until = Parse({}, []), 0
        elif line.startswith("#"):
            name, _, value = line[1:].partition("=")
            parse.comments[name.strip()] = value.strip()
        elif len(row) != MISC + 1 or not _NUMBER.fullmatch(row[ID]):
            raise InputError(f"{source}, line {number}: CoNLL-U has ten columns with tabs between")
        elif "-" in row[ID]:
            parse.tokens.append([row])
            joined_until = int(row[ID].partition("-")[2])
        elif "." not in row[ID]:
            if int(row[ID]) > joined_until or not parse.tokens:
                parse.tokens.append([])
            parse.tokens[-1].append(row)


def read_conllu(file: OpenFile) -> Iterator[Table]:
    rows = _rows(parses(chain.from_iterable(file.lines()), file.name))
    while some := list(islice(rows, _SENTENCES_AT_ONCE)):
        yield from ColumnTable.of_rows(["text", "tokens", *_COLUMNS], some)


def _rows(sentences: Iterable[Parse]) -> Iterator[list[str | None]]:
    document: dict[str, str] = {}
    for comments, tokens in sentences:
        if "newdoc id" in comments:
            document = {key: comments[key] for key in comments if key.startswith(("new", "meta"))}
        known, words = document | comments, [token[0] for token in tokens]
        spaced = (word[FORM] + " " * ("SpaceAfter=No" not in word[MISC]) for word in words)
        text = comments.get("text") or "".join(spaced).strip()
        others = (next(filter(None, map(known.get, keys)), None) for keys in _COLUMNS.values())
        yield [text, " ".join(word[FORM] for word in words), *others]
