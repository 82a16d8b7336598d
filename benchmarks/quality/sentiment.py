"""Accuracy of the lexicon and of the trained classifier, beside VADER's own rules.

    python benchmarks/quality/sentiment.py TRAIN.tsv DEV.tsv [--settings]

Each line of a file is a text, a tab, and 0 or 1. A lexicon's score above 0 counts as 1.
`--settings` compares the classifier's settings by cross-validation on the training file alone.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import nextgram
from nextgram.analysis import classifier


def read(path: Path) -> tuple[np.ndarray, np.ndarray]:
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
    return np.array([text for text, _ in rows], object), np.array([int(one) for _, one in rows])


def guesses(texts: np.ndarray, labels: np.ndarray, unseen: np.ndarray, n: int = 2) -> list[int]:
    trained = nextgram.Classifier.train(text=texts, labels=labels, n=n)
    return [result.label for result in trained.classify_many(unseen)]


def compare_settings(texts: np.ndarray, labels: np.ndarray) -> None:
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(texts, labels))
    for n, strength, share in product((1, 2, 3), (0.3, 1, 3), (0, 0.25, 0.5, 0.75)):
        classifier.STRENGTH, classifier.BAYES_SHARE = strength, share
        right = sum(
            (guesses(texts[a], labels[a], texts[b], n) == labels[b]).sum() for a, b in folds
        )
        print(f"n {n}, strength {strength}, Bayes share {share}: {right / len(labels):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--settings", action="store_true")
    given = parser.parse_args()
    if given.settings:
        compare_settings(*read(given.train))
        return
    texts, labels = read(given.dev)
    vader = SentimentIntensityAnalyzer()
    for name, found in {
        "VADER": [vader.polarity_scores(text)["compound"] > 0 for text in texts],
        "Lexicon": [row.score > 0 for row in nextgram.Lexicon().score_many(texts)],
        "Classifier": guesses(*read(given.train), texts),
    }.items():
        print(f"{name}: {np.mean(found == labels):.1%} of {len(labels):,}")


if __name__ == "__main__":
    main()
