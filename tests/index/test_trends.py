import pytest
from hypothesis import given
from hypothesis import strategies as st

import nextgram
from nextgram import Index
from nextgram.index.chapters import find_chapters
from nextgram.sources.documents import Documents

BODY = "The river ran on past the mill, and nobody\nthought to ask it where it was going.\n\n" * 4


def dated(*dates, **columns):
    texts = ["rain"] * len(dates)
    return Index.build(
        documents=[Documents("t.csv", texts, {"Date": dates, **columns}, is_table=True)]
    )


@given(
    st.lists(
        st.tuples(st.integers(1990, 1994), st.lists(st.sampled_from("ab,"), max_size=8)), min_size=1
    ),
    st.lists(st.sampled_from("ab"), min_size=1, max_size=2),
    st.integers(0, 2),
)
def test_trends_equal_brute_force(rows, phrase, smooth):
    rows = [(2000, ["a"]), *rows]
    texts, years = [" ".join(words) for _, words in rows], [str(year) for year, _ in rows]
    index = Index.build(documents=[Documents("t", texts, {"year": years}, is_table=True)])
    totals = []
    for year in sorted({year for year, words in rows if set(words) - {","}}):
        own = [words for one, words in rows if one == year]
        count = sum(nextgram.ngrams(words, len(phrase)).count(tuple(phrase)) for words in own)
        totals.append((year, count, sum(len(words) - words.count(",") for words in own)))
    points = index.trends(" ".join(phrase), "year", smooth=smooth)
    assert [point[1:4] for point in points] == totals
    for at, point in enumerate(points):
        _, counts, words = zip(*totals[max(at - smooth, 0) : at + smooth + 1], strict=True)
        assert point.per_million == pytest.approx(1e6 * sum(counts) / sum(words))


def test_a_wildcard_stands_for_its_commonest_words():
    index = Index.build(
        text=["My hat. my hat, my cat. Oh my, my, my, my, my dog", "my cat, my hat"]
    )
    points = index.trends("my *", k=2, ignore_case=True)
    assert [point[:3] for point in points] == [
        ("my hat", "text#1", 2),
        ("my hat", "text#2", 1),
        ("my cat", "text#1", 1),
        ("my cat", "text#2", 1),
    ]


@pytest.mark.parametrize(
    ("dates", "by", "expected"),
    [
        (["2021-03-04T10:00:00+0200", "20200102", "2021/3/9"], "month", ["2020-01", "2021-03"]),
        (["01/02/2024", "03/04/1999"], "year", [1999, 2024]),
        (["01/02/2024", "25.12.2024"], "day", ["2024-02-01", "2024-12-25"]),
        (["01/02/2024", "12/25/2024 8:30"], "day", ["2024-01-02", "2024-12-25"]),
        (["March 4, 1861", "Wed Oct 10 20:19:24 +0000 2018"], "day", ["1861-03-04", "2018-10-10"]),
        (["1700000000", "1000000000000"], "day", ["2001-09-09", "2023-11-14"]),
        (["3. März 1901", "mar, 4 de agosto de 2020"], "day", ["1901-03-03", "2020-08-04"]),
        (["1999.0", "c. 1851"], "decade", [1850, 1990]),
    ],
)
def test_dates(dates, by, expected):
    assert [point.section for point in dated(*dates).trends("rain", by)] == expected


@pytest.mark.parametrize(
    ("dates", "by", "cause"),
    [
        (["01/02/2024"], "month", "day or the month first"),
        (["13/02/2024", "02/13/2024"], "month", "two orders"),
        (["01/02/03"], "year", "century"),
        (["1914-1918"], "year", "1914 or 1918"),
        (["1999"], "month", "has no month"),
        (["2023-02-30"], "day", "not a real date"),
        (["soon"], "year", "no date in the column Date"),
        (["1999"], "author", "by must be one of"),
    ],
)
def test_unclear_dates_are_refused(dates, by, cause):
    with pytest.raises(nextgram.InputError, match=cause):
        dated(*dates).trends("rain", by)


def test_the_user_settles_what_is_unclear():
    index = dated("01/02/03", published=["1950"])
    with pytest.raises(nextgram.InputError, match="Date or published"):
        index.trends("rain", "year")
    assert (
        index.trends("rain", "month", date="date", date_format="%d/%m/%y")[0].section == "2003-02"
    )


def test_years_in_file_names(tmp_path):
    for name in ("1901-Ada.txt", "log_1899-05-01.txt", "notes.txt"):
        (tmp_path / name).write_text("Some rain.")
    points = Index.build(tmp_path).trends("rain", "year")
    assert [point.section for point in points] == [1899, 1901, "(undated)"]
    assert Index.build(tmp_path).trends("rain").by == "document"


