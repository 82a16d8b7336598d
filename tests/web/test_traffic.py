"""No one can tie the server up. It runs in this process here, with short limits and slow work."""

import json
import os
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount
from web.actions import PATIENCE, until

import nextgram
from nextgram.runtime.cancellation import checkpoint
from nextgram.sources.documents import Documents
from nextgram.web import limits
from nextgram.web.guard import Access
from nextgram.web.subjects import Subject

HOPELESS = {"order": 1, "min_words": 50, "max_chars": 150, "temperature": 0.9, "top_p": 0.99}
HOPELESS |= {"include": ["door"], "count": 100}
ENDLESS = """
import nextgram.cli, nextgram.runtime.cancellation
def generate_many(*_, **__):
    print("at work", flush=True)
    while True:
        nextgram.runtime.cancellation.checkpoint()
nextgram.Model.generate_many = generate_many
nextgram.cli.main()
"""


def connect(client, path, body=b"", length=None):
    """A connection on which a request has been sent, or some of it."""
    connection = socket.create_connection((client.base_url.host, client.base_url.port), PATIENCE)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    connection.sendall(f"{head}Content-Length: {length or len(body)}\r\n\r\n".encode() + body)
    return connection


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
    subject = Subject.trained("tales", [Documents("tales", [nextgram.sample_text()])], order=1)
    refused = start(subject, seconds=0.05).post("api/generate", json=HOPELESS)
    assert (refused.status_code, "the limit, 0.05 s" in refused.text) == (422, True)


def test_work_stops_when_its_client_goes(start, endless):
    with connect(start(), "/api/generate", b"{}"):
        until(lambda: endless)
    until(lambda: not endless)


def test_a_client_has_only_a_few_slow_requests(start, endless, monkeypatch):
    monkeypatch.setattr(limits, "SLOW_SECONDS", 0.05)
    client = start()
    with ThreadPoolExecutor(limits.SLOW + 3) as pool:
        asked = [pool.submit(client.post, "api/generate", json={}) for _ in range(limits.SLOW + 3)]
        until(lambda: sum(one.done() for one in asked) == 3)
        assert len(endless) == limits.SLOW
        monkeypatch.setattr(limits, "SLOW_SECONDS", PATIENCE)
        assert client.post("api/score", json={"texts": ["a"]}).is_success
        client.app.state.jobs.is_ending = True
    assert {one.result().status_code for one in asked} == {429}


def test_stalled_uploads_give_way(start, monkeypatch):
    monkeypatch.setattr(limits, "BODIES_BYTES", 20_000)
    monkeypatch.setattr(limits, "STALL_SECONDS", PATIENCE)
    client = start()
    with ExitStack() as stack:
        stalled = [
            stack.enter_context(connect(client, "/api/models", b" " * 2_400, limits.UPLOAD_BYTES))
            for _ in range(8)
        ]
        assert client.post("api/models", json={"text": "It is so. " * 500}).status_code == 201
        assert stalled[0].recv(12) == b"HTTP/1.1 429"


def test_what_stalls_is_dropped(start, monkeypatch):
    monkeypatch.setattr(limits, "STALL_SECONDS", PATIENCE)
    client = start()
    with (
        connect(client, "/api/score", b"{", 100) as in_body,
        socket.create_connection(in_body.getpeername(), PATIENCE) as in_head,
    ):
        in_head.sendall(b"POST /api/sc")
        assert client.get("api/health").is_success  # So both have been heard.
        monkeypatch.setattr(limits, "STALL_SECONDS", 0.2)
        in_body.sendall(b" ")
        assert (in_body.recv(12), in_head.recv(1)) == (b"HTTP/1.1 408", b"")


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
    until(lambda: copies[0].closed)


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


def test_the_server_ends_in_the_middle_of_a_request(serve, tales, tmp_path):
    tales.save(path := tmp_path / "tales.ngram")
    with serve(path, program=["-c", ENDLESS]) as client:
        with connect(client, "/api/generate", b"{}") as busy:
            assert "at work\n" in client.process.stdout
            client.process.terminate()
            assert busy.recv(12) in (b"HTTP/1.1 429", b"")  # It has a second in which to answer.
        assert client.process.wait(PATIENCE) == 130
