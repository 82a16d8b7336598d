"""Keystrokes that `Predictor` saves: keystrokes.py MODEL TEXT... | keystrokes.py MODEL --fit MASC

MODEL is a model file, or text to train an order-4 model on. A word costs its letters + 1; one that
shows among three suggestions after k letters costs k + 1. Each line is learned once it is typed.

With --fit, it uses short sentences from `masc.py`. It prints the `WEIGHTS` of tasks/notebook.py,
which are those for the built-in model; and the model's column of `WEIGHTS` in
tasks/predictor/candidates.py, a conditional logit of the word meant among the candidates.
"""

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import masc
import numpy as np
from measures import WORD, model_at

import nextgram
from nextgram.tasks.cache_lm import FIRST_WEIGHTS
from nextgram.tasks.notebook import Notebook
from nextgram.tasks.predictor.candidates import WEIGHTS, Ranking
from nextgram.tasks.predictor.keyboard import CANDIDATES

LINES = 400  # For each typist.
PASSES = 30


def saved(model: nextgram.Model, lines: list[str], learn: bool = True) -> float:
    keyboard, plain, spent = nextgram.Predictor(model), 0, 0
    for line in lines:
        for word in WORD.finditer(line):
            plain += len(word[0]) + 1
            spent += _letters_typed(keyboard, line, word) + 1
        if learn:
            keyboard.learn(line)
    return 1 - spent / plain


def _letters_typed(keyboard: nextgram.Predictor, line: str, word: re.Match[str]) -> int:
    for typed in range(len(word[0])):
        shown = keyboard.suggest(line[: word.start() + typed], k=3)
        if word[0].lower() in (token.lower() for token, _ in shown):
            return typed
    return len(word[0])


def typists(folder: Path) -> list[list[str]]:
    """One for each genre."""
    genres: dict[str, dict[str, None]] = {}
    for genre, lines in masc.documents(folder):
        plain = (line for line in lines if len(re.sub("[A-Za-z ]", "", line)) < len(line) / 10)
        genres.setdefault(genre, {}).update((line, None) for line in plain if line.count(" ") < 20)
    chance = random.Random(1)
    return [chance.sample(list(lines), min(LINES, len(lines))) for lines in genres.values()]


def cache_weights(model: nextgram.Model, texts: list[list[str]]) -> np.ndarray:
    """The cache model adjusts them as it reads, so each pass starts from the mean of the last."""
    weights = FIRST_WEIGHTS
    for _ in range(PASSES):
        notebooks = [Notebook(model, weights=weights) for _ in texts]
        for notebook, lines in zip(notebooks, texts, strict=True):
            notebook.learn("\n\n".join(lines))
        weights = np.mean([notebook.memory.weights for notebook in notebooks], axis=0)
    return weights


def choices(model: nextgram.Model, lines: list[str]) -> Iterator[np.ndarray]:
    """At each key press, the features of the word meant, and then of its rivals not yet shown."""
    notebook = Notebook(model)
    for line in lines:
        ranking = Ranking(model, notebook)
        for word in WORD.finditer(line):
            tokens, joined = notebook.rules.half_typed(line[: word.start()])
            place, meant, shown = ranking.place_after(tokens), word[0].lower(), set()
            for typed in range(0 if joined else len(meant)):
                words = ranking.matches(place, meant[:typed], CANDIDATES)
                words = [one for one in words if one not in shown and len(ranking.key(one)) > typed]
                rows, (chances, _), _ = ranking.features(
                    place, words, word[0][:typed][:1].isupper()
                )
                is_meant = np.array([ranking.key(one) == meant for one in words], bool)
                if is_meant.any():
                    yield np.concatenate([rows[is_meant], rows[~is_meant]]).astype(np.float32)
                best = np.argsort(-chances)[:3]
                shown.update(words[i] for i in best)
                if is_meant[best].any() or not words:
                    break
        notebook.learn(line)


def fit(groups: list[np.ndarray]) -> np.ndarray:
    """Newton's method, from the mixture alone, with a weak prior."""
    rows, sizes = np.concatenate(groups), np.array([len(group) for group in groups])
    starts, weights = np.cumsum(sizes) - sizes, np.eye(rows.shape[1])[0]
    for step in (0.3, 0.5, 0.7, 1, 1, 1, 1):
        scores = rows @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        weighted = rows * (odds / np.repeat(np.add.reduceat(odds, starts), sizes))[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ rows - means.T @ means + np.eye(len(weights))
        weights += step * np.linalg.solve(curvature, (rows[starts] - means).sum(axis=0) - weights)
    return weights


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    model = model_at(sys.argv[1])
    if sys.argv[2] == "--fit":
        texts = typists(Path(sys.argv[3]))
        print(*(f"{row}," for row in cache_weights(model, texts).round(2).tolist()), sep="\n")
        groups = [one for lines in texts for one in choices(model, lines)]
        for name, weight in zip(WEIGHTS, fit(groups), strict=True):
            print(f"{name}: {weight:.2f}")
        sys.exit()
    for path in map(Path, sys.argv[2:]):
        lines = path.read_text("utf-8").splitlines()
        learning, fixed = saved(model, lines), saved(model, lines, learn=False)
        print(f"{path.name}: {learning:.2%}; without learning {fixed:.2%}")
