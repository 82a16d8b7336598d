import numpy as np
import pytest
from arpa_files import TEA, assert_closed, assert_sums_to_one, load_text, read_entries
from hypothesis import given
from hypothesis import strategies as st
from reference import corpora, stored_ngrams, train_lines, zipf_lines

import nextgram
from nextgram import InputError
from nextgram.estimate.discounts import METHODS


def assert_same(model, expected):
    ngrams = stored_ngrams(expected)
    assert stored_ngrams(model) == ngrams
    for *context, word in ngrams:
        for one in (word, "zzz"):
            assert model.probability(one, context) == pytest.approx(
                expected.probability(one, context)
            )
    assert (model.info.tokens, model.info.sentences) == (
        expected.info.tokens,
        expected.info.sentences,
    )


@given(
    parts=st.lists(corpora, min_size=1, max_size=3),
    order=st.integers(1, 4),
    smoothing=st.sampled_from(METHODS),
    boundaries=st.booleans(),
)
def test_merging_is_training_at_once(parts, order, smoothing, boundaries):
    options = {"order": order, "smoothing": smoothing, "boundaries": boundaries}
    merged = nextgram.merge([nextgram.train(sequences=part, **options) for part in parts])
    assert_same(
        merged, nextgram.train(sequences=[one for part in parts for one in part], **options)
    )


@pytest.mark.parametrize("options", [{}, {"lowercase": True}, {"vocabulary": ["the", "a", "yak"]}])
def test_updating_a_saved_model(tmp_path, options):
    first, second = nextgram.sample_text()[:1500], 'The Yak said, "Hello." Then a yak left.'
    nextgram.train(text=first, **options).save(tmp_path / "m.ngram")
    updated = nextgram.update(tmp_path / "m.ngram", text=second)
    expected = nextgram.train(text=[first, second], **options)
    assert_same(updated, expected)


def test_a_merged_model_knows_all_its_text():
    lines = ["the cat sat on the mat", "the dog sat on the step"]
    merged = nextgram.merge([train_lines([line]) for line in lines])
    assert not set(lines) & set(merged.generate_many(30, seed=1, novel=True))


def test_what_cannot_be_exact_is_refused(tmp_path):
    lines = zipf_lines(50)
    model = train_lines(lines)
    for other, cause in [
        (train_lines(lines, order=2), r"differ in order \(3 and 2\)"),
        (train_lines(lines, lowercase=True), "differ in lowercase"),
        (train_lines(lines, prune=[0, 1]), "model 2 is pruned"),
        (train_lines(lines, min_count=2), "rare words"),
        (nextgram.compact(model), "no counts"),
        (load_text(tmp_path, TEA)[0], "no counts.*by weights"),
    ]:
        with pytest.raises(InputError, match=cause):
            nextgram.merge([model, other])
    with pytest.raises(InputError, match="order was settled"):
        nextgram.update(model, text="more", order=4)


@given(first=corpora, second=corpora, orders=st.tuples(st.integers(1, 4), st.integers(1, 3)))
def test_a_mixture_is_the_weighted_sum_and_is_normalised(first, second, orders):
    second = [[word.replace("a", "g") for word in sentence] for sentence in second]
    models = [
        nextgram.train(sequences=first, order=orders[0]),
        nextgram.train(sequences=second, order=orders[1], smoothing="witten-bell"),
    ]
    mixed = nextgram.mix(models, [3, 1])
    ngrams = stored_ngrams(mixed)
    assert set(ngrams) == {ngram for model in models for ngram in stored_ngrams(model)}
    for *context, word in ngrams:
        chances = [
            model.probability(word, context) * (word in model.vocabulary) for model in models
        ]
        assert mixed.probability(word, context) == pytest.approx(
            np.dot([0.75, 0.25], chances), rel=1e-4
        )
    assert_sums_to_one(mixed, [[], ["zzz"], *ngrams])


def test_a_pruned_model_with_a_fixed_vocabulary_mixes_with_arpa(tmp_path):
    text = "red fox runs\nred fox naps\nblue jay sings\n"
    model = nextgram.train(text=text, vocabulary=["red", "fox", "runs"], prune=[0, 1, 1])
    mixed = nextgram.mix([load_text(tmp_path, TEA)[0], model])
    assert mixed.info.tokenizer == "words"
    assert_sums_to_one(mixed, [[], *stored_ngrams(mixed)])
    mixed.save(tmp_path / "mixed.arpa")
    assert_closed(read_entries(tmp_path / "mixed.arpa"))


def test_files_that_do_not_sum_to_one_mix_into_one_that_does(tmp_path):
    sloppy = TEA.replace("-0.39794", "-0.1").replace("-0.187087\ttea </s>", "-0.01\thot hot")
    mixed = nextgram.mix([load_text(tmp_path, text)[0] for text in (sloppy, TEA)], [9, 1])
    assert_sums_to_one(mixed, [[], ["hot"], ["tea"], ["<s>"]])


def test_fitted_weights_find_the_shares_of_the_held_out_text():
    other = [line.replace("w", "v") for line in zipf_lines(1100, 40)]
    models = [train_lines(lines, order=1) for lines in (zipf_lines(1000, 40), other[:1000])]
    weights = nextgram.fit_weights(models, text=[*zipf_lines(300, 40, seed=1), *other[1000:]])
    assert weights == pytest.approx([0.75, 0.25], abs=0.04)


def test_bad_mixtures_are_refused(tales):
    for weights in ([1], [1, -1], [0, 0], ["a", "b"], [1, float("nan")]):
        with pytest.raises(InputError, match="weight"):
            nextgram.mix([tales, tales], weights)
    for options in ({"tokenizer": "chars"}, {"smoothing": "stupid-backoff"}, {"boundaries": False}):
        with pytest.raises(InputError, match="cannot be mixed"):
            nextgram.mix([tales, nextgram.train(text="Some more.", **options)])
