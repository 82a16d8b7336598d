import csv
import datetime
import gzip
import io
import json
import pickle

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import nextgram
from nextgram.errors import InputError, NextgramWarning
from nextgram.sources import Sources, streams, tables
from nextgram.sources import csv as delimited
from nextgram.sources.columns import choose_column
from nextgram.sources.ledger import Ledger

TEXTS = ['She said "no", twice; then left.', "Two lines,\nboth short.", "It may rain today."]
AUTHORS = ["Zoë Marsh", "Tom Reed", "Ann"]
ROWS = [["id", "Said", "by"], *zip("123", TEXTS, AUTHORS, strict=True)]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read_table(name, content, column=None, metadata=None):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        blocks = list(Sources([folder / name], column=column).read(Ledger()))
        assert all(block.is_table for block in blocks)
        columns = (block.metadata[metadata] if metadata else block.texts for block in blocks)
        return [value for values in columns for value in values]

    return read_table


def as_csv(rows, delimiter=",", ending="\n"):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator=ending).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize(
    "titles",
    [
        [],
        [["Sayings"], []],
        [["Sayings", "", ""], ["", "", ""]],
        [["Sayings, all; 2024"], ["a", "b"]],
    ],
)
def test_delimiters_and_title_rows(read, delimiter, titles):
    content = "\ufeff" + as_csv([*titles, *ROWS, []], delimiter, "\r\n")
    assert read("a.CSV", content) == read("a.csv", content, "SAID") == TEXTS
    assert read("a.csv", content, metadata="by") == AUTHORS


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("text\nRain, then sun\nFog, then snow\n", ["Rain, then sun", "Fog, then snow"]),
        ('Said\n"Rain, sun"\nFog; snow\n', ["Rain, sun", "Fog; snow"]),
        ("Rain, then sun.\nFog, then snow.\n", ["Rain, then sun.", "Fog, then snow."]),
        ("My sayings\n\ntext\nRain today\nFog\n", ["Rain today", "Fog"]),
        ("Sayings, 2024\nid,text\n1,Rain\n2,Fog\n", ["Rain", "Fog"]),
        ("Sayings, 2024\nid,Said\n1,Rain\n2,Fog\n", ["Rain", "Fog"]),
        ("Lyrics\nid,line\n1,Rain\n2,Fog\n", ["Rain", "Fog"]),
        ("name\nAnn\nLee,Bo\nZoë\nTom\n", ["Ann", "Lee,Bo", "Zoë", "Tom"]),
        (",text\n0,Rain\n1,Fog\n", ["Rain", "Fog"]),
        ("sep=;\nid;text\n1;Rain, sun\n", ["Rain, sun"]),
        ('id, text, by\n1, "Rain, sun", Ann\n2, Fog, Bo\n', ["Rain, sun", "Fog"]),
        ("id,text,by\n1,,Ann\n2,Fog\n", ["", "Fog"]),
        ('id\ttext\n1\t"No," she said\n2\t"Open\n', ['"No," she said', '"Open']),
        ("good, Rain all day\nbad, Fog now\n" * 2, [" Rain all day", " Fog now"] * 2),
        ("id,text,,\n1,Rain,,\n", ["Rain"]),
        ("id,text\n", []),
        ("text\nIt&#39;s wet\nIt&#39;s dry\n", ["It's wet", "It's dry"]),
        (",0\n0,Rain today\n1,Fog\n", ["Rain today", "Fog"]),
        ('id,text\n7,"It cost\n10,000"\n', ["It cost\n10,000"]),
        ('id\ttext\n1\t"a ""b""\nc\td"\n', ['a "b"\nc\td']),
        ('id\ttext\tx\n1\t"Up\tu\n5\tFog\n9\tdown"\tv\n', ['"Up', "Fog", 'down"']),
    ],
)
def test_csv_as_people_write_it(read, content, texts):
    assert read("a.csv", content) == texts


def test_a_text_file_is_a_table_if_it_has_the_column(read):
    assert read("export.txt", as_csv(ROWS, "\t"), "said") == TEXTS


