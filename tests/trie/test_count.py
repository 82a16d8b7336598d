import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import Reference, corpora, stored_ngrams, train_lines, zipf_lines

import nextgram
from nextgram.trie import count, suffix_links, windows


@given(corpora, st.integers(1, 12), st.booleans(), st.sampled_from([2, 7, 1 << 17]))
def test_counts_equal_brute_force_wherever_the_pieces_are_cut(sentences, order, boundaries, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(windows, "PIECE_WINDOWS", size)
        patch.setattr(windows, "_SHARD_WINDOWS", 5)
        model = nextgram.train(sequences=sentences, order=order, boundaries=boundaries, threads=1)
    counted = {ngram: count for ngram, count in stored_ngrams(model).items() if count}
    assert counted == Reference(sentences, order, boundaries).counts


def test_one_phrase_repeated_is_shared_among_pieces():
    model = train_lines(["la " * 600_000], order=3)
    assert stored_ngrams(model)["la", "la", "la"] == 599_998


@pytest.mark.parametrize("options", [{}, {"boundaries": False}, {"prune": [0, 1, 2]}])
def test_the_file_does_not_depend_on_how_the_work_is_done(tmp_path, monkeypatch, options):
    lines = zipf_lines(40_000)

    def saved(**how):
        train_lines(lines, order=4, **options, **how).save(tmp_path / "model.ngram")
        return (tmp_path / "model.ngram").read_bytes()

    expected = saved(threads=1)
    assert saved(threads=3) == expected
    monkeypatch.setattr(windows, "PIECE_WINDOWS", 5000)
    assert saved(threads=2) == expected
    for module in (count, suffix_links):  # As with more than 2^31 tokens.
        monkeypatch.setattr(module, "index_type", lambda _: np.dtype(np.int64))
    assert saved(threads=2) == expected
