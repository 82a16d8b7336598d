"""Raw counts → probabilities and back-off weights, a level at a time from the shortest up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nextgram.arrays import Array, Span
from nextgram.errors import warn
from nextgram.estimate import adjusted_counts
from nextgram.estimate.discounts import (
    FALLBACK_DISCOUNTS,
    Formula,
    Smoothing,
    kneser_ney_discounts,
)
from nextgram.jit import kernel, unsigned
from nextgram.runtime.chunked import Chunked, Part
from nextgram.runtime.spill import Spill
from nextgram.runtime.workspace import Workspace
from nextgram.text.vocabulary import BOS, EOS, MARKERS
from nextgram.trie.chunked import ChunkedLevel
from nextgram.trie.select import select
from nextgram.trie.suffix_links import gathering, link_level, over_blocks

_LN_10 = np.float32(np.log(10))


@dataclass(frozen=True)
class Estimate:
    levels: list[ChunkedLevel]
    discounts: list[tuple[float, ...]]
    """Kneser-Ney's three for each order; empty for other methods."""
    fallback_orders: list[int]


def estimate(
    levels: list[ChunkedLevel],
    smoothing: Smoothing,
    boundaries: bool,
    work: Workspace,
    prune: Sequence[int] = (),
    whole_sentences: bool = False,
) -> Estimate:
    """`prune` has a threshold for every level: n-grams with no higher a raw count are dropped.

    They still count towards the discounts and totals, and their share joins the back-off weight.
    `whole_sentences` saves work: it says that a token came before every n-gram but an opening.
    """
    openings = adjusted_counts.sentence_openings(levels)
    done: list[ChunkedLevel] = []
    masks, discounts, fallback_orders = [], [], []
    links = None
    for depth, level in enumerate(levels):
        longer = levels[depth + 1] if depth + 1 < len(levels) else None
        longer_links = (
            None if longer is None else link_level(level, longer, links, work, whole=True)
        )
        counts = _counts_to_smooth(
            level, longer, longer_links, openings[depth], smoothing, whole_sentences, work
        )
        if depth == 0:
            counts = Chunked.of(np.where(np.arange(len(counts)) == BOS, 0, counts.read()))
        found = None
        if smoothing.method == "kneser-ney":
            found = kneser_ney_discounts(adjusted_counts.count_of_counts(counts, work))
            discounts.append(found or FALLBACK_DISCOUNTS)
            fallback_orders += [depth + 1] if found is None and len(level) else []
        if prune:
            masks.append(_survivors(level, prune[depth], depth, work))
        size = int(masks[0].read().sum()) if prune else len(levels[0])
        outcomes = size - (1 if boundaries else 2)  # <s> is never predicted; nor is an unused </s>.
        interpolation = _Interpolation(
            level, counts, masks[-1] if prune else None, smoothing.formula(found), outcomes
        )
        if links is None:
            done.append(_unigrams(interpolation, boundaries))
        else:
            done.append(_level(interpolation, done[-1], links, work))
        for spent in (counts, links):
            if spent is not None and spent is not level.counts and spent is not level.words:
                spent.discard()
        links = longer_links
    if fallback_orders:
        warn(_fallback_message(fallback_orders))
    return Estimate(select(done, masks, work) if prune else done, discounts, fallback_orders)


def _counts_to_smooth(
    level: ChunkedLevel,
    longer: ChunkedLevel | None,
    longer_links: Chunked | None,
    openings: Span,
    smoothing: Smoothing,
    whole_sentences: bool,
    work: Workspace,
) -> Chunked:
    assert level.counts is not None
    if longer is not None and longer_links is not None:
        if smoothing.method == "kneser-ney":
            longer_counts = None if whole_sentences else longer.counts
            return adjusted_counts.continuation_counts(
                level.counts, longer_links, longer_counts, openings, work
            )
        if smoothing.method == "add-k":
            return adjusted_counts.only_openings(level.counts, openings)
    return level.counts


def _survivors(level: ChunkedLevel, threshold: int, depth: int, work: Workspace) -> Chunked:
    assert level.counts is not None
    if depth == 0:
        return Chunked.of((level.counts.read() > threshold) | (level.words.read() < len(MARKERS)))
    task = partial(_above, level.counts, threshold, work.store)
    return Chunked(work.map("Pruning", task, level.words.spans()), np.bool_)


def _above(counts: Chunked, threshold: int, store: Spill, span: Span) -> Part:
    return store.put(counts.read(*span) > threshold)


