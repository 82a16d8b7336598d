import pickle
from typing import NamedTuple

from nextgram.results import Rows


class Pair(NamedTuple):
    text: str
    share: float


def test_a_slice_keeps_its_attributes_and_a_table_keeps_text_as_text():
    rows = Rows.of([Pair("<script>", 0.5)] * 300, by="year")
    part = pickle.loads(pickle.dumps(rows[:2]))
    assert (type(part), part.by, repr(part)) == (Rows, "year", repr([rows[0]] * 2))
    table = rows._repr_html_()
    assert (table.count("&lt;script&gt;"), table.count("<td>0.5</td>")) == (100, 100)
    assert "<script>" not in table
    assert "100 of 300" in table
