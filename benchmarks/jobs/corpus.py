"""Indexing, counting and vectorizing, against tokengrams, NLTK, scikit-learn and VADER."""

import contextlib
import copy
import heapq
import io
import random
import time
import warnings
from collections import Counter
from functools import cache
from pathlib import Path

import nltk
import numpy as np
from harness import Setup, report, seconds
from nltk.collocations import BigramCollocationFinder
from nltk.metrics import BigramAssocMeasures
from sklearn.feature_extraction.text import TfidfVectorizer
from tokengrams import InMemoryIndex
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import nextgram
from nextgram import cli
from nextgram.index.sais import sort_suffixes
from nextgram.index.suffix_array import SuffixArray
from nextgram.interop.sklearn import NgramVectorizer

AS_GIVEN = {"tokenizer": "whitespace", "split": "lines"}


@cache
def _index(corpus: Path) -> nextgram.Index:
    return nextgram.Index.build(corpus, **AS_GIVEN)


def _their_index(setup: Setup) -> InMemoryIndex:
    """From a file of the same ids, which spares it the cost of a Python list."""
    index, path = _index(setup.large), setup.scratch / f"{setup.large.stem}.u32"
    if not path.exists():
        index.collection.ids.tofile(path)
    return InMemoryIndex.from_token_file(str(path), vocab=len(index.vocabulary))


def _phrases(setup: Setup, length: int, count: int) -> list[list[str]]:
    """Runs of tokens from random places in the corpus, so common ones come up often."""
    collection = _index(setup.large).collection
    places = np.random.default_rng(0).integers(len(collection.ids) - length, size=2 * count)
    runs = collection.ids[places[:, None] + np.arange(length)]
    tokens = collection.vocabulary.tokens
    return [[tokens[id] for id in run] for run in runs[runs.min(axis=1) > 2][:count].tolist()]


def indexing(setup: Setup) -> None:
    index = _index(setup.large)
    ids, size = index.collection.ids, len(index.vocabulary)
    ours = seconds(lambda: SuffixArray.of(ids, size), 3)
    theirs = seconds(lambda: _their_index(setup), 3)
    report(f"Index {len(ids) / 1e6:.0f}M token ids", ours, "tokengrams", theirs)
    repeated = np.resize(ids[:1000], len(ids))
    on_repeats = seconds(lambda: sort_suffixes(repeated, size), 3)
    report("Index as many, one page over and over", on_repeats, "nextgram on the corpus", ours)


def querying(setup: Setup) -> None:
    ours, theirs = _index(setup.large), _their_index(setup)
    phrases = _phrases(setup, 5, 100_000)
    texts, lists = list(map(" ".join, phrases)), list(map(ours.vocabulary.ids, phrases))
    assert ours.count_many(texts).tolist() == list(map(theirs.count, lists))
    peer = seconds(lambda: list(map(theirs.count, lists)), 3) / len(lists)
    for job, work in {
        "Count 5 tokens in bulk, from strings": lambda: ours.count_many(texts),
        "Count 5 tokens, a string a call": lambda: list(map(ours.count, texts)),
    }.items():
        report(job, seconds(work, 3) / len(texts), "tokengrams, from ids", peer)

    phrases = _phrases(setup, 3, 2000)
    texts, lists = list(map(" ".join, phrases)), list(map(ours.vocabulary.ids, phrases))
    few = random.Random(0).sample(lists, 400)
    peer = seconds(lambda: [len(theirs.count_next(one)) for one in few], 1) / len(few)
    for job, k in {"All continuations of 3 tokens": None, "The top 10 of them": 10}.items():
        time = seconds(lambda k=k: [len(ours.continuations(one, k)) for one in texts], 3)
        report(job, time / len(texts), "tokengrams", peer)


def counting(setup: Setup) -> None:
    lines = setup.head()

    def with_nltk() -> list[tuple[tuple[str, ...], int]]:
        found = Counter(ngram for line in lines for ngram in nltk.ngrams(line.split(), 3))
        return found.most_common(100)

    def top() -> list:
        return nextgram.count_ngrams(text=lines, n=3, k=100, punctuation=True, **AS_GIVEN)

    assert [row.count for row in top()] == [count for _, count in with_nltk()]
    report("Top 100 trigrams, 3.6M words", seconds(top), "NLTK + Counter", seconds(with_nltk, 3))


