"""Tokens and n-grams of a string, with no model."""

from collections.abc import Iterable
from typing import TypeVar

from nextgram.errors import InputTypeError, whole_number
from nextgram.text.rules import TextRules
from nextgram.text.sentences import Abbreviations

Item = TypeVar("Item")


def tokenize(text: str, *, tokenizer: str = "words", lowercase: bool = False) -> list[str]:
    """The tokens of a text.

    >>> tokenize("I'm here, too!")
    ["I'm", 'here', ',', 'too', '!']
    """
    return [token for one in TextRules(tokenizer, lowercase, "none").tokens(text) for token in one]


def detokenize(tokens: Iterable[str], *, tokenizer: str = "words") -> str:
    """Tokens as text, with natural spacing.

    >>> detokenize(['"', "Yes", ",", '"', "she", "said", "."])
    '"Yes," she said.'
    """
    return TextRules(tokenizer).tokenizer.join(list(tokens))


def split_sentences(
    text: str, *, split: str = "auto", abbreviations: Abbreviations = None
) -> list[str]:
    """The sentences of a text, as training finds them.

    >>> split_sentences("Dr. Lee rang. Nobody came!")
    ['Dr. Lee rang.', 'Nobody came!']
    """
    rules = TextRules("whitespace", split=split, abbreviations=abbreviations)
    return list(filter(None, map(str.strip, rules.sentences(text))))


def ngrams(tokens: Iterable[Item], n: int = 2) -> list[tuple[Item, ...]]:
    """Every run of `n` items, in order.

    >>> ngrams(["to", "be", "or"], n=2)
    [('to', 'be'), ('be', 'or')]
    """
    if not isinstance(tokens, Iterable):
        raise InputTypeError(f"tokens must be a list, not {type(tokens).__name__}")
    items, n = list(tokens), whole_number("n", n, 1)
    return [tuple(items[start : start + n]) for start in range(len(items) - n + 1)]
