"""Files in format version 1, which every later release must open. Never write them again."""

from pathlib import Path

import pytest

import nextgram

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.mark.parametrize("name", ["model-v1.ngram", "compact-v1.ngram"])
def test_a_model_scores_as_it_did(name):
    model = nextgram.load(FIXTURES / name)
    assert model.info.ngrams == [25, 36, 38]
    assert "café" in model.vocabulary
    assert model.score("The tide is out.")[:3] == pytest.approx((-2.313029, 6, 0))
    assert model.score("A zebra said no.")[:3] == pytest.approx((-8.336669, 6, 3))
    assert model.predict("the tide", 1) == [("is", pytest.approx(0.7617187))]


def test_a_model_still_knows_its_sentences_and_its_quotes():
    model = nextgram.load(FIXTURES / "model-v1.ngram")
    assert set(model.generate_many(300, seed=1, novel=True)) == {
        '"The gulls said that the tide is in," said the keeper.',
        '"The tide is out."',
    }


def test_a_model_can_still_learn():
    model = nextgram.update(FIXTURES / "model-v1.ngram", text="The tide is high.")
    assert dict(model.choices("tide is")) == pytest.approx(
        dict.fromkeys(["in", "out", "high"], 1 / 3)
    )


def test_a_grammar():
    grammar = nextgram.Grammar.load(FIXTURES / "grammar-v1.grammar")
    assert grammar.tagger.tag(["the", "baker", "sells", "bread", "."])[:3] == ["DT", "NN", "VBZ"]
    assert grammar.weights[0] == pytest.approx(-0.03733503)


def test_a_classifier():
    classifier = nextgram.Classifier.load(FIXTURES / "classifier-v1.classifier")
    assert classifier.classify("a calm day") == ("fair", pytest.approx(0.8288432))


def test_learned_words():
    model = nextgram.load(FIXTURES / "model-v1.ngram")
    keyboard = nextgram.Predictor(model, FIXTURES / "memory-v1.memory")
    assert keyboard.suggest("The lan")[0].token == "lanternfish"
