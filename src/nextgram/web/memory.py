"""`VisitorMemory`: all that the server holds for visitors, within one budget."""

import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from nextgram.runtime.cancellation import Cancelled, checkpoint
from nextgram.web import jobs, limits
from nextgram.web.limits import Refusal

Value = TypeVar("Value")
_STAYS = 3


@dataclass
class _Holding:
    value: Any
    size: int
    used: float
    client: str | None = None
    """Whose it is, if it is kept. What is cached is no one's."""
    needs: Sequence[Hashable] = ()
    """The keys of the entries that it refers to. It goes when one of them does."""
    is_blank: Callable[[], bool] | None = None
    """For a session: whether it holds nothing yet that its owner would miss."""


class VisitorMemory:
    """Texts and sessions are kept until they fall idle, in up to half of the budget.

    Models and indexes can be made again from those, so they are cached, and the stalest make room.
    """

    def __init__(self, budget: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.budget, self._clock = budget, clock
        self._entries: OrderedDict[Hashable, _Holding] = OrderedDict()  # The stalest first.
        self._promised: dict[Hashable, Future[Any]] = {}
        self._lock = threading.RLock()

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

    def keep(
        self, key: Hashable, value: object, size: int, is_blank: Callable[[], bool] | None = None
    ) -> None:
        entry = _Holding(value, size, self._clock(), jobs.client(), (), is_blank)
        with self._lock:
            self.expire()
            for other in self._giving_way(entry):
                self.drop(other)
            self._add(key, entry)

    def cached(
        self, key: Hashable, make: Callable[[], tuple[Value, int]], needs: Sequence[Hashable] = ()
    ) -> Value:
        """The value; `make` gives it and its size, once for all who are asking at the time."""
        while True:
            with self._lock:
                if (value := self.get(key)) is not None:
                    return cast("Value", value)
                needs = [one for one in needs if one in self._entries]
                if (promise := self._promised.get(key)) is None:
                    promise = self._promised[key] = Future()
                    break
            with jobs.building():
                while wait([promise], limits.POLL_SECONDS).not_done:
                    checkpoint()
            if not isinstance(promise.exception(), Cancelled):  # Or else it is for us to make.
                return cast("Value", promise.result())
        try:
            try:
                value, size = make()
                with self._lock:
                    self._add(key, _Holding(value, size, self._clock(), None, needs))
            finally:
                with self._lock:
                    del self._promised[key]
        except BaseException as error:
            promise.set_exception(error)
            raise
        promise.set_result(value)
        return value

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
    def _kept(self) -> dict[Hashable, _Holding]:
        return {key: entry for key, entry in self._entries.items() if entry.client is not None}

    def _giving_way(self, new: _Holding) -> list[Hashable]:
        """First what is idle or blank; then what the client has who holds most; then sessions."""
        kept, held, losers = self._kept, Counter({new.client: new.size}), list[Hashable]()
        for entry in kept.values():
            held[entry.client] += entry.size

        def rank(key: Hashable) -> int:
            one = kept[key]
            if one.used < new.used - limits.RESTING_SECONDS or (one.is_blank and one.is_blank()):
                return 0
            if held[one.client] == most > held[new.client]:
                return 1
            return 2 if one.is_blank and one.client == new.client else _STAYS

        while held.total() > self.budget // 2:
            most = max(held.values())
            if not kept or rank(key := min(kept, key=rank)) == _STAYS:
                raise Refusal(
                    429,
                    f"the server's {self.budget // 2 // limits.MB:,} MB for visitors' texts and "
                    "sessions cannot take this one; remove a text first",
                )
            loser = kept.pop(key)
            held[loser.client] -= loser.size
            losers.append(key)
        return losers

    def _add(self, key: Hashable, entry: _Holding) -> None:
        if sum(one.size for one in self._kept.values()) + entry.size > self.budget:
            raise Refusal(413, "that is too large for the memory that this server gives visitors")
        self._make_room(entry.size)
        if all(one in self._entries for one in entry.needs):
            self._entries[key] = entry

    def _make_room(self, size: int) -> None:
        while self.held + size > self.budget:
            entries = self._entries.items()
            self.drop(next(key for key, entry in entries if entry.client is None and entry.size))
