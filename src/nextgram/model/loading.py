"""Opening a saved model."""

from nextgram import storage
from nextgram.files import PathLike
from nextgram.model.model import Model


def load(path: PathLike) -> Model:
    """Open a model file. It is checked and mapped, not read into memory."""
    return Model.open(path)


def is_model(path: str) -> bool:
    """Whether a command should load this file rather than train on it."""
    return path.lower().endswith(".ngram") or storage.kind_of(path) is not None
