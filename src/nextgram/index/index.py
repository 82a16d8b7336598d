"""`Index`: what users hold. It checks arguments; the modules that it calls do the work."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import Literal, Unpack, get_args

import numpy as np

from nextgram import storage
from nextgram.arguments import with_keywords
from nextgram.arrays import Array, Span
from nextgram.errors import (
    InputError,
    InputTypeError,
    flag,
    items_of,
    one_of,
    option,
    warn,
    whole_number,
)
from nextgram.files import PathLike
from nextgram.index.bm25 import BM25, LONGEST_TERM, Hits
from nextgram.index.collection import Collection
from nextgram.index.collocates import CollocateRank, Collocates, Window, collocates
from nextgram.index.concordance import (
    Concordance,
    Continuation,
    Sort,
    concordance,
    continuations,
    followers,
)
from nextgram.index.counts import (
    FilterOptions,
    Lengths,
    NgramCounts,
    NgramFilter,
    Rank,
    StopWords,
    row_limit,
    top_ngrams,
)
from nextgram.index.keywords import Keywords, keywords
from nextgram.index.options import CorpusOptions, read_collection
from nextgram.index.overlaps import Overlap, OverlapFinder, Verdict
from nextgram.index.phrases import Phrase, Phrases, is_pattern
from nextgram.index.places import Passage
from nextgram.index.sections import Division, Outline
from nextgram.index.suffix_array import SuffixArray
from nextgram.index.trends import Trends, trends
from nextgram.results import Rows

KIND = "index"


class Index:
    """A corpus in which any phrase can be found at once, from `Index.build` or `Index.load`.

    It never changes, so threads may share it. A phrase is a string or a list of tokens.
    In a pattern, `*` is any word or any letters in one, `war|peace` is either, and a word is
    also found with a possessive, an elision or a ligature.
    """

    def __init__(self, collection: Collection, suffixes: SuffixArray) -> None:
        self.collection, self.suffixes = collection, suffixes
        self.vocabulary = collection.vocabulary
        self._phrases, self._outline = Phrases(collection, suffixes), Outline(collection)
        self._bm25 = BM25(self._phrases, self._outline.places)
        self._comparisons = lru_cache(4)(
            partial(OverlapFinder, self._phrases, self._outline.places)
        )

    @classmethod
    @with_keywords(read_collection)
    def build(cls, *sources: PathLike, **options: Unpack[CorpusOptions]) -> "Index":
        """Index files, folders, globs or URLs; `text=`; `sequences=`; or ready `documents=`.

        The other options are those of `train`.
        """
        return cls.of(read_collection(sources, **options))

    @classmethod
    def of(cls, collection: Collection) -> "Index":
        return cls(collection, SuffixArray.of(collection.ids, len(collection.vocabulary)))

    # Exact phrases

    def count(self, phrase: Phrase) -> int:
        """How often exactly these tokens occur."""
        count = self._phrases.count(phrase)
        if not count:
            self._refuse_pattern(phrase, "count", "occurrences")
        return count

    def count_many(self, phrases: Iterable[Phrase]) -> Array:
        """`count` for each phrase; for strings, far faster than in a loop."""
        listed = _several(phrases, "count_many", "count")
        counts = self._phrases.count_many(listed)
        unseen = map(listed.__getitem__, np.flatnonzero(counts == 0).tolist())
        if patterns := list(filter(is_pattern, unseen)):
            warn(
                f"took * and | as they stand in {len(patterns):,} of the phrases, such as "
                f"{patterns[0]!r:.60}; occurrences reads them as patterns"
            )
        return counts

    def predict(self, prompt: Phrase, k: int | None = 5) -> Rows[Continuation]:
        """The continuations of the longest ending of the prompt that occurs: an infini-gram."""
        ids = self._phrases.ids(self._phrases.readings(prompt)[0])
        ending = ids[len(ids) - self.suffixes.longest_ending(ids) :]
        if len(ending) < len(ids):
            self._refuse_pattern(prompt, "predict", "continuations")
        return followers(self._phrases, ending, row_limit(k))

    def _refuse_pattern(self, phrase: Phrase, call: str, other: str) -> None:
        """`*` and `|` may be meant as they stand, unless the phrase occurs only as a pattern."""
        if not is_pattern(phrase):
            return
        try:
            found = self.occurrences(phrase)
        except InputError:
            return
        if found:
            raise InputError(
                f"{call} takes exact tokens, and {phrase!r:.60} is a pattern; use {other}"
            )

    def overlaps(
        self,
        text: Phrase,
        min_tokens: int = 6,
        *,
        ignore_case: bool = False,
        ignore_punctuation: bool = False,
    ) -> Rows[Overlap]:
        """The stretches of a text, of at least `min_tokens`, that the corpus has too."""
        shortest = whole_number("min_tokens", min_tokens, 1, 2**31)
        return self._comparison(ignore_case, ignore_punctuation).overlaps(text, shortest)

    def verdicts(
        self,
        texts: Iterable[Phrase],
        min_tokens: int = 6,
        *,
        ignore_case: bool = False,
        ignore_punctuation: bool = False,
    ) -> Rows[Verdict]:
        """For each text, whether it has `overlaps`, and how much of it they cover."""
        shortest = whole_number("min_tokens", min_tokens, 1, 2**31)
        judge = self._comparison(ignore_case, ignore_punctuation).verdict
        return Rows(judge(text, shortest) for text in _several(texts, "verdicts", "overlaps"))

    def _comparison(self, ignore_case: bool, ignore_punctuation: bool) -> OverlapFinder:
        return self._comparisons(
            flag("ignore_case", ignore_case), flag("ignore_punctuation", ignore_punctuation)
        )

    # Patterns

    def occurrences(self, phrase: Phrase, *, ignore_case: bool = False) -> int:
        """How often a pattern occurs: the lines of its whole `concordance`."""
        return len(self._phrases.find(phrase, ignore_case).positions)

    def concordance(
        self,
        phrase: Phrase,
        k: int | None = None,
        *,
        width: int = 40,
        ignore_case: bool = False,
        wildcards: bool = True,
        sort: Sort = "text",
        by: str | None = None,
        date: str | None = None,
        date_format: str | None = None,
    ) -> Concordance:
        """The first `k` occurrences of a pattern as written, with `width` characters each side.

        wildcards: False takes `*` and `|` as they stand.
        sort: in the order of the text, or by the words to the left or the right.
        by, date, date_format: each line's `section`, as in `trends`; else its date or chapter.
        """
        one_of("sort", sort, get_args(Sort))
        found = self._phrases.find(phrase, ignore_case, flag("wildcards", wildcards))
        division = Division(by, None, date, date_format)
        sections = None if division == Division() else division.apply(self._outline)
        width = whole_number("width", width, 0)
        lines = concordance(self._outline, found, row_limit(k), width, sort, sections)
        lines.phrase = _shown(phrase)
        return lines

    def passage(self, span: Span, width: int = 600) -> Passage:
        """The text as written around the `span` of a concordance line, a hit or an overlap."""
        if not isinstance(span, tuple | list) or len(span) != 2:
            raise InputTypeError(f"give the .span of a row, not {span!r:.40}")
        size = int(self.collection.offsets[-1])
        start = whole_number("span", span[0], 0, size)
        stop, width = whole_number("span", span[1], start, size), whole_number("width", width, 0)
        return self._outline.places.passage(start, stop, width)

    def continuations(
        self, phrase: Phrase, k: int | None = None, *, ignore_case: bool = False
    ) -> Rows[Continuation]:
        """The tokens that follow a phrase, most frequent first. `</s>` is a sentence's end.

        The phrase may have `*` and `|`.
        """
        return continuations(self._phrases, phrase, row_limit(k), flag("ignore_case", ignore_case))

    def collocates(
        self,
        phrase: Phrase,
        window: Window = 5,
        k: int | None = 20,
        *,
        rank: CollocateRank = "likelihood",
        min_count: int | None = None,
        stop_words: StopWords = None,
        ignore_case: bool = False,
    ) -> Collocates:
        """The words that keep company with a pattern, within its sentence.

        window: how many words on either side; or on the left and on the right, as `(0, 3)`.
        min_count: how often a word must be in a window; by default 5 for PMI, and otherwise 1.
        """
        wanted = NgramFilter(1, min_count=min_count, stop_words=stop_words, ignore_case=ignore_case)
        found = self._phrases.find(phrase, ignore_case)
        rows = collocates(self.collection, found, window, wanted, k, rank)
        rows.phrase = _shown(phrase)
        return rows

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
        """The frequency of each pattern in each section of the corpus.

        by: "decade", "year", "month", "day", "document", "chapter", "window" or a column.
        smooth: pool each point with this many neighbours on either side.
        k: a phrase with a `*` stands for this many of its commonest fillings.
        window: the words in a window. date, date_format: the column, and its `strptime` format.
        """
        smooth, k = whole_number("smooth", smooth, 0), whole_number("k", k, 1)
        sections = Division(by, window, date, date_format).apply(self._outline)
        listed = [phrases] if isinstance(phrases, str) else list(items_of("phrases", phrases))
        if not all(isinstance(phrase, str) for phrase in listed):
            raise InputTypeError(f"phrases must be strings, not {listed!r:.40}")
        return trends(self._phrases, listed, sections, smooth, ignore_case, k)

    def search(
        self,
        query: Phrase,
        k: int = 10,
        *,
        by: Literal["passage", "document"] = "passage",
        n: int = LONGEST_TERM,
    ) -> Hits:
        """The best passages or documents by BM25, over runs of up to `n` words in any case."""
        one_of("by", by, ("passage", "document"))
        return self._bm25.search(query, whole_number("k", k, 1), by, whole_number("n", n, 1, 8))

    # The corpus as a whole

    @with_keywords(NgramFilter)
    def top(
        self,
        n: Lengths = 2,
        k: int | None = 20,
        *,
        rank: Rank = "frequency",
        **options: Unpack[FilterOptions],
    ) -> NgramCounts:
        """The top n-grams. The options are those of `nextgram.count_ngrams`."""
        return top_ngrams(self.collection, NgramFilter(n, **options), k, rank)

    @with_keywords(NgramFilter)
    def keywords(
        self,
        reference: "Index",
        k: int | None = 20,
        *,
        n: Lengths = 1,
        **options: Unpack[FilterOptions],
    ) -> Keywords:
        """The n-grams that most surely mark this corpus against another.

        The options are those of `nextgram.count_ngrams`, and apply to this corpus's counts.
        """
        if not isinstance(reference, Index):
            raise InputTypeError(
                f"{option('reference')} must be an Index, from Index.build or Index.load; "
                f"not {reference!r:.40}"
            )
        return keywords(self.collection, reference.collection, NgramFilter(n, **options), k)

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
        """Open a saved index, and check it."""
        settings, arrays = storage.load(path, KIND)
        with storage.checking(path):
            collection = Collection.from_file(settings, arrays)
            suffixes = SuffixArray(collection.ids, len(collection.vocabulary), arrays["suffixes"])
            suffixes.check()
        return cls(collection, suffixes)

    def __reduce__(self) -> tuple[object, ...]:
        return Index, (self.collection, self.suffixes)

    def __repr__(self) -> str:
        plural = "s" * (self.documents != 1)
        return f"<Index of {self.tokens:,} tokens in {self.documents:,} document{plural}>"


def is_index(path: PathLike) -> bool:
    return storage.kind_of(path) == KIND


def collection_of(sources: Sequence[PathLike | Index], options: CorpusOptions) -> Collection:
    """The text of an index, or of files."""
    paths = [source for source in sources if not isinstance(source, Index)]
    if len(paths) == len(sources):
        return read_collection(paths, **options)
    if len(sources) > 1 or options or not isinstance(sources[0], Index):
        raise InputError("an index has been read already, so it takes no other text or options")
    return sources[0].collection


def _several(phrases: Iterable[Phrase], call: str, for_one: str) -> list[Phrase]:
    if isinstance(phrases, str):
        raise InputTypeError(f"{call} takes a list; for one string, use {for_one}")
    return list(items_of(f"the argument of {call}", phrases))


def _shown(phrase: Phrase) -> str:
    return phrase if isinstance(phrase, str) else " ".join(map(str, phrase))
