"""Which order and smoothing method predict held-out text best. The text is counted only once."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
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
    test: list[Documents] = []
    if held_out is None and held_out_text is None:
        if options.get("sequences") is not None:
            raise InputError("with sequences=, give held_out_text=: a line of tokens for each")
        whole = options.pop("documents", None) or Sources(sources, options.get("text"), **reading)
        # Only these two differ in the text that they are given.
        tokenizer = "whitespace" if options.get("tokenizer") == "whitespace" else "words"
        split, abbreviations = options.get("split", "auto"), options.pop("abbreviations", None)
        rest = _hold_out(whole, TextRules(tokenizer, False, split, b"", abbreviations), test)
        options = {name: options[name] for name in options.keys() - reading.keys() - {"text"}}
        sources, options = (), options | {"documents": rest, "split": "none"}
    else:
        test += Sources([] if held_out is None else [held_out], held_out_text, **reading)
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


def _hold_out(
    whole: Iterable[Documents], rules: TextRules, test: list[Documents]
) -> Iterator[Documents]:
    """The sentences to train on, a batch at a time. The others go to `test`."""
    seen = 0
    for batch in rules.batches(whole):
        data = batch.text.tobytes()
        texts = (data[a:b].strip(b"\0") for a, b in pairwise([0, *batch.ends.tolist()]))
        # Each on one line, so that no tokenizer sees where the text was wrapped.
        texts = texts if rules.split == "none" else (b" ".join(one.split()) for one in texts)
        sentences = [one.decode() for one in texts if one.strip()]
        held = slice((-1 - seen) % _HELD_OUT_EVERY, None, _HELD_OUT_EVERY)
        seen += len(sentences)
        test += from_strings(sentences[held])
        del sentences[held]
        yield from from_strings(sentences)
    if seen < _HELD_OUT_EVERY:
        raise InputError(
            f"the text has only {seen} of the {_HELD_OUT_EVERY} sentences needed to hold "
            "some out; give held-out text of its own"
        )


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
