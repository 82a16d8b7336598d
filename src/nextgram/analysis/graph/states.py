"""The states around a word, and the likeliest steps between them."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np

from nextgram.analysis.graph.layout import ChainGraph, Transition
from nextgram.analysis.graph.matrix import chain_model, weights
from nextgram.arrays import Array
from nextgram.errors import InputError, tokens_of, whole_number
from nextgram.files import PathLike
from nextgram.index.counts import top_indexes
from nextgram.model.model import Model
from nextgram.text.vocabulary import BOS, EOS, MARKERS
from nextgram.trie.search import MISSING

State = tuple[int, ...]
MAX_STEPS = 500
_PREDECESSORS_TRIED = 1000


def chain_graph(
    model: Model | PathLike,
    state: str | Sequence[str] = "",
    *,
    k: int = 4,
    depth: int = 2,
    before: int = 3,
) -> ChainGraph:
    """The chain around a word; by default, around a sentence's start.

    With several words, each state is that many tokens long, up to the model's order less one.
    k: the likeliest steps out of each state. depth: how many steps to follow.
    before: how many of the states that lead to it.
    """
    k, depth = whole_number("k", k, 1), whole_number("depth", depth, 1)
    chain = _Chain(chain_model(model))
    centre = chain.state(state)
    layers, steps = {centre: 0}, dict[tuple[State, State], None]()
    frontier = [centre]
    for layer in range(1, depth + 1):
        sources, frontier = frontier, []
        for source in sources:
            words, counts = chain.followers(source)
            for best in top_indexes(counts, k).tolist():
                target = (*source[1:], int(words[best]))
                steps[source, target] = None
                if target not in layers:
                    layers[target] = layer
                    frontier.append(target)
        if len(steps) > MAX_STEPS:
            raise InputError(f"that is more than {MAX_STEPS} steps; lower k or depth")
        if not frontier:
            break
    for source in islice(chain.predecessors(centre), whole_number("before", before, 0, 50)):
        layers.setdefault(source, -1)
        steps[source, centre] = None
    return ChainGraph.of(
        (chain.transition(*step) for step in steps),
        layers={chain.name(one): layer for one, layer in layers.items()},
        tokens={chain.name(one): chain.tokens(one) for one in layers},
    )


class _Chain:
    def __init__(self, model: Model) -> None:
        self._model, self._has_counts = model, model.info.has_counts
        self._trie, self.followers = cache(model.trie), cache(self._followers)

    def state(self, given: str | Sequence[str]) -> State:
        """A string is read as `name` writes a state if it can be, and otherwise as text."""
        model = self._model
        if not isinstance(given, str):
            tokens = tokens_of(given, "state")
        else:
            tokens = given.split(" ")
            if not all(token in model.vocabulary for token in tokens):
                tokens = model.rules.tokenizer.split_beginning(given)
        if not tokens:
            return (BOS if model.boundaries else len(MARKERS),)
        tokens = tokens[1 - model.order :]
        state = tuple(model.ids(tokens))
        is_known = len(state) == 1 or state[-1] in self.followers(state[:-1])[0]
        if not is_known or (0 in state and MARKERS[0] not in tokens):
            raise InputError(f"the model has not seen {' '.join(map(str, tokens))!r}")
        return state

    def tokens(self, state: State) -> tuple[str, ...]:
        return tuple(self._model.vocabulary[id] for id in state)

    def name(self, state: State) -> str:
        return " ".join(self.tokens(state))

    def transition(self, source: State, target: State) -> Transition:
        words, counts = self.followers(source)
        own, total = counts[words == target[-1]].sum(), counts.sum()
        step = Transition(self.name(source), self.name(target), float(own / total))
        step.followers = len(words)
        if self._has_counts:
            step.count, step.total = int(own), int(total)
        return step

    def _followers(self, state: State) -> tuple[Array, Array]:
        """Their ids, and what they are drawn by."""
        model = self._model
        if self._has_counts:
            found = model.followers(self.tokens(state))
            return np.array(model.vocabulary.ids(found)), np.array(list(found.values()), float)
        trie = self._trie(len(state) + 1)
        node = trie.find(np.array([state], np.int32))[0]
        nodes = slice(0) if node == MISSING or state[-1] == EOS else trie.children(len(state), node)
        chances = weights(model, trie, len(state), nodes)
        return trie.words[len(state)][nodes][chances > 0], chances[chances > 0]

    def predecessors(self, state: State) -> Iterator[State]:
        """By how often each stands before the state's first token."""
        trie = self._trie(2)
        nodes = np.flatnonzero(trie.words[1] == state[0])
        best = nodes[top_indexes(trie.counts[1][nodes], _PREDECESSORS_TRIED)]
        for first in trie.spell(1, best)[:, 0].tolist():
            if state[-1] in self.followers(source := (first, *state[:-1]))[0]:
                yield source
