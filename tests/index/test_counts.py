from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics import BigramAssocMeasures, TrigramAssocMeasures

import nextgram
from nextgram import count_ngrams

LINES = st.lists(st.lists(st.sampled_from(["a", "A", "b", "c", ","]), max_size=8), max_size=4)


@given(
    st.lists(LINES, max_size=4).filter(lambda documents: any(map(any, documents))),
    st.tuples(st.integers(1, 2), st.integers(2, 4)),
    st.fixed_dictionaries(
        {},
        optional={
            "punctuation": st.just(True),
            "ignore_case": st.just(True),
            "stop_words": st.just(["A", "absent"]),
            "min_count": st.just(2),
            "max_count": st.just(3),
            "min_documents": st.just(2),
            "max_share": st.just(0.5),
        },
    ),
)
def test_counts_equal_brute_force(documents, n, options):
    get, counts, spread = options.get, Counter(), Counter()
    for lines in documents:
        lines = [[word.lower() if get("ignore_case") else word for word in one] for one in lines]
        own = [
            x for one in lines for size in range(n[0], n[1] + 1) for x in nextgram.ngrams(one, size)
        ]
        counts.update(own)
        spread.update(set(own))
    dropped = {*"," * (not get("punctuation")), *"aA" * ("stop_words" in options)}
    expected = {
        " ".join(ngram): count
        for ngram, count in counts.items()
        if get("min_count", 1) <= count <= get("max_count", count)
        and get("min_documents", 1) <= spread[ngram] <= get("max_share", 1) * len(documents)
        and not dropped & set(ngram)
    }
    texts = ["\n".join(map(" ".join, lines)) for lines in documents]
    found = count_ngrams(text=texts, n=n, k=None, split="lines", **options)
    assert {row.ngram: row.count for row in found} == expected
    assert [row.count for row in found] == sorted(expected.values(), reverse=True)
    assert nextgram.Index.build(text=texts, split="lines").top(n, 3, **options) == found[:3]


def test_collocations_agree_with_nltk():
    sentences = list(map(nextgram.tokenize, nextgram.split_sentences(nextgram.sample_text())))
    ones, twos, threes = (
        Counter(ngram for one in sentences for ngram in nextgram.ngrams(one, n)) for n in (1, 2, 3)
    )
    index = nextgram.Index.build(text=nextgram.sample_text())
    rows = index.top((2, 3), None, rank="pmi", min_count=3)
    assert {row.n for row in rows} == {2, 3}
    for row in rows:
        words = tuple(row.ngram.split())
        alone = tuple(ones[word,] for word in words)
        if row.n == 2:
            expected = BigramAssocMeasures.pmi(twos[words], alone, ones.total())
        else:
            expected = TrigramAssocMeasures.pmi(threes[words], (), alone, ones.total())
        assert row.score == pytest.approx(expected)
    for row in index.top(2, 20, rank="likelihood"):
        words = tuple(row.ngram.split())
        margins = [sum(n for pair, n in twos.items() if pair[i] == words[i]) for i in (0, 1)]
        expected = BigramAssocMeasures.likelihood_ratio(twos[words], margins, twos.total())
        assert row.score == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "options", "best"),
    [
        ("Of the red kite. Of the sea. Of the red kite.", {"stop_words": "en"}, "red kite"),
        ("De la casa roja. De la mar. De la casa roja.", {"stop_words": "es"}, "casa roja"),
        (
            "We'll see the United States. It's the United States.",
            {"stop_words": "en"},
            "United States",
        ),
        ("Es ist ein neues Jahr, das ist ein neues Jahr.", {"stop_words": "de"}, "neues Jahr"),
        ("Qu'il dise vrai, c'est qu'il dise, c'est ça.", {"stop_words": "fr"}, "dise vrai"),
        ("a to, b to, c to d to e", {"tokenizer": "chars", "n": 3}, " to"),
        ("雨が降る。雨が止む。", {}, "雨が"),
    ],
)
def test_the_best(text, options, best):
    assert count_ngrams(text=text, **options)[0].ngram == best


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"stop_words": "klingon"}, "the languages are"),
        ({"n": (3, 2)}, "n must be"),
        ({"n": 1, "rank": "pmi"}, "two tokens"),
        ({"max_share": 50}, "up to 1"),
        ({"stopwords": "en"}, "no option"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(nextgram.InputError, match=cause):
        count_ngrams(text="a b", **options)


@pytest.mark.parametrize(
    ("language", "text", "word"),
    [("fr", "l' eau qu' il a", "eau"), ("el", "αυτό είναι νερό", "νερό")],
)
def test_stop_words_cover_elisions_that_stand_apart_and_accents(language, text, word):
    assert [row.ngram for row in nextgram.count_ngrams(text=text, n=1, stop_words=language)] == [
        word
    ]
