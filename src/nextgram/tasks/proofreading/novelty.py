"""How likely it is that a word which the model has never seen is right as it stands."""

import math

import numpy as np

from nextgram.model.training import train
from nextgram.tasks.proofreading.lexicon import Lexicon

_STUDIED_WORDS = 30_000
_COINED_COUNT = 0.1  # How often a regular form of a known word deserved to be seen.
_BORROWED = 0.2  # The weight of a poor spelling: many right words are foreign or made up.


class Novelty:
    def __init__(self, lexicon: Lexicon) -> None:
        words = [lexicon.words[entry] for entry in lexicon.spelled[:_STUDIED_WORDS]]
        self._letters = train(
            text="\n".join(words) or "a",
            tokenizer="chars",
            split="lines",
            order=4,
            smoothing="witten-bell",
            threads=1,
        )
        total = float(lexicon.counts.sum())
        once = np.count_nonzero(lexicon.counts[lexicon.spelled] < 1.5)
        self._share = max(once / total, 1e-3)  # Good and Turing's chance of a new word.
        self._coined = math.log10(_COINED_COUNT / total)

    def log10(self, word: str, is_coined: bool) -> float:
        """The chance of a new word, and then of these letters. It is rarer than any known word."""
        spelled = math.log10(self._share) + self._letters.score(word).log10
        floor = self._coined if is_coined else self._coined - 1
        if spelled < floor:
            return floor if is_coined else floor + _BORROWED * (spelled - floor)
        return min(spelled, self._coined + 1)
