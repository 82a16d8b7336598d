from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nextgram.text.batches import Batch, padded
from nextgram.text.encoded import encode_batches
from nextgram.text.rules import TextRules


@given(st.lists(st.sampled_from(["a ", "b ", "  ", "\n"]), min_size=1), st.sets(st.integers(1, 12)))
def test_cuts_leave_no_trace_in_the_ids(pieces, cuts):
    batches = []
    for start, stop in pairwise([0, *sorted(at for at in cuts if at < len(pieces)), len(pieces)]):
        text = "".join(pieces[start:stop])
        ends = np.cumsum(list(map(len, text.splitlines(keepends=True))))
        unfinished = stop < len(pieces) and not text.endswith("\n")
        batches.append(
            Batch(padded(text.encode()), ends, 0 * ends, ends[:1], [], unfinished=unfinished)
        )
    encoded = encode_batches(TextRules("whitespace").tokenizer.encode, batches)
    lines = filter(None, map(str.split, "".join(pieces).splitlines()))
    assert [one.vocabulary[id] for _, one in encoded for id in one.ids] == [
        token for line in lines for token in ("<s>", *line, "</s>")
    ]
