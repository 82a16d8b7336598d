"""Telling prose from code, markup and data, which a proofreader must not touch."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_BREAK = r"(?:\r\n|\r(?!\n)|\n)"
_LINE = re.compile(rf"[^\r\n]*+{_BREAK}|[^\r\n]+")
_MAY_HAVE_CODE_BLOCKS = re.compile(r"    |\t|```|~~~")
_IS_MARKDOWN = re.compile(r"^#{1,6} |```|~~~|`\w[^`\n]{0,80}`|\]\(", re.MULTILINE)
_IS_PAGE = re.compile(r"\s*+<(?:!doctype|html|\?xml)", re.IGNORECASE)
_SENTENCE = re.compile(r"\s*+[\"'“‘(]?[^\W\d_a-z][^=_{}<>|\\`]*+")

_BLOCKS = re.compile(
    r"""\A(---|\+\+\+)\r?\n\w[^\n]*[:=](?s:.*?)\n\1                         # Front matter,
      | <(script|style|pre|code|kbd|samp|tt|textarea|svg|math)(?=[\s>])[^<>]*+>
        (?s:.*?)(?:</\2\s*>|\Z) | <!--(?s:.*?)(?:-->|\Z)                    # code in HTML,
      | ^([ \t]*+)(?!\.\.\ (?:note|warning|tip|important|seealso))
        (?=\.\.\ |[^\n]*::\r?$)[^\n]*+
        (?:\n(?:[ \t\r]*+$|\3[ \t][^\n]*+))*+                               # reST's blocks,
      | ^[ \t]*+>>>\ [^\n]*+(?:\n[ \t]*+\S[^\n]*+)*+                        # a Python session,
      | \\begin\{(?:verbatim|lstlisting|minted|equation|align)(?s:.{0,9999}?)\\end  # LaTeX, Org,
      | ^\$\$(?s:.{0,2000}?)\$\$ | (?i:\#\+begin_(?:src|example)(?s:.{0,9999}?)\#\+end)
      | \A\#!/(?s:.*)                                                       # a script,
      | ^[ \t]*+(?:[-*]\ )?[a-z][\w.-]*+\r?(?:\n[ \t]*+(?:[-*]\ )?[a-z][\w.-]*+\r?$)++  # a listing,
      | ^(?:(?:[^\s,]++,[^\s,]++|[ \t]*+[a-z_][\w-]*+:\ \S++)\r?(?:\n|\Z)){2,}+   # data,
      | ^[ \t]*+(?:                                                         # or a line of code:
          [$%]\ | \#! | \#include | \[[^\]\n]++\]:[ ]
        | (?:SELECT|UPDATE|INSERT|DELETE)\ (?=[^\n]*?\b(?:FROM|SET|INTO)\ )
        | [\w.\[\]-]++\ ?[-+:]?=\ ?\S(?![^\n<]*"\ ?/?>)
        | (?:import\ [\w.]++(?:,|\ as\ |\r?$)|from\ [\w.]++\ import\ |def\ \w++\()
        | (?:sudo|pip3?|pipx|npm|npx|apt|apt-get|conda|git|grep|cd|ls|mkdir|curl|docker)\ [^\n]*?
          (?<![.?!\r])\r?$
        | (?=[^\n]*?(?:"[^"\n]{0,80}"\ ?:\ ?[\["{\dtfn]|[{}]\r?$(?<!\w\})(?<!\}\})|\);\r?$))
        | (?=[^\n,]*+,[^\s,][^\n,]*+,\S)(?![^\n]*?(?:,\ |\d,\d{3}))
        )[^\n]*+
    """,
    re.VERBOSE | re.MULTILINE,
)
_SPANS = re.compile(
    r"""(?P<markup></?[A-Za-z][\w:-]*+(?:\s[^<>]{0,2000})?/?> | \]\((?:[^()\s]|\([^()\s]*+\))*+
        (?:\ "[^"\n]{0,200}")?\) | \]\[[^\[\]\n]{0,100}\](?!\w))
      | (?<!`)(`{1,9})(?!`)(?:[^\n]|\n(?![ \t\r]*+\n)){1,500}?(?<!`)\2(?!`)       # Code,
      | \{\{.{0,200}?\}\} | \{%.{0,200}?%\} | <%.{0,200}?%> | \$?\{[^{}\n]{0,200}\}  # templates,
      | \[\[[^\]\n]{0,200}\]\] | \\[(\[](?s:.{0,200}?)\\[)\]]                       # wiki links,
      | (?<!\w)\$(?![\s\d])[^$\n]{1,200}(?<!\s)\$ | <[a-z][^<>\n]{0,60}>          # formulas,
      | (?<![\w.])[\w.]++\((?!s\))[^()\n]{0,200}\)                                # calls,
    """,
    re.VERBOSE,
)
_CHUNKS = re.compile(
    r"""(?<!\S)(?=\S*?(?:
          [\\=@] | \w[_/|+~^]\w | [^\W\d]\*+\w | (?<!\w)[./~$%:]+[^\W\d](?<!\.\.\.\w) | \w/
        | \w\.[a-z]{2} | \w::?[^\W\d] | &\#?\w{2,8}; | \w[\[\]()]+\w | \w\(s\)
        | (?<![\w-])--?[^\W\d] | (?<!\w)__\w
      ))\S*[^\s.,;:!?)"”]
    """,
    re.VERBOSE,
)
_HAS_SYMBOL = re.compile(r"[^\w\s.,;!?'\"“”‘’-]|_|\.\w|(?<!\w)-\S")
_CUT = re.compile(rf"(?<=[^\W\d_])[-‐\xad][ \t]*+{_BREAK}[ \t>]*+(?=[^\W\d_])")
_NAME = re.compile(r"[^\W\d_]{2,}")
_OPAQUE, _SOFT_HYPHEN = "X", "\xad"


class MaskedText(NamedTuple):
    text: str
    """As long as the original. Markup and blocks of code are blank, code within a sentence is a
    run of X, and a word cut at the end of a line is held together by soft hyphens."""
    identifiers: frozenset[str]
    """The words of the code, in small letters."""


def find_prose(text: str) -> MaskedText:
    """
    >>> find_prose("Run `grpe` on <b>it</b>.")
    MaskedText(text='Run XXXXXX on    it    .', identifiers=frozenset({'grpe'}))
    """
    code: list[str] = []

    def blank(block: str) -> str:
        code.append(block)
        return "\n" * len(block)

    def cover(span: re.Match[str]) -> str:
        code.append(span[0])
        if span.lastgroup == "markup" and not (
            _is_letter(span.string, span.start() - 1) and _is_letter(span.string, span.end())
        ):
            return " " * len(span[0])
        return _OPAQUE * len(span[0])

    if _MAY_HAVE_CODE_BLOCKS.search(text) and not _IS_PAGE.match(text):
        text = "".join(blank(part) if is_code else part for part, is_code in _markdown_parts(text))
    text = _BLOCKS.sub(lambda block: blank(block[0]), text)
    if _HAS_SYMBOL.search(text):
        text = _CHUNKS.sub(cover, _SPANS.sub(cover, text))
    text = _CUT.sub(lambda cut: _SOFT_HYPHEN * len(cut[0]), text)
    return MaskedText(text, frozenset(_NAME.findall(" ".join(code).lower())))


def _is_letter(text: str, at: int) -> bool:
    return 0 <= at < len(text) and text[at].isalpha()


def _markdown_parts(text: str) -> Iterator[tuple[str, bool]]:
    """The text in parts, and whether each is a block of code.

    In plain text, where nothing else is Markdown, an indented sentence begins a paragraph.
    """
    starts = [0, *accumulate(map(len, _LINE.findall(text)))]
    is_markdown, done = _IS_MARKDOWN.search(text), 0
    for token in _parser().parse(text):
        if token.map and token.type in ("fence", "code_block"):
            start, stop = (starts[min(line, len(starts) - 1)] for line in token.map)
            is_announced = text[done:start].rstrip().endswith(":")
            if is_markdown or is_announced or not _SENTENCE.fullmatch(token.content):
                yield from ((text[done:start], False), (text[start:stop], True))
                done = stop
    yield text[done:], False


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["inline", "text_join"])
