"""Each endpoint gives what the library gives."""

import base64
import gzip
from collections import Counter

import pytest

import nextgram


@pytest.fixture(scope="module")
def model(story):
    return nextgram.train(text=story, order=3)


def file(name, data):
    return {"name": name, "base64": base64.b64encode(data).decode()}


@pytest.mark.parametrize("text", ["at the end of the", "", "It was late. " * 300 + "The"])
def test_predict_needs_only_text_and_k(ask, model, text):
    expected = [one._asdict() for one in model.predict(text, 3)]
    assert ask("predict", text=text, k=3) == {"predictions": expected}


def test_complete(ask):
    assert ask("complete", text="the lighth", k=1)["predictions"][0]["token"] == "lighthouse"


def test_another_order_and_tokenizer_are_trained_on_the_same_text(ask, story):
    other = nextgram.train(text=story, order=5, tokenizer="chars")
    assert ask("info", order=5, tokenizer="chars")["ngrams"] == other.info.ngrams
    found = ask("predict", text="the kee", k=1, order=5, tokenizer="chars")
    assert found["predictions"] == [other.predict("the kee", 1)[0]._asdict()]


def test_batch_scoring(ask, model):
    texts = ["The keeper said so.", "", "Zyx qwv."]
    found, expected = ask("score", texts=texts), model.score_many(texts)
    assert [one["log10"] for one in found["scores"]] == expected.log10.tolist()
    assert found["total"]["perplexity"] == expected.perplexity
    assert found["scores"][2]["unknown"] == 2


def test_explain_gives_the_ngram_behind_each_token(ask):
    own = ask("models", 201, text="the cat sat. " * 3, order=3)["id"]
    tokens = ask("explain", model=own, text="the cat 🙂 sat")["tokens"]
    assert [one["ngram"] for one in tokens[:4]] == [
        ["<s>", "the"],
        ["<s>", "the", "cat"],
        ["🙂"],
        ["sat"],
    ]
    assert (tokens[3]["start"], tokens[2]["unknown"]) == (10, True)
    assert tokens[0]["probability"] == pytest.approx(2 ** -tokens[0]["bits"])


def test_generate(ask, model):
    found = ask("generate", prompt="The keeper", seed=1, count=2, temperature=0.7)
    assert found["texts"] == model.generate_many(2, "The keeper", seed=1, temperature=0.7)


def test_a_warning_goes_to_the_request_that_caused_it(ask):
    own = ask("models", 201, text="There is only this one sentence to say, and no other.")["id"]
    for _ in range(2):
        assert "copied" in ask("generate", model=own)["notes"][0]
    assert ask("generate", seed=1)["notes"] == []


def test_a_step_draws_by_the_candidates_chances(ask):
    own = ask("models", 201, text="I like tea.\nI like tea.\nI like tea.\nI like jam.\n", order=3)[
        "id"
    ]
    steps = [ask("step", model=own, prompt="I", tokens=["like"], k=1, seed=n) for n in range(12)]
    assert steps[0]["tokens"] == ["<s>", "I", "like"]
    assert (steps[0]["text"], steps[0]["context"]) == ("I like", 2)
    assert steps[0]["candidates"] == [{"token": "tea", "probability": 0.75}]
    assert (steps[0]["others"], steps[0]["others_probability"]) == (1, 0.25)
    drawn = Counter((step["drawn"]["token"], step["drawn"]["point"] < 0.75) for step in steps)
    assert drawn.keys() == {("tea", True), ("jam", False)}
    assert ask("step", model=own, prompt="You like")["context"] == 1
    after_end = ask("step", model=own, prompt="I like tea.", tokens=["</s>"])
    assert after_end["candidates"] == [{"token": "I", "probability": 1}]


def test_ngrams_and_top(ask, story):
    index = nextgram.Index.build(text=story)
    assert ask("ngrams", text="the keeper zyx")["ngrams"] == [
        {"tokens": ["the", "keeper"], "count": index.count("the keeper")},
        {"tokens": ["keeper", "zyx"], "count": 0},
    ]
    top = ask("top", n=3, k=4)["ngrams"]
    assert [one["ngram"] for one in top] == [one.ngram for one in index.top(3, 4)]


def test_the_corpus_shows_no_folder_of_the_server(ask):
    line = ask("concordance", phrase="bread basket", width=7)["lines"][0]
    assert (line["document"], line["line"], line["left"]) == ("story.txt", 8, "in the ")


def test_the_oracle_is_the_same_with_a_session_as_without(ask):
    session, oracle = ask("sessions", 201)["session"], nextgram.Oracle("fd")
    presses = list("ffdffdffdffd")
    hits = list(map(oracle.observe, presses))
    for played in (list("dd"), presses[:5], presses):
        game = ask("oracle", presses=played, session=session)
        assert game == ask("oracle", presses=played)
    assert [one["hit"] for one in game["rounds"]] == hits
    assert (game["guess"], game["rounds"][-1]["hit_rate"]) == (oracle.guess(), oracle.hit_rate)


def test_files_are_read_as_they_are_from_disk(ask):
    table = b"year,review\n1990,It was good fun\n1991,It was not good\n1991,It was dull\n"
    own = ask("models", 201, files=[file("r.csv.gz", gzip.compress(table))], column="review")
    assert own["tokens"] == 11
    found = ask("trends", model=own["id"], phrases=["good"])
    assert [(one["section"], one["count"]) for one in found["points"]] == [(1990, 1), (1991, 1)]
    assert found["columns"] == ["year"]


def test_counts_are_not_dropped_in_silence(ask):
    notes = ask("models", 201, files=[file("a.txt", b"the cat\t5\nthe dog\t3\n")])["notes"]
    assert notes[0].startswith("a.txt is read as text, so each line counts once")


