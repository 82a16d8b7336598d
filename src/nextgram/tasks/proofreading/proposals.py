"""What a written word may have been meant as, and how likely each is before context is weighed."""

from typing import NamedTuple

import numpy as np

from nextgram.jit import Array
from nextgram.tasks.proofreading.fluency import NO_WORD, Fluency
from nextgram.tasks.proofreading.forms import Forms
from nextgram.tasks.proofreading.lexicon import Lexicon, is_spelled
from nextgram.tasks.proofreading.nearby import Nearby
from nextgram.tasks.proofreading.novelty import Novelty

AT, REPLACED, FIRST, SECOND, REASON, COST, LOG10 = range(7)
"""The columns of a proposal: an edit as `Fluency.gains` takes it, why it is proposed, what the
slip costs, and the log probability of the words out of context."""
KEEP, LETTERS, SOUND, FORM, SPACE, REPEAT = range(6)
"""The reasons."""
COSTS = {SOUND: 0.3, FORM: 1.6, SPACE: 2.8, REPEAT: 1.0}

_NONE = np.zeros((0, 7))
_MOST_CONTEXT = 2.5  # Proposals that need more help than this from their context are not made.
_OPEN_COMPOUND = 1.0  # "Motor bike" is no slip, though "motorbike" is commoner.
_LONGEST_CACHE = 200_000


class Word(NamedTuple):
    small: str
    entry: int
    """Or a stand-in, if it is not known."""
    log10: float
    is_known: bool
    is_coined: bool = False
    """Unknown, but made of known parts."""
    proposals: Array = _NONE
    """If there are any, the first is to keep it."""


class Proposals:
    def __init__(self, lexicon: Lexicon, fluency: Fluency) -> None:
        self._lexicon, self._fluency = lexicon, fluency
        self._nearby, self._forms = Nearby(lexicon), Forms(lexicon)
        self._novelty = Novelty(lexicon)
        # A name is seldom what a common word was meant as, and a rare word may be a slip itself.
        self._doubts = 1.0 * lexicon.is_name + 0.5 * (lexicon.counts < 3)
        self._words: dict[str, Word] = {}

    def trusted(self, small: str, is_name: bool) -> Word:
        """A token that is not to be changed."""
        if entry := self._lexicon.entries.get(small):
            return Word(small, entry, self._lexicon.log10s[entry], True)
        return Word(small, self._fluency.stand_in(small, is_name), 0.0, False)

    def doubted(self, small: str) -> Word:
        word = self._words.get(small)
        if word is None:
            if len(self._words) > _LONGEST_CACHE:
                self._words.clear()
            word = self._words[small] = self._study(small)
        return word

    def for_pair(self, word: Word, following: Word) -> Array | None:
        """The proposal to make one word of two, if there is one."""
        if word.small == following.small and word.is_known:
            entry, reason, cost = word.entry, REPEAT, COSTS[REPEAT]
        elif entry := self._lexicon.entries.get(word.small + following.small, 0):
            reason, cost = SPACE, COSTS[SPACE] + _OPEN_COMPOUND * word.is_known * following.is_known
        else:
            return None
        log10 = self._lexicon.log10s[entry] - following.log10
        return np.array([[0, 2, entry, NO_WORD, reason, cost, log10]])

    def _study(self, small: str) -> Word:
        word = self.trusted(small, is_name=False)
        if not is_spelled(small) or (len(small) == 1 and not word.is_known):
            return word
        if not word.is_known:
            is_coined = bool(self._forms.sources(small))
            word = word._replace(is_coined=is_coined, log10=self._novelty.log10(small, is_coined))
        log10s = self._lexicon.log10s
        rows = [(0, 1, word.entry, NO_WORD, KEEP, 0.0, word.log10)]
        rows += [(0, 1, one, NO_WORD, *why, log10s[one]) for one, why in self._others(word).items()]
        for first, second in self._halves(small):
            log10 = log10s[first] + log10s[second]
            if log10 - COSTS[SPACE] > word.log10 - _MOST_CONTEXT:
                rows.append((0, 1, first, second, SPACE, COSTS[SPACE], log10))
        return word._replace(proposals=np.array(rows))

    def _others(self, word: Word) -> dict[int, tuple[int, float]]:
        """The entries that might stand in the word's place, each with a reason and a cost."""
        farthest, most = (3.0, 10) if word.is_known else (min(2.5 + 0.6 * len(word.small), 7), 20)
        entries, costs = self._nearby.find(word.small, farthest, _MOST_CONTEXT - word.log10, most)
        found = zip(entries.tolist(), (costs + self._doubts[entries]).tolist(), strict=True)
        others = {entry: (LETTERS, cost) for entry, cost in found}
        if word.is_known:
            others |= dict.fromkeys(self._forms.inflections(word.small), (FORM, COSTS[FORM]))
            others |= dict.fromkeys(self._forms.homophones(word.small), (SOUND, COSTS[SOUND]))
        return others

    def _halves(self, small: str) -> list[tuple[int, int]]:
        find = self._lexicon.entries.get
        halves = ((find(small[:at]), find(small[at:])) for at in range(1, len(small)))
        return [(first, second) for first, second in halves if first and second]
