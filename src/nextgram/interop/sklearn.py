"""`NgramVectorizer`: scikit-learn's `TfidfVectorizer`, with the n-grams counted by kernels."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nextgram.analysis.features import Features
from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError, require
from nextgram.index.collection import Collection
from nextgram.sources.documents import from_strings
from nextgram.text.encoded import Runs, expand, renumber
from nextgram.text.rules import TextRules
from nextgram.text.vocabulary import EOS, MARKERS, Vocabulary
from nextgram.trie.chunked import MAX_ORDER
from nextgram.trie.count import count_ids

if not TYPE_CHECKING:
    require("sklearn", "NgramVectorizer", "scikit-learn")

from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer

_WORD = r"(?u)\b\w\w+\b"  # scikit-learn's default.
_HOOKS = (  # What the kernels stand in for.
    "build_analyzer",
    "build_tokenizer",
    "_word_ngrams",
    "_char_ngrams",
    "_char_wb_ngrams",
    "_count_vocab",
)
_GAP = re.compile(r"\s\s+")
_NUL = "<NUL>"  # A vocabulary cannot hold the character itself.


class _Stream(NamedTuple):
    """The tokens of all texts. Each run of them ends in `</s>`; text `i` begins at `starts[i]`."""

    vocabulary: Vocabulary
    ids: Array
    starts: Array


class NgramVectorizer(TfidfVectorizer):  # type: ignore[misc]
    """Texts → a sparse matrix of TF-IDF weights; with `use_idf=False, norm=None`, of counts.

    The parameters and the results are those of `TfidfVectorizer`. With a `tokenizer`,
    `token_pattern`, callable `analyzer` or `vocabulary` of your own, or in a subclass that
    makes its own tokens, so is the code that runs.
    """

    _features: Features | None = None

    def fit(self, raw_documents: Iterable[Any], y: object = None) -> "NgramVectorizer":
        self.fit_transform(raw_documents)
        return self

    def fit_transform(self, raw_documents: Iterable[Any], y: object = None) -> Any:
        self._validate_params()
        self._features = None
        self.__dict__.pop("vocabulary_", None)
        if not self._has_kernels():
            return super().fit_transform(raw_documents)
        shortest, longest = self.ngram_range
        vocabulary, ids, starts = self._stream(raw_documents)
        features = None
        if len(ids):
            features = Features.of_trie(
                vocabulary, count_ids(ids, len(vocabulary), longest), shortest
            )
        if not features or not features.size:
            raise InputError("empty vocabulary; perhaps the documents only contain stop words")
        counts = self._counts(features, ids, starts)
        kept = self._within_limits(counts)
        if kept is not None:
            features, counts = features.select(kept), counts[:, kept]
        settings = {name: getattr(self, name) for name in TfidfTransformer().get_params()}
        self._tfidf = TfidfTransformer(**settings).fit(counts)
        self._features, self.fixed_vocabulary_ = features, False
        return self._tfidf.transform(counts, copy=False)

    def transform(self, raw_documents: Iterable[Any]) -> Any:
        if self._features is None:
            return super().transform(raw_documents)
        vocabulary, ids, starts = self._stream(raw_documents)
        counts = self._counts(self._features, self._features.own_ids(vocabulary, ids), starts)
        return self._tfidf.transform(counts, copy=False)

    def get_feature_names_out(self, input_features: object = None) -> Any:
        if self._features is None:
            return super().get_feature_names_out()
        if self.analyzer == "word":
            return self._features.names(" ")
        return self._features.names("", {_NUL: "\0"})

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """Made when first asked for, since millions of strings take longer than fitting does."""
        if self._features is None:
            raise AttributeError("vocabulary_ is there once the vectorizer is fitted")
        return {name: column for column, name in enumerate(self.get_feature_names_out())}

    def _has_kernels(self) -> bool:
        shortest, longest = self.ngram_range
        if any(map(self._overrides, _HOOKS)):
            return False
        if self.vocabulary is not None or not 1 <= shortest <= longest <= MAX_ORDER:
            return False
        if self.analyzer == "word":
            return self.tokenizer is None and self.token_pattern == _WORD
        # From 4 up, scikit-learn takes a word that is too short as an n-gram all the same.
        return bool(self.analyzer == "char" or (self.analyzer == "char_wb" and shortest <= 3))

    def _overrides(self, method: str) -> bool:
        own = getattr(self, method)
        return getattr(own, "__func__", own) is not getattr(TfidfVectorizer, method)

    def _stream(self, documents: Iterable[Any]) -> _Stream:
        if isinstance(documents, str):
            raise InputTypeError("expected a list of texts, not one string")
        texts = map(self.build_preprocessor(), self._decoded(documents))
        if self.analyzer == "word":
            return _words(texts, self.get_stop_words() or ())
        if self.analyzer == "char":
            return _characters([_GAP.sub(" ", text) + "\n" for text in texts], within_words=False)
        padded = (" \n ".join(text.split()) for text in texts)
        return _characters([f" {text} \n" if text else "\n" for text in padded], within_words=True)

    def _decoded(self, documents: Iterable[Any]) -> Iterator[Any]:
        hooked = any(map(self._overrides, ("decode", "build_preprocessor")))
        wants_text = self.input == "content" and self.preprocessor is None and not hooked
        for number, document in enumerate(documents):
            if wants_text and not isinstance(document, str | bytes):
                raise InputTypeError(f"document {number} is {document!r:.40}, not text")
            yield self.decode(document)

    def _counts(self, features: Features, ids: Array, starts: Array) -> Any:
        counts = features.matrix(
            ids, starts, np.float32 if self.dtype == np.float32 else np.float64
        )
        if self.binary:
            counts.data.fill(1)
        return counts

    def _within_limits(self, counts: Any) -> Array | None:
        """The columns that `min_df`, `max_df` and `max_features` keep; None for all."""
        fewest, most = (
            float(limit) * (1 if isinstance(limit, Integral) else counts.shape[0])
            for limit in (self.min_df, self.max_df)
        )
        if most < fewest:
            raise InputError("max_df allows fewer documents than min_df asks for")
        if fewest <= 1 and most >= counts.shape[0] and self.max_features is None:
            return None
        spread = np.bincount(counts.indices, minlength=counts.shape[1])
        kept = np.flatnonzero((spread >= fewest) & (spread <= most))
        if not len(kept):
            raise InputError("no n-gram is left; lower min_df or raise max_df")
        if self.max_features is not None and len(kept) > self.max_features:
            totals = np.asarray(counts.sum(axis=0)).ravel()[kept]
            # The same unstable sort as scikit-learn's, so that ties fall the same way.
            kept = np.sort(kept[(-totals).argsort()[: self.max_features]])
        return kept


def _words(texts: Iterable[str], stop_words: Container[str]) -> _Stream:
    """The pattern never matches across white space, so each distinct chunk is searched once."""
    chunks = Collection.read(from_strings(texts), TextRules("whitespace", split="none"))
    lists = list(map(re.compile(_WORD).findall, chunks.vocabulary))
    if stop_words:
        lists = [[word for word in words if word not in stop_words] for words in lists]
    lists[EOS] = [MARKERS[EOS]]
    words = expand(
        Runs(chunks.vocabulary, chunks.ids.copy(), np.diff(chunks.starts)), Runs.of(lists)
    )
    tokens, size = words.vocabulary.tokens, len(MARKERS)
    order = np.array([*range(size), *sorted(range(size, len(tokens)), key=tokens.__getitem__)])
    ids = renumber(words.ids, order.argsort().astype(np.int32))
    return _Stream(
        words.vocabulary.select(order), ids, np.concatenate([[0], np.cumsum(words.lengths)])
    )


def _characters(texts: list[str], within_words: bool) -> _Stream:
    """A text's last character stands for `</s>`; `within_words`, so does every line break."""
    codes = np.frombuffer(bytearray("".join(texts), "utf-32-le", "surrogatepass"), np.int32)
    starts = np.cumsum([0, *map(len, texts)])
    seen = np.flatnonzero(np.bincount(codes))
    numbers = np.zeros(seen.max(initial=ord("\n")) + 1, np.int32)
    numbers[seen] = np.arange(len(seen)) + len(MARKERS)
    if within_words:
        numbers[ord("\n")] = EOS
    ids = renumber(codes, numbers)
    ids[starts[1:] - 1] = EOS
    spelled = (chr(code) if code else _NUL for code in seen.tolist())
    return _Stream(Vocabulary.of([*MARKERS, *spelled]), ids, starts)
