"""EPUB and Word files, which are ZIP archives of one document → Prose."""

import posixpath
from types import SimpleNamespace
from typing import Any
from urllib.parse import unquote

from nextgram.errors import InputError, NextgramError, require
from nextgram.sources.archives import Allowance, Archive
from nextgram.sources.file import MAX_HELD, OpenFile
from nextgram.sources.html import decoded_page, paragraphs_of
from nextgram.sources.prose import MAX_MARKUP, Paragraph, Prose

_EPUB, _WORD = "META-INF/container.xml", "word/document.xml"
_FILE_METHODS = ("read", "seek", "seekable", "tell")  # mammoth fails on a temporary file's name.


def is_book(archive: Archive) -> bool:
    return _EPUB in archive.by_path or _WORD in archive.by_path


def read_book(archive: Archive, file: OpenFile, allowance: Allowance) -> Prose:
    texts = (".xml", ".rels", ".html", ".htm", ".xhtml")
    size = sum(one.size for one in archive.members if one.path.lower().endswith(texts))
    if size > MAX_HELD:
        raise file.too_long(MAX_HELD)
    allowance.spend(size)
    return Prose.of(_epub(archive, file) if _EPUB in archive.by_path else _word(archive, file))


def _epub(archive: Archive, file: OpenFile) -> list[Paragraph]:
    """The parts in the order of the book's spine."""
    etree = require("lxml.etree", "reading EPUB", "lxml")

    def read(path: str) -> bytes:
        if path not in archive.by_path:
            raise InputError(f"{file.name} is not a whole EPUB book: it lacks {path}")
        with archive.open(archive.by_path[path]) as stream:
            data = stream.read(MAX_MARKUP + 1)
        if len(data) > MAX_MARKUP:
            raise file.too_long(MAX_MARKUP)
        return data

    def elements(path: str, tag: str) -> list[Any]:
        try:
            root = etree.fromstring(read(path), etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError as error:
            raise InputError(f"{file.name} is not a whole EPUB book: {path}: {error}") from None
        return list(root.iter(f"{{*}}{tag}"))

    package = next((one.get("full-path", "") for one in elements(_EPUB, "rootfile")), "a package")
    folder = posixpath.dirname(package)
    items = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, _path_in(item.get("href", ""))))
        for item in elements(package, "item")
    }
    spine = [one.get("idref") for one in elements(package, "itemref")]
    parts = dict.fromkeys(items.get(name, str(name)) for name in spine)
    if (locks := "META-INF/encryption.xml") in archive.by_path:
        locked = {unquote(one.get("URI", "")) for one in elements(locks, "CipherReference")}
        if not locked.isdisjoint(parts):
            raise InputError(f"{file.name} is encrypted (DRM), so its text cannot be read")
    pages = (decoded_page(read(part), file, None) for part in parts)
    return [one for page in pages for one in paragraphs_of(page, file, is_book=True)]


def _path_in(link: str) -> str:
    return unquote(link.partition("#")[0])


def _word(archive: Archive, file: OpenFile) -> list[Paragraph]:
    mammoth = require("mammoth", "reading Word")
    unnamed = SimpleNamespace(**{one: getattr(archive.data, one) for one in _FILE_METHODS})
    try:
        page = mammoth.convert_to_html(
            unnamed, convert_image=lambda image: [], include_embedded_style_map=False
        ).value
    except (NextgramError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"{file.name} is not a whole Word document: {error}") from error
    margins = ("word/comments.xml", "word/header", "word/footer")
    has_margins = any(path.startswith(margins) for path in archive.by_path)
    file.note("left out comments, page headers and footers from {files}", has_margins)
    paragraphs = paragraphs_of(page, file, is_book=True)
    return paragraphs or paragraphs_of(page, file)
