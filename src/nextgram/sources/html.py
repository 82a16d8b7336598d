"""A web page → its prose, without menus, tables, footnote marks or scripts."""

import re
import warnings
from collections.abc import Iterable

from nextgram.errors import InputError, require

MAX_PAGE_CHARACTERS = 1 << 25

_WRAP = re.compile(r"\n(?<!\n\n)(?!\n)")
_WIKIPEDIA = ("references", "reflist", "mw-editsection", "hatnote", "noprint", "mwe-math-element")
# What the extractor takes for prose on Wikipedia, and on any page that is short.
_NOT_PROSE = [
    "//nav | //footer | //sup[contains(@class, 'reference')]",
    *(f"//*[contains(concat(' ', @class, ' '), ' {name} ')]" for name in _WIKIPEDIA),
]


def prose_of(blocks: Iterable[str], source: str) -> str:
    """The page's paragraphs, with a blank line between them."""
    with warnings.catch_warnings(action="ignore"):  # It warns of a proxy package that we don't use.
        trafilatura = require("trafilatura", "reading HTML")
    page = ""
    for block in blocks:
        page += block
        if len(page) > MAX_PAGE_CHARACTERS:
            raise InputError(f"{source} is a page of more than {MAX_PAGE_CHARACTERS:,} characters")
    # The extractor keeps some of the source's line breaks, which would pass for paragraph ends.
    page = _WRAP.sub(" ", page.replace("\r\n", "\n"))
    if "<html" not in page[:8192].lower():  # It takes only whole pages.
        page = f"<html><body>{page}</body></html>"
    options = {"include_comments": False, "prune_xpath": _NOT_PROSE, "fast": True}
    prose = trafilatura.extract(page, include_tables=False, **options)
    prose = prose or trafilatura.extract(page, **options) or ""  # Old pages are one big table.
    return "\n\n".join(line.removeprefix("- ") for line in prose.splitlines())
