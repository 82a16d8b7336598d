"""The writing tools on the English model. They have no peer, so plain calls set the scale."""

import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any

import markovify
import numpy as np
from harness import Setup, report, seconds

import nextgram


@cache
def _model(setup: Setup) -> nextgram.Model:
    return nextgram.train(setup.english, order=4)


def _sentences(setup: Setup, count: int) -> list[str]:
    """From the book, which the English model has not seen."""
    sentences = nextgram.split_sentences(setup.book.read_text("utf-8"))
    return [" ".join(one.split()) for one in sentences if len(one.split()) > 4][50 : 50 + count]


def _times(call: Callable[[str], object], texts: Iterable[str]) -> list[float]:
    times = []
    for text in texts:
        began = time.perf_counter()
        call(text)
        times.append(time.perf_counter() - began)
    return times


def _report(job: str, times: list[float], peer: str, theirs: float) -> None:
    note = f" (99th percentile {np.quantile(times, 0.99) * 1e3:.3g} ms)"
    report(f"{job}, median", float(np.median(times)), peer, theirs, note=note)


def suggesting(setup: Setup) -> None:
    model, lines = _model(setup), _sentences(setup, 200)
    keyboard = nextgram.Predictor(model)
    keyboard.warm_up()
    model.complete("a b")
    ours, plain = [], []
    for line in lines:
        typed = [line[:at] for at in range(len(line))]
        ours += _times(keyboard.suggest, typed)
        plain += _times(lambda text: model.complete(text, 3), typed)
        keyboard.learn(line)
    _report("A suggestion", ours, "plain `complete`", float(np.median(plain)))
    report("A suggestion, mean", float(np.mean(ours)), "plain `complete`", float(np.mean(plain)))


def answering(setup: Setup) -> None:
    model, lines = _model(setup), _sentences(setup, 300)
    chat, instant = nextgram.Chat(model, seed=1), ("what feels instant", 0.1)
    chat.warm_up()
    _report("A chat reply", _times(chat.reply, lines), *instant)
    for count, job in ((1, "A blank"), (3, "Three blanks")):
        texts = [re.sub(r"(?<= )\w+(?= )", "___", line, count=count) for line in lines]
        texts = [text for text in texts if "___" in text]
        _report(job, _times(lambda text: nextgram.fill(model, text), texts)[1:], *instant)


def refusing(setup: Setup) -> None:
    """Requests that are hopeless or huge must end within a second or so."""
    model, limit = nextgram.train(setup.book), ("the aim", 1.0)

    def ask(**options: Any) -> None:
        with suppress(nextgram.NextgramError):
            model.generate(**options)

    hopeless = {"min_words": 20, "max_chars": 50, "smoothed": True, "top_p": 0.9}
    report("A sentence that cannot be", seconds(lambda: ask(**hopeless), 3), *limit)
    report("100,000 sentences", seconds(lambda: ask(sentences=100_000), 3), *limit)
    report("A prompt of 20,000 brackets", seconds(lambda: ask(prompt="(" * 20_000), 3), *limit)
    fillings = seconds(lambda: nextgram.fill(model, "The ___ lit the ___.", k=1000), 3)
    report("1,000 fillings of two blanks", fillings, *limit)


def steering(setup: Setup) -> None:
    ours, theirs = nextgram.train(setup.book), markovify.Text(setup.book.read_text("utf-8"))
    words = [token for token in list(ours.vocabulary)[200:400] if token.isalpha()][::10]

    def by_retrying(word: str) -> None:
        while word not in (theirs.make_sentence(test_output=False) or ""):
            pass

    theirs.compile(inplace=True)
    report(
        "A sentence with a given word",
        seconds(lambda: [ours.generate(include=word) for word in words]) / len(words),
        "markovify until it has the word",
        seconds(lambda: [by_retrying(word) for word in words], 3) / len(words),
    )
