"""How strongly the tokens of an n-gram belong together, from the counts in a trie."""

import numpy as np

from nextgram.arrays import Array
from nextgram.trie.trie import Trie


def pmi(trie: Trie, depth: int, nodes: Array) -> Array:
    """log2 of how much more often the n-gram occurs than if its tokens were independent."""
    total = float(trie.counts[0].sum())
    alone = np.log2(trie.counts[0][trie.spell(depth, nodes)] / total).sum(axis=1)
    scores: Array = np.log2(trie.counts[depth][nodes] / total) - alone
    return scores


def likelihood(trie: Trie, depth: int, nodes: Array) -> Array:
    """Dunning's G² for the last token after the rest; negative where they avoid each other.

    The two-by-two table counts all n-grams of this length, by context and by last token.
    """
    counts, words, starts = trie.counts[depth], trie.words[depth], trie.starts[depth]
    running = np.concatenate([[0], np.cumsum(counts, dtype=np.float64)])
    both, total = counts[nodes].astype(np.float64), running[-1]
    context = trie.from_parents(depth, np.diff(running[starts]))[nodes]
    last = np.bincount(words, counts)[words[nodes]]
    cells = (
        (both, context * last),
        (context - both, context * (total - last)),
        (last - both, (total - context) * last),
        (total - context - last + both, (total - context) * (total - last)),
    )
    scores = np.zeros(len(nodes))
    for seen, expected in cells:
        scores += 2 * seen * np.log(np.maximum(seen * total, 1) / np.maximum(expected, 1))
    return np.where(both * total < context * last, -scores, scores)


MEASURES = {"pmi": pmi, "likelihood": likelihood}
