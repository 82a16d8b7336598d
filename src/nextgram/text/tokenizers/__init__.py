"""The tokenizers, by the names that users give."""

from nextgram.errors import one_of
from nextgram.storage import expect
from nextgram.text.tokenizers.base import Token, Tokenizer
from nextgram.text.tokenizers.whitespace import Sequences, Whitespace

__all__ = ["Token", "Tokenizer", "expect_definition", "make_tokenizer"]

NAMES = ("words", "whitespace", "chars", "phonemes", "hf:NAME", "sp:FILE")


def expect_definition(name: str, definition: bytes) -> None:
    """A saved file must hold its tokenizer: it may not make us open a path or fetch a name."""
    expect(definition or ":" not in name, "it names a tokenizer that it does not hold")


def make_tokenizer(name: str, lowercase: bool, split: str, definition: bytes = b"") -> Tokenizer:
    """`definition` is what `Tokenizer.definition` gave when a model was saved."""
    if name == "sequences":
        return Sequences(lowercase)
    if isinstance(name, str) and name.startswith("hf:"):
        from nextgram.text.tokenizers.pretrained import Pretrained

        return Pretrained(name, lowercase, split == "none", definition)
    if isinstance(name, str) and name.startswith("sp:"):
        from nextgram.text.tokenizers.sentencepiece import SentencePiece

        return SentencePiece(name, lowercase, split == "none", definition)
    one_of("tokenizer", name, NAMES)
    if name == "words" and definition:
        from nextgram.text.tokenizers.truecased import Truecased

        return Truecased(definition)
    if name == "words":
        from nextgram.text.tokenizers.words import Words

        return Words(lowercase)
    if name == "chars":
        from nextgram.text.tokenizers.chars import Chars

        return Chars(lowercase, keep_gaps=split == "none")
    if name == "phonemes":
        from nextgram.text.tokenizers.phonemes import Phonemes

        return Phonemes(lowercase)
    return Whitespace(lowercase)
