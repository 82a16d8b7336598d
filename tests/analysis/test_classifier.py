import numpy as np
import pytest

import nextgram
from nextgram import Classifier

REVIEWS = {
    "soup": ["hot leek soup", "a bowl of soup", "thin soup, hot bowl"],
    "bread": ["a crusty loaf", "warm rye loaf", "crusty rye"],
    "tea": ["a pot of tea", "green tea", "strong green pot"],
}


def test_a_classifier_for_any_labels_survives_saving(tmp_path):
    rows = [f'"{text}",{kind}' for kind, texts in REVIEWS.items() for text in texts]
    (tmp_path / "food.csv").write_text("\n".join(["text,kind", *rows, "unlabelled,"]))
    with pytest.warns(nextgram.NextgramWarning, match="1 of 10"):
        trained = Classifier.train(tmp_path / "food.csv")
    trained.save(tmp_path / "food")
    texts = ["Leek SOUP", "my rye", "more tea, please"]
    results = Classifier.load(tmp_path / "food").classify_many(texts)
    assert results == trained.classify_many(texts)
    assert [result.label for result in results] == list(REVIEWS)
    assert all(1 / 3 < result.probability < 1 for result in results)
    assert ("soup", "soup") in [row[:2] for row in trained.evidence(1)]


def test_a_classifier_sees_word_order():
    trained = Classifier.train(text=["dog bites man", "man bites dog"] * 3, labels=np.arange(6) % 2)
    assert [trained.classify(text).label for text in ("the dog bites", "a man bites")] == [0, 1]


@pytest.mark.parametrize(
    ("labels", "cause"), [(None, "no labels"), ([1], "2 texts but 1"), ([1, 1], "from 2 to")]
)
def test_mistaken_labels(labels, cause):
    with pytest.raises(nextgram.InputError, match=cause):
        Classifier.train(text=["one", "two"], labels=labels)


@pytest.mark.parametrize("tokenizer", ["words", "chars"])
@pytest.mark.parametrize("layout", ["{}/deep/a.fr", "{}.txt"])
def test_folders_or_files_are_labels(tmp_path, layout, tokenizer):
    for kind, texts in REVIEWS.items():
        path = tmp_path / "food" / layout.format(kind)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(". ".join(texts * (500 if kind == "soup" else 1)))
    trained = Classifier.train(tmp_path / "food", tokenizer=tokenizer)
    trained.save(tmp_path / "saved")
    texts = ["Leek SOUP", "a rye", "a green tea"]
    results = Classifier.load(tmp_path / "saved").classify_many(texts)
    assert results == trained.classify_many(texts)
    assert [result.label for result in results] == list(REVIEWS)
    with pytest.warns(nextgram.NextgramWarning, match="guesses"):
        assert trained.classify("雨").probability == pytest.approx(1 / 3)
