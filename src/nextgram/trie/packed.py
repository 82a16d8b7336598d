"""`Table`: a back-off trie in packed columns, the one thing that every query kernel reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nextgram.arrays import SPAN_LENGTH, Array, cut
from nextgram.runtime.chunked import Chunked
from nextgram.runtime.threads import in_order, thread_count
from nextgram.storage import Arrays, Streamed, expect
from nextgram.trie.chunked import MAX_ORDER, Level
from nextgram.trie.columns import BASE_SHIFT, COLUMN, Column, bits_for, packed
from nextgram.trie.trie import Shape

INTEGERS = ("starts", "words", "counts")
REALS = ("log10s", "backoffs")
LEVEL = np.dtype([(name, COLUMN) for name in INTEGERS + REALS])


@dataclass(frozen=True)
class Packed:
    """A table as its file holds it. The column "2.words" has the last words of the bigrams."""

    shapes: dict[str, list[int]]
    """For each column, the bits of a value and the number of values."""
    arrays: Arrays

    @classmethod
    def of(cls, levels: list[Level], threads: int = 1) -> "Packed":
        """Each column in as few bits as it needs. The packing is done as it is read."""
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
    def of_columns(cls, columns: Mapping[str, Column]) -> "Packed":
        arrays = {}
        for name, column in columns.items():
            plain_reals = name.endswith(REALS) and column.table is None
            arrays[name] = column.data.view(np.float32 if plain_reals else np.uint8)
            if column.table is not None:
                arrays[f"{name}.table"] = column.table
        return cls({name: [one.bits, one.length] for name, one in columns.items()}, arrays)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())

    @property
    def ngrams(self) -> list[int]:
        return [length for name, (_, length) in self.shapes.items() if name.endswith(".words")]


def _largest(values: Chunked, threads: int) -> int:
    spans = cut(len(values), 4 * SPAN_LENGTH)
    return max(in_order(lambda span: int(values.read(*span).max()), spans, threads), default=0)


class Table:
    """See `trie.chunked` for the layout. Every prefix and suffix of an n-gram is in the table."""

    def __init__(self, contents: Packed) -> None:
        def column(name: str) -> Column:
            return Column.from_file(name, contents.arrays, contents.shapes[name])

        threads = thread_count(None) if contents.nbytes > 1 << 24 else 1
        columns = dict(
            zip(contents.shapes, in_order(column, contents.shapes, threads), strict=True)
        )
        self.order = len(contents.ngrams)
        self.has_counts = "1.counts" in columns
        names = [name for name in INTEGERS + REALS if self.has_counts or name != "counts"]
        self.columns = [
            {name: columns[f"{n + 1}.{name}"] for name in names} for n in range(self.order)
        ]
        self.levels = np.zeros(self.order, LEVEL)
        """What kernels take: a record of columns for each level."""
        for depth, level in enumerate(self.columns):
            for name, one in level.items():
                self.levels[depth][name] = one.record()

    @classmethod
    def of(cls, levels: list[Level]) -> "Table":
        return cls(Packed.of(levels))

    @property
    def ngrams(self) -> list[int]:
        return [level["words"].length for level in self.columns]

    def packed(self) -> Packed:
        levels = enumerate(self.columns, 1)
        return Packed.of_columns(
            {f"{order}.{name}": column for order, level in levels for name, column in level.items()}
        )

    def shapes(self) -> list[Shape]:
        """Which n-grams there are, in plain arrays."""
        return [
            Shape(level["starts"].narrow_integers(), level["words"].narrow_integers())
            for level in self.columns
        ]

    def unpacked(self) -> list[Level]:
        """The trie in plain arrays again, to prune, merge or export it."""
        return [
            Level.of(**{
                name: np.array(column.reals()) if name in REALS else column.narrow_integers()
                for name, column in level.items()
            })
            for level in self.columns
        ]  # fmt: skip

    def check(self, vocabulary_size: int) -> None:
        """Make sure that no kernel can be led outside a column, whoever wrote the file."""
        expect(1 <= self.order <= MAX_ORDER, "its order is out of range")
        expect(self.ngrams[0] == vocabulary_size, "its unigrams are not its vocabulary")
        for level, contexts in zip(self.columns, [1, *self.ngrams], strict=False):
            _check_shapes(level, contexts)
        indexes = [level[name] for level in self.columns for name in ("starts", "words")]
        threads = thread_count(None) if sum(self.ngrams) > 1 << 20 else 1
        extents = list(in_order(Column.extent, indexes, threads))
        for size, starts, words in zip(self.ngrams, extents[::2], extents[1::2], strict=True):
            expect(starts == (True, size), "its offsets are out of order")
            expect(words[1] < vocabulary_size, "an n-gram has a word that is not in the vocabulary")
        firsts = [level["starts"].integers(0, 1)[0] for level in self.columns]
        expect(not any(firsts), "some of its n-grams have no context")
        values = [level[name] for level in self.columns for name in REALS]
        expect(all(in_order(_are_logarithms, values, threads)), "a probability is not a number")
        first = self.columns[0]["words"].integers()
        expect(np.array_equal(first, np.arange(len(first))), "its unigrams are out of order")

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self.packed(),)  # `levels` holds addresses, which mean nothing elsewhere.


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
