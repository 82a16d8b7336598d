"""HTML → its headings and prose, without menus, tables, code, footnote marks or ruby.

Every paragraph is kept unless an element around it gives a reason against it, and what goes is
counted. No reason holds against most of the page's text.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from io import BytesIO

from nextgram.errors import InputError, require
from nextgram.sources.file import OpenFile
from nextgram.sources.prose import MAX_MARKUP, Paragraph, Prose
from nextgram.sources.streams import declared_encoding, decode

MAX_NESTING = 100_000  # Unclosed tags nest too.
_LONGEST_LINK = 200
_SHORTEST_ARTICLE = 1000
# Characters for each cell that is no sentence. Old pages use tables for their layout.
_SHORTEST_PROSE_CELL = 100
_NO_TEXT = "found no prose in {files}; a script may write it, or a <title> may lack its end tag"


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = _HEADINGS.keys() | _names(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form header hgroup hr html legend li main menu nav ol p pre section "
    "summary table td th tr ul"
)
_UNSEEN = _names("script style template title")
_ASIDES = _names("button iframe label math noscript option rp rt rtc select svg textarea")
_ASIDE_NAMES = re.compile(
    r"(?i)(?<![\w-])(?:mw-editsection|noprint|mwe-math-element|pagenum|pagebreak|(?:doc-)?noteref"
    r"|doc-pagebreak|fnanchor|headerlink|sr-only|screen-reader-text|visually-?hidden)(?![\w-])"
)
_FURNITURE = _names("aside dialog footer menu nav")
_FURNITURE_ROLES = _names("banner complementary contentinfo dialog menu navigation search")
_FURNITURE_NAMES = re.compile(
    r"(?i)(?<!\S)(?!(?:tag|category|has|with|no|pg)-)(?:[^\s_-]+[_-]+){0,4}?"
    r"(?:ads?|advert(?:isement)?s?|breadcrumbs?|catlinks|comments|consent|cookies?|footer|hatnote"
    r"|infobox|menu|nav(?:bar|box|igation)?|newsletter|noprint|pagination|popup|promo"
    r"|printfooter|references|reflist|related|share|sharing|sidebar|social|subscribe|toc|toolbar)"
    r"(?:[_-]\S*)?(?!\S)"
)
_CODE = re.compile(r"(?i)highlight|code|programlisting")
_HIDDEN = re.compile(r"display\s*:\s*none")
_CHARSET = re.compile(
    rb"""(?is)<!--.*?(?:-->|\Z)|<(?:meta[^<>]*?charset|\?xml[^<>]*?encoding)\s*=\s*["']?([\w:.-]+)"""
)
_ANCHOR_MARKS = ("#", "¶")
_SENTENCE = re.compile(r"(?s)(?:\S++\s++){3}.*\w[.。][\"'”’»)]?")
_SPACE = re.compile(r"[ \t\r\n\f]+")


@dataclass(eq=False)
class _Reason:
    """Why one element may hold no prose."""

    name: str
    outer: "_Reason | None"
    cells: int = 0
    size: int = 0
    holds: bool = True


@dataclass(frozen=True)
class _Context:
    """What the open elements say about the text within them."""

    reason: _Reason | None = None
    level: int = 0
    is_unseen: bool = False
    is_aside: bool = False
    is_link: bool = False
    is_verse: bool = False
    is_code: bool = False
    is_main: bool = False
    is_article: bool = False
    is_raised: bool = False


