import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from nextgram.web import limits
from nextgram.web.limits import Refusal
from nextgram.web.store import Store


def test_the_stalest_cached_entry_makes_room_and_kept_ones_never_do():
    store = Store(100)
    store.keep("text", "T", 40)
    store.cached("a", lambda: ("A", 30))
    store.cached("b", lambda: ("B", 30))
    store.get("a")
    store.cached("c", lambda: ("C", 30))
    assert [store.get(key) for key in ("text", "a", "b", "c")] == ["T", "A", None, "C"]
    store.grow("c", 50)
    assert (store.get("a"), store.held) == (None, 90)
    with pytest.raises(Refusal, match="too large"):
        store.cached("d", lambda: ("D", 61))
    with pytest.raises(Refusal, match="remove a text"):
        store.keep("more", "M", 11)


def test_what_is_idle_goes_with_all_that_refers_to_it():
    now = [0]
    store = Store(100, lambda: now[0])
    store.keep("text", "T", 1)
    now[0] = 10
    store.keep("other", "O", 1)
    store.cached("model", lambda: ("M", 10), ["text"])
    store.cached("chat", lambda: ("C", 10), ["model"])
    now[0] = limits.IDLE_SECONDS + 5
    assert (store.get("chat"), store.get("other"), store.held) == (None, "O", 1)


def test_slow_work_is_done_once_and_holds_up_nothing_else():
    store, began, go_on, runs = Store(100), threading.Event(), threading.Event(), []

    def slow():
        with store.turn("building"):
            runs.append(began.set())
            assert go_on.wait(60)
        return "M", 1

    with ThreadPoolExecutor(4) as pool:
        askers = [pool.submit(store.cached, "model", slow) for _ in range(4)]
        assert began.wait(60)
        with store.turn("analysing"):
            assert store.cached("quick", lambda: ("Q", 1)) == "Q"
        go_on.set()
    assert ([asker.result() for asker in askers], len(runs)) == (["M"] * 4, 1)


def test_a_failure_is_not_remembered():
    store = Store(100)
    with pytest.raises(ZeroDivisionError):
        store.cached("model", lambda: 1 / 0)
    assert store.cached("model", lambda: ("M", 1)) == "M"


def test_a_full_queue_refuses_at_once(monkeypatch):
    monkeypatch.setattr(limits, "WAITING", 1)
    store = Store(100)
    with store.turn("building"), pytest.raises(Refusal, match="busy"), store.turn("building"):
        pass
