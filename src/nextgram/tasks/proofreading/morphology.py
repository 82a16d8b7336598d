"""Other forms of a word, by the endings and prefixes that are regular in a list of words."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import combinations

import numpy as np

from nextgram.arrays import Array
from nextgram.languages.english.spelling import HOMOPHONES, IRREGULAR_FORMS
from nextgram.tasks.proofreading.parameters import DERIVATIONS, INFLECTIONS, PREFIXES

_SHORTEST_STEM = 3
_LONGEST_AFFIX = 4
_STUDIED_WORDS = 12_000
_FEWEST_STEMS = 3


def find_affixes(words: list[str]) -> Array:
    """The bytes that `Morphology` takes, from words in order of frequency."""
    words = words[:_STUDIED_WORDS]
    return np.frombuffer(json.dumps([_ending_pairs(words), _prefixes(words)]).encode(), np.uint8)


class Morphology:
    def __init__(self, affixes: Array, numbers: Mapping[str, int], is_english: bool) -> None:
        """`numbers` has all the words that may be given, and they are given as those numbers."""
        self._numbers = numbers
        pairs, self._prefixes = json.loads(affixes.tobytes())
        self._inflections, self._derivations = _partners(pairs[:INFLECTIONS]), _partners(pairs)
        self._irregular = _partners(IRREGULAR_FORMS * is_english)
        self._homophones = _partners(HOMOPHONES * is_english)

    def inflections(self, word: str) -> list[int]:
        """For "make": "makes", "making" and "made"."""
        forms = [*self._irregular.get(word, ()), *_reended(word, self._inflections)]
        return [self._numbers[form] for form in forms if form in self._numbers and form != word]

    def homophones(self, word: str) -> list[int]:
        return [
            self._numbers[one] for one in self._homophones.get(word, ()) if one in self._numbers
        ]

    def is_coined(self, word: str) -> bool:
        """Whether this is two words in one, or a word with a regular prefix or ending."""
        words = self._numbers.keys()
        for at in range(2, len(word) - _SHORTEST_STEM + 1):
            head = word[:at]
            if word[at:] in words and (head in self._prefixes or (at > 2 and head in words)):
                return True
        return not words.isdisjoint(_reended(word, self._derivations))


def _cuts(word: str) -> list[tuple[str, str]]:
    first = max(len(word) - _LONGEST_AFFIX, _SHORTEST_STEM)
    return [(word[:at], word[at:]) for at in range(first, len(word) + 1)]


def _reended(word: str, partners: dict[str, list[str]]) -> list[str]:
    forms: list[str] = []
    for stem, ending in _cuts(word):
        if others := partners.get(ending):
            forms += [stem + other for other in others]
            if not ending:  # Stop, stopping.
                forms += [stem + stem[-1] + other for other in others if len(other) > 1]
            elif len(ending) > 1 and stem[-1] == stem[-2] and "" in others:
                forms.append(stem[:-1])
    return forms


def _ending_pairs(words: list[str]) -> list[list[str]]:
    """Such as "e" and "ing": those that the most stems take both of come first."""
    endings = defaultdict(list)
    for word in sorted(words):
        for stem, ending in _cuts(word):
            endings[stem].append(ending)
    stems = Counter(
        (one, other)
        for taken in endings.values()
        if 1 < len(taken) < 12
        for one, other in combinations(taken, 2)
        if one[:1] != other[:1]
    )
    return [list(pair) for pair, count in stems.most_common(DERIVATIONS) if count >= _FEWEST_STEMS]


def _prefixes(words: list[str]) -> list[str]:
    stems = {word for word in words if len(word) > _SHORTEST_STEM + 1}
    uses = Counter(
        word[:at] for word in words for at in range(2, _LONGEST_AFFIX + 1) if word[at:] in stems
    )
    return [prefix for prefix, count in uses.most_common(PREFIXES) if count >= _FEWEST_STEMS]


def _partners(families: list[list[str]]) -> dict[str, list[str]]:
    partners: dict[str, list[str]] = {}
    for family in families:
        for member in family:
            partners.setdefault(member, []).extend(other for other in family if other != member)
    return partners
