"""Walking the chain from a history to the end of a sentence, within limits on its length."""

import numpy as np

from nextgram.jit import Array, kernel, signed
from nextgram.model.lookup import advance, find_contexts
from nextgram.model.writing.drawing import NOTHING, draw, uniform
from nextgram.text.traits import begins_word
from nextgram.text.vocabulary import EOS

LIMITS = np.dtype([
    ("min_words", np.int64), ("max_words", np.int64), ("max_tokens", np.int64),
    ("cut", np.bool_), ("rewinds", np.int64),
], align=True)  # fmt: skip
"""With `cut`, a walk stops at its longest, mid-sentence; otherwise going past that is a failure.

A walk that fails may go back some way and try again, `rewinds` times. That finds lengths which
chance alone would not, but it bends the odds, so it is for when plain tries have failed.
"""


@kernel
def walk(
    levels: Array,
    totals: Array,
    traits: Array,
    bans: Array,
    history: Array,
    styles: Array,
    limits: Array,
    out: Array,
    lengths: Array,
) -> tuple[int, int, int]:
    """Put the walks that succeed in `out`, each ending in `</s>`, while it has room for another.

    `lengths` gets their numbers of words, and has a place for each try. Returns how much of the
    two arrays is used, and how many tries were made.
    """
    limit, start = limits[0], find_contexts(levels, history)
    path = np.empty(len(history) + limit.max_tokens + 1, np.int32)
    words = np.zeros(len(path) + 1, np.int32)  # How many new ones stand before each position.
    for i in range(len(history)):
        path[i] = history[i]
    used = walks = 0
    for tried in range(len(lengths)):
        if used + limit.max_tokens >= len(out):
            return used, walks, tried
        contexts, at, rewinds = start.copy(), len(history), 0
        while True:
            token = draw(levels, totals, contexts, bans, styles)
            if token > EOS:
                previous = signed(traits[path[at - 1]] if at else 0)
                path[at], words[at + 1] = token, words[at] + begins_word(previous, traits[token])
                if words[at + 1] <= limit.max_words and at + 1 < len(path):
                    advance(levels, contexts, token)
                    at += 1
                    continue
            long_enough = at > len(history) and words[at] >= limit.min_words
            if long_enough and (token == EOS or (limit.cut and token != NOTHING)):
                for i in range(len(history), at):
                    out[used] = path[i]
                    used += 1
                out[used], lengths[walks] = EOS, words[at]
                used, walks = used + 1, walks + 1
                break
            rewinds += 1
            if rewinds > limit.rewinds:
                break
            # Mostly a short way back, sometimes far: a dead end may have begun long ago.
            back = signed(2 / (uniform(styles[0]) + 1e-4) ** 0.7)
            at = max(at - back, len(history))
            contexts = find_contexts(levels, path[:at])
    return used, walks, len(lengths)
