"""How likely it is that a word which the model has never seen is right as it stands."""

import math

import numpy as np

from nextgram.backoff.lexicon import ModelLexicon
from nextgram.model.train import train
from nextgram.text.vocabulary import UNK

_STUDIED_WORDS = 30_000
_COINED_COUNT = 0.1  # How often a regular form of a known word deserved to be seen.
_OPEN_SHARE = 0.003  # With fewer new words than this, the vocabulary is all but closed.
_BORROWED = 0.2  # The weight of a poor spelling: many right words are foreign or made up.


class Novelty:
    def __init__(self, lexicon: ModelLexicon) -> None:
        words = [lexicon.words[entry] for entry in lexicon.spelled[:_STUDIED_WORDS].tolist()]
        self._letters = train(
            text="\n".join(words) or "a",
            tokenizer="chars",
            split="lines",
            order=4,
            smoothing="witten-bell",
            threads=1,
        )
        total = float(lexicon.counts.sum())
        # Good and Turing: the next word is new as often as words occur once.
        once = np.count_nonzero(lexicon.counts[lexicon.spelled] < 1.5) + int(lexicon.counts[UNK])
        self._share = max(once / total, 1e-4)
        self._coined = math.log10(_COINED_COUNT / total * min(self._share / _OPEN_SHARE, 1))

    def log10(self, word: str, is_coined: bool) -> float:
        """The chance of a new word, and then of these letters. It is rarer than any known word."""
        spelled = math.log10(self._share) + self._letters.score(word).log10
        floor = self._coined if is_coined else self._coined - 1
        if spelled < floor:
            return floor if is_coined else floor + _BORROWED * (spelled - floor)
        return min(spelled, self._coined + 1)
