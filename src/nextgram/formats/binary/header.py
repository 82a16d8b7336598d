"""The header of KenLM's binary files, and the sizes that follow from it."""

import struct
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nextgram.formats.binary.cursor import Cursor
from nextgram.storage import expect
from nextgram.text.vocabulary import MAX_VOCABULARY
from nextgram.trie.chunked import MAX_ORDER

MAGIC = b"mmap lm http://kheafield.com/code "
PROBING, REST_PROBING, TRIE, QUANTISED_TRIE, ARRAY_TRIE, QUANTISED_ARRAY_TRIE = range(6)
WORD_ENTRY = np.dtype([("key", "<i8"), ("id", "<u4")])
_OPENING = struct.pack("<56s3f3IQ", MAGIC + b"format version 5\n", 0, 1, -0.5, 1, 2**32 - 1, 0, 1)
_PARAMETERS = struct.Struct("<B3xfI?3xI")


@dataclass(frozen=True)
class BinaryHeader:
    counts: list[int]
    multiplier: float = 1.5
    kind: int = PROBING
    has_words: bool = True

    @classmethod
    def read(cls, cursor: Cursor) -> "BinaryHeader":
        opening = cursor.take("u1", len(_OPENING)).tobytes()
        expect(b"incomplete" not in opening, "build_binary did not finish writing it")
        expect(opening[:52] == _OPENING[:52], "it is not of KenLM's format version 5")
        expect(opening == _OPENING, "its test values differ, as on a 32-bit or big-endian machine")
        order, multiplier, kind, has_words, version = _PARAMETERS.unpack(
            cursor.take("u1", _PARAMETERS.size).tobytes()
        )
        expect(2 <= order <= MAX_ORDER, "its order is out of range")
        expect(kind <= QUANTISED_ARRAY_TRIE and version == (kind >= TRIE), "its kind is unknown")
        expect(kind >= TRIE or 1 <= multiplier < 1e6, "its tables have no room")
        counts = cursor.take("<u8", order).tolist()
        expect(0 < counts[0] < MAX_VOCABULARY, "its number of words is out of range")
        cursor.align()
        return cls(counts, multiplier, kind, has_words)

    def to_bytes(self) -> bytes:
        parameters = _PARAMETERS.pack(
            len(self.counts), self.multiplier, self.kind, self.has_words, 0
        )
        data = _OPENING + parameters + np.array(self.counts, "<u8").tobytes()
        return data + bytes(-len(data) % 8)

    def buckets(self, depth: int) -> int:
        count = self.counts[depth]
        return max(count + 1, int(np.float32(self.multiplier) * np.float32(count)))

    def stride(self, depth: int) -> int:
        """The bytes of an entry in the probing table of one order."""
        if depth + 1 == len(self.counts):
            return 12
        return 8 * (depth > 0) + (12 if self.kind == REST_PROBING else 8)


class TextSettings(NamedTuple):
    """How a model that we wrote reads text. It stands in the spare unigram, which KenLM skips."""

    tokenizer: str = "whitespace"
    lowercase: bool = False
    split: str = "lines"
    boundaries: bool = True
    escaped: bool = False

    def to_bytes(self) -> bytes:
        """Zeros, as KenLM leaves there, if text is read in KenLM's way."""
        codes = (choices.index(value) for choices, value in zip(_CHOICES, self, strict=True))
        return bytes(8) if self == TextSettings() else _SETTINGS_MARK + bytes(codes)

    @classmethod
    def from_bytes(cls, data: bytes) -> "TextSettings":
        if not data.startswith(_SETTINGS_MARK):
            return cls()
        codes = data[len(_SETTINGS_MARK) :]
        return cls._make(choices[code] for choices, code in zip(_CHOICES, codes, strict=False))


TOKENIZERS = ("whitespace", "words", "chars", "phonemes", "sequences")
_SETTINGS_MARK = b"ng\1"
_CHOICES: tuple[tuple[object, ...], ...] = (  # Files hold the positions, so only ever append.
    TOKENIZERS,
    (False, True),
    ("lines", "auto", "sentences", "none"),
    (True, False),
    (False, True),
)