@given(
    st.lists(st.text('ab ,;\t"\n', max_size=12).map("a{}b".format), min_size=1, max_size=6),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_wrote_is_read_back(read, texts, delimiter):
    # In TSV, a cell whose every line is a row is taken for rows with stray quotes.
    assume(delimiter != "\t" or not any("\n" in text and "\t" in text for text in texts))
    assert read("a.csv", as_csv([["id", "text"], *enumerate(texts)], delimiter)) == texts


@pytest.mark.parametrize(
    "content",
    [
        "".join(json.dumps(record) + "\r\n\n" for record in RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"count": 3, "data": RECORDS}),
        json.dumps({record["by"]: record for record in RECORDS}),
        json.dumps({record["id"]: record for record in RECORDS}),
        json.dumps({"Said": TEXTS, "by": AUTHORS}),
        json.dumps({"Said": dict(enumerate(TEXTS)), "by": dict(enumerate(AUTHORS))}),
        json.dumps({"columns": ROWS[0], "index": [0, 1, 2], "data": ROWS[1:]}),
    ],
    ids=["lines", "list", "wrapped", "by name", "by number", "columns", "pandas", "split"],
)
@pytest.mark.parametrize("size", [1, 50, 1000])
def test_json_in_its_usual_shapes(read, content, size, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_SIZE", size)
    assert read("a.json", content) == TEXTS
    assert read("a.jsonl.gz", gzip.compress(content.encode()), "said", "by") == AUTHORS


def test_nested_missing_and_broken_values(read):
    content = r"""{"post": {"text": "Hi \ud83d"}, "user": {"age": 1.50}}
        {"post": null} {"post": [{"text": "One"}, {"text": "Two"}]}"""
    assert read("a.jsonl", content, "post.text") == ["Hi \ufffd", "", "One\nTwo"]
    assert read("a.jsonl", content, "post.text", "user.age") == ["1.50", None, None]
    assert read("a.json", '["one", "two"]') == ["one", "two"]


def test_of_several_lists_the_one_with_text_holds_the_records(read):
    chat = {"participants": [{"name": "Ann"}], "messages": [{"content": one} for one in TEXTS]}
    assert read("a.json", json.dumps(chat)) == TEXTS


def test_parquet(read):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    days = [datetime.date(2024, 1, day) for day in (1, 2, 3)]
    file = io.BytesIO()
    parquet.write_table(arrow.table({"n": [1, 2, 3], "Said": TEXTS, "day": days}), file)
    data = file.getvalue()
    assert read("a.parquet", data) == read("a.gz", gzip.compress(data), "said") == TEXTS
    assert read("a.parquet", data, metadata="day") == list(map(str, days))
    with pytest.raises(InputError, match="not a whole Parquet file"):
        read("a.parquet", data[:-20])
    maps = arrow.array([{"text": one} for one in TEXTS], arrow.map_("string", "string"))
    parquet.write_table(arrow.table({"id": list("abc"), "post": maps}), file := io.BytesIO())
    assert read("a.parquet", file.getvalue()) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,Rain\n2,Fog,then snow\n3,Sun\n", "line 3, has 3 cells"),
        ("a.csv", "id,text\n1,Rain,hail\n2,Fog,snow\n3,Sun\n", "line 2, has 3 cells"),
        ("a.csv", "id,text\n1,Rain, hail\n2,Fog, snow\n", "line 2, has 3 cells"),
        ("a.csv", "id,text\n1,Rain\nand more\n2,Sun\n", "line 3, has 1 cell "),
        ("a.csv", 'id,text\n1,Sun\n2,"Rain\n3,Fog\n', "line 3, has a quote"),
        ("a.csv", 'id;text\n1;"Rain\n3;Fog\n', "line 2, has a quote"),
        ("a.csv", "ask,answer\nWhy is it so?,Nobody knows why.\n", "column to one of: ask, answer"),
        (
            "a.jsonl",
            '{"text": "a"}\n{"text": oops}\n' + '{"text": "a"}\n' * 9,
            "line 2, is not JSON",
        ),
        ("a.json", '[{"text": "a"},', "cut short"),
        ("a.json", '{"a":' * 100_000, "nested too deeply"),
    ],
    ids=lambda value: repr(value)[1:20],
)
def test_a_faulty_table_is_refused_with_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_choosing_the_column():
    prose, title = ["It may rain on the hills later today."], ["A short title here"]
    assert choose_column({"Text": ["a"], "other": prose}) == "Text"
    assert choose_column({"title": title, "body": prose}) == "body"
    assert choose_column({"n": ["1"], "name": ["Ann"], "day": ["2024-01-02"]}) == "name"
    assert choose_column({"作者": ["李白"], "句": ["床前明月光疑是地上霜"]}) == "句"
    with pytest.raises(InputError, match="no column called 'x'; its columns are: a, b"):
        choose_column({"a": [], "b": []}, "x")


