"""A model's n-grams as part of another kind of file, as a tagger keeps its trigrams of tags."""

from collections.abc import Mapping
from typing import Any

from nextgram.arrays import Array
from nextgram.model.model import Model
from nextgram.storage import Arrays
from nextgram.trie.packed import PackedTrie


class EmbeddedModel:
    def __init__(self, trie: PackedTrie) -> None:
        self._trie, self.order = trie, trie.order
        self.lookup = trie.levels
        """As `Model.lookup`."""

    @classmethod
    def of(cls, model: Model) -> "EmbeddedModel":
        return cls(model._contents.trie)

    def to_file(self) -> tuple[dict[str, Any], Arrays]:
        """The arrays' names begin with a digit."""
        return {"columns": self._trie.shapes}, self._trie.arrays

    @classmethod
    def from_file(
        cls, settings: Mapping[str, Any], arrays: Mapping[str, Array], tokens: int
    ) -> "EmbeddedModel":
        """Call it under `storage.checking`."""
        trie = PackedTrie(settings["columns"], {k: v for k, v in arrays.items() if k[0].isdigit()})
        trie.check(tokens)
        return cls(trie)
