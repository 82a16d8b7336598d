import numpy as np
import pytest

import nextgram
from nextgram import Lexicon, sentiment_arc

OWN = {"good": 2, "Bad": -2, "no": -1, "no good": -3, "grace": 1, "快乐": 3}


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


@pytest.fixture(scope="module")
def english():
    return Lexicon()


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("Without doubt a superb meal", 1),
        ("Not only good, it is no wonder we won", 1),
        ("I have never been so happy", 1),
        ("I never felt so miserable", -1),
        ("I have never been happy", -1),
        ("It was not so good", -1),
        ("We couldn't be happier", 1),
        ("The film was kind of boring", -1),
        ("How kind of you", 1),
        ("I can't thank you enough", 1),
        ("The soup was pretty dull", -1),
        ("It looks like a bus", 0),
        ("The least helpful clerk", -1),
        ("At least it was warm", 1),
        ("New boots :)", 1),
        ("Not again :(", -1),
        ("Monday :'(", -1),
        ("This view 😍", 1),
        ("👍🏽", 1),
        ("That bus 😡", -1),
        ("Monday #happy", 1),
        ("He sat (as was his way;) and read page 8) of it", 0),
        ("Men die in a war, and my son is sad", -1),
    ],
)
def test_idioms_emoticons_and_emoji(english, text, sign):
    assert np.sign(english.score(text).score) == sign
    assert english.score_many([text]) == [english.score(text)]


def test_a_text_may_be_a_list_of_tokens(english):
    wanted = english.score("It is not good")
    assert english.score_many([["It", "is", "not", "good"]]) == [wanted]
    assert english.score(("It", "is", "not", "good")) == wanted


def test_a_short_sentence_of_false_friends_is_refused(english):
    with pytest.raises(nextgram.InputError, match="German"):
        english.score("Die Suppe war gut.")


GERMAN = "Die Sonne war warm, und die Kinder waren froh. Die Reise war wunderbar."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (GERMAN, "German"),
        ("Sin duda, el viaje fue muy bonito y los niños son felices.", "Spanish"),
        ("今天的天气很好。", "another language"),
        ("Tegnap este hazafelé menet megláttam egy kutyát. " * 8, "another language"),
    ],
)
def test_another_language_is_refused(english, text, language):
    for call in (
        lambda: sentiment_arc(text=text, lexicon=english),
        lambda: english.score_many([text]),
    ):
        with pytest.raises(nextgram.InputError, match=language) as caught:
            call()
        assert caught.value.options == ["lexicon"]


def test_a_foreign_text_among_others_is_named(english):
    with pytest.warns(nextgram.NextgramWarning, match="1 of 2 texts, such as text#2"):
        english.score_many([nextgram.sample_text()[:2000], GERMAN])
    with pytest.raises(nextgram.InputError, match="German"):
        english.score(GERMAN)
    with pytest.warns(nextgram.NextgramWarning, match="German"):
        english.score("Das ist nicht mein Hund")


def test_a_german_lexicon_has_its_negations_and_nouns():
    lexicon = Lexicon({"froh": 2, "Freude": 1})
    assert lexicon.score("Die Kinder waren nicht froh.").score == -1.5
    assert sentiment_arc(text="Es war eine Freude. " * 5, lexicon=lexicon)[0].positive == 5
