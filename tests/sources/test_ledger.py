"""The rule of the reader: each record is read, or counted in a note."""

import csv
import gzip
import io
import json
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nextgram
from nextgram.errors import InputError, NextgramWarning
from nextgram.sources.ledger import Ledger

WORDS = st.sampled_from(["soup", "Ok", "text", "name", "7", "é", '"', '"so', 'so"', "a,b", "it."])
SAYINGS = st.lists(WORDS, min_size=1, max_size=6).map(" ".join)
RECORDS = st.lists(st.tuples(st.sampled_from(["Ann", "Bob"]), SAYINGS | st.just("")), min_size=1)


def as_csv(rows, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue()


def as_parquet(records):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    rows = [{"author": by, "post": {"text": said or None}} for by, said in records]
    parquet.write_table(arrow.Table.from_pylist(rows), out := io.BytesIO())
    return out.getvalue()


def zipped(name, content):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return out.getvalue()


WRITERS = {
    "a.csv": lambda records: as_csv([("author", "text"), *records]),
    "a.tsv": lambda records: as_csv([("author", "text"), *records], "\t"),
    "a.jsonl": lambda records: "\n".join(
        json.dumps({"author": by, "text": said}) for by, said in records
    ),
    "a.parquet": as_parquet,
    "chat.txt": lambda records: "".join(
        f"13/01/2024, 09:00 - {by}: {said or '<Media omitted>'}\n" for by, said in records
    ),
    "result.json": lambda records: json.dumps(
        {
            "messages": [
                {"id": 1, "type": "message", "date": "2024", "from": by, "text": [{"text": said}]}
                for by, said in records
            ]
        }
    ),
    "slack.json": lambda records: json.dumps(
        [{"type": "message", "ts": "1", "user": by, "text": said} for by, said in records]
    ),
}


def counted(skipped):
    return sum(int(loss.split()[0].replace(",", "")) for loss in skipped)


@pytest.mark.parametrize("name", WRITERS)
@given(records=RECORDS, packing=st.sampled_from(["", ".gz", ".zip"]), author=st.booleans())
def test_each_record_is_read_or_counted(load, name, records, packing, author):
    records = [("Ann", "Hello there, all."), *records]
    data = WRITERS[name](records)
    data = data.encode() if isinstance(data, str) else data
    data = {"": data, ".gz": gzip.compress(data), ".zip": zipped(name, data)}[packing]
    done = load(name + packing, data, where={"author": "Ann"} if author else None)
    wanted = [said for by, said in records if said and (by == "Ann" or not author)]
    assert list(filter(None, done.texts)) == wanted
    assert counted(done.skipped) == len(records) - len(wanted)
    assert ("left out" in done.notes) == (len(wanted) < len(records))


@given(
    st.lists(st.tuples(st.sampled_from(["ham", "spam", "3"]), SAYINGS), min_size=1),
    st.sampled_from(",;\t"),
)
def test_a_table_with_no_header_loses_no_row_in_silence(load, rows, delimiter):
    done = load("a.csv", as_csv(rows, delimiter), column="2", header=False)
    assert done.texts == [said for _, said in rows]
    rows = [(label, f"Well, {said}") for label, said in rows]
    done = load("a.csv", as_csv(rows, delimiter), column="2")
    assert done.texts == [said for _, said in rows]


@given(st.lists(SAYINGS, min_size=1))
def test_quotes_in_unquoted_tsv_never_join_rows(load, sayings):
    lines = [f"{number}\t{said}\n" for number, said in enumerate(sayings)]
    done = load("a.tsv", "id\ttext\n" + "".join(lines))
    assert done.column("id") == list(map(str, range(len(sayings))))
    assert [one.replace('"', "") for one in done.texts] == [one.replace('"', "") for one in sayings]


TAGS = "p div nav td table b font article main li h2 rt a pre code aside".split()  # noqa: SIM905
PIECES = st.sampled_from([*(f"<{tag}>" for tag in TAGS), *(f"</{tag}>" for tag in TAGS), *"xxxxxx"])


@given(st.lists(PIECES, max_size=60))
def test_each_character_of_a_page_is_read_or_counted(load, pieces):
    pytest.importorskip("lxml")
    done = load("a.html", "".join(pieces).replace("<a>", "<a href=y>"))
    assert "".join(done.texts).count("x") + counted(done.skipped) == pieces.count("x")


def test_a_note_sums_the_files_and_names_the_first_ones():
    ledger, other = Ledger(), Ledger()
    for number in range(12):
        (ledger if number % 2 else other).add("left out {n} row{s} from {files}", f"f{number}", 100)
    ledger.update(other)
    with pytest.warns(NextgramWarning, match=r"^left out 1,200 rows from f1, f3, .* and 2 more$"):
        ledger.report()
    assert len(ledger.losses()) == 12


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ({"author": "ann"}, "no row whose author is 'ann'; its values are: Ann, Bob"),
        ({"by": "Ann"}, "needs a column 'by', but the columns are: author, n, text"),
        ({"author": "Ann", "n": 2}, "no row meets all"),
        ("author=Ann", "takes columns and values"),
    ],
)
def test_where_says_why_it_finds_nothing(load, where, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        load("a.csv", "author,n,text\nAnn,1,Rain\nBob,2,Fog\n", where=where)


def test_where_takes_several_values_numbers_and_truths(load):
    records = [{"user": {"id": n}, "new": n > 1, "text": f"t{n}"} for n in range(4)]
    content = json.dumps(records)
    assert load("a.json", content, where={"User.ID": [1, "2"]}).texts == ["t1", "t2"]
    assert load("a.json", content, where={"new": "true", "user.id": (0, 3)}).texts == ["t3"]
    with pytest.raises(InputError, match="not a table or a chat"):
        load("a.txt", "Rain", where={"author": "Ann"})


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_filtering_passes_on_every_record(tales, tmp_path, name):
    data = WRITERS[name]([("Ann", "Hello there, all."), ("Bob", "")])
    (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    with pytest.warns(NextgramWarning, match="no text to score in 1 record"):
        nextgram.filter_records(tales, tmp_path / name, output=(out := io.StringIO()))
    first, second = map(json.loads, out.getvalue().splitlines())
    assert first["perplexity"] == pytest.approx(tales.score("Hello there, all.").perplexity)
    assert (second["author"], second["perplexity"]) == ("Bob", None)


@pytest.mark.parametrize(
    "command",
    [
        "train chat.txt -o out.ngram",
        "tokenize chat.txt",
        "generate chat.txt --seed 1",
        "count chat.txt",
        "index chat.txt -o out.index",
        "score plain.ngram chat.txt",
        "score plain.ngram chat.txt --max-perplexity 1e9",
    ],
)
def test_options_and_notes_reach_each_command(run, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    said = [("Ann", "bring the soup"), ("Bob", "secret plan"), ("Ann", "")]
    (tmp_path / "chat.txt").write_text(WRITERS["chat.txt"](said))
    nextgram.train(text="bring the soup").save("plain.ngram")
    done = run(*command.split(), "--where", "author=Ann")
    assert "left out 1 other row from chat.txt, as --where asks" in done.err
    assert "--read-as text" in done.err
    assert "secret" not in done.out