def test_rows_stay_with_their_metadata_across_blocks(tmp_path, monkeypatch):
    for module in (tables, delimited):
        monkeypatch.setattr(module, "BLOCK_SIZE", 300)
    texts = ["short one"] * 5 + ["long " * 200] + ["short two"] * 5
    (tmp_path / "a.csv").write_text(as_csv([["id", "text"], *enumerate(texts)]))
    found = {}
    for block in pickle.loads(pickle.dumps(list(Sources([tmp_path / "a.csv"])))):
        assert max(map(len, block.texts)) <= 300
        for id, text in zip(block.metadata["id"], block.texts, strict=True):
            found[int(id)] = found.get(int(id), "") + text
    assert found == dict(enumerate(texts))
    assert nextgram.train(tmp_path / "a.csv").info.documents == len(texts)


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("good,Nice and quiet.\nbad,Cold soup.\ngood,Lovely\nbad,No lift.\n", 4),
        ("good,Lovely\nbad,The soup came cold.\nfair,It was all right.\n", 3),
        ("ham\tOk\nspam\tWin now\nham\tFine\n", 3),
        ("ham\tSee you then\nham\ttext\nspam\tWin a car today\n", 3),
        ("1,Rain all day\n2,comment\n3,Fog at dawn\n", 3),
        ("Lovely\nThe bread was stale\nmessage\nNever again\n", 4),
        ("tweet,I love this so much\nemail,Dear sir or madam\nsms,see you soon\n", 3),
        ("spam\tWin money now\n" + "ham\tSee you\n" * 3, 4),
        ("neutral\tOk\n" + "good\tI like it\nbad\tI hate it\n" * 3, 7),
        ("Nice, clean\nBad, dirty\n", 2),
        ("Lovely\nStale bread\nIt cost 1,000\n", 3),
    ],
)
def test_a_table_with_no_header_keeps_every_row(load, content, texts):
    done = load("a.csv", content)
    lines = content.splitlines()
    assert len(done.texts) == texts
    assert all(map(str.endswith, lines, done.texts))
    assert "no header" in done.notes


def test_the_header_option_settles_what_is_ambiguous(load):
    content = "Utterances\nRain\nFog\n"
    assert load("a.csv", content, header=True).texts == ["Rain", "Fog"]
    done = load("a.csv", "text\nRain\n", header=False)
    assert (done.texts, done.notes) == (["text", "Rain"], "")
    done = load("a.csv", "speaker,wisecrack\nAnn,It may rain today.\n")
    assert done.texts == ["It may rain today."]
    assert "header=False" in done.notes


def test_an_option_for_tables_is_not_ignored_in_silence(load):
    assert "column had no effect" in load("a.txt", "Rain", column="text").notes
    assert load("a.csv", "Wit,Quip\nAnn,It may rain.\n", where={"wit": "Ann"}).texts == [
        "It may rain."
    ]


@pytest.mark.parametrize("stars", [5, 5.0, "5"])
def test_where_takes_a_whole_number_however_it_is_written(load, stars):
    assert load("a.csv", "text,n\na,5.0\nb,5\nc,50\n", where={"n": stars}).texts == ["a", "b"]


def test_titles_and_repeated_headers_are_named(load):
    done = load("a.csv", "Sayings\nof 2024\nid,text\n1,Rain\nid,text\n2,Fog\n")
    assert done.texts == ["Rain", "Fog"]
    assert "2 title rows from a.csv ('Sayings', 'of 2024')" in done.notes
    assert "1 repeated header from a.csv (line 5)" in done.notes


@pytest.mark.parametrize("delimiter", "\t,")
@pytest.mark.parametrize("before", [0, 1500])
def test_stray_quotes_join_no_rows(load, delimiter, before):
    texts = ["plain"] * before + ["first", '"Unclosed here', "plain", 'ends so"', "last"]
    rows = [f"{number}{delimiter}{text}\n" for number, text in enumerate(texts)]
    done = load("a.csv", f"id{delimiter}text\n" + "".join(rows))
    assert done.texts == texts
    assert f"stray quotes as text in a.csv (line {before + 3})" in done.notes


def test_quoted_cells_of_tsv_are_read_wherever_they_begin(load):
    texts = ["plain"] * 1500 + TEXTS
    assert load("a.tsv", as_csv([["id", "text"], *enumerate(texts)], "\t")).texts == texts


