"""A web page → its prose, without menus, tables, footnote marks or scripts."""

from collections.abc import Iterable

from nextgram.errors import InputError, require

MAX_PAGE_CHARACTERS = 1 << 25

# Wikipedia's notes and links within the article, which the extractor would take for prose.
_NOT_PROSE = [
    f"//*[contains(concat(' ', @class, ' '), ' {name} ')]"
    for name in ("reference", "references", "reflist", "mw-editsection", "hatnote", "noprint")
]


def prose_of(blocks: Iterable[str], source: str) -> str:
    """The page's paragraphs, with a blank line between them."""
    trafilatura = require("trafilatura", "reading HTML")
    page = ""
    for block in blocks:
        page += block
        if len(page) > MAX_PAGE_CHARACTERS:
            raise InputError(f"{source} is a page of more than {MAX_PAGE_CHARACTERS:,} characters")
    if "<html" not in page[:8192].lower():  # The extractor takes only whole pages.
        page = f"<html><body>{page}</body></html>"
    options = {"include_comments": False, "prune_xpath": _NOT_PROSE, "fast": True}
    # Older pages keep their prose in a table.
    prose = trafilatura.extract(page, include_tables=False, **options)
    prose = prose or trafilatura.extract(page, **options) or ""
    return "\n\n".join(line.removeprefix("- ") for line in prose.splitlines())
