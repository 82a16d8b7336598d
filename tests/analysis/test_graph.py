import numpy as np
import pytest

import nextgram
from nextgram import chain_graph, transition_matrix

TEXT = "we like tea\nwe like jam\nwe want tea\nyou like tea"


def test_a_one_hot_word_times_the_matrix_is_the_next_word_distribution():
    model = nextgram.train(text=nextgram.sample_text(), order=2, smoothing="mle")
    matrix, labels = transition_matrix(model)
    for word in ("<s>", "the", "lamp", "."):
        expected = [model.probability(label, [word]) for label in labels]
        np.testing.assert_allclose((np.array(labels) == word) @ matrix, expected, atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"boundaries": False}, {"prune": [0, 1, 1]}])
@pytest.mark.parametrize("suffix", ["ngram", "arpa"])
def test_rows_add_up_to_one(tmp_path, options, suffix):
    nextgram.train(text=TEXT, **options).save(tmp_path / f"m.{suffix}")
    matrix, labels = transition_matrix(nextgram.load(tmp_path / f"m.{suffix}"))
    np.testing.assert_allclose(matrix.sum(axis=1), 1)
    assert labels[matrix[[labels.index("like")]].argmax()] == "tea"


def test_the_states_around_a_word():
    model = nextgram.train(text=TEXT, order=3)
    assert chain_graph(model, "like", depth=1) == [
        ("like", "tea", 2 / 3),
        ("like", "jam", 1 / 3),
        ("we", "like", 2 / 3),
        ("you", "like", 1),
    ]
    assert chain_graph(model, "so we like", k=1, depth=9) == [
        ("we like", "like tea", 0.5),
        ("like tea", "tea </s>", 1),
        ("<s> we", "we like", 2 / 3),
    ]
    assert chain_graph(model, k=1, depth=1) == [("<s>", "we", 0.75)]


def test_dot_keeps_text_as_text():
    model = nextgram.train(text='a"b\\ c', tokenizer="whitespace")
    dot = chain_graph(model, 'a"b\\', depth=1, before=0).to_dot()
    assert '0 [label="a\\"b\\\\", penwidth=2];' in dot
    assert '0 -> 1 [label="1"' in dot


def test_mistakes_are_named():
    with pytest.raises(nextgram.InputError, match="has not seen 'zebra'"):
        chain_graph(nextgram.train(text=TEXT), "zebra")
    with pytest.raises(nextgram.InputError, match="order 1"):
        transition_matrix(nextgram.train(text=TEXT, order=1))


def test_a_path_will_do_and_steps_have_counts(tmp_path):
    nextgram.train(text="a b\na b\na c", smoothing="mle").save(tmp_path / "model")
    graph = nextgram.chain_graph(tmp_path / "model", ["a"], depth=1)
    assert (graph[0].count, graph[0].total, graph[0].followers) == (2, 3, 2)
    assert (graph.tokens["<s>"], graph[1:2].spec()["title"]) == (("<s>",), "The chain around “a”")
    assert nextgram.transition_matrix(tmp_path / "model").matrix.sum() == pytest.approx(6)
