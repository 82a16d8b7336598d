"""The options of `train`, checked before any text is read."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from nextgram.errors import (
    InputError,
    flag,
    items_of,
    option,
    real_number,
    whole_number,
    words_of,
)
from nextgram.estimate.discounts import Smoothing
from nextgram.files import PathLike
from nextgram.sources import read_words
from nextgram.text.corpus import VocabularyLimits
from nextgram.text.rules import TextRules
from nextgram.trie.chunked import MAX_ORDER

DEFAULT_ORDER, DEFAULT_ORDER_OF_WORDS = 3, 4
"""Prose reads far better at 4. Names spelled by letters, and the like, are more inventive at 3."""

Options: TypeAlias = Mapping[str, Any]
"""A value for each keyword of `train`."""


@dataclass(frozen=True)
class Recipe:
    """Everything that decides what the model is; none of it says how the work is done."""

    rules: TextRules
    order: int
    smoothing: Smoothing
    boundaries: bool
    prune: list[int]
    """A threshold for every order, or empty."""
    limits: VocabularyLimits

    @classmethod
    def of(cls, options: Options) -> "Recipe":
        tokenizer, split = options["tokenizer"], options["split"]
        if options["sequences"] is not None:
            if tokenizer not in ("words", "sequences") or split not in ("auto", "lines"):
                raise InputError(
                    f"{option('sequences')} holds ready tokens, so {option('tokenizer')} and "
                    f"{option('split')} cannot apply"
                )
            tokenizer, split = "sequences", "lines"
        rules = TextRules(
            tokenizer,
            options["lowercase"],
            split,
            abbreviations=options["abbreviations"],
        )
        order = options["order"]
        default = DEFAULT_ORDER_OF_WORDS if rules.tokenizer.name == "words" else DEFAULT_ORDER
        order = default if order is None else whole_number("order", order, 1, MAX_ORDER)
        return cls(
            rules,
            order,
            Smoothing(options["smoothing"], real_number("k", options["k"], 0, above=True)),
            flag("boundaries", options["boundaries"]),
            thresholds(options["prune"], order),
            VocabularyLimits(
                options["min_count"],
                options["max_vocabulary"],
                word_list(options["vocabulary"], rules),
            ),
        )


def thresholds(prune: Sequence[int] | None, order: int) -> list[int]:
    """The `prune` option with its last threshold repeated; empty if it would drop nothing."""
    if prune is None:
        return []
    given = items_of("the thresholds to prune by", prune, "a list of counts, such as [0, 0, 1]")
    counts = [whole_number("a prune threshold", count, 0, 2**31 - 1) for count in given]
    if len(counts) > order:
        raise InputError(
            f"there are {len(counts)} thresholds to prune by, but the order is {order}"
        )
    if counts != sorted(counts):
        raise InputError(f"prune thresholds cannot fall from one order to the next: {counts}")
    return counts + counts[-1:] * (order - len(counts)) if any(counts) else []


def word_list(words: Collection[str] | PathLike | None, rules: TextRules) -> set[str] | None:
    if words is None:
        return None
    if isinstance(words, os.PathLike) or (isinstance(words, str) and os.path.isfile(words)):
        words = read_words(words)
    given = words_of("vocabulary", words, "a list of words, or a file of them")
    listed = {rules.tokenizer.fold(str(word)) for word in given} - {""}
    if not listed:
        raise InputError("the vocabulary list is empty, so every token would be <unk>")
    return listed
