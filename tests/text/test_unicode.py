import unicodedata

import regex
from hypothesis import given
from hypothesis import strategies as st

from nextgram.text.unicode import GRAPHEME, normalize

MARKS = "\u0301\u0316\u0327\u0344\u0f73\u093e\uff9e"


@given(st.lists(st.text(MARKS, min_size=30, max_size=40) | st.text("aé ﬁ", max_size=2), max_size=4))
def test_piles_of_marks_are_normalized_as_the_standard_library_does(pieces):
    for form in ("NFC", "NFKD"):
        assert normalize(form, "".join(pieces)) == unicodedata.normalize(form, "".join(pieces))


def test_the_insertion_sort_is_left_nothing_to_do(monkeypatch):
    given, real = [], unicodedata.normalize
    monkeypatch.setattr(unicodedata, "normalize", lambda *two: given.append(two[1]) or real(*two))
    normalize("NFC", "a" + "\u0301\u0316" * 100)
    assert given[-1] == "a" + "\u0316" * 100 + "\u0301" * 100


@given(st.text("\U0001f1e6\U0001f1fa\u0301\u200d\u0600a", max_size=12))
def test_graphemes_are_those_of_the_regex_module(text):
    assert regex.findall(GRAPHEME, text) == regex.findall(r"\X", text)
