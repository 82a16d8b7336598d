"""`Index`: what users hold. It checks arguments; the modules that it calls do the work."""

from collections.abc import Iterable, Sequence
from typing import Unpack

import numpy as np

from nextgram import storage
from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError, one_of, whole_number
from nextgram.files import PathLike
from nextgram.index import concordance as queries
from nextgram.index.arguments import KIND, ReadOptions, read_collection
from nextgram.index.bm25 import LONGEST_TERM, Hit, Searcher
from nextgram.index.collection import Collection
from nextgram.index.concordance import ConcordanceLine, Continuation, Overlap
from nextgram.index.counts import NgramCounts, TopOptions, TopQuery
from nextgram.index.phrases import Phrase, Phrases
from nextgram.index.places import Places
from nextgram.index.sections import Division
from nextgram.index.suffix_array import SuffixArray
from nextgram.index.trends import Trends, trends


class Index:
    """A corpus in which any phrase can be found at once, from `Index.build` or `Index.load`.

    It never changes, so threads may share it. A phrase is a string or a list of tokens.
    """

    def __init__(self, collection: Collection, suffixes: SuffixArray) -> None:
        self.collection, self.suffixes = collection, suffixes
        self.vocabulary = collection.vocabulary
        self._phrases, self._places = Phrases(collection, suffixes), Places(collection)
        self._searcher = Searcher(self._phrases, self._places)

    @classmethod
    def build(cls, *sources: PathLike, **options: Unpack[ReadOptions]) -> "Index":
        """Index files, folders, globs or URLs; `text=`; `sequences=`; or ready `documents=`.

        tokenizer, split, lowercase, encoding, column, keep_licence, threads, progress: as `train`.
        """
        return cls.of(read_collection(sources, options))

    @classmethod
    def of(cls, collection: Collection) -> "Index":
        return cls(collection, SuffixArray.of(collection.ids, len(collection.vocabulary)))

    # Phrases

    def count(self, phrase: Phrase) -> int:
        """How often exactly these tokens occur."""
        return self._phrases.count(phrase)

    def count_many(self, phrases: Iterable[str]) -> Array:
        """`count` for each string, far faster than in a loop."""
        if isinstance(phrases, str):
            raise InputTypeError("count_many takes a list of phrases; for one phrase, use count")
        return self._phrases.count_many(list(phrases))

    def continuations(self, phrase: Phrase, k: int | None = None) -> list[Continuation]:
        """The tokens that follow a phrase, most frequent first. `</s>` is a sentence's end."""
        readings = [self._phrases.ids(tokens) for tokens in self._phrases.readings(phrase)]
        return queries.continuations(self._phrases, readings, _limit(k))

    def predict(self, prompt: Phrase, k: int | None = 5) -> list[Continuation]:
        """The continuations of the longest ending of the prompt that occurs: an infini-gram."""
        ids = self._phrases.ids(self._phrases.readings(prompt)[0])
        ending = ids[len(ids) - self.suffixes.longest_ending(ids) :]
        return queries.continuations(self._phrases, [ending], _limit(k))

    def concordance(
        self,
        phrase: Phrase,
        k: int | None = None,
        *,
        width: int = 40,
        ignore_case: bool = False,
        wildcards: bool = True,
    ) -> list[ConcordanceLine]:
        """The first `k` occurrences as written, with `width` characters on either side.

        `*` stands for any word, or within a word for any letters.
        """
        found = self._phrases.find(phrase, ignore_case, wildcards)
        return queries.concordance(self._places, found, _limit(k), whole_number("width", width, 0))

    def occurrences(self, phrase: Phrase, *, ignore_case: bool = False) -> int:
        """How many lines the whole `concordance` has."""
        return sum(len(one.positions) for one in self._phrases.find(phrase, ignore_case, True))

    def overlaps(self, text: str, min_tokens: int = 6) -> list[Overlap]:
        """The stretches of a text, of at least `min_tokens`, that the corpus has too."""
        shortest = whole_number("min_tokens", min_tokens, 1, 2**31)
        return queries.overlaps(self._phrases, self._places, text, shortest)

    # The corpus as a whole

    def search(
        self, query: str, k: int = 10, *, by: str = "passage", n: int = LONGEST_TERM
    ) -> list[Hit]:
        """The best passages or documents by BM25, over runs of up to `n` words in any case."""
        one_of("by", by, ("passage", "document"))
        return self._searcher.search(query, whole_number("k", k, 1), by, whole_number("n", n, 1, 8))

    def top(
        self, n: int | tuple[int, int] = 2, k: int | None = 20, **options: Unpack[TopOptions]
    ) -> NgramCounts:
        """The top n-grams. The options are those of `nextgram.count_ngrams`."""
        return TopQuery.of(n, k, options).run(self.collection)

    def trends(
        self,
        phrases: str | Iterable[str],
        by: str | None = None,
        *,
        smooth: int = 0,
        ignore_case: bool = False,
        k: int = 5,
        window: int | None = None,
        date: str | None = None,
        date_format: str | None = None,
    ) -> Trends:
        """The frequency of each phrase in each section of the corpus.

        by: "decade", "year", "month", "day", "document", "chapter", "window" or a column.
        smooth: pool each point with this many neighbours on either side.
        k: a phrase with a `*` stands for this many of its commonest fillings.
        window: the words in a window. date, date_format: the column, and its `strptime` format.
        """
        smooth, k = whole_number("smooth", smooth, 0), whole_number("k", k, 1)
        sections = Division(by, window, date, date_format).apply(self.collection)
        listed = [phrases] if isinstance(phrases, str) else list(phrases)
        if not all(isinstance(phrase, str) for phrase in listed):
            raise InputTypeError(f"phrases must be strings, not {listed!r:.40}")
        return trends(self._phrases, listed, sections, smooth, ignore_case, k)

    # The index itself

    @property
    def documents(self) -> int:
        return len(self.collection.catalog)

    @property
    def tokens(self) -> int:
        """How many there are, markers aside."""
        return int(len(self.collection.ids) - np.diff(self.suffixes.bounds)[1:3].sum())

    @property
    def columns(self) -> list[str]:
        """The names of the metadata that `trends` can go by."""
        return list(self.collection.catalog.columns)

    def save(self, path: PathLike) -> None:
        """Write the index, with the whole text in it. The old file stays unless this succeeds."""
        arrays = {**self.collection.arrays, "suffixes": self.suffixes.suffixes}
        storage.save(path, KIND, self.collection.rules.settings, arrays)

    @classmethod
    def load(cls, path: PathLike) -> "Index":
        """Open a saved index. It is checked and mapped, not read into memory."""
        settings, arrays = storage.load(path, KIND)
        with storage.checking(path):
            collection = Collection.from_file(settings, arrays)
            suffixes = SuffixArray(collection.ids, len(collection.vocabulary), arrays["suffixes"])
            suffixes.check()
        return cls(collection, suffixes)

    def __reduce__(self) -> tuple[object, ...]:
        return Index, (self.collection, self.suffixes)

    def __repr__(self) -> str:
        return f"<Index of {self.tokens:,} tokens in {self.documents:,} documents>"


def _limit(k: int | None) -> int | None:
    return None if k is None else whole_number("k", k, 1)


def collection_of(sources: Sequence[PathLike | Index], options: ReadOptions) -> Collection:
    """The text of an index, or of files."""
    paths = [source for source in sources if not isinstance(source, Index)]
    if len(paths) == len(sources):
        return read_collection(paths, options)
    if len(sources) > 1 or options or not isinstance(sources[0], Index):
        raise InputError("an index has been read already, so it takes no other text or options")
    return sources[0].collection
