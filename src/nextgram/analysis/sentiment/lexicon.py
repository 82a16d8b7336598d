"""`Lexicon`: words and phrases with a valence each, and what negation does to them."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np

from nextgram.analysis.features import Features
from nextgram.analysis.sentiment.valences import read_valences, vader_valences
from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError
from nextgram.files import PathLike
from nextgram.index.collection import Collection
from nextgram.jit import kernel
from nextgram.sources.documents import from_strings
from nextgram.text.rules import TextRules
from nextgram.text.vocabulary import BOS, EOS, MARKERS
from nextgram.trie.chunked import MAX_ORDER
from nextgram.trie.search import MISSING

NEGATIONS = (
    "not no never none nobody nothing neither nor nowhere cannot without hardly scarcely barely "
    "rarely seldom dont doesnt didnt isnt wasnt cant aint"
)
NEGATION_REACH = 3  # Words.
NEGATION_FACTOR = -0.75  # "Not good" is a little milder than "bad".
CONCESSION_FACTOR = 0.25  # In "pretty but dull", the second half is the verdict.
_PLAIN, _NEGATES, _CONTRASTS, _CLOSES_CLAUSE, _CLOSES_SENTENCE = range(5)
_RULES = TextRules("words", lowercase=True)


class Sentiment(NamedTuple):
    score: float
    """The sum of the valences, after negation."""
    positive: int
    negative: int
    words: int


class Found(NamedTuple):
    """The entries that a text has, in its order."""

    positions: Array
    entries: Array
    values: Array
    negated: Array


class Lexicon:
    def __init__(
        self, valences: Mapping[str, float] | None = None, negations: Iterable[str] | None = None
    ) -> None:
        """VADER's English words, or your own words and phrases: positive above 0, negative below.

        negations: the words that reverse the next three; English ones by default.
        """
        valences = vader_valences() if valences is None else valences
        if not isinstance(valences, Mapping):
            raise InputTypeError("valences must map words to numbers; for a file, use Lexicon.load")
        entries: dict[tuple[str, ...], tuple[str, float]] = {}
        for entry, valence in valences.items():
            if not isinstance(valence, Real) or not math.isfinite(valence):
                raise InputError(f"the valence of {entry!r} must be a number, not {valence!r}")
            tokens = tuple(_RULES.tokenizer.split(str(entry)))
            if len(tokens) == 1 or (1 < len(tokens) <= MAX_ORDER and all(map(_is_word, tokens))):
                entries[tokens] = str(entry).lower(), float(valence)
        if not entries:
            raise InputError("the lexicon has no words")
        self.entries = [entry for entry, _ in entries.values()]
        self.valences = np.array([valence for _, valence in entries.values()])
        self._features = Features.of_phrases(list(entries))
        self._english = negations is None
        negations = NEGATIONS if negations is None else negations
        listed = negations.split() if isinstance(negations, str) else negations
        self._roles = {MARKERS[BOS]: _CLOSES_SENTENCE, MARKERS[EOS]: _CLOSES_SENTENCE}
        self._roles |= {"but": _CONTRASTS} if self._english else {}
        self._roles |= dict.fromkeys(map(_RULES.tokenizer.fold, listed), _NEGATES)

    @classmethod
    def load(
        cls, path: PathLike, negations: Iterable[str] | None = None, encoding: str | None = None
    ) -> "Lexicon":
        """From a file with a word or phrase on each line, then its valence."""
        return cls(read_valences(path, encoding), negations)

    def score(self, text: str) -> Sentiment:
        tokens = [token for one in _RULES.tokens(text) for token in (*one, MARKERS[EOS])]
        ids, roles = self._features.vocabulary.ids(tokens), list(map(self._role, tokens))
        values = self._find(np.array(ids, np.int32), np.array(roles, np.int8)).values.tolist()
        signs = sum(value > 0 for value in values), sum(value < 0 for value in values)
        return Sentiment(
            round(sum(values, 0.0), 9), *signs, sum(role < _CLOSES_CLAUSE for role in roles)
        )

    def score_many(self, texts: Iterable[str]) -> list[Sentiment]:
        if isinstance(texts, str):
            raise InputTypeError("score_many takes a list of texts; for one text, use score")
        return self.score_documents(Collection.read(from_strings(texts), TextRules()))

    def score_documents(self, collection: Collection) -> list[Sentiment]:
        found, size = self.find(collection), len(collection.catalog)
        rows = collection.starts[:-1].searchsorted(found.positions, "right") - 1
        columns = (
            np.bincount(rows, found.values, size).astype(float).round(9),
            np.bincount(rows[found.values > 0], minlength=size),
            np.bincount(rows[found.values < 0], minlength=size),
            collection.words_between(collection.starts),
        )
        return list(map(Sentiment, *(column.tolist() for column in columns)))

    def find(self, collection: Collection, ignored: Array | None = None) -> Found:
        """The longest entry wins. `ignored` says for each id whether to pass over it."""
        if collection.rules.tokenizer.name not in ("words", "whitespace", "sequences"):
            raise InputError("a lexicon needs text in words; read it with the words tokenizer")
        lowered, lowered_ids = collection.lowered
        own_ids = self._features.vocabulary.find(lowered)[lowered_ids]
        if ignored is not None:
            own_ids[ignored] = 0
        roles = np.array(list(map(self._role, lowered)), np.int8)[lowered_ids]
        return self._find(own_ids[collection.ids], roles[collection.ids])

    def _find(self, ids: Array, roles: Array) -> Found:
        positions, entries, factors = _scan(self._features.locate(ids), roles)
        return Found(positions, entries, self.valences[entries] * factors, factors < 0)

    def _role(self, token: str) -> int:
        """What a token does to the entries around it."""
        if token in self._roles:
            return self._roles[token]
        if self._english and token.endswith("n't"):
            return _NEGATES
        return _PLAIN if token.isalnum() or any(map(str.isalnum, token)) else _CLOSES_CLAUSE


@kernel
def _scan(located: Array, roles: Array) -> tuple[Array, Array, Array]:
    """The position of each entry, its number, and what its valence is multiplied by.

    A negation that is itself an entry ("no") counts only as a negation.
    """
    positions, entries = np.empty(len(roles), np.int64), np.empty(len(roles), np.int64)
    factors = np.empty(len(roles), np.float64)
    count = at = undecided = 0  # The entries from `undecided` on may yet be followed by "but".
    reach = -1
    while at < len(roles):
        length = len(located)
        while length and located[length - 1, at] == MISSING:
            length -= 1
        role = roles[at] if length < 2 else _PLAIN
        if length and role != _NEGATES:
            positions[count], entries[count] = at, located[length - 1, at]
            factors[count] = NEGATION_FACTOR if at <= reach else 1.0
            count += 1
        if role != _PLAIN:
            reach = at + NEGATION_REACH if role == _NEGATES else -1
        if role == _CONTRASTS:
            for entry in range(undecided, count):
                factors[entry] *= CONCESSION_FACTOR
        if role in (_CONTRASTS, _CLOSES_SENTENCE):
            undecided = count
        at += max(length, 1)
    return positions[:count], entries[:count], factors[:count]


def _is_word(token: str) -> bool:
    return any(map(str.isalpha, token))
