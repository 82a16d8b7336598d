"""How often `fill`'s first guess is right: blanks.py MODEL TEXT...

MODEL is a model file, or text to train an order-4 model on. One random word of each line is
blanked, with each of five seeds.
"""

import random
import sys
from pathlib import Path
from statistics import mean

from measures import WORD, model_at

import nextgram


def right(model: nextgram.Model, lines: list[str], seed: int) -> float:
    chance, hits = random.Random(seed), []
    for line in filter(WORD.search, lines):
        word = chance.choice(list(WORD.finditer(line)))
        guesses = nextgram.fill(model, f"{line[: word.start()]}___{line[word.end() :]}", k=1)
        hits.append([token.lower() for token, _ in guesses] == [word[0].lower()])
    return mean(hits)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    model = model_at(sys.argv[1])
    for path in map(Path, sys.argv[2:]):
        rates = [right(model, path.read_text("utf-8").splitlines(), seed) for seed in range(5)]
        print(f"{path.name}: {mean(rates):.2%} ({min(rates):.1%} to {max(rates):.1%})")
