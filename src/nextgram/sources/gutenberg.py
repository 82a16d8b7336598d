"""Takes Project Gutenberg's header and footer out of a book, or out of books joined end to end.

Each is found by its marker line, and reaches as far from there as the text keeps naming the
project. Only its line breaks stay, so every line of the book keeps its number.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise

_LONGEST = 1 << 16  # Of a header or a footer.
_WIDEST_GAP = 3000  # Between two mentions of the project within one.

_BREAK = r"(?>\r\n|\r|\n)"
_MARKER = re.compile(
    r"""(?x) [ \t\ufeff]{0,20} (?:
      (?P<start> \*\*\*[ ]?START[ ]OF[ ]TH(?:E|IS)[ ]PROJECT[ ]GUTENBERG[^*]{0,300}\*\*\*
               | \*END[* ]THE[ ]SMALL[ ]PRINT![^\r\n]{0,100} )
    | \*\*\*[ ]?END[ ]OF[ ]TH(?:E|IS)[ ]PROJECT[ ]GUTENBERG
    | End[ ]of[ ](?:[Tt]h(?:e|is)[ ])?Project[ ]Gutenberg(?:['’]s|[ ][Ee]-?(?:[Bb]ook|[Tt]ext))
    )"""
)
_PARAGRAPH = re.compile(
    rf"\s{{1,200}}+(?P<text>(?:(?![ \t]*+[\r\n])[^\r\n]{{1,800}}+{_BREAK}){{1,12}})"
    r"(?=[ \t]*+[\r\n])"
)
_VOLUNTEERS = re.compile(
    r"""(?ix) \A\W*(?:(?:(?:this|the)\s(?:file|text|book)\swas\s|html\sversion\s)?
                    (?:(?:produced|transcribed|scanned|digitized|prepared|typed|proof\w+)
                       \s(?:and\s\w+\s)?(?:by|from|at)|(?<=version\s)by)\b
                    |credits:|transcriber['’]?s?['’]?\snote)
    | project\s+gutenberg | gutenberg\.(?:org|net) | \be-?(?:text|book)\b | pgdp\.net
    | distributed\s+proofread | internet\s+archive | images\s+generously"""
)
_MENTION = re.compile(r"(?i)project\s+gutenberg")
_REST_OF_PARAGRAPH = re.compile(
    rf"(?s).{{0,300}}?(?:new\s+eBooks\.|(?={_BREAK}[ \t]*{_BREAK})|\s*\Z)|[^\r\n]{{0,300}}"
)


def without_licence(blocks: Iterable[str], found: Callable[[], object]) -> Iterator[str]:
    """`found` is called when something is left out."""
    carried, is_first, has_licence = "", True, False
    for block, following in pairwise(chain(blocks, [""])):
        text, is_near_end = carried + block, len(following) < _LONGEST
        # Searching costs time, so the middle of a file that is not from the project is spared.
        spans = list(_licences(text)) if is_first or is_near_end or has_licence else []
        is_first, has_licence = False, has_licence or bool(spans)
        cut = len(text)
        if following and (has_licence or is_near_end):
            cut = max(cut - _LONGEST, 0)
            cut = min([cut, *(start for start, stop in spans if stop > cut)])
        at, parts = 0, list[str]()
        for start, stop in (span for span in spans if span[1] <= cut):
            parts += text[at:start], "\n" * len(re.findall(_BREAK, text[start:stop]))
            at = stop
            found()
        carried = text[cut:]
        yield "".join([*parts, text[at:cut]])


def _licences(text: str) -> Iterator[tuple[int, int]]:
    done, is_after_footer = 0, False
    for marker, following in pairwise(chain(_markers(text), [None])):
        if marker is None or marker.end() <= done:
            continue
        start, stop = max(marker.start(), done), marker.end()
        if marker["start"]:
            adjoins = is_after_footer and start - done < _WIDEST_GAP
            start = done if adjoins else _header_start(text, done, start)
            stop = _notes_stop(text, stop, following.start() if following else len(text))
        else:
            stop = _footer_stop(text, stop, following.start() if following else len(text))
        yield start, stop
        done, is_after_footer = stop, not marker["start"]


def _markers(text: str) -> list[re.Match[str]]:
    """Those that begin a line. Text that only quotes one is not a licence."""
    markers = []
    for phrase in ("PROJECT GUTENBERG", "Project Gutenberg", "THE SMALL PRINT"):
        at = -1
        while (at := text.find(phrase, at + 1)) >= 0:  # Far faster than searching for `_MARKER`.
            line = max(text.rfind(end, max(at - 40, 0), at) for end in "\r\n") + 1
            if (line or at < 40) and (marker := _MARKER.match(text, line)):
                markers.append(marker)
    return sorted(markers, key=re.Match.start)


def _header_start(text: str, lowest: int, start: int) -> int:
    lowest = max(lowest, start - _LONGEST)
    for mention in reversed(list(_MENTION.finditer(text, lowest, start))):
        if start - mention.end() > _WIDEST_GAP:
            break
        start = mention.start()
    return max(lowest, *(text.rfind(end, lowest, start) + 1 for end in "\r\n"))


def _notes_stop(text: str, stop: int, highest: int) -> int:
    """After the paragraphs in which the volunteers speak of their own work."""
    highest, is_announced = min(highest, stop + _WIDEST_GAP), False
    while paragraph := _PARAGRAPH.match(text, stop, highest):
        if not (is_announced or _VOLUNTEERS.search(paragraph["text"])):
            break
        stop = paragraph.end()
        is_announced = bool(re.search(r"(?i)\snotes?:\s*\Z", paragraph["text"]))
    return stop


def _footer_stop(text: str, stop: int, highest: int) -> int:
    highest = min(highest, stop + _LONGEST)
    for mention in _MENTION.finditer(text, stop, highest):
        if mention.start() - stop > _WIDEST_GAP:
            break
        stop = mention.end()
    rest = _REST_OF_PARAGRAPH.match(text, stop, highest)
    return rest.end() if rest else stop
