"""`Walker`: a chain with one request's style and bans, walked in either direction."""

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import advance, find_contexts
from nextgram.generation.sample import BANNED, NOTHING, draw, draw_from_list, uniform
from nextgram.jit import inline, kernel, signed
from nextgram.text.traits import begins_word
from nextgram.text.vocabulary import EOS

LIMITS = np.dtype([
    ("min_words", np.int64), ("max_words", np.int64),
    ("min_tokens", np.int64), ("max_tokens", np.int64), ("cut", np.bool_), ("rewinds", np.int64),
], align=True)  # fmt: skip
"""With `cut`, a walk stops at its longest, mid-sentence; otherwise going past that is a failure.

A walk that fails may go back some way and try again, `rewinds` times. That finds lengths which
chance alone would not, but it bends the odds, so it is for when plain tries have failed.
"""

KIND_SHIFT = 2
"""In `bans`, a token's kind is above its flags. A banned phrase is a row of kinds, last first."""
END, GAP, SKIPPED = 0, 1, 2  # Kinds: in no phrase; parts spelled-out words; may stand anywhere.


@inline
def _ends_phrase(bans: Array, phrases: Array, path: Array, at: int) -> bool:
    """Whether the token at `path[at]` completes a banned phrase."""
    for row in range(len(phrases) if bans[path[at]] >> KIND_SHIFT != SKIPPED else 0):
        back, matched = at, 0
        while phrases[row, matched] != END:
            kind = bans[path[back]] >> KIND_SHIFT if back >= 0 else GAP
            if kind == phrases[row, matched]:
                matched += 1
            elif back < 0 or not (
                kind == SKIPPED or (matched and kind == GAP == phrases[row, matched - 1])
            ):
                break
            back -= 1
        if phrases[row, matched] == END:
            return True
    return False


@kernel
def walk(
    levels: Array,
    totals: Array,
    traits: Array,
    bans: Array,
    phrases: Array,
    history: Array,
    styles: Array,
    limits: Array,
    out: Array,
    lengths: Array,
) -> tuple[int, int, int]:
    """Put the walks that succeed in `out`, each ending in `</s>`, while it has room for another.

    `lengths` gets their numbers of words, and has a place for each try. Returns how much of the
    two arrays is used, and how many tries were made. If there are `phrases`, `bans` is written to.
    """
    limit, start = limits[0], find_contexts(levels, history)
    path = np.empty(len(history) + limit.max_tokens + 1, np.int32)
    words = np.zeros(len(path) + 1, np.int32)  # How many new ones stand before each position.
    refused = np.empty(len(bans) if len(phrases) else 0, np.int32)
    for i in range(len(history)):
        path[i] = history[i]
    used = walks = 0
    for tried in range(len(lengths)):
        if used + limit.max_tokens >= len(out):
            return used, walks, tried
        contexts, at, rewinds, refusals = start.copy(), len(history), 0, 0
        while True:
            token = draw(levels, totals, contexts, bans, styles)
            if token == NOTHING:
                token = draw_from_list(levels, contexts, bans, styles)
            path[at] = token
            if token != NOTHING and _ends_phrase(bans, phrases, path, at):
                bans[token] |= BANNED  # For this one step.
                refused[refusals], refusals = token, refusals + 1
                continue
            while refusals:
                refusals -= 1
                bans[refused[refusals]] &= ~BANNED
            if token > EOS:
                previous = signed(traits[path[at - 1]] if at else 0)
                words[at + 1] = words[at] + begins_word(previous, traits[token])
                if words[at + 1] <= limit.max_words and at + 1 < len(path):
                    advance(levels, contexts, token)
                    at += 1
                    continue
            long_enough = at >= len(history) + limit.min_tokens and words[at] >= limit.min_words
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
