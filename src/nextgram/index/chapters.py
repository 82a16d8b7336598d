"""Finding the chapters of a book.

Each style of heading is tried in turn: markup's levels, then from the most telling down.
The first whose headings share the book out among them is taken, so numbered parts inside a few
chapters are passed over.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from nextgram.languages.profiles import listed as words_of

_WORDS, _OTHER_WORDS = "|".join(words_of("chapters")), "|".join(words_of("divisions"))
_NUMBER = r"(?:\d{1,3}|(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3}))\b"
_COUNTED = rf"(?P<number>(?P<key>{_NUMBER}))"
_ANY_NUMBER = r"(?:the\ )?\w+(?:-\w+)?"
_TITLE = r"(?:\s*[.:)—–-].*|\s+(?-i:[^\p{Ll}\s]).*)?"
_ANYWHERE, _BEGINS_PARAGRAPH, _ALONE = range(3)
_STYLES = [
    (regex.compile(pattern), apart)
    for pattern, apart in (
        (rf"(?i)(?P<key>(?:{_WORDS})\.?\s+{_ANY_NUMBER}){_TITLE}", _BEGINS_PARAGRAPH),
        (rf"(?i)(?P<key>\w+\.?\s+(?:{_WORDS}))(?:[.:].*)?", _ALONE),  # Erstes Kapitel
        (r"(?P<key>第\s*[\d〇○零一二三四五六七八九十百千]+\s*[回章話话])(?:\W.*)?", _ANYWHERE),
        (r"#\s+(?P<key>.+)", _ANYWHERE),
        (r"##\s+(?P<key>.+)", _ANYWHERE),
        (rf"(?:\p{{Lu}}\w+\s+)?{_COUNTED}[.:]?\s+[\"“]?\p{{Lu}}.{{,70}}(?<![,;])", _ALONE),
        (rf"(?i)(?P<key>(?:{_OTHER_WORDS})\s+{_ANY_NUMBER}){_TITLE}", _ALONE),
        (rf"[\[(]?{_COUNTED}[.\])]?", _ALONE),
        (r"(?P<key>(?=.*\p{Lu}{2})[^\p{Ll}\p{Lo}\"“]{3,80})", _ALONE),  # A title in capitals
    )
]
_CONTENTS = re.compile(r"(?i)\W*(table of )?contents\W*")
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")
_LONGEST_HEADING = 200
_LEAST_TEXT = 40  # Characters; with fewer under it, a heading is a title page or an entry.
_LONGEST_SUMMARY = 1000


class Heading(NamedTuple):
    start: int
    end: int
    title: str
    key: str = ""


def find_chapters(text: str, marked: Sequence[tuple[int, int]] = ()) -> list[Heading]:
    """The headings of two chapters or more, or none. `marked` is as `Documents.headings`."""
    for found, is_numbered in _candidates(text, marked):
        chapters = _without_contents(found, len(text))
        if len(chapters) < 2 or (is_numbered and not _count_up(chapters)):
            continue
        bounds = [0, *(chapter.start for chapter in chapters), len(text)]
        longest = max(stop - start for start, stop in pairwise(bounds))
        if longest <= (0.4 + 1 / len(chapters)) * len(text):
            return [one._replace(title=" ".join(one.title.lstrip("#").split())) for one in chapters]
    return []


def _candidates(
    text: str, marked: Sequence[tuple[int, int]]
) -> Iterator[tuple[list[Heading], bool]]:
    """The lines in each style, and whether they are known only by their numbers."""
    starts = list(accumulate(map(len, _LINE.findall(text)), initial=0)) if marked else []
    for level in sorted({level for _, level in marked}):
        spans = [starts[n - 1 : n + 1] for n, own in marked if own == level and 0 < n < len(starts)]
        titles = [text[start:end].strip() for start, end in spans]
        yield (
            [Heading(a, b, one, one.casefold()) for (a, b), one in zip(spans, titles, strict=True)],
            False,
        )
    lines = list(_short_lines(text))
    for style, needed in _STYLES:
        matches = ((line, style.fullmatch(line.title)) for line, apart in lines if apart >= needed)
        found = [line._replace(key=match["key"].casefold()) for line, match in matches if match]
        yield found, "number" in style.groupindex


def _count_up(headings: list[Heading]) -> bool:
    """Whether most numbers follow the one before, as those of speakers or of prices do not."""
    numbers = [_value(heading.key) for heading in headings]
    return 4 * sum(b == a + 1 for a, b in pairwise(numbers)) >= 3 * (len(numbers) - 1)


def _value(numeral: str) -> int:
    if numeral.isdecimal():
        return int(numeral)
    values = [*map(_ROMAN.__getitem__, numeral), 0]
    return sum(-value if value < following else value for value, following in pairwise(values))


def _short_lines(text: str) -> Iterator[tuple[Heading, int]]:
    """Each line that could be a heading, and how far it stands apart.

    In a text with no blank lines, every line is a paragraph.
    """
    lines = _LINE.findall(text)
    titles = ["", *map(str.strip, lines), ""]
    dense = 50 * titles[1:-2].count("") < len(lines)
    start = 0
    for line, before, title, after in zip(lines, titles, titles[1:], titles[2:], strict=False):
        if 0 < len(title) <= _LONGEST_HEADING and (not title[0].islower() or len(title) < 20):
            own = _ANYWHERE if before else _BEGINS_PARAGRAPH if after else _ALONE
            apart = _ALONE if dense else own
            yield Heading(start, start + len(line), title.strip("_*")), apart
        start += len(line)


def _without_contents(headings: list[Heading], length: int) -> list[Heading]:
    """An entry of a table of contents has far less text under it than its heading has later."""
    stops = [*(heading.start for heading in headings[1:]), length]
    sizes = [stop - heading.end for heading, stop in zip(headings, stops, strict=False)]
    later, size_of = [], dict[str, int]()
    for heading, size in zip(reversed(headings), reversed(sizes), strict=True):
        later.append(size_of.get(heading.key, 0))
        size_of[heading.key] = size
    chapters: list[Heading] = []
    listed: set[str] = set()  # The entries of the table that is under way.
    for heading, size, again in zip(headings, sizes, reversed(later), strict=True):
        # The last entry has the preface under it, so it is known by the entries before it.
        follows_entries = len(listed) > 1 and heading.key not in listed and again > 0
        if _CONTENTS.fullmatch(heading.title):
            chapters = chapters if heading.start > length / 10 else []  # They were front matter.
        elif follows_entries or size < min(again / 5, _LONGEST_SUMMARY):
            listed.add(heading.key)
        elif size >= _LEAST_TEXT:
            chapters.append(heading)
            listed.clear()
    # A table that is set as one paragraph shows only its first entry.
    if len(chapters) > 2 and chapters[0].key == chapters[1].key != chapters[2].key:
        del chapters[0]
    return chapters
