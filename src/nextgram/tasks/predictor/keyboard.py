"""`Predictor`: the suggestions of a phone's keyboard, from a model and from what its user types."""

from nextgram.backoff.topk import Prediction
from nextgram.errors import whole_number
from nextgram.files import PathLike
from nextgram.model.model import Model
from nextgram.tasks.notebook import Notebook
from nextgram.tasks.predictor.weighing import Place, Weigher
from nextgram.tasks.words import check_text, need_words
from nextgram.text.casefold import bare, key_of

_CONTEXT = 500  # Characters; only the end of a text bears on the next word.
_SPARE = 10  # Words looked at beyond those wanted, since weighing changes their order.
_PASSED_OVER = 1e-6  # How much of its probability a word keeps once it was shown and not taken.
_SLIP = 1e-4
_SURPRISING = 1e-6  # With no exact match likelier than this, a slip is worth looking for.
_SLIP_LENGTHS = range(3, 40)


class Predictor:
    """Suggests the next word, or the rest of a half-typed one, and learns from what is typed.

    The model is never changed, so many predictors can share it. Each is for one thread.
    """

    def __init__(self, model: Model, memory: PathLike | None = None) -> None:
        """`memory` is a file from `save` to start from."""
        model = need_words(model, "predictive text")
        self.model = model
        self._notebook = Notebook(model, memory)
        self._weigher: Weigher | None = None
        self._place: Place | None = None
        self._shown: dict[str, list[str]] = {}  # The keys suggested for each beginning of a word.

    def suggest(self, text: str = "", k: int = 3) -> list[Prediction]:
        """The k best words for the end of `text`: next words after a space, else completions.

        A word that was shown for a shorter beginning, and not taken, makes way for others.
        """
        k = whole_number("k", k, 1)
        check_text(text, None)
        tokens, typed = self.model.rules.half_typed(text[-_CONTEXT:])
        if tokens and not typed and not text[-1].isspace():  # A stop may have ended the sentence.
            tokens = self.model.rules.open_sentence(text[-_CONTEXT:] + " ")
        weigher = self._weigher = self._weigher or Weigher(self.model, self._notebook)
        if self._place is None or self._place.tokens != tokens:
            self._place, self._shown = weigher.place_after(tokens), {}
        place, prefix, capital = self._place, key_of(typed + "x")[:-1], typed[:1].isupper()
        passed = self._passed_over(prefix)
        keys = weigher.matches(place, prefix, k + len(passed) + _SPARE)
        chances, forms = weigher.weigh(place, keys, capital)
        rows = [
            (chance * _PASSED_OVER if key in passed else chance, key, form)
            for chance, key, form in zip(chances, keys, forms, strict=True)
        ]
        if len(prefix) in _SLIP_LENGTHS and sum(chances) < _SURPRISING:
            keys = weigher.near_matches(prefix) - keys
            slips = zip(keys, *weigher.weigh(place, keys, capital), strict=True)
            rows += [(chance * _SLIP, key, form) for key, chance, form in slips]
        rows = [row for row in sorted(rows, reverse=True)[:k] if row[0]]
        self._shown[prefix] = [key for _, key, _ in rows]
        capital = (
            not typed[1:2].isupper() if capital else not tokens and self.model.lexicon.capitalises
        )
        return [Prediction(self._spell(key, form, capital), chance) for chance, key, form in rows]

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
        self._weigher = self._place = None

    def forget(self, word: str | None = None) -> None:
        """Forget what was learned of one word or, with none given, everything."""
        self._notebook.forget(word)
        self._weigher = self._place = None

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

    def _passed_over(self, prefix: str) -> set[str]:
        """The words shown on the way to this prefix, and itself: taking it would save nothing."""
        self._shown = {
            start: keys
            for start, keys in self._shown.items()
            if start != prefix and prefix.startswith(start)
        }
        return {prefix}.union(*self._shown.values())

    def _spell(self, key: str, form: int, capital: bool) -> str:
        form = (
            form
            if form or key in self._notebook.spellings
            else self.model.lexicon.forms.first_ids[key]
        )
        word = self.model.vocabulary.tokens[form] if form else self._notebook.spellings[key]
        if self.model.rules.tokenizer.name == "whitespace":
            word = bare(word)
        return word[0].upper() + word[1:] if capital and word.islower() else word
