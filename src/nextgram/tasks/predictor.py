"""`Predictor`: the suggestions of a phone's keyboard, from a model and from what its user types."""

from dataclasses import dataclass, field

import numpy as np

from nextgram.errors import whole_number
from nextgram.files import PathLike
from nextgram.jit import Array
from nextgram.model.lookup import score_words
from nextgram.model.model import Model
from nextgram.model.ranking import Prediction, Selection
from nextgram.model.writing.phrases import likeliest_forms
from nextgram.tasks.learning.notebook import Notebook
from nextgram.tasks.words import check_text, need_words
from nextgram.text.spellings import bare, is_one_slip, key_of

_CONTEXT = 500  # Characters; only the end of a text bears on the next word.
_SPARE = 3  # Words looked at beyond those wanted, since forms and experts add up.
_PASSED_OVER = 1e-3  # How much of its probability a word keeps once it was shown and not taken.
_SLIP = 1e-3
_SURPRISING = 3e-6  # With no exact match likelier than this, a slip is worth looking for.
_SLIP_LENGTHS = range(3, 40)
_SLIP_WORDS = 40


@dataclass
class _Place:
    """What holds while one word is being typed."""

    tokens: list[str]
    history: Array
    share: float
    """The model's, in the mixture."""
    learned: Array
    """The rest of the mixture, by the notebook's numbers."""
    shown: dict[str, list[str]] = field(default_factory=dict)
    """The keys suggested for each beginning of the word."""


