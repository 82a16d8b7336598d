"""Fits the weights by which generation chooses among drafts: merit.py BOOK...

Needs torch and transformers: distilgpt2 judges how well each original draft reads. Least squares
weighs capitals against the bigrams' log probability. The weight of unused words is the least that
leaves a batch 98% as varied as one that was not chosen at all. Ours are from three books of NLTK's
Gutenberg corpus: austen-persuasion, chesterton-brown and edgeworth-parents.
"""

import random
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from measures import WORD
from transformers import AutoModelForCausalLM, AutoTokenizer

import nextgram

JUDGE, DRAFTS, RIVALS, BATCH_WORDS = "distilbert/distilgpt2", 600, 4, 1500


@dataclass
class Draft:
    words: list[str]
    bigrams: float
    capitals: float
    loss: float


@torch.no_grad()
def judged(path: str) -> list[Draft]:
    text = Path(path).read_text("utf-8", "replace")
    model, bigrams = nextgram.train(text=text), nextgram.train(text=text, order=2)
    book = f" {' '.join(WORD.findall(text.lower()))} "
    pieces, judge = (
        AutoTokenizer.from_pretrained(JUDGE),
        AutoModelForCausalLM.from_pretrained(JUDGE),
    )
    drafts: list[Draft] = []
    for one in model.generate_many(20 * DRAFTS, min_words=10, max_words=22, novel=False, seed=1):
        words = WORD.findall(one.lower())
        halves = nextgram.ngrams(words, max(len(words) // 2, 1) + 1)
        if len(drafts) < DRAFTS and not any(f" {' '.join(half)} " in book for half in halves):
            rows, ids = (
                bigrams.explain(one),
                torch.tensor([[pieces.eos_token_id, *pieces.encode(one)]]),
            )
            capitals = sum(row.token.istitle() and len(row.token) > 1 for row in rows[2:]) / len(
                rows
            )
            mean = float(np.mean([row.log10 for row in rows]))
            drafts.append(Draft(words, mean, capitals, judge(ids, labels=ids).loss.item()))
    return drafts


def variety(drafts: list[Draft], rivals: int, capitals: float, unused: float, seed: int) -> int:
    """The distinct words in a batch of winners."""
    pool, words = random.Random(seed).sample(drafts, len(drafts)), list[str]()
    for first in range(0, len(pool), rivals):
        used, group = set(words), pool[first : first + rivals]
        news = [len(set(one.words) - used) / len(one.words) for one in group]
        merits = [
            d.bigrams + capitals * d.capitals + unused * n for d, n in zip(group, news, strict=True)
        ]
        words += group[int(np.argmax(merits))].words
    return len(set(words[:BATCH_WORDS]))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    books = [judged(path) for path in sys.argv[1:]]
    tables = [np.array([(d.bigrams, d.capitals, d.loss) for d in book]) for book in books]
    table = np.concatenate([one - one.mean(axis=0) for one in tables])
    bigrams, capitals = np.linalg.lstsq(table[:, :2], table[:, 2], rcond=None)[0]

    def total(rivals: int, unused: float) -> int:
        return sum(
            variety(b, rivals, capitals / bigrams, unused, s) for b in books for s in range(20)
        )

    unused = next(
        weight / 10 for weight in range(100) if total(RIVALS, weight / 10) >= 0.98 * total(1, 0)
    )
    print(f"MERIT = ({capitals / bigrams:.1f}, {unused})")
