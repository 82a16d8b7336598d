import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from nextgram.runtime.cancellation import Cancelled
from nextgram.web import limits
from nextgram.web.jobs import Job, Jobs, Lane
from nextgram.web.limits import Refusal
from nextgram.web.memory import VisitorMemory


def test_the_stalest_cached_entry_makes_room_and_kept_ones_never_do():
    memory = VisitorMemory(100)
    memory.keep("text", "T", 40)
    memory.cached("a", lambda: ("A", 30))
    memory.cached("b", lambda: ("B", 30))
    memory.get("a")
    memory.cached("c", lambda: ("C", 30))
    assert [memory.get(key) for key in ("text", "a", "b", "c")] == ["T", "A", None, "C"]
    memory.grow("c", 50)
    assert (memory.get("a"), memory.held) == (None, 90)
    with pytest.raises(Refusal, match="too large"):
        memory.cached("d", lambda: ("D", 61))
    with pytest.raises(Refusal, match="remove a text"):
        memory.keep("more", "M", 11)


def test_what_is_idle_goes_with_all_that_refers_to_it():
    now = [0]
    memory = VisitorMemory(100, lambda: now[0])
    memory.keep("text", "T", 1)
    now[0] = 10
    memory.keep("other", "O", 1)
    memory.cached("model", lambda: ("M", 10), ["text"])
    memory.cached("chat", lambda: ("C", 10), ["model"])
    now[0] = limits.IDLE_SECONDS + 5
    assert (memory.get("chat"), memory.get("other"), memory.held) == (None, "O", 1)


def test_slow_work_is_done_once_and_holds_up_nothing_else():
    memory, began, go_on, runs = VisitorMemory(100), threading.Event(), threading.Event(), []

    def slow():
        runs.append(began.set())
        assert go_on.wait(60)
        return "M", 1

    with ThreadPoolExecutor(4) as pool:
        askers = [pool.submit(memory.cached, "model", slow) for _ in range(4)]
        assert began.wait(60)
        assert memory.cached("quick", lambda: ("Q", 1)) == "Q"
        go_on.set()
    assert ([asker.result() for asker in askers], len(runs)) == (["M"] * 4, 1)


def test_a_failure_is_not_remembered():
    memory = VisitorMemory(100)
    with pytest.raises(ZeroDivisionError):
        memory.cached("model", lambda: 1 / 0)
    assert memory.cached("model", lambda: ("M", 1)) == "M"


def test_when_the_first_asker_goes_the_next_does_the_work():
    memory, began = VisitorMemory(100), threading.Event()

    def abandoned():
        began.set()
        time.sleep(0.1)
        raise Cancelled

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(memory.cached, "model", abandoned)
        assert began.wait(60)
        assert memory.cached("model", lambda: ("M", 1)) == "M"
    assert isinstance(first.exception(), Cancelled)


def test_who_gives_way():
    now = [0]
    memory = VisitorMemory(120, lambda: now[0])

    def keep(client, key, size=10, is_blank=None):
        with Job(Jobs(), client).running():
            memory.keep(key, key, size, is_blank)
        return "".join(name for name in "abcdefghijk" if memory.get(name))

    keep("ann", "a", is_blank=lambda: False)
    keep("ann", "b", is_blank=lambda: True)
    assert [keep("ann", key) for key in "cdefgh"][-3:] == ["abcdef", "acdefg", "cdefgh"]
    with pytest.raises(Refusal, match="remove a text"):
        keep("ann", "i")
    assert keep("bob", "i", 30) == "fghi"
    with pytest.raises(Refusal):
        keep("bob", "j")
    now[0] = limits.RESTING_SECONDS + 1
    assert keep("bob", "j") == "ghij"


def test_a_full_queue_refuses_at_once(monkeypatch):
    monkeypatch.setattr(limits, "WAITING", 0)
    with pytest.raises(Refusal, match="busy"), Lane().turn():
        pass


def test_the_next_turn_goes_to_whoever_has_least_under_way():
    lane, served = Lane(), []

    def work(client):
        with Job(Jobs(), client).running(), lane.turn():
            served.append(client)

    with ThreadPoolExecutor(3) as pool, Job(Jobs(), "ann").running(), lane.turn():
        with lane.turn():
            for count, client in enumerate(["ann", "ann", "bob"], 1):
                pool.submit(work, client)
                while len(lane._waiting) < count:
                    time.sleep(0.001)
        pool.shutdown()
    assert served == ["bob", "ann", "ann"]
