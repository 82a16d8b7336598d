import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest
from safetensors import safe_open

import nextgram
from nextgram import ModelFileError, storage


@pytest.fixture
def saved(tmp_path, tales):
    path = tmp_path / "模型" / "żółw.ngram"
    path.parent.mkdir()
    tales.save(path)
    return path


def test_a_loaded_model_is_the_same_model(saved, tales):
    loaded = nextgram.load(saved)
    assert loaded.info == tales.info
    assert loaded.score("The cat slept.") == tales.score("The cat slept.")
    assert loaded.generate_many(9, seed=1) == tales.generate_many(9, seed=1)
    loaded.save(saved.with_name("again.ngram"))
    assert saved.with_name("again.ngram").read_bytes() == saved.read_bytes()


def test_the_container_is_safetensors(saved, tales):
    with safe_open(saved, "numpy") as file:
        assert file.metadata()["version"] == "2"
        assert file.get_tensor("vocabulary").tobytes().decode().split("\0")[:-1] == list(
            tales.vocabulary
        )


def test_any_cut_or_altered_byte_is_refused(saved):
    data = saved.read_bytes()
    for at in [*range(0, 2400, 37), *range(2400, len(data), 2999), len(data) - 1]:
        for number, damaged in enumerate(
            (data[:at], data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :])
        ):
            path = saved.with_name(f"{at}-{number}.ngram")
            path.write_bytes(damaged)
            with pytest.raises(ModelFileError, match=r"cut short|damaged|not a nextgram|version"):
                nextgram.load(path)


def test_a_well_signed_file_with_bad_offsets_is_refused(saved):
    settings, arrays = storage.load(saved, "model")
    starts = arrays["3.starts"].copy()
    starts[100:104] = 255
    storage.save(saved.with_name("forged.ngram"), "model", settings, arrays | {"3.starts": starts})
    with pytest.raises(ModelFileError, match="offsets are out of order"):
        nextgram.load(saved.with_name("forged.ngram"))


def test_other_files_are_refused_with_the_cause(tmp_path, tales, monkeypatch):
    (tmp_path / "pickled.ngram").write_bytes(pickle.dumps({}))
    with pytest.raises(ModelFileError, match="not a nextgram model"):
        nextgram.load(tmp_path / "pickled.ngram")
    with pytest.raises(FileNotFoundError, match=r"missing\.ngram"):
        nextgram.load(tmp_path / "missing.ngram")
    with monkeypatch.context() as patch:
        patch.setattr(storage, "VERSION", storage.VERSION + 1)
        tales.save(tmp_path / "later.ngram")
    with pytest.raises(ModelFileError, match="upgrade"):
        nextgram.load(tmp_path / "later.ngram")


def test_a_full_disk_leaves_the_old_file_whole(saved, monkeypatch):
    before = saved.read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(nextgram.FileError, match="No space left"):
        nextgram.train(text="other text").save(saved)
    assert saved.read_bytes() == before
    assert os.listdir(saved.parent) == [saved.name]


def test_a_kill_in_mid_write_leaves_the_old_file_whole(saved):
    before = saved.read_bytes()
    script = (
        "import os, sys; from nextgram.files import write_atomically\n"
        "with write_atomically(sys.argv[1]) as file: file.write(bytes(99999)); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, saved]).returncode == 9
    assert saved.read_bytes() == before


def test_threads_share_a_fresh_model(saved, tales):
    def use(model, seed):
        return model.generate(seed=seed), model.predict("the"), model.score(f"the cat {seed}")

    loaded = nextgram.load(saved)
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(use, [loaded] * 64, range(64)))
    assert results == [use(tales, seed) for seed in range(64)]


def test_models_go_to_a_process_pool(saved, tales):
    loaded = nextgram.load(saved)
    assert len(pickle.dumps(loaded)) < 1000
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        scores = [pool.submit(model.score, "The cat.").result() for model in (tales, loaded)]
    assert scores == [tales.score("The cat.")] * 2
