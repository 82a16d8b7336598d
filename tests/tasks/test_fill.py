from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import corpora, train_lines

import nextgram
from nextgram import fill
from nextgram.tasks.fill import filled

frames = st.lists(st.sampled_from(["a", "b", "c", "zzz", "___"]), min_size=1, max_size=6).filter(
    lambda tokens: 1 <= tokens.count("___") <= 2
)


@given(corpora, frames, st.integers(1, 4))
def test_a_small_model_gives_the_exact_posterior(sentences, frame, order):
    model, text = train_lines(map(" ".join, sentences), order=order), " ".join(frame)
    chances = {
        " ".join(words): 10 ** model.score(text.replace("___", "{}").format(*words)).log10
        for words in product(list(model.vocabulary)[3:], repeat=frame.count("___"))
    }
    if frame.count("___") == 1:
        expected = {words: chance / sum(chances.values()) for words, chance in chances.items()}
        assert dict(fill(model, text, 40)) == pytest.approx(expected, rel=1e-3)
    else:
        found = dict(fill(model, text, 40))
        assert found.keys() == chances.keys()
        ratios = [found[words] / chances[words] for words in found]
        assert max(ratios) == pytest.approx(min(ratios), rel=1e-3)
        assert sum(found.values()) == pytest.approx(1)


TEXT = "The door was open. The tea was hot. The tea was sweet. Ann's door was shut. We ran home."


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("The ___ was open.", "door"),
        ("THE _____ WAS HOT", "tea"),
        ("___ ran home.", "We"),
        ("We ___", "ran"),
        ("It is late. ___'s door was shut.", "Ann"),
        ("The tea was sw___.", "eet"),
        ("___ ___ home. The door was ___.", "We ran open"),
    ],
)
def test_both_sides_count(text, best):
    assert fill(nextgram.train(text=TEXT), text)[0].token == best


def test_the_answer_can_be_put_in_the_text():
    text = "The ___ was open. We ___ home."
    assert (
        filled(text, fill(nextgram.train(text=TEXT), text)[0]) == "The door was open. We ran home."
    )


def test_other_kinds_of_model():
    def best(text, **options):
        return [word for word, _ in fill(nextgram.train(text=TEXT, **options), text, 1)]

    assert best("The door was ___.", tokenizer="whitespace") == ["open"]
    assert best("The do___r was", tokenizer="chars") == ["o"]
    assert best("The ___ was open.", boundaries=False) == ["door"]
    assert best("We ___ open.", smoothing="mle") == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [("No blank.", "0 blanks"), ("___ " * 51, "51 blanks"), ("___-___", "one blank")],
)
def test_mistakes_are_named(tales, text, cause):
    with pytest.raises(nextgram.InputError, match=cause):
        fill(tales, text)


def test_word_classes_judge_sequences_that_were_never_seen():
    """Lines run through four kinds of word in turn, and few of the possible pairs occur."""
    random = np.random.default_rng(0)
    rows = (random.pareto(0.6, (20_000, 4)) * 30).astype(np.int64) % 400
    model = train_lines(
        " ".join(f"{kind}{n}" for kind, n in zip("abcd", row, strict=True)) for row in rows
    )
    words = np.array(model.ids(["b300", "c300", "d300"]), np.int32)
    assert model.explain("a301 b300")[1].length == 1
    entries = (model.lexicon.forms.entry_of[ids] for ids in (model.history("a301"), words, []))
    suits = model.lexicon.classes.affinities(*entries)[:, 0]
    assert suits[0] > suits[1:].max() + 2
    answers = fill(model, "a301 ___ c302 d303", 30)
    assert {word[0] for word, _ in answers} == {"b"}
    assert 0 < sum(chance for _, chance in answers) < 1

    keyboard = nextgram.Predictor(model)
    assert {word[0] for word, _ in keyboard.suggest("a301 ", 10)} == {"b"}
    keyboard.learn("a301 b5 Zanzibar")
    assert keyboard.suggest("a301 b5 ")[0].token == "Zanzibar"
