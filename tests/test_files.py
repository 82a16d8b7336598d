"""The one rule for outputs, through every command and call that writes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import nextgram

NEXTGRAM = [sys.executable, "-m", "nextgram"]
WRITERS = [
    "train tales.txt -o out.ngram",
    "train tales.txt -o out.arpa",
    "convert tales.ngram out.arpa.gz",
    "merge tales.ngram tales.ngram -o out.ngram",
    "index tales.txt -o out.index",
    "score tales.ngram in.jsonl -o out.jsonl",
    "score tales.ngram in.jsonl -o out.jsonl.gz",
    "count tales.txt --plot out.svg",
]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and /dev")


@pytest.fixture(autouse=True)
def folder(tmp_path, tales, tales_file, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tales.save("tales.ngram")
    Path("in.jsonl").write_text('{"text": "The cat sat."}\n')


@pytest.mark.parametrize("command", WRITERS)
def test_a_command_replaces_its_own_output_and_nothing_else(run, command):
    target = Path(command.split()[-1])
    assert [run(*command.split()).code for _ in range(2)] == [0, 0]
    target.write_text("my only copy")
    refused = run(*command.split())
    assert (refused.code, target.read_text()) == (2, "my only copy")
    assert "not written by nextgram" in refused.err
    target.write_text("")
    assert run(*command.split()).code == 0


def test_a_file_of_another_kind_is_kept(run, tales):
    assert "is a model file, not an index" in run("index", "tales.txt", "-o", "tales.ngram").err
    assert "not a records" in run("score", "tales.txt", "in.jsonl", "-o", "tales.ngram").err
    with pytest.raises(nextgram.InputError, match="will not be replaced"):
        nextgram.Predictor(tales).save("tales.ngram")
    assert nextgram.load("tales.ngram").info == tales.info


def test_a_copy_of_our_arpa_is_known_by_its_first_line(tales):
    tales.save("a.arpa.gz")
    tales.save(shutil.copyfile("a.arpa.gz", "b.arpa.gz"))
    Path("theirs.arpa").write_text("\\data\\\nngram 1=3\n")
    with pytest.raises(nextgram.InputError, match="not written by nextgram"):
        tales.save("theirs.arpa")


def test_text_in_a_folder_that_is_trained_on_is_an_input(run):
    os.mkdir("corp")
    assert run("score", "tales.ngram", "tales.txt", "-o", "corp/b.txt").code == 0
    assert "both an input" in run("score", "corp", "in.jsonl", "-o", "corp/b.txt").err


def test_stamps_are_kept_in_the_cache_where_files_have_no_attributes(run, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delattr(os, "setxattr", raising=False)
    command = ["score", "tales.ngram", "in.jsonl", "-o", "out.jsonl"]
    assert [run(*command).code for _ in range(2)] == [0, 0]
    with open("out.jsonl", "a") as file:
        file.write("{}\n")
    assert run(*command).code == 2


@posix
@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_standard_output_is_appended_to(name):
    log = Path("log")
    log.write_bytes(b"earlier\n")
    with open(log, "ab") as file:
        command = [*NEXTGRAM, "convert", "tales.ngram", name, "--json"]
        done = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, check=True)
    assert log.read_bytes() == b"earlier\n" + Path("tales.ngram").read_bytes()
    assert b'"order": ' in done.stderr
    assert not os.path.exists("-")


def test_records_go_to_standard_output(run):
    assert run("score", "tales.ngram", "in.jsonl", "-o", "-").out.startswith('{"text": "The cat')


def test_copying_over_a_loaded_model_changes_nothing(tales):
    loaded = nextgram.load("tales.ngram")
    nextgram.train(text="other text").save("other.ngram")
    shutil.copyfile("other.ngram", "tales.ngram")
    assert loaded.score("The cat sat.") == tales.score("The cat sat.")


@posix
@pytest.mark.parametrize("command", ["--help", "tokenize tales.txt"])
def test_a_closed_pipe_exits_with_141(command):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*NEXTGRAM, *command.split()], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.returncode == 141
    assert b"Error" not in done.stderr


@posix
def test_a_hangup_leaves_no_temporary_file():
    command = [*NEXTGRAM, "score", "tales.ngram", "-", "-o", "out.txt"]
    before = set(os.listdir())
    with subprocess.Popen(command, stdin=subprocess.PIPE, preexec_fn=_heed_hangups) as process:
        process.stdin.write(b"The cat sat.\n" * 1000)
        process.stdin.flush()
        while set(os.listdir()) == before and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGHUP)
        assert process.wait(60) == 130
    assert set(os.listdir()) == before


def _heed_hangups():
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