@dataclass
class _Walk:
    """The parser's target. It builds no tree, so that deep nesting loses nothing."""

    source: str
    is_book: bool
    open: list[_Context] = field(default_factory=lambda: [_Context()])
    parts: list[str] = field(default_factory=list)
    linked: int = 0
    found: list[tuple[str, _Context, bool]] = field(default_factory=list)
    """Each paragraph, and whether it is mostly links."""
    reasons: list[_Reason] = field(default_factory=list)
    asides: int = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        here = self.open[-1]
        if len(self.open) > MAX_NESTING:
            raise InputError(f"{self.source} has more than {MAX_NESTING:,} tags within each other")
        if tag in _UNSEEN:
            here = replace(here, is_unseen=True)
        elif tag in _BLOCKS:
            self._end_paragraph()
            here = self._block(tag, attributes, here)
        elif tag == "img" and len(attributes.get("alt", "")) == 1:  # A decorated initial.
            self.data(attributes["alt"] * attributes["alt"].isupper())
        elif tag == "br":
            self.parts.append("\n")
        elif tag == "code" and here.is_verse and not "".join(self.parts[:3]).strip():
            here = self.open[-1] = replace(here, reason=self._reason("code", here))
        elif attributes or tag in _ASIDES or tag in ("sup", "rb"):
            here = _inline(tag, attributes, here)
        self.open.append(here)

    def end(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._end_paragraph()
        self.open.pop()

    def data(self, text: str) -> None:
        here = self.open[-1]
        if here.is_aside and not here.is_unseen:
            self.asides += len(text.strip())
        elif not here.is_unseen and not (here.is_link and text.strip() in _ANCHOR_MARKS):
            self.parts.append(text if here.is_verse else _SPACE.sub(" ", text))
            self.linked += len(text.strip()) * here.is_link

    def close(self) -> None:
        self._end_paragraph()

    def _end_paragraph(self) -> None:
        if text := "".join(self.parts).strip():
            here = self.open[-1]
            text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
            text = " ".join(text.split()) if here.level else re.sub(r"\n{3,}", "\n\n", text)
            is_short = self.linked < _LONGEST_LINK or self.linked < len(text) - 2
            is_links = 3 * self.linked > 2 * len(text) and is_short and not here.level
            is_sentence = bool((is_links or here.reason) and _SENTENCE.fullmatch(text))
            is_links = is_links and not is_sentence
            self.found.append((text, here, is_links))
            if here.reason and not is_links:
                here.reason.size += len(text)
                here.reason.cells += not is_sentence
        self.parts, self.linked = [], 0

    def _block(self, tag: str, attributes: Mapping[str, str], here: _Context) -> _Context:
        role = attributes.get("role")
        is_main = tag == "main" or role == "main"
        if is_main or tag == "h1":  # What is around it is misnamed, or lacks its end tag.
            around = here.reason
            while around and around.holds and (is_main or around.name[0] == "."):
                around.holds, around = False, around.outer
        name, is_code = None, here.is_code or bool(_CODE.search(attributes.get("class", "")))
        if tag in _FURNITURE or (tag == "table" and not self.is_book) or role in _FURNITURE_ROLES:
            name = tag
        elif tag == "pre" and is_code:
            name = "code"
        elif _is_hidden(attributes):
            name = "hidden"
        elif attributes and not self.is_book and tag not in ("article", "body", "html", "main"):
            # A section's id is often made from its heading, which may be any word.
            own_id = attributes.get("id", "") if tag in ("div", "ol", "ul") else ""
            own_id = "" if "section" in attributes.get("class", "") else own_id
            named = _FURNITURE_NAMES.search(f"{attributes.get('class', '')} {own_id}"[:500])
            name = f".{named[0]}" if named and not is_main else None
        return _Context(
            self._reason(name, here) if name else here.reason,
            _HEADINGS.get(tag, 0),
            here.is_unseen,
            is_link=here.is_link,
            is_verse=here.is_verse or tag == "pre",
            is_code=is_code,
            is_main=here.is_main or is_main,
            is_article=here.is_article or tag == "article",
        )

    def _reason(self, name: str, here: _Context) -> _Reason:
        self.reasons.append(_Reason(name, here.reason))
        return self.reasons[-1]

    def prose(self) -> list[Paragraph]:
        against = self._against()
        has_main = any(here.is_main for _, here, _ in self.found)
        outside = sum(len(text) for text, here, links in self.found if not (here.is_main or links))
        inside = sum(len(text) for text, here, _ in self.found if here.is_main)
        only_main = has_main and outside < max(2 * inside, _SHORTEST_ARTICLE)
        kept = [
            Paragraph(text, here.level)
            for text, here, is_links in self.found
            if not is_links and here.reason not in against
            if here.is_main or here.is_article or not only_main
        ]
        if all(paragraph.level for paragraph in kept) and not self.is_book:
            return [Paragraph(text, here.level) for text, here, links in self.found if not links]
        return kept

    def _against(self) -> set[_Reason]:
        """The reasons that hold, or stand within one that does."""
        for reason in self.reasons:
            is_layout = (
                reason.name == "table" and reason.size >= _SHORTEST_PROSE_CELL * reason.cells
            )
            reason.holds = reason.holds and not is_layout
        sizes: Counter[str] = Counter()
        for reason in reversed(self.reasons):
            sizes[reason.name] += reason.size
            if reason.outer and reason.outer.name != reason.name:
                reason.outer.size += reason.size
        total = sum(len(text) for text, _, is_links in self.found if not is_links)
        against: set[_Reason] = set()
        for reason in self.reasons:
            is_most = sizes[reason.name] > max(2 * total / 3, _SHORTEST_ARTICLE)
            is_most = is_most and reason.name not in ("table", "code")
            if reason.outer in against or (reason.holds and not is_most):
                against.add(reason)
        return against


def _is_hidden(attributes: Mapping[str, str]) -> bool:
    return "hidden" in attributes or bool(_HIDDEN.search(attributes.get("style", "")))


def _inline(tag: str, attributes: Mapping[str, str], here: _Context) -> _Context:
    if tag == "rb":  # It ends the reading before it.
        return replace(here, is_aside=False)
    names = " ".join(attributes.get(name, "") for name in ("class", "role", "epub:type"))
    target = attributes.get("href") if tag == "a" else None
    is_mark = (tag == "sup" and "reference" in names) or (here.is_raised and target is not None)
    is_mark = is_mark or (target or "").startswith(("#footnote-ref", "#endnote-ref", "#fnref"))
    if tag in _ASIDES or is_mark or _ASIDE_NAMES.search(names) or _is_hidden(attributes):
        return replace(here, is_aside=True)
    if tag == "sup":
        return replace(here, is_raised=True)
    return here if target is None else replace(here, is_link=True)


def paragraphs_of(page: str, file: OpenFile, is_book: bool = False) -> list[Paragraph]:
    """A book keeps its tables, and its class names and ids are no reason against text."""
    etree = require("lxml.etree", "reading HTML", "lxml")
    walk = _Walk(file.name, is_book)
    parser = etree.HTMLParser(target=walk, huge_tree=True, encoding="utf-8")
    etree.fromstring(page.encode() or b" ", parser)
    if failure := next((one for one in parser.error_log if one.level_name == "FATAL"), None):
        raise InputError(f"{file.name}, line {failure.line}, cannot be read: {failure.message}")
    kept = walk.prose()
    size = walk.asides + sum(len(text) for text, _, _ in walk.found)
    lost = size - sum(len(paragraph.text) for paragraph in kept)
    file.note("left out {n} character{s} of menus, tables, code and side notes from {files}", lost)
    return kept


def decoded_page(data: bytes, file: OpenFile, encoding: str | None) -> str:
    """In `encoding`, or else the one that the server or the page declares."""
    labels = (match[1].decode() for match in _CHARSET.finditer(data[:8192]) if match[1])
    own = next(labels, "")
    own = "" if own.lower().startswith("utf-16") else own  # Then the label could not be read.
    encoding = encoding or declared_encoding(file.stream.charset or own, data)
    return "".join(decode(BytesIO(data), file.name, encoding))


def read_html(file: OpenFile) -> Prose:
    data = file.stream.read(MAX_MARKUP + 1)
    if len(data) > MAX_MARKUP:
        raise file.too_long(MAX_MARKUP)
    paragraphs = paragraphs_of(decoded_page(data, file, file.encoding), file)
    file.note(_NO_TEXT, not paragraphs)
    return Prose.of(paragraphs)
