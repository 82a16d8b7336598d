"""Accuracy of the lexicon and of the trained classifier, beside VADER's own rules.

    python benchmarks/quality/sentiment.py TRAIN.tsv DEV.tsv [--settings] [--tweets FOLDER]

Each line of a file is a text, a tab, and 0 or 1. A lexicon's score above 0 counts as 1.
`--settings` compares the classifier's and the lexicon's settings on the training file alone.
`--tweets` is NLTK's twitter_samples: how often the lexicon has VADER's sign, where that is sure.
"""

import argparse
import html
import json
import warnings
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import nextgram
from nextgram.analysis import classifier
from nextgram.analysis.sentiment import lexicon


def read(path: Path) -> tuple[np.ndarray, np.ndarray]:
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()]
    return np.array([text for text, _ in rows], object), np.array([int(one) for _, one in rows])


def guesses(texts: np.ndarray, labels: np.ndarray, unseen: np.ndarray, n: int = 2) -> list[int]:
    trained = nextgram.Classifier.train(text=texts, labels=labels, n=n)
    return [result.label for result in trained.classify_many(unseen)]


def compare_settings(texts: np.ndarray, labels: np.ndarray) -> None:
    words = nextgram.Lexicon()
    for settings in product((2, 3, 4), (-0.5, -0.75, -1.0), (0.25, 0.5, 1.0)):
        words._weights = lexicon.Weights(*settings)
        right = np.mean([row.score > 0 for row in words.score_many(texts)] == labels)
        print(f"{words._weights}: {right:.1%}")
    folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(texts, labels))
    for n, strength, share in product((1, 2, 3), (0.3, 1, 3), (0, 0.25, 0.5, 0.75)):
        classifier.STRENGTH, classifier.BAYES_SHARE = strength, share
        right = sum(
            (guesses(texts[a], labels[a], texts[b], n) == labels[b]).sum() for a, b in folds
        )
        print(f"n {n}, strength {strength}, Bayes share {share}: {right / len(labels):.1%}")


def compare_on_tweets(folder: Path) -> None:
    vader = SentimentIntensityAnalyzer()
    for path in sorted(folder.glob("*.json")):
        lines = path.read_text("utf-8").splitlines()
        texts = [html.unescape(json.loads(line)["text"]) for line in lines]
        theirs = np.array([vader.polarity_scores(text)["compound"] for text in texts])
        ours = np.array([row.score for row in nextgram.Lexicon().score_many(texts)])
        agree = (np.sign(ours) == np.sign(theirs))[abs(theirs) > 0.5]
        print(f"{path.name}: VADER's sign on {agree.mean():.1%} of {len(agree):,}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("--settings", action="store_true")
    parser.add_argument("--tweets", type=Path)
    given = parser.parse_args()
    if given.settings:
        warnings.simplefilter("ignore", nextgram.NextgramWarning)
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
    if given.tweets:
        compare_on_tweets(given.tweets)


if __name__ == "__main__":
    main()
