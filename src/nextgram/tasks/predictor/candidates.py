"""The words that may be meant at one place in a text, and how likely each is for this typist.

The model and the notebook give a mixture. A log-linear model then moves probability among the
candidates, by their word classes and by what this person uses more than the training text does.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import find_contexts, score_word
from nextgram.jit import kernel, signed
from nextgram.model.model import Model
from nextgram.tasks.notebook import Notebook
from nextgram.text.casefold import agrees, key_of, loose
from nextgram.text.forms import NAME, ODD, is_one_slip
from nextgram.text.prefixes import Prefixes, TokenRange
from nextgram.text.vocabulary import BOS

WEIGHTS = {
    "the mixture": (0.67, 0.68),
    "the model alone": (-0.03, 0.18),
    "frequency": (0.32, 0.05),
    "own use of the word": (0.51, 0.56),
    "not in the model": (2.68, 2.61),
    "a name, and no capital typed": (-1.5, -2.3),
    "a name, and a capital typed": (1.49, 1.81),
    "more than letters": (-3.87, -1.44),
    "the same as the last word": (-2.18, -3.49),
    "uncommon, and earlier in the sentence": (1.67, 1.52),
    "the classes": (0.46, 0.25),
    "its class after the last word": (0.19, 0.06),
    "the class before it": (0.15, 0.05),
    "the class two before it": (0.26, 0.16),
    "own use of its class": (0.27, 0.28),
}
"""Of the columns of `Ranking.features`: for a model of one corpus, and for the built-in one, which
has seen far more. Fitted by `benchmarks/quality/keystrokes.py --fit`."""

_FEATURES = len(WEIGHTS)
_OF_WORDS = list(WEIGHTS).index("the classes")
_COMMON = 100  # Entries.
_PLAIN = 0.4  # The share of `Place.plain_history`.
_SLIP_WORDS = 40
_NONE = np.empty(0, np.int32)

Word = tuple[int, int]
"""Its entry in the model's lexicon and its number in the notebook; 0 where it is not there."""


@dataclass
class Place:
    """What holds while one word is being typed."""

    tokens: list[str]
    history: Array
    plain_history: Array
    """The same in each word's commonest form, to draw on "please" as well as "Please"."""
    entries: Array
    """The same as entries."""
    earlier: Array
    """The entries of the whole sentence so far."""
    share: float
    """The model's, in the mixture."""
    learned: Array
    """The rest of the mixture, by the notebook's numbers."""


class Ranking:
    """It holds until the notebook changes."""

    def __init__(self, model: Model, notebook: Notebook) -> None:
        self._model, self._notebook, self._forms = model, notebook, model.lexicon.forms
        self.weights = np.array(
            [pair[model.rules.tokenizer.truecases] for pair in WEIGHTS.values()]
        )
        self._unwanted = model.lexicon.unwanted
        self._counts = notebook.counts()
        self._total = float(self._counts.sum())
        self._classes = classes = model.lexicon.classes if model.lexicon.is_ample else None
        if classes:
            used = np.bincount(classes.of[notebook.entries], self._counts, len(classes.shares))
            self._liking = np.log((used + 3) / (self._total * classes.shares + 3))

    def place_after(self, tokens: list[str]) -> Place:
        model, recent = self._model, tokens[-max(self._model.order - 1, 3) :]
        start = [BOS] * (model.boundaries and len(recent) == len(tokens))
        history = np.array(start + model.lexicon.likeliest_forms(recent, start), np.int32)
        entries = self._forms.entry_of[history]
        plain = self._forms.firsts[entries[len(start) :]]
        if plain.tolist() == history[len(start) :].tolist():
            plain = history
        earlier = np.array([self._forms.entry(key_of(token)) for token in tokens], np.int32)
        return Place(
            tokens, history, plain, entries, earlier, *self._notebook.expect(recent, history)
        )

    def key(self, word: Word) -> str:
        return self._notebook.keys[word[1]] if word[1] else self._forms.words[word[0]]

    def matches(self, place: Place, prefix: str, count: int) -> list[Word]:
        """The likeliest words that begin with `prefix`, by either source.

        Their accents and apostrophes need not have been typed.
        """
        forms, start = self._forms, loose(prefix)
        numbers = self._notebook.starting(start)
        if len(numbers) > count:
            numbers = numbers[place.learned[numbers].argpartition(-count)[-count:]]
        ids = self._likeliest(place, forms.loose_prefixes, start, count)
        if start == prefix:
            return self._words(ids, numbers.tolist())
        ids += self._likeliest(place, forms.prefixes, prefix, count)
        return [one for one in self._words(ids, numbers.tolist()) if agrees(prefix, self.key(one))]

    def near_matches(self, prefix: str) -> list[Word]:
        """The commonest words that would begin with `prefix` but for a slip."""
        prefix = loose(prefix)
        commonest = np.unique(self._forms.nearly_starting(prefix))[:_SLIP_WORDS]
        # One of the first two letters must be among the word's first two, which is quick to see.
        start = set(prefix[:2])
        own = (
            number
            for key, number in self._notebook.words
            if not start.isdisjoint(key[:2]) and is_one_slip(prefix, key)
        )
        return self._words(commonest.tolist(), own)

    def weigh(self, place: Place, words: list[Word], capital: bool) -> tuple[Array, Array]:
        """Each word's probability, and the id of its likeliest form; 0 for the user's own form."""
        features, (chances, learned), forms = self.features(place, words, capital)
        if self._classes:
            _tilt(features, self.weights, learned, chances)
        return chances, forms

    def features(
        self, place: Place, words: list[Word], capital: bool
    ) -> tuple[Array, Array, Array]:
        """For each word: what `WEIGHTS` weighs; two rows, of its chance in the mixture and the
        notebook's part in that; and its form.
        """
        forms, lexicon = self._forms, self._model.lexicon
        entries, numbers = np.array([*zip(*words, strict=True)] or [(), ()], np.int32)
        known = forms.firsts, forms.next_ids, forms.looks, lexicon.frequencies
        own = place.learned, self._counts, self._total
        context = place.history, place.plain_history, place.earlier, place.share
        capitals = (1 if capital else -1) * bool(place.tokens)
        rows, chances, ids = _features(
            self._model.lookup, known, own, context, entries, numbers, capitals
        )
        if classes := self._classes:
            rows[:, _OF_WORDS:-1] = classes.affinities(place.entries, entries, _NONE)
            rows[:, -1] = self._liking[classes.of[entries]]
        return rows, chances, ids

    def _likeliest(self, place: Place, prefixes: Prefixes, prefix: str, count: int) -> list[int]:
        among = TokenRange(prefixes.order, prefixes.places, *self._forms.starting(prefixes, prefix))
        return [id for id, _ in self._model.rank_ids(place.history, count, among)]

    def _words(self, ids: list[int], numbers: Iterable[int]) -> list[Word]:
        entries, own = self._notebook.entries, self._notebook.numbers_of_entries
        known = [
            (entry, own.get(entry, 0))
            for entry in self._forms.entry_of.take(ids).tolist()
            if entry not in self._unwanted or entry in own
        ]
        return list(dict.fromkeys(known + [(entries[number], number) for number in numbers]))


