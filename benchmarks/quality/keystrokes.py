"""Keystrokes that `Predictor` saves: keystrokes.py MODEL TEXT...

MODEL is a model file, or text to train an order-4 model on. A word costs its letters + 1; one that
shows among three suggestions after k letters costs k + 1. Each line is learned once it is typed.
"""

import re
import sys
from pathlib import Path

from measures import WORD, model_at

import nextgram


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


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    model = model_at(sys.argv[1])
    for path in map(Path, sys.argv[2:]):
        lines = path.read_text("utf-8").splitlines()
        learning, fixed = saved(model, lines), saved(model, lines, learn=False)
        print(f"{path.name}: {learning:.2%}; without learning {fixed:.2%}")
