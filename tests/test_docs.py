"""Runs every page's examples from top to bottom, in a folder that holds the sample as `book.txt`.

`python` blocks are run, `pycon` blocks are doctests, and each `$` line of a `console` block must
succeed, unless it ends in a comment that gives its exit code. Other blocks are only for reading.
"""

import doctest
import os
import re
import runpy
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import nextgram

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(python|pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))]


def run_commands(block):
    command_folder = os.path.dirname(sys.executable)
    environment = {**os.environ, "PATH": command_folder + os.pathsep + os.environ["PATH"]}
    for command in re.findall(r"^\$ (.*)", block.replace("\\\n", ""), re.MULTILINE):
        code = re.search(r"# exits with (\d+)", command)
        done = subprocess.run(
            ["bash", "-c", command],
            input="",
            capture_output=True,
            encoding="utf-8",
            env=environment,
        )
        assert done.returncode == (int(code[1]) if code else 0), f"{command}\n{done.stderr}"


@pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="the examples use bash")
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("book.txt").write_text(nextgram.sample_text(), "utf-8")
    warnings.simplefilter("ignore", nextgram.NextgramWarning)
    names = {}
    for kind, block in BLOCK.findall(page.read_text("utf-8")):
        if kind == "console":
            run_commands(block)
        elif kind == "python":
            exec(compile(block, page.name, "exec"), names)
        else:
            examples = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            runner = doctest.DocTestRunner(
                optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            )
            assert not runner.run(examples, clear_globs=False).failed
            names = examples.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


def test_the_reference_is_current():
    for name, page in runpy.run_path(str(ROOT / "docs/make_reference.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text("utf-8") == page(), "run docs/make_reference.py"
