"""`Catalog`: where each document came from, and the other columns of its row."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError
from nextgram.sources.documents import Documents
from nextgram.storage import expect


class Source(NamedTuple):
    name: str
    documents: int
    first_line: int


@dataclass(frozen=True)
class Catalog:
    sources: list[Source]
    columns: dict[str, list[str | None]]
    """A value for each document; None where its source has no such column."""
    headings: dict[int, list[tuple[int, int]]]
    """For a document whose markup had headings, the line and the level of each."""

    @classmethod
    def of(cls, blocks: Iterable[Documents]) -> "Catalog":
        """From the blocks in which documents begin."""
        sources: list[Source] = []
        columns: dict[str, list[str | None]] = {}
        headings = {}
        total = 0
        for block in blocks:
            size = len(block.texts)
            if sources and sources[-1].name == block.source:
                sources[-1] = sources[-1]._replace(documents=sources[-1].documents + size)
            else:
                sources.append(
                    Source(block.source, size, 1 if block.is_table else block.first_line)
                )
            for name, values in block.metadata.items():
                column = columns.setdefault(name, [])
                column += [None] * (total - len(column)) + list(values)
            if block.headings:
                headings[total] = list(block.headings)
            total += size
        for column in columns.values():
            column += [None] * (total - len(column))
        return cls(sources, columns, headings)

    def __len__(self) -> int:
        return int(self._bounds[-1])

    @cached_property
    def _bounds(self) -> Array:
        return np.cumsum([0, *(source.documents for source in self.sources)])

    def source(self, document: int) -> tuple[Source, int]:
        """A document's source, and its row there, from 1."""
        index = int(self._bounds.searchsorted(document, "right")) - 1
        return self.sources[index], document - int(self._bounds[index]) + 1

    def name(self, document: int) -> str:
        """The file, and the row if it has several: "notes.txt", "reviews.csv#12"."""
        source, row = self.source(document)
        return source.name if source.documents == 1 else f"{source.name}#{row}"

    def column(self, name: str) -> list[str | None]:
        """The values of a column, named in any letter case."""
        alike = [own for own in self.columns if own.casefold() == name.casefold()]
        if not alike:
            others = ", ".join(self.columns)
            known = f"the columns beside the text are {others}" if others else "there is only text"
            raise InputError(f"there is no column {name!r}; {known}")
        return self.columns[name if name in alike else alike[0]]

    def to_array(self) -> Array:
        data = json.dumps(
            {"sources": self.sources, "columns": self.columns, "headings": self.headings}
        )
        return np.frombuffer(data.encode(), np.uint8)

    @classmethod
    def from_file(cls, array: Array) -> "Catalog":
        data: Mapping[str, Any] = json.loads(array.tobytes())
        headings = {
            int(document): [(int(line), int(level)) for line, level in own]
            for document, own in dict(data.get("headings", {})).items()
        }
        catalog = cls([Source(*source) for source in data["sources"]], data["columns"], headings)
        for source in catalog.sources:
            sound = list(map(type, source)) == [str, int, int] and 0 < source.documents < 2**31
            expect(sound, "a source is misshapen")
        for values in catalog.columns.values():
            sound = type(values) is list and set(map(type, values)) <= {str, type(None)}
            expect(sound and len(values) == len(catalog), "a column is misshapen")
        return catalog
