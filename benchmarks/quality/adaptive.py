"""Perplexity with and without adaptive scoring: adaptive.py TRAIN TEXT [--fit]

Both files hold a tokenized sentence a line. With --fit, TEXT must be a validation set: the script
prints the mixture's weights after some passes over it, which is where `FIRST_WEIGHTS` comes from.
"""

import argparse
from pathlib import Path

import numpy as np

import nextgram
from nextgram.sources.documents import from_strings
from nextgram.tasks.adaptive import score_documents_adaptively
from nextgram.tasks.cache_lm import FIRST_WEIGHTS, CacheModel

PASSES = 10


def fit(model: nextgram.Model, text: str) -> np.ndarray:
    weights = np.zeros_like(FIRST_WEIGHTS)
    for _ in range(PASSES):
        memory = CacheModel(len(model.vocabulary), weights)
        list(score_documents_adaptively(model, from_strings(text), memory))
        weights = memory.weights
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("text", type=Path)
    parser.add_argument("--fit", action="store_true")
    arguments = parser.parse_args()
    model = nextgram.train(arguments.train, order=5, tokenizer="whitespace", split="lines")
    text = arguments.text.read_text("utf-8")
    if arguments.fit:
        print(*(f"{row}," for row in fit(model, text).round(2).tolist()), sep="\n")
    print(f"Perplexity, fixed: {model.score(text).perplexity:.2f}")
    print(f"Perplexity, adaptive: {nextgram.score_adaptively(model, text).perplexity:.2f}")


if __name__ == "__main__":
    main()
