"""What a token is in running text: a word or not, and whether spaces stand around it."""

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import inline, kernel, signed
from nextgram.text.characters import ALPHANUMERIC, read_character
from nextgram.text.chunks import concatenate
from nextgram.text.vocabulary import EOS, Vocabulary

WORD = 1  # Begins a word.
PIECE = 2  # Goes on with a word, or begins one if none is under way.
JOINS_LEFT = 4
JOINS_RIGHT = 8
ENDS_SENTENCE = 16
CLOSES = 32
JOINS = JOINS_LEFT | JOINS_RIGHT


@inline
def begins_word(previous: int, traits: int) -> bool:
    return traits & WORD != 0 or (traits & PIECE != 0 and previous & (WORD | PIECE) == 0)


@kernel
def count_words(traits: Array) -> int:
    words = 0
    for i in range(len(traits)):
        words += begins_word(signed(traits[i - 1] if i else 0), traits[i])
    return words


@kernel
def letter_classes(text: Array, spans: Array) -> Array:
    """For each token, the class of its first letter or digit; 0 if it has none."""
    classes = np.zeros(len(spans), np.uint8)
    for token in range(len(spans)):
        at = spans[token, 0]
        while at < spans[token, 1]:
            kind, size = read_character(text, at)
            if kind & ALPHANUMERIC:
                classes[token] = kind
                break
            at += size
    return classes


def spell_out(vocabulary: Vocabulary, ids: Array, traits: Array) -> list[str]:
    """The text of each run of `ids` that ends in `</s>`. `traits` has an entry per position."""
    data = concatenate(vocabulary.text, vocabulary.spans, *_separate(ids, traits))
    return data.tobytes().decode().split("\0")[:-1]


@kernel
def _separate(ids: Array, traits: Array) -> tuple[Array, Array]:
    """The tokens without `</s>`, and what follows each: a space, nothing or a final NUL."""
    tokens, separators = np.empty(len(ids), np.int32), np.empty(len(ids), np.int8)
    count = 0
    for i in range(len(ids) - 1):
        if ids[i] != EOS:
            joined = traits[i] & JOINS_RIGHT or traits[i + 1] & JOINS_LEFT
            tokens[count] = ids[i]
            separators[count] = 0 if ids[i + 1] == EOS else -1 if joined else 32
            count += 1
    return tokens[:count], separators[:count]
