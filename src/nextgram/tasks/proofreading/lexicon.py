"""The model's tokens without regard to letter case, and how often they and their n-grams occur."""

from typing import NamedTuple

import numpy as np
import regex

from nextgram.arrays import Array
from nextgram.model.model import Model
from nextgram.tasks.proofreading.english import MARK_WORDS
from nextgram.text.characters import UNSPACED_RANGES

LONGEST_WORD = 40
DAMPING = 0.75  # The power to which a bigram's count is raised.
_SETTLING_STEPS = 4
_MARKED = regex.compile(r"\p{L}[\p{L}\p{M}']*")
_UNSPACED = regex.compile("[" + "".join(f"{chr(a)}-{chr(b)}" for a, b in UNSPACED_RANGES) + "]")
_ATTACHED = regex.compile(r"(?<=\0)\p{P}++(?=\p{L})|(?<=\p{L})\p{P}++(?=\0|$)")


def is_spelled(token: str) -> bool:
    """Whether a token is a word of letters, in a script that puts spaces between words."""
    if len(token) > LONGEST_WORD:
        return False
    if token.isascii() and "'" not in token:
        return token.isalpha()
    return bool(_MARKED.fullmatch(token)) and not _UNSPACED.match(token)


class Ngrams(NamedTuple):
    """A level of the model's trie, unpacked."""

    starts: Array
    ids: Array
    counts: Array


class Lexicon:
    """An *entry* is a token in small letters: the markers, then from the most frequent down."""

    def __init__(self, model: Model) -> None:
        self.levels = _first_levels(model)
        tokens, counts = model.vocabulary.tokens, self.levels[0].counts
        if model.rules.tokenizer.name != "words":
            bare = _ATTACHED.sub("", "\0".join(tokens).replace("’", "'"))
            tokens = bare.split("\0")
        small = "\0".join(tokens).lower().split("\0")
        seen: dict[str, int] = {}
        groups = np.array([seen.setdefault(word, len(seen)) for word in small])
        totals = np.bincount(groups, counts)
        order = np.concatenate([np.arange(3), 3 + np.argsort(-totals[3:], kind="stable")])
        self.entry_of = np.argsort(order).astype(np.int32)[groups]
        """For each id of the model."""
        self.counts = totals[order]
        bigrams = self.levels[1]
        spread = np.bincount(self.entry_of[bigrams.ids], bigrams.counts**DAMPING, len(order))
        spread = np.maximum(spread, self.counts**DAMPING)
        self.log10s = np.log10(spread / spread.sum())
        """The chance of each entry in new text, where this corpus's stock phrases are rarer."""

        rarest_first = np.argsort(counts, kind="stable")
        self.ids = np.zeros(len(order), np.int32)
        """For each entry, the id of its usual spelling."""
        self.ids[self.entry_of[rarest_first]] = rarest_first
        is_small = np.array(list(map(str.__eq__, tokens, small)))
        capitalised = rarest_first[~is_small[rarest_first]]
        self.opening_ids = self.ids.copy()
        """The same, at the start of a sentence."""
        self.opening_ids[self.entry_of[capitalised]] = capitalised
        small_share = np.bincount(self.entry_of, counts * is_small) / self.counts
        self.is_name = small_share < 0.05
        """Whether it has a capital wherever it stands."""

        self.words = [small[id] for id in self.ids.tolist()]
        self.entries = dict(zip(self.words[3:], range(3, len(order)), strict=True))
        self.spelled = [entry for entry, word in enumerate(self.words) if is_spelled(word)]
        """The entries that can be suggested."""
        self.is_english = len(MARK_WORDS.intersection(self.words[:100])) >= 5
        self._tokens = tokens

    def __len__(self) -> int:
        return len(self.words)

    def spelling(self, entry: int) -> str:
        """As it is written within a sentence: "London", but "the"."""
        is_name = self.is_name[entry] and self.counts[entry] > 2
        return self._tokens[self.ids[entry]] if is_name else self.words[entry]


def _first_levels(model: Model) -> list[Ngrams]:
    """Unigrams, bigrams and trigrams; a level that the model lacks is empty."""
    levels: list[Ngrams] = []
    for columns in model._contents.trie.columns[:3]:
        starts, ids = columns["starts"].integers(), columns["words"].integers()
        if model._contents.trie.has_counts:
            counts = columns["counts"].integers().astype(np.float32)
        else:
            counts = 10 ** columns["log10s"].reals()
        levels.append(Ngrams(starts, ids, counts))
    if not model._contents.trie.has_counts:
        levels = _with_likely_counts(levels)
    levels[0] = levels[0]._replace(counts=np.maximum(levels[0].counts, 0.5))
    while len(levels) < 3:
        starts = np.zeros(len(levels[-1].ids) + 1, np.int64)
        levels.append(Ngrams(starts, np.zeros(0, np.int64), np.zeros(0, np.float32)))
    return levels


def _with_likely_counts(levels: list[Ngrams]) -> list[Ngrams]:
    """Counts from probabilities, given that at least a quarter of all n-grams occur just once."""
    shares = [levels[0].counts]
    if len(levels) > 1 and len(levels[1].ids):
        # Smoothed unigrams are not frequencies, but a few steps along the bigrams settle on them.
        starts, ids, chances = levels[1]
        for _ in range(_SETTLING_STEPS):
            shares[0][1] = shares[0][2]  # Each end of a sentence leads to a start.
            reached = np.bincount(ids, np.repeat(shares[0], np.diff(starts)) * chances, len(starts))
            shares = [reached[:-1] + max(1 - reached.sum(), 0.01) * levels[0].counts]
        shares[0][1] = shares[0][2]
    for starts, _, chances in levels[1:]:
        shares.append(np.repeat(shares[-1], np.diff(starts)) * chances)
    counted = []
    for level, share in zip(levels, shares, strict=True):
        once = np.quantile(share[share > 0], 0.25) if share.any() else 1
        counted.append(level._replace(counts=np.maximum(share / once, 1).astype(np.float32)))
    return counted
