import numpy as np
import pytest

import nextgram
from nextgram import Classifier, Lexicon, sentiment_arc

OWN = {"good": 2, "Bad": -2, "no": -1, "no good": -3, "grace": 1, "快乐": 3}
REVIEWS = {
    "soup": ["hot leek soup", "a bowl of soup", "thin soup, hot bowl"],
    "bread": ["a crusty loaf", "warm rye loaf", "crusty rye"],
    "tea": ["a pot of tea", "green tea", "strong green pot"],
}


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("Good, GOOD and bad.", 2),
        ("It is not very good.", -1.5),
        ("It isn’t bad.", 1.5),
        ("Not today, good sir.", 2),
        ("I will not. Good.", 2),
        ("Never in all my good days", 2),
        ("No bad days.", 1.5),
        ("It is no good.", -3),
        ("Bad. Good but bad.", -3.5),
        ("我很快乐", 3),
        ("", 0),
    ],
)
def test_worked_scores(text, score):
    lexicon = Lexicon(OWN)
    assert lexicon.score(text).score == score
    assert lexicon.score_many(["not", text])[1] == lexicon.score(text)


def test_the_default_lexicon_and_other_negations():
    happy, empty, sad = Lexicon().score_many(["A lovely day.", "", "Page 143 was not lovely."])
    assert (happy[1:], empty, sad[1:]) == ((1, 0, 3), (0, 0, 0, 0), (0, 1, 5))
    assert Lexicon({"gut": 2}, negations=["Nicht"]).score("nicht gut").score == -1.5


@pytest.mark.parametrize(
    "content",
    [
        "good\t1.5\t0.4\t[1, 2]\nso so\t-1\n",
        '\ufeffword,score\r\n"good",1.5\r\n\r\nso so,negative\r\n',
        "My words;\nValence;Word\n1,5;good\n−1;so so\n;\n",
        "# A comment\ngood 1.5\nso so -1",
    ],
)
def test_lexicon_files(tmp_path, content):
    (tmp_path / "words").write_bytes(content.encode())
    assert Lexicon.load(tmp_path / "words").score("good, so so").score == 0.5


def test_a_bad_line_is_named(tmp_path):
    (tmp_path / "words").write_text("word,score\nbad,very\ngood,1\n")
    with pytest.raises(nextgram.InputError, match="line 2"):
        Lexicon.load(tmp_path / "words")
    (tmp_path / "words").write_text("bad,very\ngood,1\n")
    with pytest.warns(nextgram.NextgramWarning, match="'bad,very' for a heading"):
        Lexicon.load(tmp_path / "words")


def test_an_arc_with_its_drivers_and_without_names():
    days = ("a good day for Grace. ", "a bad day, not good. ")
    text = "".join(f"Chapter {n}\n\n{day * 6}\n\n" for n, day in enumerate(days, 1))
    arc = sentiment_arc(text=text, lexicon=Lexicon(OWN), smooth=1)
    pooled = 100 * (12 - 21) / 64
    assert arc == [
        ("Chapter 1", 32, 6, 0, 100 * 12 / 32, pooled, "good", ""),
        ("Chapter 2", 32, 0, 12, -100 * 21 / 32, pooled, "", "bad, not good"),
    ]
    assert sentiment_arc(nextgram.Index.build(text=text), lexicon=Lexicon(OWN), smooth=1) == arc
    assert sentiment_arc(text="Plain words.", lexicon=Lexicon(OWN))[0][1:] == (
        2,
        0,
        0,
        0,
        0,
        "",
        "",
    )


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
