"""Timing two things side by side, and printing the ratio."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import nextgram

NEXTGRAM = [sys.executable, "-m", "nextgram"]
AS_KENLM = ["--tokenizer", "whitespace", "--split", "lines"]


@dataclass(frozen=True)
class Setup:
    """The inputs of a run. Files that several jobs need are made once, in `scratch`."""

    large: Path
    test: Path
    small: Path
    book: Path
    english: Path
    kenlm: Path
    scratch: Path

    def head(self, lines: int = 120_000) -> list[str]:
        with self.large.open(encoding="utf-8") as file:
            return [line.rstrip("\n") for line in islice(file, lines)]

    def model(self, corpus: Path) -> Path:
        path = self.scratch / f"{corpus.stem}.ngram"
        if not path.exists():
            nextgram.train_to_file(path, corpus, order=5, tokenizer="whitespace", split="lines")
        return path

    @cache  # noqa: B019 - Several jobs of one run share this timing.
    def lmplz(self, corpus: Path, memory: str = "50%") -> "Process":
        arpa = self.scratch / f"{corpus.stem}.kenlm.arpa"
        flags = ["-o", 5, "-S", memory, "-T", self.scratch, "--text", corpus, "--arpa", arpa]
        return process(self.kenlm / "lmplz", *flags)

    def kenlm_arpa(self, corpus: Path) -> Path:
        path = self.scratch / f"{corpus.stem}.kenlm.arpa"
        if not path.exists():
            self.lmplz(corpus)
        return path

    @cache  # noqa: B019
    def build_binary(self, corpus: Path) -> "Process":
        binary = self.scratch / f"{corpus.stem}.klm"
        return process(self.kenlm / "build_binary", self.kenlm_arpa(corpus), binary)

    def kenlm_binary(self, corpus: Path) -> Path:
        path = self.scratch / f"{corpus.stem}.klm"
        if not path.exists():
            self.build_binary(corpus)
        return path


@dataclass(frozen=True, order=True)
class Process:
    seconds: float
    peak_bytes: int


def process(*command: object, stdin: str = "", codes: tuple[int, ...] = (0,)) -> Process:
    """Run a whole process. Peak memory needs a POSIX system."""
    # A child inherits its parent's peak, so a small go-between starts it.
    go_between = (
        "import os, subprocess, sys, time; began = time.perf_counter()\n"
        "child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)\n"
        "_, status, usage = os.wait4(child.pid, 0)\n"
        "print(time.perf_counter() - began, usage.ru_maxrss)\n"
        "sys.exit(os.waitstatus_to_exitcode(status))"
    )
    os.sync()
    done = subprocess.run(
        [sys.executable, "-c", go_between, *map(str, command)],
        input=stdin,
        capture_output=True,
        text=True,
    )
    if done.returncode not in codes:
        sys.exit(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    seconds, peak = done.stdout.split()
    return Process(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024))


def median_process(*command: object, runs: int = 3) -> Process:
    """After one run to compile kernels and warm the page cache."""
    process(*command)
    return sorted(process(*command) for _ in range(runs))[runs // 2]


def seconds(work: Callable[[], object], runs: int = 5) -> float:
    """The median time, after one run to warm up."""
    times = []
    for _ in range(runs + 1):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return sorted(times[1:])[runs // 2]


@cache
def _header() -> None:
    print("| Job | nextgram | Peer | Ratio |\n|---|---|---|---|")


def report(
    job: str, ours: float, peer: str, theirs: float, unit: str = "s", note: str = ""
) -> None:
    """One table row. Both figures are costs, so a ratio above 1 is in our favour."""
    _header()
    ratio = theirs / ours
    shown = f"{ratio:,.0f}x" if ratio >= 100 else f"{ratio:.1f}x" if ratio >= 2 else f"{ratio:.2f}x"
    print(
        f"| {job} | {figure(ours, unit)}{note} | {peer}, {figure(theirs, unit)} | {shown} |",
        flush=True,
    )


def figure(value: float, unit: str = "s") -> str:
    if unit == "s":
        for name, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9)):
            if value >= size or name == "ns":
                return f"{value / size:.3g} {name}"
    return f"{value:.3g} {unit}"
