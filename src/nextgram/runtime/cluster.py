"""Runs a workspace's stages on Dask distributed. Data moves only through the shared folder."""

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np

from nextgram import storage
from nextgram.arrays import cut
from nextgram.errors import FileError, InputError, InputTypeError, NextgramError, option, require
from nextgram.runtime.chunked import Part
from nextgram.runtime.spill import Spill

_WAIT_SECONDS = 600  # For the first worker, which a batch queue may be slow to start.
_TASKS_PER_THREAD = 4
_loading = Lock()


def keep(store: Spill, value: object) -> Part:
    """Leave an object for another process of this job, in the job's private folder."""
    return store.put(np.frombuffer(pickle.dumps(value), np.uint8))


def recall(part: Part) -> Any:
    return pickle.loads(part.read().data)


class Cluster:
    """A `Runner`. Tasks change nothing that they read, so Dask may repeat a lost worker's."""

    def __init__(self, client: Any, store: Spill, model_bytes: int = 0) -> None:
        self._client, self._store = client, store
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError:
            raise FileError(f"the scheduler had no workers for {_WAIT_SECONDS} seconds") from None
        threads = client.nthreads()
        self.threads, self.threads_per_worker = sum(threads.values()), max(threads.values())
        limits = client.run(_memory_limit).values()
        self.memory: int | None = min(limits) if all(limits) else None
        self._run = _run_apart if self.memory and 3 * model_bytes > self.memory else _run_tasks
        blind = [name for name, sees in client.run(os.path.isdir, store.folder).items() if not sees]
        if blind:
            raise FileError(
                f"the worker at {blind[0]} cannot see {os.path.dirname(store.folder)}; "
                f"give {option('temp_dir')} a folder that all machines share"
            )

    def __call__(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        stage = keep(self._store, function)
        if self.memory and self._run is _run_apart and 2 * len(stage) > self.memory:
            raise InputError(
                f"a copy of the model would not fit in a worker's {self.memory / 1e6:,.0f} MB; "
                "save it as a .ngram file that all machines can read, and use that"
            )
        size = max(-(-len(items) // (self.threads * _TASKS_PER_THREAD)), 1)
        futures = [
            self._client.submit(self._run, stage, list(items[start:stop]), pure=False)
            for start, stop in cut(len(items), size)
        ]
        try:
            for future in futures:
                yield from self._result(future)
        finally:
            if self._client.status == "running":
                with suppress(OSError):
                    self._client.cancel(futures)

    def _result(self, future: Any) -> Any:
        """Dask would go on waiting for a task that it could not send."""
        while self._client.status == "running":
            with suppress(TimeoutError):
                future.exception(timeout=1)
            if future.done():
                return future.result()
        raise ConnectionError


@contextmanager
def connected(scheduler: object, store: Spill, model_bytes: int = 0) -> Iterator[Cluster]:
    """`scheduler` is an address, or a `distributed.Client`, which is left open."""
    distributed = require("distributed", "a cluster")
    if not isinstance(scheduler, str | distributed.Client):
        raise InputTypeError(f"scheduler must be an address or a Dask client, not {scheduler!r}")
    try:
        own = isinstance(scheduler, str)
        client: Any = distributed.Client(scheduler, set_as_default=False) if own else scheduler
    except (OSError, ValueError) as error:
        raise FileError(f"cannot reach the scheduler at {scheduler}: {error}") from error
    try:
        yield Cluster(client, store, model_bytes)
    except distributed.KilledWorker as error:
        advice = "give them more memory" + f", or a smaller {option('memory')}" * (not model_bytes)
        raise FileError(f"workers keep dying on one task; {advice}") from error
    except Exception as error:
        is_lost = client.status != "running" or isinstance(error, distributed.comm.CommClosedError)
        if not is_lost or isinstance(error, NextgramError):
            raise
        raise FileError(
            "lost the connection to the scheduler; start it, and run this again"
        ) from error
    finally:
        if client.status == "running":
            with suppress(OSError):
                client.run(_forget_stage, on_error="ignore")
        if own:  # Closing a client that has lost its scheduler logs a traceback.
            with distributed.utils.silence_logging_cmgr(logging.CRITICAL):
                client.close()


def _memory_limit(dask_worker: Any) -> int:
    return dask_worker.memory_manager.memory_limit or 0


def _run_tasks(stage: Part, items: list[Any]) -> list[Any]:
    with _loading:
        function = _recall_stage(stage)
    return [function(item) for item in items]


def _run_apart(stage: Part, items: list[Any]) -> list[Any]:
    """`_run_tasks` in a process of its own, for a model that is large for the worker.

    Dask counts a mapped file's pages against a worker's limit, though the system can drop them at
    any time, and so it would stop the worker.
    """
    done = subprocess.run(
        [sys.executable, "-c", f"import {__name__} as tasks; tasks._serve()"],
        input=pickle.dumps((stage, items)),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    if done.returncode:
        raise FileError(f"a worker's process ended with code {done.returncode}; see its log")
    results: list[Any] | Exception = pickle.loads(done.stdout)
    if isinstance(results, Exception):
        raise results
    return results


def _serve() -> None:
    """The other end of `_run_apart`."""
    storage.MAPPED_FROM = 0  # So that all of a machine's tasks share one copy.
    try:
        results: list[Any] | Exception = _run_tasks(*pickle.load(sys.stdin.buffer))
    except (NextgramError, OSError) as error:
        results = error
    pickle.dump(results, sys.stdout.buffer)


@lru_cache(maxsize=1)
def _recall_stage(stage: Part) -> Any:
    """Each worker loads a stage once, so that its threads share the stage's block."""
    return recall(stage)


def _forget_stage() -> None:
    _recall_stage.cache_clear()
