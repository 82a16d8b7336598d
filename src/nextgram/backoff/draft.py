"""`Draft`: a back-off table in plain arrays, to repair, mix or prune before it is packed."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import ModelFileError
from nextgram.runtime.workspace import workspace
from nextgram.trie.chunked import Level
from nextgram.trie.search import MISSING
from nextgram.trie.suffix_links import link_level
from nextgram.trie.trie import Shape

NOISE = 1e-6  # A sum of float32 probabilities that is this near to 1 may well be 1.
LEAST_MASS = 1e-9


@dataclass(frozen=True)
class Draft:
    trie: list[Shape]
    log10s: list[Array]
    """NaN where an n-gram has no probability of its own yet."""
    backoffs: list[Array]
    """For each level, a weight for each of its contexts."""

    @classmethod
    def of(cls, levels: list[Level]) -> "Draft":
        log10s, backoffs = (
            [getattr(level, name).read().copy() for level in levels]
            for name in ("log10s", "backoffs")
        )
        return cls([Shape(one.starts.read(), one.words.read()) for one in levels], log10s, backoffs)

    def levels(self) -> list[Level]:
        return [
            Level.of(*shape, None, log10s, backoffs)
            for shape, log10s, backoffs in zip(self.trie, self.log10s, self.backoffs, strict=True)
        ]

    @cached_property
    def links(self) -> list[Array]:
        """`suffix_links`, for a trie that has every suffix."""
        links = suffix_links(self.trie)
        if any((level == MISSING).any() for level in links):
            raise ModelFileError("the model is damaged: the suffix of an n-gram is missing")
        return links

    def placed_in(self, trie: list[Shape], places: list[Array]) -> "Draft":
        """The same model on a larger trie, from `assembly.unite`. Call `fill` on it."""
        log10s = [np.full(len(shape.words), np.nan, np.float32) for shape in trie]
        backoffs = [np.zeros(shape.contexts, np.float32) for shape in trie]
        for depth, nodes in enumerate(places):
            log10s[depth][nodes] = self.log10s[depth]
            if depth:
                backoffs[depth][places[depth - 1]] = self.backoffs[depth]
        return Draft(trie, log10s, backoffs)

    def fill(self, links: list[Array]) -> None:
        """Give each n-gram with no probability the one that backing off gives it."""
        self.log10s[0][np.isnan(self.log10s[0])] = -np.inf
        for depth in range(1, len(self.trie)):
            gaps = np.flatnonzero(np.isnan(self.log10s[depth]))
            weights = self.backoffs[depth][self.trie[depth].parents()[gaps]]
            self.log10s[depth][gaps] = weights + self.log10s[depth - 1][links[depth][gaps]]

    def probabilities(self, depth: int, links: list[Array]) -> tuple[Array, Array]:
        """For each n-gram of a level: p(w | h), and p(w | h') one level down."""
        lower = self.log10s[depth - 1][links[depth]]
        return unlog(self.log10s[depth]), unlog(lower)

    def renormalise(self, links: list[Array]) -> None:
        """Set the back-off weights so that every context sums to 1, if the unigrams do.

        weight(h) = (1 - sum of p(w | h)) / (1 - sum of p(w | h')), over the children w of h.
        """
        for depth, shape in enumerate(self.trie[1:], 1):
            parents = shape.parents()
            own, lower = (
                np.bincount(parents, values, shape.contexts)
                for values in self.probabilities(depth, links)
            )
            closed = (1 - lower < NOISE) | (np.isinf(self.backoffs[depth]) & (1 - own < NOISE))
            weights = np.maximum(1 - own, LEAST_MASS) / np.maximum(1 - lower, NOISE)
            kept = np.minimum(self.backoffs[depth], 0)
            self.backoffs[depth][:] = np.where(closed, kept, np.log10(weights))
            # Where backing off cannot make up the difference, the children are scaled.
            totals = np.where((closed | (own > 1)) & (own > 0), own, 1)
            self.log10s[depth] -= np.log10(totals).astype(np.float32)[parents]


def unlog(log10s: Array) -> Array:
    """Probabilities, in double precision. None is above 1, whatever a file's weights say."""
    values: Array = np.exp(np.minimum(log10s, 0) * np.log(10), dtype=np.float64)
    return values


def suffix_links(trie: list[Shape]) -> list[Array]:
    """For each n-gram, the node of its suffix, or `MISSING`. Unigrams lead to the root."""
    levels = [Level.of(*shape) for shape in trie]
    found, links = [np.zeros(len(levels[0]), np.int32)], None
    with workspace() as work:
        for lower, level in pairwise(levels):
            links = link_level(lower, level, links, work)
            found.append(links.read())
    return found
