import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import Reference, corpora, train_lines, zipf_lines

import nextgram
from nextgram.sources.documents import from_strings


@given(corpora, corpora, st.integers(1, 5), st.booleans())
def test_every_way_of_scoring_equals_the_reference(sentences, tests, order, boundaries):
    model = nextgram.train(sequences=sentences, order=order, boundaries=boundaries)
    reference = Reference(sentences, order, boundaries)
    rows = model.score_many([" ".join(test) for test in tests])
    for test, row in zip(tests, rows, strict=True):
        tokens = ["<s>", *test, "</s>"] if boundaries else test
        scored = range(boundaries, len(tokens))
        expected = [math.log10(reference.probability(tokens[i], tokens[:i])) for i in scored]
        text = " ".join(test)
        assert [token.log10 for token in model.explain(text)] == pytest.approx(expected, abs=1e-5)
        for score in (row, model.score(text), model.score(text + "\n")):
            assert score.log10 == pytest.approx(sum(expected), abs=1e-4)
            assert score.tokens == len(expected)
            assert score.unknown == sum(word not in reference.outcomes for word in test)


def test_unknown_words_keep_perplexity_finite():
    model = nextgram.train(text="ducks swim\ngeese fly\n")
    scores = [model.score("herons swim"), model.score("ducks swim")]
    assert all(math.isfinite(score.perplexity) for score in scores)
    assert [(score.unknown, score.tokens) for score in scores] == [(1, 3), (0, 3)]


def test_an_impossible_unknown_word_leaves_the_known_perplexity_finite():
    score = train_lines(["a b"], order=1, smoothing="mle").score("a zebra")
    assert (score.perplexity, score.known_perplexity) == (math.inf, pytest.approx(3))


def test_real_text_beats_gibberish():
    model = nextgram.train(text="the baker sells warm bread\nthe baker sells rolls\n")
    gibberish = model.score("qzx vbn")
    assert model.score("the baker sells warm bread").perplexity < gibberish.perplexity
    assert gibberish.unknown == 2


def test_a_text_is_the_sum_of_its_sentences(tales):
    parts = ["The cat said nothing.", "It was nearly dark!"]
    assert tales.score(" ".join(parts)).log10 == pytest.approx(tales.score_many(parts).log10.sum())


def test_rows_follow_their_inputs(tales):
    texts = ["", "The goat.", "  ", "Déjà\0vu. Encore.", *["the moon"] * 70_000, "The goat."]
    scores = tales.score_many(iter(texts), threads=2)
    assert scores.tokens[:4].tolist() == [0, 4, 0, 7]
    assert len(scores) == len(texts)
    assert scores[-1] == scores[1] == pytest.approx(tales.score("The goat."))
    assert np.isnan(scores.perplexities[0])
    assert len(tales.score_many([])) == 0


def test_a_sentence_longer_than_a_batch_scores_as_one():
    model = train_lines(zipf_lines(2000), order=4)
    line = " ".join(zipf_lines(40_000, seed=1))
    (streamed,) = model.score_documents(from_strings(line, size=300_000))
    whole = model.score(line)
    assert (streamed[0].tokens, streamed[0].log10) == (whole.tokens, pytest.approx(whole.log10))


def test_explain_points_into_the_text(tales):
    text = "“It is early yet,” said the wombat."
    tokens = tales.explain(text)
    assert [text[token.start : token.end] for token in tokens[:3]] == ["“", "It", "is"]
    assert [token.token for token in tokens if token.unknown] == ["wombat"]
    assert [token.length for token in tokens[:3]] == [2, 3, 4]
    assert tokens[-1].token == "</s>"


def test_the_model_remembers_its_case_and_tokenizer():
    model = nextgram.train(text="The Cat sat.", lowercase=True)
    assert model.score("THE CAT SAT.") == model.score("the cat sat .")
    assert model.probability("CAT", ["THE"]) == model.probability("cat", ["the"])


def test_arguments_of_the_wrong_shape_are_named(tales):
    with pytest.raises(TypeError, match="list of tokens"):
        tales.probability("cat", {"the": 1})
    with pytest.raises(TypeError, match="use score"):
        tales.score_many("the cat")
    with pytest.raises(nextgram.NextgramError, match="a string or a list of tokens"):
        tales.score(None)
