"""CMU Sphinx's `.lm.bin`: a reverse trie with 16-bit codes for logarithms to base 1.0001."""

from math import log10

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.contents import Contents
from nextgram.formats.binary.cursor import Cursor
from nextgram.formats.binary.reverse_trie import Level, read_records, turned_round
from nextgram.formats.binary.words import decoded, listed_words
from nextgram.storage import expect
from nextgram.text.vocabulary import Vocabulary
from nextgram.trie.chunked import MAX_ORDER

MAGIC = b"Trie Language Model"
_BITS = 16
_UNIGRAM = np.dtype([("log", "<f4"), ("backoff", "<f4"), ("children", "<u4")])


def read_sphinx(data: Array, encoding: str | None, repairs: list[str]) -> Contents:
    cursor = Cursor(data, len(MAGIC))
    order = cursor.one("u1")
    expect(1 <= order <= MAX_ORDER, "its order is out of range")
    counts = cursor.take("<u4", order).tolist()
    cursor.take("<u4", order > 1)
    tables = (_log10s(cursor.take("<f4", 1 << _BITS)) for _ in range(2 * order - 3))
    codes = iter(list(tables))
    unigrams = cursor.take(_UNIGRAM, counts[0] + 1)
    values = _log10s(unigrams["log"]), _log10s(unigrams["backoff"])
    levels = [Level(np.arange(counts[0]), *values, unigrams["children"])]
    for depth in range(1, order):
        is_top = depth + 1 == order
        widths = {"word": counts[0].bit_length(), "backoff": 0 if is_top else _BITS, "log": _BITS}
        widths["children"] = 0 if is_top else counts[depth + 1].bit_length()
        fields = read_records(cursor, counts[depth], widths)
        log10s = next(codes)[fields["log"]]
        backoffs = np.empty(0, np.float32) if is_top else next(codes)[fields["backoff"]]
        levels.append(Level(fields["word"][:-1], log10s, backoffs, fields["children"]))
    words = decoded(
        listed_words(cursor.take("u1", cursor.one("<u4")), counts[0]), encoding, repairs
    )
    if "<UNK>" in words and "<unk>" not in words:
        words = Vocabulary.of("<unk>" if word == "<UNK>" else word for word in words)
        repairs.append("<UNK> is read as <unk>, the unknown word")
    return turned_round(words, levels, repairs)


def _log10s(logarithms: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return (logarithms.astype(np.float64) * log10(1.0001)).astype(np.float32)
