"""From CMU's model of American speech to one of written English.

That model is in small letters, and has no punctuation and no `<unk>`. Here each word gets its usual
letter case, and the chance of a pause, which it calls `</s>`, is shared among the marks.
"""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.contents import Contents
from nextgram.backoff.frequencies import with_counts
from nextgram.backoff.normalize import renormalize, unlog
from nextgram.formats.binary.sphinx import read_sphinx
from nextgram.languages.english.hunspell import hunspell_words
from nextgram.languages.english.names import USUALLY_CAPITALISED, USUALLY_SMALL
from nextgram.text.rules import TextRules
from nextgram.text.vocabulary import BOS, EOS, MARKERS, UNK, Vocabulary
from nextgram.trie.packed import PackedTrie
from nextgram.trie.trie import Trie

CREDIT = (
    "Carnegie Mellon University's US English model, from pocketsphinx (BSD licence); "
    "letter case from Kevin Atkinson's SCOWL word lists, from spylls"
)

# Fitted by benchmarks/quality/english.py.
PAUSES = {"</s>": 0.04, ",": 0.45, ".": 0.44, "?": 0.05, "!": 0.03}
"""How a pause is written."""
OTHER_MARKS = {
    '"': 0.0199,
    "(": 0.0042,
    ")": 0.0042,
    ":": 0.0062,
    "-": 0.0047,
    ";": 0.002,
    "--": 0.0017,
}
"""Each one's share of all tokens."""
NAME_THRESHOLDS = (0.6, 0.0)
"""How much more like a name's than a common word's a word's neighbours must be, if the dictionary
has it in both cases, and if it has it in neither."""

_RARE_MARKS = dict.fromkeys([*"'[]{}/&*%$#@+=<>|~£€", "..."], 1e-4)
_AFTER_A_STOP = {"</s>": 0.94, '"': 0.04, ")": 0.01}
_LIKE_A_START = 0.7  # After a comma; the rest goes by the words' frequencies.
_UNKNOWN_LOG10 = -7.5  # As likely as one rare word.
_CLITIC = re.compile(r"(?:'(?:s|m|d|ll|ve|re)?)$")

Rows = tuple[Array, Array]
"""N-grams of one length, as a row of ids each, and their log probabilities."""


def build_english(source: Path) -> Contents:
    spoken = read_sphinx(np.fromfile(source, np.uint8), None, [])
    trie = spoken.trie.unpacked()
    vocabulary, trie = punctuate(LetterCase(spoken.vocabulary.tokens, trie).spellings(), trie)
    rules = TextRules("words", False, "auto", vocabulary.to_bytes())
    origin = replace(spoken.origin, documents={"sentences": 1}, credit=CREDIT)
    return Contents(rules, vocabulary, PackedTrie.of(trie), origin)


class LetterCase:
    """The dictionary settles "London" and "the"; for "john" and "mark", their neighbours do."""

    def __init__(self, words: list[str], trie: Trie) -> None:
        small, capitalised = _dictionary()
        stems = [_CLITIC.sub("", word) for word in words]
        pairs = list(zip(words, stems, strict=True))
        self._small = words
        self._capitalised = [
            capitalised.get(stem, stem.capitalize()) + word[len(stem) :] for word, stem in pairs
        ]
        self._is_small = np.array([word in small or stem in small for word, stem in pairs])
        self._is_capital = np.array([stem in capitalised for stem in stems])
        names, others = set(USUALLY_CAPITALISED.split()), {*USUALLY_SMALL.split(), *MARKERS}
        for id, stem in enumerate(stems):
            if stem == "i" or stem[1:2] == "." or stem in names:
                self._is_small[id], self._is_capital[id] = False, True
            elif stem in others:
                self._is_small[id], self._is_capital[id] = True, False
        likeness = _name_likeness(
            trie, self._is_capital & ~self._is_small, self._is_small & ~self._is_capital
        )
        of_stems = np.array(Vocabulary.of(words).ids(stems))
        self._likeness = np.where(of_stems, likeness[of_stems], likeness)

    def spellings(self, thresholds: tuple[float, float] = NAME_THRESHOLDS) -> list[str]:
        looks_so = self._likeness > np.where(self._is_small, *thresholds)
        is_name = np.where(self._is_small == self._is_capital, looks_so, self._is_capital)
        return [
            pair[name]
            for *pair, name in zip(self._small, self._capitalised, is_name.tolist(), strict=True)
        ]


