"""Several models → one: exactly, by adding up their counts, or as a weighted mixture."""

from nextgram.model.merging.adding import merge, update
from nextgram.model.merging.mixing import fit_weights, mix

__all__ = ["fit_weights", "merge", "mix", "update"]
