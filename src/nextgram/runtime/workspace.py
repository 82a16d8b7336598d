"""The threads, memory and temporary folder that one job may use."""

import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

from nextgram.errors import FileError, InputError, option
from nextgram.files import PathLike, check_path, check_space
from nextgram.runtime.machine import available_memory
from nextgram.runtime.progress import Report, reporting, silent
from nextgram.runtime.spill import Spill
from nextgram.runtime.threads import Item, Result, in_order, thread_count

MIN_MEMORY = 64 << 20
_BYTES_PER_THREAD = 128 << 20
_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:([KMGT])i?)?B?\s*", re.IGNORECASE)


class Runner(Protocol):
    def __call__(self, function: Callable[[Any], Any], items: Sequence[Any], /) -> Iterable[Any]:
        """Apply `function` to every item, somewhere, and give the results in order."""


@dataclass
class Workspace:
    """The budget is spent in three shares: waiting parts, the shared block, and tasks' scratch."""

    store: Spill
    memory: int
    workers: int
    """How many tasks run at once."""
    threads: int
    """How many of them share one process's memory."""
    report: Report = silent
    runner: Runner | None = field(default=None, repr=False)

    @property
    def block_bytes(self) -> int:
        return self.memory // 2

    @property
    def task_bytes(self) -> int:
        return self.memory // 2 // self.threads

    def map(
        self, stage: str, function: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """Run one stage. `function` must be picklable and leave what it reads unchanged."""
        results: list[Result] = []
        self.report(stage, 0, len(items))
        run = self.runner or partial(in_order, threads=self.threads)
        for result in run(function, items):
            results.append(result)
            self.report(stage, len(results), len(items))
        self.store.seal()
        return results

    def check_disk(self, needed: int) -> None:
        """Refuse now if parts of this size will fit neither in memory nor on the disk."""
        advice = f"choose another folder with {option('temp_dir')}"
        check_space(os.path.dirname(self.store.folder), needed - self.store.free, advice)


@contextmanager
def workspace(
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool | Report = False,
    temp_dir: PathLike | None = None,
    scheduler: object = None,
    model_bytes: int = 0,
) -> Iterator[Workspace]:
    """A workspace whose temporary files go away however the job ends.

    On a cluster, `memory` is each worker's and `temp_dir` must be shared by all of them.
    `model_bytes` is the size of any model that the tasks will open.
    """
    budget = None if memory is None else parse_size("memory", memory)
    if budget is not None and budget < MIN_MEMORY:
        raise InputError(f"memory must be at least {MIN_MEMORY >> 20}M, not {memory}")
    if temp_dir is None:
        temp_dir = _disk_backed_temp_dir() if scheduler is None else os.curdir
    check_path(temp_dir)
    if not os.path.isdir(temp_dir):
        raise FileError(f"the temporary folder {temp_dir} does not exist")
    folder = os.path.join(os.path.abspath(temp_dir), f"nextgram-{secrets.token_hex(8)}")
    with ExitStack() as stack:
        stack.callback(_remove, folder)
        report = stack.enter_context(reporting(progress))
        if scheduler is None:
            budget = budget or max(available_memory() * 3 // 4, MIN_MEMORY)
            count = max(1, min(thread_count(threads), budget // _BYTES_PER_THREAD))
            yield Workspace(Spill(budget // 3, folder), budget, count, count, report)
        else:
            from nextgram.runtime.cluster import connected

            store = Spill(0, folder)
            store.make_folder()
            cluster = stack.enter_context(connected(scheduler, store, model_bytes))
            budget = budget or (cluster.memory or available_memory()) // 2
            yield Workspace(
                store, budget, cluster.threads, cluster.threads_per_worker, report, cluster
            )


def _disk_backed_temp_dir() -> str:
    """Many Linux systems keep /tmp in memory, which is no place to spill memory to."""
    usual = tempfile.gettempdir()
    return "/var/tmp" if usual == "/tmp" and os.access("/var/tmp", os.W_OK) else usual


def _remove(folder: str) -> None:
    with suppress(OSError):
        os.rename(folder, folder + "-done")  # First, so that a straggling task can add nothing.
        folder += "-done"
    shutil.rmtree(folder, ignore_errors=True)


def parse_size(name: str, size: int | str) -> int:
    """Bytes in a size such as 512M or 1.5GB. The units are powers of 1,024."""
    match = _SIZE.fullmatch(str(size))
    if not match:
        raise InputError(f"{name} must be a size such as 512M or 4G, not {size!r}")
    return int(float(match[1]) * 1024 ** " KMGT".index((match[2] or " ").upper()))
