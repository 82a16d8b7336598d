import pickle

import pytest

import nextgram
from nextgram import Index
from nextgram.sources.documents import Documents

BODY = "The river ran on past the mill, and nobody\nthought to ask it where it was going.\n\n" * 3
BOOK = f"A word for Zoë.\n\nChapter 1\n\n{BODY}Chapter 2\n\n{BODY}Zoë left."


def test_lines_sort_by_the_words_on_either_side():
    index = Index.build(text=["b x, zoo", "Zed a x éclair", "x Fig", "one a x", "ant; x egg"])

    def rows(**options):
        return [int(line.document[5:]) for line in index.concordance("x", **options)]

    assert rows(sort="right") == [4, 2, 5, 3, 1]
    assert rows(sort="left") == [3, 4, 2, 5, 1]
    assert rows(sort="left", k=2) == [3, 4]
    with pytest.raises(nextgram.InputError, match="text, left, right"):
        rows(sort="L1")


def test_lines_name_their_chapter_or_date_and_show_where_they_fall():
    lines = pickle.loads(pickle.dumps(Index.build(text=BOOK).concordance("Zoë")))
    assert [line.section for line in lines] == ["Opening", "Chapter 2"]
    assert (lines[:1].total, lines.dispersion(4)) == (2, [1, 0, 0, 1])
    assert len(lines[:1].spec()["layer"][-1]["data"]["values"]) == 2
    columns = {"date": ["4 mars 1901", None], "who": ["Ann", "Bo"]}
    index = Index.build(documents=[Documents("t", ["rain", "rain"], columns, is_table=True)])
    assert [
        [line.section for line in index.concordance("rain", by=by)] for by in (None, "month", "who")
    ] == [["4 mars 1901", None], ["1901-03", "(undated)"], ["Ann", "Bo"]]


def test_a_hit_opens_its_passage():
    index = Index.build(text=["Before.", BOOK, "After."])
    line, hit = index.concordance("nobody thought")[0], index.search("left")[0]
    assert index.passage(line.span, 12) == (
        "text#2",
        5,
        "…mill, and ",
        "nobody\nthought",
        " to ask it…",
    )
    assert index.passage(hit.span)[3:] == ("left", ".")
    assert index.passage(index.overlaps("a word for Zoë", 3)[0].span)[2:4] == ("A ", "word for Zoë")
    with pytest.raises(nextgram.InputError, match="span"):
        index.passage((0, 10**9))
