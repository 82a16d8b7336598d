"""Linear interpolation into one back-off table, as SRILM's static mixing does it.

Each n-gram that any model has gets the weighted sum of what all the models give it. The back-off
weights are then set so that each context sums to 1. A model gives 0 to a word that it lacks and
another has; its `<unk>` stands for the words that none has.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from nextgram.arguments import with_keywords
from nextgram.arrays import Array
from nextgram.backoff.contents import Contents, Origin
from nextgram.backoff.lookup import score_tokens
from nextgram.backoff.normalize import fill_gaps, renormalize, unlog
from nextgram.backoff.score import stretches
from nextgram.errors import InputError
from nextgram.files import PathLike
from nextgram.formats.arpa.header import plain_rules
from nextgram.model.model import Model
from nextgram.model.train import READING, train
from nextgram.sources import Sources
from nextgram.text.vocabulary import BOS, EOS, UNK, Vocabulary
from nextgram.transform.union import as_models, joint_filters, joint_spacing, joint_vocabulary
from nextgram.trie.packed import PackedTrie
from nextgram.trie.trie import unite

_MAX_ROUNDS = 1000
_SETTLED = 1e-6


def mix(models: Iterable[Model | PathLike], weights: Sequence[float] | None = None) -> Model:
    """One normalised model from several, of any vocabularies and orders, ARPA ones too.

    weights: a share for each model, in any scale; equal by default. See `fit_weights`.
    """
    parts = as_models(models)
    leader, shares = _leader(parts), _shares(weights, len(parts))
    parts = [model for model, share in zip(parts, shares, strict=True) if share]
    vocabulary, new_ids = _vocabulary(parts)
    tries = [model._contents.trie.unpacked(["log10s", "backoffs"]) for model in parts]
    united, places = unite(tries, new_ids, len(vocabulary))
    sums = [np.zeros(size) for size in united.sizes]
    backoffs = [np.full(len(starts) - 1, -np.inf, np.float32) for starts in united.starts]
    for share in filter(None, shares):
        placed = tries.pop(0).moved(united, places.pop(0))
        fill_gaps(placed, united.suffix_links)
        for depth in range(united.order):
            sums[depth] += share * unlog(placed.log10s[depth])
            # Only so that a context stays closed to other words if every model has it closed.
            np.maximum(backoffs[depth], placed.backoffs[depth], out=backoffs[depth])
    for words, values in zip(united.words, sums, strict=True):
        values[words == BOS] = 0
    sums[0] /= sums[0].sum() or 1
    with np.errstate(divide="ignore"):
        log10s = [np.log10(values).astype(np.float32) for values in sums]
    mixed = replace(united, log10s=log10s, backoffs=backoffs)
    renormalize(mixed, united.suffix_links)
    origin = Origin(
        boundaries=leader.boundaries,
        weights=shares,
        documents=leader._contents.origin.documents,
    )
    trie, spacing = PackedTrie.of(mixed), joint_spacing(parts)
    return Model(Contents(leader.rules, vocabulary, trie, origin, joint_filters(parts), spacing))


@with_keywords(train, only=READING)
def fit_weights(
    models: Iterable[Model | PathLike],
    *sources: PathLike,
    text: str | Iterable[str] | None = None,
    **reading: Any,
) -> list[float]:
    """The weights for `mix` that predict held-out text best, by expectation-maximisation."""
    parts = as_models(models)
    chances = _chances(parts, Sources(sources, text, **reading))
    chances = chances[chances.any(axis=1)]
    if not len(chances):
        raise InputError("the held-out text has no token that any of the models can predict")
    weights = np.full(len(parts), 1 / len(parts))
    for _ in range(_MAX_ROUNDS):
        before, weights = weights, weights * (1 / (chances @ weights) @ chances) / len(chances)
        if np.abs(weights - before).max() < _SETTLED:
            break
    return list(map(float, weights))


def _chances(models: Sequence[Model], held_out: Sources) -> Array:
    """A row for each token, with the probability that each model gives it in the mixture."""
    leader, vocabulary = _leader(models), _vocabulary(models)[0]
    own_ids = [model.vocabulary.find(vocabulary) for model in models]
    batches, order = leader.rules.batches(held_out), max(model.order for model in models)
    rows = [np.zeros((0, len(models)))]
    for _, ids, _, first in stretches(
        batches, leader.rules.tokenizer, vocabulary, order, threads=1
    ):
        scored = (ids != BOS) & (leader.boundaries | (ids != EOS))
        scored[:first] = False
        columns = [
            unlog(score_tokens(model.lookup, own[ids])[0]) * ((own[ids] != UNK) | (ids == UNK))
            for model, own in zip(models, own_ids, strict=True)
        ]
        rows.append(np.column_stack(columns)[scored])
    return np.concatenate(rows)


def _vocabulary(models: Sequence[Model]) -> tuple[Vocabulary, list[Array]]:
    unigrams = [unlog(model._contents.trie.columns[0]["log10s"].reals()) for model in models]
    return joint_vocabulary(models, unigrams)


def _leader(models: Sequence[Model]) -> Model:
    """The model whose way of reading text the mixture takes. Plain ARPA goes with any."""
    if any(model._contents.origin.smoothing == "stupid-backoff" for model in models):
        raise InputError("stupid backoff gives scores, not probabilities, so it cannot be mixed")
    if len({model.boundaries for model in models}) > 1:
        raise InputError("only some of the models have sentence markers, so they cannot be mixed")
    decided = [
        model
        for model in models
        if model._contents.origin.smoothing or model.rules.settings != plain_rules().settings
    ]
    tokenizers = {
        model.rules.tokenizer.name + " in lower case" * model.rules.tokenizer.lowercase
        for model in decided
    }
    if len(tokenizers) > 1:
        raise InputError(
            f"the models make tokens in different ways ({', '.join(sorted(tokenizers))}), "
            "so they cannot be mixed; train them with the same tokenizer and letter case"
        )
    return (decided or models)[0]


def _shares(weights: Sequence[float] | None, count: int) -> list[float]:
    given = [1.0] * count if weights is None else weights
    numbers = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(one, Real) and isfinite(one) and one >= 0 for one in numbers):
        raise InputError(f"weights must be numbers from 0 up, not {weights!r:.60}")
    if len(numbers) != count:
        raise InputError(f"give a weight for each of the {count} models, not {len(numbers)}")
    if not 0 < sum(numbers) < float("inf"):
        raise InputError("the weights must add up to a number above 0")
    return [float(one / sum(numbers)) for one in numbers]
