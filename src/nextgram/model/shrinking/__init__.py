"""Smaller models: with fewer n-grams, or with fewer bits for each."""

from nextgram.model.shrinking.compacting import compact
from nextgram.model.shrinking.pruning import prune

__all__ = ["compact", "prune"]
