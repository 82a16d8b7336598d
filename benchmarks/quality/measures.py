"""What the measures of the writing tools share."""

import re

import nextgram
from nextgram.model.load import is_model

WORD = re.compile(r"[a-z]+(?:'[a-z]+)*", re.IGNORECASE | re.ASCII)


def model_at(path: str, order: int = 4) -> nextgram.Model:
    """A saved model, or one trained now on the text at `path`."""
    return nextgram.load(path) if is_model(path) else nextgram.train(path, order=order)
