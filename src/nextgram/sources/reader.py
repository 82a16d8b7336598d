"""`Sources`: the one reader behind training, scoring, filtering and indexing.

The reader of each format is imported when a file needs it, so plain text waits for none.
"""

import codecs
import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from importlib import import_module
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any, TypedDict, get_args

from nextgram.errors import InputError, flag, is_frame, one_of, option, warn
from nextgram.files import PathLike
from nextgram.sources import formats
from nextgram.sources.discover import find, what_else
from nextgram.sources.documents import (
    BLOCK_SIZE,
    Documents,
    from_strings,
    is_missing,
    strings_of,
)
from nextgram.sources.file import OpenFile
from nextgram.sources.formats import Format, ReadAs
from nextgram.sources.gutenberg import without_licence
from nextgram.sources.ledger import Ledger
from nextgram.sources.streams import Stream, check_encoding, declared_encoding, decode, open_bytes
from nextgram.sources.where import Selection, Where

if TYPE_CHECKING:
    from nextgram.sources.archives import Allowance, Archive
    from nextgram.sources.prose import Prose
    from nextgram.sources.tables import Table

_TABLES = {
    Format.CSV: ("csv", "read_delimited"),
    Format.TSV: ("csv", "read_delimited"),
    Format.JSON: ("json", "read_json"),
    Format.PARQUET: ("parquet", "read_parquet"),
    Format.WHATSAPP: ("whatsapp", "read_whatsapp"),
    Format.SUBTITLES: ("subtitles", "read_subtitles"),
    Format.CONLLU: ("conllu", "read_conllu"),
}
_PROSE = {Format.HTML: ("html", "read_html"), Format.MARKDOWN: ("markdown", "read_markdown")}
_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<\?xml\s")
_SHORTEST_BOOK = 1000
_LONGEST_LIST = 1 << 26  # Bytes of an export's list of users.
_LICENCE = f"left out Project Gutenberg's licence from {{files}}; {option('keep_licence')} keeps it"
_NO_COLUMNS = f"left out the text from {{files}}, which has no columns for {option('where')}"


class Reading(TypedDict, total=False):
    """The keywords of `Sources`, for the functions that pass them on."""

    encoding: str | None
    column: str | None
    keep_licence: bool
    where: Where | None
    header: bool | None
    read_as: ReadAs | None


@dataclass
class Sources:
    """Everything that one call reads. Making it finds the files; iterating reads them.

    Every record is read, or counted in a warning when the reading ends.
    """

    paths: Sequence[PathLike] = ()
    text: str | Iterable[str] | None = None
    _: KW_ONLY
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
            raise InputError("there is no text: name a file")
        check_encoding(self.encoding)
        self.keep_licence = flag("keep_licence", self.keep_licence)
        self.header = None if self.header is None else flag("header", self.header)
        self.column = None if self.column is None else str(self.column)
        self._selection = None if self.where in (None, {}) else Selection(self.where or {})
        if self.read_as is not None:
            one_of("read_as", self.read_as, get_args(ReadAs))
        text = self.text
        if isinstance(text, str) and formats.is_arpa(text[:4096].encode(errors="replace")):
            warn("the text is an ARPA model; to use it as one, save it and call nextgram.load")
        found = [one for path in self.paths for one in find(path, self.encoding)]
        self.files = [one.path for one in found if not one.skipped]
        ledger = Ledger({one.path: one.skipped for one in found if one.skipped})
        self.skipped = ledger.losses()
        ledger.report()

    @property
    def size(self) -> int | None:
        """About how many bytes of text there are, if that is known before reading."""
        if self.text is not None or self.where or not all(map(_is_plain_file, self.files)):
            return None
        return sum(map(os.path.getsize, self.files))

    def __iter__(self) -> Iterator[Documents]:
        ledger = Ledger()
        yield from self.read(ledger)
        self.report(ledger)

    def read(self, ledger: Ledger, whole_rows: bool = False) -> Iterator[Documents]:
        """With `whole_rows`, no row is cut into stretches, and a table's `metadata` leads to it."""
        reader = _Reader(self, self._selection, ledger, whole_rows)
        for path in self.files:
            with open_bytes(path) as stream:
                yield from reader.file(stream, partial(reader.on_disk, path))
        if self.text is not None:
            yield from reader.strings(self.text)

    def report(self, ledger: Ledger) -> None:
        """Once all is read."""
        if self._selection and not ledger.rows:
            raise self._selection.refusal(ledger)
        for name in ("column", "header"):
            if getattr(self, name) is not None and not ledger.rows:
                warn(f"{option(name)} had no effect, as no table was read; see {option('read_as')}")
        self.skipped[:] = dict.fromkeys([*self.skipped, *ledger.losses()])
        ledger.report()