def _fallback_message(orders: list[int]) -> str:
    runs_on = len(orders) > 2 and orders[-1] - orders[0] == len(orders) - 1
    listed = f"{orders[0]} to {orders[-1]}" if runs_on else ", ".join(map(str, orders))
    return (
        f"the counts are too few or too even to estimate Kneser-Ney discounts for order {listed}; "
        "using the fallback discounts 0.5, 1 and 1.5"
    )


@dataclass(frozen=True)
class _Interpolation:
    """Applies the formula to the families of one level."""

    level: ChunkedLevel
    counts: Chunked
    kept: Chunked | None
    formula: Formula
    outcomes: int

    def of(self, span: Span, lower: Array) -> tuple[Array, Array]:
        """Log probabilities and back-offs, given each child's log probability one level down."""
        starts, first, last = self.level.families(span)
        kept = np.ones(last - first, np.bool_) if self.kept is None else self.kept.read(first, last)
        probabilities, weights = np.exp(lower * _LN_10), np.empty(len(starts) - 1, np.float32)
        counts = np.ascontiguousarray(self.counts.read(first, last))
        discounts, per_follower, pseudo_count, fixed_weight = self.formula
        formula = np.array([0, *discounts]), per_follower, float(pseudo_count), fixed_weight
        _interpolate(starts, counts, kept, *formula, self.outcomes, probabilities, weights)
        return _log10(probabilities), _log10(weights)


def _log10(values: Array) -> Array:
    """In place. On most processors NumPy has vector code for `log`, but not for `log10`."""
    with np.errstate(divide="ignore"):
        np.log(values, out=values)
    values /= _LN_10
    return values


def _unigrams(interpolation: _Interpolation, boundaries: bool) -> ChunkedLevel:
    """Below the unigrams is the uniform distribution."""
    uniform = np.full(len(interpolation.level), -np.log10(interpolation.outcomes), np.float32)
    log10s, backoffs = interpolation.of((0, 1), uniform)
    if interpolation.formula.fixed_weight:  # An unseen token scores as one seen once, backed off.
        total = interpolation.counts.read().sum()
        log10s[np.isinf(log10s)] = np.log10(interpolation.formula.fixed_weight / total)
    log10s[[BOS] if boundaries else [BOS, EOS]] = -np.inf
    return replace(interpolation.level, log10s=Chunked.of(log10s), backoffs=Chunked.of(backoffs))


def _level(
    interpolation: _Interpolation, lower: ChunkedLevel, links: Chunked, work: Workspace
) -> ChunkedLevel:
    assert lower.log10s is not None
    steps = gathering(lower.log10s, links, interpolation.level, work)
    finish = partial(_stored, interpolation, work.store)
    results = over_blocks("Smoothing", steps, finish, interpolation.level.spans(), work)
    log10s, backoffs = (Chunked([pair[i] for pair in results], np.float32) for i in (0, 1))
    return replace(interpolation.level, log10s=log10s, backoffs=backoffs)


def _stored(
    interpolation: _Interpolation, store: Spill, span: Span, lower: Array
) -> tuple[Part, Part]:
    log10s, backoffs = interpolation.of(span, lower)
    return store.put(log10s), store.put(backoffs)


@kernel
def _interpolate(
    starts: Array,
    counts: Array,
    kept: Array,
    discounts: Array,
    per_follower: float,
    pseudo_count: float,
    fixed_weight: float,
    outcomes: int,
    probabilities: Array,
    weights: Array,
) -> None:
    """The formula in `discounts`. `probabilities` comes in as p(w | h') and leaves as p(w | h)."""
    for context in range(len(weights)):
        children = range(unsigned(starts[context]), unsigned(starts[context + 1]))
        # Whole numbers until the end, so the result does not depend on the order of the children.
        total = pruned = followers = above_one = above_two = survivors = 0
        for child in children:
            count, stays = counts[child], kept[child]
            total += count
            pruned += count * (not stays)
            followers += count > 0
            survivors += stays & (count > 0)
            above_one += stays & (count > 1)
            above_two += stays & (count > 2)
        reserve = pseudo_count * outcomes + per_follower * followers
        discounted = discounts[1] * (survivors - above_one) + discounts[3] * above_two
        discounted += discounts[2] * (above_one - above_two)
        scale = 1 / (total + reserve)
        weight = (reserve + discounted + pruned) * scale if total else 1.0
        weights[context] = fixed_weight or weight
        lower_share = 0.0 if fixed_weight else weight
        for child in children:
            own = (counts[child] - discounts[min(counts[child], 3)]) * scale if total else 0.0
            probabilities[child] = min(own + lower_share * probabilities[child], 1.0)
