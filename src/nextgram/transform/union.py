"""What adding and mixing share: the models, and one vocabulary for them all."""

from collections.abc import Iterable, Sequence

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, items_of
from nextgram.files import PathLike
from nextgram.model.load import as_model
from nextgram.model.model import Model
from nextgram.text.spacing import summed
from nextgram.text.vocabulary import MARKERS, Interner, Vocabulary


def as_models(models: Iterable[Model | PathLike]) -> list[Model]:
    wanted = "a list of models or of their files, such as [first, second]"
    loaded = [as_model(model) for model in items_of("models", models, wanted)]
    if not loaded:
        raise InputError("there are no models to put together")
    return loaded


def joint_vocabulary(
    models: Sequence[Model], frequencies: Sequence[Array]
) -> tuple[Vocabulary, list[Array]]:
    """All their tokens, from the most frequent down, and the new id of each model's tokens."""
    interner = Interner.with_markers()
    ids = [interner.add(model.vocabulary) for model in models]
    totals = np.bincount(np.concatenate(ids), np.concatenate(frequencies))
    totals[: len(MARKERS)] = np.inf
    ranked = np.argsort(-totals, kind="stable")
    new_ids = np.argsort(ranked).astype(np.int32)
    return interner.vocabulary().select(ranked), [new_ids[own] for own in ids]


def joint_spacing(models: Sequence[Model]) -> Array | None:
    tables = [table for model in models if (table := model._contents.spacing) is not None]
    return summed(tables) if tables else None


def joint_filters(models: Sequence[Model]) -> tuple[Array, ...]:
    """Copies, so that the result keeps none of the models' files open."""
    return tuple(cells.copy() for model in models for cells in model._contents.filters())
