"""What a written word may have been meant as, and how likely each is before context is weighed."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lexicon import ModelLexicon
from nextgram.languages.english import spelling as english
from nextgram.tasks.proofreading import error_model, parameters
from nextgram.tasks.proofreading.dictionary import (
    ENGLISH,
    NAME,
    STANDARD,
    UNLISTED,
    UNSEEN,
    dictionary_for,
)
from nextgram.tasks.proofreading.edit_distance import NearWords, letter_trie
from nextgram.tasks.proofreading.fluency import NO_WORD
from nextgram.tasks.proofreading.morphology import Morphology, find_affixes
from nextgram.text.casefold import fold, is_spelled
from nextgram.text.unicode import normalize
from nextgram.text.vocabulary import Vocabulary

AT, REPLACED, FIRST, SECOND, REASON, COST, LOG10, MEANT, ALSO_MEANT = range(9)
"""The columns of a candidate: an edit as `Fluency.gains` takes it, why it is proposed, what the
slip costs, the log10 frequency of the new words, and their numbers in `Candidates.spellings`."""
KEEP, LETTERS, APOSTROPHE, SOUND, FORM, OVERREGULAR, ARTICLE, SPLIT, JOIN, REPEAT = range(10)
"""The reasons."""

_Others = dict[int, tuple[int, float]]  # Words to put in a word's place, with reason and cost.
_NONE = np.zeros((0, 9))
_MOST_SPELLINGS = 60_000
_REMEMBERED_WORDS = 100_000


class Word(NamedTuple):
    key: str
    entry: int
    """In the model's lexicon; a stand-in if it is not known."""
    is_known: bool = True
    listing: int = STANDARD
    log10: float = 0.0
    """Its frequency, by the model and the dictionary together."""
    languages: int = 0
    """As in `Dictionary`."""
    is_coined: bool = False
    """Not standard, but made of standard parts."""
    is_slip: bool = False
    """Not listed, and close to a far commoner word."""
    is_deliberate: bool = False
    """Not standard, but slang or dialect."""
    candidates: Array = _NONE
    """If there are any, the first is to keep it."""


