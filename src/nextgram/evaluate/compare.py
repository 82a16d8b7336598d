"""Which order and smoothing method predict held-out text best. The text is counted only once."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any, NamedTuple

from nextgram.arguments import with_keywords
from nextgram.backoff.score import Score, total
from nextgram.errors import InputError, InputTypeError, NextgramWarning, one_of, whole_number
from nextgram.estimate.discounts import METHODS, Method
from nextgram.files import PathLike
from nextgram.model.model import Model
from nextgram.model.train import READING, raw_counts, resmooth, train
from nextgram.results import Rows, html_table
from nextgram.sources import Sources
from nextgram.sources.documents import Documents, from_strings
from nextgram.text.rules import TextRules
from nextgram.trie.chunked import MAX_ORDER

ORDERS = (1, 2, 3, 4, 5)
GOOD_ENOUGH = 1.01  # A lower order is recommended if its perplexity is within this of the best.
_HELD_OUT_EVERY = 10


class Trial(NamedTuple):
    order: int
    smoothing: str
    perplexity: float
    """For stupid backoff this comes from scores, so it cannot be compared with the others."""
    ngrams: int
    fallback: bool
    """Some Kneser-Ney discounts could not be estimated."""


@dataclass(frozen=True)
class Comparison:
    trials: list[Trial]
    recommended: Trial | None
    """The lowest order within 1% of the best perplexity; None if no model gives a finite one."""
    tokens: int
    """In the held-out text."""
    unknown: int

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.trials)} models; recommended: {self.recommended}>"

    def _repr_html_(self) -> str:
        return html_table(Trial._fields, self.trials)


@with_keywords(
    train,
    without={
        "order": "cannot apply: compare takes a list of orders",
        "smoothing": "cannot apply: compare takes a list of methods",
    },
)
def compare(
    *sources: PathLike,
    held_out: PathLike | None = None,
    held_out_text: str | Iterable[str] | None = None,
    orders: Sequence[int] = ORDERS,
    methods: Sequence[Method] = METHODS,
    **options: Any,
) -> Comparison:
    """Train on the sources with each order and method, and score held-out text with each.

    With no `held_out` file and no `held_out_text`, every tenth sentence is held out of training.
    """
    orders, methods = _checked(orders, methods)
    prune = options.pop("prune", None)
    reading = {name: options[name] for name in options.keys() & READING}
    if held_out is None and held_out_text is None:
        if options.get("sequences") is not None:
            raise InputError("with sequences=, give held_out_text=: a line of tokens for each")
        whole = Sources(sources, options.get("text"), **reading)
        split, abbreviations = options.get("split", "auto"), options.pop("abbreviations", None)
        rest, test = _hold_out(whole, TextRules("whitespace", False, split, b"", abbreviations))
        options = {name: options[name] for name in options.keys() - READING}
        options |= {"text": rest, "split": "none"}
        sources = ()
    else:
        test = list(Sources([] if held_out is None else [held_out], held_out_text, **reading))
    counted = train(*sources, **options, order=orders[-1], smoothing="mle")
    levels, threads = raw_counts(counted), options.get("threads")
    trials, score = Rows[Trial](), Score(0, 0, 0)
    for order, method in ((order, method) for order in orders for method in methods):
        with warnings.catch_warnings(action="ignore", category=NextgramWarning):
            model = resmooth(
                levels[:order],
                counted._contents,
                method=method,
                prune=prune and prune[:order],
                threads=threads,
            )
        score, info = _score(model, test, threads), model.info
        trials.append(
            Trial(order, method, score.perplexity, sum(info.ngrams), bool(info.fallback_orders))
        )
    return Comparison(trials, _recommended(trials), score.tokens, score.unknown)


def _checked(orders: Sequence[int], methods: Sequence[Method]) -> tuple[list[int], list[Method]]:
    if isinstance(methods, str) or not all(isinstance(one, Iterable) for one in (orders, methods)):
        raise InputTypeError("orders and methods must be lists")
    orders = sorted({whole_number("an order", order, 1, MAX_ORDER) for order in orders})
    methods = list(dict.fromkeys(methods))
    for method in methods:
        one_of("a method", method, METHODS)
    if not orders or not methods:
        raise InputError("there is nothing to compare: give at least one order and one method")
    return orders, methods


def _hold_out(source: Sources, rules: TextRules) -> tuple[list[str], list[Documents]]:
    """The sentences to train on, and those to score."""
    sentences = [sentence for sentence in _sentences(source, rules) if sentence.strip("\0\t\n\r ")]
    if len(sentences) < _HELD_OUT_EVERY:
        raise InputError(
            f"the text has only {len(sentences)} of the {_HELD_OUT_EVERY} sentences needed to hold "
            "some out; give held-out text of its own"
        )
    held = slice(_HELD_OUT_EVERY - 1, None, _HELD_OUT_EVERY)
    test = list(from_strings(sentences[held]))
    del sentences[held]
    return sentences, test


def _sentences(source: Sources, rules: TextRules) -> Iterator[str]:
    """Each on one line, so that no tokenizer sees where the text was wrapped."""
    for batch in rules.batches(source):
        data, ends = batch.text.tobytes(), batch.ends.tolist()
        for start, stop in zip([0, *ends], ends, strict=False):
            sentence = data[start:stop].strip(b"\0")
            yield (sentence if rules.split == "none" else b" ".join(sentence.split())).decode()


def _score(model: Model, test: list[Documents], threads: int | None) -> Score:
    score = total(model.score_documents(test, threads=threads))
    if not score.tokens:
        raise InputError("the held-out text is empty or has no tokens")
    return score


def _recommended(trials: list[Trial]) -> Trial | None:
    proper = [
        one for one in trials if one.smoothing != "stupid-backoff" and isfinite(one.perplexity)
    ]
    best = min((trial.perplexity for trial in proper), default=0)
    close = (trial for trial in proper if trial.perplexity <= GOOD_ENOUGH * best)
    return min(close, key=lambda trial: (trial.order, trial.perplexity), default=None)
