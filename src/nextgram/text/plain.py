"""Tokens and n-grams of a string, with no model."""

from collections.abc import Iterable
from typing import Any, TypeVar

from nextgram.errors import items_of, whole_number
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
    return TextRules(tokenizer).tokenizer.join(list(map(str, items_of("tokens", tokens))))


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
    items: list[Any] = list(
        tokens if isinstance(tokens, str | bytes) else items_of("tokens", tokens)
    )
    n = whole_number("n", n, 1)
    return [tuple(items[start : start + n]) for start in range(len(items) - n + 1)]
