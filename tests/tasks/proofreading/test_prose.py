import time

import pytest

from nextgram.tasks.proofreading.prose import find_prose

NOT_PROSE = [
    "Run this:\n\n    grep -rn teh src\n",
    "# Title\n\n    Teh output is here.\n",
    "~~~\nteh\n~~~",
    "````md\n```\nteh\n```\n````",
    "1. A step\n\n   ```\n   teh end\n   ```\n",
    "> ```\n> teh end\n> ```",
    "An example::\n\n  teh end\n",
    ".. code-block:: c\n\n   teh end\n",
    ">>> say\nteh end\n",
    "---\ntitle: teh end\n---\n",
    "Hello {teh}, {{ teh }}, ${teh}, {% if teh %}, %(teh)s and $teh.",
    "See ``a ` teh`` and `a\nteh`.",
    "See [this](a/teh 'x') and ![that](teh) or <teh>.",
    '<a title="a teh b"\n  href="c">Here</a>',
    "<p>Hi</p>\n<script>\nlet teh\n\nteh end\n</script><!-- teh end -->",
    '{"teh": "a teh b", "qty": 3}',
    '  "desc": "a teh b",',
    "name,teh,qty\nmill,a teh b,3",
    "name,note\nteh,b",
    "key: teh\nother: b\n",
    "SELECT a, teh FROM b;",
    "#!/bin/sh\necho a teh b",
    "#+BEGIN_SRC sh\necho a teh b\n#+END_SRC",
    r"So \(a + teh + b\) and \[ a teh b \].",
    "See [[teh page]].",
    "numpy\nteh\nscipy\n",
    "count = teh + 1",
    "$ make teh",
    "Call send(a, teh) with --teh, my_teh, a/teh, .teh or me@teh.io.",
    "He wrote [t]teh and teh(s).",
    r"With $a + teh$ and \teh here.",
]
PROSE = [
    "\tIt was teh first day of spring, and\nall was well.",
    "One.\n\n    It was teh first day.\n",
    "- An item\n\n    with teh rest of it",
    ".. note::\n\n   It is teh day.\n",
    "# About teh tool",
    "It costs $5, or teh sum of $6.",
    "See [teh guide](a.md) and **teh** rest.",
    "<html><body>\n    <p>It is teh day.</p>",
    "Well...teh end",
    "It was (teh end) of it.",
    "Git is teh tool.",
    "We had 1,000 or 2,000 of teh best.",
    "teh",
]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("text", NOT_PROSE)
def test_code_and_data_are_hidden(text, ending):
    text = text.replace("\n", ending)
    prose = find_prose(text).text
    assert "teh" not in prose.lower()
    assert len(prose) == len(text)


@pytest.mark.parametrize("text", PROSE)
def test_prose_stays_in_its_place(text):
    assert find_prose(text).text.find("teh") == text.index("teh")


@pytest.mark.parametrize("piece", ["`", "<a ", "{", "a.", "a,", "](", '"a', "$a ", "a\n", "a-"])
def test_time_is_linear(piece):
    began = time.process_time()
    find_prose("= " + piece * 30_000)
    assert time.process_time() - began < 3
