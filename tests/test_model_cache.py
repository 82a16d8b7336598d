import os
import shutil

import numpy as np
import pytest

import nextgram
from nextgram import model_cache


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(model_cache, "user_cache", lambda: tmp_path / "cache")
    return tmp_path / "cache" / "derived"


@pytest.fixture
def saved(tales, tmp_path, monkeypatch):
    monkeypatch.setattr(model_cache, "SMALLEST_MODEL", 0)
    tales.save(tmp_path / "tales.ngram")
    return tmp_path / "tales.ngram"


def builds(model):
    """How often the arrays had to be built."""
    calls = []
    arrays = model.lexicon.kept("test", lambda: calls.append(1) or {"a": np.arange(1000)})
    assert arrays["a"].tolist() == list(range(1000))
    assert not arrays["a"].flags.writeable
    return len(calls)


def test_arrays_are_built_once_and_private(folder, saved):
    assert [builds(nextgram.load(saved)) for _ in range(3)] == [1, 0, 0]
    if os.name == "posix":
        assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_a_later_process_gives_the_same_answers(folder, saved, tales):
    def answers(model):
        model.lexicon.is_ample = True
        return (
            nextgram.Predictor(model).suggest("Said the f", 5),
            nextgram.fill(model, "The ___ came.", 5),
            model.complete("the g"),
        )

    fresh = nextgram.train(text=nextgram.sample_text(), order=tales.order)
    assert answers(nextgram.load(saved)) == answers(nextgram.load(saved)) == answers(fresh)


def test_another_model_file_or_source_builds_anew(folder, saved, monkeypatch):
    builds(nextgram.load(saved))
    assert builds(nextgram.load(shutil.copy(saved, saved.with_name("copy.ngram")))) == 1
    nextgram.train(text="Another text.").save(saved)
    assert builds(nextgram.load(saved)) == 1
    monkeypatch.setattr(model_cache, "_source_hash", lambda: "changed")
    assert builds(nextgram.load(saved)) == 1


@pytest.mark.parametrize("kept_bytes", [0, 10, 300, -1])
def test_damage_heals(folder, saved, kept_bytes):
    builds(nextgram.load(saved))
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes()[:kept_bytes])
    assert [builds(nextgram.load(saved)) for _ in range(2)] == [1, 0]


def test_nothing_is_kept_of_a_model_in_memory_or_a_small_one(folder, tales, tmp_path):
    tales.save(tmp_path / "small.ngram")
    for model in (tales, nextgram.load(tmp_path / "small.ngram")):
        assert builds(model) == builds(model) == 1
    assert not folder.exists()


def test_it_is_bounded_and_needs_no_folder(folder, saved, monkeypatch):
    monkeypatch.setattr(model_cache, "MAX_BYTES", 30_000)
    for number in range(9):
        model_cache.kept(str(number), "test", lambda: {"a": np.arange(1000)})
    assert 0 < sum(path.stat().st_size for path in folder.iterdir()) <= 30_000
    shutil.rmtree(folder)
    folder.touch()
    assert builds(nextgram.load(saved)) == 1
