"""Running a function over a stream of items on threads, with results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from nextgram.errors import whole_number
from nextgram.runtime.cancellation import checkpoint
from nextgram.runtime.machine import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """The `threads=` option as a number: by default, every core that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, 1, MAX_THREADS)
    return usable_cores()


def in_order(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`, on threads. It reads only a little ahead, so a stream stays a stream."""
    items = iter(items)
    first = list(islice(items, 2 if threads > 1 else 0))
    if len(first) < 2:
        for item in chain(first, items):
            checkpoint()
            yield function(item)
        return
    # A pool per call, not a shared one: it is safe to nest, and safe after a fork.
    pool = ThreadPoolExecutor(threads, "nextgram")
    try:
        pending: deque[Future[Result]] = deque(pool.submit(function, item) for item in first)
        first.clear()
        for item in items:
            checkpoint()
            pending.append(pool.submit(function, item))
            if len(pending) > threads + 1:
                yield pending.popleft().result()
        while pending:
            checkpoint()
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
