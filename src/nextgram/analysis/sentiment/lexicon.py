"""`Lexicon`: words and phrases with a valence each, and what negation does to them."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from numbers import Real
from string import punctuation
from typing import NamedTuple, cast

import numpy as np

from nextgram.analysis.features import Features
from nextgram.analysis.sentiment.language import ENGLISH_SHARE, LanguageTest
from nextgram.analysis.sentiment.valences import is_english, read_valences, vader_valences
from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError, items_of, option, warn
from nextgram.files import PathLike
from nextgram.index.collection import Collection
from nextgram.jit import kernel
from nextgram.languages.english import sentiment as english
from nextgram.languages.profiles import listed
from nextgram.results import Rows
from nextgram.sources.documents import from_strings, strings_of
from nextgram.text.casefold import fold
from nextgram.text.rules import TextRules
from nextgram.text.vocabulary import BOS, EOS, MARKERS, Vocabulary
from nextgram.trie.chunked import MAX_ORDER
from nextgram.trie.search import MISSING

_LONGEST_MESSAGE = 50  # Words. In so short a text an emoticon tells the mood, in any language.

# What a token does to the entries around it. The roles before `_MARK` are those of words.
_PLAIN, _NEGATION, _NEVER, _DEGREE, _CONTRAST, _MARK, _OPENS, _CLOSES, _END = range(9)
_ROLE_BITS = 4
_ROLE = (1 << _ROLE_BITS) - 1
_RULES = TextRules("words")


class Weights(NamedTuple):
    """`benchmarks/quality/sentiment.py --settings` compares others."""

    negation_reach: int = 3
    """In words."""
    negation: float = -0.75
    """Not good is a little milder than bad."""
    concession: float = 0.25
    """In "pretty but dull", the second half is the verdict."""


class Sentiment(NamedTuple):
    score: float
    """The sum of the valences, after negation."""
    positive: int
    negative: int
    words: int


class Mentions(NamedTuple):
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

        negations: the words that reverse the next three, in place of the built-in rules.
        """
        is_own, self._has_rules = valences is not None, negations is None
        valences = vader_valences() if valences is None else valences
        if not isinstance(valences, Mapping):
            raise InputTypeError("valences must map words to numbers; for a file, use Lexicon.load")
        entries = _entries(valences)
        words = {tokens[0] for tokens in entries if len(tokens) == 1 and tokens[0].isalpha()}
        self._test = LanguageTest(words) if not is_own or is_english(words) else None
        if self._has_rules:  # Valences on VADER's scale would not suit another lexicon's.
            idioms = {one: value for one, value in english.IDIOMS.items() if not (is_own and value)}
            entries = _entries(idioms) | entries
        self.entries = [entry for entry, _ in entries.values()]
        self.valences = np.array([valence for _, valence in entries.values()])
        features = Features.of_phrases(list(entries))
        self._trie, self._weights = features.breadth_first(), Weights()
        self._ids = {token: id for id, token in enumerate(features.vocabulary)}
        self._capitals = Vocabulary.of([*MARKERS, *_nouns(valences)])
        self._roles = _roles(negations, is_own)
        common = (*self._roles, *self._ids, *listed("function_words", "en"), *punctuation)
        self._codes = {token: self._code(token) for token in common}

    @classmethod
    def load(
        cls,
        path: PathLike | Sequence[PathLike],
        negations: Iterable[str] | None = None,
        encoding: str | None = None,
        *,
        neutral: float | None = None,
    ) -> "Lexicon":
        """From a file, or several, of words with numbers or labels; or from plain word lists.

        neutral: the middle of a scale that has no numbers below 0, such as 0.5.
        """
        return cls(read_valences(path, encoding, neutral), negations)

    def score(self, text: str | Sequence[str]) -> Sentiment:
        """A short text in another language may be one message among many, so it gets a warning.

        It is refused if it has several false friends, such as German's "die" and "war".
        """
        tokens: list[str] = []
        for sentence in _RULES.sentences(_as_text(text)):
            tokens += chain(*map(_folded_tokens, sentence.split()), [MARKERS[EOS]])
        known = self._codes.get
        codes = np.array([known(token) or self._code(token) for token in tokens], np.int32)
        if self._test and self._test.may_be_foreign(tokens):
            false_friends = self._test.false_friends.intersection(tokens)
            if len(false_friends) > 1 or len(tokens) > _LONGEST_MESSAGE:
                self._refuse_if_foreign(Counter(tokens))
            elif language := self._other_language(Counter(tokens)):
                warn(f"the text seems to be in {language}, but the lexicon is English")
        _, entries, factors = _scan(*self._trie, codes, *self._weights)
        values = (self.valences[entries] * factors).tolist()
        signs = sum([value > 0 for value in values]), sum([value < 0 for value in values])
        words = int(np.count_nonzero(codes & _ROLE < _MARK))
        return Sentiment(round(sum(values, 0.0), 9), *signs, words)

    def score_many(self, texts: Iterable[str | Sequence[str]]) -> Rows[Sentiment]:
        if isinstance(texts, str):
            raise InputTypeError("score_many takes a list of texts; for one text, use score")
        listed = from_strings(map(_as_text, strings_of(texts)))
        return self.score_documents(Collection.read(listed, _RULES))

    def score_documents(self, collection: Collection) -> Rows[Sentiment]:
        codes, size = self._codes_of(collection), len(collection.catalog)
        found = self._find(codes)
        rows = collection.starts[:-1].searchsorted(found.positions, "right") - 1
        columns = (
            np.bincount(rows, found.values, size).astype(float).round(9),
            np.bincount(rows[found.values > 0], minlength=size),
            np.bincount(rows[found.values < 0], minlength=size),
            _in_each_document(codes & _ROLE < _MARK, collection),
        )
        return Rows(map(Sentiment, *(column.tolist() for column in columns)))

    def find(self, collection: Collection, ignored: Array) -> Mentions:
        """The longest entry wins. `ignored` says for each id whether to pass over it."""
        codes = self._codes_of(collection)
        codes[ignored[collection.ids]] &= _ROLE
        return self._find(codes)

    def capitalised(self, collection: Collection) -> Array:
        """For each id, whether the lexicon itself spells it with a capital, as German nouns."""
        capitals: Array = self._capitals.find(collection.vocabulary) > 0
        return capitals

    def __repr__(self) -> str:
        return f"<Lexicon of {np.count_nonzero(self.valences):,} entries>"

    def _find(self, codes: Array) -> Mentions:
        positions, entries, factors = _scan(*self._trie, codes, *self._weights)
        return Mentions(positions, entries, self.valences[entries] * factors, factors < 0)

    def _codes_of(self, collection: Collection) -> Array:
        if collection.rules.tokenizer.name not in ("words", "whitespace", "sequences"):
            raise InputError("a lexicon needs text in words; read it with the words tokenizer")
        self._check_language(collection)
        keys, ids, _ = collection.folded
        codes: Array = np.array(list(map(self._code, keys)), np.int32)[ids][collection.ids]
        return codes

    def _code(self, token: str) -> int:
        """A folded token's id among the entries' tokens, and its role in the low bits."""
        if token.isalnum():
            return self._ids.get(token, 0) << _ROLE_BITS | self._roles.get(token, _PLAIN)
        if token in self._roles:
            role = self._roles[token]
        elif self._has_rules and token.endswith(english.NEGATIVE_ENDING):
            role = _NEGATION
        else:
            role = _PLAIN if token[0] not in ":;<" and any(map(str.isalnum, token)) else _MARK
        id = self._ids.get(token) or self._ids.get(token.removeprefix("#"), 0)
        return id << _ROLE_BITS | role

    def _other_language(self, tokens: Mapping[str, int]) -> str | None:
        if sum(tokens.values()) <= _LONGEST_MESSAGE:
            marks = [self._code(token) for token in tokens if not token[0].isalnum()]
            ids = [code >> _ROLE_BITS for code in marks]
            if (self._trie[2][ids] != MISSING).any():
                return None
        return self._test.other_language(tokens) if self._test else None

    def _refuse_if_foreign(self, tokens: Mapping[str, int]) -> None:
        if language := self._other_language(tokens):
            raise InputError(
                f"the text seems to be in {language}, but the lexicon is English; "
                f"give one for the text's language with {option('lexicon')}"
            )

    def _check_language(self, collection: Collection) -> None:
        """Refuse a corpus in another language, and name the documents of a mixed one."""
        if not self._test:
            return
        keys, ids = collection.folded.keys.tokens, collection.folded.ids
        is_english = np.array([key in self._test.english for key in keys])[ids]
        totals = np.bincount(ids, collection.frequencies, len(keys)).astype(int).tolist()
        words = collection.words_between(collection.starts)
        english = _in_each_document(is_english[collection.ids], collection)
        if english.sum() < ENGLISH_SHARE * words.sum():
            self._refuse_if_foreign(dict(zip(keys, totals, strict=True)))
        foreign = []
        for document in np.flatnonzero(english < ENGLISH_SHARE * words).tolist():
            own = ids[collection.ids[slice(*collection.starts[document : document + 2])]]
            distinct, counts = (one.tolist() for one in np.unique(own, return_counts=True))
            if self._other_language(
                dict(zip(map(keys.__getitem__, distinct), counts, strict=True))
            ):
                foreign.append(document)
        if foreign:
            warn(
                f"{len(foreign):,} of {len(words):,} texts, such as "
                f"{collection.catalog.name(foreign[0])}, do not seem to be in English, as the "
                "lexicon is; their scores mean nothing"
            )