def test_any_column_with_numbers_in_their_order():
    points = dated("", "", "", stars=["10", "9", "10"]).trends("rain", "STARS")
    assert [point[1:3] for point in points] == [(9, 1), (10, 2)]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "titles",
    [
        ["Chapter 1", "Chapter 2", "Chapter 3"],
        ["CHAPTER I. The Mill", "CHAPTER II. The Weir", "CHAPTER III. The Sea"],
        ["Chapter Twenty", "Chapter Twenty-One", "Chapter the Last"],
        ["Capítulo primero. Del río", "Capítulo II. Del mar", "Capítulo III. Del fin"],
        ["Erstes Kapitel", "Zweites Kapitel", "Drittes Kapitel"],
        ["第一章 河", "第二章 海", "第三章 雨"],
        ["TALE III. THE MILL", "IV. THE WEIR", "V. THE SEA"],
        ["1", "2", "3"],
        ["THE MILL", "THE WEIR", "THE SEA"],
    ],
    ids=lambda titles: ascii(titles[0]),
)
def test_chapters_and_not_their_table(titles, newline, gap):
    front = f"A Book\n\nContents\n\n{gap.join(titles)}\n\nPreface\n\n{BODY}"
    text = (front + "".join(f"{title}\n\n{BODY * 3}" for title in titles)).replace("\n", newline)
    chapters = find_chapters(text)
    assert [one.title for one in chapters] == titles
    assert chapters[0].start == len(front.replace("\n", newline))


@pytest.mark.parametrize("split", ["auto", "none"])
def test_trends_by_chapter(split):
    text = "Préface: mill.\n\n" + "".join(f"Chapter {n}\n\n{BODY * n}" for n in (1, 2, 1))
    points = Index.build(text=text, split=split).trends("mill")
    assert [point[1:4] for point in points] == [
        ("Opening", 1, 2),
        ("Chapter 1", 4, 70),
        ("Chapter 2", 8, 138),
        ("Chapter 1 (2)", 4, 70),
    ]


def test_a_text_without_chapters_goes_by_window():
    index = Index.build(text=BODY + "Chapter 3 of that book says\nmore.\n\n" + BODY)
    assert [point[1:4] for point in index.trends("mill", window=68)] == [(0, 4, 68), (68, 4, 75)]
    assert index.trends("mill").by == "window"
    with pytest.raises(nextgram.InputError, match="no chapter"):
        index.trends("mill", "chapter")


@given(
    st.lists(st.tuples(st.sampled_from(["1999", "2001", ""]), st.text("a ,", max_size=6))),
    st.sampled_from(["year", "document", "window", "Date"]),
    st.sampled_from(["a", ",", "a|,"]),
)
def test_the_sections_add_up_to_the_occurrences(rows, by, phrase):
    dates, texts = zip(("2000", "a"), *rows, strict=True)
    index = Index.build(documents=[Documents("t", texts, {"Date": dates}, is_table=True)])
    assert sum(point.count for point in index.trends(phrase, by)) == index.occurrences(phrase)


def test_undated_documents_are_not_smoothed_into_the_years():
    columns = {"year": ["1999", "2000", "2001", ""]}
    index = Index.build(documents=[Documents("t", ["a", "b", "b", "a"], columns, is_table=True)])
    points = index.trends("a", smooth=1)
    assert [round(point.per_million / 1e4) for point in points] == [50, 33, 0, 100]
    assert points[:].spec()["title"]["subtitle"] == "Not drawn (undated): a 1,000,000"


def test_the_headings_of_markup_are_chapters_also_in_a_saved_index(tmp_path):
    text = f"Tales\n\nthe mill\n\n{BODY}the weir\n\n{BODY}"
    book = Documents("book", [text], headings=[(1, 1), (3, 2), (17, 2)])
    Index.build(documents=[book]).save(tmp_path / "book.index")
    points = Index.load(tmp_path / "book.index").trends("river")
    assert [point[1:3] for point in points] == [("Opening", 0), ("the mill", 4), ("the weir", 4)]


@pytest.mark.parametrize("name", ["createdAt", "pubDate", "Datum"])
def test_a_column_of_dates_is_known_by_its_usual_names(tmp_path, name):
    (tmp_path / "a.csv").write_text(f"{name},update,text\n2020-01-01,a,war\n2021-01-01,b,war\n")
    points = nextgram.Index.build(tmp_path / "a.csv").trends("war")
    assert [point.section for point in points] == [2020, 2021]
