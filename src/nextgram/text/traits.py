"""What a token is in running text: a word or not, and whether spaces stand around it."""

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import address_of, inline, kernel, scramble, signed
from nextgram.text.characters import ALPHANUMERIC, read_character
from nextgram.text.chunks import concatenate, key_of
from nextgram.text.vocabulary import EOS, Vocabulary

WORD = 1  # Begins a word.
PIECE = 2  # Goes on with a word, or begins one if none is under way.
JOINS_LEFT = 4
JOINS_RIGHT = 8
ENDS_SENTENCE = 16
CLOSES = 32
JOINS = JOINS_LEFT | JOINS_RIGHT
_SEPARATORS = np.array([ord(" "), -1], np.int8)  # As `concatenate` takes them.


@inline
def begins_word(previous: int, traits: int) -> bool:
    return traits & WORD != 0 or (traits & PIECE != 0 and previous & (WORD | PIECE) == 0)


@kernel
def count_words(traits: Array) -> int:
    """How many words a run of tokens with these traits makes."""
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


@kernel
def spelling_hashes(text: Array, spans: Array) -> Array:
    """For each token, 63 bits that depend on its bytes alone."""
    hashes = np.empty(len(spans), np.int64)
    for i in range(len(spans)):
        hashes[i] = scramble(key_of(address_of(text) + spans[i, 0], spans[i, 1] - spans[i, 0]))
    return hashes


def joined(traits: Array) -> Array:
    """For each gap of a text with these traits at its positions, whether it has no space."""
    return traits[:-1] & JOINS_RIGHT | traits[1:] & JOINS_LEFT != 0  # type: ignore[no-any-return]


def spell_out(vocabulary: Vocabulary, ids: Array, traits: Array) -> list[str]:
    """The text of each run of `ids` that ends in `</s>`. `traits` has an entry per position."""
    goes_on = ids != EOS
    separators = _SEPARATORS.take(joined(traits)) * goes_on[1:]  # A NUL ends each text.
    own = goes_on[:-1]
    data = concatenate(vocabulary.text, vocabulary.spans, ids[:-1][own], separators[own])
    return data.tobytes().decode().split("\0")[:-1]
