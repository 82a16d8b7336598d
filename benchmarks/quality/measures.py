"""What the measures of the writing tools share."""

import re
from collections.abc import Callable
from typing import Any

import nextgram
from nextgram.model.load import is_model

WORD = re.compile(r"[a-z]+(?:'[a-z]+)*", re.IGNORECASE | re.ASCII)


def model_at(path: str, order: int = 4) -> nextgram.Model:
    """A saved model, or one trained now on the text at `path`."""
    return nextgram.load(path) if is_model(path) else nextgram.train(path, order=order)


def search(settings: Any, measure: Callable[[Any], float], least_gain: float = 1e-3) -> None:
    """Halve or double each field of a named tuple for as long as that raises the measure."""
    best = measure(settings)
    print(f"{best:.4f} {settings}")
    for name in settings._fields:
        for factor in (2, 0.5):
            start = settings
            while True:
                tried = settings._replace(**{name: getattr(settings, name) * factor})
                if not (score := measure(tried)) > best + least_gain:
                    break
                best, settings = score, tried
            if settings != start:
                break
    print(f"{best:.4f} {settings}")
