"""Files that KenLM's build_binary made, and text to score with them."""

import random
import warnings
from pathlib import Path

import nextgram

FOLDER = Path(__file__).parent / "fixtures" / "kenlm"
PROBING = ["probing", "rest"]
TRIES = ["trie", "array", "quantised", "quantised-array"]
HASHED = ["probing-hashed", "trie-hashed"]
KINDS = PROBING + TRIES + HASHED

_SEEN = [nextgram.tokenize(one) for one in nextgram.split_sentences(nextgram.sample_text())[:40]]
_SHUFFLED = [random.Random(i).sample(one, len(one)) for i, one in enumerate(_SEEN)]
LINES = [" ".join(tokens) for tokens in _SEEN + _SHUFFLED]
LINES.append(" ".join(LINES))  # Longer than a kernel's block.


def path_of(kind):
    return FOLDER / f"{kind}.binary"


def quietly(path, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", nextgram.NextgramWarning)
        return nextgram.load(path, **options)


def entries(model):
    return {
        tokens: (log10, backoff)
        for n in range(1, model.order + 1)
        for tokens, _, log10, backoff in model.ngrams(n)
    }