def keywords(setup: Setup) -> None:
    """From two files, as the command does it; and from what each has read already."""
    lines = setup.head()
    halves = [setup.scratch / f"half{number}.txt" for number in (0, 1)]
    for path, half in zip(halves, np.array_split(np.array(lines, object), 2), strict=True):
        path.write_text("\n".join(half), "utf-8")

    def counted() -> list[nltk.FreqDist]:
        return [nltk.FreqDist(half.read_text("utf-8").split()) for half in halves]

    def ranked(own: nltk.FreqDist, other: nltk.FreqDist) -> list[str]:
        size, total = own.N(), own.N() + other.N()
        scores = {
            word: BigramAssocMeasures.likelihood_ratio(count, (count + other[word], size), total)
            for word, count in own.items()
            if count * total > (count + other[word]) * size
        }
        return heapq.nlargest(20, scores, key=scores.get)

    def indexed() -> list[nextgram.Index]:
        return [nextgram.Index.build(half, keep_licence=True, **AS_GIVEN) for half in halves]

    def ours(own: nextgram.Index, other: nextgram.Index) -> list[str]:
        return [row.ngram for row in own.keywords(other, punctuation=True)]

    def command() -> None:
        flags = "--keep-licence --punctuation --tokenizer whitespace --split lines".split()  # noqa: SIM905
        with contextlib.redirect_stdout(io.StringIO()):
            assert not cli.run(["count", str(halves[0]), "--against", str(halves[1]), *flags])

    counts, indexes = counted(), indexed()
    assert ours(*indexes) == ranked(*counts)
    theirs = seconds(lambda: ranked(*counted()), 3)
    report("Keywords, 3.6M words, from text", seconds(command, 3), "NLTK", theirs)
    theirs = seconds(lambda: ranked(*counts), 3)
    report("Keywords, once read", seconds(lambda: ours(*indexes), 3), "NLTK", theirs)


def collocates(setup: Setup) -> None:
    """NLTK's way is its collocation finder, which counts the windows of every word at once."""
    lines = setup.head()

    def counted() -> BigramCollocationFinder:
        words = (word for line in lines for word in line.split())
        return BigramCollocationFinder.from_words(words, window_size=6)

    def ranked(finder: BigramCollocationFinder) -> list[tuple[str, str]]:
        own = copy.copy(finder)
        own.apply_ngram_filter(lambda *pair: "water" not in pair)
        return own.nbest(BigramAssocMeasures.likelihood_ratio, 20)

    def indexed() -> nextgram.Index:
        return nextgram.Index.build(text=lines, **AS_GIVEN)

    began, finder = time.perf_counter(), counted()
    reading, index = time.perf_counter() - began, indexed()
    asking = seconds(lambda: ranked(finder), 1)
    ours = seconds(lambda: indexed().collocates("water"), 3)
    report("Collocates, 3.6M words, from text", ours, "NLTK", reading + asking)
    report("Collocates, once read", seconds(lambda: index.collocates("water"), 3), "NLTK", asking)


def sentiment(setup: Setup) -> None:
    warnings.simplefilter("ignore", nextgram.NextgramWarning)  # A few lines are not English.
    lines, ours, theirs = setup.head(10_000), nextgram.Lexicon(), SentimentIntensityAnalyzer()
    peer = seconds(lambda: list(map(theirs.polarity_scores, lines)), 1) / len(lines)
    for job, work in {
        "Sentiment by lexicon in bulk, per sentence": lambda: ours.score_many(lines),
        "Sentiment by lexicon, a sentence a call": lambda: list(map(ours.score, lines)),
    }.items():
        report(job, seconds(work, 3) / len(lines), "VADER", peer)


def vectorizing(setup: Setup) -> None:
    lines = setup.head()
    for job, texts, settings in (
        ("TF-IDF, 1-3-grams, 3.6M words", lines, {"ngram_range": (1, 3)}),
        (
            "TF-IDF, 2-4 characters, 0.6M words",
            lines[:20_000],
            {"ngram_range": (2, 4), "analyzer": "char"},
        ),
    ):
        ours, theirs = (
            seconds(lambda: kind(**settings).fit_transform(texts), runs)  # noqa: B023
            for kind, runs in ((NgramVectorizer, 3), (TfidfVectorizer, 1))
        )
        report(job, ours, "scikit-learn", theirs)
