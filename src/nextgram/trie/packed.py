"""The trie's form in queries and files: each column in as few bits as it needs."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from nextgram.arrays import Array
from nextgram.runtime.chunked import Chunked, Part
from nextgram.runtime.threads import in_order, thread_count
from nextgram.storage import Arrays, Streamed, expect, gathered
from nextgram.trie import bitpack
from nextgram.trie.chunked import MAX_ORDER, ChunkedLevel
from nextgram.trie.columns import COLUMN, RUN, RUN_BITS, Column
from nextgram.trie.search import searchable
from nextgram.trie.trie import COLUMNS, Trie

SHRUNK_FROM = 1 << 16  # A shorter column is not worth compiling more kernels for.
REALS = ("log10s", "backoffs")
LEVEL = np.dtype([(name, COLUMN) for name in COLUMNS])


class PackedTrie:
    """`trie.trie` explains the layout. Every prefix and suffix of an n-gram is there."""

    def __init__(self, shapes: dict[str, list[int]], arrays: Arrays) -> None:
        self.shapes = shapes
        """For each column, such as "2.words": its bits and length, and those of any patches."""
        self.arrays = arrays
        """As a file holds them. Those that are `Streamed` can be read once: saved or `loaded`."""
        self.sizes = [shape[1] for name, shape in shapes.items() if name.endswith(".words")]
        """How many n-grams each level has."""
        self.order, self.has_counts = len(self.sizes), "1.counts" in shapes
        self._addressed: list[dict[str, Column]] = []  # Kept alive, whichever thread made them.

    @classmethod
    def of(cls, trie: Trie, smallest: bool = False) -> "PackedTrie":
        return cls.of_chunked(trie.chunked(), thread_count(None), smallest=smallest).loaded()

    @classmethod
    def of_chunked(
        cls,
        levels: list[ChunkedLevel],
        threads: int,
        keep: Callable[[Array], Part] = Part.of,
        smallest: bool = False,
    ) -> "PackedTrie":
        """Most of the packing is done as the arrays are read. `smallest` costs some speed."""
        shapes: dict[str, list[int]] = {}
        arrays: dict[str, Array | Streamed] = {}
        for order, level in enumerate(levels, 1):
            for name, values in vars(level).items():
                if values is not None:
                    largest = {"starts": len(level), "words": len(levels[0])}.get(name)
                    shape, own = _packed(name, values, largest, threads, keep, smallest)
                    shapes[f"{order}.{name}"] = shape
                    arrays |= {f"{order}.{name}{ending}": one for ending, one in own.items()}
        return cls(shapes, arrays)

    def loaded(self) -> "PackedTrie":
        """With every array in memory."""
        if not any(isinstance(array, Streamed) for array in self.arrays.values()):
            return self
        threads = thread_count(None) if self.nbytes > 1 << 24 else 1
        arrays = in_order(gathered, self.arrays.values(), threads)
        return PackedTrie(self.shapes, dict(zip(self.arrays, arrays, strict=True)))

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())

    @cached_property
    def columns(self) -> list[dict[str, Column]]:
        names = [name for name in COLUMNS if self.has_counts or name != "counts"]
        return [
            {
                name: Column.from_file(f"{n}.{name}", self.arrays, self.shapes[f"{n}.{name}"])
                for name in names
                if f"{n}.{name}" in self.shapes
            }
            for n in range(1, self.order + 1)
        ]

    @cached_property
    def levels(self) -> Array:
        """What kernels take: a record of columns for each level. It holds only their addresses."""
        levels = np.zeros(self.order, LEVEL)
        for depth, level in enumerate(self.columns):
            guided = level | {"words": searchable(level["words"])}
            self._addressed.append(guided)
            for name, column in guided.items():
                levels[depth][name] = column.record()
        return levels

    @property
    def quantised(self) -> bool:
        return any(name.endswith("log10s.table") for name in self.arrays)

    @property
    def lookup(self) -> Array:
        """What `backoff.lookup` takes."""
        return self.levels

    def unpacked(self, names: Sequence[str] = COLUMNS, order: int | None = None) -> Trie:
        """A copy of some columns of the first levels, in plain arrays."""

        def plain(name: str) -> list[Array]:
            columns = [level[name] for level in self.columns[:order] if name in level]
            if name in REALS:
                return [np.array(column.reals()) for column in columns]
            arrays = [column.narrow_integers() for column in columns]
            # No n-gram has a higher count than its first word.
            return (
                [a.astype(arrays[0].dtype, copy=False) for a in arrays]
                if name == "counts"
                else arrays
            )

        return Trie(**{name: plain(name) for name in {"starts", "words", *names}})

    def check(self, vocabulary_size: int) -> None:
        """Make sure that no kernel can be led outside a column, whoever wrote the file."""
        expect(1 <= self.order <= MAX_ORDER, "its order is out of range")
        whole = set(COLUMNS) - (set() if self.has_counts else {"counts"})
        expect(all(level.keys() == whole for level in self.columns), "a column is missing")
        expect(self.sizes[0] == vocabulary_size, "its unigrams are not its vocabulary")
        for level, contexts in zip(self.columns, [1, *self.sizes], strict=False):
            _check_shapes(level, contexts)
        indexes = [level[name] for level in self.columns for name in ("starts", "words")]
        threads = thread_count(None) if sum(self.sizes) > 1 << 20 else 1
        extents = list(in_order(Column.extent, indexes, threads))
        for size, starts, words in zip(self.sizes, extents[::2], extents[1::2], strict=True):
            expect(starts == (True, size), "its offsets are out of order")
            expect(words[1] < vocabulary_size, "an n-gram has a word that is not in the vocabulary")
        firsts = [level["starts"].integers(0, 1)[0] for level in self.columns]
        expect(not any(firsts), "some of its n-grams have no context")
        values = [level[name] for level in self.columns for name in REALS]
        expect(all(in_order(_are_logarithms, values, threads)), "a probability is not a number")
        first = self.columns[0]["words"].integers()
        expect(np.array_equal(first, np.arange(len(first))), "its unigrams are out of order")

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedTrie, (self.shapes, self.arrays)  # Addresses would mean nothing elsewhere.


def _packed(
    name: str,
    column: Chunked,
    largest: int | None,
    threads: int,
    keep: Callable[[Array], Part],
    smallest: bool,
) -> bitpack.PackedColumn:
    """Patches cost a look-up, so ordinarily only counts have them: scoring does not read those."""
    shrinks = smallest or len(column) >= SHRUNK_FROM
    values = bitpack.Values.of(column, threads, largest)
    if name in REALS:
        few = smallest or (shrinks and name == "backoffs")
        if not (codes := bitpack.coded(column, threads) if few else None):
            return bitpack.floats(column)
        values = codes
    elif name == "starts" and shrinks and len(column) > RUN:
        values = bitpack.from_bases(values)
    if smallest or (shrinks and name == "counts"):
        return bitpack.patched(values, keep)
    return bitpack.plain(values)


def _are_logarithms(column: Column) -> bool:
    values = column.reals() if column.table is None else column.table
    return bool(values.max(initial=0) < np.inf)  # NaN fails too.


def _check_shapes(level: Mapping[str, Column], contexts: int) -> None:
    children = level["words"].length
    for name, column in level.items():
        length = {"starts": contexts + 1, "backoffs": contexts}.get(name, children)
        expect(column.length == length, f"a column of {name} has another length than its level")
        table = None if column.table is None else (column.table.dtype, column.table.shape)
        if name in REALS:
            coded = table == (np.dtype(np.float32), (1 << column.width,))
            expect(
                coded or (table is None and column.bits == column.width == 32),
                f"{name} cannot be decoded",
            )
        else:
            based = name == "starts" and table == (
                np.dtype(np.int64),
                ((contexts >> RUN_BITS) + 1,),
            )
            expect(based or table is None, f"{name} cannot be decoded")
