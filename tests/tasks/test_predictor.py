import pytest
from hypothesis import given
from hypothesis import strategies as st

import nextgram
from nextgram import Predictor
from nextgram.tasks import notebook
from nextgram.text.casefold import is_one_slip

TEXT = (
    "We met in London today. We met in Lisbon once. We met in long rooms. See you tomorrow. "
    "See you tonight. See you there. See you today. See you then. I won't go. The end."
)


@pytest.fixture
def keyboard():
    return Predictor(nextgram.train(text=TEXT))


def words(keyboard, text, k=3):
    return [word for word, _ in keyboard.suggest(text, k)]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("see you tom", "tomorrow"),
        ("SEE ", "you"),
        ("we met in lond", "London"),
        ("WE MET IN LOND", "London"),
        ("see you Tom", "Tomorrow"),
        ("tom", "Tomorrow"),
        ("The end.", "See"),
        ("i won’", "won't"),
        ("see you tmor", "tomorrow"),
        ("see you otmo", "tomorrow"),
        ("see you tomm", "tomorrow"),
        ("we met in kisb", "Lisbon"),
    ],
)
def test_the_right_word_in_the_right_case(keyboard, text, first):
    assert words(keyboard, text)[0] == first


def test_suggestions_are_words_with_the_models_probabilities(keyboard):
    assert "." not in words(keyboard, "see you today ", 100)
    [(word, probability)] = keyboard.suggest("We met ", 1)
    assert probability == pytest.approx(keyboard.model.probability(word, ["We", "met"]))
    assert words(keyboard, "qqqqq") == []


def test_a_word_that_was_passed_over_makes_way(keyboard):
    first = words(keyboard, "see you ", 2)
    second = words(keyboard, "see you t", 2)
    assert not set(first) & set(second)
    assert words(keyboard, "see you t", 2) == second
    assert first[0] in words(keyboard, "see you " + first[0][:-1], 2)
    assert words(keyboard, "see you ", 2) == first


def test_it_learns_saves_and_forgets_without_touching_the_model(keyboard, tmp_path):
    model, before = keyboard.model, keyboard.suggest("see you in ")
    keyboard.learn("See you in Zagreb. Call McTavish now.")
    assert words(keyboard, "see you in ")[0] == "Zagreb"
    assert words(keyboard, "mct") == words(keyboard, "mcv") == ["McTavish"]
    assert "Zagreb" not in model.vocabulary
    assert Predictor(model).suggest("see you in ") == before

    keyboard.save(tmp_path / "mine.memory")
    again = Predictor(model, tmp_path / "mine.memory")
    assert again.suggest("see you in ") == keyboard.suggest("see you in ")

    again.forget("zagreb")
    assert (words(again, "zag"), words(again, "mct")) == ([], ["McTavish"])
    again.save(tmp_path / "mine.memory")
    assert b"Zagreb" not in (tmp_path / "mine.memory").read_bytes()
    again.forget()
    assert again.suggest("see you in ") == before


def test_the_oldest_text_is_dropped_at_the_limit(keyboard, monkeypatch):
    monkeypatch.setattr(notebook, "MAX_TOKENS", 40)
    keyboard.learn("Quokka")
    for number in range(30):
        keyboard.learn(f"Zebra{number} runs")
    assert words(keyboard, "quo") == []
    assert words(keyboard, "zebra29")[0] == "Zebra29"


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("see you tom", "see you London "),
        ("see you ", "see you London "),
        ("", "London "),
        ("well,", "well, London "),
        ('he said "lo', 'he said "London '),
        ("well (", "well (London "),
    ],
)
def test_accepting_a_word(keyboard, text, result):
    assert keyboard.accept(text, "London") == result


def test_other_kinds_of_model(tmp_path):
    nextgram.train(text=TEXT, tokenizer="whitespace").save(tmp_path / "model.arpa")
    assert words(Predictor(nextgram.load(tmp_path / "model.arpa")), "see you tom") == ["tomorrow"]
    chinese = Predictor(nextgram.train(text="今天下雨。今天下雪。"))
    assert chinese.accept("今天", words(chinese, "今天")[0]) == "今天下"
    for options in ({"order": 1}, {"boundaries": False}, {"smoothing": "mle"}):
        keyboard = Predictor(nextgram.train(text=TEXT, **options))
        keyboard.learn("See you tomorrow")
        assert words(keyboard, "see you tom") == ["tomorrow"]


def test_mistakes_are_named(keyboard, tmp_path):
    with pytest.raises(nextgram.InputError, match="chars tokenizer"):
        Predictor(nextgram.train(text=TEXT, tokenizer="chars"))
    with pytest.raises(TypeError, match="string"):
        keyboard.suggest(None)
    keyboard.model.save(tmp_path / "model.ngram")
    with pytest.raises(nextgram.ModelFileError, match="not a memory file"):
        Predictor(keyboard.model, tmp_path / "model.ngram")


short_words = st.text("abé", min_size=1, max_size=5)


@given(st.lists(short_words, min_size=1, max_size=20), st.text("abé", min_size=2, max_size=4))
def test_slips_equal_brute_force(vocabulary, typed):
    model = nextgram.train(sequences=[vocabulary])
    cuts = [(typed[:at], typed[at:]) for at in range(len(typed))]
    meant = [
        *(a + b[1:2] + b[0] + b[2:] for a, b in cuts),
        *(a + letter + b[skip:] for a, b in cuts for letter in ("", *"abé") for skip in (0, 1)),
    ]
    expected = {word for word in vocabulary if word.startswith(tuple(meant))}
    assert {model.vocabulary[id] for id in model.lexicon.forms.nearly_starting(typed)} == expected
    assert {word for word in vocabulary if is_one_slip(typed, word)} == expected
