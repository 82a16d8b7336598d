"""The tokenizers, by the names that users give."""

from nextgram.errors import one_of
from nextgram.text.tokenizers.base import Token, Tokenizer
from nextgram.text.tokenizers.whitespace import Sequences, Whitespace

__all__ = ["Token", "Tokenizer", "make_tokenizer"]

NAMES = ("words", "whitespace", "chars")


def make_tokenizer(name: str, lowercase: bool, split: str, definition: bytes = b"") -> Tokenizer:
    """`definition` is what `Tokenizer.definition` gave when a model was saved."""
    if name == "sequences":
        return Sequences(lowercase)
    one_of("tokenizer", name, NAMES)
    if name == "words":
        from nextgram.text.tokenizers.words import Words

        return Words(lowercase)
    if name == "chars":
        from nextgram.text.tokenizers.chars import Chars

        return Chars(lowercase, keep_gaps=split == "none")
    return Whitespace(lowercase)
