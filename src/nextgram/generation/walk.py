"""Walking the chain, forwards or backwards, from a beginning to the end of a sentence."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.descent import advance, fetch_children
from nextgram.generation.chain import ENDLESS_TOKENS, Chain
from nextgram.generation.constraints import GAP, KIND_SHIFT, LAST, SKIPPED, Bans
from nextgram.generation.options import Request
from nextgram.generation.sample import BANNED, NOTHING, draw, draw_from_list, uniform
from nextgram.jit import inline, kernel, signed
from nextgram.text.traits import begins_word
from nextgram.text.vocabulary import EOS
from nextgram.trie.search import MISSING

_LONGEST_ROUND = 100_000  # In the units of `STYLE`'s work: some hundredths of a second.
_LIMITS = np.dtype([
    ("given", np.int64), ("min_words", np.int64), ("max_words", np.int64), ("max_tokens", np.int64),
    ("cut", np.bool_), ("rewinds", np.int64), ("max_work", np.int64),
], align=True)  # fmt: skip


class Room(NamedTuple):
    """The limits on one sentence, or on a part of one."""

    min_words: int = 0
    max_words: int | None = None
    max_chars: int | None = None
    cut: bool = False
    """It stops at `max_words` in mid-sentence. Otherwise going past that is a failure."""
    rewinds: int = 0
    """How often a walk that fails may go back some way and try again. That finds lengths which
    chance alone would not, but it bends the odds."""


class Walks(NamedTuple):
    """Runs of ids, end to end."""

    ids: Array
    bounds: Array
    """Run `i` is `ids[bounds[i] : bounds[i + 1]]`."""
    words: Array
    """How many each has, once it has been walked."""

    @classmethod
    def of(cls, runs: list[list[int]]) -> "Walks":
        ids = np.array([id for run in runs for id in run], np.int32)
        return cls(ids, np.cumsum([0, *map(len, runs)]), np.zeros(len(runs), np.int64))

    def runs(self) -> list[list[int]]:
        ids, bounds = self.ids.tolist(), self.bounds.tolist()
        return [ids[start:stop] for start, stop in pairwise(bounds)]


class Walker:
    """A chain with one request's style and bans."""

    def __init__(self, chain: Chain, request: Request, top_order: int) -> None:
        self.chain, self.bans, self._top_order = chain, Bans.of(chain, request.avoid), top_order
        self.style = request.style(chain.trie.has_counts, chain.normalised)
        self._totals = chain.totals(chain.trie.has_counts and not request.smoothed)
        self._lists = request.shaped or request.smoothed or request.avoid or chain.draws_unknowns
        self.order = top_order
        """Lower it to stray further from the training text."""
        self.tries = 0
        self.work = 0
        """So far: a unit for each token drawn, and the like for what else takes time."""

    def forward(self, beginnings: Walks, room: Room, tries: int, given: int = 0) -> Walks:
        """Walks that go on from each beginning in turn, and end in `</s>`; only those that fit.

        The first `given` tokens of a beginning do not count. A `</s>` among them is no context.
        """
        way = self.chain.trie.levels, self._totals, self.bans.phrases, self.style
        return self._walk(*way, beginnings, room, tries, given)

    def backward(self, ends: Walks, room: Room, tries: int) -> Walks:
        """Walks that lead up to each end in turn. Each has a `</s>` in front."""
        trie, totals = self.chain.backward(self._top_order)
        way = trie.levels, totals, self.bans.turned_phrases, self._backward_style
        return _turned(self._walk(*way, _turned(ends), room, tries, 0))

    @cached_property
    def _backward_style(self) -> Array:
        """The backward trie has no back-off weights, so its draws are never smoothed."""
        style = self.style.copy()
        style["by_count"], style["smoothed"] = self.chain.trie.has_counts, False
        style["random"] = ~style["random"]
        return style

    def _walk(
        self, levels: Array, totals: Array, phrases: Array, style: Array, beginnings: Walks,
        room: Room, tries: int, given: int,
    ) -> Walks:  # fmt: skip
        lexicon, usual = self.chain.lexicon, min(self.chain.mean_tokens, ENDLESS_TOKENS)
        most = min(2**30 if room.max_words is None else room.max_words, room.max_chars or 2**30)
        needed = most if room.cut else room.min_words
        # The cap on tokens ends a walk that goes round in circles.
        cap = 400 + 10 * usual + needed * (40 if lexicon.spells_words else 4) + len(beginnings.ids)
        limits = given, room.min_words, most, cap, room.cut, room.rewinds, _LONGEST_ROUND
        out = np.empty(cap + 2 + tries * (2 * usual + given), np.int32)
        bounds, words = np.empty(tries + 1, np.int64), np.empty(tries, np.int64)
        found, tried, work = _walk(
            levels[: self.order], totals, lexicon.length_traits, self.bans.flags,
            phrases if self._lists else None, beginnings.ids, beginnings.bounds,
            style, np.array([limits], _LIMITS), out, bounds, words,
        )  # fmt: skip
        self.tries, self.work = self.tries + tried, self.work + work
        return Walks(out[: bounds[found]], bounds[: found + 1], words[:found])


