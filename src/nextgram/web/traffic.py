"""`Traffic`: takes in requests and runs each as a job, so that no client can hold up the others."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from weakref import WeakValueDictionary

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nextgram.runtime.cancellation import Cancelled
from nextgram.web import limits, notes
from nextgram.web.jobs import Job, Jobs
from nextgram.web.limits import Refusal

_QUICK_SECONDS = 0.02  # Most requests are done by then, and need no task to watch their client.
_CROWDED = "too much is coming in at once; try again in a moment"


@dataclass(eq=False)
class _Arrival:
    client: str
    task: "asyncio.Task[object]"
    size: int = 0
    """The bytes of its body that are here."""
    can_give_way: bool = True
    refusal: Refusal | None = None

    def turn_away(self, refusal: Refusal) -> None:
        if self.can_give_way:
            self.refusal, self.can_give_way = refusal, False
            self.task.cancel()


class Traffic:
    def __init__(self, app: ASGIApp, jobs: Jobs) -> None:
        self._app, self._jobs = app, jobs
        self._arrivals: dict[_Arrival, None] = {}  # The oldest first.
        self._bytes = 0
        self._shares: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    async def handle(self, scope: Scope, receive: Receive, send: Send, most: int) -> None:
        """Answer a request whose body may have `most` bytes, or raise a `Refusal`."""
        client, task = (scope.get("client") or ("",))[0], asyncio.current_task()
        assert task
        arrival = _Arrival(client, task)
        share = self._shares.setdefault(client, asyncio.Semaphore(limits.SHARE))
        self._arrivals[arrival] = None
        try:
            body = await self._body(arrival, receive, most)
            if body is not None:
                async with share:
                    arrival.can_give_way = False
                    await self._run(Job(self._jobs, client), scope, body, receive, send)
        except asyncio.CancelledError:
            if arrival.refusal is None and not self._jobs.is_ending:
                raise
            task.uncancel()
            if arrival.refusal:
                raise arrival.refusal from None
        finally:
            self._release(arrival)

    async def _body(self, arrival: _Arrival, receive: Receive, most: int) -> bytes | None:
        """None if the client has gone. Only what has come is counted, not what was announced."""
        loop, chunks = asyncio.get_running_loop(), []
        began = loop.time()
        while True:
            due = min(loop.time(), began + arrival.size / limits.SLOWEST) + limits.STALL_SECONDS
            timer = loop.call_at(due, _stalled, arrival)
            try:
                message = await receive()
            finally:
                timer.cancel()
            if message["type"] != "http.request":
                return None
            chunks.append(message.get("body", b""))
            check_size(arrival.size + len(chunks[-1]), most)
            self._count(arrival, len(chunks[-1]))
            if not message.get("more_body"):
                return b"".join(chunks)

    def _count(self, arrival: _Arrival, size: int) -> None:
        """A client has half of the room at most. The oldest bodies that are not in use make way."""
        arrival.size += size
        self._bytes += size
        while self._bytes > limits.BODIES_BYTES // 2:
            held: Counter[str] = Counter()
            for one in self._arrivals:
                held[one.client] += one.size
            is_greedy = held[arrival.client] > limits.BODIES_BYTES // 2
            if not is_greedy and self._bytes <= limits.BODIES_BYTES:
                return
            spare = [
                one
                for one in self._arrivals
                if one.can_give_way and one.size and (one.client == arrival.client or not is_greedy)
            ]
            loser = max(spare, key=lambda one: held[one.client], default=arrival)
            if loser is arrival:
                raise Refusal(429, _CROWDED)
            loser.turn_away(Refusal(429, _CROWDED))
            self._release(loser)

    def _release(self, arrival: _Arrival) -> None:
        self._arrivals.pop(arrival, None)
        self._bytes -= arrival.size
        arrival.size = 0

    async def _run(self, job: Job, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        unread, watchers = [{"type": "http.request", "body": body}], list[asyncio.Task[None]]()

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def watch() -> None:
            await receive()  # All that can still come is the news that the client has gone.
            job.is_abandoned = True

        loop = asyncio.get_running_loop()
        timer = loop.call_later(_QUICK_SECONDS, lambda: watchers.append(loop.create_task(watch())))
        try:
            with job.running(), notes.collected():
                await self._app(scope, replay, send)
        except Cancelled:
            assert job.refusal
            raise job.refusal from None
        finally:
            timer.cancel()
            for watcher in watchers:
                watcher.cancel()


def _stalled(arrival: _Arrival) -> None:
    arrival.turn_away(Refusal(408, "the request came too slowly; try again"))


def check_size(size: int, most: int) -> None:
    if size > most:
        raise Refusal(413, f"the request is larger than the limit, {most // limits.MB} MB")
