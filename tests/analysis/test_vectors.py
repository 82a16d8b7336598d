import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import nextgram
from nextgram.interop.sklearn import NgramVectorizer

SENTENCES = nextgram.split_sentences(nextgram.sample_text())
ODD = [
    "",
    "  ",
    "<s> <unk> </s>",
    "ΟΔΟΣ İstanbul café cafe\u0301",
    "ab\0cd a_b 12\xa0km\t\n雨が降る",
]
SEEN, UNSEEN = [*ODD[:4], *SENTENCES[:150], ODD[4], ""], [*SENTENCES[150:200], *ODD]


def assert_same(settings, seen, unseen):
    ours, theirs = NgramVectorizer(**settings), TfidfVectorizer(**settings)
    try:
        expected = theirs.fit_transform(seen)
    except ValueError:
        with pytest.raises(nextgram.InputError):
            ours.fit_transform(seen)
        return
    for found, wanted in (
        (ours.fit_transform(iter(seen)), expected),
        (ours.transform(unseen), theirs.transform(unseen)),
    ):
        assert (type(found), found.dtype) == (type(wanted), wanted.dtype)
        np.testing.assert_allclose(found.toarray(), wanted.toarray(), atol=1e-6)
    assert ours.vocabulary_ == theirs.vocabulary_
    assert list(ours.get_feature_names_out()) == list(theirs.get_feature_names_out())


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"ngram_range": (1, 3), "sublinear_tf": True, "dtype": np.float32},
        {"ngram_range": (2, 4), "stop_words": "english", "norm": "l1", "smooth_idf": False},
        {"ngram_range": (1, 2), "min_df": 2, "max_df": 0.2, "lowercase": False},
        {"ngram_range": (1, 2), "max_features": 300, "binary": True, "strip_accents": "unicode"},
        {"preprocessor": str.upper, "use_idf": False},
        {"analyzer": "char", "ngram_range": (1, 3)},
        {"analyzer": "char_wb", "ngram_range": (2, 5), "min_df": 0.02},
        {"analyzer": "char_wb", "ngram_range": (4, 4)},
        {"tokenizer": nextgram.tokenize, "token_pattern": None},
        {"vocabulary": ["the lamp", "moon"], "ngram_range": (1, 2)},
    ],
    ids="-".join,
)
def test_equals_scikit_learn(settings):
    assert_same(settings, SEEN, UNSEEN)


TEXTS = st.lists(st.text("aAb é.\n\0", max_size=20), min_size=1, max_size=5)


@given(
    TEXTS, TEXTS, st.sampled_from(["word", "char", "char_wb"]), st.integers(1, 3), st.integers(0, 2)
)
def test_equals_scikit_learn_on_any_text(seen, unseen, analyzer, shortest, more):
    assert_same({"analyzer": analyzer, "ngram_range": (shortest, shortest + more)}, seen, unseen)


def test_a_bag_of_ngrams_over_several_tasks():
    texts = SENTENCES * 80
    bag = NgramVectorizer(ngram_range=(1, 2), use_idf=False, norm=None).fit_transform(texts)
    assert (bag != CountVectorizer(ngram_range=(1, 2)).fit_transform(texts)).nnz == 0


def test_in_a_grid_search_and_pickled():
    texts, labels = ["dog bites man", "man bites dog"] * 4, [0, 1] * 4
    grid = {"ngramvectorizer__ngram_range": [(1, 1), (1, 2)]}
    search = GridSearchCV(make_pipeline(NgramVectorizer(), LogisticRegression()), grid, cv=2)
    search.fit(texts, labels)
    assert search.best_params_ == {"ngramvectorizer__ngram_range": (1, 2)}
    assert pickle.loads(pickle.dumps(search)).predict(["a man bites"]).tolist() == [1]


def test_fitting_again_forgets_and_cloning_is_unfitted():
    vectorizer = NgramVectorizer().fit(["red fox"])
    assert vectorizer.vocabulary_ == {"fox": 0, "red": 1}
    assert vectorizer.fit(["blue jay"]).vocabulary_ == {"blue": 0, "jay": 1}
    assert vectorizer.inverse_transform(vectorizer.transform(["a jay"]))[0].tolist() == ["jay"]
    with pytest.raises(NotFittedError):
        clone(vectorizer).transform(["jay"])


@pytest.mark.parametrize("texts", ["one string", ["fine", None], ["fine", float("nan")]])
def test_refuses_what_is_not_texts(texts):
    with pytest.raises(nextgram.InputTypeError):
        NgramVectorizer().fit(texts)


@pytest.mark.parametrize("hook", ["build_analyzer", "build_tokenizer", "build_preprocessor"])
def test_a_subclass_makes_its_own_tokens(hook):
    own = (lambda text: text[:4]) if hook == "build_preprocessor" else (lambda text: [text[:4]])
    vectorizer = type("Own", (NgramVectorizer,), {hook: lambda self: own})()
    assert vectorizer.fit_transform(["Running late", "Runner"]).shape == (2, 1)
    assert vectorizer.transform(["Runny"]).nnz == 1
