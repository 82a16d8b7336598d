"""`Sources`: the one reader behind training, scoring and indexing."""

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import BinaryIO

from nextgram.errors import InputError, option, warn
from nextgram.files import PathLike
from nextgram.sources.csv import read_delimited
from nextgram.sources.discover import find
from nextgram.sources.documents import Documents, from_strings
from nextgram.sources.formats import Format, ReadAs, format_of, is_arpa, is_packed, objection
from nextgram.sources.gutenberg import without_licence
from nextgram.sources.html import prose_of
from nextgram.sources.json import read_records
from nextgram.sources.parquet import read_parquet
from nextgram.sources.streams import check_encoding, decode, name_of, open_bytes
from nextgram.sources.where import Selection, Where

_MOST_NAMED = 10
_SHORTEST_BOOK = 1000


@dataclass
class Sources:
    """Everything that one call reads. Making it finds the files; iterating reads them.

    What is left out is reported in one warning for each kind, and listed in full in `skipped`.
    """

    paths: Sequence[PathLike] = ()
    text: str | Iterable[str] | None = None
    encoding: str | None = None
    column: str | None = None
    keep_licence: bool = False
    where: Where | None = None
    header: bool | None = None
    read_as: ReadAs | None = None
    files: list[str] = field(init=False)
    skipped: list[str] = field(init=False)
    """What was left out, each with the reason. It is complete once the sources are read."""

    def __post_init__(self) -> None:
        if not self.paths and self.text is None:
            raise InputError("there is no text: give a file, or text=")
        check_encoding(self.encoding)
        if isinstance(self.text, str) and is_arpa(self.text[:4096].encode(errors="replace")):
            warn("the text is an ARPA model; to use it as one, save it and call nextgram.load")
        found = [one for path in self.paths for one in find(path, self.encoding)]
        self.files = [one.path for one in found if not one.skipped]
        self.skipped = [f"{one.path} ({one.skipped})" for one in found if one.skipped]
        if self.skipped:
            warn(f"skipped {_some(self.skipped)}")

    @property
    def size(self) -> int | None:
        """About how many bytes of text there are, if that is known before reading."""
        if self.text is not None or not all(map(_is_plain_file, self.files)):
            return None
        return sum(map(os.path.getsize, self.files))

    def __iter__(self) -> Iterator[Documents]:
        if not self.where:
            yield from self._documents()
            return
        selection = Selection(self.where)
        for block in self._documents():
            if rows := selection.pick(block.metadata, len(block.texts)):
                columns = {name: [own[row] for row in rows] for name, own in block.metadata.items()}
                yield replace(block, texts=[block.texts[row] for row in rows], metadata=columns)
        selection.check()

    def _documents(self) -> Iterator[Documents]:
        books: dict[str, None] = {}
        for path in self.files:
            yield from self._read(path, books)
        if self.text is not None:
            yield from from_strings(self.text if self.keep_licence else _bare(self.text, books))
        if books:
            licences = (f"Project Gutenberg's licence in {book}" for book in books)
            self.skipped[:] = dict.fromkeys([*self.skipped, *licences])
            warn(
                f"left out Project Gutenberg's licence from {_some(list(books))}; "
                f"{option('keep_licence')} keeps it"
            )

    @contextmanager
    def opened(self, path: str) -> Iterator[tuple[Format, BinaryIO, Iterator[str]]]:
        """One of `files`: its format, and its contents to read either as bytes or as text."""
        name = name_of(path)
        with open_bytes(path) as stream:
            head = stream.peek()
            # A file that declares itself UTF-8 is that, also among others that need `encoding`.
            encoding = None if head.startswith(codecs.BOM_UTF8) else self.encoding
            if what := objection(path, head, encoding):
                raise InputError(f"{name} is {what}")
            yield (
                format_of(path, head, encoding, self.column),
                stream,
                decode(stream, name, encoding),
            )

    def _read(self, path: str, books: dict[str, None]) -> Iterator[Documents]:
        """`books` gains the file's name if a licence is left out of it."""
        name = name_of(path)
        with self.opened(path) as (format, stream, blocks):
            match format:
                case Format.PARQUET:
                    yield from read_parquet(stream, path, name, self.column)
                case Format.DELIMITED:
                    yield from read_delimited(blocks, name, self.column)
                case Format.JSON:
                    yield from read_records(blocks, name, self.column)
                case Format.HTML | Format.TEXT:
                    if format is Format.HTML:
                        blocks = iter([prose_of(blocks, name)])
                    if not self.keep_licence:
                        blocks = without_licence(blocks, lambda: books.setdefault(name))
                    yield from _one_document(blocks, name)


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """A whole small file as it stands, whatever its format."""
    check_encoding(encoding)
    with Sources([path], encoding=encoding).opened(os.fspath(path)) as (_, _, blocks):
        return "".join(blocks)


def _bare(text: str | Iterable[str], books: dict[str, None]) -> str | Iterable[str]:
    """Strings without the licence. Anything else is left for `from_strings` to refuse."""

    def bare(one: str) -> str:
        return "".join(without_licence([one], lambda: books.setdefault("the text")))

    if isinstance(text, bytes) or not isinstance(text, Iterable):
        return text
    items = [text] if isinstance(text, str) else text
    return (bare(one) if type(one) is str and len(one) > _SHORTEST_BOOK else one for one in items)


def _one_document(blocks: Iterator[str], source: str) -> Iterator[Documents]:
    for text, following in pairwise(chain([next(blocks, "")], blocks, [None])):
        yield Documents(source, [text or ""], continues=following is not None)


def _is_plain_file(path: str) -> bool:
    return os.path.isfile(path) and not is_packed(path)


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