def _as_text(text: str | Sequence[str]) -> str:
    """Tokens are split again, as the lexicon's own entries were."""
    is_list = isinstance(text, list | tuple)
    return " ".join(map(str, text)) if is_list else cast("str", text)


@lru_cache(1 << 16)
def _folded_tokens(chunk: str) -> tuple[str, ...]:
    return tuple(map(fold, _RULES.tokenizer.split(chunk)))


def _in_each_document(flags: Array, collection: Collection) -> Array:
    return np.diff(np.flatnonzero(flags).searchsorted(collection.starts))


def _entries(valences: Mapping[str, float]) -> dict[tuple[str, ...], tuple[str, float]]:
    """Each entry as it is shown, and its valence, by its folded tokens."""
    entries: dict[tuple[str, ...], tuple[str, float]] = {}
    left_out: list[str] = []
    for entry, valence in valences.items():
        if not isinstance(valence, Real) or not math.isfinite(valence):
            raise InputError(f"the valence of {entry!r} must be a number, not {valence!r}")
        tokens = tuple(map(fold, _RULES.tokenizer.split(str(entry))))
        if 1 <= len(tokens) <= MAX_ORDER:
            entries[tokens] = str(entry).lower(), float(valence)
        else:
            left_out.append(entry)
    if not entries:
        raise InputError("the lexicon has no words")
    if left_out:
        warn(
            f"left out {len(left_out):,} of the lexicon's entries, such as {left_out[0]!r:.40}: "
            f"each needs from 1 to {MAX_ORDER} tokens"
        )
    return entries


