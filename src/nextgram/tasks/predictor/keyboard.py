"""`Predictor`: the suggestions of a phone's keyboard, from a model and from what its user types."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from typing import NamedTuple

import regex

from nextgram.backoff.score import Prediction
from nextgram.errors import whole_number
from nextgram.files import PathLike
from nextgram.model.model import Model
from nextgram.tasks.notebook import Notebook
from nextgram.tasks.predictor.candidates import Place, Ranking, Word
from nextgram.tasks.words import as_text, check_text, in_context, need_words
from nextgram.text.casefold import ELISION, bare, capitalised, key_of, loose

_CONTEXT = 500  # Characters; only the end of a text bears on the next word.
CANDIDATES = 14  # From each source; more than are shown, since weighing changes their order.
_OBVIOUS = 0.8, 0.8, 0.8, 0.5
"""By the letters typed, the share of the matches' probability at which a word is shown again."""
_SLIP = 1e-4  # The chance of one slip.
_SURPRISING = 1e-6  # With no exact match likelier than this, a slip is worth looking for.
_SLIP_LENGTHS = range(3, 40)
_ELIDED = (
    0.05  # The chance that a word comes after an elision or hyphen with which it was never seen.
)
_LETTERS = regex.compile(r"(?r)\p{L}[\p{L}\p{M}'’]*")


class _Candidate(NamedTuple):
    score: float
    probability: float
    key: str
    form: int
    elision: tuple[str, str] = ("", "")
    """What the word was seen with, and what it gets instead: ("l'", "d'")."""

    @property
    def offered(self) -> str:
        return self.elision[1] + self.key[len(self.elision[0]) :]


