"""The commands that convert, merge and compare models, and filter a corpus."""

import gzip
import json

import pytest
from arpa_files import TEA

import nextgram

RECORDS = [
    '{"id": 1.50, "text": "hot tea", "meta": {"by": "\\u00c5sa"}}',
    '{"id":2,"text":"tea hot" }',
    '{"id": 3, "text": null}',
    "{}",
]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch, tales_file):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tea.arpa").write_text(TEA)
    (tmp_path / "tea.txt").write_text("hot tea\ntea hot\n\nhot tea")
    (tmp_path / "in.jsonl").write_bytes("\r\n\r\n".join(RECORDS).encode("utf-8-sig"))


def test_convert_there_and_back(run, tales):
    assert "Wrote m.arpa.gz: order 4" in run("convert", "tales.txt", "m.arpa.gz").err
    assert run("convert", "m.arpa.gz", "m.ngram").code == 0
    assert nextgram.load("m.ngram").score("The door.") == tales.score("The door.")
    done = run("convert", "m.ngram", "small.ngram", "--max-ngrams", 4000, "--bits", 6, "--json")
    assert sum(json.loads(done.out)["ngrams"]) == 4000
    assert nextgram.load("small.ngram").info.quantised


def test_arpa_from_a_pipe(spawn):
    assert spawn("convert", "-", "m.ngram", stdin=TEA).code == 0
    assert nextgram.load("m.ngram").score("hot tea").log10 == pytest.approx(-0.563838)


def test_convert_prunes_a_saved_model_by_count(run, tales):
    tales.save("m.ngram")
    assert run("convert", "m.ngram", "less.ngram", "--prune", "0,1").code == 0
    expected = nextgram.train("tales.txt", prune=[0, 1])
    assert nextgram.load("less.ngram").info.ngrams == expected.info.ngrams


def test_merge(run):
    run("train", "tales.txt", "-o", "m.ngram")
    assert run("merge", "m.ngram", "tea.txt", "-o", "more.ngram").code == 0
    expected = nextgram.train("tales.txt", "tea.txt").score("hot tea")
    assert nextgram.load("more.ngram").score("hot tea") == expected
    done = run("merge", "m.ngram", "tea.arpa", "--weights", "3,1", "-o", "mix.ngram", "--json")
    assert json.loads(done.out)["weights"] == [0.75, 0.25]
    assert "a mixture with weights 0.75, 0.25" in run("info", "mix.ngram").out
    done = run("merge", "tales.txt", "tea.arpa", "--held-out", "tea.txt", "-o", "f.arpa", "--json")
    assert json.loads(done.out)["weights"][1] > 0.99


def test_compare(run):
    table = run("compare", "tales.txt", "--order", 2).out
    assert "Recommended: --order 2 --smoothing kneser-ney" in table
    assert "not probabilities" in table
    result = json.loads(
        run("compare", "tales.txt", "--held-out", "tea.txt", "--orders", "2", "--json").out
    )
    assert [trial["order"] for trial in result["trials"]] == [2] * 5


def test_records_come_back_as_they_were_with_a_perplexity(run):
    lines = run("score", "tea.arpa", "in.jsonl").out.splitlines()
    assert lines[0].startswith(RECORDS[0][:-1] + ', "perplexity": 1.54')
    found = [json.loads(line)["perplexity"] for line in lines]
    assert found == [
        pytest.approx(10 ** (0.563838 / 3)),
        pytest.approx(10 ** (2.522879 / 3)),
        None,
        None,
    ]
    assert json.loads(run("score", "tea.arpa", "in.jsonl", "--json").out)["tokens"] == 6


def test_a_threshold_keeps_the_likely_ones(run, tmp_path):
    done = run(
        "score", "tea.arpa", "in.jsonl", "--max-perplexity", 2, "--field", "p", "-o", "o.jsonl.gz"
    )
    assert "Kept 1 of 4 records" in done.err
    assert json.loads(gzip.decompress((tmp_path / "o.jsonl.gz").read_bytes()))["p"] < 2
    assert run("score", "tea.arpa", "tea.txt", "--max-perplexity", 2).out == "hot tea\nhot tea\n"


def test_records_stay_with_their_scores_across_batches(run, tmp_path):
    texts = ["hot tea " * (200_000 if i == 777 else i % 5) for i in range(40_000)]
    (tmp_path / "many.jsonl").write_text("".join(json.dumps({"text": one}) + "\n" for one in texts))
    rows = [json.loads(line) for line in run("score", "tea.arpa", "many.jsonl").out.splitlines()]
    expected = nextgram.load("tea.arpa").score_many(texts).perplexities
    assert [row["text"] for row in rows] == texts
    assert [row["perplexity"] for row in rows if row["text"]] == pytest.approx(
        list(expected[expected > 0])
    )


def test_records_from_a_pipe(spawn):
    assert json.loads(spawn("score", "tea.arpa", "-", stdin=RECORDS[1]).out)["id"] == 2


def test_parquet_keeps_its_types(run):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = arrow.table({"n": arrow.array([1, 2, 3], "int8"), "text": ["hot tea", "tea hot", None]})
    parquet.write_table(table, "in.parquet")
    for limit, rows in ((1e9, 2), (2, 1), (1, 0)):
        run("score", "tea.arpa", "in.parquet", "-o", "out.parquet", "--max-perplexity", limit)
        assert parquet.read_table("out.parquet").drop(["perplexity"]) == table[:rows]
    last = run("score", "tea.arpa", "in.parquet").out.splitlines()[-1]
    assert json.loads(last) == {"n": 3, "text": None, "perplexity": None}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("convert tea.arpa tea.arpa", "both an input and the output"),
        ("convert tea.arpa out.arpa --compact", "cannot be compact"),
        ("convert tea.arpa out.ngram --prune 0,1", "no counts"),
        ("merge tea.arpa tales.txt -o out.ngram", "--weights"),
        ("merge tea.arpa tales.txt -o out.ngram --weights half", "takes numbers"),
        ("merge tea.arpa tales.txt -o tea.arpa --weights 1,1", "both an input and the output"),
        ("compare tales.txt --methods good-turing", "must be one of"),
        ("score tea.arpa in.jsonl -o in.jsonl", "both an input and the output"),
        ("score tea.arpa in.jsonl -o out.parquet", "only Parquet input"),
        ("score tea.arpa in.jsonl -o out.jsonl --field id", "line 1, has a field 'id' already"),
        ("score tea.arpa in.jsonl --max-perplexity 5 --lines", "cannot go with"),
    ],
)
def test_mistakes_get_one_line_and_write_nothing(run, tmp_path, arguments, cause):
    done = run(*arguments.split())
    assert (done.code, done.err.count("error: ")) == (2, 1)
    assert cause in done.err
    assert not list(tmp_path.glob("*out*"))
