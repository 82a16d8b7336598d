"""Characters as a reader sees them: a letter with its marks, or an emoji sequence, is one."""

import numpy as np
import regex

from nextgram.arrays import Array
from nextgram.text.characters import ASCII_SPACES, BRACKETS, CLASSES, QUOTES, UNSPACED
from nextgram.text.tokenizers.base import Token, Tokenizer
from nextgram.text.traits import JOINS, PIECE, WORD, letter_classes
from nextgram.text.unicode import GRAPHEME, normalize
from nextgram.text.vocabulary import MARKERS, Vocabulary

_PIECE = regex.compile(rf"[ \t\n\r\v\f\0]+|{GRAPHEME}")


class Chars(Tokenizer):
    name = "chars"
    pairs = BRACKETS + QUOTES
    sees_gaps = True

    def __init__(self, lowercase: bool = False, keep_gaps: bool = False) -> None:
        """A run of white space is one space, unless `keep_gaps` keeps it as it is."""
        super().__init__(lowercase)
        self.keep_gaps = keep_gaps

    def locate(self, sentence: str) -> list[Token]:
        start = len(sentence) - len(sentence.lstrip(ASCII_SPACES))
        tokens = []
        for match in _PIECE.finditer(sentence, start, len(sentence.rstrip(ASCII_SPACES))):
            if match[0][0] in ASCII_SPACES:
                texts = self._gap(match[0], sentence[match.end()])
            else:
                texts = [self.fold(match[0])]
            tokens += [Token(text, *match.span()) for text in texts]
        return tokens

    def split_beginning(self, beginning: str) -> list[str]:
        return self.split(beginning + "x")[:-1]  # A last space counts.

    def split_half_typed(self, beginning: str) -> tuple[list[str], str]:
        return self.split(beginning), ""

    def split_chunk(self, chunk: str) -> list[str]:
        word = chunk.lstrip(ASCII_SPACES)
        gap = self._gap(chunk[: -len(word)], word[0]) if len(word) < len(chunk) else []
        if word.isascii():
            return [*gap, *self.fold(word)]
        return [*gap, *map(self.fold, _PIECE.findall(word))]

    def traits(self, vocabulary: Vocabulary) -> Array:
        classes = letter_classes(vocabulary.text, vocabulary.spans)
        traits: Array = np.select([classes & UNSPACED > 0, classes > 0], [WORD, PIECE], 0) | JOINS
        traits[: len(MARKERS)] = JOINS
        return traits.astype(np.uint8)

    def fold(self, text: str) -> str:
        return normalize("NFC", text.lower() if self.lowercase else text)

    def _gap(self, gap: str, following: str) -> list[str]:
        gap = gap.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")
        if self.keep_gaps:
            return list(gap)
        wraps_unspaced_text = "\n" in gap and CLASSES[min(ord(following), 0xFFFF)] & UNSPACED
        return [] if wraps_unspaced_text else [" "]
