"""`Walker`: a chain with one request's style and bans, walked in either direction."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.generation.chain import ENDLESS_TOKENS, Chain
from nextgram.generation.constraints import Bans
from nextgram.generation.options import Request
from nextgram.generation.walk import LIMITS, walk


class Room(NamedTuple):
    """The limits on one sentence, or on a part of one."""

    min_words: int = 0
    max_words: int | None = None
    max_chars: int | None = None
    cut: bool = False
    """It may stop at `max_words` in mid-sentence."""
    min_tokens: int = 1
    rewinds: int = 0


class Walks(NamedTuple):
    ids: Array
    """The walks that succeeded, each ending in `</s>`."""
    words: Array
    """How many each has."""
    tries: int


class Walker:
    def __init__(self, chain: Chain, request: Request, order: int | None = None) -> None:
        """With a lower `order` than the model's, it strays further from the training text."""
        self.chain, self.bans, self._order = chain, Bans.of(chain, request.avoid), order
        self.style = request.style(chain.trie.has_counts, chain.normalised)

    def forward(self, history: Array, room: Room, tries: int) -> Walks:
        totals = self.chain.totals(bool(self.style["by_count"][0]))
        way = self.chain.trie.levels[: self._order], totals, self.bans.phrases, self.style
        return self._walk(*way, history, room, tries)

    def backward(self, following: Array, room: Room, tries: int) -> Walks:
        """What may come before the ids `following`. Each walk is from right to left."""
        table, totals = self.chain.backward
        way = table.levels[: self._order], totals, self.bans.turned_phrases, self._backward_style
        return self._walk(*way, following[::-1].copy(), room, tries)

    @cached_property
    def _backward_style(self) -> Array:
        """The backward table has no back-off weights, so its draws are never smoothed."""
        style = self.style.copy()
        style["by_count"], style["smoothed"] = self.chain.trie.has_counts, False
        style["random"] = ~style["random"]
        return style

    def _walk(
        self,
        levels: Array,
        totals: Array,
        phrases: Array,
        style: Array,
        history: Array,
        room: Room,
        tries: int,
    ) -> Walks:
        chain = self.chain
        most = min(2**30 if room.max_words is None else room.max_words, room.max_chars or 2**30)
        usual = min(chain.mean_tokens, ENDLESS_TOKENS)
        # The cap on tokens ends a walk that goes round in circles.
        needed = most if room.cut else room.min_words
        cap = 400 + 10 * usual + needed * (40 if chain.lexicon.spells_words else 4)
        row = room.min_words, most, room.min_tokens, cap, room.cut, room.rewinds
        out, words = np.empty(cap + 1 + 2 * tries * usual, np.int32), np.empty(tries, np.int64)
        model = levels, totals, chain.lexicon.length_traits, self.bans.flags, phrases
        used, walks, tried = walk(*model, history, style, np.array([row], LIMITS), out, words)
        return Walks(out[:used], words[:walks], tried)
