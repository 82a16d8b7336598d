"""The same n-grams read from right to left, so that a sentence can grow towards its start.

It is a trie like the model's own, with `<s>` and `</s>` exchanged, so the same kernels walk it.
The n-gram `a b c` becomes the child `a` of `c b`, which is its suffix `b c` turned round.
"""

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import kernel
from nextgram.runtime.workspace import workspace
from nextgram.text.vocabulary import BOS, EOS
from nextgram.trie.columns import Column
from nextgram.trie.packed import LEVEL, Table
from nextgram.trie.suffix_links import link_level


class BackwardTable:
    """Only what a chain draws from: counts or, lacking those, each whole n-gram's probability."""

    def __init__(self, table: Table) -> None:
        self.levels = np.zeros(table.order, LEVEL)
        self.levels[0] = table.levels[0]
        self._columns: list[Column] = []  # `levels` has only their addresses.
        # For each node of the level last done: its first token, its place here, its probability.
        firsts = np.arange(table.ngrams[0], dtype=np.int32)
        firsts[[BOS, EOS]] = EOS, BOS
        places, joint = firsts.astype(np.int64), table.columns[0]["log10s"].reals().copy()
        joint[BOS] = joint[EOS]
        levels, links = table.unpacked(), None
        with workspace() as work:
            for k, columns in enumerate(table.columns[1:], 1):
                links = link_level(levels[k - 1], levels[k], links, work)
                families = np.diff(columns["starts"].integers())
                starts, places = _regroup(places[links.read(0, len(links))], len(places))
                firsts = np.repeat(firsts, families)
                self._keep(k, "starts", starts, slice(len(starts)))
                self._keep(k, "words", firsts, places)
                if table.has_counts:
                    self._keep(k, "counts", columns["counts"].narrow_integers(), places)
                else:
                    joint = np.repeat(joint, families) + columns["log10s"].reals()
                    self._keep(k, "log10s", joint, places)

    def _keep(self, k: int, name: str, values: Array, places: Array | slice) -> None:
        narrow = np.float32 if name == "log10s" else np.min_scalar_type(values.max(initial=0))
        padded = np.zeros(len(values) + 8, narrow)
        padded[places] = values
        column = Column(padded.view(np.uint8), 8 * padded.itemsize, len(values))
        self._columns.append(column)
        address, bits, mask, length, table = column.record()
        self.levels[k][name] = address, bits, min(mask, 2**63 - 1), length, table


@kernel
def _regroup(groups: Array, size: int) -> tuple[Array, Array]:
    """A stable counting sort: where each group starts, and (in `groups`) each item's new place."""
    starts = np.zeros(size + 2, np.int64)
    for group in groups:
        starts[group + 2] += 1
    for group in range(size):
        starts[group + 2] += starts[group + 1]
    for i in range(len(groups)):
        group = groups[i]
        groups[i] = starts[group + 1]
        starts[group + 1] += 1
    return starts[:-1], groups
