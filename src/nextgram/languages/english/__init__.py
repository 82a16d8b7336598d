"""What counts cannot tell about English. It applies only to a model whose text is English."""

MARK_WORDS = frozenset(["the", "and", "of", "to", "a", "is", "in", "it"])
"""A model is English if five of these are among its most frequent tokens."""
