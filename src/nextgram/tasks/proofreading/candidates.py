"""What a written word may have been meant as, and how likely each is before context is weighed."""

from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lexicon import ModelLexicon
from nextgram.tasks.proofreading import error_model
from nextgram.tasks.proofreading.edit_distance import Nearby
from nextgram.tasks.proofreading.english import article_before
from nextgram.tasks.proofreading.fluency import NO_WORD, Fluency
from nextgram.tasks.proofreading.forms import Forms
from nextgram.tasks.proofreading.novelty import Novelty
from nextgram.text.casefold import is_spelled, key_of

AT, REPLACED, FIRST, SECOND, REASON, COST, LOG10 = range(7)
"""The columns of a proposal: an edit as `Fluency.gains` takes it, why it is proposed, what the
slip costs, and the log probability of the words out of context."""
KEEP, LETTERS, HABIT, SOUND, FORM, ARTICLE, SPACE, REPEAT = range(8)
"""The reasons. A `HABIT` is a misspelling so usual that the model has it too."""

_Others = dict[int, tuple[int, float]]  # Entries to put in a word's place, with reason and cost.
_NONE = np.zeros((0, 7))
_MOST_CONTEXT = 1.8  # The search stops at words that need more help than this from their context,
_HOPELESS = 3.8  # and no proposal needs more than this.
_RAREST_RIVAL = 6.6  # Cost plus rarity, for a word that would replace a known one.
_COMMON = -6  # The log probability above which a word is taken to exist in its own right.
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
    def __init__(self, lexicon: ModelLexicon, fluency: Fluency) -> None:
        self._lexicon, self._fluency = lexicon, fluency
        self._nearby, self._forms = Nearby(lexicon), Forms(lexicon)
        self._novelty = Novelty(lexicon)
        self._log10s: list[float] = lexicon.log10s.tolist()
        doubts = error_model.FOR_A_NAME * lexicon.is_name + error_model.FOR_A_RARITY * (
            lexicon.counts < 3
        )
        self._doubts: list[float] = doubts.tolist()
        self._words: dict[str, Word] = {}

    def trusted(self, small: str, is_name: bool) -> Word:
        """A token that is not to be changed."""
        if entry := self._lexicon.entries.get(key_of(small)):
            return Word(small, entry, self._log10s[entry], True)
        return Word(small, self._fluency.stand_in(small, is_name), 0.0, False)

    def doubted(self, small: str) -> Word:
        """A token with its proposals, if it is a word."""
        word = self._words.get(small)
        if word is None:
            if len(self._words) > _LONGEST_CACHE:
                self._words.clear()
            word = self._words[small] = self._study(small)
        return word

    def for_pair(self, word: Word, following: Word) -> Array | None:
        """The proposal, if any, that a word calls for in view of the next."""
        entries = self._lexicon.entries
        if word.small == following.small and word.is_known:
            entry, reason, cost = word.entry, REPEAT, error_model.REPEATED_WORD
        elif entry := entries.get(word.small + following.small, 0):
            are_words = min(word.log10, following.log10) > _COMMON
            reason, cost = (
                SPACE,
                error_model.OPEN_COMPOUND if are_words else error_model.ADDED_SPACE,
            )
        elif word.small in ("a", "an") and self._lexicon.is_english:
            entry = entries.get(article_before(following.small), word.entry)
            row = 0, 1, entry, NO_WORD, ARTICLE, error_model.WRONG_ARTICLE, word.log10
            return None if entry == word.entry else np.array([row])
        else:
            return None
        log10 = self._log10s[entry] - following.log10
        return np.array([[0, 2, entry, NO_WORD, reason, cost, log10]])

    def _study(self, small: str) -> Word:
        word = self.trusted(small, is_name=False)
        if not is_spelled(small) or (len(small) == 1 and not word.is_known):
            return word
        if not word.is_known:
            is_coined = self._forms.is_coined(small)
            word = word._replace(is_coined=is_coined, log10=self._novelty.log10(small, is_coined))
        others = self._for_known(word) if word.is_known else self._for_unknown(word)
        rows = [(0, 1, word.entry, NO_WORD, KEEP, 0.0, word.log10)]
        for entry, (reason, cost) in others.items():
            if self._log10s[entry] - cost > word.log10 - _HOPELESS:
                rows.append((0, 1, entry, NO_WORD, reason, cost, self._log10s[entry]))
        cost = error_model.USUAL_RUN_ON if word.is_known else error_model.DROPPED_SPACE
        for first, second in self._halves(small):
            log10 = self._log10s[first] + self._log10s[second]
            if log10 - cost > word.log10 - _HOPELESS:
                rows.append((0, 1, first, second, SPACE, cost, log10))
        return word._replace(proposals=np.array(rows))

    def _for_unknown(self, word: Word) -> _Others:
        farthest = min(2.2 + 0.4 * len(word.small), 5.5)
        return self._near(word.small, farthest, _MOST_CONTEXT - word.log10, 20)

    def _for_known(self, word: Word) -> _Others:
        others = self._near(word.small, 2.5, min(_MOST_CONTEXT - word.log10, _RAREST_RIVAL), 8)
        habits = [entry for entry, (_, cost) in others.items() if self._is_habit(word, entry, cost)]
        for entry in habits:
            others[entry] = HABIT, others[entry][1] + error_model.USUAL_SLIP
        for entry in self._forms.inflections(word.small):
            if entry in habits or not habits:
                others[entry] = FORM, error_model.wrong_form(word.small, self._lexicon.words[entry])
        return others | dict.fromkeys(
            self._forms.homophones(word.small), (SOUND, error_model.HOMOPHONE)
        )

    def _is_habit(self, word: Word, meant: int, cost: float) -> bool:
        """Few words are one slip from a far commoner one by chance, unless they are short."""
        if cost > 0.22 * len(word.small):
            return False
        times = 3 if cost <= error_model.DROPPED_APOSTROPHE else 20
        return bool(self._lexicon.counts[meant] >= times * self._lexicon.counts[word.entry])

    def _near(self, small: str, farthest: float, limit: float, most: int) -> _Others:
        found = self._nearby.find(small, farthest, limit, most)
        return {entry: (LETTERS, cost + self._doubts[entry]) for entry, cost in found}

    def _halves(self, small: str) -> list[tuple[int, int]]:
        find = self._lexicon.entries.get
        return [
            (first, second)
            for at in range(1, len(small))
            if (first := find(small[:at])) and (second := find(small[at:]))
        ]
