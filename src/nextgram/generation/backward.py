"""The same n-grams read from right to left, so that a sentence can grow towards its start."""

from dataclasses import replace

import numpy as np

from nextgram.backoff.normalize import whole_links
from nextgram.text.vocabulary import BOS, EOS
from nextgram.trie.packed import PackedTrie


def backward_trie(packed: PackedTrie) -> PackedTrie:
    """`<s>` and `</s>` are exchanged, so the same kernels walk it.

    It has only what a chain draws from: counts or, lacking those, each whole n-gram's probability.
    """
    trie = packed.unpacked(["counts" if packed.has_counts else "log10s"])
    whole_links(trie)
    ids = np.arange(trie.sizes[0], dtype=np.int32)
    ids[[BOS, EOS]] = EOS, BOS
    for depth, joint in enumerate(trie.log10s):
        if depth:
            joint += trie.from_parents(depth, trie.log10s[depth - 1])
        else:
            joint[BOS] = joint[EOS]
    backward = trie.moved(*trie.reversed(ids))
    unigrams = packed.unpacked(order=1)  # A walk that has no context draws as a forward one does.
    return PackedTrie.of(
        replace(
            backward,
            counts=unigrams.counts + backward.counts[1:],
            log10s=backward.log10s and unigrams.log10s + backward.log10s[1:],
        )
    )
