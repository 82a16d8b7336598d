"""`Features`: n-grams as numbered columns, and documents as rows of their counts."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nextgram.arrays import SPAN_LENGTH, Array, Span
from nextgram.errors import require
from nextgram.jit import kernel
from nextgram.runtime.threads import in_order, thread_count
from nextgram.text.encoded import Runs, renumber
from nextgram.text.vocabulary import EOS, MARKERS, Vocabulary
from nextgram.trie.count import count_ids
from nextgram.trie.search import MISSING
from nextgram.trie.trie import Trie


@dataclass(frozen=True, eq=False)
class Features:
    vocabulary: Vocabulary
    trie: Trie
    columns: list[Array]
    """For each node of each depth, its column or `MISSING`; then one more `MISSING`."""
    size: int

    @classmethod
    def of_trie(cls, vocabulary: Vocabulary, trie: Trie, shortest: int) -> "Features":
        """All n-grams from a length up, in the order of a dictionary whose letters are the ids."""
        wanted = [
            (counts > 0) & (depth + 1 >= shortest) for depth, counts in enumerate(trie.counts)
        ]
        # `before[depth][node]`: the wanted n-grams under the earlier nodes of that depth.
        before: list[Array] = []
        for depth in range(trie.order - 1, -1, -1):
            below = before[0][trie.starts[depth + 1]] if before else 0
            before.insert(0, np.concatenate([[0], np.cumsum(wanted[depth])]) + below)
        columns, first_child = [], np.zeros(1, np.int64)
        for depth, starts in enumerate(trie.starts):
            own = trie.from_parents(depth, first_child - before[depth][starts[:-1]])
            own += before[depth][:-1]
            columns.append(
                np.append(np.where(wanted[depth], own, MISSING), MISSING).astype(np.int32)
            )
            first_child = own + wanted[depth]
        return cls(vocabulary, trie, columns, int(before[0][-1]))

    @classmethod
    def of_phrases(cls, phrases: Sequence[Sequence[str]]) -> "Features":
        """Column `i` is phrase `i`. Each has from 1 to 32 tokens, none of them a marker."""
        runs = Runs.of([[*phrase, MARKERS[EOS]] for phrase in phrases])
        trie = count_ids(runs.ids, len(runs.vocabulary), int(runs.lengths.max()) - 1)
        nodes, firsts = trie.locate(runs.ids), np.cumsum(runs.lengths) - runs.lengths
        columns = [np.full(len(words) + 1, MISSING, np.int32) for words in trie.words]
        for depth, own in enumerate(columns):
            rows = np.flatnonzero(runs.lengths == depth + 2)
            own[nodes[depth, firsts[rows]]] = rows
        return cls(runs.vocabulary, trie, columns, len(phrases))

    def select(self, kept: Array) -> "Features":
        """These columns, numbered from 0."""
        numbers = np.full(self.size + 1, MISSING, np.int32)
        numbers[kept] = np.arange(len(kept))
        return replace(self, columns=[numbers[own] for own in self.columns], size=len(kept))

    def names(self, separator: str = " ", respelled: Mapping[str, str] | None = None) -> Array:
        """Each column's n-gram, in an array of strings."""
        tokens = np.array(self.vocabulary.tokens, object)
        for token, spelling in (respelled or {}).items():
            tokens[tokens == token] = spelling
        names = np.empty(self.size, object)
        for depth, own in enumerate(self.columns):
            nodes = np.flatnonzero(own != MISSING)
            parts = [tokens[ids].tolist() for ids in self.trie.spell(depth, nodes).T]
            names[own[nodes]] = np.fromiter(map(separator.join, zip(*parts, strict=True)), object)
        return names

    def own_ids(self, vocabulary: Vocabulary, ids: Array) -> Array:
        """A stream of another vocabulary in this one's ids."""
        return renumber(ids, self.vocabulary.find(vocabulary))

    def locate(self, ids: Array) -> Array:
        """By length and position: the column of the n-gram that begins there, or `MISSING`."""
        found = self.trie.locate(ids)
        for depth, own in enumerate(self.columns):
            found[depth] = renumber(found[depth], own)
        return found

    def breadth_first(self) -> tuple[Array, Array, Array]:
        """For a kernel that walks the trie, with the nodes of all levels numbered in one run.

        For each node: its first child, which ends the node before's; its token; and its column.
        """
        trie, offsets = self.trie, np.cumsum(self.trie.sizes)
        firsts = [starts[:-1] + at for starts, at in zip(trie.starts[1:], offsets, strict=False)]
        return (
            np.concatenate([*firsts, np.full(trie.sizes[-1] + 1, offsets[-1])]),
            np.concatenate(trie.words),
            np.concatenate([own[:-1] for own in self.columns]),
        )

    def matrix(self, ids: Array, starts: Array, dtype: Any = np.float64) -> Any:
        """A SciPy CSR matrix of counts, whose row `i` is the text from `starts[i]` to the next."""
        sparse = require("scipy.sparse", "a matrix of n-grams", "scipy")
        found = self.locate(ids)

        def count_rows(rows: Span) -> tuple[Array, Array, Array]:
            keys = _keys(found, starts[rows[0] : rows[1] + 1])
            keys.sort()
            return _tally(keys, rows[1] - rows[0])

        cuts = starts[:-1].searchsorted(np.arange(0, len(ids), SPAN_LENGTH // 4)).tolist()
        bounds = sorted({0, *cuts, len(starts) - 1})
        tasks = list(itertools.pairwise(bounds)) or [(0, 0)]
        sizes, columns, counts = zip(*in_order(count_rows, tasks, thread_count(None)), strict=True)
        ends = np.cumsum(np.concatenate([[0], *sizes]))
        data = np.concatenate(counts, dtype=dtype, casting="unsafe")
        return sparse.csr_matrix(
            (data, np.concatenate(columns), ends), (len(starts) - 1, self.size)
        )


@kernel
def _keys(found: Array, starts: Array) -> Array:
    """`row << 32 | column` for each n-gram of these rows."""
    keys = np.empty(len(found) * (starts[-1] - starts[0]) + 1, np.int64)
    count = 0
    for row in range(len(starts) - 1):
        for depth in range(len(found)):
            for at in range(starts[row], starts[row + 1]):
                keys[count] = row << 32 | found[depth, at]
                count += found[depth, at] != MISSING
    return keys[:count]


@kernel
def _tally(keys: Array, rows: int) -> tuple[Array, Array, Array]:
    """From sorted keys: the size of each row, and the column and count of each distinct key."""
    sizes = np.zeros(rows, np.int64)
    columns, counts = np.empty(len(keys), np.int32), np.zeros(len(keys), np.int32)
    last, previous = -1, -1
    for key in keys:
        sizes[key >> 32] += key != previous
        last += key != previous
        columns[last] = key & 0xFFFFFFFF
        counts[last] += 1
        previous = key
    return sizes, columns[: last + 1], counts[: last + 1]
