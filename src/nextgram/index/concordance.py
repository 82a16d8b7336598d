"""What the suffix array answers, as records: continuations, concordance lines and overlaps."""

from itertools import repeat
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.index.phrases import Matches, Phrases
from nextgram.index.places import Places
from nextgram.text.tokenizers import Token
from nextgram.text.vocabulary import BOS, EOS, MARKERS


class Continuation(NamedTuple):
    token: str
    count: int  # type: ignore[assignment]
    probability: float
    context: int
    """How many tokens before it were matched."""


class ConcordanceLine(NamedTuple):
    document: str
    line: int
    left: str
    match: str
    right: str


class Overlap(NamedTuple):
    """The stretch `text[start:end]`, how often the corpus has it, and the first place."""

    start: int
    end: int
    text: str
    tokens: int
    count: int  # type: ignore[assignment]
    document: str
    line: int


def continuations(phrases: Phrases, readings: list[Array], k: int | None) -> list[Continuation]:
    ids, counts = phrases.suffixes.followers(readings[0])
    for other in readings[1:]:
        more_ids, more_counts = phrases.suffixes.followers(other)
        ids, merged = np.unique(np.concatenate([ids, more_ids]), return_inverse=True)
        counts = np.bincount(merged, np.concatenate([counts, more_counts])).astype(np.int64)
    if not len(readings[0]) or readings[0][-1] == EOS:  # `<s>` only parts documents.
        ids, counts = ids[ids != BOS], counts[ids != BOS]
    order = (-counts).argsort(kind="stable")[:k]
    best = counts[order]
    tokens = map(phrases.collection.vocabulary.tokens.__getitem__, ids[order].tolist())
    rows = zip(tokens, best.tolist(), (best / counts.sum()).tolist(), repeat(len(readings[0])))
    return list(map(tuple.__new__, repeat(Continuation), rows))


def concordance(
    places: Places, found: list[Matches], k: int | None, width: int
) -> list[ConcordanceLine]:
    runs = sorted((at, length) for positions, length in found for at in positions[:k].tolist())
    spans = (places.span(*run) for run in runs[:k])
    return [ConcordanceLine(*places.where(span[0]), *places.around(*span, width)) for span in spans]


def overlaps(phrases: Phrases, places: Places, text: str, shortest: int) -> list[Overlap]:
    tokens = [
        token
        for sentence in phrases.collection.rules.locate(text)
        for token in (*sentence, Token(MARKERS[EOS], 0, 0))
    ]
    ids = phrases.ids([token.text for token in tokens])
    found: list[Overlap] = []
    for start, stop in phrases.suffixes.shared_stretches(ids, shortest).tolist():
        start, stop = start + int(ids[start] == EOS), stop - int(ids[stop - 1] == EOS)
        size = int(np.count_nonzero(ids[start:stop] != EOS))
        positions = phrases.suffixes.positions(ids[start:stop]) if size >= shortest else ()
        if len(positions):
            first, last = tokens[start].start, tokens[stop - 1].end
            where = places.where(places.span(int(np.min(positions)))[0])
            found.append(Overlap(first, last, text[first:last], size, len(positions), *where))
    return found
