"""What a message is about: its names, and then its rare words, unless they are only small talk.

Rarity and capitals work in any language. For English there are lists of words as well.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import log10
from string import ascii_lowercase

import numpy as np
import regex

from nextgram.arrays import Array
from nextgram.backoff.lookup import score_tokens, score_words
from nextgram.languages.english import chat as english
from nextgram.model.model import Model
from nextgram.text.casefold import bare, is_spelled, key_of
from nextgram.text.traits import WORD
from nextgram.text.unicode import normalize
from nextgram.text.vocabulary import BOS, EOS, UNK, Vocabulary

_RAREST = 4.0  # No word counts as rarer than 1 in 10 to this power.
_COMMONPLACE = log10(1 / 150)
_GRAMMAR_WORDS = 120  # Where there is no list of them, so many of the commonest are taken to be.
_LONGEST_PHRASE = 4
_BOUND = 1.3  # A word joins a phrase if the word before makes it 10 to this power times likelier.
_LONGEST_MESSAGE = 200  # Tokens; a long message is judged by its end.
_SHORTEST_NAME, _SHORTEST_WORD = 5, 6  # In which a slip is looked for.
_LIGATURES = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d"})


@dataclass(frozen=True)
class Topic:
    tokens: tuple[str, ...]
    ids: tuple[int, ...]
    """`UNK` stands for a word that was learned in the conversation, or that is not known at all."""
    weight: float
    """Above 0 for a real subject."""
    is_name: bool
    pointed: bool
    """The message points at it: "the goose", "about geese"."""

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(map(key_of, self.tokens))

    def words(self) -> list["Topic"]:
        """The words of a phrase, each as a topic of its own."""
        pairs = zip(self.tokens, self.ids, strict=True)
        return [replace(self, tokens=(token,), ids=(id,)) for token, id in pairs]


class TopicFinder:
    def __init__(self, model: Model) -> None:
        self._model, self._lexicon, self._forms = model, model.lexicon, model.lexicon.forms

    def find(self, typed: list[str], learned: Container[str]) -> tuple[list[Topic], list[Topic]]:
        """What there is something to say about, the best first; and the words that are unknown."""
        typed = typed[-_LONGEST_MESSAGE:]
        capitals = _capitals(typed)
        tokens = [self._known_form(*pair, learned) for pair in zip(typed, capitals, strict=True)]
        ids = self._lexicon.likeliest_forms(tokens, [UNK])
        log10s, lengths = score_tokens(self._model.lookup, np.array(ids, np.int32))
        topics: list[Topic] = []
        unknown, last = [], -2
        for at, topic in self._words(tokens, ids, capitals):
            id = ids[at]
            if not id and topic.keys[0] not in learned:
                unknown += [topic] * (topic.keys[0] not in english.SMALL_TALK)
                continue
            bound = id and lengths[at] > 1 and log10s[at] - self._log_share(id) > _BOUND
            if bound and last == at - 1 and len(topics[-1].ids) < _LONGEST_PHRASE:
                topic = _joined(topics.pop(), topic)
            topics.append(topic)
            last = at
        topics.sort(key=lambda topic: (topic.weight > 0 and topic.is_name, topic.weight))
        return list({topic.keys: topic for topic in topics[::-1]}.values()), unknown

    def _words(
        self, tokens: list[str], ids: list[int], capitals: list[bool]
    ) -> Iterator[tuple[int, Topic]]:
        """Each word that could be a topic, with its place."""
        keys, pointed = [*map(key_of, tokens), ""], False
        for at, (key, id) in enumerate(zip(keys, ids, strict=False)):
            before = keys[at - 1]
            is_word = self._lexicon.length_traits[id] & WORD if id else any(map(str.isalnum, key))
            if key in english.GRAMMAR or not is_word:
                links = key in english.LINKS and before in english.SMALL_TALK
                pointed = key in english.POINTERS or links or (pointed and key in english.ARTICLES)
                continue
            log_share = self._log_share(id) if id else -_RAREST
            is_name = self._is_name(self._forms.entry_of[id]) or capitals[at]
            is_name |= not id and (
                english.asks_who(keys[:at]) or keys[:2] in ([key, "?"], [key, ""])
            )
            weight = min(-log_share, _RAREST) + 1.5 * (
                1 if is_name or not id else self._nounness(id)
            )
            weight += 2.0 * pointed + 1.0 * (before == "the") + 0.3 * (before in english.ARTICLES)
            weight += 0.3 * at / len(tokens)
            # In a small text every word is frequent, so only the very first can be commonplace.
            frequent = log_share > _COMMONPLACE or (
                id < _GRAMMAR_WORDS and not self._lexicon.is_english
            )
            commonplace = frequent and 0 < 40 * id < len(self._model.vocabulary)
            if key in english.SMALL_TALK or (commonplace and not is_name):
                weight = weight - 2.5 if pointed or before == "the" else weight / 10 - 1
                is_name = False
            token = self._model.vocabulary[id] if id else bare(tokens[at])
            yield (
                at,
                Topic(
                    (token,),
                    (id,),
                    weight,
                    is_name,
                    pointed or bool(id and before in english.ARTICLES),
                ),
            )
            pointed = pointed and key in english.SMALL_TALK

    def _known_form(self, token: str, is_capital: bool, learned: Container[str]) -> str:
        """The token without its 's; or if that is unknown, a known word that is nearly the same."""
        key, entry = key_of(token), self._forms.entry
        if key in english.GRAMMAR or key in english.SMALL_TALK:
            return token
        if key.endswith(english.POSSESSIVE) and (entry(key[:-2]) or not entry(key)):
            token, key = bare(token)[:-2] or token, key[:-2]
        if entry(key) or key in learned or not is_spelled(key):
            return token
        plain = _unaccented(key)
        found = entry(plain) or self._accented.get(plain)
        kin = (entry(one) for one in english.other_numbers(key) if len(one) > 2)
        kin = (one for one in kin if not is_capital or self._is_name(one))
        found = found or next(filter(None, kin), 0) or self._one_slip_from(plain, is_capital)
        return self._model.vocabulary[self._forms.firsts[found]] if found else token

    def _one_slip_from(self, key: str, is_capital: bool) -> int:
        """The commonest such entry with the same first letter. "Harry" does not mean "hurry"."""
        if len(key) < _SHORTEST_NAME:
            return 0
        mended = set()
        for at in range(1, len(key) + 1):
            head, rest = key[:at], key[at:]
            mended |= {head + rest[1:], head + rest[1:2] + rest[:1] + rest[2:]}
            mended |= {
                head + c + tail for c in {*ascii_lowercase, *key} for tail in (rest, rest[1:])
            }
        entries = set(self._forms.words.find(Vocabulary.of(mended)).tolist())
        entries |= {self._accented.get(one, 0) for one in mended}
        any_word = not is_capital and len(key) >= _SHORTEST_WORD
        return min((one for one in entries if one and (any_word or self._is_name(one))), default=0)

    @cached_property
    def _accented(self) -> dict[str, int]:
        """The entries that have accents or ligatures, by their spellings without."""

        def build() -> dict[str, Array]:
            words = self._forms.words.tokens
            entries = [i for i, word in enumerate(words) if not word.isascii() and is_spelled(word)]
            plain = Vocabulary.of(_unaccented(words[entry]) for entry in entries).to_bytes()
            return {"plain": np.frombuffer(plain, np.uint8), "entries": np.array(entries, np.int32)}

        kept = self._lexicon.kept("unaccented", build)
        plain = kept["plain"].tobytes().decode().split("\0")[:-1]
        return dict(zip(plain[::-1], kept["entries"][::-1].tolist(), strict=True))

    def _is_name(self, entry: int) -> bool:
        """Nearly always with a capital, and not only because it begins sentences."""
        if not entry or not self._lexicon.is_name[entry]:
            return False
        id, model = self._forms.firsts[[entry]], self._model
        if model.order == 1 or not model.boundaries:
            return True
        first = 10 ** score_words(model.lookup, np.array([BOS], np.int32), id)[0]
        return bool(
            self._lexicon.frequencies[id[0]] > 1.5 * first * self._lexicon.frequencies[EOS]
            or self._lexicon.counts[entry] > 9
        )

    def _nounness(self, id: int) -> float:
        """From 0 to 1, by how often the word comes right after an article in the training text."""
        model, frequencies, word = self._model, self._lexicon.frequencies, np.array([id], np.int32)
        after_article = sum(
            frequencies[article]
            * 10 ** score_words(model.lookup, np.array([article], np.int32), word)[0]
            for article in filter(None, model.vocabulary.ids(english.NOUN_MARKERS))
        )
        return float(min(4 * after_article / (frequencies[id] + 1e-12), 1))

    def _log_share(self, id: int) -> float:
        return log10(self._lexicon.frequencies[self._forms.ids(self._forms.key(id))].sum() + 1e-12)


def _capitals(tokens: list[str]) -> list[bool]:
    """Which tokens have a capital that a sentence's start, or a title's style, does not explain."""
    has_small = sum(token[:1].islower() for token in tokens) > 0 or len(tokens) <= 3
    before = ["."] * (len(tokens) > 2) + [""] * (len(tokens) <= 2) + tokens
    return [
        has_small
        and bare(token)[:1].isupper()
        and not token.isupper()
        and previous[-1:] not in tuple('.?!¿¡"')
        for previous, token in zip(before, tokens, strict=False)
    ]


def _joined(first: Topic, second: Topic) -> Topic:
    weight = max(first.weight, second.weight) + 0.5 * (min(first.weight, second.weight) > 0)
    kind = first.is_name or second.is_name, first.pointed or second.pointed
    return Topic(first.tokens + second.tokens, first.ids + second.ids, weight, *kind)


def _unaccented(key: str) -> str:
    return regex.sub(r"[\u0300-\u036f]", "", normalize("NFKD", key)).translate(_LIGATURES)
