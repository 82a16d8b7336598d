"""The top n-grams of a corpus, by frequency or as collocations."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict, Unpack, get_args

import numpy as np

from nextgram.arguments import with_keywords
from nextgram.arrays import Array
from nextgram.charts import Drawable, Spec, bar_chart
from nextgram.errors import InputError, flag, one_of, real_number, whole_number, words_of
from nextgram.files import PathLike
from nextgram.index.association import ngram_likelihood, ngram_pmi
from nextgram.index.collection import Collection
from nextgram.index.options import CorpusOptions, read_collection
from nextgram.languages.profiles import stop_words_of
from nextgram.results import Rows
from nextgram.text.casefold import fold
from nextgram.text.encoded import renumber
from nextgram.text.traits import JOINS
from nextgram.text.vocabulary import BOS, EOS, Vocabulary
from nextgram.trie.chunked import MAX_ORDER
from nextgram.trie.count import count_ids
from nextgram.trie.search import MISSING
from nextgram.trie.trie import Trie

Rank: TypeAlias = Literal["frequency", "pmi", "likelihood"]
StopWords: TypeAlias = str | Iterable[str] | None
Lengths: TypeAlias = int | tuple[int, int]
MEASURE_TITLES = {"pmi": "PMI, in bits", "likelihood": "Log-likelihood", "logdice": "logDice"}
PMI_MIN_COUNT = 5  # Without a floor, the best PMI goes to pairs of words that were seen once.


class NgramCount(NamedTuple):
    ngram: str
    n: int
    count: int  # type: ignore[assignment]
    score: float
    """What it was ranked by. For frequency, its share of all n-grams of its length."""


class NgramCounts(Rows[NgramCount], Drawable):
    rank: Rank = "frequency"
    total = 0
    """How many rows `k=None` gives."""

    def _drawing(self) -> Spec:
        rows = [row._asdict() | {"ngram": visible(row.ngram)} for row in self]
        if self.rank == "frequency":
            return bar_chart("The most frequent n-grams", rows, "ngram", "count", "Count")
        return bar_chart("Collocations", rows, "ngram", "score", MEASURE_TITLES[self.rank])


def visible(ngram: str) -> str:
    """A character n-gram with the spaces at its ends shown."""
    core = ngram.strip(" ")
    return ("␣" * (len(ngram) - len(ngram.lstrip(" "))) + core).ljust(len(ngram), "␣")


class FilterOptions(TypedDict, total=False):
    stop_words: StopWords
    punctuation: bool
    ignore_case: bool
    min_count: int | None
    max_count: int | None
    min_documents: int
    max_share: float


@dataclass(frozen=True)
class NgramFilter:
    """Which n-grams of a corpus are candidates for a list."""

    n: Lengths
    _: KW_ONLY
    stop_words: StopWords = None
    punctuation: bool = False
    ignore_case: bool = False
    min_count: int | None = None
    max_count: int | None = None
    min_documents: int = 1
    max_share: float = 1.0

    def __post_init__(self) -> None:
        for name in ("min_count", "max_count", "min_documents"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), 1)
        real_number("max_share", self.max_share, 0, 1, above=True)
        flag("punctuation", self.punctuation)
        flag("ignore_case", self.ignore_case)
        self.depths()

    def depths(self) -> range:
        pair: Any = (
            self.n if isinstance(self.n, tuple | list) and len(self.n) == 2 else [self.n] * 2
        )
        shortest = whole_number("n", pair[0], 1, MAX_ORDER)
        return range(shortest - 1, whole_number("n", pair[1], shortest, MAX_ORDER))

    def counted(
        self, collection: Collection, threads: int | None = None
    ) -> tuple[Vocabulary, Trie]:
        vocabulary, order = collection.spelled(self.ignore_case), self.depths().stop
        if order > 1:
            return vocabulary, count_ids(self.ids(collection), len(vocabulary), order, threads)
        counts = collection.frequencies.astype(np.int64)
        counts[[BOS, EOS]] = 0
        if self.ignore_case:
            counts = np.bincount(collection.folded.ids, counts).astype(np.int64)
        return vocabulary, replace(Trie.of_unigrams(len(vocabulary)), counts=[counts])

    def ids(self, collection: Collection) -> Array:
        return (
            renumber(collection.ids, collection.folded.ids) if self.ignore_case else collection.ids
        )

    def shown(self, collection: Collection) -> Array:
        """For each id of the collection, whether it is a word, or punctuation that is wanted."""
        shown: Array = collection.is_word | self.punctuation
        shown[collection.vocabulary.id(" ")] = True
        return shown

    def allowed(self, collection: Collection) -> Array:
        """For each id that is counted, whether an n-gram may hold it."""
        allowed, words = self.shown(collection), self.stop_words
        if words is not None:
            words = stop_words_of(words) if isinstance(words, str) else words
            words = map(str, words_of("stop_words", words))
            keys = Vocabulary.of(fold(collection.rules.tokenizer.fold(word)) for word in words)
            listed = collection.folded.keys.find(keys)
            allowed &= ~np.isin(collection.folded.ids, listed[listed > 0])
        return np.bincount(collection.folded.ids, allowed) > 0 if self.ignore_case else allowed

    def candidates(
        self, collection: Collection, trie: Trie, min_count: int = 1
    ) -> Iterator[tuple[int, Array]]:
        """The nodes of each depth. `min_count` applies unless the filter has its own."""
        clean = allowed = self.allowed(collection)
        by_document = self.min_documents > 1 or self.max_share < 1
        located = trie.locate(self.ids(collection)) if by_document else None
        for depth, counts in enumerate(trie.counts):
            if depth:
                clean = trie.from_parents(depth, clean) & allowed.take(trie.words[depth])
            if depth not in self.depths():
                continue
            fits = clean & (counts >= (self.min_count or min_count))
            if self.max_count:
                fits &= counts <= self.max_count
            if located is not None:
                spread = _documents_with(located[depth], collection.starts, len(counts))
                most = self.max_share * len(collection.catalog)
                fits &= (spread >= self.min_documents) & (spread <= most)
            yield depth, np.flatnonzero(fits)


@with_keywords(read_collection)
def count_ngrams(
    *sources: PathLike,
    n: Lengths = 2,
    k: int | None = 20,
    rank: Rank = "frequency",
    stop_words: StopWords = None,
    punctuation: bool = False,
    ignore_case: bool = False,
    min_count: int | None = None,
    max_count: int | None = None,
    min_documents: int = 1,
    max_share: float = 1.0,
    **options: Unpack[CorpusOptions],
) -> NgramCounts:
    """The top `k` n-grams of files or of `text=`. None reaches across a sentence end.

    n: a length, or the shortest and the longest. k: None gives all.
    rank: by frequency, or as collocations.
    stop_words: a language code such as "en", or words. N-grams that hold one are dropped.
    punctuation: True keeps n-grams that hold punctuation. ignore_case: count in lower case.
    min_count, max_count: limits on how often an n-gram occurs.
    min_documents, max_share: the fewest documents, and the largest share of them, that have it.
    The other options are those of `Index.build`.
    """
    given = locals()
    wanted = NgramFilter(n, **{name: given[name] for name in FilterOptions.__annotations__})
    return top_ngrams(read_collection(sources, **options), wanted, k, rank, options.get("threads"))


def top_ngrams(
    collection: Collection,
    wanted: NgramFilter,
    k: int | None,
    rank: Rank,
    threads: int | None = None,
) -> NgramCounts:
    """Equal ones are in the order in which their tokens first appear."""
    one_of("rank", rank, get_args(Rank))
    if rank != "frequency" and 0 in wanted.depths():
        raise InputError(f"{rank} ranks n-grams of two tokens or more; raise n")
    k, total = row_limit(k), 0
    vocabulary, trie = wanted.counted(collection, threads)
    found: list[tuple[float, list[int], int, float]] = []
    for depth, nodes in wanted.candidates(collection, trie, PMI_MIN_COUNT if rank == "pmi" else 1):
        counts, measure = trie.counts[depth], ngram_pmi if rank == "pmi" else ngram_likelihood
        keys = counts.take(nodes) if rank == "frequency" else measure(trie, depth, nodes)
        best, total = top_indexes(keys, k), total + len(nodes)
        keys, nodes = keys[best], nodes[best]
        scores = keys / max(int(counts.sum()), 1) if rank == "frequency" else keys
        columns = -keys, trie.spell(depth, nodes), counts[nodes], scores
        found += zip(*(column.tolist() for column in columns), strict=True)
    spell = speller(collection, vocabulary)
    rows = (NgramCount(spell(ids), len(ids), *rest) for _, ids, *rest in sorted(found)[:k])  # type: ignore[arg-type]
    return NgramCounts.of(rows, rank=rank, total=total)


def row_limit(k: int | None) -> int | None:
    return None if k is None else whole_number("k", k, 1)


def top_indexes(scores: Array, k: int | None) -> Array:
    """Where the `k` highest scores are, highest first; the earlier of equal ones first."""
    if k is None or k >= len(scores):
        return np.argsort(-scores, kind="stable")
    # Not `np.partition`: among so many equal counts it takes ten times as long.
    among = np.flatnonzero(scores >= np.sort(scores)[-k])
    best: Array = among[np.argsort(-scores[among], kind="stable")[:k]]
    return best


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
