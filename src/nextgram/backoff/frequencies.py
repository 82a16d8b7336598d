"""How often each context occurs, for a model that has no counts to say so.

The chain rule would need the lower orders to be frequencies, and Kneser-Ney's are not. So the model
is run as a Markov chain for a few steps, over all its states at once. A state is the longest
stored n-gram that ends the history.
"""

from dataclasses import replace

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.normalize import unlog, whole_links
from nextgram.text.vocabulary import BOS, EOS
from nextgram.trie.trie import Trie

_MAX_STEPS = 8


def with_counts(trie: Trie) -> Trie:
    """The trie as it is if it has counts; or else with float32 estimates of them, of at least 1.

    The scale comes from the rule that at least a quarter of all n-grams occur just once.
    """
    if trie.counts:
        return trie
    shares = [unlog(trie.log10s[0])]
    if trie.order > 1:
        contexts = context_frequencies(trie)
        shares = [contexts[1].copy()]
        shares[0][EOS] = shares[0][BOS]  # Each start of a sentence is the end of another.
        shares += [
            trie.from_parents(depth, contexts[depth]) * unlog(trie.log10s[depth])
            for depth in range(1, trie.order)
        ]
    onces = [np.quantile(one[one > 0], 0.25) if one.any() else 1 for one in shares]
    counts = [np.maximum(one / once, 1) for one, once in zip(shares, onces, strict=True)]
    return replace(trie, counts=[one.astype(np.float32) for one in counts])


def context_frequencies(trie: Trie) -> list[Array]:
    """For each level, the share of the model's own text that follows each of its contexts."""
    whole_links(trie)
    parents = [trie.parents(depth) for depth in range(trie.order)]
    chances = [unlog(log10s).astype(np.float32) for log10s in trie.log10s]
    weights = [10 ** np.minimum(backoffs, 10) for backoffs in trie.backoffs]
    states = [np.zeros(len(backoffs)) for backoffs in trie.backoffs]
    states[0][0] = 1
    for _ in range(min(trie.order + 1, _MAX_STEPS)):
        states = _step(trie, parents, chances, weights, states)
    return _passed_down(trie, states, [np.ones(1)] * len(states))


def _passed_down(trie: Trie, states: list[Array], weights: list[Array]) -> list[Array]:
    """Each context's own share, and what longer ones hand down to it at these weights."""
    reached = list(states)
    for depth in range(len(states) - 1, 0, -1):
        handed = reached[depth] * weights[depth]
        below = states[depth - 1]
        reached[depth - 1] = below + np.bincount(trie.suffix_links[depth - 1], handed, len(below))
    return reached


def _step(
    trie: Trie,
    parents: list[Array],
    chances: list[Array],
    weights: list[Array],
    states: list[Array],
) -> list[Array]:
    """The shares of the states one token later."""
    reached, top = _passed_down(trie, states, weights), len(states) - 1
    drawn = []
    for depth, size in enumerate(trie.sizes):
        asking = reached[depth][parents[depth]]
        if depth < top:  # A longer context that has the word does not back off for it.
            answered = (reached[depth + 1] * weights[depth + 1])[parents[depth + 1]]
            asking -= np.bincount(trie.suffix_links[depth + 1], answered, size)
        drawn.append(np.maximum(asking, 0) * chances[depth])
    drawn[top - 1] += np.bincount(trie.suffix_links[top], drawn.pop(), len(drawn[-1]))
    for words, shares in zip(trie.words, drawn, strict=False):
        ends = words == EOS
        drawn[0][BOS] += shares[ends].sum()
        shares[ends] = 0
    total = sum(shares.sum() for shares in drawn) or 1
    return [np.zeros(1), *(shares / total for shares in drawn)]
