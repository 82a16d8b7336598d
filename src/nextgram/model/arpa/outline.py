"""What stands around the entries: the preamble, the counts, the section titles and the end."""

import codecs
import re

from nextgram.counting.trie import MAX_ORDER
from nextgram.errors import ModelFileError
from nextgram.model.arpa.header import OPENING, Header
from nextgram.model.arpa.scanner import Scanner
from nextgram.storage import checking

MAX_PREAMBLE_LINES = 1000
_DATA = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?[ \t]*\\data\\\s+ngram\s*1\s*=")
_COUNT = re.compile(rb"ngram\s*(\d{1,9})\s*=\s*(\d{1,99})")
_TITLE = re.compile(rb"\\(\d{1,9})-grams:")
_FROM_ARPA = "load the ARPA file that it was built from"
_FOREIGN = {
    b"mmap lm http://kheafield.com/code": f"a KenLM binary, which only KenLM reads; {_FROM_ARPA}",
    b"Trie Language Model": f"a Sphinx binary; {_FROM_ARPA}",
    b"SRILM_BINARY_NGRAM": f"an SRILM binary; {_FROM_ARPA}",
    b"iARPA": "in IRSTLM's intermediate iARPA format; run `compile-lm --text=yes` on it first",
    b"qARPA": "in IRSTLM's quantised qARPA format; load the ARPA file that it was built from",
}


def is_language_model(head: bytes) -> bool:
    """Whether a file that begins so is ARPA, or a binary that `refuse_foreign` can name."""
    return head.startswith((OPENING, *_FOREIGN)) or bool(_DATA.search(head))


def refuse_foreign(head: bytes, name: str, encoding: str | None) -> None:
    for magic, kind in _FOREIGN.items():
        if head.startswith(magic):
            raise ModelFileError(f"{name}, line 1: this file is {kind}")
    if encoding is None and head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise ModelFileError(f"{name}, line 1: this is not UTF-8; pass --encoding utf-16")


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
