"""A model as a Markov chain: its transition matrix, and a drawing of the states around a word."""

from nextgram.analysis.graph.matrix import transition_matrix
from nextgram.analysis.graph.states import chain_graph

__all__ = ["chain_graph", "transition_matrix"]
