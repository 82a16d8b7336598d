"""Files in each format version, which every later release must open. Never write them again."""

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


@pytest.mark.parametrize(("name", "log10"), [("model", -24.12504), ("compact", -24.12489)])
def test_version_2_with_every_kind_of_column(name, log10):
    model = nextgram.load(FIXTURES / f"{name}-v2.ngram")
    score = model.score("The keeper lit the lamp. A zebra said no.")
    assert score[:3] == pytest.approx((log10, 13, 3))
    assert model.detokenize(["I", "write", "C", "+", "+"]) == "I write C++"
    assert len(model.rules.sentences("See Hbf. Nord.")) == 1


def test_the_other_kinds_in_version_2():
    model = nextgram.load(FIXTURES / "model-v2.ngram")
    assert max(model.followers(["of", "the"]).values()) == 2
    keyboard = nextgram.Predictor(model, FIXTURES / "memory-v2.memory")
    assert keyboard.suggest("The lanternf")[0].token == "lanternfish"
    index = nextgram.Index.load(FIXTURES / "index-v2.index")
    assert (index.documents, index.count("The tide")) == (2, 2)
    assert index.concordance("café", width=9)[0][2:] == ("ord. The ", "café", " shut.")
    classifier = nextgram.Classifier.load(FIXTURES / "classifier-v2.classifier")
    assert classifier.classify("a calm day") == ("fair", pytest.approx(0.7973513))
