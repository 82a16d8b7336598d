"""Pruning a finished model: by order, vocabulary, count, or relative entropy (Stolcke, 1998)."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.contents import Contents
from nextgram.backoff.frequencies import context_frequencies
from nextgram.backoff.normalize import LEAST_MASS, probabilities, renormalize, unlog, whole_links
from nextgram.errors import InputError, option, real_number, warn, whole_number
from nextgram.files import PathLike
from nextgram.model.load import as_model
from nextgram.model.model import Model
from nextgram.model.recipe import word_list
from nextgram.model.train import check_counts, raw_counts, resmooth
from nextgram.runtime.chunked import Chunked
from nextgram.runtime.workspace import workspace
from nextgram.text.vocabulary import BOS, MARKERS, UNK, Vocabulary
from nextgram.trie.packed import PackedTrie
from nextgram.trie.select import select
from nextgram.trie.trie import Trie

_TINY = 1e-300


def prune(
    model: Model | PathLike,
    ngrams: int | None = None,
    *,
    threshold: float | None = None,
    counts: Sequence[int] | None = None,
    order: int | None = None,
    vocabulary: Collection[str] | PathLike | None = None,
) -> Model:
    """A model with fewer n-grams. The options apply from the last to the first.

    ngrams: how many to keep. Those whose loss changes the model least go; all unigrams stay.
    threshold: drop each n-gram whose loss raises the perplexity by less than this share of it.
    counts: a threshold per order, as `train`'s `prune`, for a model that has all its counts.
    order: drop all longer n-grams. A model that has all its counts is smoothed anew.
    vocabulary: drop the n-grams that have any other word. Its probability goes to `<unk>`.
    """
    if all(one is None for one in (ngrams, threshold, counts, order, vocabulary)):
        ways = ", ".join(map(option, ("threshold", "counts", "order", "vocabulary")))
        raise InputError(f"say how to prune: to a number of n-grams, or by {ways}")
    ngrams = None if ngrams is None else whole_number("ngrams", ngrams, 1)
    threshold = None if threshold is None else real_number("threshold", threshold, 0)
    model = as_model(model)
    order = model.order if order is None else whole_number("order", order, 1, model.order)
    words = word_list(vocabulary, model.rules)
    if counts is not None:
        check_counts(model, "the model", "it can be pruned by entropy but not by count")
    contents = model._contents
    if counts is not None or order < model.order:
        if contents.trie.has_counts and not contents.origin.pruned:
            contents = resmooth(raw_counts(model, order), contents, prune=counts)._contents
        else:
            contents = replace(contents, trie=PackedTrie.of(contents.trie.unpacked(order=order)))
    if words is not None:
        contents = _limited(contents, words)
    if ngrams is not None and ngrams < len(contents.vocabulary):
        raise InputError(
            f"the model's {len(contents.vocabulary):,} unigrams all stay, so it cannot be pruned "
            f"to {ngrams:,} n-grams; give it a smaller {option('vocabulary')} to go lower"
        )
    size = sum(contents.trie.sizes)
    if threshold is not None or (ngrams or size) < size:
        pruner = EntropyPruner(contents)
        contents = pruner.to_size(min(ngrams or size, pruner.size_at(threshold or 0)))
    return Model(contents)


class EntropyPruner:
    """Ranks a model's n-grams once, and then gives the model that has so many of the best."""

    def __init__(self, contents: Contents) -> None:
        self._contents, self._trie = contents, contents.trie.unpacked()
        if counts := self._trie.counts:
            tokens = counts[0].sum() - counts[0][BOS]
            frequencies = [np.ones(1), *(level / tokens for level in counts[:-1])]
        else:
            frequencies = context_frequencies(self._trie)
        self._worth = _worth(self._trie, frequencies)

    def size_at(self, threshold: float) -> int:
        """SRILM's criterion: the perplexity grows by a factor of e to the relative entropy."""
        bar = np.log1p(threshold) if threshold else -np.inf
        return sum(int(np.count_nonzero(level >= bar)) for level in self._worth)

    def to_size(self, size: int) -> Contents:
        if size == sum(self._trie.sizes):
            return self._contents
        return _finished(self._contents, _selected(self._trie, _best(self._worth, size)))


def _limited(contents: Contents, words: set[str]) -> Contents:
    listed = contents.vocabulary.find(Vocabulary.of(words))
    if lacking := int(np.count_nonzero(listed == UNK)) - (MARKERS[UNK] in words):
        warn(f"{lacking:,} of the {len(words):,} listed words are not in the model, and stay out")
    ids = np.union1d(listed, range(len(MARKERS)))
    if len(ids) == len(MARKERS):
        raise InputError(f"the model has none of the words of {option('vocabulary')}")
    trie = contents.trie.unpacked()
    masks = [np.isin(trie.words[0], ids)]
    for depth in range(1, trie.order):
        masks.append(trie.from_parents(depth, masks[-1]) & masks[0][trie.words[depth]])
    with np.errstate(divide="ignore"):
        trie.log10s[0][UNK] = np.log10(
            unlog(trie.log10s[0][~masks[0] | (trie.words[0] == UNK)]).sum()
        )
    kept, new_ids = _selected(trie, masks), np.cumsum(masks[0], dtype=np.int32) - 1
    kept = replace(kept, words=[new_ids[level] for level in kept.words])
    return _finished(contents.with_tokens(ids), kept)


def _selected(trie: Trie, masks: list[Array]) -> Trie:
    with workspace() as work:
        return Trie.of_chunked(select(trie.chunked(), list(map(Chunked.of, masks)), work))


def _finished(contents: Contents, kept: Trie) -> Contents:
    if contents.origin.smoothing != "stupid-backoff":
        renormalize(kept, whole_links(kept))
    return replace(contents, trie=PackedTrie.of(kept), origin=replace(contents.origin, pruned=True))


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