def lines_of(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_a_text_field_that_changes_its_name(load):
    first = [{"id": 1, "title": "A title of words", "text": "It may rain."}] * 1200
    done = load("a.jsonl", lines_of([*first, {"body": "Fog."}, {"title": "Only a long title"}]))
    assert done.texts[-2:] == ["Fog.", ""]
    assert "1 record from another field in a.jsonl (body)" in done.notes
    assert "1 row with no text" in done.notes
    changed = lines_of([*first, {"spoken": "Fog at dawn again."}])
    with pytest.raises(InputError, match=r"line 1201, has no field 'text'.*'spoken'"):
        load("a.jsonl", changed)
    assert load("a.jsonl", changed, column="spoken").texts[-1] == "Fog at dawn again."


def test_a_new_key_in_each_record_makes_few_columns(load):
    records = [{"text": "Rain", f"key{n}": n, "day": n} for n in range(3000)]
    (block,) = load("a.jsonl", lines_of(records)).blocks
    with pytest.warns(NextgramWarning, match="left out 2,902 or more rare ones, such as 'key98'"):
        assert len(block.metadata) == 99
    assert block.metadata["day"][-1] == "2999"


def test_several_lists_of_the_same_records_are_all_read(load):
    content = {
        "about": "These are some sayings that we heard on the way.",
        "a": RECORDS,
        "b": RECORDS,
    }
    done = load("a.json", json.dumps(content))
    assert done.texts == TEXTS * 2
    assert "1 field beside the list of records from a.json (about)" in done.notes


@pytest.mark.parametrize(
    "nest", [lambda text: {"body": text}, lambda text: [{"role": "user", "content": text}] * 2]
)
def test_nested_parquet_is_read_as_the_same_json(load, nest):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    records = [{"id": f"doc-{n}", "post": nest(text)} for n, text in enumerate(TEXTS)]
    table = arrow.Table.from_pylist(records)
    odd = {
        "nanoseconds": arrow.array([1, 2, 3], arrow.timestamp("ns")),
        "far": arrow.array([2**60] * 3, arrow.timestamp("us")),
        "zone": arrow.array([1, 2, 3], arrow.timestamp("ms", "Nowhere/Land")),
        "clock": arrow.array(
            [[{"at": 1}]] * 3, arrow.list_(arrow.struct({"at": arrow.time64("ns")}))
        ),
        "span": arrow.array([1, 2, 3], arrow.duration("ns")),
        "blob": arrow.array([b"\xff"] * 3),
    }
    for name, column in odd.items():
        table = table.append_column(name, column)
    parquet.write_table(table, file := io.BytesIO())
    done, same = load("a.parquet", file.getvalue()), load("a.jsonl", lines_of(records))
    assert done.texts == same.texts
    assert TEXTS[0] in done.texts[0]
    assert dict(same.blocks[0].metadata).items() <= dict(done.blocks[0].metadata).items()
    assert done.column("nanoseconds")[0] == "1970-01-01 00:00:00.000000001"


@pytest.mark.filterwarnings("ignore:read HTML codes")
def test_html_codes_in_cells_except_for_whitespace_tokens(load, tmp_path):
    cell = "Tom &amp; I can&#39;t<br />go <i>to</i> x?a=1&copy=2 &nope; <3"
    content = as_csv([["id", "text"], [1, cell]])
    assert load("a.csv", content).texts == ["Tom & I can't\ngo to x?a=1&copy=2 &nope; <3"]
    nested = as_csv([["text"], ['<p class="x"><b><i>Hi</i></b></p><div>you</div>'], ["a <b> tag"]])
    assert load("b.csv", nested).paragraphs == ["Hi", "you", "a <b> tag"]
    (tmp_path / "a.csv").write_text(content)
    model = nextgram.train(tmp_path / "a.csv", tokenizer="whitespace")
    assert set(cell.split()) <= set(model.vocabulary)
    assert nextgram.score_files(model, tmp_path / "a.csv").unknown.sum() == 0
    assert "amp" not in nextgram.train(tmp_path / "a.csv").vocabulary


def test_a_data_frame_is_a_table(load):
    arrow = pytest.importorskip("pyarrow")
    frame = arrow.table({"by": [*AUTHORS, "Ann"], "body": [*TEXTS, None]})
    done = load(text=frame, where={"by": "Ann"})
    assert (done.texts, done.column("by")) == ([TEXTS[2], ""], ["Ann", "Ann"])
    done = load(text=frame["body"])
    assert (done.texts, done.skipped) == ([*TEXTS, ""], ["1 missing value in the text"])
    assert load(text=["Rain", float("nan")]).texts == ["Rain", ""]
    with pytest.raises(TypeError, match="not a Table; pass one column"):
        nextgram.train(text=TEXTS).score_many(frame)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ({"a": "Rain"}, "not a dict; pass its values"),
        (b"Rain", "not bytes; decode it"),
        (bytearray(b"Rain"), "decode it"),
        ([b"Rain"], "decode it"),
        ([{"text": "Rain"}], "take the text from each record"),
        ([["Rain"]], "sequences="),
    ],
)
def test_what_is_not_text_is_refused_with_the_cause(load, text, cause):
    with pytest.raises(TypeError, match=cause):
        load(text=text)
