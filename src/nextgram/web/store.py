"""`Store`: all that the server holds for visitors, within one budget of memory."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, cast

from nextgram.web import limits
from nextgram.web.limits import Refusal

Value = TypeVar("Value")


@dataclass
class _Entry:
    value: Any
    size: int
    used: float
    is_cached: bool
    needs: Sequence[Hashable]
    """The keys of the entries that it refers to. It goes when one of them does."""


class Store:
    """Texts and sessions are kept until they fall idle, in up to half of the budget.

    Models and indexes can be made again from those, so they are cached, and the stalest make room.
    """

    def __init__(self, budget: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.budget, self._clock = budget, clock
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()  # The stalest first.
        self._promised: dict[Hashable, Future[Any]] = {}
        self._lock = threading.RLock()
        self._lanes = {
            lane: threading.Semaphore(limits.AT_ONCE) for lane in ("building", "analysing")
        }
        self._queue = threading.Semaphore(limits.WAITING)

    @property
    def held(self) -> int:
        with self._lock:
            return sum(entry.size for entry in self._entries.values())

    def get(self, key: Hashable) -> Any:
        """The value, or None."""
        with self._lock:
            self.expire()
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            entry.used = self._clock()
            return entry.value

    def keep(self, key: Hashable, value: object, size: int) -> None:
        with self._lock:
            self.expire()
            if self._kept + size > self.budget // 2:
                raise Refusal(
                    429,
                    f"the server's {self.budget // 2 // limits.MB:,} MB for visitors' texts and "
                    "sessions cannot take this one; remove a text, or see --visitor-memory",
                )
            self._add(key, _Entry(value, size, self._clock(), False, ()))

    def cached(
        self, key: Hashable, make: Callable[[], tuple[Value, int]], needs: Sequence[Hashable] = ()
    ) -> Value:
        """The value; `make` gives it and its size, once for all who are asking at the time."""
        with self._lock:
            if (value := self.get(key)) is not None:
                return cast("Value", value)
            needs = [one for one in needs if one in self._entries]
            is_first = key not in self._promised
            promise = self._promised.setdefault(key, Future())
        if not is_first:
            with self._waiting():
                return cast("Value", promise.result())
        try:
            value, size = make()
            with self._lock:
                self._add(key, _Entry(value, size, self._clock(), True, needs))
            promise.set_result(value)
        except BaseException as error:
            promise.set_exception(error)
            raise
        finally:
            with self._lock:
                del self._promised[key]
        return value

    @contextmanager
    def turn(self, lane: Literal["building", "analysing"]) -> Iterator[None]:
        """Heavy work takes turns, which bounds its memory and leaves threads for light work."""
        with self._waiting(), self._lanes[lane]:
            yield

    def grow(self, key: Hashable, size: int) -> None:
        with self._lock:
            if (entry := self._entries.get(key)) and entry.size < size:
                entry.size = size
                self._make_room(0)

    def drop(self, key: Hashable) -> None:
        with self._lock:
            self._entries.pop(key, None)
            for other in [name for name, entry in self._entries.items() if key in entry.needs]:
                self.drop(other)

    def expire(self) -> None:
        with self._lock:
            while self._entries:
                key, entry = next(iter(self._entries.items()))
                if self._clock() - entry.used < limits.IDLE_SECONDS:
                    break
                self.drop(key)

    @property
    def _kept(self) -> int:
        return sum(entry.size for entry in self._entries.values() if not entry.is_cached)

    def _add(self, key: Hashable, entry: _Entry) -> None:
        if self._kept + entry.size > self.budget:
            raise Refusal(413, "that is too large for this server; see --visitor-memory")
        self._make_room(entry.size)
        if all(one in self._entries for one in entry.needs):
            self._entries[key] = entry

    def _make_room(self, size: int) -> None:
        while self.held + size > self.budget:
            entries = self._entries.items()
            self.drop(next(key for key, entry in entries if entry.is_cached and entry.size))

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        if not self._queue.acquire(blocking=False):
            raise Refusal(429, "the server is too busy; try again in a moment")
        try:
            yield
        finally:
            self._queue.release()
