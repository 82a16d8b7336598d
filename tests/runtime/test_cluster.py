"""A real scheduler and two worker processes on loopback."""

import gzip
import operator
import os
from contextlib import ExitStack

import numpy as np
import psutil
import pytest
from reference import zipf_lines

import nextgram
from nextgram.runtime.workspace import workspace
from nextgram.text import shares

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")
pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", silence_logs=50, **settings) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    """A file that both workers share, with a sentence longer than a batch, and some small ones."""
    monkeypatch.setattr(shares, "SHARE_BYTES", 1 << 20)
    folder = tmp_path / "corpus"
    folder.mkdir()
    lines = zipf_lines(60_000)
    (folder / "a.txt").write_text("\n".join([*lines * 3, " ".join(lines * 3), *lines]), "utf-8")
    (folder / "b.txt").write_text(nextgram.sample_text(), "utf-8")
    (folder / "c.txt.gz").write_bytes(gzip.compress(b"One more. And the last."))
    return folder


def test_the_file_is_the_same_even_if_a_worker_is_killed(client, corpus, tmp_path):
    nextgram.train_to_file(tmp_path / "threads.ngram", corpus)
    victims = list(client.run(os.getpid).values())[:1]

    def kill_midway(stage, done, _):
        if stage == "Counting" and done and victims:
            psutil.Process(victims.pop()).kill()

    nextgram.train_to_file(
        tmp_path / "cluster.ngram", corpus, scheduler=client, progress=kill_midway
    )
    client.wait_for_workers(2)  # Later tests count on both.
    assert not victims
    assert (tmp_path / "cluster.ngram").read_bytes() == (tmp_path / "threads.ngram").read_bytes()
    assert sorted(os.listdir(tmp_path)) == ["cluster.ngram", "corpus", "threads.ngram"]


def test_the_command_takes_an_address(client, run, tales_file, tales):
    output, address = tales_file.with_suffix(".ngram"), client.scheduler.address
    assert run("train", tales_file, "-o", output, "--scheduler", address).code == 0
    assert nextgram.load(output).info == tales.info


def test_a_worker_s_error_keeps_its_cause(client, tmp_path):
    (tmp_path / "latin.txt").write_bytes("déjà vu".encode("latin-1"))
    with pytest.raises(nextgram.InputError, match="encoding="):
        nextgram.train(tmp_path / "latin.txt", scheduler=client, temp_dir=tmp_path)


def test_the_workers_notes_are_summed(client, tmp_path, monkeypatch):
    monkeypatch.setattr(shares, "SHARE_BYTES", 10)
    (tmp_path / "a.csv").write_text("by,text\n" + "Ann,hot tea\nBob,cold soup\n" * 9)
    (tmp_path / "b.csv").write_text("by,text\nBob,stale bread\n")
    options = {"where": {"by": "Ann"}, "scheduler": client, "temp_dir": tmp_path}
    with pytest.warns(nextgram.NextgramWarning, match="left out 10 other rows"):
        model = nextgram.train(tmp_path / "a.csv", tmp_path / "b.csv", **options)
    assert list(model.vocabulary)[3:] == ["hot", "tea"]


@pytest.mark.parametrize("lines", [False, True])
def test_scores_are_the_same(client, corpus, tales, tmp_path, lines):
    here = nextgram.score_files(tales, corpus, lines=lines)
    there = nextgram.score_files(tales, corpus, lines=lines, scheduler=client, temp_dir=tmp_path)
    assert len(here) == 3 or lines
    np.testing.assert_allclose(there.rows, here.rows)


def test_a_model_that_is_large_for_a_worker_is_opened_outside_it(client, tmp_path):
    workers = set(client.run(os.getpid).values())
    for model_bytes, is_outside in [(1, False), (1 << 50, True)]:
        with workspace(temp_dir=tmp_path, scheduler=client, model_bytes=model_bytes) as work:
            [pid] = work.map("Asking", operator.call, [os.getpid])
            assert (pid not in workers) == is_outside
    with (
        workspace(temp_dir=tmp_path, scheduler=client, model_bytes=1 << 50) as work,
        pytest.raises(nextgram.MissingFileError, match="absent"),
    ):
        work.map("Failing", nextgram.load, [tmp_path / "absent.ngram"])


def test_losing_the_scheduler_is_an_error_of_ours(tales_file, tmp_path):
    settings = {
        "n_workers": 1,
        "processes": False,
        "protocol": "tcp",
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        ExitStack() as stack,
        distributed.LocalCluster(host="127.0.0.1", silence_logs=50, **settings) as cluster,
    ):

        def lose(stage, *_):
            if stage == "Counting":
                stack.enter_context(dask.config.set({"distributed.comm.timeouts.connect": "1s"}))
                cluster.sync(cluster.scheduler.close)

        with pytest.raises(nextgram.FileError, match="lost the connection"):
            nextgram.train(
                tales_file, scheduler=cluster.scheduler_address, temp_dir=tmp_path, progress=lose
            )
    assert os.listdir(tmp_path) == [tales_file.name]
