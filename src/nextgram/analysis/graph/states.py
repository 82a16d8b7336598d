"""The states around a word, and the likeliest steps between them."""

from collections.abc import Iterator, Sequence

import numpy as np

from nextgram.analysis.graph.drawing import ChainGraph, Transition
from nextgram.analysis.graph.matrix import check_chain, weights
from nextgram.arrays import Array
from nextgram.backoff.lookup import find_contexts
from nextgram.errors import InputError, whole_number
from nextgram.index.counts import top_indexes
from nextgram.model.model import Model
from nextgram.text.vocabulary import BOS, EOS, MARKERS
from nextgram.trie.search import MISSING

State = tuple[int, ...]
MAX_STEPS = 500
_PREDECESSORS_TRIED = 1000


def chain_graph(
    model: Model, state: str | Sequence[str] = "", *, k: int = 4, depth: int = 2, before: int = 3
) -> ChainGraph:
    """The chain around a word; by default, around a sentence's start.

    With several words, each state is that many tokens long, up to the model's order less one.
    k: the likeliest steps out of each state. depth: how many steps to follow.
    before: how many of the states that lead to it.
    """
    check_chain(model)
    k, depth = whole_number("k", k, 1), whole_number("depth", depth, 1)
    chain = _Chain(model)
    centre = chain.state(state)
    layers, steps = {centre: 0}, {}
    frontier = [centre]
    for layer in range(1, depth + 1):
        sources, frontier = frontier, []
        for source in sources:
            words, chances = chain.followers(source)
            for best in top_indexes(chances, k).tolist():
                target = (*source[1:], int(words[best]))
                steps[source, target] = float(chances[best])
                if target not in layers:
                    layers[target] = layer
                    frontier.append(target)
        if len(steps) > MAX_STEPS:
            raise InputError(f"that is more than {MAX_STEPS} steps; lower k or depth")
        if not frontier:
            break
    arrivals = chain.predecessors(centre)
    for _, (source, chance) in zip(
        range(whole_number("before", before, 0, 50)), arrivals, strict=False
    ):
        layers.setdefault(source, -1)
        steps[source, centre] = chance
    name = chain.name
    graph = ChainGraph(Transition(name(a), name(b), chance) for (a, b), chance in steps.items())
    graph.layers = {name(one): layer for one, layer in layers.items()}
    return graph


class _Chain:
    def __init__(self, model: Model) -> None:
        self._model = model

    def state(self, given: str | Sequence[str]) -> State:
        """A string is read as `name` writes a state if it can be, and otherwise as text."""
        model = self._model
        tokens = list(given)
        if isinstance(given, str):
            tokens = given.split(" ")
            if not all(token in model.vocabulary for token in tokens):
                tokens = model.rules.tokenizer.split_beginning(given)
        if not tokens:
            return (BOS if model.boundaries else len(MARKERS),)
        tokens = tokens[1 - model.order :]
        state = tuple(model.ids(tokens))
        if self._node(state) == MISSING or (0 in state and MARKERS[0] not in tokens):
            raise InputError(f"the model has not seen {' '.join(map(str, tokens))!r}")
        return state

    def name(self, state: State) -> str:
        return " ".join(self._model.vocabulary[id] for id in state)

    def _node(self, state: State) -> int:
        return int(find_contexts(self._model.lookup, np.array(state, np.int32))[len(state)])

    def followers(self, state: State) -> tuple[Array, Array]:
        node, level = self._node(state), self._model._contents.trie.columns[len(state)]
        if node == MISSING or state[-1] == EOS:
            return np.empty(0, np.int64), np.empty(0)
        span = level["starts"].integers(node, node + 2).tolist()
        counts = weights(self._model, len(state), *span)
        return level["words"].integers(*span)[counts > 0], counts[counts > 0] / counts.sum()

    def predecessors(self, state: State) -> Iterator[tuple[State, float]]:
        """By how often each stands before the state's first token."""
        bigrams = self._model._contents.trie.columns[1]
        nodes = np.flatnonzero(bigrams["words"].integers() == state[0])
        firsts = bigrams["starts"].integers().searchsorted(nodes, "right") - 1
        usual = weights(self._model, 1)[nodes]
        if not self._model._contents.trie.has_counts:
            usual *= weights(self._model, 0)[firsts]
        for first in firsts[top_indexes(usual, _PREDECESSORS_TRIED)].tolist():
            source = (first, *state[:-1])
            words, chances = self.followers(source)
            for chance in chances[words == state[-1]].tolist():
                yield source, chance
