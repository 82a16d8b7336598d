import pickle

import numpy as np
import pytest

import nextgram
from nextgram.backoff.lookup import score_words
from nextgram.interop import kenlm
from nextgram.model import builtin

pytestmark = pytest.mark.skipif(not builtin.has_english(), reason="needs the english extra")


@pytest.fixture(scope="module")
def english():
    return nextgram.load("builtin:english")


def tokens(predictions):
    return [token for token, _ in predictions]


@pytest.mark.parametrize(
    "context", [[], ["<s>"], ["thank", "you"], ["you", ","], [",", "I"], ["."]]
)
def test_it_is_a_distribution(english, context):
    history = np.array(english.ids(context), np.int32)
    words = np.arange(len(english.vocabulary), dtype=np.int32)
    log10s = score_words(english.lookup, history, words)
    assert (10**log10s).sum() == pytest.approx(1, abs=2e-3)


def test_letter_case_punctuation_and_unknown_words_cost_what_they_should(english):
    text = 'Hello, Mr. Smith: "it\'s London (again)!"'
    assert english.score(text).unknown == 0
    assert min(token.log10 for token in english.explain(text + " Ask Zennor.")) > -9
    variants = ["We went to London.", "we went to london.", "WE WENT TO LONDON."]
    assert {round(english.score(one).log10, 4) for one in variants} == {
        round(english.score_many(variants).total.log10 / 3, 4)
    }
    assert english.score("I went home.").log10 > english.score("I went. home").log10
    assert english.score("I went home.").log10 > english.score("I went home").log10


def test_words_come_in_their_usual_case(english):
    assert tokens(english.predict("I live in new", 1)) == ["York"]
    assert tokens(english.predict("", 2)) == ["I", "The"]
    assert tokens(english.complete("I went to lon", 1)) == ["London"]
    assert tokens(english.complete("Th", 1)) == ["The"]
    assert tokens(nextgram.fill(english, "She lives in Los ___.", 1)) == ["Angeles"]
    for word in (
        "I'm",
        "Monday",
        "John",
        "China",
        "TV",
        "McCain",
        "will",
        "hi",
        "jobs",
        "favourite",
    ):
        assert english.vocabulary[english.ids([word.upper()])[0]] == word
    for sentence in english.generate_many(20, seed=1):
        assert sentence[0].isupper()
        assert sentence[-1] in ".?!"
        assert " i " not in sentence


def test_the_keyboard(english, spawn):
    keyboard = nextgram.Predictor("builtin:english")
    for text, word in {"I am very hap": "happy", "Im": "I'm", "THE MONS": "MONSTER"}.items():
        shown = [keyboard.suggest(text[:at]) for at in range(len(text) + 1)]
        assert word in tokens(shown[-1])
    assert not {"dont", "shit"} & {
        *tokens(keyboard.suggest("I don", 50) + keyboard.suggest("oh sh", 50))
    }
    keyboard.learn("Ask Mark and Zennor.")
    assert tokens(keyboard.suggest("ask Mark and ", 1)) == ["Zennor"]
    keyboard.learn("I went to Zennor today.")
    assert "Zennor" in tokens(keyboard.suggest("I went to "))
    assert spawn("type", stdin="Thank you very m\n").out.startswith("much\t")


def test_it_credits_its_makers_and_travels(english, run, tmp_path):
    assert "Carnegie Mellon" in run("info", "builtin:english").out
    assert kenlm.Model("builtin:english").order == 3
    english.save(tmp_path / "copy.ngram")
    for copy in (nextgram.load(tmp_path / "copy.ngram"), pickle.loads(pickle.dumps(english))):
        assert copy.score("HELLO, london.") == english.score("Hello, London.")


def test_the_cache_heals_or_is_done_without(tales, tmp_path, monkeypatch):
    built = []
    monkeypatch.setattr(builtin, "user_cache", lambda: tmp_path / "cache")
    monkeypatch.setattr(
        "nextgram.model.builtin.english.build_english", lambda _: built.append(1) or tales._contents
    )
    for _ in range(2):
        nextgram.load("builtin:english")
    [path] = (tmp_path / "cache" / "builtin").iterdir()
    path.write_bytes(b"damaged")
    for _ in range(2):
        assert nextgram.load("builtin:english").score("The goat.") == tales.score("The goat.")
    assert len(built) == 2
    monkeypatch.setattr(builtin, "user_cache", lambda: path)
    with pytest.warns(nextgram.NextgramWarning, match="cannot be kept"):
        nextgram.load("builtin:english")


def test_mistakes_are_named(monkeypatch):
    with pytest.raises(nextgram.InputError, match="the built-in one is builtin:english"):
        nextgram.load("builtin:french")
    monkeypatch.setattr(builtin, "find_spec", lambda _: None)
    with pytest.raises(ImportError, match="pip install pocketsphinx"):
        nextgram.load("builtin:english")


def test_a_name_made_of_common_words_has_its_capitals(english):
    assert english.detokenize(["we", "love", "new", "York"]) == "We love New York"
    assert nextgram.fill(english, "I live in ___ York.")[0].token == "New"
    assert nextgram.Predictor(english).suggest("the United st")[0].token == "States"
    assert nextgram.Predictor(english).suggest("in many stat")[0].token == "states"


def test_tasks_take_lists_of_tokens(english):
    tokens, text = ["Thank", "you", ",", "very"], "Thank you, very "
    assert nextgram.Predictor(english).suggest(tokens) == nextgram.Predictor(english).suggest(text)
    assert nextgram.fill(english, [*tokens, "___", "."]) == nextgram.fill(english, text + "___.")
    chat = nextgram.Chat(english, seed=1)
    assert "London" in chat.reply(["where", "is", "London", "?"])
