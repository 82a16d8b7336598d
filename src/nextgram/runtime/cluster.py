"""Runs a workspace's stages on Dask distributed. Data moves only through the shared folder."""

import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np

from nextgram.arrays import cut
from nextgram.errors import FileError, InputTypeError, option, require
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

    def __init__(self, client: Any, store: Spill) -> None:
        self._client, self._store = client, store
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except TimeoutError:
            raise FileError(f"the scheduler had no workers for {_WAIT_SECONDS} seconds") from None
        threads = client.nthreads()
        self.threads, self.threads_per_worker = sum(threads.values()), max(threads.values())
        limits = client.run(_memory_limit).values()
        self.memory: int | None = min(limits) if all(limits) else None
        blind = [name for name, sees in client.run(os.path.isdir, store.folder).items() if not sees]
        if blind:
            raise FileError(
                f"the worker at {blind[0]} cannot see {os.path.dirname(store.folder)}; "
                f"give {option('temp_dir')} a folder that all machines share"
            )

    def __call__(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        stage = keep(self._store, function)
        size = max(-(-len(items) // (self.threads * _TASKS_PER_THREAD)), 1)
        futures = [
            self._client.submit(_run_tasks, stage, list(items[start:stop]), pure=False)
            for start, stop in cut(len(items), size)
        ]
        try:
            for future in futures:
                yield from future.result()
        finally:
            self._client.cancel(futures)


@contextmanager
def connected(scheduler: object, store: Spill) -> Iterator[Cluster]:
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
        yield Cluster(client, store)
    except distributed.KilledWorker as error:
        raise FileError(
            f"workers keep dying on one task; give {option('memory')} a smaller size"
        ) from error
    finally:
        with suppress(OSError):
            client.run(_forget_stage, on_error="ignore")
        if own:
            client.close()


def _memory_limit(dask_worker: Any) -> int:
    return dask_worker.memory_manager.memory_limit or 0


def _run_tasks(stage: Part, items: list[Any]) -> list[Any]:
    with _loading:
        function = _recall_stage(stage)
    return [function(item) for item in items]


@lru_cache(maxsize=1)
def _recall_stage(stage: Part) -> Any:
    """Each worker loads a stage once, so that its threads share the stage's block."""
    return recall(stage)


def _forget_stage() -> None:
    _recall_stage.cache_clear()
