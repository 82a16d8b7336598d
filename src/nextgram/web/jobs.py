"""`Job`: one request's work, which stops when its time is up, its client goes or the server ends.

The work runs on a thread, and learns of this at the library's `checkpoint`s.
"""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from math import inf

from numba.core import event

from nextgram.runtime.cancellation import cancelled_when, checkpoint
from nextgram.web import limits
from nextgram.web.limits import Refusal


class _Clock(event.Listener):  # type: ignore[misc]
    """It stands still while kernels are compiled, which is no request's fault, and ends."""

    def __init__(self) -> None:
        self._lock, self._compiling, self._lost, self._stopped_at = threading.Lock(), 0, 0.0, inf

    def __call__(self) -> float:
        with self._lock:
            return min(time.monotonic(), self._stopped_at) - self._lost

    def on_start(self, _: event.Event) -> None:
        with self._lock:
            self._compiling += 1
            self._stopped_at = min(time.monotonic(), self._stopped_at)

    def on_end(self, _: event.Event) -> None:
        with self._lock:
            self._compiling -= 1
            if not self._compiling:
                self._lost += time.monotonic() - self._stopped_at
                self._stopped_at = inf


_clock = _Clock()
event.register("numba:compiler_lock", _clock)


@dataclass
class Jobs:
    """What all of a server's jobs share."""

    seconds: float = limits.SECONDS
    is_ending: bool = False
    slow: set["Job"] = field(default_factory=set)
    lock: threading.Lock = field(default_factory=threading.Lock)


@dataclass(eq=False)
class Job:
    jobs: Jobs
    client: str = ""
    """Its address, by which the server shares out what it has."""
    is_abandoned: bool = False
    refusal: Refusal | None = None
    """Why it was stopped."""
    began: float = field(default_factory=_clock)
    is_building: bool = False

    def __post_init__(self) -> None:
        self._last_moment = self.began + self.jobs.seconds * limits.BUILDING

    @contextmanager
    def running(self) -> Iterator[None]:
        before = _job.set(self)
        try:
            with cancelled_when(self._must_stop):
                yield
        finally:
            _job.reset(before)
            self.jobs.slow.discard(self)

    def _must_stop(self) -> bool:
        self.refusal = self.refusal or self._objection()
        return self.refusal is not None

    def _objection(self) -> Refusal | None:
        if self.is_abandoned or self.jobs.is_ending:
            return Refusal(429, "the server is stopping; try again once it is back")
        now, seconds = _clock(), self.jobs.seconds
        if self.is_building:
            is_late, seconds = now > self._last_moment, seconds * limits.BUILDING
        else:
            is_late = now > self.began + seconds
        if is_late:
            return Refusal(422, f"that takes longer than the limit, {seconds:g} s; ask for less")
        slow = self.jobs.slow
        if not self.is_building and now > self.began + limits.SLOW_SECONDS and self not in slow:
            with self.jobs.lock:
                if sum(other.client == self.client for other in tuple(slow)) >= limits.SLOW:
                    return Refusal(429, "you have too many slow requests; try again in a moment")
                slow.add(self)
        return None


_job: ContextVar[Job | None] = ContextVar("job", default=None)


def client() -> str:
    """Whose request this is."""
    job = _job.get()
    return job.client if job else ""


@contextmanager
def building() -> Iterator[None]:
    """Training and indexing serve later requests too, so they have a longer limit of their own."""
    job = _job.get() or Job(Jobs())
    was_building, job.is_building = job.is_building, True
    try:
        yield
    finally:
        job.is_building, job.began = was_building, _clock()


class Lane:
    """Heavy work takes turns, which bounds its memory. Whoever has least under way goes next."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: list[tuple[str, object]] = []
        self._running: Counter[str] = Counter()

    @contextmanager
    def turn(self) -> Iterator[None]:
        ticket = client(), object()
        with self._changed:
            if len(self._waiting) >= limits.WAITING:
                raise Refusal(429, "the server is too busy; try again in a moment")
            self._waiting.append(ticket)
            try:
                while self._running.total() >= limits.AT_ONCE or ticket is not self._next():
                    self._changed.wait(limits.POLL_SECONDS)
                    checkpoint()
            finally:
                self._waiting.remove(ticket)
                self._changed.notify_all()
            self._running[ticket[0]] += 1
        try:
            yield
        finally:
            with self._changed:
                self._running -= Counter([ticket[0]])
                self._changed.notify_all()

    def _next(self) -> tuple[str, object]:
        return min(self._waiting, key=lambda ticket: self._running[ticket[0]])
