"""What kind of file this is, by its name and its first bytes."""

import os
import re
from enum import StrEnum, auto
from functools import lru_cache
from typing import Literal, TypeAlias
from urllib.parse import urlsplit

from nextgram.errors import option
from nextgram.sources.streams import is_url
from nextgram.storage import is_saved_file

ReadAs: TypeAlias = Literal[
    "text", "markdown", "html", "csv", "tsv", "json", "parquet", "whatsapp", "subtitles", "conllu"
]


class Format(StrEnum):
    TEXT = auto()
    MARKDOWN = auto()
    HTML = auto()
    CSV = auto()
    TSV = auto()
    JSON = auto()
    PARQUET = auto()
    WHATSAPP = auto()
    SUBTITLES = auto()
    CONLLU = auto()
    ZIP = auto()
    TAR = auto()


SUFFIXES = {
    suffix: format
    for format, suffixes in {
        Format.TEXT: ".txt .text .rst .utf-8",
        Format.MARKDOWN: ".md .markdown .mdx .qmd .rmd",
        Format.HTML: ".html .htm .xhtml",
        Format.CSV: ".csv",
        Format.TSV: ".tsv .tab",
        Format.JSON: ".json .jsonl .ndjson",
        Format.PARQUET: ".parquet .pq",
        Format.SUBTITLES: ".srt .vtt .ass .ssa .sbv",
        Format.CONLLU: ".conllu",
        Format.ZIP: ".zip .epub .docx",
        Format.TAR: ".tar .tgz .tbz2 .txz",
    }.items()
    for suffix in suffixes.split()
}
# Servers call all sorts of files text/plain or application/octet-stream, so those say nothing.
_MEDIA_TYPES = {
    "text/html": Format.HTML,
    "application/xhtml+xml": Format.HTML,
    "text/markdown": Format.MARKDOWN,
    "text/x-markdown": Format.MARKDOWN,
    "text/csv": Format.CSV,
    "application/csv": Format.CSV,
    "text/tab-separated-values": Format.TSV,
    "application/json": Format.JSON,
    "application/jsonl": Format.JSON,
    "application/x-ndjson": Format.JSON,
    "text/vtt": Format.SUBTITLES,
    "application/x-subrip": Format.SUBTITLES,
}
SCRIPT = r"\s*+(?:window\.YTD|Grailbird)\.[\w.]+\s*=\s*"
"""How each JSON file of a Twitter archive begins."""
_DATE = r"(?P<date>\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})\.?"
_TIME = (
    r"(?P<before>[^\W\d]{1,6}\.? ?)?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    r"\s?(?P<after>[AaPp]\.?\s?[Mm]\.?|[^\W\d]{1,6}\.?)?"
)
WHATSAPP_STAMPS = (
    rf"(?m)^[\u200e\u200f]?(?P<bracket>\[)?{_DATE}(?P<comma>[,،])?\s{{1,2}}{_TIME}"
    r"(?(bracket)\]\s|(?(second)(?(comma):\s|(?!))|\s[-–]\s))",
    rf"(?m)^\[{_TIME}, {_DATE}\]\s",
)
"""How a message begins on a phone, and when it is copied from a computer."""
_LOG = r"(?m)^\S+ \S+ (?:- )?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR)\b"
_CUES = r"WEBVTT\b|\s*\d+\s+[\d:,.]+ --> |\[Script Info\]"
_TREEBANK = r"(?:#.*\n)*+1(?:-\d)?(?:\t[^\t\n]+){5}\t(?:\d+|_)(?:\t[^\t\n]+){3}\n"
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
}
_SIGNATURE = re.compile(b"|".join(_SIGNATURES))


@lru_cache(64)
def suffix_of(path: str) -> str:
    """The extension in small letters, that of any compression aside: ".csv" for "A.CSV.GZ"."""
    name = urlsplit(path).path if is_url(path) else path
    return os.path.splitext(_PACKED.sub("", name.lower()))[1]


def is_packed(path: str) -> bool:
    """Whether the name says that the file is smaller than its text."""
    packed = (Format.PARQUET, Format.ZIP, Format.TAR)
    return bool(_PACKED.search(path.lower())) or SUFFIXES.get(suffix_of(path)) in packed


def named_format(names: list[str], media_type: str = "") -> Format | None:
    """What a server calls the file, or else what the first name with a known extension does."""
    formats = (SUFFIXES.get(suffix_of(name)) for name in names)
    return _MEDIA_TYPES.get(media_type) or next(filter(None, formats), None)


def binary_format(path: str, head: bytes) -> Format | None:
    if head.startswith(b"PAR1\x15"):
        return Format.PARQUET
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return None if suffix_of(path) in _OFFICE.keys() - SUFFIXES else Format.ZIP
    return Format.TAR if head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257] else None


def text_format(
    named: Format | None,
    head: bytes,
    encoding: str | None = None,
    column: str | None = None,
    is_pipe: bool = False,
) -> Format:
    """The name decides, unless it says only "text" and the content plainly is something else."""
    if named not in (None, Format.TEXT):
        return named
    text = _readable(head, encoding)
    if _PAGE.match(text):
        return Format.HTML
    if named is None and (_RECORDS.match(text) or re.match(SCRIPT, text)):
        return Format.JSON
    if named is None and re.match(_CUES, text):
        return Format.SUBTITLES
    if named is None and re.match(_TREEBANK, text):
        return Format.CONLLU
    if _is_chat(text):
        return Format.WHATSAPP
    if column is None and not is_pipe:
        return Format.TEXT
    first_row = re.split(r"[,;\t|]", re.split(r"[\r\n]", text, maxsplit=1)[0].casefold())
    cells = {cell.strip('"') for cell in first_row}
    has_column = column is not None and str(column).casefold() in map(str.strip, cells)
    # A pipe has no name to go by, so a header with "text", or a column asked for, is enough.
    if has_column or (named is None and is_pipe and (column is not None or cells > {"text"})):
        return Format.CSV
    return Format.TEXT


def _is_chat(text: str) -> bool:
    """One of the first lines has WhatsApp's stamp, most such lines an author, and it is no log."""
    lines = text.lstrip().splitlines()[:200] if re.search(r"\d[:.]\d\d", text[:400]) else []
    phone, computer = WHATSAPP_STAMPS
    stamps = [re.match(phone, line) or re.match(computer, line) for line in lines]
    authors = [": " in stamp.string[stamp.end() :][:80] for stamp in stamps if stamp]
    return any(stamps[:4]) and 4 * sum(authors) >= len(authors) and not re.search(_LOG, text)


def is_arpa(head: bytes) -> bool:
    return b"\\data" in head and bool(re.match(_ARPA, head))


def objection(path: str, head: bytes, encoding: str | None) -> str | None:
    """If this file holds no text that we read: what it is, and what to do with it."""
    if is_saved_file(head):
        return "a saved model or index, where text is wanted; name it alone, where one is taken"
    if head.startswith((b"PK", b"\xd0\xcf")) and suffix_of(path) in _OFFICE:
        return _OFFICE[suffix_of(path)]
    if _SIGNATURE.match(head):
        return next(what for signature, what in _SIGNATURES.items() if re.match(signature, head))
    if is_arpa(head):
        return f"an ARPA model, {_USE_MODEL}"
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
