"""The trie's form in queries and files: each column in as few bits as it needs."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from nextgram.arrays import SPAN_LENGTH, Array, cut
from nextgram.runtime.chunked import Chunked
from nextgram.runtime.threads import in_order, thread_count
from nextgram.storage import Arrays, Streamed, expect, gathered
from nextgram.trie.chunked import MAX_ORDER, ChunkedLevel
from nextgram.trie.columns import BASE_SHIFT, COLUMN, Column, bits_for, packed
from nextgram.trie.trie import COLUMNS, Trie

REALS = ("log10s", "backoffs")
LEVEL = np.dtype([(name, COLUMN) for name in COLUMNS])


class PackedTrie:
    """`trie.trie` explains the layout. Every prefix and suffix of an n-gram is there."""

    def __init__(self, shapes: dict[str, list[int]], arrays: Arrays) -> None:
        self.shapes = shapes
        """The bits of a value and the number of values. "2.words" has the bigrams' last words."""
        self.arrays = arrays
        """As a file holds them. Those that are `Streamed` can be read once: saved or `loaded`."""
        self.sizes = [length for name, (_, length) in shapes.items() if name.endswith(".words")]
        """How many n-grams each level has."""
        self.order, self.has_counts = len(self.sizes), "1.counts" in shapes

    @classmethod
    def of(cls, trie: Trie) -> "PackedTrie":
        return cls.of_chunked(trie.chunked(), thread_count(None)).loaded()

    @classmethod
    def of_chunked(cls, levels: list[ChunkedLevel], threads: int) -> "PackedTrie":
        """The packing is done as the arrays are read."""
        shapes: dict[str, list[int]] = {}
        arrays: dict[str, Array | Streamed] = {}
        for order, level in enumerate(levels, 1):
            for name, values in vars(level).items():
                if values is None:
                    continue
                largest = {"starts": len(level), "words": len(levels[0])}.get(name)
                bits = 32 if name in REALS else bits_for(largest or _largest(values, threads))
                shapes[f"{order}.{name}"] = [bits, len(values)]
                arrays[f"{order}.{name}"] = packed(values, bits, threads)
        return cls(shapes, arrays)

    @classmethod
    def of_columns(cls, columns: Mapping[str, Column]) -> "PackedTrie":
        arrays = {}
        for name, column in columns.items():
            plain_reals = name.endswith(REALS) and column.table is None
            arrays[name] = column.data.view(np.float32 if plain_reals else np.uint8)
            if column.table is not None:
                arrays[f"{name}.table"] = column.table
        return cls({name: [one.bits, one.length] for name, one in columns.items()}, arrays)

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
            for name, column in level.items():
                levels[depth][name] = column.record()
        return levels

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


def _largest(values: Chunked, threads: int) -> int:
    spans = cut(len(values), 4 * SPAN_LENGTH)
    return max(in_order(lambda span: int(values.read(*span).max()), spans, threads), default=0)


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
            coded = table == (np.dtype(np.float32), (1 << column.bits,))
            expect(coded or (table is None and column.bits == 32), f"{name} cannot be decoded")
        else:
            based = name == "starts" and table == (
                np.dtype(np.int64),
                ((contexts >> BASE_SHIFT) + 1,),
            )
            expect(based or table is None, f"{name} cannot be decoded")
