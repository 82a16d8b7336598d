import io
import json
import os
import sys

import pytest


@pytest.fixture
def piped(run, monkeypatch):
    def run_with_input(data, *arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return run(*arguments)

    return run_with_input


@pytest.fixture
def terminal():
    """Start a command in a pseudo-terminal."""
    if os.name != "posix":
        pytest.skip("needs a pseudo-terminal")
    pexpect, started = pytest.importorskip("pexpect"), []

    def start(*arguments):
        command = ["-m", "nextgram", *map(str, arguments)]
        environment = {**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        started.append(
            pexpect.spawn(sys.executable, command, encoding="utf-8", timeout=600, env=environment)
        )
        return started[-1]

    yield start
    for child in started:
        child.close(force=True)


def exit_code(child):
    child.read()
    child.close()
    return child.exitstatus


def test_generate_with_include_and_avoid(run, tales_file):
    done = run("generate", tales_file, "--include", "goat", "--avoid", "and", "-c", 9, "--seed", 1)
    assert [" goat" in line and " and " not in line for line in done.out.splitlines()] == [True] * 9
    assert "never seen 'zebra'" in run("generate", tales_file, "--include", "zebra").err


def test_fill(run, tales_file):
    assert run("fill", tales_file, "the green ___", "-k", 1).out.split()[0] == "book"
    [best] = json.loads(run("fill", tales_file, "the green ___", "-k", 1, "--json").out)[
        "predictions"
    ]
    assert (best["token"], best["text"]) == ("book", "the green book")


def test_chat_from_a_pipe(piped, tales_file, tmp_path):
    memory = tmp_path / "chat.memory"
    done = piped(
        b"\xef\xbb\xbfgoat?\r\n\nI saw Zorblat there", "chat", tales_file, "--remember", memory
    )
    assert ["goat" in line for line in done.out.splitlines()[:2]] == [True, True]
    assert len(done.out.splitlines()) == 3
    done = piped(b"zorblat?\n", "chat", tales_file, "--remember", memory, "--json")
    assert "Zorblat" in json.loads(done.out)["reply"]
    assert "line 1 of standard input is not UTF-8" in piped(b"\xff\n", "chat", tales_file).err


def test_another_file_is_never_overwritten_with_a_memory(piped, tales_file):
    before = tales_file.read_bytes()
    done = piped(b"hello\n", "chat", tales_file, "--remember", tales_file)
    assert "will not be replaced" in done.err
    assert tales_file.read_bytes() == before


def test_type_and_oracle_from_a_pipe(piped, tales_file):
    assert piped(b"said the f\n", "type", tales_file).out.split("\t")[0] == "ferryman"
    facts = json.loads(piped(b"rps rps\n" * 20, "oracle", "--json").out)
    assert (facts["presses"], facts["chance"]) == (120, 1 / 3)
    assert facts["hit_rate"] > 0.9
    assert "'x' is not one of" in piped(b"01x", "oracle", "01").err


def test_chat_at_a_terminal_has_history(terminal, tales_file):
    child = terminal("chat", tales_file, "--json")
    for keys in ("the gooat\x7f\x7f\x7fat", "\x1b[A"):
        child.expect_exact("> ")
        child.sendline(keys)
        child.expect_exact('{"message": "the goat"')
    child.expect_exact("> ")
    child.sendeof()
    assert exit_code(child) == 0


def test_type_at_a_terminal(terminal, piped, tales_file, tmp_path):
    pytest.importorskip("prompt_toolkit")
    memory = tmp_path / "mine.memory"
    child = terminal("type", tales_file, "--remember", memory)
    child.expect_exact("]")
    child.send("Zorblat said the f\t.\rzo\tis here\r\x04")
    assert exit_code(child) == 0
    assert b"the\0ferryman\0.\0\0Zorblat\0is\0here" in memory.read_bytes()
    assert (
        piped(b"zorb\n", "type", tales_file, "--remember", memory, "--forget", "zorblat").out
        == "\n"
    )


def test_oracle_at_a_terminal(terminal):
    child = terminal("oracle")
    child.expect_exact("Enter ends.")
    child.send("fFxff")
    child.expect("I said f, you pressed f .* right 4 of 4")
    child.send("\r")
    child.expect_exact("Guessed 4 of 4")
    assert exit_code(child) == 0
