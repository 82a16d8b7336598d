"""Nothing that is given to a public function is silently misread."""

import numpy as np
import pandas as pd
import pytest

import nextgram
from nextgram import InputTypeError, NextgramWarning

FRAME = pd.DataFrame({"the": ["the goat ran", "the lamp", None], "goat": [1, 2, 3]})


@pytest.fixture(scope="module")
def index():
    return nextgram.Index.build(text="the goat ran")


@pytest.mark.parametrize("given", [FRAME, {"the": 1, "goat": 2}], ids=["frame", "dict"])
@pytest.mark.parametrize(
    "call",
    [
        "model.score(given)",
        "model.predict(given)",
        "model.complete(given)",
        "model.generate(given)",
        "model.generate(include=given)",
        "model.detokenize(given)",
        "index.trends(given)",
        "index.count_many(given)",
        "nextgram.detokenize(given)",
        "nextgram.ngrams(given)",
        "nextgram.train(sequences=given)",
        "nextgram.mix(given)",
        "nextgram.Oracle(given)",
        "nextgram.chain_graph(model, given)",
        "nextgram.prune(model, counts=given)",
        "nextgram.Lexicon.load(given)",
        "index.count(given)",
        "nextgram.Classifier.train(text=['a', 'b'], labels=given)",
    ],
)
def test_a_table_is_not_read_as_its_names(call, given, tales, index):
    with pytest.raises(InputTypeError, match="must be"):
        eval(call, {"nextgram": nextgram, "model": tales, "index": index, "given": given})


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("nextgram.tokenize('A b', lowercase='no')", "True or False"),
        ("nextgram.load('any.ngram', lowercase='no')", "True or False"),
        ("nextgram.detokenize('abc')", "must be a list"),
        ("nextgram.train(frame)", "as text="),
        ("nextgram.Index.load(None)", "must name a file"),
        ("model.save(None)", "must name a file"),
        ("nextgram.train_to_file(None, text='a b')", "must name a file"),
        ("nextgram.count_ngrams(text='a b').plot(None)", "must name a file"),
        ("nextgram.filter_records(model, __file__, output=3)", "must name a file"),
        ("nextgram.train(text='a b', progress='no')", "True or False"),
        ("nextgram.CTCDecoder(frame)", "pass one column"),
        ("model.score_many([['the'], 'the goat'])", "so all must be"),
        ("model.score({'the', 'goat'})", "no order"),
        ("model.probability(['goat'], ['the'])", "a token must be a string"),
        ("model.score(['the', 1])", "a token must be a string"),
        ("model.choices('the', include='goat')", "choices has text, temperature"),
    ],
)
def test_a_wrong_type_is_named(call, cause, tales):
    with pytest.raises(InputTypeError, match=cause):
        eval(call, {"nextgram": nextgram, "model": tales, "frame": FRAME, "__file__": __file__})


def test_a_list_of_words_may_be_a_dict_but_not_a_frame(index):
    assert [row.ngram for row in index.top(1, stop_words={"the": 9, "ran": 1})] == ["goat"]
    for keyword in ("vocabulary", "abbreviations"):
        with pytest.raises(InputTypeError, match=f"{keyword} must be .* pass one column"):
            nextgram.train(text="the goat", **{keyword: FRAME})
    with pytest.raises(InputTypeError, match="pass one column"):
        index.top(stop_words=FRAME)


def test_missing_rows_of_sequences_are_counted():
    sequences = FRAME["the"].str.split()
    with pytest.warns(NextgramWarning, match="1 missing row from"):
        model = nextgram.train(sequences=sequences, order=2, smoothing="mle")
    assert model.followers(["the"]) == {"goat": 1, "lamp": 1}
    with pytest.warns(NextgramWarning, match="1 missing row from"):
        assert nextgram.Index.build(sequences=sequences).documents == 3


def test_a_phrase_given_as_a_token_is_named(tales):
    with pytest.warns(NextgramWarning, match="'The goat slept.' as one unknown token"):
        tales.score(["The goat slept.", "It woke."])
    with pytest.warns(NextgramWarning, match="'green book' as one unknown token"):
        tales.probability("green book", "the")


def test_lists_of_tokens_complete_and_score_adaptively(tales):
    assert tales.complete(["<s>", "said", "the", "f"]) == tales.complete("said the f")
    lines = ["The goat wrote to the ferryman", "", "The goat wrote"] * 2
    as_lists = nextgram.score_adaptively(tales, (line.split() for line in lines))
    np.testing.assert_allclose(as_lists.rows, nextgram.score_adaptively(tales, lines).rows)
    assert nextgram.score_adaptively(tales, [[]]).tokens.tolist() == [0]
    assert tales.score([]).tokens == 0


def test_a_column_of_tokens_is_a_phrase(index):
    assert index.count(pd.Series(["the", "goat"])) == 1


def test_reprs_are_short(tales, index):
    assert repr(index) == "<Index of 3 tokens in 1 document>"
    assert "score=0.333333)" in repr(index.top(1))
    assert repr(nextgram.Tagger.train([[("a", "DT"), ("b", "NN")]])) == "<Tagger of 2 tags>"
    assert repr(nextgram.Chat(tales)) == "<Chat: topic None>"
    assert repr(nextgram.Predictor(tales)) == f"<Predictor on {tales!r}>"


@pytest.mark.parametrize(("name", "cause"), [("split", "must be one of"), ("temp_dir", "a path")])
def test_a_column_is_no_choice_and_no_path(name, cause):
    with pytest.raises(nextgram.NextgramError, match=cause):
        nextgram.train(text="a", **{name: FRAME["the"]})
