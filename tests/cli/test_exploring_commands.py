import csv
import io
import json

import pytest

import nextgram

REPORTS = {
    "count -n 2-3 --stop-words en": "ngrams",
    "find lamp": "lines",
    "find lamp|moon --sort left --by window": "lines",
    "find lamp --collocates --window 2,0 --rank logdice": "collocates",
    "find lamp --count": "phrases",
    "find the --next": "continuations",
    "find the --predict": "continuations",
    "find lamp --search": "hits",
    "find lamp --overlaps --min-tokens 1": "overlaps",
    "trends lamp moon --smooth 1": "points",
    "sentiment": "points",
    "sentiment --lines": "documents",
    "graph lamp": "transitions",
}


@pytest.mark.parametrize(("line", "name"), REPORTS.items())
def test_table_json_and_csv_have_the_same_rows(run, tales_file, line, name):
    command, *rest = line.split()
    rest += ["-k", 5] if command == "find" else []
    table, as_json, as_csv = (
        run(command, tales_file, *rest, *flag) for flag in ([], ["--json"], ["--csv"])
    )
    records = json.loads(as_json.out)[name]
    rows = list(csv.DictReader(io.StringIO(as_csv.out)))
    assert len(rows) == len(records) > 0
    assert all(
        cell.lstrip("'") == str(records[0][key]).lstrip("'") for key, cell in rows[0].items()
    )
    assert table.code == 0
    assert table.out.strip()


def test_a_saved_index_answers_as_its_text_does(run, tales_file, tmp_path):
    saved = tmp_path / "tales.index"
    assert "1 document" in run("index", tales_file, "-o", saved).err
    for command, *rest in (["count"], ["find", "the *"], ["trends", "moon"], ["sentiment"]):
        assert run(command, saved, *rest).out == run(command, tales_file, *rest).out != ""
    assert "already indexed" in run("count", saved, "--lowercase").err
    assert "both an input and the output" in run("index", tales_file, "-o", tales_file).err


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(run, tmp_path):
    (tmp_path / "odd.txt").write_text("=SUM(A1) @home -2+3 \x1b[31mred")
    arguments = ("count", tmp_path / "odd.txt", "-n", 1, "--tokenizer", "whitespace")
    cells = [row[0] for row in csv.reader(io.StringIO(run(*arguments, "--csv").out))]
    assert cells == ["ngram", "'=SUM(A1)", "'@home", "'-2+3", "\\x1b[31mred"]
    assert "\x1b" not in run(*arguments).out


def test_training_and_testing_a_classifier(run, tmp_path):
    table, saved = tmp_path / "reviews.csv", tmp_path / "reviews.classifier"
    table.write_text("text,stars\nA fine film,5\nFine indeed,5\nA dull film,1\nDull indeed,1\n")
    assert "dull" in run("sentiment", table, "--train", saved).out
    tested = run("sentiment", table, "--classifier", saved, "--label", "stars", "--json")
    assert json.loads(tested.out)["accuracy"] == 1


@pytest.mark.parametrize(
    ("line", "suffix", "shown"),
    [
        ("count", "png", b"\x89PNG"),
        ("trends moon", "svg", b">moon</text>"),
        ("find lamp", "svg", b"falls"),
        ("find lamp --collocates", "svg", b">left</text>"),
        ("sentiment", "svg", b">darker</text>"),
        ("graph lamp", "svg", b">lamp</text>"),
    ],
)
def test_plots(run, tales_file, tmp_path, line, suffix, shown):
    command, *rest = line.split()
    assert run(command, tales_file, *rest, "--plot", tmp_path / f"chart.{suffix}").code == 0
    assert shown in (tmp_path / f"chart.{suffix}").read_bytes()


def test_text_cannot_end_the_script_of_a_page_or_a_notebook(tmp_path):
    top = nextgram.count_ngrams(text="</script><b>hi", n=1, tokenizer="whitespace")
    top.plot(tmp_path / "chart.html")
    for page in ((tmp_path / "chart.html").read_text("utf-8"), top.chart().to_html()):
        assert "b>hi" in page
        assert "</script><b>" not in page


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("count -n two", "such as 2 or 2-4"),
        ("count --plot chart.pdf", ".png, .svg, .html"),
        ("count --json --csv", "choose one"),
        ("find lamp --next --search", "choose one"),
        ("find lamp --count --sort left", "--sort cannot go with --count"),
        ("find lamp --window 3", "--window goes with --collocates"),
        ("find essay.txt --overlaps", "no file essay.txt"),
        ("trends missing.txt lamp", "missing.txt"),
        ("trends lamp --by year", "no date in the file name"),
        ("sentiment --lines --by chapter", "draw an arc"),
    ],
)
def test_mistakes_are_one_line(run, tales_file, line, cause):
    command, *rest = line.split()
    done = run(command, tales_file, *rest)
    assert (done.code, done.out) == (2, "")
    assert cause in done.err.splitlines()[-1]


def test_a_score_shows_that_no_word_is_known(run, tales_file, tmp_path):
    (tmp_path / "odd.txt").write_text("zzq qqz\n\nxxq")
    done = run("score", tales_file, tmp_path / "odd.txt", "--json")
    assert json.loads(done.out)["unknown_share"] == 1
    assert "All the words are unknown" in done.err
    assert "In 2 lines, all" in run("score", tales_file, tmp_path / "odd.txt", "--lines").err
    for options in ({}, {"tokenizer": "whitespace", "split": "lines"}, {"boundaries": False}):
        model = nextgram.train(text="a b", smoothing="witten-bell", **options)
        assert repr(model.score("x y")).endswith("unknown=2: every word)")
        assert model.score("x a").unknown_share == model.score_many(["x a"]).unknown_share[0] == 0.5


def test_several_files_keywords_verdicts_and_likeness(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/sea.txt").write_text("The whale swam. The whale dived.")
    (tmp_path / "docs/land.txt").write_text("The horse ran. The docs.")
    (tmp_path / "new.jsonl").write_text(
        '{"text": "the whale swam, the whale"}\n{"text": "A horse."}'
    )

    def column(line, name, key):
        return [row[key] for row in json.loads(run(*line.split(), "--json").out)[name]]

    assert column("trends docs/sea.txt docs/land.txt docs whale", "points", "count") == [0, 1, 2, 0]
    assert column("trends docs --phrase docs", "points", "count") == [1, 0]
    assert column("find docs/sea.txt docs/land.txt The --count", "phrases", "count") == [4]
    assert column("count docs/sea.txt --against docs/land.txt -k 1", "keywords", "ngram") == [
        "whale"
    ]
    several = "count docs/sea.txt --against docs/land.txt docs/sea.txt -k 1"
    assert column(several, "keywords", "reference_count") == column(several, "keywords", "count")
    loosely = "find docs new.jsonl --overlaps --min-tokens 5 -i --ignore-punctuation"
    assert column(loosely, "verdicts", "copied") == [True, False]
    assert column("sentiment new.jsonl --like docs", "documents", "label") == ["sea", "land"]
    (tmp_path / "sea.csv").write_text("day,text\nMon,The whale swam.\n")
    (tmp_path / "land.csv").write_text("day,text\nTue,A horse ran.\n")
    tables = "sentiment new.jsonl --like sea.csv land.csv"
    assert column(tables, "documents", "label") == ["sea", "land"]
