"""The tokens that count as a word: "Darcy's" as Darcy, "l'orage" as orage, "ﬁn" as fin."""

import re
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from nextgram.index.collection import Collection
from nextgram.languages.profiles import listed
from nextgram.text.casefold import fold

ELISION, CLITIC = 1, 2
"""What a token has before its word, and after it."""

_SPELLED_OUT = dict(
    zip("’ʼæœĳﬀﬁﬂﬃﬄﬅﬆÆŒĲ", "' ' ae oe ij ff fi fl ffi ffl st st Ae Oe IJ".split(), strict=True)  # noqa: SIM905
)
_TABLE = str.maketrans(_SPELLED_OUT)
_TELLING = re.compile("|".join(["'", *_SPELLED_OUT]).encode())
_ELISIONS, _CLITICS = frozenset(listed("elisions")), frozenset(listed("clitics"))


def spelled_out(token: str) -> str:
    """With letters for its ligatures, and straight apostrophes."""
    plain = token.translate(_TABLE)
    return plain.upper() if token.isupper() and len(token) > 1 else plain


def bare_word(token: str, parts: int = ELISION | CLITIC) -> str:
    """
    >>> bare_word("d’Artagnan’s"), bare_word("d'Artagnan's", CLITIC), bare_word("o'clock")
    ('Artagnan', "d'Artagnan", "o'clock")
    """
    plain = token.replace("’", "'").replace("ʼ", "'")
    start, stop = plain.find("'") + 1, plain.rfind("'")
    if not (parts & CLITIC and stop > 0 and plain[stop:].lower() in _CLITICS):
        stop = len(plain)
    if not (parts & ELISION and start < stop and plain[:start].lower() in _ELISIONS):
        start = 0
    return token[start:stop]


class Variants:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._tables: dict[bool, dict[str, list[tuple[int, int]]]] = {}

    def table(self, ignore_case: bool) -> dict[str, list[tuple[int, int]]]:
        """For a word, spelled out and perhaps folded: each variant's id, and what it adds."""
        if ignore_case not in self._tables:
            table: dict[str, list[tuple[int, int]]] = {}
            for word, id, parts in self._words:
                table.setdefault(fold(word) if ignore_case else word, []).append((id, parts))
            self._tables[ignore_case] = table
        return self._tables[ignore_case]

    @cached_property
    def _words(self) -> list[tuple[str, int, int]]:
        if self._collection.rules.tokenizer.name not in ("words", "whitespace"):
            return []
        data = self._collection.vocabulary.to_bytes()
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 0)
        ids = np.unique(ends.searchsorted([match.start() for match in _TELLING.finditer(data)]))
        tokens = self._collection.vocabulary.select(ids)
        pairs = zip(tokens, ids.tolist(), strict=True)
        return [(word, id, parts) for token, id in pairs for word, parts in _words_in(token)]


def _words_in(token: str) -> Iterator[tuple[str, int]]:
    """Each way to read it, with the fewest parts left off."""
    plain = spelled_out(token)
    return iter({bare_word(plain, parts): parts for parts in (3, 2, 1, 0)}.items())