class Predictor:
    """Suggests the next word, or the rest of a half-typed one, and learns from what is typed.

    The model is never changed, so many predictors can share it. Each is for one thread.
    """

    def __init__(self, model: Model, memory: PathLike | None = None) -> None:
        """`memory` is a file from `save` to start from."""
        need_words(model, "predictive text")
        self.model, self._forms = model, model.chain.forms
        self._notebook = Notebook(model, memory)
        self._place: _Place | None = None

    def suggest(self, text: str = "", k: int = 3) -> list[Prediction]:
        """The k best words for the end of `text`: next words after a space, else completions.

        A word that was shown for a shorter beginning, and not taken, makes way for others.
        """
        k = whole_number("k", k, 1)
        check_text(text, None)
        tokens, typed = self.model.rules.half_typed(text[-_CONTEXT:])
        if tokens and not typed and not text[-1].isspace():  # A stop may have ended the sentence.
            tokens = self.model.rules.open_sentence(text[-_CONTEXT:] + " ")
        place, prefix = self._place_after(tokens), key_of(typed + "x")[:-1]
        if place.shown:
            place.shown = {
                start: keys
                for start, keys in place.shown.items()
                if start != prefix and prefix.startswith(start)
            }
        passed = {key for keys in place.shown.values() for key in keys}
        if prefix:
            passed.add(prefix)  # Taking it would save nothing.
        found = self._weigh(place, self._matches(place, prefix, k + len(passed)), typed)
        best = max(found.values(), default=(0.0,))[0]
        ranked = [
            (p * (_PASSED_OVER if key in passed else 1), key) for key, (p, _) in found.items()
        ]
        if len(prefix) in _SLIP_LENGTHS and best < _SURPRISING:
            slips = self._weigh(place, self._near_matches(prefix) - found.keys(), typed)
            ranked += [(p * _SLIP, key) for key, (p, _) in slips.items()]
            found |= slips
        ranked = sorted(ranked, reverse=True)[:k]
        place.shown[prefix] = [key for _, key in ranked]
        return [Prediction(self._dress(found[key][1], typed, place), p) for p, key in ranked]

    def accept(self, text: str, word: str) -> str:
        """`text` with a suggestion in place of its half-typed word, and a space after."""
        check_text(text, None)
        tokenizer, tail = self.model.rules.tokenizer, text[-_CONTEXT:]
        if self.model.rules.half_typed(tail)[1]:
            typed = (tail + "x")[tokenizer.locate(tail + "x")[-1].start :]
            text = text[: len(text) + 1 - len(bare(typed))]
        elif (
            tail[-1:].strip()
            and " " in tokenizer.join([*tokenizer.split(tail)[-9:], word])[-len(word) - 1 :]
        ):
            text += " "
        return text + word + " " * (" " in tokenizer.join([word, word]))

    def learn(self, text: str) -> None:
        """Take in the words and phrases of finished text, new words included."""
        self._notebook.learn(text)
        self._place = None

    def forget(self, word: str | None = None) -> None:
        """Forget what was learned of one word or, with none given, everything."""
        self._notebook.forget(word)
        self._place = None

    def save(self, path: PathLike) -> None:
        """Write what was learned, which includes the text itself, for `Predictor(model, path)`."""
        self._notebook.save(path)

    def warm_up(self) -> None:
        """Build now what the first calls would, so that no key press has to wait for it."""
        spare = Predictor(self.model)
        spare.learn("a b")
        spare.accept("a, b,", "c")
        for text in ("", "a ", "a bqzx"):
            spare.suggest(text)

    def _place_after(self, tokens: list[str]) -> _Place:
        if self._place is None or self._place.tokens != tokens:
            chain, recent = self.model.chain, tokens[-max(self.model.order - 1, 3) :]
            start = chain.fresh.history.tolist() if len(recent) == len(tokens) else []
            history = np.array(start + likeliest_forms(chain, recent, start), np.int32)
            self._place = _Place(tokens, history, *self._notebook.expect(recent, history))
        return self._place

    def _matches(self, place: _Place, prefix: str, count: int) -> set[str]:
        """The keys of the likeliest words that begin with `prefix`, by either source."""
        forms, notebook = self._forms, self._notebook
        among = Selection(forms.prefixes.order, forms.prefixes.places, *forms.starting(prefix))
        keys = {
            forms.keys[id] for id, _ in self.model.ranker.top(place.history, count + _SPARE, among)
        }
        numbers = notebook.starting(prefix)
        if len(numbers) > count:
            numbers = numbers[place.learned[numbers].argpartition(-count)[-count:]]
        keys.update(map(notebook.keys.__getitem__, numbers.tolist()))
        return keys

    def _near_matches(self, prefix: str) -> set[str]:
        commonest = np.unique(self._forms.nearly_starting(prefix))[:_SLIP_WORDS]
        # One of the first two letters must be among the word's first two, which is quick to see.
        start = set(prefix[:2])
        own = (key for key in self._notebook.numbers if not start.isdisjoint(key[:2]))
        return {
            *map(self._forms.keys.__getitem__, commonest.tolist()),
            *(key for key in own if is_one_slip(prefix, key)),
        }

    def _weigh(self, place: _Place, keys: set[str], typed: str) -> dict[str, tuple[float, str]]:
        """Each word's probability over all of its forms, and its likeliest form."""
        notebook, tokens = self._notebook, self.model.vocabulary.tokens
        groups = list(map(self._forms.ids, keys))
        ids = np.array([id for group in groups for id in group], np.int32)
        log10s = iter(score_words(self.model.table.levels, place.history, ids).tolist())
        weighed = {}
        for key, group in zip(keys, groups, strict=True):
            total = best = place.learned.item(notebook.numbers.get(key, 0))
            form = notebook.spellings.get(key)
            for id in group:
                chance = place.share * 10 ** next(log10s)
                total += chance
                if chance > best or form is None:
                    best, form = chance, tokens[id]
            if total and form:
                weighed[key] = total, form
        return weighed

    def _dress(self, form: str, typed: str, place: _Place) -> str:
        """A capital that was typed stays, and a sentence begins with one if the model's do."""
        if self.model.rules.tokenizer.name == "whitespace":
            form = bare(form)
        wants_capital = typed[:1].isupper() and not typed[1:2].isupper()
        if form.islower() and (
            wants_capital or (not place.tokens and self.model.chain.capitalises)
        ):
            return form[0].upper() + form[1:]
        return form
