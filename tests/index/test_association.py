import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.metrics import BigramAssocMeasures
from scipy.stats import chi2_contingency

import nextgram
from nextgram import Index

WORDS = st.sampled_from(["x", "a", "A", "b", "c", ","])
LINES = st.lists(st.lists(WORDS, max_size=9), max_size=5).map(lambda lines: [["c", "d"], *lines])


def build(lines, **options):
    return Index.build(text="\n".join(map(" ".join, lines)), split="lines", **options)


@given(LINES, LINES, st.integers(1, 2), st.booleans())
def test_keywords_agree_with_scipy(own, other, n, ignore_case):
    fold = str.lower if ignore_case else str
    ours, theirs = (
        Counter(
            fold(" ".join(one))
            for line in lines
            for one in nextgram.ngrams(line, n)
            if "," not in one
        )
        for lines in (own, other)
    )
    size, other_size = ours.total(), theirs.total()
    rows = build(own).keywords(build(other), None, n=n, ignore_case=ignore_case)
    marked = {one for one in ours if ours[one] * other_size > theirs[one] * size}
    assert {row.ngram for row in rows} == marked
    assert [row.score for row in rows] == sorted((row.score for row in rows), reverse=True)
    for ngram, _, count, reference, score, ratio in rows:
        assert (count, reference) == (ours[ngram], theirs[ngram])
        table = [[count, size - count], [reference, other_size - reference]]
        assert score == pytest.approx(chi2_contingency(table, False, "log-likelihood")[0])
        assert 2**ratio == pytest.approx(count / size / ((reference or 0.5) / other_size))


def test_keywords_need_corpora_that_were_read_alike():
    own = build([["The", "sea", "The"]])
    assert [row.ngram for row in own.keywords(build([["The"]], lowercase=True))] == ["sea"]
    with pytest.raises(nextgram.InputError, match="read both alike"):
        own.keywords(build([["a"]], tokenizer="chars"))
    with pytest.raises(nextgram.InputError, match="must be an Index"):
        own.keywords("other.txt")


@given(LINES, st.integers(0, 3), st.integers(1, 3))
def test_collocates_agree_with_nltk(lines, left, right):
    near, alone = Counter(), Counter()
    for line in lines:
        words = [word for word in line if word != ","]
        nodes = [at for at, word in enumerate(words) if word == "x"]
        alone.update(words)
        near.update(
            word
            for at, word in enumerate(words)
            if word != "x" and any(-left <= at - node <= right for node in nodes)
        )
    hits, index = alone.pop("x", 0), build(lines)
    for rank in ("likelihood", "pmi", "logdice"):
        rows = index.collocates("x", (left, right), None, rank=rank, min_count=1)
        assert {row.token: row.left + row.right for row in rows} == near
        for token, count, _, _, frequency, score in rows:
            assert (count, frequency) == (near[token], alone[token])
            table = count, (near.total(), frequency), alone.total()
            if rank == "likelihood":
                expected = BigramAssocMeasures.likelihood_ratio(*table)
                assert abs(score) == pytest.approx(expected, abs=1e-6)
            elif rank == "pmi":
                assert score == pytest.approx(BigramAssocMeasures.pmi(*table))
            else:
                dice = BigramAssocMeasures.dice(count, (hits, frequency), 0)
                assert score == pytest.approx(14 + math.log2(dice))


def test_collocates_have_sides():
    index = Index.build(
        text="The white whale dived. A White whale's jaw, white as snow. Snow fell."
    )
    rows = index.collocates("whale", 2, stop_words="en", ignore_case=True)
    assert [row[:5] for row in rows] == [
        ("white", 3, 2, 1, 3),
        ("dived", 1, 0, 1, 1),
        ("jaw", 1, 0, 1, 1),
    ]
    assert rows[:1].spec()["data"]["values"][0]["side"] == "left"
