import numpy as np
import pytest

from nextgram.trie.trie import Trie


@pytest.mark.parametrize("largest", [1, 15, 16, 17, 255, 256, 257, 4097, 70_000])
def test_every_child_is_found_and_no_other_word_in_families_of_any_size_and_place(largest):
    random, size = np.random.default_rng(largest), 3 * largest + 40
    lengths = [largest, 0, *random.integers(largest + 1, size=5), largest]
    families = [np.sort(random.choice(size, length, replace=False)) for length in lengths]
    starts = np.pad(np.cumsum([0, *lengths]), (0, size - len(lengths)), "edge")
    words = [np.arange(size), np.concatenate(families)]
    trie = Trie([np.int32([0, size]), np.int32(starts)], list(map(np.int32, words)))
    for context, family in enumerate(families):
        expected = np.full(size, -1)
        expected[family] = starts[context] + np.arange(len(family))
        asked = np.column_stack([np.full(size, context), np.arange(size)])
        assert np.array_equal(trie.find(asked), expected)
