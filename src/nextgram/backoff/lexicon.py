"""`ModelLexicon`: what a model knows of its single tokens. Each part is built on first use."""

from functools import cached_property

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.contents import Contents
from nextgram.backoff.frequencies import with_counts
from nextgram.text.casefold import Forms
from nextgram.text.prefixes import Prefixes
from nextgram.text.traits import PIECE, WORD
from nextgram.text.vocabulary import BOS, EOS, MARKERS


class ModelLexicon:
    def __init__(self, contents: Contents) -> None:
        self._contents, self.vocabulary = contents, contents.vocabulary
        self.traits = contents.rules.tokenizer.traits(self.vocabulary)
        """The flags of `text.traits` for each id."""
        kinds = self.traits[len(MARKERS) :] & (WORD | PIECE)
        self.spells_words = bool((kinds == PIECE).any())
        # Where nothing parts words (DNA, names, Morse code), lengths count tokens.
        self.parts_words = bool(kinds.any()) and not (kinds == PIECE).all()
        self.length_traits = self.traits | np.uint8(WORD * (not self.parts_words))
        self.length_traits[[BOS, EOS]] = 0

    @cached_property
    def frequencies(self) -> Array:
        """Each token's share of the training text, as nearly as the model can tell."""
        packed = self._contents.trie
        counts = with_counts(packed.unpacked(order=1 if packed.has_counts else 3)).counts[0]
        shares: Array = counts / counts.sum(dtype=np.float64)
        return shares

    @cached_property
    def capitalises(self) -> bool:
        """Whether its sentences mostly begin with a capital."""
        if self._contents.trie.order == 1 or not self._contents.origin.boundaries:
            return False
        bigrams = self._contents.trie.columns[1]
        span = bigrams["starts"].integers(BOS, BOS + 2).tolist()
        likeliest = bigrams["words"].integers(*span)[
            np.argsort(bigrams["log10s"].reals(*span))[-20:]
        ]
        initials = [self.vocabulary[id][0] for id in likeliest.tolist()]
        return sum(map(str.isupper, initials)) > 4 * sum(map(str.islower, initials))

    @cached_property
    def forms(self) -> Forms:
        return Forms(self.vocabulary, self.length_traits & WORD > 0)

    @cached_property
    def prefixes(self) -> Prefixes:
        """Of the tokens as they are spelled; `forms.prefixes` ignores letter case."""
        return Prefixes(self.vocabulary)
