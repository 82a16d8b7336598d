"""The options of `train`, checked before any text is read."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TypedDict

from nextgram.errors import InputError, InputTypeError, whole_number
from nextgram.estimate.discounts import Smoothing
from nextgram.files import PathLike
from nextgram.runtime.progress import Report
from nextgram.text.corpus import VocabularyLimits
from nextgram.text.rules import TextRules
from nextgram.trie.chunked import MAX_ORDER


class TrainOptions(TypedDict, total=False):
    text: str | Iterable[str] | None
    sequences: Iterable[Iterable[object]] | None
    order: int
    tokenizer: str
    split: str
    lowercase: bool
    smoothing: str
    k: float
    boundaries: bool
    prune: Sequence[int] | None
    min_count: int
    max_vocabulary: int | None
    vocabulary: Collection[str] | None
    encoding: str | None
    column: str | None
    keep_licence: bool
    threads: int | None
    memory: int | str | None
    temp_dir: PathLike | None
    scheduler: object
    progress: bool | Report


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
    def of(cls, options: TrainOptions) -> "Recipe":
        if unknown := options.keys() - TrainOptions.__annotations__:
            known = ", ".join(TrainOptions.__annotations__)
            raise InputTypeError(f"there is no option {min(unknown)}; there are {known}")
        order = whole_number("order", options.get("order", 3), 1, MAX_ORDER)
        tokenizer, split = options.get("tokenizer", "words"), options.get("split", "auto")
        if options.get("sequences") is not None:
            tokenizer, split = "sequences", "lines"
        rules = TextRules(tokenizer, options.get("lowercase", False), split)
        return cls(
            rules,
            order,
            Smoothing(options.get("smoothing", "kneser-ney"), options.get("k", 1.0)),
            bool(options.get("boundaries", True)),
            thresholds(options.get("prune"), order),
            VocabularyLimits(
                options.get("min_count", 1),
                options.get("max_vocabulary"),
                _word_list(options.get("vocabulary"), rules),
            ),
        )


def thresholds(prune: Sequence[int] | None, order: int) -> list[int]:
    """The `prune` option with its last threshold repeated; empty if it would drop nothing."""
    if prune is None:
        return []
    if isinstance(prune, str) or not isinstance(prune, Iterable):
        raise InputTypeError(f"prune must be a list of counts, such as [0, 0, 1]; not {prune!r}")
    counts = [whole_number("a prune threshold", count, 0, 2**31 - 1) for count in prune]
    if len(counts) > order:
        raise InputError(f"prune has {len(counts)} thresholds, but the order is {order}")
    if counts != sorted(counts):
        raise InputError(f"prune thresholds cannot fall from one order to the next: {counts}")
    return counts + counts[-1:] * (order - len(counts)) if any(counts) else []


def _word_list(words: Collection[str] | None, rules: TextRules) -> set[str] | None:
    if words is None:
        return None
    if isinstance(words, str) or not isinstance(words, Iterable):
        raise InputTypeError("vocabulary must be a list of words")
    listed = {rules.tokenizer.fold(str(word)) for word in words} - {""}
    if not listed:
        raise InputError("the vocabulary list is empty, so every token would be <unk>")
    return listed
