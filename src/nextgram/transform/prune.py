"""Pruning a finished model: by count, or by relative entropy (Stolcke, 1998)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.frequencies import context_frequencies
from nextgram.backoff.normalize import LEAST_MASS, probabilities, renormalize, whole_links
from nextgram.errors import InputError, option, whole_number
from nextgram.files import PathLike
from nextgram.model.load import as_model
from nextgram.model.model import Model
from nextgram.model.train import check_counts, raw_counts, resmooth
from nextgram.runtime.chunked import Chunked
from nextgram.runtime.workspace import workspace
from nextgram.trie.packed import PackedTrie
from nextgram.trie.select import select
from nextgram.trie.trie import Trie

_TINY = 1e-300


def prune(
    model: Model | PathLike, ngrams: int | None = None, *, counts: Sequence[int] | None = None
) -> Model:
    """A model with fewer n-grams.

    ngrams: how many to keep. Those whose loss changes the model least go; all unigrams stay.
    counts: a threshold per order, as `train`'s `prune`, for a model that has all its counts.
    """
    model = as_model(model)
    if ngrams is None and counts is None:
        raise InputError("say how to prune: to a number of n-grams, or by counts=[0, 0, 1]")
    if counts is not None:
        check_counts(model, "the model", "it can be pruned to a size but not by count")
        model = resmooth(raw_counts(model), model._contents, prune=counts)
    if ngrams is None or whole_number("ngrams", ngrams, 1) >= sum(model._contents.trie.sizes):
        return model
    if ngrams < len(model.vocabulary):
        raise InputError(
            f"the model's {len(model.vocabulary):,} unigrams all stay, so it cannot be pruned to "
            f"{ngrams:,} n-grams; train it with {option('max_vocabulary')} to go lower"
        )
    return entropy_pruner(model)(ngrams)


def entropy_pruner(model: Model) -> Callable[[int], Model]:
    """Rank the n-grams once. The result makes the model that has so many of the best."""
    trie = model._contents.trie.unpacked()
    frequencies = [np.ones(1), *trie.counts] if trie.counts else context_frequencies(trie)
    return partial(_to_size, model, trie, _worth(trie, frequencies))


def _to_size(model: Model, trie: Trie, worth: list[Array], size: int) -> Model:
    with workspace() as work:
        kept = Trie.of_chunked(
            select(trie.chunked(), list(map(Chunked.of, _best(worth, size))), work)
        )
    if model._contents.origin.smoothing != "stupid-backoff":
        renormalize(kept, whole_links(kept))
    origin = replace(model._contents.origin, pruned=True)
    return Model(replace(model._contents, trie=PackedTrie.of(kept), origin=origin))


def _worth(trie: Trie, frequencies: list[Array]) -> list[Array]:
    """What dropping each n-gram would cost, or dropping a longer one that needs it."""
    worth = [np.full(len(trie.log10s[0]), np.inf, np.float32)]
    worth += [_loss(trie, depth, frequencies[depth]) for depth in range(1, trie.order)]
    for depth in range(len(worth) - 1, 1, -1):
        for needed in (trie.parents(depth), trie.suffix_links[depth]):
            np.maximum.at(worth[depth - 1], needed, worth[depth])
    return worth


def _loss(trie: Trie, depth: int, frequencies: Array) -> Array:
    """The relative entropy between the model and the model without one n-gram `h w`.

    `w` then backs off too, which changes the weight for all the words that do.
    """
    parents, (own, lower) = trie.parents(depth), probabilities(trie, depth, whole_links(trie))
    left, lower_left = (
        np.maximum(1 - np.bincount(parents, values, trie.sizes[depth - 1]), LEAST_MASS)[parents]
        for values in (own, lower)
    )
    weight = (left + own) / (lower_left + lower)
    loss = own * np.log(np.maximum(own, _TINY) / np.maximum(weight * lower, _TINY))
    loss += left * np.log(left / lower_left / weight)
    return np.asarray(np.nan_to_num(frequencies[parents] * loss), np.float32)


def _best(worth: list[Array], size: int) -> list[Array]:
    """Masks for the `size` highest. A tie goes to the shorter, so no kept n-gram lacks a part."""
    values = np.concatenate(worth)
    bar = np.partition(values, len(values) - size)[len(values) - size]
    kept = values > bar
    kept[np.flatnonzero(values == bar)[: size - np.count_nonzero(kept)]] = True
    return np.split(kept, np.cumsum([len(level) for level in worth[:-1]]))
