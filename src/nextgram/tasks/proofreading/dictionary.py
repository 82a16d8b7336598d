"""What is known of a language's words apart from any model: whether they exist, and how common.

Hunspell (through spylls) lists standard English, simplemma lists the words of many languages more
broadly, and wordfreq has the frequency of all that people write, jargon and misspellings too.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.metadata import version

import numpy as np

from nextgram import model_cache
from nextgram.arrays import Array
from nextgram.languages.english.hunspell import hunspell_words
from nextgram.languages.english.spelling import american_spellings
from nextgram.text.casefold import fold
from nextgram.text.vocabulary import MARKERS, Vocabulary

UNLISTED, NAME, BROAD, STANDARD = range(4)
"""A word's *listing*. A `NAME` is listed only with a capital, and a `BROAD` word only by the
broad English dictionary, which also has dialect and a few misspellings."""
UNSEEN = -8.3
"""The log10 frequency of a word that wordfreq lacks; its lists end at -8."""
ENGLISH = "en"
LANGUAGES = """
    en ar bg ca cs da de el es fa fi fr he hi hu id is it lt lv mk ms nb nl pl pt ro ru sk sl sv tr
    uk
""".split()  # noqa: SIM905
"""Those that both simplemma and wordfreq have."""

_PACKAGES = "spylls", "simplemma", "wordfreq"
_COMMON = -5.0  # A word this frequent in another language is a sign of it,
_BORROWED = 0.5  # unless it is more frequent here by this much.
_SUGGESTED = {STANDARD: -6.7, NAME: -5.5}  # The rarest that are suggested if a model lacks them.
_TELLING_SHARE = 0.7


class Dictionary:
    """Each array has an item for each of `words`. Item 0 stands for any other word."""

    def __init__(self, language: str | None, arrays: Mapping[str, Array]) -> None:
        self.language, self.edition = language, _edition()
        self.words = Vocabulary.from_bytes(arrays["words"].tobytes())
        self.words.slots = arrays["slots"].copy()
        self.listings, self.log10s = arrays["listings"], arrays["log10s"]
        self.languages = arrays["languages"]
        """A bit for each other language in which the word is common."""
        self._suggestions, self._offensive = arrays["suggestions"], arrays["offensive"]

    def suggestions(self) -> list[str]:
        """The common words that are standard, with their capitals."""
        return self._suggestions.tobytes().decode().split()

    def offensive(self) -> set[str]:
        """Words that are never suggested."""
        return set(self._offensive.tobytes().decode().split())


def dictionary_for(commonest: Sequence[str]) -> Dictionary:
    """That of the language which has these words, or else an empty one."""
    english = _dictionary(ENGLISH)
    ids = english.words.ids(commonest)
    votes = (english.languages[ids, None] >> np.arange(len(LANGUAGES)) & 1).sum(axis=0)
    votes[0] = np.count_nonzero((english.listings[ids] > UNLISTED) & (english.log10s[ids] > -6.5))
    is_told = votes.max() > _TELLING_SHARE * len(ids)
    return _dictionary(LANGUAGES[votes.argmax()] if is_told else None)


@cache
def _dictionary(language: str | None) -> Dictionary:
    if language is None:
        return Dictionary(None, _as_arrays({}, {}, {}))
    return Dictionary(language, model_cache.kept(_edition(), language, lambda: _compile(language)))


@cache
def _edition() -> str:
    return "-".join(map(version, _PACKAGES))


def _compile(language: str) -> dict[str, Array]:
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    log10s = dict(_frequencies(language, "best"))
    languages: dict[str, int] = {}
    for bit, other in enumerate(LANGUAGES):
        for word, log10 in _frequencies(other, "small") if other != language else ():
            if log10 < _COMMON:
                break
            if log10 + _BORROWED > log10s.get(word, UNSEEN):
                languages[word] = languages.get(word, 0) | 1 << bit
    broad = list(DefaultDictionaryFactory(cache_max_size=0).get_dictionary(language))
    if language != ENGLISH:
        return _as_arrays(dict.fromkeys(map(fold, broad), STANDARD), log10s, languages)

    hunspell = dict(hunspell_words())
    spellings = sorted(hunspell, key=str.isupper, reverse=True)
    listings = dict.fromkeys(map(fold, broad + spellings), NAME)
    listings |= dict.fromkeys(filter(str.islower, broad), BROAD)
    standard = set(filter(str.islower, spellings))
    for word in log10s.keys() - standard:
        is_attested = word in listings or log10s[word] > _SUGGESTED[STANDARD]
        if is_attested and not standard.isdisjoint(american_spellings(word)):
            spellings.append(word)
    usual = {fold(word): word for word in sorted(spellings, key=str.islower)}
    listings |= {key: STANDARD for key, word in usual.items() if word.islower() or key[:2] == "i'"}
    listings["i"], usual["i"] = STANDARD, "I"
    suggestions = [
        word
        for key, word in usual.items()
        if log10s.get(key, UNSEEN) > _SUGGESTED[STANDARD if listings[key] == STANDARD else NAME]
        and (not word.isupper() or word == "I")
    ]
    return _as_arrays(listings, log10s, languages, suggestions, filter(hunspell.get, hunspell))


def _frequencies(language: str, size: str) -> Iterator[tuple[str, float]]:
    """From the commonest word down. wordfreq's own look-ups would keep each list in memory."""
    import wordfreq

    lists = wordfreq.read_cBpack(wordfreq.available_languages(size)[language])
    return ((word, -rank / 100) for rank, words in enumerate(lists) for word in words)


def _as_arrays(
    listings: dict[str, int],
    log10s: dict[str, float],
    languages: dict[str, int],
    suggestions: Iterable[str] = (),
    offensive: Iterable[str] = (),
) -> dict[str, Array]:
    words = list(dict.fromkeys([*MARKERS, *log10s, *listings, *languages]))
    vocabulary = Vocabulary.of(words)
    return {
        "words": np.frombuffer(vocabulary.to_bytes(), np.uint8),
        "slots": vocabulary.slots,
        "listings": np.array([listings.get(word, UNLISTED) for word in words], np.uint8),
        "log10s": np.array([log10s.get(word, UNSEEN) for word in words], np.float32),
        "languages": np.array([languages.get(word, 0) for word in words], np.int64),
        "suggestions": np.frombuffer(" ".join(suggestions).encode(), np.uint8),
        "offensive": np.frombuffer(" ".join(offensive).encode(), np.uint8),
    }
