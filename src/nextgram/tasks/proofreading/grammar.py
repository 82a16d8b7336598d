"""`Grammar`: a tagger, and a classifier that judges word forms by tags as well as words.

The classifier is a logistic regression, trained on clean text and on errors that are put into it.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nextgram import storage
from nextgram.arrays import Array
from nextgram.errors import InputError
from nextgram.files import PathLike
from nextgram.model.model import Model
from nextgram.tasks.proofreading import parameters
from nextgram.tasks.proofreading.candidates import AT, FIRST, FORM, LOG10, MEANT, REASON, SOUND
from nextgram.tasks.proofreading.channel import Weighed
from nextgram.tasks.proofreading.language import Language
from nextgram.tasks.proofreading.passage import RULES, Excerpt
from nextgram.tasks.proofreading.tagger import Tagger
from nextgram.tasks.proofreading.treebank import read_tagged
from nextgram.text.vocabulary import BOS, EOS

KIND = "grammar"
_FEATURES = 16
_AROUND = 3  # Words on each side that the tagger sees.
_HELD_OUT = 10  # One sentence in so many trains the classifier,
_MOST_HELD_OUT = 6000  # up to this many.
_GAP = 6  # Positions between errors, so that each is seen among right words.
_FALSE_ALARMS = 0.002  # For each word of clean text, where the classifier gives even odds.
_FEWEST_ERRORS = 20
_RIDGE = 1.0


@dataclass(frozen=True, eq=False, repr=False)
class Grammar:
    """Give it to `Proofreader` to catch more wrong forms."""

    tagger: Tagger
    weights: Array
    accuracy: float
    """The share of words tagged right in sentences that the tagger had not yet learnt from."""

    @classmethod
    def train(
        cls, model: Model | PathLike, *tagged: PathLike, encoding: str | None = None
    ) -> "Grammar":
        """From CoNLL-U or `word/TAG` files, of text that the model was not trained on."""
        language = Language(model)
        sentences = read_tagged(*tagged, encoding=encoding)
        step = max(_HELD_OUT, len(sentences) // _MOST_HELD_OUT)
        # The classifier must learn how far to trust the tagger on text that is new to it.
        unseen = sentences[step - 1 :: step]
        trial = Tagger.train(one for at, one in enumerate(sentences, 1) if at % step)
        lines = (" ".join(word for word, _ in sentence) for sentence in unseen)
        clean = "\n\n".join(lines).replace("``", '"').replace("''", '"')
        return cls(Tagger.train(sentences), _learn(clean, language, trial), trial.accuracy(unseen))

    def save(self, path: PathLike) -> None:
        settings, arrays = self.tagger.to_file()
        settings["accuracy"] = self.accuracy
        storage.save(path, KIND, settings, {**arrays, "weights": self.weights})

    @classmethod
    def load(cls, path: PathLike) -> "Grammar":
        settings, arrays = storage.load(path, KIND)
        with storage.checking(path):
            weights = arrays["weights"]
            is_sound = weights.shape == (_FEATURES,) and np.isfinite(weights).all()
            storage.expect(is_sound, "its weights are misshapen")
            return cls(Tagger.from_file(settings, arrays), weights, float(settings["accuracy"]))

    def reweigh(self, text: str, passage: Excerpt, weighed: Weighed, language: Language) -> Weighed:
        """With the odds of each other form moved towards what the classifier says."""
        chosen, features = _features(text, passage, weighed, language, self.tagger)
        odds = weighed.odds.copy()
        channel = weighed.channel[chosen] - parameters.EVEN_CHANNEL
        odds[chosen] += parameters.GRAMMAR_SHARE * (features @ self.weights - channel)
        return weighed._replace(odds=odds)

    def __repr__(self) -> str:
        return f"<Grammar that tags {self.accuracy:.1%} of words right>"


def tagger_tokens(text: str, passage: Excerpt, entries: Array, language: Language) -> list[str]:
    """The passage's tokens for the tagger: markers, known words as they are usually written."""
    lexicon = language.lexicon
    return [
        lexicon.spelling(entry)
        if entry <= EOS or (entry < len(lexicon) and len(word.candidates))
        else RULES.tokenizer.fold(text[start:end])
        for entry, word, (start, end) in zip(
            entries.tolist(), passage.words, passage.spans, strict=True
        )
    ]


