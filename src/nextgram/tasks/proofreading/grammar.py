"""`Grammar`: a tagger, and a classifier that judges word forms by tags as well as words."""

from dataclasses import dataclass

import numpy as np

from nextgram import storage
from nextgram.arrays import Array
from nextgram.files import PathLike
from nextgram.model.model import Model
from nextgram.tasks.proofreading.channel import Weighed
from nextgram.tasks.proofreading.features import FEATURES, describe
from nextgram.tasks.proofreading.language import Language
from nextgram.tasks.proofreading.lessons import learn
from nextgram.tasks.proofreading.passage import Passage
from nextgram.tasks.proofreading.tagged import read_tagged
from nextgram.tasks.proofreading.tagger import Tagger

KIND = "grammar"
_HELD_OUT = 10  # One sentence in so many makes the classifier's lessons,
_MOST_LESSONS = 6000  # up to this many.


@dataclass(frozen=True, eq=False)
class Grammar:
    """Give it to `Proofreader` to catch more wrong forms."""

    tagger: Tagger
    weights: Array
    accuracy: float
    """The share of words tagged right in sentences that the tagger had not yet learnt from."""

    @classmethod
    def train(cls, model: Model, *tagged: PathLike, encoding: str | None = None) -> "Grammar":
        """From CoNLL-U or `word/TAG` files, of text that the model was not trained on."""
        language = Language(model)
        sentences = read_tagged(*tagged, encoding=encoding)
        step = max(_HELD_OUT, len(sentences) // _MOST_LESSONS)
        # The classifier must learn how far to trust the tagger on text that is new to it.
        unseen = sentences[step - 1 :: step]
        trial = Tagger.train(one for at, one in enumerate(sentences, 1) if at % step)
        lines = (" ".join(word for word, _ in sentence) for sentence in unseen)
        clean = "\n\n".join(lines).replace("``", '"').replace("''", '"')
        weights = learn(clean, language, trial)
        return cls(Tagger.train(sentences), weights, trial.accuracy(unseen))

    def save(self, path: PathLike) -> None:
        settings, arrays = self.tagger.to_file()
        settings["accuracy"] = self.accuracy
        storage.save(path, KIND, settings, {**arrays, "weights": self.weights})

    @classmethod
    def load(cls, path: PathLike) -> "Grammar":
        settings, arrays = storage.load(path, KIND)
        with storage.checking(path):
            weights = arrays["weights"]
            is_sound = weights.shape == (FEATURES,) and np.isfinite(weights).all()
            storage.expect(is_sound, "its weights are misshapen")
            return cls(Tagger.from_file(settings, arrays), weights, float(settings["accuracy"]))

    def reweigh(self, text: str, passage: Passage, weighed: Weighed, language: Language) -> Weighed:
        """With the classifier's odds for every proposal of another form."""
        chosen, features = describe(text, passage, weighed, language, self.tagger)
        odds = weighed.odds.copy()
        odds[chosen] = features @ self.weights + weighed.carelessness
        return weighed._replace(odds=odds)
