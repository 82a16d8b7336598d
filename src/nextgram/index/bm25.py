"""Ranking documents or passages for a query by BM25, over its words and its runs of words."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError
from nextgram.index.collection import POSITION
from nextgram.index.counts import top_indexes
from nextgram.index.phrases import Phrases
from nextgram.index.places import Places
from nextgram.jit import kernel

K1, B = 1.2, 0.75
LONGEST_TERM = 3
PHRASE_WEIGHT = 0.5  # A phrase's words have scored already.
PASSAGE_TOKENS = 80
MAX_QUERY_TOKENS = 256
_SNIPPET_TOKENS = 30
_SNIPPET_MARGIN = 60


class Hit(NamedTuple):
    document: str
    line: int
    score: float
    snippet: str
    matches: list[tuple[int, int]]
    """The characters of `snippet` that matched."""


class _Term(NamedTuple):
    positions: Array
    length: int
    weight: float


class Searcher:
    def __init__(self, phrases: Phrases, places: Places) -> None:
        self._phrases, self._places, self._collection = phrases, places, phrases.collection

    def search(self, query: str, k: int, by: str, n: int) -> list[Hit]:
        bounds, lengths = self._passages if by == "passage" else self._documents
        units = np.count_nonzero(lengths)
        scores, terms = np.zeros(len(lengths)), []
        for positions, length in self._terms(query, n):
            holders, counts = _count_by_unit(positions, bounds)
            rarity = np.log(1 + (units - len(holders) + 0.5) / (len(holders) + 0.5))
            weight = float(rarity) * (PHRASE_WEIGHT if length > 1 else 1)
            damping = K1 * (1 - B + B * lengths[holders] * units / lengths.sum())
            scores[holders] += weight * counts * (K1 + 1) / (counts + damping)
            terms.append(_Term(positions, length, weight))
        matched = np.flatnonzero(scores)
        best = matched[top_indexes(scores[matched], k)].tolist()
        return [self._hit(terms, bounds[unit : unit + 2], float(scores[unit])) for unit in best]

    def _terms(self, query: str, n: int) -> Iterator[tuple[Array, int]]:
        """The positions and the length of each distinct word or run of words that occurs."""
        phrases, is_word = self._phrases, self._collection.is_word
        tokens = [token.lower() for token in phrases.readings(query)[-1]]
        if not 0 < len(tokens) <= MAX_QUERY_TOKENS:
            raise InputError(f"a query must have from 1 to {MAX_QUERY_TOKENS} tokens")
        choices = {token: phrases.choices(token, ignore_case=True) for token in tokens}
        for length in range(1, min(n, len(tokens)) + 1):
            for run in dict.fromkeys(zip(*(tokens[i:] for i in range(length)), strict=False)):
                if all(is_word[choices[token]].any() for token in run):
                    yield phrases.positions([choices[token] for token in run]), length

    def _hit(self, terms: list[_Term], unit: Array, score: float) -> Hit:
        """The snippet is the stretch in which the query's weight is densest."""
        unit = unit.astype(np.int32)
        inside = [
            term._replace(positions=term.positions[slice(*term.positions.searchsorted(unit))])
            for term in terms
        ]
        starts = np.sort(np.concatenate([term.positions for term in inside]))
        weights = sum(
            weight * (own.searchsorted(starts + _SNIPPET_TOKENS) > own.searchsorted(starts))
            for own, _, weight in inside
        )
        first = int(starts[np.argmax(weights)])
        shown = starts[(starts >= first) & (starts < first + _SNIPPET_TOKENS)]
        spans = [self._places.span(position) for position in dict.fromkeys(shown.tolist())]
        snippet = self._places.around(spans[0][0], spans[-1][1], _SNIPPET_MARGIN)
        text, matches = _whole_words(snippet[0], at_start=True), []
        for (start, stop), previous in zip(spans, [None, *spans], strict=False):
            if previous:
                text += " ".join(f"x{self._collection.decode(previous[1], start)}x".split())[1:-1]
            word = self._collection.decode(start, stop)
            matches.append((len(text), len(text) + len(word)))
            text += word
        text += _whole_words(snippet[2], at_start=False)
        return Hit(*self._places.where(spans[0][0]), score, text, matches)

    @cached_property
    def _documents(self) -> tuple[Array, Array]:
        return self._collection.starts, self._collection.words_between(self._collection.starts)

    @cached_property
    def _passages(self) -> tuple[Array, Array]:
        bounds = _cut_passages(self._collection.sentences[POSITION].copy(), self._collection.starts)
        return bounds, self._collection.words_between(bounds)


def _whole_words(margin: str, at_start: bool) -> str:
    """A margin that was cut to size, without the word that the cut went through."""
    if len(margin) < _SNIPPET_MARGIN:
        return margin
    if at_start:
        return "…" + (margin.partition(" ")[2] or margin)
    return (margin.rpartition(" ")[0] or margin) + "…"


@kernel
def _cut_passages(sentences: Array, documents: Array) -> Array:
    """Whole sentences of one document, until they have `PASSAGE_TOKENS`."""
    bounds = np.empty(len(sentences) + len(documents), np.int64)
    count = sentence = 0
    for document in range(len(documents) - 1):
        bounds[count], stop = documents[document], documents[document + 1]
        while sentence < len(sentences) and sentences[sentence] < stop:
            at = sentences[sentence]
            if at - bounds[count] >= PASSAGE_TOKENS and stop - at >= PASSAGE_TOKENS // 2:
                count += 1
                bounds[count] = at
            sentence += 1
        count += 1
    bounds[count] = documents[-1]
    return bounds[: count + 1]


@kernel
def _count_by_unit(positions: Array, bounds: Array) -> tuple[Array, Array]:
    """The units that hold any of these rising positions, and how many each holds."""
    units, counts = np.empty(len(positions), np.int64), np.zeros(len(positions), np.int64)
    last, unit = -1, 0
    for position in positions:
        while unit + 2 < len(bounds) and bounds[unit + 1] <= position:
            unit += 1
        last += last < 0 or units[last] != unit
        units[last] = unit
        counts[last] += 1
    return units[: last + 1], counts[: last + 1]
