"""Who is let in, what stays private, and what is too much."""

import base64
import gzip
import http.client
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from nextgram.web import limits


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:9"}, 200),
        ({"host": "[::1]:9", "origin": "http://[::1]:9"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "localhost.other.example"}, 403),
        ({"host": "192.0.2.7"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://127.0.0.1:9"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(client, headers, status):
    assert client.post("api/predict", json={}, headers=headers).status_code == status
    assert client.get("", headers=headers).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"authorization": ""}, 401),
        ({"authorization": "Bearer sesam"}, 401),
        ({"host": "class.example"}, 200),
        ({"host": "192.0.2.7:8000"}, 200),
        ({"host": "other.example"}, 403),
        ({"origin": "https://app.example"}, 200),
        ({"origin": "https://other.example"}, 403),
    ],
)
def test_a_token_and_allowed_names(locked, headers, status):
    response = locked.get("api/models", headers=headers)
    assert response.status_code == status
    if status == 200:
        assert response.headers.get("access-control-allow-origin") == headers.get("origin")


def test_binding_wider_makes_a_token(serve, tales, tmp_path):
    tales.save(tmp_path / "tales.ngram")
    with serve(tmp_path / "tales.ngram", "--host", "0.0.0.0") as client:
        token = client.link.partition("#token=")[2]
        assert len(token) >= 16
        assert client.get("api/models").status_code == 401
        assert client.get("api/models", headers={"authorization": f"Bearer {token}"}).is_success


def test_a_port_in_use_is_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("serve", "--port", taken.getsockname()[1])
    assert (done.code, done.err.count("\n"), "--port" in done.err) == (2, 1, True)


def test_no_request_can_name_a_path(ask, client, tales_file):
    assert ask("models", 201, text=str(tales_file), tokenizer="chars")["tokens"] < 300
    named = {"name": str(tales_file), "base64": base64.b64encode(b"Two words").decode()}
    assert ask("models", 201, files=[named])["tokens"] == 2
    ask("info", 404, model=str(tales_file))
    ask("info", 422, tokenizer=f"hf:{tales_file}")
    assert client.get("static/..%2Fapp.py").status_code == 404


def test_a_visitors_text_is_listed_nowhere_and_can_be_removed(ask, client):
    own = ask("models", 201, text="My secret diary.")["id"]
    assert [one["id"] for one in client.get("api/models").json()["models"]] == ["story"]
    assert ask("concordance", phrase="secret diary")["lines"] == []
    assert client.delete(f"api/models/{own}").status_code == 204
    ask("concordance", 404, model=own, phrase="secret")
    assert client.delete("api/models/story").status_code == 403


def test_learned_words_and_topics_stay_in_their_session(ask, client):
    mine, theirs = (ask("sessions", 201)["session"] for _ in range(2))

    def offered(**whose):
        return [one["token"] for one in ask("suggest", text="ask Quil", **whose)["suggestions"]]

    ask("learn", 204, session=mine, text="Please ask Quillfeather.")
    assert offered(session=mine)[0] == offered(session=mine, order=2)[0] == "Quillfeather"
    assert "Quillfeather" not in offered(session=theirs) + offered()
    assert ask("chat", session=mine, message="ferryman")["topic"] == "ferryman"
    assert ask("chat", session=mine, message="?")["topic"] == "ferryman"
    assert ask("chat", session=theirs, message="?")["topic"] is None
    client.delete(f"api/sessions/{mine}")
    ask("suggest", 404, session=mine)


@pytest.mark.parametrize(
    ("endpoint", "body", "cause"),
    [
        ("predict", {"k": limits.K + 1}, "k: "),
        ("predict", {"text": "a" * (limits.TEXT + 1)}, "text: "),
        ("predict", {"txet": "a"}, "txet: "),
        ("info", {"order": limits.ORDER + 1}, "order: "),
        ("generate", {"count": 11, "words": 1000}, "10,000 words"),
        ("generate", {"min_words": 900, "count": 12}, "10,000 words"),
        ("score", {"texts": [""] * (limits.BATCH + 1)}, "texts: the limit is 10,000, and"),
        ("models", {"text": "a" * 6000}, "characters as the tokens"),
        ("models", {"text": " "}, "no text"),
        ("models", {"files": [{"name": "a.txt", "base64": "é"}]}, "Base64"),
    ],
)
def test_a_refusal_is_short_and_names_the_cause(ask, endpoint, body, cause):
    detail = ask(endpoint, 422, **body)["detail"]
    assert cause in detail
    assert len(detail) < 200
    assert "validation" not in detail


@pytest.mark.parametrize("endpoint", ["predict", "explain"])
@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"\xff", b'{"text": "\\ud800"}', b'{"\\ud800": NaN}', b"[" * 50_000],
    ids=range(6),
)
def test_broken_json_is_the_callers_mistake(client, endpoint, body):
    headers = {"content-type": "application/json"}
    response = client.post(f"api/{endpoint}", content=body, headers=headers)
    assert (response.status_code // 100, type(response.json()["detail"])) == (4, str)


def test_a_large_body_is_refused_before_it_is_sent(client):
    connection = http.client.HTTPConnection(client.base_url.host, client.base_url.port)
    connection.request("POST", "/api/score", headers={"content-length": limits.BODY_BYTES + 1})
    assert connection.getresponse().status == 413
    connection.close()


def test_a_body_of_unstated_length_is_measured(client):
    assert client.post("api/predict", content=iter([b'{"k"', b": 1}"])).is_success
    spaces = iter([b" " * limits.BODY_BYTES, b"{}"])
    assert client.post("api/predict", content=spaces).status_code == 413


def test_text_is_measured_once_it_is_unpacked(ask):
    packed = base64.b64encode(gzip.compress(b"a b " * (limits.CORPUS_BYTES // 3))).decode()
    assert "20 MB" in ask("models", 413, files=[{"name": "a.txt", "base64": packed}])["detail"]


def test_a_session_learns_only_so_much(ask):
    session = ask("sessions", 201)["session"]
    ask("learn", 413, session=session, text="a " * limits.LEARNED)


def test_visitors_memory_is_limited_and_comes_back(serve):
    text = "It is the same old story. " * 20_000
    with serve("--visitor-memory", "8M", "--order", "2") as client:
        assert client.get("api/models").json()["models"][0]["id"] == "sample"
        added = [client.post("api/models", json={"text": text, "order": 1}) for _ in range(4)]
        assert [one.status_code for one in added] == [201, 201, 201, 429]
        first = added[0].json()["id"]
        assert client.post("api/info", json={"model": first, "order": 9}).status_code == 413
        client.delete(f"api/models/{first}")
        assert client.post("api/models", json={"text": text, "order": 1}).status_code == 201


def test_a_class_at_once_gets_the_same_answer(ask):
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda _: ask("generate", order=4, seed=2), range(24)))
    assert answers == answers[:1] * 24
