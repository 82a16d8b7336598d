"""How well words fit where they stand, by the model's n-grams and by their classes.

A word's *fit* is log10 of P(word | the words before) / P(word): above 0 where its context calls
for it, below 0 where it is out of place, and alike for rare and common words.
"""

from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import advance, score_word
from nextgram.backoff.word_classes import ClassModel, class_ratio
from nextgram.jit import inline, kernel, signed
from nextgram.model.model import Model
from nextgram.tasks.proofreading.parameters import WORD_SHARE
from nextgram.text.vocabulary import BOS, EOS, UNK
from nextgram.trie.search import MISSING

MIXED, BY_WORD, BY_CLASS = range(3)
"""The columns of a row of fits."""
NO_WORD = -1
_REACH = 2  # An edit bears on this many following words.
_ENTRY = np.dtype([("id", np.int32), ("opening_id", np.int32), ("log10", np.float32)])


class FitTables(NamedTuple):
    levels: Array
    entries: Array
    classes: ClassModel


class Fluency:
    """Text is an array of entries, with markers. An unknown word is the stand-in for its shape."""

    def __init__(self, model: Model) -> None:
        self._model, lexicon = model, model.lexicon  # `lookup` lives only as long as the model.

        def build() -> dict[str, Array]:
            entries = np.zeros(len(lexicon.classes.of), _ENTRY)
            known = entries[: len(lexicon)]
            known["id"], known["opening_id"] = lexicon.ids, lexicon.opening_ids
            known["log10"] = lexicon.log10s
            return {"": entries.view(np.uint8)}

        entries = lexicon.kept("fluency", build)[""].view(_ENTRY)
        self._evidence = FitTables(model.lookup, entries, lexicon.classes.model)

    def fits(self, text: Array) -> Array:
        """A row for each position."""
        return _fits(self._evidence, text)

    def gains(self, text: Array, edits: Array) -> Array:
        """A row for each edit: by how much it raises the fit of the text.

        An edit is a position, how many words go, and two that come, of which one may be `NO_WORD`.
        """
        return _gains(self._evidence, text, edits)


@inline
def _fit_along(evidence: FitTables, text: Array, first: int, contexts: Array, fits: Array) -> None:
    """Fill in `fits` from position `first` on. This uses up `contexts`, the words before."""
    levels, entries = evidence.levels, evidence.entries
    for at in range(first, len(text)):
        entry, id = entries[text[at]], _id_at(entries, text, at)
        if id == BOS:
            fits[at, MIXED] = fits[at, BY_WORD] = fits[at, BY_CLASS] = 0
        else:
            by_class = class_ratio(evidence.classes, text[max(at - 2, 0)], text[at - 1], text[at])
            by_word = 0.0 if id == UNK else score_word(levels, contexts, id)[0] - entry.log10
            mixed = WORD_SHARE * np.exp(2.302585 * by_word) + (1 - WORD_SHARE) * by_class
            fits[at, MIXED] = np.log10(mixed if id != UNK else 0.2 + 0.8 * by_class)
            fits[at, BY_WORD], fits[at, BY_CLASS] = max(by_word, -5.0), np.log10(by_class)
        if at + 1 < len(text):
            advance(levels, contexts, id)


@inline
def _id_at(entries: Array, text: Array, at: int) -> int:
    entry = entries[text[at]]
    return signed(entry.opening_id if at and text[at - 1] == BOS else entry.id)


@inline
def _forget(contexts: Array) -> None:
    for k in range(len(contexts)):
        contexts[k] = MISSING if k else 0


@kernel
def _fits(evidence: FitTables, text: Array) -> Array:
    """A row of `_fit_along` for each word of a text."""
    contexts, fits = np.empty(len(evidence.levels), np.int64), np.empty((len(text), 3))
    _forget(contexts)
    _fit_along(evidence, text, signed(0), contexts, fits)
    return fits


@kernel
def _gains(evidence: FitTables, text: Array, edits: Array) -> Array:
    """What each edit, a row of (position, words replaced, two new words), adds to the fits."""
    order, now = len(evidence.levels), _fits(evidence, text)
    gains, fits = np.zeros((len(edits), 3)), np.empty((4 + _REACH, 3))
    window = np.empty(4 + _REACH, np.int32)  # Two words before, the new ones, and those after.
    before, contexts = np.empty(order, np.int64), np.empty(order, np.int64)
    prepared = 0  # The position that `before` leads up to.
    for row in range(len(edits)):
        at = signed(edits[row, 0])
        if edits[row, 1] == 1 and edits[row, 2] == text[at] and edits[row, 3] == NO_WORD:
            continue
        if at != prepared:
            prepared = at
            _forget(before)
            for earlier in range(max(at - order + 1, 0), at):
                advance(evidence.levels, before, _id_at(evidence.entries, text, earlier))
        window[0], window[1], window[2] = text[max(at - 2, 0)], text[at - 1], edits[row, 2]
        window[3], size = edits[row, 3], 3 + (edits[row, 3] != NO_WORD)
        stop = at + edits[row, 1]
        for _ in range(_REACH):
            if text[stop - 1] != EOS:
                window[size] = text[stop]
                size, stop = size + 1, stop + 1
        for k in range(order):
            contexts[k] = before[k]
        _fit_along(evidence, window[:size], signed(2), contexts, fits)
        for column in range(3):
            for i in range(2, size):
                gains[row, column] += fits[i, column]
            for i in range(at, stop):
                gains[row, column] -= now[i, column]
    return gains
