"""Run nextgram and its peers side by side, and print a table of ratios.

    python benchmarks/run.py CORPORA --book sherlock.txt --kenlm kenlm/build/bin [JOB ...]

CORPORA is the folder that `corpora.py` builds. Any other corpus can stand in for one of its files.
A job is a function in `jobs/`, such as `core.scoring`, or a whole module, such as `core`.
"""

import argparse
import importlib
import inspect
import tempfile
import warnings
from pathlib import Path

from harness import Setup

FILES = {
    "large": ("large.txt", "tokenized, a sentence a line"),
    "test": ("large.test.txt", "held-out text like --large"),
    "small": ("ptb.train.txt", "like --large, of about a million tokens"),
    "english": ("english.txt", "prose as written, a sentence a line"),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpora", type=Path)
    parser.add_argument("jobs", nargs="*")
    parser.add_argument("--book", type=Path, required=True, help="a novel in plain text")
    parser.add_argument("--kenlm", type=Path, required=True, help="the folder with lmplz")
    parser.add_argument("--scratch", type=Path, help="keep the models here between runs")
    for name, (_, meaning) in FILES.items():
        parser.add_argument(f"--{name}", type=Path, help=meaning)
    given = parser.parse_intermixed_args()
    files = {
        name: getattr(given, name) or given.corpora / file for name, (file, _) in FILES.items()
    }
    modules = sorted(path.stem for path in Path(__file__).with_name("jobs").glob("[a-z]*.py"))
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as temporary:
        setup = Setup(
            **files, book=given.book, kenlm=given.kenlm, scratch=given.scratch or Path(temporary)
        )
        setup.scratch.mkdir(exist_ok=True)
        for job in given.jobs or modules:
            module_name, _, wanted = job.partition(".")
            module = importlib.import_module(f"jobs.{module_name}")
            for name, function in list(vars(module).items()):
                is_job = inspect.isfunction(function) and function.__module__ == module.__name__
                if is_job and not name.startswith("_") and wanted in ("", name):
                    function(setup)


if __name__ == "__main__":
    main()
