"""Looking into a model: its n-grams as tokens, with their counts and values."""

from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array, cut
from nextgram.backoff.contents import Contents
from nextgram.backoff.lookup import find_contexts
from nextgram.text.vocabulary import BOS
from nextgram.trie.search import MISSING


class Ngram(NamedTuple):
    tokens: tuple[str, ...]
    count: int | None  # type: ignore[assignment]
    """How often the text had it; None if the model has no counts."""
    log10: float
    """Of the last token after the others."""
    backoff: float
    """The log10 weight of a token that never followed it."""

    def __repr__(self) -> str:
        values = f"count={self.count}, log10={self.log10:.4f}, backoff={self.backoff:.4f}"
        return f"Ngram({self.tokens}, {values})"


def each_ngram(contents: Contents, length: int) -> Iterator[Ngram]:
    trie, depth = contents.trie.unpacked((), length), length - 1
    level, *longer = contents.trie.columns[depth:]
    tokens = np.array(contents.vocabulary.tokens, object)
    for span in cut(trie.sizes[depth], 1 << 14):
        yield from map(
            Ngram,
            zip(*tokens[trie.spell(depth, np.arange(*span))].T.tolist(), strict=True),
            level["counts"].integers(*span).tolist() if "counts" in level else repeat(None),
            level["log10s"].reals(*span).tolist(),
            longer[0]["backoffs"].reals(*span).tolist() if longer else repeat(0.0),
        )


def followers(contents: Contents, context: Array) -> dict[str, int]:
    """The counts after a context that is shorter than the order, from the highest down."""
    node = find_contexts(contents.trie.levels, context)[len(context)]
    if node == MISSING:
        return {}
    level = contents.trie.columns[len(context)]
    span = level["starts"].integers(node, node + 2).tolist()
    words, counts = level["words"].integers(*span), level["counts"].integers(*span)
    ranked = np.argsort(-counts, kind="stable")
    ranked = ranked[(counts[ranked] > 0) & (words[ranked] != BOS)]
    tokens = contents.vocabulary.to_bytes(words[ranked]).decode().split("\0")[:-1]
    return dict(zip(tokens, counts[ranked].tolist(), strict=True))
