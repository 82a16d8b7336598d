import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nextgram
from nextgram import Predictor
from nextgram.tasks import notebook
from nextgram.text.forms import is_one_slip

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
        ("WE MET IN LOND", "LONDON"),
        ("we met in LOND", "LONDON"),
        ("SEE YOU T", "TODAY"),
        ("WE MET ", "IN"),
        ("i wont", "won't"),
        ("see well-tom", "well-tomorrow"),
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
    assert probability == pytest.approx(keyboard.model.probability(word, ["<s>", "We", "met"]))
    assert words(keyboard, "qqqqq") == []


def test_a_word_that_was_passed_over_makes_way(keyboard):
    first = words(keyboard, "see you ", 2)
    second = words(keyboard, "see you t", 2)
    assert not set(first) & set(second)
    assert words(keyboard, "see you t", 2) == second
    assert first[0] in words(keyboard, "see you " + first[0][:-1], 2)
    assert words(keyboard, "see you ", 2) == first


def typed(keyboard, text):
    """The suggestions after the last of the key presses."""
    return [keyboard.suggest(text[:at]) for at in range(len(text) + 1)][-1]


def test_the_obvious_word_stays_with_its_probability():
    rivals = "happen happily hapless haphazard hard harsh handy heavy high hot huge hasty"
    text = "I am very happy. " * 30 + " ".join(f"It is {word}." for word in rivals.split())
    model = nextgram.train(text=text)
    for end in ("h", "ha", "hap", "happ"):
        fresh = Predictor(model).suggest("I am very " + end)
        assert typed(Predictor(model), "I am very " + end)[0] == fresh[0]
        assert fresh[0].token == "happy"
        assert fresh[0].probability > 0.5
    [(word, probability)] = Predictor(model).suggest("I am very hpap", 1)
    assert (word, probability) == ("happy", pytest.approx(fresh[0].probability))


@given(st.text("seyoutT .,'-\n", max_size=20), st.sampled_from(["words", "whitespace"]))
def test_typing_key_by_key_changes_only_the_order(text, tokenizer):
    model = nextgram.train(text=TEXT, tokenizer=tokenizer, lowercase=tokenizer == "whitespace")
    keyboard, text = Predictor(model), "see you " + text
    for at in range(len(text) + 1):
        assert set(keyboard.suggest(text[:at], 99)) == set(Predictor(model).suggest(text[:at], 99))


FRENCH = (
    "Il est déjà parti. La sécurité avant tout. Car ça va. Il a peur de l'orage. Quel cœur. "
    "Elle boit un verre d'eau. C'est l'été. Lorsqu'il pleut. Il aime Émile. I'm here. Imports fell."
)


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("il est deja", "déjà"),
        ("il est déja", "déjà"),
        ("il est de\u0301j", "déjà"),
        ("la securite", "sécurité"),
        ("car ca", "ça"),
        ("quel coeu", "cœur"),
        ("Im", "I'm"),
        ("il aime emi", "Émile"),
        ("un soir d'ora", "d'orage"),
        ("un soir d’ete", "d'été"),
        ("D'ora", "D'orage"),
        ("et lorsqu'ava", "lorsqu'avant"),
        ("ami d'Emi", "d'Émile"),
        ("un ora", "orage"),
    ],
)
def test_accents_apostrophes_and_elisions(text, offered):
    keyboard = Predictor(nextgram.train(text=FRENCH))
    assert offered in [word for word, _ in typed(keyboard, text)]
    assert keyboard.accept(text, offered) == f"{text.rpartition(' ')[0]} {offered} ".lstrip()


def test_an_accent_that_was_typed_counts_and_learned_ones_are_free_too(keyboard):
    keyboard.learn("Meet Zoë and Zoe and Zoé.")
    assert words(keyboard, "meet zoë") == ["Zoë"]
    assert set(words(keyboard, "and zoe")) == {"Zoë", "Zoe", "Zoé"}


def test_two_programs_share_a_private_file(keyboard, tmp_path):
    path, model = tmp_path / "mine.memory", keyboard.model

    def saved():
        return set(words(Predictor(model, path), "z", 9))

    first, second = keyboard, Predictor(model)
    for one, word in ((first, "Zennor"), (second, "Zagreb"), (first, "Zulu")):
        one.learn(f"Go to {word}.")
        one.save(path)
    assert saved() == {"Zennor", "Zagreb", "Zulu"}
    assert os.name != "posix" or path.stat().st_mode & 0o777 == 0o600

    second.forget("Zulu")  # Which it has not seen yet.
    second.forget("Zennor")
    second.save(path)
    first.learn("Go to Zurich.")
    first.save(path)
    assert saved() == {"Zagreb", "Zurich"}
    before = path.read_bytes()
    for one in (second, first, Predictor(model, path)):
        one.save(path)
    assert len(path.read_bytes()) == len(before)
    first.forget()
    first.save(path)
    second.save(path)
    assert saved() == set()


def test_saves_at_the_same_time_lose_nothing(keyboard, tmp_path):
    def write(name):
        own = Predictor(keyboard.model)
        for letter in "abcde":
            own.learn(name + letter)
            own.save(tmp_path / "shared.memory")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, ["zx", "zy", "zz"]))
    assert len(words(Predictor(keyboard.model, tmp_path / "shared.memory"), "z", 99)) == 15


def test_forgetting_a_word_forgets_what_has_it_as_a_part(keyboard, tmp_path):
    keyboard.learn(
        "Zennor's pub, Zennor-77, ZENNOR9, l'Zennor, #zennor, zennor@mail.org, Zennorian."
    )
    keyboard.forget("Zennor")
    keyboard.save(tmp_path / "mine.memory")
    assert words(keyboard, "a zen", 9) == ["Zennorian"]
    assert (tmp_path / "mine.memory").read_bytes().lower().count(b"zennor") == 1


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


short_words = st.text("abж", min_size=1, max_size=5)


@given(st.lists(short_words, min_size=1, max_size=20), st.text("abж", min_size=2, max_size=4))
def test_slips_equal_brute_force(vocabulary, typed):
    model = nextgram.train(sequences=[vocabulary])
    cuts = [(typed[:at], typed[at:]) for at in range(len(typed))]
    meant = [
        *(a + b[1:2] + b[0] + b[2:] for a, b in cuts),
        *(a + letter + b[skip:] for a, b in cuts for letter in ("", *"abж") for skip in (0, 1)),
    ]
    expected = {word for word in vocabulary if word.startswith(tuple(meant))}
    assert {model.vocabulary[id] for id in model.lexicon.forms.nearly_starting(typed)} == expected
    assert {word for word in vocabulary if is_one_slip(typed, word)} == expected
