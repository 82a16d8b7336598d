import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nextgram
from nextgram import storage
from nextgram.runtime.chunked import Chunked, Part
from nextgram.trie import bitpack, packed
from nextgram.trie.columns import Column


def values_of(numbers, largest=None):
    return bitpack.Values.of(Chunked.of(np.array(numbers, np.int64)), 2, largest)


def column_of(shape, arrays):
    whole = {f"x{ending}": storage.gathered(array) for ending, array in arrays.items()}
    return Column.from_file("x", whole, shape)


@given(st.integers(1, 56), st.data())
def test_columns_round_trip_at_every_width(bits, data):
    numbers = data.draw(st.lists(st.integers(0, 2**bits - 1), max_size=80))
    assert column_of(*bitpack.plain(values_of(numbers), bits)).integers().tolist() == numbers


@pytest.mark.parametrize("length", [639, 640, 641, 600_001])
def test_a_few_large_values_become_patches(length):
    numbers = np.random.default_rng(length).zipf(2.0, length)
    numbers[[0, -1]] = 2**40, 2**55
    column = column_of(*bitpack.patched(values_of(numbers), Part.of))
    assert column.bits < 10
    assert np.array_equal(column.integers(), numbers)


@pytest.mark.parametrize("length", [65, 128, 300_000])
def test_offsets_are_counted_from_bases(length):
    offsets = 2**33 + np.cumsum(np.random.default_rng(0).integers(3, size=length))
    column = column_of(*bitpack.plain(bitpack.from_bases(values_of(offsets, int(offsets[-1])))))
    assert column.bits <= 7
    assert np.array_equal(column.narrow_integers(), offsets)


def test_reals_are_coded_only_if_few_differ():
    few = np.float32([0, -0.0, -np.inf, -0.3, -1e-30])
    reals = np.random.default_rng(0).choice(few, 5000, p=[0.02, 0.02, 0.02, 0.92, 0.02])
    column = column_of(*bitpack.patched(bitpack.coded(Chunked.of(reals), 1), Part.of))
    assert (column.width, column.reals().tobytes()) == (3, reals.tobytes())
    assert bitpack.coded(Chunked.of(np.arange(5000, dtype=np.float32)), 1) is None


@pytest.fixture
def shrunk(monkeypatch, tmp_path):
    """The sample's model, in the forms that only long columns take."""
    monkeypatch.setattr(packed, "SHRUNK_FROM", 100)
    nextgram.train_to_file(tmp_path / "shrunk.ngram", text=nextgram.sample_text())
    return tmp_path / "shrunk.ngram"


def test_the_smaller_forms_lose_nothing(tales, shrunk):
    model = nextgram.load(shrunk)
    assert model.info.bytes < tales.info.bytes
    assert not model.info.quantised
    for n in range(1, model.order + 1):
        assert list(model.ngrams(n)) == list(tales.ngrams(n))
    assert model.generate_many(5, seed=1) == tales.generate_many(5, seed=1)


def test_flags_without_their_patches_are_refused(tmp_path, tales):
    nextgram.compact(tales, 4).save(tmp_path / "small.ngram")
    settings, arrays = storage.load(tmp_path / "small.ngram", "model")
    name = next(name for name in arrays if name.endswith(".flags"))
    storage.save(tmp_path / "bad.ngram", "model", settings, arrays | {name: arrays[name] | -1})
    with pytest.raises(nextgram.ModelFileError, match="lacks patches"):
        nextgram.load(tmp_path / "bad.ngram")