class Predictor:
    """Suggests the next word, or the rest of a half-typed one, and learns from what is typed.

    The model is never changed, so many predictors can share it. Each is for one thread.
    memory: a file from `save` to start from.
    """

    def __init__(self, model: Model | PathLike, memory: PathLike | None = None) -> None:
        self.model = need_words(model, "predictive text")
        self._notebook = Notebook(self.model, memory)
        self._ranking: Ranking | None = None
        self._place: Place | None = None
        self._last: tuple[str, list[str], str] = "", [], ""
        self._shown: dict[str, list[str]] = {}  # The keys suggested for each beginning of a word.

    def suggest(self, text: str | Sequence[str] = "", k: int = 3) -> list[Prediction]:
        """The k best words for the end of `text`: next words after a space, else completions.

        A list is of whole tokens. A word that was shown for a shorter beginning, and not taken,
        makes way for others unless it is the obvious one. A probability is that of the word after
        the words before it.
        """
        k = whole_number("k", k, 1)
        text = as_text(self.model, text, None)
        tokens, typed = self._half_typed(text)
        text, rules = text[-_CONTEXT:], self._notebook.rules
        ranking = self._ranking = self._ranking or Ranking(self.model, self._notebook)
        if self._place is None or self._place.tokens != tokens:
            self._place, self._shown = ranking.place_after(tokens), {}
        prefix = key_of(typed + "x")[:-1]
        capital = typed[:1].isupper() or (rules.tokenizer.lowercase and _ends_capitalised(text))
        chosen = self._choose(
            *self._candidates(ranking, self._place, prefix, capital, k), prefix, k
        )
        before = "".join(tokens[-1:])
        spelled: Iterable[str] = [
            in_context(self.model, before, self._spell(one)) for one in chosen
        ]
        if _is_shouted(text):
            spelled = map(str.upper, spelled)
        elif capital or (not tokens and self.model.lexicon.capitalises):
            spelled = map(capitalised, spelled)
        return [
            Prediction(word, one.probability) for word, one in zip(spelled, chosen, strict=True)
        ]

    def accept(self, text: str, word: str) -> str:
        """`text` with a suggestion in place of its half-typed word, and a space after."""
        check_text(text, None)
        check_text(word)
        rules, tail = self._notebook.rules, text[-_CONTEXT:]
        tokenizer = rules.tokenizer
        if rules.half_typed(tail)[1]:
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
        self._ranking = self._place = None

    def forget(self, word: str | None = None) -> None:
        """Forget a word, and those that have it as a part; or with none given, everything."""
        self._notebook.forget(word)
        self._ranking = self._place = None

    def save(self, path: PathLike) -> None:
        """Write what was learned, which includes the text itself, for `Predictor(model, path)`.

        What others have saved there meanwhile is kept, and learned too.
        """
        self._notebook.save(path)
        self._ranking = self._place = None

    def __repr__(self) -> str:
        return f"<Predictor on {self.model!r}>"

    def warm_up(self) -> None:
        """Build now what the first calls would, so that no key press has to wait for it."""
        spare = Predictor(self.model)
        spare.learn("a b")
        spare.accept("a, b,", "c")
        for text in ("", "a ", "a bqzx", "l'é"):
            spare.suggest(text)

    def _half_typed(self, text: str) -> tuple[list[str], str]:
        rules, (before, tokens, typed) = self._notebook.rules, self._last
        added = text[len(before) :]
        word, gap = typed + added, before[-len(typed) - 1 :][:1]
        # Mostly a letter was added to a word after a word, which changes no other token.
        after_word = gap == " " and tokens and tokens[-1].isalpha() and text.startswith(before)
        if after_word and word.isascii() and word.isalpha():
            typed += rules.tokenizer.fold(added)
        else:
            tail = text[-_CONTEXT:]
            tokens, typed = rules.half_typed(tail)
            if tokens and not typed and not tail[-1].isspace():  # A stop may have ended it.
                tokens = rules.open_sentence(tail + " ")
        self._last = text, tokens, typed
        return tokens, typed

    def _candidates(
        self, ranking: Ranking, place: Place, prefix: str, capital: bool, k: int
    ) -> tuple[Iterator[_Candidate], float]:
        """From the best down, and the sum of their scores."""
        groups, total, count = [], 0.0, max(CANDIDATES, 2 * k)

        def add(words: list[Word], factor: float, elision: tuple[str, str] = ("", "")) -> None:
            nonlocal total
            chances, forms = ranking.weigh(place, words, capital)
            if any(elision):
                chances, factor = chances * factor, 1
            rows = sorted(zip(chances.tolist(), words, forms.tolist(), strict=True), reverse=True)
            total += factor * sum(row[0] for row in rows)
            groups.append(
                _Candidate(factor * chance, chance, ranking.key(word), form, elision)
                for chance, word, form in rows
                if chance
            )

        matches = ranking.matches(place, prefix, count)
        add(matches, 1)
        elided = ELISION.match(prefix)
        elisions = self.model.lexicon.forms.elisions if elided or not matches else []
        head = elided[0] if elided else ""
        if prefix and (head in elisions or 0 < len(head) <= 3 or not (head or matches)):
            rest = prefix[len(head) :]
            for other in (one for one in ("", *elisions) if one != head):
                words = ranking.matches(place, other + rest, count)
                add(words, _ELIDED / (1 + len(elisions)), (other, head))
        first, hyphen, rest = prefix.rpartition("-")
        if first and not matches:
            add(ranking.matches(place, rest, count), _ELIDED, ("", first + hyphen))
        if len(prefix) in _SLIP_LENGTHS and total < _SURPRISING:
            add([word for word in ranking.near_matches(prefix) if word not in matches], _SLIP)
        return (merge(*groups, reverse=True) if len(groups) > 1 else groups[0]), total

    def _choose(
        self, candidates: Iterable[_Candidate], total: float, prefix: str, k: int
    ) -> list[_Candidate]:
        """The best that were not passed over. Those come after, and last the typed word itself."""
        self._shown = {
            start: keys
            for start, keys in self._shown.items()
            if start != prefix and prefix.startswith(start)
        }
        passed = set[str]().union(*self._shown.values())
        obvious = total * _OBVIOUS[min(len(prefix), len(_OBVIOUS) - 1)]
        fresh: dict[str, _Candidate] = {}
        spare: dict[str, _Candidate] = {}
        for one in candidates:
            key = one.offered
            is_obvious = key in passed and (one.score >= obvious or loose(key) == prefix)
            if key not in fresh and key not in spare:
                is_fresh = key != prefix and (key not in passed or is_obvious)
                (fresh if is_fresh else spare)[key] = one
            if len(fresh) == k:
                break
        chosen = [*fresh, *sorted(spare, key=prefix.__eq__)][:k]
        self._shown[prefix] = chosen
        return list(map((fresh | spare).__getitem__, chosen))

    def _spell(self, candidate: _Candidate) -> str:
        word = self._notebook.spellings.get(candidate.key)
        if candidate.form or word is None:
            word = self.model.vocabulary[
                candidate.form or self.model.lexicon.forms.ids(candidate.key)[0]
            ]
        if self.model.rules.tokenizer.name == "whitespace":
            word = bare(word)
        seen_with, typed = candidate.elision
        return typed + word[len(seen_with) :]


def _ends_capitalised(text: str) -> bool:
    last = _LETTERS.search(text)
    return last is not None and last.end() == len(text) and last[0][0].isupper()


def _is_shouted(text: str) -> bool:
    """Whether the word at the end is in capitals, or follows two that are.

    >>> [_is_shouted(text) for text in ("my MO", "THE M", "THE BIG ", "at IBM ", "I A", "OK. I ")]
    [True, True, True, False, False, False]
    """
    last_two = text.rsplit(None, 2)[-2:]
    if not last_two or not last_two[-1].isupper():
        return False
    words = _LETTERS.findall(" ".join(last_two))  # From the last back.
    if words and text.endswith(words[0]) and words[0][1:2].isupper():
        return True
    return (
        len(last_two) == 2
        and last_two[0].isalpha()
        and last_two[0].isupper()
        and len("".join(words)) > 3
    )
