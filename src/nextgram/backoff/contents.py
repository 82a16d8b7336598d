"""All that a model is made of, and how its file holds it. `docs/file-format.md` has the layout."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from math import isfinite
from typing import Any

import numpy as np

from nextgram import storage
from nextgram.arrays import Array
from nextgram.estimate.discounts import METHODS
from nextgram.files import PathLike
from nextgram.storage import Streamed, expect
from nextgram.text.rules import TextRules
from nextgram.text.spacing import from_quote_habits
from nextgram.text.vocabulary import Vocabulary
from nextgram.trie.packed import PackedTrie

KIND = "model"


@dataclass(frozen=True)
class Origin:
    """How a model was made, and from how much text. What is not known is left at its default."""

    smoothing: str | None = None
    k: float = 1.0
    boundaries: bool = True
    discounts: list[list[float]] = field(default_factory=list)
    fallback_orders: list[int] = field(default_factory=list)
    pruned: bool = False
    documents: dict[str, int] = field(default_factory=dict)
    """How many were split in each way."""
    sentences: int = 0
    tokens: int = 0
    vocabulary_limit: str | None = None
    """Why tokens became `<unk>`: "list" for a fixed vocabulary, "frequency" for being rare."""
    weights: list[float] = field(default_factory=list)
    """For a mixture, the share of each model in it."""
    start_log10: float = 0.0
    """What ARPA says for the unigram `<s>`, which the trie holds as impossible."""
    credit: str = ""
    """Who made it, if it is another's work."""

    def check(self) -> None:
        expect(self.smoothing is None or self.smoothing in METHODS, "its smoothing is unknown")
        numbers = [self.sentences, self.tokens, *self.documents.values()]
        expect(all(type(n) is int and 0 <= n < 2**63 for n in numbers), "its totals are not counts")
        expect(type(self.credit) is str, "its credit is not text")
        expect(type(self.boundaries) is bool, "it does not say whether it has boundaries")
        reals = [self.k, self.start_log10, *self.weights, *chain(*self.discounts)]
        expect(all(map(isfinite, reals)) and self.k > 0, "its settings are not numbers")
        expect(all(type(n) is int for n in self.fallback_orders), "its orders are not numbers")


@dataclass(frozen=True)
class Contents:
    rules: TextRules
    vocabulary: Vocabulary
    trie: PackedTrie
    origin: Origin
    fingerprints: tuple[Array | Streamed, ...] = ()
    """A filter of `generation.novelty` for each corpus that went into the model."""
    spacing: Array | None = None
    """The table of `text.spacing`."""

    def save(self, path: PathLike) -> None:
        storage.save(path, KIND, self.settings(), self.arrays())

    def file_size(self) -> int:
        return storage.file_size(KIND, self.settings(), self.arrays())

    def settings(self) -> dict[str, Any]:
        return {**self.rules.settings, **asdict(self.origin), "columns": self.trie.shapes}

    def arrays(self) -> storage.Arrays:
        return {
            "vocabulary": np.frombuffer(self.vocabulary.to_bytes(), np.uint8),
            **self.rules.arrays,
            **{f"fingerprints.{i}": cells for i, cells in enumerate(self.fingerprints)},
            **({} if self.spacing is None else {"spacing": self.spacing}),
            **self.trie.arrays,
        }

    @classmethod
    def from_file(cls, settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Contents":
        """Call it under `storage.checking`, and check the trie too."""
        origin = Origin(**{name: settings[name] for name in settings.keys() & asdict(Origin())})
        origin.check()
        vocabulary = Vocabulary.from_file(arrays["vocabulary"])
        filters = tuple(array for name, array in arrays.items() if name.startswith("fingerprints."))
        for cells in filters:
            expect(
                cells.dtype == np.int64 and cells.ndim == 1 and len(cells), "a filter is misshapen"
            )
        spacing, habits = arrays.get("spacing"), arrays.get("quote_habits")
        if spacing is not None:
            shaped = spacing.dtype == np.int64 and spacing.shape[1:] == (3,)
            expect(shaped and (spacing[:, 2] >= 0).all(), "its spacing is misshapen")
        if habits is not None:
            shaped = habits.dtype == np.int64 and habits.shape[1:] == (5,)
            expect(
                shaped and (habits >= 0).all() and (habits[:, 0] < len(vocabulary)).all(),
                "its quote habits are misshapen",
            )
            spacing = from_quote_habits(vocabulary, habits)
        trie = PackedTrie(settings["columns"], {k: v for k, v in arrays.items() if k[0].isdigit()})
        return cls(
            TextRules.from_file(settings, arrays), vocabulary, trie, origin, filters, spacing
        )

    def filters(self) -> list[Array]:
        return list(map(storage.gathered, self.fingerprints))

    def with_tokens(self, ids: Array) -> "Contents":
        """With only these of its tokens, which are in rising order. Give it a trie to match."""
        return replace(self, vocabulary=self.vocabulary.select(ids))

    def loaded(self) -> "Contents":
        """With every array in memory, or mapped."""
        return replace(self, trie=self.trie.loaded(), fingerprints=tuple(self.filters()))