@dataclass
class _Reader:
    """One pass over the sources."""

    options: Sources
    selection: Selection | None
    ledger: Ledger
    whole_rows: bool
    _lists: dict[str, object] = field(default_factory=dict)

    def file(
        self,
        stream: Stream,
        beside: Callable[[str], object],
        allowance: "Allowance | None" = None,
        depth: int = 1,
    ) -> Iterator[Documents]:
        file = self._identified(stream, beside)
        if file.format in (Format.ZIP, Format.TAR):
            yield from self._archive(file, allowance, depth)
        elif file.format in _TABLES:
            yield from self._rows(_imported(*_TABLES[file.format])(file), file.name)
        elif self.selection:
            file.note(_NO_COLUMNS)
        elif file.format in _PROSE:
            yield from self._prose(_imported(*_PROSE[file.format])(file), file.name)
        else:
            yield from _one_document(self._bare(file.blocks(), file.name), file.name)

    def _identified(self, stream: Stream, beside: Callable[[str], object]) -> OpenFile:
        options, head, name = self.options, stream.peek(), stream.source
        given = _encoding_of(head, options.encoding)
        encoding = given or _encoding_of(head, declared_encoding(stream.charset, head))
        format = formats.binary_format(name, head)
        if format is None:
            _check_is_text(stream, encoding)
            # Many servers call whatever a script sends HTML.
            is_mislabelled = stream.media_type == "text/html" and b"<" not in head
            named = formats.named_format(stream.names, "" if is_mislabelled else stream.media_type)
            format = Format(
                options.read_as
                or formats.text_format(named, head, encoding, options.column, stream.is_pipe)
            )
            if format is Format.TEXT and not options.read_as and _XML.match(head):
                raise InputError(
                    f"{name} is XML; {option('read_as', 'html')} reads it without its tags, "
                    f"and {option('read_as', 'text')} with them"
                )
        encoding = given if format is Format.HTML else encoding  # A page is judged whole.
        names = (str(one).strip() for one in [options.column or "", *(options.where or ())])
        asked = frozenset(one.casefold() for one in names if one and not one.isdigit())
        return OpenFile(
            stream, format, encoding, options.column, asked, options.header, self.ledger, beside
        )

    def _rows(self, tables: Iterable["Table"], source: str) -> Iterator[Documents]:
        from nextgram.sources.tables import documents_of, in_stretches

        blocks = documents_of(tables, source, self.options.column, self.selection, self.ledger)
        return blocks if self.whole_rows else chain.from_iterable(map(in_stretches, blocks))

    def _prose(self, prose: "Prose", source: str) -> Iterator[Documents]:
        text = "".join(self._bare(iter([prose.text]), source))
        lines = text.split("\n")
        headings = [one for one in prose.headings if "".join(lines[one[0] - 1 : one[0]]).strip()]
        for start in range(0, max(len(text), 1), BLOCK_SIZE):
            stop, own = start + BLOCK_SIZE, () if start else headings
            yield Documents(source, [text[start:stop]], continues=stop < len(text), headings=own)

    def _bare(self, blocks: Iterator[str], source: str) -> Iterator[str]:
        if self.options.keep_licence:
            return blocks
        return without_licence(blocks, partial(self.ledger.add, _LICENCE, source))

    def _archive(
        self, file: OpenFile, allowance: "Allowance | None", depth: int
    ) -> Iterator[Documents]:
        from nextgram.sources.archives import Allowance, open_archive
        from nextgram.sources.books import is_book, read_book

        allowance = allowance or Allowance(file.stream)
        with open_archive(file, allowance, depth) as archive:
            if is_book(archive):
                if self.selection:
                    file.note(_NO_COLUMNS)
                else:
                    yield from self._prose(read_book(archive, file, allowance), file.name)
                return
            listing = list(archive.listing())
            allowance.spend(sum(member.size for member, reason in listing if not reason))
            skipped: dict[str, str] = {}
            for member, reason in listing:
                if not reason:
                    with archive.open(member) as stream:
                        reason = what_else(member.path, stream.peek(), self.options.encoding)
                        beside = partial(self._in_archive, archive, member.path)
                        yield from () if reason else self.file(stream, beside, allowance, depth + 1)
                skipped |= {f"{file.name}/{member.path}": reason} if reason else {}
        self.ledger.skipped |= skipped or ({} if listing else {file.name: "an empty archive"})
        if len(skipped) == len(listing) and self.options.files == [file.name]:
            example = f": it has {Ledger(skipped).losses()[0]}" if skipped else ""
            raise InputError(f"{file.name} has no text files{example}; unpack it and name those")

    def on_disk(self, path: str, relative: str) -> object:
        other = os.path.normpath(os.path.join(os.path.dirname(path), relative))
        exists = os.path.isfile(path) and os.path.isfile(other)
        return self._list(other, partial(open_bytes, other)) if exists else None

    def _in_archive(self, archive: "Archive", path: str, relative: str) -> object:
        other = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
        member = archive.by_path.get(other)
        return member and self._list(f"{archive.source}/{other}", partial(archive.open, member))

    def _list(self, name: str, opened: Callable[[], AbstractContextManager[Stream]]) -> object:
        from nextgram.sources.json import parsed

        if name not in self._lists:
            with opened() as stream:
                self._lists = {name: parsed(stream.read(_LONGEST_LIST).decode(errors="replace"))}
        return self._lists[name]

    def strings(self, text: object) -> Iterator[Documents]:
        if is_frame(text):
            from nextgram.sources.tables import ColumnTable

            yield from self._rows(ColumnTable.of_frame(text), "text")
        elif self.selection:
            self.ledger.add(_NO_COLUMNS, "text=")
        else:
            yield from from_strings(
                one if type(one) is str and len(one) < _SHORTEST_BOOK else self._string(one)
                for one in strings_of(text)
            )

    def _string(self, one: Any) -> Any:
        """What is neither a string nor missing is left for `from_strings` to refuse."""
        if isinstance(one, str):
            return "".join(self._bare(iter([str(one)]), "the text"))
        if is_missing(one):
            self.ledger.add("left out {n} missing value{s} from {files}", "the text")
            return ""
        return one


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """A whole small file as it stands, whatever its format."""
    check_encoding(encoding)
    with open_bytes(path) as stream:
        encoding = _encoding_of(stream.peek(), encoding)
        _check_is_text(stream, encoding)
        return "".join(decode(stream, stream.source, encoding))


def _encoding_of(head: bytes, encoding: str | None) -> str | None:
    """A file that declares itself UTF-8 is that, also among others that need `encoding`."""
    return None if head.startswith(codecs.BOM_UTF8) else encoding


def _check_is_text(stream: Stream, encoding: str | None) -> None:
    if what := formats.objection(stream.source, stream.peek(), encoding):
        raise InputError(f"{stream.source} is {what}")


def _imported(module: str, function: str) -> Any:
    return getattr(import_module(f"nextgram.sources.{module}"), function)


def _one_document(blocks: Iterator[str], source: str) -> Iterator[Documents]:
    for text, following in pairwise(chain([next(blocks, "")], blocks, [None])):
        yield Documents(source, [text or ""], continues=following is not None)


def _is_plain_file(path: str) -> bool:
    return os.path.isfile(path) and not formats.is_packed(path)