def _dictionary() -> tuple[set[str], dict[str, str]]:
    """Hunspell's words with their affixes: those in small letters, and the others by theirs."""
    forms = [form for form, _ in hunspell_words()]
    small = {form for form in forms if form.islower()}
    others = {form: form[1:].islower() or len(form) == 1 for form in forms if form not in small}
    capitalised = {form.lower(): form for form, is_title in others.items() if is_title}
    acronyms = {form.lower(): form for form, is_title in others.items() if not is_title}
    # "Al" goes before "AL", and "hi" before "HI".
    return small, {key: form for key, form in acronyms.items() if key not in small} | capitalised


def _name_likeness(trie: Trie, is_name: Array, is_common: Array) -> Array:
    """For each word, the mean log ratio of its neighbours' chances beside names and other words."""
    size = trie.sizes[0]
    weights = np.sqrt(
        with_counts(
            Trie(trie.starts[:2], trie.words[:2], [], trie.log10s[:2], trie.backoffs[:2])
        ).counts[1]
    )
    pairs = trie.parents(1), trie.words[1]
    sums, totals = np.zeros(size), np.full(size, 1e-9)
    for own, other in (pairs, pairs[::-1]):
        uses = np.bincount(own, weights, size)
        shares = weights / np.sqrt(uses[own])  # So that a few common words do not speak for all.
        names, common = (
            np.bincount(other, shares * one[own], size) for one in (is_name, is_common)
        )
        prior = 0.1 * (names + common) / (names + common).sum() + 1e-6
        ratios = np.log((names / names.sum() + prior) / (common / common.sum() + prior))
        sums += np.bincount(own, weights * ratios[other], size)
        totals += uses
    likeness: Array = sums / totals
    return likeness


def punctuate(words: list[str], spoken: Trie) -> tuple[Vocabulary, Trie]:
    """A trigram model with marks. Each n-gram that ended in `</s>` becomes one for each pause."""
    tokens = [*words, *list(PAUSES)[1:], *OTHER_MARKS, *_RARE_MARKS]
    id_of = {token: id for id, token in enumerate(tokens)}
    chances = np.append(unlog(spoken.log10s[0]), np.zeros(len(tokens) - len(words)))
    marks = {mark: share * chances[EOS] for mark, share in PAUSES.items()}
    for mark, chance in (marks | OTHER_MARKS | _RARE_MARKS).items():
        chances[id_of[mark]] = chance
    chances[UNK] = 10**_UNKNOWN_LOG10
    chances /= chances.sum()

    levels: list[list[Rows]] = []
    for depth in (1, 2):
        ngrams, log10s = spoken.spell(depth, np.arange(spoken.sizes[depth])), spoken.log10s[depth]
        ends, starts = ngrams[:, -1] == EOS, ngrams[:, 0] == BOS
        rows = [(ngrams[~ends], log10s[~ends])]
        for mark, share in PAUSES.items():
            rows.append((_with(ngrams[ends], -1, id_of[mark]), log10s[ends] + np.log10(share)))
        # After a comma, words go on much as a sentence begins.
        clauses, likely = (
            _with(ngrams[starts & ~ends], 0, id_of[","]),
            unlog(log10s[starts & ~ends]),
        )
        if depth == 1:
            likely = _LIKE_A_START * likely + (1 - _LIKE_A_START) * chances[clauses[:, 1]]
        levels.append([*rows, (clauses, np.log10(likely))])
    for stop in ".?!":
        ngrams = np.array([[id_of[stop], id_of[after]] for after in _AFTER_A_STOP], np.int32)
        levels[0].append((ngrams, np.log10(list(_AFTER_A_STOP.values()))))

    order = np.append(
        range(len(MARKERS)), len(MARKERS) + np.argsort(-chances[len(MARKERS) :], kind="stable")
    )
    with np.errstate(divide="ignore"):
        trie = _trie_of(np.log10(chances[order]), levels, np.argsort(order).astype(np.int32))
    return Vocabulary.of(tokens).select(order), trie


def _with(ngrams: Array, column: int, id: int) -> Array:
    changed = ngrams.copy()
    changed[:, column] = id
    return changed


def _trie_of(unigrams: Array, levels: list[list[Rows]], new_ids: Array) -> Trie:
    """With the back-off weights that make each context sum to 1."""
    trie, log10s = Trie.of_unigrams(len(unigrams)), [unigrams.astype(np.float32)]
    for rows in levels:
        ngrams = new_ids[np.concatenate([ngrams for ngrams, _ in rows])]
        trie, (nodes,) = trie.extended([(trie.find(ngrams[:, :-1]), ngrams[:, -1])])
        log10s.append(np.empty(trie.sizes[-1], np.float32))
        log10s[-1][nodes] = np.concatenate([values for _, values in rows])
    backoffs = [np.zeros(size, np.float32) for size in (1, *trie.sizes[:-1])]
    trie = replace(trie, log10s=log10s, backoffs=backoffs)
    renormalize(trie, trie.suffix_links)
    return trie