def _nouns(entries: Iterable[str]) -> list[str]:
    """Those with a capital, if others have none."""
    words = [word for word in map(str, entries) if word.isalpha()]
    return list(filter(str.istitle, words)) if any(map(str.islower, words)) else []


def _roles(negations: Iterable[str] | None, any_language: bool) -> dict[str, int]:
    roles = {MARKERS[BOS]: _END, MARKERS[EOS]: _END, "(": _OPENS}
    roles |= dict.fromkeys((")", ":)", ";)"), _CLOSES)
    if negations is not None:
        own = negations.split() if isinstance(negations, str) else items_of("negations", negations)
        return roles | dict.fromkeys(map(fold, own), _NEGATION)
    roles |= dict.fromkeys(
        english.NEGATIONS.split() + listed("negations") * any_language, _NEGATION
    )
    roles |= dict.fromkeys(english.DEGREES.split(), _DEGREE)
    return roles | {english.SUPERLATIVE: _NEVER, english.CONTRAST: _CONTRAST}


@kernel
def _scan(
    firsts: Array,
    words: Array,
    columns: Array,
    codes: Array,
    span: int,
    negated: float,
    conceded: float,
) -> tuple[Array, Array, Array]:
    """The position of each entry in a text, its number, and what its valence is multiplied by.

    The first three are `Features.breadth_first`. A negation that is itself an entry ("no") counts
    only as a negation, and the ";)" that closes a bracket is no emoticon.

        It is not good , it is kind of dull but fun
                  -0.19        0.25    0.25     1
    """
    positions, entries = np.empty(len(codes), np.int64), np.empty(len(codes), np.int64)
    factors = np.empty(len(codes), np.float64)
    count = at = undecided = 0  # The entries from `undecided` on may yet be followed by "but".
    reach, negation, bracketed = -1, _PLAIN, False
    while at < len(codes):
        node, role = codes[at] >> _ROLE_BITS, codes[at] & _ROLE
        entry, length = columns[node], 1
        for last in range(at + 1, len(codes)):
            word, low, high = codes[last] >> _ROLE_BITS, firsts[node], firsts[node + 1]
            while low < high:
                middle = low + high >> 1
                low, high = (middle + 1, high) if words[middle] < word else (low, middle)
            if low == firsts[node + 1] or words[low] != word:
                break
            node = low
            if columns[node] != MISSING:
                entry, length = columns[node], last + 1 - at
        if length > 1:
            role = _MARK if role >= _MARK else _PLAIN
        if role >= _CONTRAST or (role == _DEGREE and negation == _NEVER):
            reach = -1
        if role == _NEGATION or role == _NEVER:  # noqa: SIM109
            reach, negation = at + span, role
        elif entry != MISSING and not (role == _CLOSES and bracketed):
            positions[count], entries[count] = at, entry
            factors[count] = negated if at <= reach else 1.0
            count += 1
        if role == _CONTRAST:
            for earlier in range(undecided, count):
                factors[earlier] *= conceded
        if role == _CONTRAST or role == _END:  # noqa: SIM109
            undecided = count
        if role >= _OPENS:
            bracketed = role == _OPENS
        at += length
    return positions[:count], entries[:count], factors[:count]
