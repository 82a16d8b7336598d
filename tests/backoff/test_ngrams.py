import inspect
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest

import nextgram
from nextgram import InputError, InputTypeError

LINES = ["to do is to be", "to be is to do", "to be or no to be", "do be do be do"]


@pytest.fixture(scope="module")
def model():
    return nextgram.train(text=LINES, order=3, smoothing="mle")


def test_followers_are_the_counts_after_exactly_these_tokens(model):
    assert list(model.followers(["to"]).items()) == [("be", 4), ("do", 2)]
    assert model.followers(["<s>", "to"]) == model.followers("<s> to") == {"be": 2, "do": 1}
    assert model.followers(["is", "to"]) == {"be": 1, "do": 1}
    assert model.followers(["wombat"]) == model.followers(["no", "no"]) == {}
    assert model.followers()["</s>"] == 4
    with pytest.raises(InputError, match="at most 2 tokens"):
        model.followers(["to", "be", "or"])
    with pytest.raises(InputError, match="no counts"):
        nextgram.compact(model).followers(["to"])


def test_ngrams_have_the_values_that_arpa_would():
    model = nextgram.train(text=LINES, order=3)
    bigrams = {tokens: rest for tokens, *rest in model.ngrams(2)}
    assert bigrams["to", "be"][0] == 4
    assert 10 ** bigrams["to", "be"][1] == pytest.approx(model.probability("be", ["to"]))
    weight = model.probability("no", ["to", "be"]) / model.probability("no", ["be"])
    assert 10 ** bigrams["to", "be"][2] == pytest.approx(weight)
    assert [len(list(model.ngrams(n))) for n in (1, 2, 3)] == model.info.ngrams
    with pytest.raises(InputError, match="from 1 to 3"):
        model.ngrams(4)


def test_a_list_means_exactly_its_tokens(model):
    for token, chance in model.predict(["do"]):
        assert chance == pytest.approx(model.probability(token, ["do"]))
    assert model.predict(["<s>", "do"]) == model.predict("do")
    assert model.probability("be", "no to") == model.probability("be", ["no", "to"])
    assert repr(model.predict("is to")[0]).endswith("probability=0.5)")


def test_lists_of_tokens_score_as_their_text(tales):
    texts = ["The keeper lit the lamp.", "", "A wombat slept."]
    lists = list(map(nextgram.tokenize, texts))
    expected = list(tales.score_many(texts))
    for given in (lists, iter(lists), pd.Series(lists), [np.array(one) for one in lists]):
        assert list(tales.score_many(given)) == expected
    assert tales.score(["<s>", *lists[0], "</s>"]) == tales.score(lists[0]) == expected[0]
    assert tales.score(["lamp."]).unknown == 1
    assert [one[:4] for one in tales.explain(lists[2])] == [
        one[:4] for one in tales.explain(texts[2])
    ]
    with pytest.raises(InputError, match="one sentence"):
        tales.score(["a", "</s>", "b"])


def test_options_are_shown_and_never_misread():
    for function in (nextgram.train, nextgram.train_to_file, nextgram.update, nextgram.compare):
        parameters = inspect.signature(function).parameters
        assert parameters["keep_licence"].default is False
        assert all(one.kind != one.VAR_KEYWORD for one in parameters.values())
    with pytest.raises(InputTypeError, match="lowercase must be True or False") as caught:
        nextgram.train(text=LINES, lowercase="no")
    assert pickle.loads(pickle.dumps(caught.value)).options == ["lowercase"]
    split = nextgram.train(sequences=pd.Series(LINES).str.split(), k=np.float32(0.5))
    assert split.followers(["to"]) == {"be": 4, "do": 2}


def test_a_pickled_model_needs_the_same_file_at_its_path(model, tmp_path):
    path = tmp_path / "m.ngram"
    model.save(path)
    pickled = pickle.dumps(nextgram.load(path))
    path.rename(tmp_path / "moved")
    with pytest.raises(FileNotFoundError, match="pickled as its path"):
        pickle.loads(pickled)
    shutil.copy(tmp_path / "moved", path)
    assert pickle.loads(pickled).score("to be") == model.score("to be")
    nextgram.train(text="other text").save(path)
    with pytest.raises(InputError, match="not the file"):
        pickle.loads(pickled)
