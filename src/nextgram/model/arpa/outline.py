"""What stands around the entries: the preamble, the counts, the section titles and the end."""

import re

from nextgram.counting.trie import MAX_ORDER
from nextgram.model.arpa.header import OPENING, Header
from nextgram.model.arpa.scanner import Scanner
from nextgram.storage import checking

MAX_PREAMBLE_LINES = 1000
_COUNT = re.compile(rb"ngram\s*(\d{1,9})\s*=\s*(\d{1,99})")
_TITLE = re.compile(rb"\\(\d{1,9})-grams:")


def read_opening(scanner: Scanner) -> tuple[Header, list[int]]:
    """All before the unigrams: our settings, and how many n-grams each order claims to have."""
    header = Header()
    while (line := scanner.next_line()) != b"\\data\\":
        if line is None or scanner.line > MAX_PREAMBLE_LINES:
            raise scanner.refusal(
                "this is not a nextgram model, and not an ARPA file: no \\data\\ line so far"
            )
        if line.startswith(OPENING):
            with checking(scanner.name):
                header = Header.of(line)
    claimed: list[int] = []
    while (line := scanner.next_line()) and (match := _COUNT.fullmatch(line)):
        if int(match[1]) != len(claimed) + 1:
            raise scanner.refusal(f"expected `ngram {len(claimed) + 1}=`, found {shown(line)}")
        if len(claimed) == MAX_ORDER:
            raise scanner.refusal(f"the order is above the limit of {MAX_ORDER}")
        claimed.append(int(match[2]))
    if not has_section(scanner, line, 1):
        raise scanner.refusal("the file ends with no \\1-grams: section")
    return header, claimed


def has_section(scanner: Scanner, line: bytes | None, order: int) -> bool:
    """Whether `line` opens the section of this order, or else ends the model."""
    if line == b"\\end\\":
        return False
    title = _TITLE.fullmatch(line or b"")
    if title and int(title[1]) == order <= MAX_ORDER:
        return True
    if title and order > MAX_ORDER:
        raise scanner.refusal(f"the order is above the limit of {MAX_ORDER}")
    refusal = scanner.refusal(f"expected \\{order}-grams: or \\end\\, found {shown(line or b'')}")
    if line is None or (not title and scanner.next_line() is None):
        raise scanner.refusal("the file is cut short: it stops here, with no \\end\\ line")
    raise refusal


def shown(text: bytes) -> str:
    return f"`{text.strip()[:60].decode(errors='backslashreplace')}`"
