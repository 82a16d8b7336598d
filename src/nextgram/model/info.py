"""A model's description, for people and for `--json`."""

from dataclasses import dataclass

from nextgram.backoff.contents import Contents
from nextgram.results import html_table


@dataclass(frozen=True)
class ModelInfo:
    order: int
    smoothing: str | None
    tokenizer: str
    lowercase: bool
    split: str
    boundaries: bool
    vocabulary: int
    """Its size, with the three markers."""
    ngrams: list[int]
    """How many of each length."""
    documents: int
    splits: dict[str, int]
    """How many documents were split in each way; this is what `split="auto"` chose."""
    sentences: int
    tokens: int
    discounts: list[list[float]]
    fallback_orders: list[int]
    """The orders whose Kneser-Ney discounts could not be estimated."""
    pruned: bool
    has_counts: bool
    quantised: bool
    weights: list[float]
    """For a mixture, the share of each model in it."""
    bytes: int
    credit: str = ""

    def __repr__(self) -> str:
        names = "order", "smoothing", "tokenizer", "vocabulary", "ngrams", "tokens"
        return f"ModelInfo({', '.join(f'{name}={getattr(self, name)!r}' for name in names)}, ...)"

    def _repr_html_(self) -> str:
        return html_table(["field", "value"], list(vars(self).items()))

    @classmethod
    def of(cls, contents: Contents) -> "ModelInfo":
        origin, trie = contents.origin, contents.trie
        extras = sum(cells.nbytes for cells in contents.fingerprints)
        extras += len(contents.vocabulary.text) if contents.vocabulary.listed else 0
        return cls(
            order=trie.order,
            smoothing=origin.smoothing,
            **contents.rules.settings,
            boundaries=origin.boundaries,
            vocabulary=len(contents.vocabulary),
            ngrams=trie.sizes,
            documents=sum(origin.documents.values()),
            splits=origin.documents,
            sentences=origin.sentences,
            tokens=origin.tokens,
            discounts=origin.discounts,
            fallback_orders=origin.fallback_orders,
            pruned=origin.pruned,
            has_counts=trie.has_counts,
            quantised=trie.quantised,
            weights=origin.weights,
            credit=origin.credit,
            bytes=trie.nbytes + extras,
        )
