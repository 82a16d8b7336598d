import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import corpora, histories, train_lines, zipf_lines

import nextgram


def assert_is_the_top(model, found, context, k, prefix=""):
    words = [token for token in list(model.vocabulary)[3:] if token.startswith(prefix)]
    exact = {word: model.probability(word, ["<s>", *context]) for word in words}
    best = sorted(filter(None, exact.values()), reverse=True)[:k]
    assert [probability for _, probability in found] == pytest.approx(best)
    assert [exact[token] for token, _ in found] == pytest.approx(best)
    assert len({token for token, _ in found}) == len(found)


@given(
    corpora,
    st.integers(1, 4),
    histories,
    st.integers(1, 8),
    st.sampled_from(["kneser-ney", "mle", "stupid-backoff"]),
)
def test_top_k_equals_brute_force(sentences, order, history, k, smoothing):
    model = nextgram.train(sequences=sentences, order=order, smoothing=smoothing)
    assert_is_the_top(model, model.predict(" ".join(history), k), history, k)


def test_top_k_equals_brute_force_on_large_families():
    lines = zipf_lines(4000, vocabulary=5000)
    model = train_lines(lines)
    for context in ([], ["w1"], ["w1", "w1"], ["nope"], lines[7].split()):
        text = " ".join([*context, ""])
        assert_is_the_top(model, model.predict(text, 40), context, 40)
        for prefix in ("w1", "w44", "x"):
            assert_is_the_top(model, model.complete(text + prefix, 5), context, 5, prefix)


def test_the_context_is_the_last_sentence(tales):
    assert tales.predict("The goat left. The keeper") == tales.predict("The keeper")
    assert tales.predict("The goat left. ") == tales.predict("")
    assert tales.predict("the green", k=1)[0].token == "book"
    assert tales.complete("said the f", k=1)[0].token == "ferryman"
    assert tales.complete("said the ") == tales.predict("said the")


@pytest.mark.parametrize("typed", ["we won", "we won'", "we won’"])
def test_a_contraction_is_offered_whole(typed):
    model = nextgram.train(text="we won't wait\nwe won’t go\n")
    assert [prediction.token for prediction in model.complete(typed)] == ["won't"]


def test_a_space_is_part_of_a_character_context():
    model = nextgram.train(text="ab cd", tokenizer="chars")
    assert [model.predict(text, 1)[0].token for text in ("ab", "ab ")] == [" ", "c"]
