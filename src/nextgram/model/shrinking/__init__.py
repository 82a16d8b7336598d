"""Smaller models: with fewer n-grams, or with fewer bits for each."""

from nextgram.model.shrinking.pruning import prune
from nextgram.model.shrinking.quantising import compact

__all__ = ["compact", "prune"]
