"""Ranking documents or passages for a query by BM25, over its words and its runs of words."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array, Span
from nextgram.errors import InputError
from nextgram.index.collection import POSITION
from nextgram.index.counts import top_indexes
from nextgram.index.phrases import WILDCARD, Phrase, Phrases
from nextgram.index.places import Places, whole_words
from nextgram.index.variants import CLITIC, ELISION
from nextgram.jit import kernel
from nextgram.results import Rows
from nextgram.runtime.cancellation import checkpoint
from nextgram.text.casefold import fold

K1, B = 1.2, 0.75
LONGEST_TERM = 3
PHRASE_WEIGHT = 0.5  # A phrase's words have scored already.
PASSAGE_TOKENS = 80
MAX_QUERY_TOKENS = 256
_SNIPPET_TOKENS = 30
_SNIPPET_MARGIN = 60


class _Hit(NamedTuple):
    document: str
    line: int
    score: float
    snippet: str
    matches: list[tuple[int, int]]


class Hit(_Hit):
    """As a tuple: `document`, `line`, `score`, `snippet`, and the snippet's `matches`."""

    span: Span = (0, 0)
    """For `Index.passage`."""


class Hits(Rows[Hit]):
    total = 0
    """How many passages or documents have any word of the query."""


class _Term(NamedTuple):
    positions: Array
    length: int
    weight: float


class BM25:
    def __init__(self, phrases: Phrases, places: Places) -> None:
        self._phrases, self._places, self._collection = phrases, places, phrases.collection

    def search(self, query: Phrase, k: int, by: str, n: int) -> Hits:
        bounds, lengths = self._passages if by == "passage" else self._documents
        units = np.count_nonzero(lengths)
        scores, terms = np.zeros(len(lengths)), []
        for positions, length in self._terms(query, n):
            checkpoint()
            holders, counts = _count_by_unit(positions, bounds)
            idf = np.log(1 + (units - len(holders) + 0.5) / (len(holders) + 0.5))
            weight = float(idf) * (PHRASE_WEIGHT if length > 1 else 1)
            damping = K1 * (1 - B + B * lengths[holders] * units / lengths.sum())
            scores[holders] += weight * counts * (K1 + 1) / (counts + damping)
            terms.append(_Term(positions, length, weight))
        matched = np.flatnonzero(scores)
        best = matched[top_indexes(scores[matched], k)].tolist()
        hits = (self._hit(terms, bounds[unit : unit + 2], float(scores[unit])) for unit in best)
        return Hits.of(hits, total=len(matched))

    def _terms(self, query: Phrase, n: int) -> Iterator[tuple[Array, int]]:
        """The positions and the length of each distinct word or run of words that occurs."""
        phrases, is_word = self._phrases, self._collection.is_word
        tokens = list(map(fold, phrases.patterns(query, wildcards=True)[-1]))
        if not 0 < len(tokens) <= MAX_QUERY_TOKENS:
            raise InputError(f"a query must have from 1 to {MAX_QUERY_TOKENS} tokens")
        # A lone `*` would match every passage alike.
        choices = {
            token: phrases.choices(token, True, token != WILDCARD, ELISION | CLITIC)
            for token in set(tokens)
        }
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
        snippet = self._places.around(spans[0][0], spans[-1][1], _SNIPPET_MARGIN + 1)
        text, matches = whole_words(snippet[0][::-1], _SNIPPET_MARGIN)[::-1], []
        for (start, stop), previous in zip(spans, [None, *spans], strict=False):
            if previous:
                text += " ".join(f"x{self._collection.decode(previous[1], start)}x".split())[1:-1]
            word = self._collection.decode(start, stop)
            matches.append((len(text), len(text) + len(word)))
            text += word
        text += whole_words(snippet[2], _SNIPPET_MARGIN)
        hit = Hit(*self._places.where(spans[0][0]), score, text, matches)
        hit.span = spans[0][0], spans[-1][1]
        return hit

    @cached_property
    def _documents(self) -> tuple[Array, Array]:
        return self._collection.starts, self._collection.words_between(self._collection.starts)

    @cached_property
    def _passages(self) -> tuple[Array, Array]:
        bounds = _cut_passages(self._collection.sentences[POSITION].copy(), self._collection.starts)
        return bounds, self._collection.words_between(bounds)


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