def _features(
    text: str, passage: Excerpt, weighed: Weighed, language: Language, tagger: Tagger
) -> tuple[Array, Array]:
    """Which candidates the classifier judges, and a row for each. Saved weights fix the columns."""
    lexicon, entries = language.lexicon, weighed.entries
    at, new, reasons = weighed.candidates[:, [AT, FIRST, REASON]].astype(np.int64).T
    are_known = np.maximum(entries[at], new) < len(lexicon)
    chosen = np.flatnonzero(((reasons == FORM) | (reasons == SOUND)) & are_known)
    if not len(chosen):
        return chosen, np.zeros((0, _FEATURES))
    at, new, gains = at[chosen], new[chosen], weighed.gains[chosen]
    words = tagger_tokens(text, passage, entries, language)
    starts, ends = (np.flatnonzero(entries == marker) for marker in (BOS, EOS))
    sentence = ends.searchsorted(at)
    firsts = np.maximum(at - _AROUND, starts[sentence]).tolist()
    stops = (np.minimum(at + _AROUND, ends[sentence]) + 1).tolist()
    runs: list[list[str]] = []
    for first, here, stop, entry in zip(firsts, at.tolist(), stops, new.tolist(), strict=True):
        changed = [*words[first:here], lexicon.spelling(entry), *words[here + 1 : stop]]
        runs += words[first:stop], changed
    old_tags, new_tags = tagger.fits(runs).reshape(-1, 2).T
    fits = language.fluency.fits(entries)
    features = [
        np.ones(len(chosen)),
        reasons[chosen] == SOUND,
        lexicon.log10s[new],
        lexicon.log10s[entries[at]],
        gains,
        np.minimum(gains, 0),
        fits[at] + fits[at + 1],
        new_tags - old_tags,
        np.minimum(new_tags - old_tags, 0.5),
        np.minimum(old_tags, 0),
    ]
    return chosen, np.column_stack(features)


def _learn(clean: str, language: Language, tagger: Tagger) -> Array:
    """Weights that turn features into the log10 odds that a candidate is right."""
    right = [features for features, _ in _examples(clean, {}, language, tagger)]
    wrong = [rows[mends] for rows, mends in _examples(*_spoil(clean, language), language, tagger)]
    needless, needed = (np.concatenate([np.zeros((0, _FEATURES)), *one]) for one in (right, wrong))
    if min(len(needless), len(needed)) < _FEWEST_ERRORS:
        raise InputError(
            "the tagged corpus is too small to learn from, or not in the model's language; "
            "give it a few thousand sentences"
        )
    labels = np.repeat([0.0, 1.0], [len(needless), len(needed)])
    weights = _logistic_regression(np.concatenate([needless, needed]), labels)
    weights /= np.log(10)
    # Real text has far fewer errors than were put in, so the bias comes from the clean text.
    alarms = min(int(_FALSE_ALARMS * len(clean.split())), len(needless) - 1)
    weights[0] -= max(np.sort(needless @ weights)[::-1][alarms], 0)
    return weights


def _examples(
    text: str, meant: dict[int, int], language: Language, tagger: Tagger
) -> Iterator[tuple[Array, Array]]:
    """Rows of features, and which of them put back the entry `meant` at that offset."""
    for passage in language.passages(text):
        if passage.blocks:
            weighed = language.weigh(passage)
            chosen, features = _features(text, passage, weighed, language, tagger)
            edits = weighed.candidates[chosen][:, [AT, FIRST]].astype(np.int64).tolist()
            mends = [meant.get(passage.spans[at][0]) == entry for at, entry in edits]
            yield features, np.array(mends, bool)


def _spoil(text: str, language: Language) -> tuple[str, dict[int, int]]:
    """The text with words in wrong forms, and the entry that was meant at each of their offsets."""
    chance = random.Random(0)
    pieces: list[str] = []
    meant, done, length = {}, 0, 0
    for passage in language.passages(text):
        last = -_GAP
        for at, (word, (start, end)) in enumerate(zip(passage.words, passage.spans, strict=True)):
            forms = [row for row in word.candidates.tolist() if row[REASON] in (FORM, SOUND)]
            if forms and at - last >= _GAP and text[start].islower() and chance.random() < 0.5:
                (row,) = chance.choices(forms, [10 ** (row[LOG10] / 2) for row in forms])
                wrong = language.candidates.spellings[int(row[MEANT])].lower()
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
