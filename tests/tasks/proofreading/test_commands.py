import gzip
import json

import pytest

WRONG = "We walked home together.\r\n\tThe café baker  visits the docter.\r\nThe xqzzyv calls"
FIXED = WRONG.replace("docter", "doctor")


@pytest.fixture
def check(run, village_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.txt").write_text("café\n", "utf-8")

    def check_bytes(data, *options):
        (tmp_path / "essay.txt").write_bytes(data)
        done = run("check", village_file, "essay.txt", "--words", "words.txt", *options)
        done.data = (tmp_path / "essay.txt").read_bytes()
        return done

    return check_bytes


def test_it_reports_as_a_linter_does(check):
    done = check(WRONG.encode("utf-8-sig"))
    assert (done.code, done.data) == (1, WRONG.encode("utf-8-sig"))
    assert done.out.splitlines()[:4] == [
        "essay.txt:2:29: spelling: probably misspelt",
        "    The café baker  visits the docter.",
        "                               ^^^^^^ doctor, doctors",
        "essay.txt:3:5: unknown: unknown word",
    ]
    done = check(b"The baker visits the doctor.")
    assert (done.code, done.out) == (0, "")


def test_json(check):
    first, second = map(json.loads, check(WRONG.encode(), "--json").out.splitlines())
    assert (first["line"], first["column"], first["suggestions"][0]) == (2, 29, "doctor")
    assert WRONG[second["start"] : second["end"]] == second["text"] == "xqzzyv"


@pytest.mark.parametrize(
    ("mark", "codec", "encoding"),
    [("", "utf-8", "utf-8"), ("\ufeff", "utf-8", "utf-8"), ("", "utf-8", "utf-8-sig"),
     ("", "cp1252", "cp1252"), ("\ufeff", "utf-16-be", "utf-16"),
     ("\ufeff", "utf-16-le", "utf-16")],
)  # fmt: skip
def test_fix_keeps_every_other_byte(check, mark, codec, encoding):
    done = check((mark + WRONG).encode(codec), "--fix", "--encoding", encoding)
    assert done.data == (mark + FIXED).encode(codec)
    assert (done.code, done.err.splitlines()[-1]) == (1, "Fixed 1; 1 left.")


def test_fix_succeeds_if_nothing_is_left(check):
    assert check(b"The baker visits the docter.", "--fix").code == 0


def test_diff(check):
    done = check(WRONG.encode("utf-8-sig"), "--diff")
    assert (done.code, done.data) == (1, WRONG.encode("utf-8-sig"))
    assert done.out == (
        "--- essay.txt\n+++ essay.txt\n@@ -1,3 +1,3 @@\n \ufeffWe walked home together.\r\n"
        "-\tThe café baker  visits the docter.\r\n+\tThe café baker  visits the doctor.\r\n"
        " The xqzzyv calls\n\\ No newline at end of file\n"
    )


def test_fix_filters_standard_input(spawn, village_file):
    done = spawn("check", village_file, "-", "--fix", stdin="The baker visits the docter.")
    assert (done.code, done.out) == (0, "The baker visits the doctor.")


@pytest.mark.parametrize(
    ("data", "cause"), [(WRONG.encode("cp1252"), "--encoding"), (gzip.compress(b"Teh"), "plain")]
)
def test_a_file_that_cannot_be_fixed_is_kept(check, data, cause):
    done = check(data, "--fix")
    assert (done.code, done.data) == (2, data)
    assert cause in done.err


def test_controls_do_not_reach_the_terminal(check):
    out = check(b"The baker \x1b[2J visits the docter.").out
    assert "\x1b" not in out
    assert "docter" in out


def test_grammar_is_trained_and_used(run, check, village_file, tagged_file):
    done = run("grammar", village_file, tagged_file, "-o", "village.grammar", "--json")
    assert json.loads(done.out)["accuracy"] > 0.99
    done = check(b"These sailors helps the baker.", "--grammar", "village.grammar")
    assert done.out.startswith("essay.txt:1:15: grammar")
