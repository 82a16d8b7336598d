"""Made-up logits, for the tests of decoding."""

import numpy as np

LABELS = ["", " ", *"abcdefghijklmnopqrstuvwxyz"]
PETS = ["the cat sat", "the cat ran", "we cut bread", "we cut wood"] * 3


def heard(text, noise=0.0, seed=0):
    """A frame for each letter and a blank after it. `?` is a toss-up that u just wins from a."""
    logits = np.random.default_rng(seed).normal(0, noise, (2 * len(text), len(LABELS)))
    logits[1::2, 0] += 9
    for at, letter in enumerate(text):
        for one, strength in {"a": 8.8, "u": 9}.items() if letter == "?" else [(letter, 9)]:
            logits[2 * at, LABELS.index(one)] += strength
    return logits
