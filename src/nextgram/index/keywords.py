"""Keywords: the n-grams that one corpus uses more than another, by log-likelihood."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.charts import Drawable, Spec, bar_chart, field
from nextgram.errors import InputError
from nextgram.index.association import log_likelihood
from nextgram.index.collection import Collection
from nextgram.index.counts import NgramFilter, row_limit, speller, top_indexes, visible
from nextgram.results import Rows
from nextgram.text.encoded import renumber
from nextgram.text.vocabulary import BOS, EOS
from nextgram.trie.search import MISSING

_UNSEEN = 0.5  # The count that stands for none in a ratio, as in Hardie's Log Ratio.


class Keyword(NamedTuple):
    ngram: str
    n: int
    count: int  # type: ignore[assignment]
    reference_count: int
    score: float
    """Dunning's G²: how sure the difference is. Above 10.83, p < 0.001."""
    log_ratio: float
    """How large it is: log2 of the ratio of the two relative frequencies."""


class Keywords(Rows[Keyword], Drawable):
    total = 0
    """How many rows `k=None` gives."""

    def _drawing(self) -> Spec:
        rows = [row._asdict() | {"ngram": visible(row.ngram)} for row in self]
        chart = bar_chart("Keywords", rows, "ngram", "score", "Log-likelihood")
        shades = {"range": ["#b9d3ee", "#173f70"], "zero": True}
        chart["encoding"]["color"] = field("log_ratio", title="Log ratio", scale=shades)
        return chart


def keywords(
    own: Collection, reference: Collection, wanted: NgramFilter, k: int | None
) -> Keywords:
    ours, theirs = own.rules.tokenizer, reference.rules.tokenizer
    if ours.name != theirs.name:
        raise InputError(
            f"the corpus has {ours.name} tokens and the reference {theirs.name}; read both alike"
        )
    if ours.lowercase != theirs.lowercase:
        wanted = replace(wanted, ignore_case=True)
    k, total = row_limit(k), 0
    vocabulary, trie = wanted.counted(own)
    new_ids = own.ids_of(reference.vocabulary)
    if wanted.ignore_case:
        new_ids = own.folded.keys.find(reference.folded.keys)[reference.folded.ids]
        new_ids[1:][new_ids[1:] == 0] = MISSING
    located = trie.locate(renumber(reference.ids, new_ids)) if trie.order > 1 else None
    found: list[Any] = []
    for depth, nodes in wanted.candidates(own, trie):
        size, other_size = (_ngram_total(one, wanted, depth + 1) for one in (own, reference))
        if not other_size:
            raise InputError(f"the reference has no runs of {depth + 1} words to compare with")
        counts = trie.counts[depth][nodes].astype(np.int64)
        seen = (new_ids, reference.frequencies) if located is None else (located[depth], None)
        tally = np.bincount(seen[0] - MISSING, seen[1], trie.sizes[depth] - MISSING)
        others = tally[nodes - MISSING].astype(np.int64)
        more = np.flatnonzero(counts * other_size > others * size)
        nodes, counts, others = nodes[more], counts[more], others[more]
        scores = log_likelihood(counts, size, counts + others, size + other_size)
        ratios = np.log2(counts * other_size / (np.maximum(others, _UNSEEN) * size))
        best, total = top_indexes(scores, k), total + len(nodes)
        columns = (
            trie.spell(depth, nodes[best]),
            *(one[best] for one in (counts, others, scores, ratios)),
        )
        found += zip(*(column.tolist() for column in columns), strict=True)
    found.sort(key=lambda row: -row[3])
    spell = speller(own, vocabulary)
    return Keywords.of(
        (Keyword(spell(ids), len(ids), *rest) for ids, *rest in found[:k]), total=total
    )


def _ngram_total(collection: Collection, wanted: NgramFilter, n: int) -> int:
    """How many n-grams it has, those with stop words too."""
    shown = wanted.shown(collection)
    shown[[BOS, EOS]] = False
    if n == 1:
        return int(collection.frequencies[shown].sum())
    fits: Array = shown.take(collection.ids)
    for _ in range(n - 1):
        fits = fits[1:] & fits[:-1]
    return int(np.count_nonzero(fits))