def _turned(walks: Walks) -> Walks:
    ids, bounds, words = walks
    return Walks(ids[::-1].copy(), len(ids) - bounds[::-1], words[::-1])


@kernel
def _walk(
    levels: Array,
    totals: Array,
    traits: Array,
    bans: Array,
    phrases: Array | None,
    beginnings: Array,
    starts: Array,
    styles: Array,
    limits: Array,
    out: Array,
    bounds: Array,
    words: Array,
) -> tuple[int, int, int]:
    """Try a walk for each place in `words`, while `out` has room and the work allows.

    Those that succeed fill `out`, `bounds` and `words` as `Walks` has them. Returns how many did,
    how many were tried, and the work done. With None for `phrases`, no step lists its candidates,
    and none of that code is compiled.
    """
    limit, style, contexts = limits[0], styles[0], np.empty(len(levels), np.int64)
    found = tried = bounds[0] = style.work = 0
    while tried < len(words) and bounds[found] + limit.max_tokens + 1 < len(out):
        first = at = bounds[found]
        count, rewinds, read, which = 0, 0, -1, tried % (len(starts) - 1)
        for i in range(starts[which], starts[which + 1]):
            out[at] = beginnings[i]
            count += at >= first + limit.given and _begins_word(traits, out, first, at)
            at += 1
        begun, tried = at, tried + 1
        while True:
            if read < 0:
                for k in range(len(contexts)):
                    contexts[k] = MISSING if k else 0
                read = max(at - len(contexts) + 1, first + (out[first] == EOS))
            while read < at:
                advance(levels, contexts, signed(out[read]))
                read += 1
            fetch_children(levels, contexts)
            token = draw(levels, totals, contexts, bans, styles)
            if phrases is not None:
                token = _allowed(
                    levels, contexts, bans, phrases, styles, out[first : at + 1], token
                )
            out[at] = token
            if token > EOS and at - first < limit.max_tokens:
                more = _begins_word(traits, out, first, at)
                if count + more <= limit.max_words:
                    count, at = count + more, at + 1
                    continue
            fits = at > first + limit.given and limit.min_words <= count <= limit.max_words
            if fits and (token == EOS or (limit.cut and token != NOTHING)):
                out[at], words[found], bounds[found + 1] = EOS, count, at + 1
                found += 1
                break
            rewinds += 1
            if rewinds > limit.rewinds or style.work > limit.max_work + 4 * limit.min_words:
                break
            # Mostly a short way back, sometimes far: a dead end may have begun long ago.
            for _ in range(min(signed(2 / np.sqrt(uniform(style) ** 1.4 + 1e-6)), at - begun)):
                at -= 1
                count -= _begins_word(traits, out, first, at)
            read = -1
        if style.work > limit.max_work:
            break
    return found, tried, style.work


@inline
def _begins_word(traits: Array, path: Array, first: int, at: int) -> bool:
    return begins_word(signed(traits[path[at - 1]] if at > first else 0), signed(traits[path[at]]))


@kernel
def _allowed(
    levels: Array,
    contexts: Array,
    bans: Array,
    phrases: Array,
    styles: Array,
    path: Array,
    token: int,
) -> int:
    """`token`, or another if it is `NOTHING` or would, last in `path`, complete a banned phrase."""
    if token == NOTHING:
        token = draw_from_list(levels, contexts, bans, styles)
    refused = np.empty(0, np.int32)
    refusals = 0
    while token != NOTHING:
        path[-1] = token
        styles[0].work += len(phrases) >> 5
        if not _ends_phrase(bans, phrases, path):
            break
        if not refusals:
            refused = np.empty(len(bans), np.int32)
        bans[token] |= BANNED  # For this one step.
        refused[refusals], refusals = token, refusals + 1
        token = draw_from_list(levels, contexts, bans, styles)
    for i in range(refusals):
        bans[refused[i]] &= ~BANNED
    return token


@inline
def _ends_phrase(bans: Array, phrases: Array, path: Array) -> bool:
    for row in range(len(phrases) if bans[path[-1]] >> KIND_SHIFT != SKIPPED else 0):
        back, matched = len(path) - 1, 0
        while phrases[row, matched] != LAST:
            kind = bans[path[back]] >> KIND_SHIFT if back >= 0 else GAP
            if kind == phrases[row, matched]:
                matched += 1
            elif back < 0 or not (
                kind == SKIPPED or (matched and kind == GAP == phrases[row, matched - 1])
            ):
                break
            back -= 1
        if phrases[row, matched] == LAST:
            return True
    return False
