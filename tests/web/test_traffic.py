"""No one can tie the server up. It runs in this process here, with short limits and slow work."""

import json
import os
import signal
import socket
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.routing import Mount

import nextgram
from nextgram.runtime.cancellation import checkpoint
from nextgram.sources.documents import Documents
from nextgram.web import limits, server
from nextgram.web.app import create_app
from nextgram.web.guard import Access
from nextgram.web.subjects import Subject

HOPELESS = {"order": 1, "min_words": 50, "max_chars": 150, "temperature": 0.9, "top_p": 0.99}
HOPELESS |= {"include": ["door"], "count": 100}


def eventually(condition):
    due = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < due
        time.sleep(0.01)


def connect(client, path, body=b"", length=None):
    """A connection on which a request has been sent, or some of it."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port), 60)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    connection.sendall(f"{head}Content-Length: {length or len(body)}\r\n\r\n".encode() + body)
    return connection


@pytest.fixture
def start(tales):
    """Serve `tales`, or `subject`. `wrap` may put the application inside another."""
    with ExitStack() as stack:

        def begin(subject=None, wrap=lambda app: app, config=None, **options):
            app = create_app([subject or Subject.saved("tales", tales)], **options)
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            settings = uvicorn.Config(wrap(app), log_config=None, lifespan="off", **config or {})
            running = server._Server(settings, app.state.jobs)
            thread = threading.Thread(target=running.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(running.handle_exit, signal.SIGTERM, None)
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            client = httpx.Client(base_url=address, timeout=240, trust_env=False)
            client.app = app
            return stack.enter_context(client)

        yield begin


@pytest.fixture
def endless(monkeypatch):
    """Generating never ends. The list has an item for each thread that is at it."""
    working = []

    def generate_many(*_, **__):
        working.append(1)
        try:
            while True:
                checkpoint()
                time.sleep(0.005)
        finally:
            working.pop()

    monkeypatch.setattr(nextgram.Model, "generate_many", generate_many)
    return working


def test_a_request_has_a_deadline(start):
    subject = Subject.trained("tales", [Documents("tales", [nextgram.sample_text()])])
    refused = start(subject, seconds=0.05).post("api/generate", json=HOPELESS)
    assert (refused.status_code, "the limit, 0.05 s" in refused.text) == (422, True)


def test_work_stops_when_its_client_goes(start, endless):
    with connect(start(seconds=600), "/api/generate", b"{}"):
        eventually(lambda: endless)
    eventually(lambda: not endless)


def test_a_client_has_only_a_few_slow_requests(start, endless, monkeypatch):
    monkeypatch.setattr(limits, "SLOW_SECONDS", 0.05)
    client = start(seconds=600)
    with ThreadPoolExecutor(limits.SLOW + 3) as pool:
        asked = [pool.submit(client.post, "api/generate", json={}) for _ in range(limits.SLOW + 3)]
        eventually(lambda: sum(one.done() for one in asked) == 3)
        assert len(endless) == limits.SLOW
        assert client.post("api/score", json={"texts": ["a"]}).is_success
        client.app.state.jobs.is_ending = True
    assert {one.result().status_code for one in asked} == {429}


def test_stalled_uploads_give_way(start, monkeypatch):
    monkeypatch.setattr(limits, "BODIES_BYTES", 20_000)
    client = start()
    with ExitStack() as stack:
        stalled = [
            stack.enter_context(connect(client, "/api/models", b" " * 2_400, limits.UPLOAD_BYTES))
            for _ in range(8)
        ]
        assert client.post("api/models", json={"text": "It is so. " * 500}).status_code == 201
        assert stalled[0].recv(12) == b"HTTP/1.1 429"


def test_what_stalls_is_dropped(start, monkeypatch):
    monkeypatch.setattr(limits, "STALL_SECONDS", 0.2)
    client = start()
    with connect(client, "/api/score", b"{", 100) as connection:
        assert connection.recv(12) == b"HTTP/1.1 408"
    with socket.create_connection((client.base_url.host, client.base_url.port), 60) as silent:
        silent.sendall(b"POST /api/sc")
        assert silent.recv(1) == b""


def test_empty_sessions_give_way(start):
    client = start(memory=4 * limits.MB)
    used, *empty = (client.post("api/sessions").json()["session"] for _ in range(3))
    assert client.post("api/learn", json={"session": used, "text": "Quillfeather"}).is_success
    assert {client.post("api/sessions").status_code for _ in range(30)} == {201}
    assert client.post("api/models", json={"text": "It is so."}).status_code == 201
    statuses = [client.delete(f"api/sessions/{id}").status_code for id in (used, empty[0])]
    assert statuses == [204, 404]


def test_an_abandoned_download_leaves_nothing_on_disk(start, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    copies, make = [], tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: copies.append(make()) or copies[-1])
    client = start()
    own = client.post("api/models", json={"text": os.urandom(150_000).hex(" ", 2), "order": 5})
    body = json.dumps({"model": own.json()["id"], "format": "arpa"}).encode()
    with connect(client, "/api/download", body) as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
        assert list(tmp_path.iterdir()) == []
    eventually(lambda: copies[0].closed)


@pytest.mark.parametrize(
    ("prefix", "how"),
    [
        ("", {"config": {"root_path": "/class"}}),
        ("", {"config": {"root_path": "/static"}}),
        ("class/", {"wrap": lambda app: Starlette(routes=[Mount("/class", app)])}),
    ],
)
def test_the_token_is_checked_under_a_root_path(start, prefix, how):
    client = start(access=Access("sesame"), **how)
    assert client.get(f"{prefix}api/models").status_code == 401
    assert client.get(f"{prefix}api/models", headers={"authorization": "Bearer sesame"}).is_success
    assert "content-security-policy" in client.get(f"{prefix}static/main.js").headers


def test_the_server_ends_in_the_middle_of_a_request(serve):
    with serve("--time-limit", "600") as client:
        assert client.post("api/info", json={"order": 1}).is_success
        with connect(client, "/api/generate", json.dumps(HOPELESS).encode()) as busy:
            assert client.get("api/health").is_success
            client.process.terminate()
            assert client.process.wait(30) == 130
            assert busy.recv(12) in (b"HTTP/1.1 429", b"")  # No answer, if it was compiling.
