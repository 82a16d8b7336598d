"""Reading a tagged corpus: CoNLL-U, or a sentence of `word/TAG` on each line."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from nextgram.errors import InputError, warn
from nextgram.files import PathLike
from nextgram.sources import open_bytes
from nextgram.sources.conllu import FEATURES, FORM, UPOS, XPOS, parses
from nextgram.sources.discover import find
from nextgram.sources.streams import check_encoding, decode, name_of

Tagged: TypeAlias = list[tuple[str, str]]

_CONLLU_ROW = re.compile(r"^\d+\t(?:[^\t\n]*\t){8}", re.MULTILINE)


def read_tagged(*paths: PathLike, encoding: str | None = None) -> list[Tagged]:
    """The sentences of files, folders, globs or URLs. A folder may also hold untagged notes."""
    check_encoding(encoding)
    sentences: list[Tagged] = []
    untagged = []
    for path in paths:
        files = _files(path, encoding)
        for file in files:
            with open_bytes(file) as stream:
                text = "".join(decode(stream, name_of(file), encoding))
            lines = re.split(r"\r\n?|\n", text)
            if _CONLLU_ROW.search(text):
                sentences += _conllu(lines, name_of(file))
            elif len(files) == 1 or 2 * text.count("/") > len(text.split()):
                sentences += _slashed(lines, name_of(file))
            else:
                untagged.append(os.path.basename(file))
    if not sentences:
        raise InputError("there are no tagged sentences; give CoNLL-U, or lines of word/TAG")
    if untagged:
        warn(f"skipped files without tags: {', '.join(untagged[:10])}")
    return sentences


def _files(path: PathLike, encoding: str | None) -> list[str]:
    """Of a folder, its CoNLL-U files if it has any: a treebank has the plain text beside them."""
    if isinstance(path, str | os.PathLike):
        pattern = os.path.join(glob.escape(os.fspath(path)), "**", "*.conllu*")
        if treebank := sorted(glob.glob(pattern, recursive=True)):
            return treebank
    return [one.path for one in find(path, encoding) if not one.skipped]


def _slashed(lines: Sequence[str], name: str) -> Iterator[Tagged]:
    for number, line in enumerate(lines, 1):
        sentence = []
        for token in line.split():
            word, _, tag = token.rpartition("/")
            if not word or not tag:
                raise InputError(
                    f"{name}, line {number}: {token[:40]!r} has no tag; "
                    "a tagged corpus is CoNLL-U, or lines of word/TAG"
                )
            sentence.append((word, tag))
        if sentence:
            yield sentence


def _conllu(lines: Sequence[str], name: str) -> Iterator[Tagged]:
    """A token of several words, such as "don't", stays whole and gets their tags joined by "+"."""
    for _, tokens in parses(lines, name):
        yield [(rows[0][FORM], "+".join(map(_tag, rows[1:] or rows))) for rows in tokens]


def _tag(row: list[str]) -> str:
    """The treebank's own tag, or else the universal one with its features, such as number."""
    tag = row[XPOS] if row[XPOS] != "_" else f"{row[UPOS]}|{row[FEATURES]}".removesuffix("|_")
    return tag.replace(" ", "_")
