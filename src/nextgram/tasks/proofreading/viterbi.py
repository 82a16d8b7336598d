"""The likeliest tags for a run of words, by a beam search over pairs of tags."""

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import child, score_word
from nextgram.jit import kernel, signed
from nextgram.text.vocabulary import BOS
from nextgram.trie.search import MISSING

MOST_TAGS = 8
OPTION = np.dtype([("tag", np.int32), ("log10", np.float32)])
"""A tag that a word may have. Tag 0 ends a word's list."""
_BEAM = 3.5


@kernel
def best_tags(levels: Array, options: Array, ends: Array) -> tuple[Array, Array]:
    """A tag for each row of `options`, and the score of each run of rows.

    A state is a choice for this word and for the one before: `scores[this, before]`.
    """
    tags, totals = np.empty(len(options), np.int64), np.zeros(len(ends))
    came_from = np.empty((len(options), MOST_TAGS, MOST_TAGS), np.uint8)
    scores, last = np.empty((MOST_TAGS, MOST_TAGS)), np.empty((MOST_TAGS, MOST_TAGS))
    contexts = np.zeros(3, np.int64)
    for run in range(len(ends)):
        first = ends[run - 1] if run else 0
        scores[:] = -np.inf
        scores[0, 0] = best = 0.0
        state = 0, 0
        for at in range(first, ends[run]):
            scores, last, floor, best = last, scores, best - _BEAM, -np.inf
            scores[:] = -np.inf
            for before in range(MOST_TAGS):
                for earlier in range(MOST_TAGS):
                    if last[before, earlier] < floor:
                        continue
                    contexts[1] = options[at - 1, before].tag if at > first else MISSING
                    oldest = options[at - 2, earlier].tag if at > first + 1 else MISSING
                    contexts[2] = child(levels[1], signed(oldest), contexts[1])
                    for this in range(MOST_TAGS):
                        tag, score = signed(options[at, this].tag), last[before, earlier]
                        if tag == 0 and this:
                            break
                        if tag != BOS:
                            score += options[at, this].log10 + score_word(levels, contexts, tag)[0]
                        if score > scores[this, before]:
                            scores[this, before], came_from[at, this, before] = score, earlier
                        if score > best:
                            best, state = score, (this, before)
        totals[run] = best
        for at in range(ends[run] - 1, first - 1, -1):
            tags[at] = options[at, state[0]].tag
            state = state[1], signed(came_from[at, state[0], state[1]] % MOST_TAGS)
    return tags, totals
