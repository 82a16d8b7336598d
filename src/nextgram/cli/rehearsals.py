"""Each feature, run once on the sample text, which compiles its kernels for the types in use.

As a program: `python -m nextgram.cli.rehearsals FOLDER FEATURE...`, in an empty folder.
"""

import io
import os
import shlex
import sys
import warnings
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np

import nextgram
from nextgram import cli

_TYPED = "Where is the keeper?\nThe keeper lit teh lamp, and I am very hap\n"
_LARGE = "large.txt --tokenizer whitespace --split lines"


def _from_tokens() -> None:
    """Training and writing without reading text, so that another process can compile that."""
    lines = [line.split() for line in nextgram.sample_text().splitlines()]
    nextgram.train(sequences=lines, order=4).generate_many(5)


def _stand_in() -> None:
    from nextgram.interop import kenlm

    for name in ("book.arpa", "book.binary"):
        nextgram.train("book.txt", tokenizer="whitespace", split="lines").save(name)
        model, state = kenlm.Model(name), kenlm.State()
        model.BeginSentenceWrite(state)
        model.BaseScore(state, "the", kenlm.State())
        model.BaseFullScore(state, "the", kenlm.State())
        model.score("the cat"), list(model.full_scores("the cat"))
        own = nextgram.load(name)
        own.score("the cat"), own.explain("the cat"), own.probability("cat", ["the"])


def _speech() -> None:
    labels = ["<pad>", " ", *"abcdefghijklmnopqrstuvwxyz'"]
    model = nextgram.train("book.txt", lowercase=True)
    model.save("speech.binary")
    for one in (model, nextgram.load("speech.binary")):
        nextgram.CTCDecoder(labels, one).nbest(9 * np.eye(len(labels)), hotwords=["ab"])


def _phrases() -> None:
    index = nextgram.Index.build("book.txt")
    index.count("the cat"), index.count_many(["the cat"]), index.keywords(index)


def _vectors() -> None:
    from nextgram.interop.sklearn import NgramVectorizer

    NgramVectorizer(ngram_range=(1, 2)).fit(_TYPED.split("\n")).transform([_TYPED])
    nextgram.Lexicon().score(_TYPED)


FEATURES: dict[str, list[str | Callable[[], None]]] = {
    "tokens": [_from_tokens],
    "train": [
        "tokenize book.txt",
        "info book.txt --tokenizer chars",
        "info book.txt --split lines",
    ],
    "check": ["train book.txt -o m.ngram", "check m.ngram typed.txt", "check typed.txt"],
    "generate": [
        "generate book.txt --count 5",
        "generate book.txt --prompt 'It was' --sentences 2 --top-p 0.9 --avoid cat",
        "generate book.txt --include keeper",
    ],
    "predict": ["predict book.txt the", "predict book.txt 'the k' --complete"],
    "score": ["score book.txt typed.txt", "score book.txt typed.txt --adapt", _stand_in],
    "chat": ["chat book.txt", "fill book.txt 'The ___ lit the ___.'", "type book.txt", "oracle"],
    "count": ["count book.txt -n 2", "count book.txt -n 2 --rank likelihood", _phrases],
    "find": [
        "index book.txt -o b.index",
        *(f"find b.index keeper {how}" for how in ("", "--next", "--collocates", "--search")),
        "find book.txt 'the *'",
        "find b.index typed.txt --overlaps",
        "trends book.txt keeper",
        "graph book.txt the",
    ],
    "convert": [
        "train book.txt -o m.ngram",
        "convert m.ngram m.arpa",
        "convert m.arpa small.ngram --threshold 1e-5 --bits 4",
        "merge m.ngram book.txt -o both.ngram",
        "merge small.ngram m.arpa --held-out typed.txt -o mixed.ngram",
        "generate small.ngram --include keeper",
        "convert m.ngram m.counts",
        "info m.counts",
        "convert m.ngram m.binary",
        "convert m.binary back.ngram",
    ],
    "large": [
        f"train {_LARGE} -o m.ngram",
        f"info {_LARGE} --no-boundaries --prune 0,1",
        "fill m.ngram 'the ___ cat'",
        "type m.ngram",
    ],
    "speech": [_speech],
    "sentiment": ["sentiment book.txt", _vectors],
}
"""The steps of each. The first two compile most of what all others share."""


def rehearse(folder: str, feature: str) -> list[str]:
    """Run a feature's steps, and return the error of each that failed."""
    place, failures = Path(folder, feature), []
    place.mkdir()
    text = nextgram.sample_text()
    (place / "book.txt").write_text(text, "utf-8")
    (place / "typed.txt").write_text(_TYPED, "utf-8")
    if feature == "large":
        ids = np.random.default_rng(0).zipf(1.1, (12_000, 20)) % 5000
        words = np.resize(sorted(set(text.split())), 5000)[ids].tolist()
        (place / "large.txt").write_text("\n".join(map(" ".join, words)), "utf-8")
    for step in FEATURES[feature]:
        said, stdin = io.StringIO(), sys.stdin
        sys.stdin = io.TextIOWrapper(io.BytesIO(b"0110" if step == "oracle" else _TYPED.encode()))
        try:
            with chdir(place), redirect_stdout(io.StringIO()), redirect_stderr(said):
                if callable(step):
                    with warnings.catch_warnings(action="ignore"):
                        step()
                elif cli.run(shlex.split(step)) == cli.USER_ERROR:
                    failures.append(said.getvalue().rpartition("error: ")[2].strip())
        except nextgram.MissingPackageError as error:
            failures.append(str(error))
        finally:
            sys.stdin = stdin
    return failures


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)
    for name in sys.argv[2:]:
        rehearse(sys.argv[1], name)
