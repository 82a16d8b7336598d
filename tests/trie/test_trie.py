import numpy as np
import pytest

from nextgram.trie import arrange


@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize("contexts", [1, 3, 400])
def test_pairs_are_arranged_alike_on_any_number_of_threads(monkeypatch, threads, contexts):
    monkeypatch.setattr(arrange, "_FEW_PAIRS", 0)
    pairs = np.random.default_rng(0).integers(0, [contexts, 9], (500, 2), np.int32)
    starts, words, nodes = arrange.arrange(*pairs.T.copy(), contexts + 2, threads)
    distinct, expected = np.unique(pairs, axis=0, return_inverse=True)
    assert np.array_equal(
        np.column_stack([np.repeat(range(contexts + 2), np.diff(starts)), words]), distinct
    )
    assert np.array_equal(nodes, expected.reshape(-1))
