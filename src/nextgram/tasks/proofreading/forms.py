"""Other forms of a word, by the endings and prefixes that are regular in the model's words."""

from collections import Counter, defaultdict
from itertools import combinations

from nextgram.backoff.lexicon import ModelLexicon
from nextgram.tasks.proofreading.english import HOMOPHONES, IRREGULAR_FORMS, groups

_SHORTEST_STEM = 3
_LONGEST_AFFIX = 4
_STUDIED_WORDS = 12_000
_INFLECTIONS = 24  # The commonest pairs of endings are taken for grammar,
_DERIVATIONS = 120  # and these for ways to coin a word.
_PREFIXES = 12
_FEWEST_STEMS = 3


class Forms:
    def __init__(self, lexicon: ModelLexicon) -> None:
        self._entries = lexicon.entries
        words = [lexicon.words[entry] for entry in lexicon.spelled[:_STUDIED_WORDS].tolist()]
        pairs = _ending_pairs(words)
        self._inflections = _partners(pairs[:_INFLECTIONS])
        self._derivations = _partners(pairs[:_DERIVATIONS])
        self._prefixes = _prefixes(words)
        self._irregular = _partners(groups(IRREGULAR_FORMS) * lexicon.is_english)
        self._homophones = _partners(groups(HOMOPHONES) * lexicon.is_english)

    def inflections(self, word: str) -> list[int]:
        """For "make": the entries of "makes", "making" and "made"."""
        return self._known([*self._irregular.get(word, ()), *_reended(word, self._inflections)])

    def homophones(self, word: str) -> list[int]:
        return self._known(self._homophones.get(word, []))

    def is_coined(self, word: str) -> bool:
        """Whether a regular prefix or ending makes this of a known word."""
        bare = (word.removeprefix(prefix) for prefix in self._prefixes if word.startswith(prefix))
        stems = [stem for stem in bare if len(stem) > _SHORTEST_STEM]
        return not self._entries.keys().isdisjoint(stems + _reended(word, self._derivations))

    def _known(self, words: list[str]) -> list[int]:
        return list(dict.fromkeys(filter(None, map(self._entries.get, words))))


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
    return [list(pair) for pair, count in stems.most_common(_DERIVATIONS) if count >= _FEWEST_STEMS]


def _prefixes(words: list[str]) -> list[str]:
    stems = {word for word in words if len(word) > _SHORTEST_STEM + 1}
    uses = Counter(
        word[:at] for word in words for at in range(2, _LONGEST_AFFIX + 1) if word[at:] in stems
    )
    return [prefix for prefix, count in uses.most_common(_PREFIXES) if count >= _FEWEST_STEMS]


def _partners(families: list[list[str]]) -> dict[str, list[str]]:
    partners: dict[str, list[str]] = {}
    for family in families:
        for member in family:
            partners.setdefault(member, []).extend(other for other in family if other != member)
    return partners
