"""What kind of file this is, by its name and its first bytes."""

import os
import re
from enum import Enum, auto
from typing import Literal, TypeAlias
from urllib.parse import urlsplit

from nextgram.errors import option
from nextgram.sources.streams import is_url
from nextgram.storage import is_saved_file

ReadAs: TypeAlias = Literal[
    "text", "markdown", "html", "csv", "tsv", "json", "parquet", "whatsapp", "subtitles", "conllu"
]


class Format(Enum):
    TEXT = auto()
    DELIMITED = auto()
    JSON = auto()
    PARQUET = auto()
    HTML = auto()


SUFFIXES = {
    **dict.fromkeys((".txt", ".text", ".md", ".markdown", ".rst", ".utf-8"), Format.TEXT),
    **dict.fromkeys((".csv", ".tsv", ".tab"), Format.DELIMITED),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), Format.JSON),
    **dict.fromkeys((".parquet", ".pq"), Format.PARQUET),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format.HTML),
}
_PACKED = re.compile(r"\.(gz|bz2|xz|zstd?)$")
_PAGE = re.compile(r"(?is)\s*+(?:<\?xml[^>]*+>\s*+|(?><!--.*?-->)\s*+)*+<(?:!doctype\s+)?html\b")
_RECORDS = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:')
_CONTROLS = re.compile("[\0-\x06\x0e-\x19]")

_AS_TEXT = "save it as plain text first"
_UNPACK = "unpack it and name the folder"
_USE_MODEL = "not text; open it with nextgram.load, `nextgram convert` or `nextgram merge`"
_OFFICE = {
    **dict.fromkeys((".doc", ".docx"), f"a Word document; {_AS_TEXT}"),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), "a spreadsheet; save it as CSV first"),
    **dict.fromkeys((".ppt", ".pptx", ".odp"), f"a presentation; {_AS_TEXT}"),
    ".odt": f"an OpenDocument text; {_AS_TEXT}",
    ".epub": f"an EPUB book; {_AS_TEXT}",
}
_ARPA = rb"(?:(?s:.*?)[\r\n]|\xef\xbb\xbf)?[ \t]*+\\data\\\s++ngram\s*1\s*="
_SIGNATURES = {
    rb"%PDF-": "a PDF; extract its text first, with pdftotext for example",
    rb"\{\\rtf": f"an RTF document; {_AS_TEXT}",
    rb"PK\x03\x04|PK\x05\x06": f"a ZIP archive; {_UNPACK}",
    rb"7z\xbc\xaf|Rar!\x1a|(?s:.){257}ustar[\0 ]": f"an archive of files; {_UNPACK}",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image, not text",
    rb"SQLite format 3\0": "an SQLite database; export a table as CSV first",
    rb"mmap lm |Trie Language Model[\1-\x08]": f"a binary language model, {_USE_MODEL}",
    _ARPA: f"an ARPA model, {_USE_MODEL}",
}


def suffix_of(path: str) -> str:
    """The extension in small letters, that of any compression aside: ".csv" for "A.CSV.GZ"."""
    name = urlsplit(path).path if is_url(path) else path
    return os.path.splitext(_PACKED.sub("", name.lower()))[1]


def is_packed(path: str) -> bool:
    """Whether the name says that the file is smaller than its text."""
    return bool(_PACKED.search(path.lower())) or SUFFIXES.get(suffix_of(path)) is Format.PARQUET


def format_of(path: str, head: bytes, encoding: str | None, column: str | None) -> Format:
    """A known extension decides, unless the content plainly is something else."""
    if head.startswith(b"PAR1\x15"):
        return Format.PARQUET
    named, text = SUFFIXES.get(suffix_of(path)), _readable(head, encoding)
    if _PAGE.match(text) and (named is None or named is Format.TEXT):
        return Format.HTML
    if named is None and _RECORDS.match(text):
        return Format.JSON
    if named in (None, Format.TEXT):
        first_row = re.split(r"[,;\t|]", re.split(r"[\r\n]", text, maxsplit=1)[0].casefold())
        cells = {cell.strip('"') for cell in first_row}
        has_column = column is not None and str(column).casefold() in map(str.strip, cells)
        # A pipe has no name to go by, so a header with "text", or a column asked for, is enough.
        is_piped = named is None and not os.path.isfile(path)
        if has_column or (is_piped and (column is not None or cells > {"text"})):
            return Format.DELIMITED
    return named or Format.TEXT


def is_arpa(head: bytes) -> bool:
    return b"\\data" in head and bool(re.match(_ARPA, head))


def objection(path: str, head: bytes, encoding: str | None) -> str | None:
    """If this file holds no text that we read: what it is, and what to do with it."""
    if is_saved_file(head):
        return "a saved model or index, where text is wanted; a model goes first, alone and by name"
    if suffix_of(path) in _OFFICE and head.startswith((b"PK", b"\xd0\xcf")):
        return _OFFICE[suffix_of(path)]
    for signature, what in _SIGNATURES.items():
        if re.match(signature, head):
            return what
    if head.startswith((b"PAR1\x15", b"\xff\xfe", b"\xfe\xff")):
        return None  # Parquet, or UTF-16, of which decoding has more to say.
    text = _readable(head, encoding)
    if len(_CONTROLS.findall(text)) <= max(len(text) // 50, 3):
        return None
    for order, high_bytes in (("le", head[1::2]), ("be", head[::2])):
        if 2 * high_bytes.count(0) > len(high_bytes) > 0.9 * head.count(0):
            found = f"not {encoding or 'UTF-8'} (NUL at offset {head.find(0)})"
            return f"{found}; if it is text, try {option('encoding', 'utf-16-' + order)}"
    return "a binary file, not text"


def _readable(head: bytes, encoding: str | None) -> str:
    return head[:8192].decode(encoding or "utf-8", "replace").removeprefix("\ufeff")
