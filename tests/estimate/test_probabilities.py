import itertools
import math
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import Reference, corpora, histories, stored_ngrams, train_lines, zipf_lines

import nextgram

TO_BE = ["to do is to be", "to be is to do", "to be or no to be", "do be do be do"]


def total(model, context):
    return sum(model.probability(token, context) for token in model.vocabulary)


@given(corpora, st.integers(1, 5), st.booleans(), histories, st.sampled_from([0, 1, 2]), st.data())
def test_kneser_ney_equals_the_reference(sentences, order, boundaries, history, most, data):
    prune = sorted(data.draw(st.lists(st.integers(0, most), min_size=order, max_size=order)))
    model = nextgram.train(sequences=sentences, order=order, boundaries=boundaries, prune=prune)
    reference = Reference(sentences, order, boundaries, prune)
    for context in (history, ["<s>"] * boundaries + sentences[0][:2], sentences[-1]):
        assert total(model, context) == pytest.approx(1, abs=1e-5)
        for word in reference.outcomes:
            expected = reference.probability(word, context)
            assert model.probability(word, context) == pytest.approx(expected, rel=1e-5)


def test_estimated_discounts_equal_the_reference():
    lines = zipf_lines(1500, vocabulary=3000)
    model, reference = train_lines(lines), Reference([line.split() for line in lines], 3)
    assert model.info.fallback_orders == []
    for ours, expected in zip(model.info.discounts, reference.discounts, strict=True):
        assert ours == pytest.approx(expected)
    for *context, word in list(reference.adjusted)[::40]:
        assert model.probability(word, context) == pytest.approx(
            reference.probability(word, context), rel=1e-5
        )


@given(
    corpora,
    st.integers(1, 4),
    st.booleans(),
    histories,
    st.sampled_from(["mle", "witten-bell", "add-k"]),
)
def test_every_context_sums_to_one(sentences, order, boundaries, history, smoothing):
    model = nextgram.train(
        sequences=sentences, order=order, boundaries=boundaries, smoothing=smoothing
    )
    for context in (history, ["<s>", *history], sentences[0]):
        assert total(model, context) == pytest.approx(1, abs=1e-5)


def test_values_that_lmplz_gives():
    model = train_lines(TO_BE)
    assert math.log10(model.probability("<unk>")) == pytest.approx(-1.0078254, abs=1e-6)
    assert math.log10(model.probability("be", ["<s>", "to"])) == pytest.approx(-0.4086538, abs=1e-6)


def test_relative_frequencies():
    options = {"order": 2, "smoothing": "mle", "boundaries": False}
    words = train_lines(TO_BE, **options)
    assert words.probability("be", ["to"]) == pytest.approx(2 / 3)
    assert words.probability("do", ["be"]) == pytest.approx(1 / 2)
    assert words.probability("is", ["to"]) == 0
    letters = nextgram.train(text="to_be_or_not_to_be", tokenizer="chars", **options)
    assert letters.probability("_", ["o"]) == pytest.approx(1 / 2)
    assert letters.probability("o", ["t"]) == pytest.approx(2 / 3)


def test_a_tiny_corpus_trains_and_reports_the_fallback():
    with pytest.warns(nextgram.NextgramWarning, match="fallback discounts"):
        model = nextgram.train(text="owls hunt mice\nowls sleep late\n")
    assert model.info.fallback_orders == [1, 2, 3, 4]
    for context in stored_ngrams(model):
        assert total(model, context) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("order", [3, 8])
def test_one_long_line_is_one_sentence(order):
    model = nextgram.train(text="a b b a c " * 20000, order=order)
    assert model.info.sentences == 1
    assert stored_ngrams(model)["a", "c", "</s>"] == 1


def test_discounts_do_not_depend_on_the_order_of_lines():
    lines = ["we saw rain", "we saw snow", "you saw rain", "you like snow", *["we like fog"] * 2]
    expected = train_lines(lines, order=2).score("you saw fog").log10
    for shuffled in itertools.islice(itertools.permutations(lines), 0, None, 24):
        model = train_lines(shuffled, order=2)
        assert model.info.discounts[0][:2] == pytest.approx([0.4, 1.6])
        assert model.score("you saw fog").log10 == expected


def test_literal_markers_are_left_out_and_unk_is_the_unknown_word():
    with pytest.warns(nextgram.NextgramWarning, match="left out 2 literal"):
        model = train_lines(["price <s> ten </s> now five", "the <unk> sat down"])
    assert (model.info.sentences, model.info.tokens) == (2, 8)
    assert stored_ngrams(model)["the", "<unk>", "sat"] == 1
    assert total(model, ["the"]) == pytest.approx(1, abs=1e-6)
    assert model.score("price <s> ten") == model.score("price ten")


def test_blank_lines_are_not_sentences():
    assert stored_ngrams(train_lines(["", "a b", " \t", "", "b"])) == stored_ngrams(
        train_lines(["a b", "b"])
    )


@pytest.mark.parametrize("order", [1, 7, 20, 32])
def test_any_order_scores_and_generates(order):
    text = "one two three four five six seven eight"
    model = nextgram.train(text=text, order=order)
    assert model.score(text).perplexity <= model.score("eight one five").perplexity
    with warnings.catch_warnings(action="ignore"):
        assert set(model.generate(seed=1).split()) <= set(text.split())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"order": 0}, "from 1 to 32"),
        ({"order": 33}, "from 1 to 32"),
        ({"order": 2.5}, "whole number"),
        ({"tokenizer": "wrods"}, "tokenizer must be"),
        ({"smoothing": "good"}, "smoothing must be"),
        ({"split": "paragraphs"}, "split must be"),
        ({"prune": [2, 1]}, "cannot fall"),
        ({"prune": [0, 0, 0, 0, 1]}, "order is 4"),
        ({"oder": 2}, "no option oder"),
        ({"vocabulary": []}, "list is empty"),
        ({"threads": 0}, "threads"),
        ({"memory": "lots"}, "size such as"),
        ({"text": ""}, "no text"),
        ({"text": [["a"]]}, "sequences="),
        ({"text": "bad \ud800"}, "surrogate"),
        ({"text": None, "sequences": ["abc"]}, "lists of tokens"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(nextgram.NextgramError, match=cause) as caught:
        nextgram.train(**{"text": "a b", **options})
    assert isinstance(caught.value, ValueError)
