# ruff: noqa: E501
"""Every feature through the library, the command and HTTP, on a paragraph, a book and the large
corpus; then on awkward inputs. There is no peer here: this is for finding the worst gaps."""

import time
from collections.abc import Callable
from pathlib import Path

import httpx
import numpy as np
from harness import NEXTGRAM, Setup, figure, process, seconds
from serving import serving

import nextgram

SENTENCE = "I have no doubt that the door was open."


def features(setup: Setup) -> None:
    paragraph = setup.scratch / "paragraph.txt"
    paragraph.write_text(nextgram.sample_text().split("\n\n")[1], "utf-8")
    _feature_times(setup, paragraph)  # To compile.
    for text in (paragraph, setup.book, setup.large):
        print(f"\n| {text.name} | Library | Command | HTTP |\n|---|---|---|---|")
        for name, times in _feature_times(setup, text).items():
            print(f"| {name} | {' | '.join(map(figure, times))} |", flush=True)


def _feature_times(setup: Setup, text: Path) -> dict[str, list[float]]:
    saved, indexed = setup.scratch / "tour.ngram", setup.scratch / "tour.index"
    line = setup.scratch / "line.txt"
    line.write_text(SENTENCE, "utf-8")
    big = text == setup.large
    times = {
        "Train, order 4": [
            _once(lambda: nextgram.train_to_file(saved, text)),
            process(*NEXTGRAM, "train", text, "-o", saved).seconds,
        ],
        "Index": [
            _once(lambda: nextgram.Index.build(text).save(indexed)),
            process(*NEXTGRAM, "index", text, "-o", indexed).seconds,
        ],
    }
    model, index = nextgram.load(saved), nextgram.Index.load(indexed)
    chat, keyboard, reader = (
        nextgram.Chat(model),
        nextgram.Predictor(model),
        nextgram.Proofreader(model),
    )
    blank = "The ___ was open."
    ways = {  # A call, a command and an endpoint with its body.
        "Generate": (model.generate, ["generate", saved], "generate", {}),
        "Predict": (lambda: model.predict("of the"), ["predict", saved, "of the"], "predict", {"text": "of the"}),
        "Score": (lambda: model.score(SENTENCE), ["score", saved, line], "score", {"texts": [SENTENCE]}),
        "Fill": (lambda: nextgram.fill(model, blank), ["fill", saved, blank], "fill", {"text": blank}),
        "Chat": (lambda: chat.reply(SENTENCE), ["chat", saved], "chat", {"message": SENTENCE}),
        "Suggest": (lambda: keyboard.suggest("of the d"), ["type", saved], "suggest", {"text": "of the d"}),
        "Check": (lambda: reader.check(SENTENCE), ["check", saved, line, "--diff"], "check", {"text": SENTENCE}),
        "Graph": (lambda: nextgram.chain_graph(model, "the"), ["graph", saved, "the"], "graph", {"state": "the"}),
        "Top bigrams": (index.top, ["count", indexed], "top", {}),
        "Concordance": (lambda: index.concordance("of the", 20), ["find", indexed, "of the"], "concordance", {"phrase": "of the"}),
        "Search": (lambda: index.search(SENTENCE), ["find", indexed, SENTENCE, "--search"], "search", {"query": SENTENCE}),
        "Trends": (lambda: index.trends(["of the"]), ["trends", indexed, "of the"], "trends", {"phrases": ["of the"]}),
        "Sentiment arc": (lambda: nextgram.sentiment_arc(index), ["sentiment", indexed], "sentiment", {}),
    }  # fmt: skip
    for name, (call, command, _, _) in ways.items():
        times[name] = [
            seconds(call, 3),
            process(*NEXTGRAM, *command, stdin=SENTENCE, codes=(0, 1)).seconds,
        ]
    with serving(text) as (url, _), httpx.Client(base_url=f"{url}api/", timeout=300) as client:
        for name, (_, _, endpoint, body) in ways.items():
            times[name].append(seconds(_asking(client, endpoint, body), 3 if big else 9))
    return times


def _asking(client: httpx.Client, endpoint: str, body: dict) -> Callable[[], object]:
    return lambda: client.post(endpoint, json=body).raise_for_status()


def _once(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def awkward_inputs(setup: Setup) -> None:
    english = setup.english.read_text("utf-8")
    words = english.split()
    greek = [line for line in setup.large.read_text("utf-8").split("\n") if "α" in line]
    dna = np.random.default_rng(0).choice(np.frombuffer(b"ACGT", np.uint8), 10_000_000)
    inputs = {
        "English, order 5": (english, {"order": 5}),
        "Greek, order 5": ("\n".join(greek), {"order": 5}),
        "Characters, order 12": (english[:5_000_000], {"order": 12, "tokenizer": "chars"}),
        "DNA on one line, order 10": (dna.tobytes().decode(), {"order": 10, "tokenizer": "chars"}),
        "One huge line, order 5": (" ".join(words), {"order": 5, "split": "none"}),
        "A million documents of two words": (
            list(map(" ".join, nextgram.ngrams(words[:1_000_001]))),
            {},
        ),
    }
    print(
        "\n| Input | Tokens | Train, per token | Score, per token | Generate one |\n|---|---|---|---|---|"
    )
    for name, (text, options) in inputs.items():
        print(f"| {name} | {' | '.join(_input_times(text, options))} |", flush=True)


def _input_times(text: str | list[str], options: dict) -> list[str]:
    model = nextgram.train(text=text, **options)
    tokens, texts = model.info.tokens, [text] if isinstance(text, str) else text
    training = seconds(lambda: nextgram.train(text=text, **options), 1) / tokens
    scoring = seconds(lambda: model.score_many(texts), 1) / tokens
    return [f"{tokens:,}", *map(figure, (training, scoring, seconds(model.generate, 21)))]
