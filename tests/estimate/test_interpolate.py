"""The methods beside Kneser-Ney, against values worked by hand and against nltk.lm."""

import math

import pytest
from arpa_files import assert_sums_to_one
from reference import train_lines, zipf_lines

import nextgram

# Predicted tokens: a 3, b 2, c 1, </s> 2, in all 8. With <unk> there are 5 outcomes.
LINES = ["a b a", "a b c"]


@pytest.mark.parametrize(
    ("options", "word", "context", "expected"),
    [
        ({"smoothing": "mle"}, "b", ["a"], 2 / 3),
        ({"smoothing": "mle"}, "c", ["a"], 0),
        ({"smoothing": "mle"}, "a", ["zzz"], 3 / 8),
        ({"smoothing": "witten-bell"}, "b", [], (2 + 4 / 5) / (8 + 4)),
        ({"smoothing": "witten-bell"}, "b", ["a"], (2 + 2 * 2.8 / 12) / (3 + 2)),
        ({"smoothing": "witten-bell"}, "zzz", ["a"], 2 / 5 * 0.8 / 12),
        ({"smoothing": "add-k"}, "b", ["a"], (2 + 1) / (3 + 5)),
        ({"smoothing": "add-k", "k": 0.1}, "c", ["a"], 0.1 / (3 + 0.5)),
        ({"smoothing": "add-k"}, "a", ["zzz"], 1 / 5),
        ({"smoothing": "stupid-backoff"}, "b", ["a"], 2 / 3),
        ({"smoothing": "stupid-backoff"}, "c", ["a"], 0.4 / 8),
        ({"smoothing": "stupid-backoff"}, "zzz", ["a"], 0.4 * 0.4 / 8),
    ],
    ids=str,
)
def test_worked_values(options, word, context, expected):
    model = train_lines(LINES, order=2, **options)
    assert model.probability(word, context) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("method", ["witten-bell", "add-k", "mle"])
def test_distributions_sum_to_one(method):
    model = train_lines(LINES, smoothing=method)
    assert_sums_to_one(model, [[], ["<s>"], ["<s>", "a"], ["a", "b"], ["c", "a"], ["zzz"]])


def fitted(name, **options):
    """A trigram model of nltk's that has counted just what ours do: one marker at each end."""
    lm = pytest.importorskip("nltk.lm")
    sentences = [["<s>", *line.split(), "</s>"] for line in zipf_lines(300, 30)]
    # Its vocabulary is our outcomes: <s> is none, and as a context it becomes nltk's unknown word.
    model = getattr(lm, name)(order=3, **options)
    ngrams = [
        [*nextgram.ngrams(one[1:], 1), *nextgram.ngrams(one, 2), *nextgram.ngrams(one, 3)]
        for one in sentences
    ]
    model.fit(ngrams, [word for one in sentences for word in one[1:]])
    return model, sorted({ngram[:2] for one in ngrams[:12] for ngram in one if len(ngram) == 3})


@pytest.mark.parametrize(
    ("ours", "name", "theirs"),
    [
        ({"smoothing": "mle"}, "MLE", {}),
        ({"smoothing": "add-k"}, "Laplace", {}),
        ({"smoothing": "add-k", "k": 0.2}, "Lidstone", {"gamma": 0.2}),
        ({"smoothing": "stupid-backoff"}, "StupidBackoff", {"alpha": 0.4}),
    ],
    ids=str,
)
def test_against_nltk(ours, name, theirs):
    model, (peer, contexts) = train_lines(zipf_lines(300, 30), **ours), fitted(name, **theirs)
    for context in contexts:
        for word in list(model.vocabulary)[2:]:
            assert model.probability(word, context) == pytest.approx(
                peer.score(word, context), rel=1e-5
            )


def test_witten_bell_against_nltk():
    """nltk leaves its unigrams unsmoothed, so it is given ours."""
    model = train_lines(zipf_lines(300, 30), smoothing="witten-bell")
    peer, contexts = fitted("WittenBellInterpolated")
    peer.estimator.unigram_score = model.probability
    for context in contexts:
        for word in list(model.vocabulary)[2:]:
            assert model.probability(word, context) == pytest.approx(
                peer.score(word, context), rel=1e-5
            )


def test_compare_gives_what_training_each_model_gives():
    text, held_out = "\n".join(zipf_lines(400)), "\n".join(zipf_lines(60, seed=1))
    result = nextgram.compare(text=text, held_out_text=held_out, orders=[3, 1], split="lines")
    assert len(result.trials) == 10
    for trial in result.trials:
        model = nextgram.train(
            text=text, order=trial.order, smoothing=trial.smoothing, split="lines"
        )
        assert trial.perplexity == pytest.approx(model.score(held_out).perplexity)
    assert result.recommended.order == 1  # The words are independent.
    assert result.recommended.smoothing != "stupid-backoff"


def test_compare_holds_out_every_tenth_sentence():
    lines = [f"line {number}" for number in range(1, 31)]
    result = nextgram.compare(text="\n".join(lines), split="lines", methods=["mle"])
    assert (result.tokens, result.unknown, result.recommended) == (9, 3, None)
    assert result.trials[0].perplexity == math.inf
    with pytest.raises(nextgram.InputError, match="held-out text of its own"):
        nextgram.compare(text="Too short.")


@pytest.mark.filterwarnings("ignore:read HTML codes")
def test_compare_reads_cells_as_train_does(tmp_path):
    def trials(cell):
        (tmp_path / "a.csv").write_text("text\n" + f"{cell}\n" * 20)
        return nextgram.compare(tmp_path / "a.csv", orders=[2], methods=["mle"]).trials

    assert trials("Tom &amp; I went") == trials("Tom & I went")