def test_a_bad_file_is_called_by_the_visitors_name_for_it(ask):
    files = [file("café.txt", "Un café, señor.".encode("latin-1"))]
    problem = ask("models", 422, files=files)["detail"]
    assert problem.startswith("café.txt")
    assert " encoding" in problem
    assert ask("models", 201, files=files, encoding="latin-1")["tokens"] == 5
    mixed = [files[0] | {"encoding": "latin-1"}, file("b.txt", "Un café, señor.".encode())]
    assert ask("models", 201, files=mixed)["distinct"] == 5


@pytest.mark.parametrize("format", ["ngram", "arpa", "binary"])
def test_a_saved_model_can_be_added_and_removed(ask, client, tales, tmp_path, format):
    tales.save(path := tmp_path / f"tales.{format}")
    files = [file(path.name, path.read_bytes())]
    own = ask("models", 201, files=files, order=9)
    assert (own["has_text"], own["ngrams"]) == (False, tales.info.ngrams)
    assert own["notes"] == ["a saved model stays as it is, so order is not used"]
    [found] = ask("predict", model=own["id"], text="in the", k=1)["predictions"]
    assert found["token"] == tales.predict("in the", 1)[0].token
    assert "on its own" in ask("models", 422, files=files, text="More.")["detail"]
    assert client.delete(f"api/models/{own['id']}").status_code == 204


def test_a_saved_model_cannot_make_the_server_open_a_file(ask, tales, tmp_path):
    tales.save(path := tmp_path / "tales.arpa")
    named = path.read_bytes().replace(b'"words"', f'"hf:{path}"'.encode(), 1)
    assert "does not hold" in ask("models", 422, files=[file("a.arpa", named)])["detail"]


def test_the_date_column_can_be_chosen(ask):
    table = b"created,published,text\n2020-01-05,2021-03-01,good\n2020-02-05,2021-03-02,good\n"
    files = [file("a.csv", table)]
    undecided = ask("models", 201, files=files)["id"]
    assert ask("trends", 422, model=undecided, phrases=["good"], by="day")["options"] == ["date"]
    assert "created, published" in ask("models", 422, files=files, date="when")["detail"]
    own = ask("models", 201, files=files, date="created")["id"]
    for choice, sections in [({}, ["2020-01", "2020-02"]), ({"date": "published"}, ["2021-03"])]:
        points = ask("trends", model=own, phrases=["good"], by="month", **choice)["points"]
        assert [one["section"] for one in points] == sections
    assert ask("sentiment", model=own, by="document")["by"] == "document"


def test_lists_give_their_whole_length(ask, story):
    other = "The cat sat. The dog sat. " * 9
    index, own = nextgram.Index.build(text=story), ask("models", 201, text=other)["id"]
    reference = nextgram.Index.build(text=other)
    for endpoint, key, body, rows in [
        ("top", "ngrams", {"punctuation": True}, index.top(2, None, punctuation=True)),
        ("keywords", "keywords", {"reference": own}, index.keywords(reference, None)),
        ("collocates", "collocates", {"phrase": "keeper"}, index.collocates("keeper", k=None)),
    ]:
        found = ask(endpoint, k=2, **body)
        assert found["total"] == len(rows) > 2
        assert [one["score"] for one in found[key]] == [one.score for one in rows[:2]]


def test_followers_have_counts_if_the_model_has(ask, locked, tales):
    own = ask("models", 201, text="I like tea.\nI like tea.\nI like tea.\nI like jam.\n")["id"]
    found = ask("followers", model=own, tokens=["like"], k=1)
    assert found["followers"] == [{"token": "tea", "probability": 0.75, "count": 3}]
    assert found["total"] == 2
    found = locked.post("api/followers", json={"model": "tales-2", "tokens": ["the"]}).json()
    assert (found["total"], found["followers"][0]["count"]) == (len(tales.followers(["the"])), None)


def test_a_chat_remembers_its_history_at_any_order(ask):
    session = ask("sessions", 201)["session"]
    reply = ask("chat", session=session, message="ferryman")["reply"]
    assert ask("chat", session=session, message="?", order=2)["topic"] == "ferryman"
    assert ask("chat", session=session, message="?", history=[])["topic"] is None
    history = [{"message": "ferryman", "reply": reply}]
    assert ask("chat", message="?", history=history)["topic"] == "ferryman"


@pytest.mark.parametrize("format", ["ngram", "arpa"])
def test_a_downloaded_model_loads(client, story, tmp_path, format):
    path = tmp_path / f"own.{format}"
    path.write_bytes(client.post("api/download", json={"order": 2, "format": format}).content)
    expected = nextgram.train(text=story, order=2).score("The cat said so.").log10
    assert nextgram.load(path).score("The cat said so.").log10 == pytest.approx(expected, abs=1e-4)


def test_saved_models_say_what_they_cannot_do(locked):
    assert [one["id"] for one in locked.get("api/models").json()["models"]] == ["tales", "tales-2"]
    assert "tales, tales-2" in locked.post("api/predict", json={}).json()["detail"]
    for endpoint in ("predict", "generate", "step", "suggest", "graph"):
        assert locked.post(f"api/{endpoint}", json={"model": "tales-2"}).status_code == 200
    for endpoint, body in [("top", {}), ("sentiment", {}), ("predict", {"order": 2})]:
        refused = locked.post(f"api/{endpoint}", json={"model": "tales", **body})
        assert (refused.status_code, "needs the text" in refused.text) == (422, True)


def test_every_endpoint_is_described(client):
    paths = client.get("openapi.json").json()["paths"]
    predict = paths["/api/predict"]["post"]
    assert predict["requestBody"]["content"]["application/json"]["schema"]["$ref"]
    assert all(operation["description"] for path in paths.values() for operation in path.values())
