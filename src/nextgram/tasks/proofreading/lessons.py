"""Training the grammar classifier, on clean text and on errors that are put into it."""

import random
from collections.abc import Iterator

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError
from nextgram.tasks.proofreading.candidates import AT, FIRST, FORM, LOG10, REASON, SOUND
from nextgram.tasks.proofreading.channel import weigh
from nextgram.tasks.proofreading.features import FEATURES, describe
from nextgram.tasks.proofreading.language import Language
from nextgram.tasks.proofreading.passage import Reader
from nextgram.tasks.proofreading.tagger import Tagger

_GAP = 6  # Positions between errors, so that each is seen among right words.
_FALSE_ALARMS = 0.002  # For each word of clean text, where the classifier gives even odds.
_FEWEST_ERRORS = 20
_RIDGE = 1.0


def learn(clean: str, language: Language, tagger: Tagger) -> Array:
    """Weights that turn features into the log10 odds that a proposal is right."""
    reader = Reader(language.proposals, frozenset())
    right = [features for features, _ in _examples(clean, {}, reader, language, tagger)]
    spoilt, meant = _spoil(clean, reader, language)
    wrong = [rows[mends] for rows, mends in _examples(spoilt, meant, reader, language, tagger)]
    needless, needed = (np.concatenate([np.zeros((0, FEATURES)), *one]) for one in (right, wrong))
    if min(len(needless), len(needed)) < _FEWEST_ERRORS:
        raise InputError(
            "the tagged corpus is too small to learn from, or not in the model's language; "
            "give it a few thousand sentences"
        )
    labels = np.repeat([0.0, 1.0], [len(needless), len(needed)])
    weights = _logistic_regression(np.concatenate([needless, needed]), labels)
    weights /= np.log(10)
    # Real text has far fewer errors than these lessons, so the bias comes from the clean text.
    alarms = min(int(_FALSE_ALARMS * len(clean.split())), len(needless) - 1)
    weights[0] -= max(np.sort(needless @ weights)[::-1][alarms], 0)
    return weights


def _examples(
    text: str, meant: dict[int, int], reader: Reader, language: Language, tagger: Tagger
) -> Iterator[tuple[Array, Array]]:
    """Rows of features, and which of them put back the entry `meant` at that offset."""
    for passage in reader.passages(text):
        if passage.blocks:
            weighed = weigh(passage, language.fluency)
            chosen, features = describe(text, passage, weighed, language, tagger)
            edits = weighed.proposals[chosen][:, [AT, FIRST]].astype(np.int64).tolist()
            mends = [meant.get(passage.spans[at][0]) == entry for at, entry in edits]
            yield features, np.array(mends, bool)


def _spoil(text: str, reader: Reader, language: Language) -> tuple[str, dict[int, int]]:
    """The text with words in wrong forms, and the entry that was meant at each of their offsets."""
    chance = random.Random(0)
    pieces: list[str] = []
    meant, done, length = {}, 0, 0
    for passage in reader.passages(text):
        last = -_GAP
        for at, (word, (start, end)) in enumerate(zip(passage.words, passage.spans, strict=True)):
            forms = [row for row in word.proposals.tolist() if row[REASON] in (FORM, SOUND)]
            if forms and at - last >= _GAP and text[start].islower() and chance.random() < 0.5:
                (row,) = chance.choices(forms, [10 ** (row[LOG10] / 2) for row in forms])
                wrong = language.lexicon.words[int(row[FIRST])]
                pieces += text[done:start], wrong
                meant[length + start - done] = word.entry
                length, done, last = length + start - done + len(wrong), end, at
    return "".join([*pieces, text[done:]]), meant


def _logistic_regression(features: Array, labels: Array) -> Array:
    """By Newton's method."""
    weights, ridge = np.zeros(features.shape[1]), _RIDGE * np.eye(features.shape[1])
    for _ in range(15):
        chances = 0.5 + 0.5 * np.tanh(features @ weights / 2)
        curvature = (features.T * (chances * (1 - chances))) @ features + ridge
        weights -= np.linalg.solve(curvature, features.T @ (chances - labels) + ridge @ weights)
    return weights
