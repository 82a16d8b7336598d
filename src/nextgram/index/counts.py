"""The top n-grams of a corpus, by frequency or as collocations."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypedDict, Unpack

import numpy as np

from nextgram.arrays import Array
from nextgram.charts import BLUE, WIDTH, Drawable, Spec, field
from nextgram.errors import InputError, InputTypeError, one_of, option, require, whole_number
from nextgram.files import PathLike
from nextgram.index.arguments import ReadOptions, read_collection
from nextgram.index.association import MEASURES
from nextgram.index.collection import Collection
from nextgram.text.encoded import renumber
from nextgram.text.traits import JOINS
from nextgram.text.vocabulary import Vocabulary
from nextgram.trie.chunked import MAX_ORDER
from nextgram.trie.count import count_ids
from nextgram.trie.search import MISSING
from nextgram.trie.trie import Trie

RANKS = {"frequency": "Count", "pmi": "PMI, in bits", "likelihood": "Log-likelihood ratio"}
_PMI_MIN_COUNT = 5  # Without a floor, the best PMI goes to pairs of words that were seen once.
_MOST_BARS = 50


class NgramCount(NamedTuple):
    ngram: str
    n: int
    count: int  # type: ignore[assignment]
    score: float
    """What it was ranked by. For frequency, its share of all n-grams of its length."""


class NgramCounts(list[NgramCount], Drawable):
    rank = "frequency"

    def _drawing(self) -> Spec:
        measure = "count" if self.rank == "frequency" else "score"
        rows = [row._asdict() | {"ngram": visible(row.ngram)} for row in self[:_MOST_BARS]]
        return {
            "title": "The most frequent n-grams" if measure == "count" else "Collocations",
            "data": {"values": rows},
            "width": WIDTH - 200,
            "height": {"step": 20},
            "mark": {"type": "bar", "color": BLUE, "tooltip": {"content": "data"}},
            "encoding": {
                "x": field(
                    measure, title=RANKS[self.rank], axis={"tickCount": 6, "tickMinStep": 1}
                ),
                "y": field(
                    "ngram",
                    "nominal",
                    sort=None,
                    title=None,
                    axis={"labelLimit": 320, "ticks": False, "labelPadding": 6},
                ),
            },
        }


def visible(ngram: str) -> str:
    """A character n-gram with the spaces at its ends shown."""
    core = ngram.strip(" ")
    return ("␣" * (len(ngram) - len(ngram.lstrip(" "))) + core).ljust(len(ngram), "␣")


class TopOptions(TypedDict, total=False):
    rank: str
    stop_words: str | Iterable[str] | None
    punctuation: bool
    ignore_case: bool
    min_count: int | None
    max_count: int | None
    min_documents: int
    max_share: float


class CountOptions(TopOptions, ReadOptions, total=False):
    pass


def count_ngrams(
    *sources: PathLike,
    n: int | tuple[int, int] = 2,
    k: int | None = 20,
    **options: Unpack[CountOptions],
) -> NgramCounts:
    """The top `k` n-grams of files or of `text=`. None reaches across a sentence end.

    n: a length, or the shortest and the longest. k: None gives all.
    rank: "frequency", or as collocations by "pmi" or "likelihood".
    stop_words: a language code such as "en", or words. N-grams that hold one are dropped.
    punctuation: True keeps n-grams that hold punctuation. ignore_case: count in lower case.
    min_count, max_count: limits on how often an n-gram occurs.
    min_documents, max_share: the fewest documents, and the largest share of them, that have it.
    The other options are those of `Index.build`.
    """
    reading: Any = dict(options)
    own = {name: reading.pop(name) for name in TopOptions.__annotations__ if name in reading}
    query = TopQuery.of(n, k, own)
    return query.run(read_collection(sources, reading), options.get("threads"))


@dataclass(frozen=True)
class TopQuery:
    shortest: int
    longest: int
    k: int | None
    rank: str = "frequency"
    stop_words: str | Iterable[str] | None = None
    punctuation: bool = False
    ignore_case: bool = False
    min_count: int | None = None
    max_count: int | None = None
    min_documents: int = 1
    max_share: float = 1.0

    @classmethod
    def of(cls, n: int | tuple[int, int], k: int | None, options: Any) -> "TopQuery":
        unknown = options.keys() - {one.name for one in fields(cls)}
        if unknown:
            raise InputTypeError(f"there is no option {min(unknown)!r}")
        shortest, longest = n if isinstance(n, tuple | list) and len(n) == 2 else (n, n)
        shortest = whole_number("n", shortest, 1, MAX_ORDER)
        return cls(shortest, whole_number("n", longest, shortest, MAX_ORDER), k, **options)

    def __post_init__(self) -> None:
        one_of("rank", self.rank, tuple(RANKS))
        for name in ("k", "min_count", "max_count", "min_documents"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), 1)
        if not isinstance(self.max_share, int | float) or not 0 < self.max_share <= 1:
            raise InputError(
                f"{option('max_share')} must be above 0 and at most 1, not {self.max_share!r}"
            )
        if self.rank != "frequency" and self.shortest < 2:
            raise InputError(f"{self.rank} ranks n-grams of two tokens or more; raise n")

    def run(self, collection: Collection, threads: int | None = None) -> NgramCounts:
        vocabulary, ids = collection.vocabulary, collection.ids
        allowed = self._allowed(collection)
        if self.ignore_case:
            vocabulary, lowered = collection.lowered
            ids, allowed = renumber(ids, lowered), np.bincount(lowered, allowed) > 0
        trie = count_ids(ids, len(vocabulary), self.longest, threads)
        by_document = self.min_documents > 1 or self.max_share < 1
        located = trie.locate(ids) if by_document else None
        found: list[tuple[float, list[int], int, float]] = []
        for depth in range(self.shortest - 1, self.longest):
            nodes = self._candidates(trie, depth, allowed)
            if located is not None:
                spread = _documents_with(located[depth], collection.starts, len(trie.words[depth]))
                most = self.max_share * len(collection.catalog)
                nodes = nodes[(spread[nodes] >= self.min_documents) & (spread[nodes] <= most)]
            found += self._best(trie, depth, nodes)
        found.sort()
        spell = speller(collection, vocabulary)
        rows = NgramCounts(
            NgramCount(spell(ids), len(ids), count, score)
            for _, ids, count, score in found[: self.k]
        )
        rows.rank = self.rank
        return rows

    def _allowed(self, collection: Collection) -> Array:
        """For each id, whether an n-gram may hold it."""
        allowed = (
            np.ones(len(collection.vocabulary), bool)
            if self.punctuation
            else collection.is_word.copy()
        )
        allowed[collection.vocabulary.id(" ")] = True
        if self.stop_words is not None:
            fold, (lowered, lowered_ids) = collection.rules.tokenizer.fold, collection.lowered
            listed = [fold(word).lower() for word in stop_word_list(self.stop_words)]
            allowed &= ~np.isin(lowered_ids, [id for id in lowered.ids(listed) if id])
        return allowed

    def _candidates(self, trie: Trie, depth: int, allowed: Array) -> Array:
        counts = trie.counts[depth]
        fits = counts >= (self.min_count or (_PMI_MIN_COUNT if self.rank == "pmi" else 1))
        if self.max_count:
            fits &= counts <= self.max_count
        if not allowed.all():
            clean = allowed
            for level in range(1, depth + 1):
                clean = trie.from_parents(level, clean) & allowed.take(trie.words[level])
            fits &= clean
        return np.flatnonzero(fits)

    def _best(
        self, trie: Trie, depth: int, nodes: Array
    ) -> Iterable[tuple[float, list[int], int, float]]:
        """Rows that sort best first; equal ones by when their tokens first appear."""
        counts, by_count = trie.counts[depth], self.rank == "frequency"
        keys = counts.take(nodes) if by_count else MEASURES[self.rank](trie, depth, nodes)
        best = top_indexes(keys, self.k)
        keys, nodes = keys[best], nodes[best]
        scores = keys / max(int(counts.sum()), 1) if by_count else keys
        columns = -keys, trie.spell(depth, nodes), counts[nodes], scores
        return zip(*(column.tolist() for column in columns), strict=True)


def top_indexes(scores: Array, k: int | None) -> Array:
    """Where the `k` highest scores are, highest first; the earlier of equal ones first."""
    if k is None or k >= len(scores):
        return np.argsort(-scores, kind="stable")
    # Not `np.partition`: among so many equal counts it takes ten times as long.
    among = np.flatnonzero(scores >= np.sort(scores)[-k])
    best: Array = among[np.argsort(-scores[among], kind="stable")[:k]]
    return best


def stop_word_list(stop_words: str | Iterable[str]) -> list[str]:
    """The words themselves, or those of the languages named, as in "en" or "en,fr"."""
    if not isinstance(stop_words, str):
        return [str(word) for word in stop_words]
    lists = require("stopwordsiso", "dropping stop words")
    codes = stop_words.lower().replace(",", " ").split()
    if not codes or not all(map(lists.has_lang, codes)):
        known = " ".join(sorted(lists.langs()))
        raise InputError(f"there are no stop words for {stop_words!r}; the languages are {known}")
    return list(lists.stopwords(codes))


def speller(collection: Collection, vocabulary: Vocabulary) -> Callable[[list[int]], str]:
    """Tokens stand apart, except characters and the tokens of unspaced scripts."""
    joins = (collection.rules.tokenizer.traits(vocabulary) & JOINS == JOINS).tolist()

    def spell(ids: list[int]) -> str:
        gaps = ["", *("" if joins[a] and joins[b] else " " for a, b in itertools.pairwise(ids))]
        return "".join(gap + vocabulary[id] for gap, id in zip(gaps, ids, strict=True))

    return spell


def _documents_with(nodes: Array, starts: Array, size: int) -> Array:
    """For each node, in how many documents it occurs."""
    documents = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    pairs = np.sort((documents << 32 | nodes)[nodes != MISSING])
    return np.bincount(pairs[np.diff(pairs, prepend=-1) > 0] & 0xFFFFFFFF, minlength=size)
