"""How often each context occurs, for a model that has no counts to say so.

The chain rule would need the lower orders to be frequencies, and Kneser-Ney's are not. So the model
is run as a Markov chain for a few steps, over all its states at once. A state is the longest
stored n-gram that ends the history.
"""

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.draft import Draft, unlog
from nextgram.text.vocabulary import BOS, EOS

_MAX_STEPS = 8


def context_frequencies(draft: Draft) -> list[Array]:
    """For each level, the share of the model's own text that follows each of its contexts."""
    parents = [shape.parents() for shape in draft.trie]
    chances = [unlog(log10s).astype(np.float32) for log10s in draft.log10s]
    weights = [10 ** np.minimum(backoffs, 10) for backoffs in draft.backoffs]
    states = [np.zeros(shape.contexts) for shape in draft.trie]
    states[0][0] = 1
    for _ in range(min(len(draft.trie) + 1, _MAX_STEPS)):
        states = _step(draft, parents, chances, weights, states)
    return _passed_down(draft, states, [np.ones(1)] * len(states))


def _passed_down(draft: Draft, states: list[Array], weights: list[Array]) -> list[Array]:
    """Each context's own share, and what longer ones hand down to it at these weights."""
    reached = list(states)
    for depth in range(len(states) - 1, 0, -1):
        handed = reached[depth] * weights[depth]
        below = states[depth - 1]
        reached[depth - 1] = below + np.bincount(draft.links[depth - 1], handed, len(below))
    return reached


def _step(
    draft: Draft,
    parents: list[Array],
    chances: list[Array],
    weights: list[Array],
    states: list[Array],
) -> list[Array]:
    """The shares of the states one token later."""
    reached, top = _passed_down(draft, states, weights), len(states) - 1
    drawn = []
    for depth, shape in enumerate(draft.trie):
        asking = reached[depth][parents[depth]]
        if depth < top:  # A longer context that has the word does not back off for it.
            answered = (reached[depth + 1] * weights[depth + 1])[parents[depth + 1]]
            asking -= np.bincount(draft.links[depth + 1], answered, len(shape.words))
        drawn.append(np.maximum(asking, 0) * chances[depth])
    drawn[top - 1] += np.bincount(draft.links[top], drawn.pop(), len(drawn[-1]))
    for shape, shares in zip(draft.trie, drawn, strict=False):
        ends = shape.words == EOS
        drawn[0][BOS] += shares[ends].sum()
        shares[ends] = 0
    total = sum(shares.sum() for shares in drawn) or 1
    return [np.zeros(1), *(shares / total for shares in drawn)]