@kernel
def _features(
    lookup: Array,
    known: tuple[Array, Array, Array, Array],
    own: tuple[Array, Array, float],
    context: tuple[Array, Array, Array, float],
    entries: Array,
    numbers: Array,
    capitals: int,
) -> tuple[Array, Array, Array]:
    """`Ranking.features` without the classes' columns. A word's chance is that of all its forms.

    `capitals` is 1 if one was typed within a sentence, -1 if none was, and 0 at its start.
    """
    firsts, next_ids, looks, frequencies = known
    learned, counts, total = own
    history, plain_history, earlier, share = context
    exact, plain = find_contexts(lookup, history), find_contexts(lookup, plain_history)
    rows = np.zeros((len(entries), _FEATURES))
    chances, forms = np.empty((2, len(entries))), np.zeros(len(entries), np.int64)
    for i in range(len(entries)):
        best = from_notebook = learned[numbers[i]] if numbers[i] else 0.0
        id, from_model, frequency = signed(firsts[entries[i]]), 0.0, 1e-7
        while id:
            part = (1 - _PLAIN) * np.exp(np.log(10) * score_word(lookup, exact, id)[0])
            part += _PLAIN * np.exp(np.log(10) * score_word(lookup, plain, id)[0])
            if share * part > best:
                best, forms[i] = share * part, id
            from_model, frequency = from_model + part, frequency + frequencies[id]
            id = signed(next_ids[id])
        chances[0, i], chances[1, i] = share * from_model + from_notebook, from_notebook
        count, row = counts[numbers[i]] if numbers[i] else 0.0, rows[i]
        look = looks[firsts[entries[i]]] if entries[i] else NAME
        row[0], row[1] = np.log(chances[0, i] + 1e-30), np.log(from_model + 1e-9)
        row[2] = np.log(max(frequency, 0.02 * count / (total + 1000)))
        row[3] = np.log((count + 1) / (total * frequency + 1))
        row[4] = entries[i] == 0
        row[5] = look & NAME > 0 and capitals < 0 and not numbers[i]
        row[6] = look & NAME > 0 and capitals > 0
        row[7] = look & ODD > 0 and not numbers[i]
        for at in range(len(earlier)):
            if earlier[at] == entries[i] and entries[i]:
                row[8], row[9] = at == len(earlier) - 1, entries[i] > _COMMON
    return rows, chances, forms


@kernel
def _tilt(features: Array, weights: Array, learned: Array, chances: Array) -> None:
    """Share out the sum of `chances` anew, by the log-linear model."""
    tilted, total, scores, raised = np.empty(len(chances)), 0.0, 1e-300, 1e-300
    for i in range(len(chances)):
        exponent = 0.0
        for j in range(_FEATURES):
            exponent += features[i, j] * weights[j]
        tilted[i] = np.exp(exponent) * (chances[i] > 0)
        total, scores = total + chances[i], scores + tilted[i]
    for i in range(len(chances)):  # A phrase that was just learned stays on top.
        tilted[i] = max(tilted[i] * total / scores, learned[i] * min(2 * learned[i], 1.0))
        raised += tilted[i]
    for i in range(len(chances)):
        chances[i] = tilted[i] * total / raised
