import json
import os
import signal
import subprocess
import sys
from functools import partial

import pytest

import nextgram

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def test_train_then_use_the_file(run, tales_file, tales):
    model = tales_file.with_suffix(".ngram")
    trained = run("train", tales_file, "-o", model)
    assert (trained.code, trained.out) == (0, "")
    assert f"1 document, split by sentences: {tales.info.sentences} sentences" in trained.err
    assert run(
        "generate", model, "--count", 3, "--seed", 1
    ).out.splitlines() == tales.generate_many(3, seed=1)
    assert run("predict", model, "said the").out.startswith("ferryman")
    assert json.loads(run("info", model, "--json").out)["ngrams"] == tales.info.ngrams
    assert "kneser-ney" in run("info", model).out
    score = json.loads(run("score", model, tales_file, "--json").out)
    assert score["perplexity"] == pytest.approx(tales.score(nextgram.sample_text()).perplexity)


def test_text_stands_in_for_a_model(run, tales_file, tales):
    assert (
        run("generate", tales_file, "--seed", 2).out == run("generate", "--sample", "--seed", 2).out
    )
    predictions = json.loads(run("predict", tales_file, "the k", "--complete", "--json").out)
    assert predictions["predictions"][0] == tales.complete("the k")[0]._asdict()


def test_score_prints_a_row_per_line(spawn, tales_file, tales):
    done = spawn("score", tales_file, "-", "--lines", "--json", stdin="The cat.\n\nA wombat")
    rows = [json.loads(line) for line in done.out.splitlines()]
    assert [(row["tokens"], row["unknown"]) for row in rows] == [(4, 0), (0, 0), (3, 2)]
    assert rows[0]["log10"] == pytest.approx(tales.score("The cat.").log10)


def test_tokenize(spawn):
    assert spawn("tokenize", "-", stdin="I'm here. Żółw too!").out == "I'm here .\nŻółw too !\n"


def test_the_one_compile_is_explained(spawn, tmp_path):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    runs = [
        spawn("tokenize", "-", "--tokenizer", "whitespace", stdin="a b", env=environment)
        for _ in range(2)
    ]
    assert [(done.out, done.compiled) for done in runs] == [("a b\n", True), ("a b\n", False)]


def test_control_sequences_never_reach_the_terminal(run, tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("go \x1b[2J\x9b0m\u202e now\n", "utf-8")
    for command in (
        ["generate", path],
        ["predict", path, "go"],
        ["tokenize", path],
        ["generate", path, "--json"],
    ):
        out = run(*command, "--tokenizer", "whitespace").out
        assert "[2J" in out
        assert not set(out) & set("\x1b\x9b\u202e")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("generate missing.txt", "missing.txt"),
        ("generate", "--sample"),
        ("generate tales.txt --order 99", "from 1 to 32"),
        ("generate tales.txt --count many", "--help"),
        ("train tales.txt", "--output"),
        ("train tales.txt -o tales.txt", "both an input and the output"),
        ("train tales.txt -o nowhere/tales.ngram", "does not exist"),
        ("predict tales.ngram the --order 2", "already trained"),
        ("convert tales.ngram tales.txt", "will not be replaced"),
        ("train tales.txt -o 5", "--order 5"),
        ("generate tales.txt Once", "--prompt"),
        (
            "generate tales.txt --min-words 9 --max-words 2",
            "--min-words (9) is more than --max-words",
        ),
        ("frobnicate", "No such command"),
    ],
)
def test_a_mistake_is_one_line(run, tales_file, tales, monkeypatch, arguments, cause):
    monkeypatch.chdir(tales_file.parent)
    tales.save("tales.ngram")
    done = run(*arguments.split())
    assert (done.code, done.out) == (2, "")
    (line,) = done.err.splitlines()
    assert cause in line
    assert tales_file.read_text("utf-8") == nextgram.sample_text()


def test_help_has_examples_and_imports_no_numba(spawn):
    for arguments in (["--help"], ["generate", "--help"]):
        done = spawn(*arguments, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
        assert "nextgram generate --sample" in done.out
        assert "typer" in done.err
        assert "numba" not in done.err
        assert "numpy" not in done.err


def test_fix_does_no_harm_if_the_model_and_the_text_are_swapped(run, tales_file):
    essay = tales_file.with_name("essay.txt")
    essay.write_text("We went too the shop.", "utf-8")
    done = run("check", essay, tales_file, "--fix")
    assert "too small" in done.err
    assert tales_file.read_text("utf-8") == nextgram.sample_text()


@posix
def test_a_closed_pipe_is_quiet():
    command = f"{sys.executable} -m nextgram generate --sample --count 20000 | head -n 1"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert len(done.stdout.splitlines()) == 1
    assert "Error" not in done.stderr


@posix
def test_ctrl_c_leaves_nothing_behind(tmp_path):
    command = [sys.executable, "-m", "nextgram", "train", "-", "-o", tmp_path / "model.ngram"]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job ignores it.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=listen
    ) as process:
        process.stdin.write(b"some words\n" * 100_000)  # Returns once the command is reading.
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        error = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert b"Traceback" not in error
    assert list(tmp_path.iterdir()) == []


@posix
def test_paths_and_words_outlast_a_locale_that_is_not_utf8(spawn, tmp_path):
    model, path = nextgram.train(text="żółw śpi\n"), tmp_path / "模型" / "żółw.arpa"
    path.parent.mkdir()
    model.save(path)
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert spawn("generate", path, env=ascii_only).out == "żółw śpi\n"
    done = spawn("score", path, "-", "--json", stdin="żółw śpi", env=ascii_only)
    assert json.loads(done.out)["log10"] == pytest.approx(model.score("żółw śpi").log10)
