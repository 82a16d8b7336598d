import re
import subprocess
import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

import nextgram
from nextgram import cli

# Seeded and quick. The first example may have to compile a kernel, so there is no deadline.
settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
# Fresh examples, on request: pytest --hypothesis-profile=thorough
settings.register_profile(
    "thorough", settings.get_profile("quick"), derandomize=False, max_examples=2000
)
settings.load_profile("quick")


def pytest_make_parametrize_id(val, argname):
    """Every worker must collect the same names, and an archive's bytes hold the time of day."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def tales():
    """The default model of the sample text."""
    return nextgram.train(text=nextgram.sample_text())


@pytest.fixture
def tales_file(tmp_path):
    path = tmp_path / "tales.txt"
    path.write_text(nextgram.sample_text(), "utf-8")
    return path


@dataclass
class Finished:
    code: int
    out: str
    err: str

    def __post_init__(self):
        """Whether a kernel has yet to be compiled depends on which tests ran before."""
        self.compiled = self.err.startswith("Compiling") or "\nCompiling" in self.err
        self.err = re.sub(r"(?m)^Compiling.*\n", "", self.err)


@pytest.fixture
def run(capsys):
    """Run a command in this process."""

    def run_command(*arguments):
        capsys.readouterr()
        code = cli.run([str(argument) for argument in arguments])
        return Finished(code, *capsys.readouterr())

    return run_command


@pytest.fixture
def spawn():
    """Run a command as a process of its own."""

    def spawn_command(*arguments, stdin="", **options):
        command = [sys.executable, "-m", "nextgram", *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", **options
        )
        return Finished(done.returncode, done.stdout, done.stderr)

    return spawn_command
