"""Fits `fill`'s weights: fit_blanks.py MODEL TEXT...

MODEL is a model file, or text to train an order-4 model on; it must not have seen any TEXT. A word
is blanked in each of some sentences, and the weights make the true words likeliest among `fill`'s
shortlists. Ours were fitted with the English corpus of `corpora.py` and Project Gutenberg's books
1342 and 2591.
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measures import WORD, model_at

import nextgram
from nextgram.tasks.fill import WEIGHTS, blanks, evidence, shortlist

SENTENCES = 1000  # From each text.
Case = tuple[np.ndarray, int]
"""The evidence for each word of a shortlist, and the true word's row."""


def cases(model: nextgram.Model, text: str) -> Iterator[Case]:
    chance = random.Random(1)
    sentences = [" ".join(one.split()) for one in nextgram.split_sentences(text)]
    sentences = [one for one in sentences if WORD.search(one) and "__" not in one]
    for sentence in chance.sample(sentences, min(SENTENCES, len(sentences))):
        word = chance.choice(list(WORD.finditer(sentence)))
        [blank] = blanks(model, f"{sentence[: word.start()]}___{sentence[word.end() :]}")
        history = tuple(blank.before[-max(model.order - 1, 2) :])
        words, _ = shortlist(model, blank, [history])
        for row in np.flatnonzero(words == model.vocabulary.id(word[0])):
            yield evidence(model, history, words, blank.after).clip(-99), int(row)


def fit(data: list[Case]) -> np.ndarray:
    """Softmax regression by Newton's method."""
    weights = np.full(len(WEIGHTS), 0.3)
    for _ in range(12):
        slope, curve = np.zeros(len(weights)), np.eye(len(weights))
        for rows, true in data:
            scores = rows @ weights
            chances = np.exp(scores - np.logaddexp.reduce(scores))
            centred = rows - chances @ rows
            slope, curve = slope + centred[true], curve + centred.T * chances @ centred
        weights += 0.7 * np.linalg.solve(curve, slope)
    return weights


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    model = model_at(sys.argv[1])
    data = [one for path in sys.argv[2:] for one in cases(model, Path(path).read_text("utf-8-sig"))]
    for name, weights in (("in use", WEIGHTS), ("fitted", fit(data))):
        right = np.mean([(rows @ weights).argmax() == true for rows, true in data])
        print(f"{name}: {weights.round(2).tolist()}, first in {right:.1%} of {len(data):,} lists")
