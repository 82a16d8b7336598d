"""Markdown → its headings and prose, without marks, tables or code."""

import html
import re
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt

from nextgram.errors import InputError, option
from nextgram.sources.file import OpenFile
from nextgram.sources.prose import MAX_MARKUP, Paragraph, Prose

MAX_NESTING = 100  # The parser drops what lies deeper.
_FRONT_MATTER = re.compile(
    r"(?s)(---|\+\+\+)[ \t]*\r?\n\w[\w -]*[:=].*?\n(?:\1|\.\.\.)[ \t]*(?=[\r\n]|\Z)"
)
_FOOTNOTE = re.compile(r"(?m)^\[\^[^\]\s]{1,50}\]: ?")
_MARKS = re.compile(
    r'\A(?:\[[ xX]\] |\[![A-Z]+\]|!!! \w+(?: "[^"]*")?)\s*|\[\^[^\]\s]{1,50}\]|\s\{#[\w-]+\}\Z'
)
# What common extensions add: displayed formulas, templates' tags, and the fences of call-outs.
_DIRECTIVE = re.compile(r"(?m)^ {0,3}(?:\$\$[^$]++\$\$|\{\{[<%].*[>%]\}\}|\{%.*%\}|:::.*)\s*?$")
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|\n]*\|)?([^\W\d][^\[\]|\n]*)\]\]")
_INLINE_TAG = re.compile(r"(?i)</?(?:a|b|i|u|em|strong|span|sub|sup|code|kbd)\b[^<>]*>")
_NOT_PROSE = re.compile(r"(?is)<!--.*?(?:-->|\Z)|<(pre|script|style|table)\b.*?(?:</\1>|\Z)")
_LEFT_OUT = (
    "left out {n} table{s}, image{s} or block{s} of code or settings from {files}; "
    f"{option('read_as', 'text')} reads it all"
)


def read_markdown(file: OpenFile) -> Prose:
    text = file.text(MAX_MARKUP)
    if settings := _FRONT_MATTER.match(text):
        text = "\n" * settings[0].count("\n") + text[settings.end() :]
        file.note(_LEFT_OUT)
    text, count = _DIRECTIVE.subn(_emptied, text)
    file.note(_LEFT_OUT, count)
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING})
    tokens = parser.enable(["table", "strikethrough"]).parse(_FOOTNOTE.sub("", text))
    if any(token.level >= MAX_NESTING - 1 for token in tokens):
        raise InputError(f"{file.name} has lists or quotes nested too deeply to read")
    return Prose.of(paragraph for paragraph in _paragraphs(tokens, file) if paragraph.text)


def _emptied(directive: re.Match[str]) -> str:
    return "\n" * directive[0].count("\n")


def _paragraphs(tokens: list[Any], file: OpenFile) -> Iterator[Paragraph]:
    """Each keeps the line on which it begins, where there is room."""
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type in ("fence", "code_block", "table_open"):
            file.note(_LEFT_OUT)
        elif token.type == "html_block":
            text, count = _NOT_PROSE.subn(" ", token.content)
            file.note(_LEFT_OUT, count)
            text = html.unescape(re.sub(r"<[^<>]*>", " ", _INLINE_TAG.sub("", text)))
            yield Paragraph(" ".join(text.split()), 0, token.map[0] + 1)
        elif token.type == "inline" and before and before.tag not in ("th", "td"):
            file.note(_LEFT_OUT, sum(child.type == "image" for child in token.children))
            text = _MARKS.sub("", "".join(map(_shown, token.children))).strip()
            text = _WIKI_LINK.sub(r"\1", text)
            level = int(before.tag[1]) if before.type == "heading_open" else 0
            yield Paragraph(text, level, token.map[0] + 1)


def _shown(token: Any) -> str:
    if token.type == "hardbreak" or (token.type == "html_inline" and token.content[:3] == "<br"):
        return "\n"
    if token.type in ("text", "code_inline"):
        return str(token.content)
    return " " if token.type == "softbreak" else ""
