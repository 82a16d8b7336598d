import pytest

import nextgram
from nextgram import Index

TEXT = (
    "Darcy's aunt met Darcy and DARCY’S horse. The boys' war, the boys. I don't, Don. "
    "L'orage, un orage d'été, qu'orage. Le cœur, le coeur, la ﬁn, la fin. At one o'clock. "
    "The king of peace, the king's of war. Straße, STRASSE."
)


@pytest.fixture(scope="module")
def index():
    return Index.build(text=TEXT)


@pytest.mark.parametrize(
    ("phrase", "ignore_case", "matches"),
    [
        ("Darcy", False, ["Darcy's", "Darcy"]),
        ("darcy", True, ["Darcy's", "Darcy", "DARCY’S"]),
        ("Darcy's", False, ["Darcy's"]),
        ("D*y", False, ["Darcy's", "Darcy"]),
        ("Darcy aunt", False, []),
        (["Darcy"], False, ["Darcy"]),
        ("boys", False, ["boys'", "boys"]),
        ("don", True, ["Don"]),
        ("clock", False, []),
        ("orage", False, ["L'orage", "orage", "qu'orage"]),
        ("coeur", False, ["cœur", "coeur"]),
        ("cœur", False, ["cœur", "coeur"]),
        ("la fin", False, ["la ﬁn", "la fin"]),
        ("the king", True, ["The king", "the king's"]),
        ("king of", False, ["king of"]),
        ("straße", True, ["Straße", "STRASSE"]),
        ("war|peace", False, ["war", "peace", "war"]),
        ("war | w*r | of war", False, ["war", "of war", "war"]),
        ("of (war|peace)", False, ["of peace", "of war"]),
        ("king|king of", False, ["king of", "king's"]),
    ],
)
def test_what_counts_as_a_phrase(index, phrase, ignore_case, matches):
    assert [line.match for line in index.concordance(phrase, ignore_case=ignore_case)] == matches
    assert index.occurrences(phrase, ignore_case=ignore_case) == len(matches)


def test_count_stays_exact(index):
    assert index.count_many(["Darcy", ["Darcy's"], ("un", "orage"), []]).tolist() == [1, 1, 1, 0]
    assert (index.count("orage"), index.count("2 * 2"), index.count(["war|peace"])) == (1, 0, 0)
    assert Index.build(text="a | b").count("a | b") == 1
    assert (
        index.top(1, None, ignore_case=True, min_count=2).count(
            ("straße", 1, 2, pytest.approx(0, abs=1))
        )
        == 1
    )


def test_a_pattern_is_followed_or_refused(index):
    assert [row[:2] for row in index.continuations("of *")] == [(".", 1), (",", 1)]
    assert [row[:2] for row in index.continuations("ﬁn|coeur")] == [(",", 2)]
    for call in (index.count, index.predict):
        with pytest.raises(nextgram.InputError, match="is a pattern"):
            call("war|peace")
    with pytest.warns(nextgram.NextgramWarning, match="1 of the phrases"):
        index.count_many(["war", "war|peace"])
    with pytest.raises(nextgram.InputError, match="empty alternative"):
        index.occurrences("war|")
    with pytest.raises(nextgram.InputError, match="1,000 alternatives"):
        index.occurrences("(a|b) " * 40)


def test_trends_pool_alternatives_and_variants(index):
    points = index.trends(["war|peace", "met *", "D*y", "w*r|p*e"])
    assert [(point.phrase, point.count) for point in points] == [
        ("war|peace", 3),
        ("met Darcy", 1),
        ("Darcy", 2),
        ("w*r|p*e", 3),
    ]
