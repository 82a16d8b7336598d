"""How likely each word is at one place in a text, for the person who is typing it.

The model and the notebook give a mixture. Word classes then tilt it, and so do the words and the
classes that this person uses more or less than the training text does.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import find_contexts, score_word
from nextgram.backoff.topk import Selection
from nextgram.jit import kernel, signed
from nextgram.model.model import Model
from nextgram.tasks.notebook import Notebook
from nextgram.text.casefold import NAME, ODD, is_one_slip

# Powers, fitted on letters, dialogue and speech from outside the training text.
_FREQUENCY = 0.46  # A model's rare phrases recur less in new text than in its own.
_OWN_WORDS, _OWN_CLASSES = 0.55, 0.4
_CAPITAL = 0.25  # The factor for another text's names, when no capital has been typed.
_ODD = 0.1  # And for its numbers and hyphenated words.
_PLAIN = 0.4  # The share of `Place.plain_history`.
_SLIP_WORDS = 40
_NO_IDS = np.empty(0, np.int32)


@dataclass
class Place:
    """What holds while one word is being typed."""

    tokens: list[str]
    history: Array
    plain_history: Array
    """The same in each word's commonest form, to draw on "please" as well as "Please"."""
    share: float
    """The model's, in the mixture."""
    learned: Array
    """The rest of the mixture, by the notebook's numbers."""


class Weigher:
    """It holds until the notebook changes."""

    def __init__(self, model: Model, notebook: Notebook) -> None:
        self._model, self._notebook, self._forms = model, notebook, model.lexicon.forms
        self._classes, self._counts = (
            model.lexicon.classes if model.lexicon.is_ample else None,
            notebook.counts(),
        )
        self._total = float(self._counts.sum())
        if classes := self._classes:
            used = np.bincount(
                classes.of[self._forms.entry_of[notebook.ids]], self._counts, len(classes.shares)
            )
            self._liking = _OWN_CLASSES * np.log((used + 3) / (self._total * classes.shares + 3))

    def place_after(self, tokens: list[str]) -> Place:
        chain, recent = self._model._chain, tokens[-max(self._model.order - 1, 3) :]
        start = chain.fresh.history.tolist() if len(recent) == len(tokens) else []
        history = np.array(start + chain.lexicon.likeliest_forms(recent, start), np.int32)
        plain = self._forms.heads[history[len(start) :]] if tokens else history
        return Place(tokens, history, plain, *self._notebook.expect(recent, history))

    def matches(self, place: Place, prefix: str, count: int) -> set[str]:
        """The keys of the likeliest words that begin with `prefix`, by either source."""
        forms, notebook = self._forms, self._notebook
        among = Selection(forms.prefixes.order, forms.prefixes.places, *forms.starting(prefix))
        keys = {forms.keys[id] for id, _ in self._model._ranker.top(place.history, count, among)}
        numbers = notebook.starting(prefix)
        if len(numbers) > count:
            numbers = numbers[place.learned[numbers].argpartition(-count)[-count:]]
        keys.update(map(notebook.keys.__getitem__, numbers.tolist()))
        return keys

    def near_matches(self, prefix: str) -> set[str]:
        """The keys of the commonest words that would begin with `prefix` but for a slip."""
        commonest = np.unique(self._forms.nearly_starting(prefix))[:_SLIP_WORDS]
        # One of the first two letters must be among the word's first two, which is quick to see.
        start = set(prefix[:2])
        own = (key for key in self._notebook.words if not start.isdisjoint(key[:2]))
        return {
            *map(self._forms.keys.__getitem__, commonest.tolist()),
            *(key for key in own if is_one_slip(prefix, key)),
        }

    def weigh(
        self, place: Place, keys: Collection[str], capital: bool
    ) -> tuple[list[float], list[int]]:
        """Each word's probability, and the id of its likeliest form; 0 for the user's own form."""
        model, known, numbers = self._model, self._forms.first_ids, self._notebook.numbers
        heads = np.array([known.get(key, 0) for key in keys], np.int32)
        own = np.array([numbers.get(key, 0) for key in keys], np.int32)
        tilts = np.empty(0)
        if classes := self._classes:
            before, entries = self._forms.entry_of[place.history], self._forms.entry_of[heads]
            suits = classes.affinities(before, entries, _NO_IDS) @ [0.55, 0.19, 0.18, 0.28]
            tilts = suits + self._liking[classes.of[entries]]
        words = heads, self._forms.next_ids, model.lexicon.frequencies, self._forms.looks
        user = own, place.learned, self._counts, self._total
        wary = bool(place.tokens) and not capital
        chances, forms = _weigh(
            model.lookup,
            place.history,
            place.plain_history,
            place.share,
            *words,
            *user,
            tilts,
            wary,
        )
        return chances.tolist(), forms.tolist()


@kernel
def _weigh(
    levels: Array,
    history: Array,
    plain_history: Array,
    share: float,
    heads: Array,
    next_ids: Array,
    frequencies: Array,
    looks: Array,
    numbers: Array,
    learned: Array,
    counts: Array,
    total: float,
    tilts: Array,
    wary_of_names: bool,
) -> tuple[Array, Array]:
    contexts, plain = find_contexts(levels, history), find_contexts(levels, plain_history)
    differ = False
    for k in range(len(levels)):
        differ |= contexts[k] != plain[k]
    chances, forms = np.empty(len(heads)), np.zeros(len(heads), np.int64)
    mixed = tilted = 0.0
    for i in range(len(heads)):
        chance = best = learned[numbers[i]] if numbers[i] else 0.0
        id, frequency = signed(heads[i]), 1e-7
        while id:
            part = share * np.exp(np.log(10) * score_word(levels, contexts, id)[0])
            if differ:
                part += _PLAIN * (
                    share * np.exp(np.log(10) * score_word(levels, plain, id)[0]) - part
                )
            if part > best:
                best, forms[i] = part, id
            chance, frequency, id = chance + part, frequency + frequencies[id], signed(next_ids[id])
        mixed += chance
        if len(tilts):
            count = counts[numbers[i]] if numbers[i] else 0.0
            liking = (count + 1) / (total * frequency + 1)
            frequency = max(frequency, 0.02 * count / (total + 1000))
            chance *= np.exp(tilts[i]) * frequency**_FREQUENCY * liking**_OWN_WORDS
            if not numbers[i]:
                chance *= _CAPITAL if wary_of_names and looks[forms[i]] & NAME else 1.0
                chance *= _ODD if looks[forms[i]] & ODD else 1.0
        chances[i] = chance
        tilted += chance
    for i in range(len(heads) if tilted else 0):  # Tilting only moves probability among them.
        sure = learned[numbers[i]] if numbers[i] else 0.0  # But a phrase just learned stays on top.
        chances[i] = max(chances[i] * mixed / tilted, sure * min(2 * sure, 1.0))
    return chances, forms