class Candidates:
    def __init__(self, lexicon: ModelLexicon) -> None:
        self._lexicon, self._total = lexicon, float(lexicon.counts.sum())
        words = lexicon.forms.words
        self.dictionary = dictionary_for([words[entry] for entry in lexicon.spelled[:100].tolist()])
        self.is_english = self.dictionary.language == ENGLISH
        arrays = lexicon.kept(f"spellings-{self.dictionary.edition}", self._choose_spellings)
        self.spellings = arrays["spellings"].tobytes().decode().split()
        """The words that may be suggested, from the commonest down."""
        self._keys = arrays["keys"].tobytes().decode().split()
        self._numbers = dict(zip(self._keys, range(len(self._keys)), strict=True))
        self._entries, self._log10s = arrays["entries"].tolist(), arrays["log10s"].tolist()
        self._alphabet = set(
            "abcdefghijklmnopqrstuvwxyz'" if self.is_english else "".join(self._keys)
        )
        self._near = NearWords(arrays["trie"], english.SOUND_ALIKES * self.is_english)
        self._morphology = Morphology(arrays["affixes"], self._numbers, self.is_english)
        self.trusted = lru_cache(_REMEMBERED_WORDS)(self._look_up)
        """A token that is not to be changed."""
        self.doubted = lru_cache(_REMEMBERED_WORDS)(self._study)
        """A token with its candidates, if it is a word in the language's letters."""

    def for_pair(self, word: Word, following: Word) -> Array | None:
        """The candidate, if any, that a word calls for in view of the next."""
        if word.key == following.key:
            meant, reason, cost = word.key, REPEAT, error_model.REPEATED_WORD
        elif word.key + following.key in self._numbers:
            meant, reason, cost = word.key + following.key, JOIN, error_model.ADDED_SPACE
        elif word.key in ("a", "an") and self.is_english:
            meant, reason, cost = english.article_before(following.key), ARTICLE, 0.0
        else:
            return None
        if meant not in self._numbers or (reason == ARTICLE and meant == word.key):
            return None
        row = self._row(self._numbers[meant], reason, cost)
        if reason == ARTICLE:
            row[LOG10] = word.log10
        else:
            row[REPLACED], row[LOG10] = 2, row[LOG10] - following.log10
        return np.array([row])

    def _choose_spellings(self) -> dict[str, Array]:
        """The model's words that are standard or its own terms, and the dictionary's commonest."""
        lexicon, dictionary = self._lexicon, self.dictionary
        ids, counts = dictionary.words.find(lexicon.forms.words), lexicon.counts
        is_listed = np.isin(dictionary.listings[ids], (NAME, STANDARD))
        is_term = self._is_term(counts, dictionary.log10s[ids]) & (dictionary.languages[ids] == 0)
        own = lexicon.spelled[(is_listed | is_term)[lexicon.spelled]][:_MOST_SPELLINGS]
        spellings = [*map(lexicon.spelling, own.tolist()), *dictionary.suggestions()]
        offensive = dictionary.offensive()
        usual = {fold(word): word for word in spellings if self._is_word(word)}
        usual = {key: word for key, word in usual.items() if key not in offensive}
        keys = Vocabulary.of(usual)
        entries, listed = lexicon.forms.words.find(keys), list(usual)
        log10s = np.log10(
            self._frequency(
                counts[entries] * (entries > 0), dictionary.log10s[dictionary.words.find(keys)]
            )
        )
        order = np.argsort(-log10s, kind="stable")
        listed = [listed[number] for number in order.tolist()]
        return {
            "spellings": np.frombuffer(" ".join(map(usual.__getitem__, listed)).encode(), np.uint8),
            "keys": np.frombuffer(" ".join(listed).encode(), np.uint8),
            "entries": entries[order],
            "log10s": log10s[order],
            "trie": letter_trie(listed, -log10s[order]),
            "affixes": find_affixes([key for key in listed if usual[key].islower()]),
        }

    def _is_word(self, token: str) -> bool:
        """A lone letter seldom is one."""
        is_letter = len(token) == 1 and self.is_english and token not in english.LETTER_WORDS
        return is_spelled(token) and not is_letter

    def _is_term(self, count: Array | float, log10: Array | float) -> Array:
        """Whether the model has a word too often for it to be a slip, and more than others do."""
        share = count / self._total
        is_used = (count >= parameters.TERM_COUNT) | (share > parameters.TERM_SHARE)
        return np.asarray(is_used & (share > parameters.TERM_RATIO * 10**log10))

    def _frequency(self, count: Array | float, log10: Array | float) -> Array | float:
        return (count / self._total + 10**log10) / 2

    def _look_up(self, key: str, is_name: bool) -> Word:
        dictionary, entry = self.dictionary, self._lexicon.forms.entry(key)
        id = dictionary.words.id(key)
        listing, log10 = dictionary.listings.item(id), dictionary.log10s.item(id)
        count = self._lexicon.counts.item(entry) if entry else 0.0
        if listing < STANDARD:
            if entry and (not self.is_english or self._is_term(count, log10)):
                listing = STANDARD
            elif self.is_english and (stem := _plain(key)) != key:
                listing = max(listing, dictionary.listings.item(dictionary.words.id(stem)))
        return Word(
            key,
            entry or self._lexicon.classes.stand_in(key, is_name),
            entry > 0,
            listing,
            max(math.log10(self._frequency(count, log10)), UNSEEN),
            dictionary.languages.item(id),
        )

    def _study(self, key: str) -> Word:
        word = self.trusted(key, False)
        is_standard = word.listing == STANDARD
        if not self._is_word(key) or not self._alphabet.issuperset(key) or key in english.ARCHAIC:
            return word
        others = self._for_standard(word) if is_standard else self._for_other(word)
        floor = word.log10 - parameters.HOPELESS
        rows = [[0, 1, word.entry, NO_WORD, KEEP, 0.0, word.log10, NO_WORD, NO_WORD]]
        for number, (reason, cost) in others.items():
            if self._log10s[number] - cost > floor:
                rows.append(self._row(number, reason, cost))
        if not is_standard:
            rows += [row for row in self._splits(key) if row[LOG10] - row[COST] > floor]
            lead = max((row[LOG10] - row[COST] for row in rows[1:]), default=-99) - word.log10
            word = word._replace(
                is_coined=self._morphology.is_coined(key),
                is_slip=word.listing == UNLISTED and len(key) > 2 and lead > 0,
                is_deliberate=self.is_english
                and english.is_deliberate(key, self._numbers, word.log10 > UNSEEN),
            )
        return word._replace(candidates=np.array(rows))

    def _for_other(self, word: Word) -> _Others:
        farthest = parameters.FARTHEST[min(len(word.key), len(parameters.FARTHEST) - 1)]
        others = self._by_letters(word.key, farthest, parameters.MOST_CONTEXT - word.log10, 20)
        for nth, form in enumerate(english.OVERREGULAR.get(word.key, ()) * self.is_english, 1):
            if form in self._numbers:
                others[self._numbers[form]] = OVERREGULAR, nth * error_model.OVERREGULAR
        return others

    def _for_standard(self, word: Word) -> _Others:
        limit = min(parameters.MOST_CONTEXT - word.log10, parameters.RAREST_RIVAL)
        others = self._by_letters(word.key, parameters.FARTHEST_RIVAL, limit, 8)
        for number in self._morphology.inflections(word.key):
            others[number] = FORM, error_model.wrong_form(word.key, self._keys[number])
        for number in self._morphology.homophones(word.key):
            others[number] = SOUND, error_model.HOMOPHONE
        return others

    def _by_letters(self, key: str, farthest: float, limit: float, most: int) -> _Others:
        others: _Others = {}
        for number, cost in self._near.find(key, farthest, limit, most):
            meant = self._keys[number]
            if "'" in meant and meant.replace("'", "") == key:
                others[number] = APOSTROPHE, cost
            elif not (self.is_english and english.are_variants(key, meant)):
                is_name = not self.spellings[number].islower()
                others[number] = LETTERS, cost + error_model.FOR_A_NAME * is_name
        return others

    def _splits(self, key: str) -> list[list[float]]:
        rows, numbers = [], self._numbers
        usual = english.RUN_ONS.get(key) if self.is_english else None
        for halves in ((key[:at], key[at:]) for at in range(1, len(key))):
            if halves[0] in numbers and halves[1] in numbers:
                first, second = numbers[halves[0]], numbers[halves[1]]
                cost = error_model.USUAL_RUN_ON if halves == usual else error_model.DROPPED_SPACE
                row = self._row(first, SPLIT, cost)
                row[SECOND], row[ALSO_MEANT] = self._entry(second), second
                row[LOG10] += self._log10s[second]
                rows.append(row)
        return rows

    def _row(self, number: int, reason: int, cost: float) -> list[float]:
        entry = self._entry(number)
        return [0, 1, entry, NO_WORD, reason, cost, self._log10s[number], number, NO_WORD]

    def _entry(self, number: int) -> int:
        entry: int = self._entries[number]
        return entry or self._lexicon.classes.stand_in(self._keys[number], False)


def _plain(key: str) -> str:
    """An English word without its accents or its possessive ending."""
    return normalize("NFKD", key).encode("ascii", "ignore").decode().removesuffix("'s")
