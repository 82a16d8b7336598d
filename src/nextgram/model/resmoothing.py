"""A new model from the raw counts that a model keeps, without its text."""

from collections.abc import Sequence

from nextgram.counting.trie import Level
from nextgram.errors import InputError
from nextgram.model.contents import Contents
from nextgram.model.model import Model
from nextgram.model.recipe import Recipe, thresholds
from nextgram.model.smoothing.methods import Smoothing
from nextgram.model.training import from_counts
from nextgram.text.corpus import VocabularyLimits
from nextgram.work.workspace import workspace


def check_counts(model: Model, name: str, consequence: str) -> None:
    """Refuse a model that lacks the count of any n-gram of its text."""
    if not model.table.has_counts:
        raise InputError(f"{name} has no counts (it is ARPA, compact or mixed), so {consequence}")
    if model.contents.origin.pruned:
        raise InputError(f"{name} is pruned, so {consequence}")


def raw_counts(model: Model) -> list[Level]:
    shapes, columns = model.table.shapes(), model.table.columns
    unigrams = columns[0]["counts"].narrow_integers()  # No n-gram has a higher count.
    counts = (level["counts"].narrow_integers().astype(unigrams.dtype) for level in columns)
    return [Level.of(*shape, own) for shape, own in zip(shapes, counts, strict=True)]


def resmooth(
    levels: list[Level],
    text: Contents,
    *,
    method: str | None = None,
    prune: Sequence[int] | None = None,
    threads: int | None = None,
) -> Model:
    """`levels` are the counts of the text that `text` describes. Its method is the default."""
    origin, order = text.origin, len(levels)
    smoothing = Smoothing(method or origin.smoothing or Smoothing.method, origin.k)
    cutoffs = thresholds(prune, order)
    recipe = Recipe(text.rules, order, smoothing, origin.boundaries, cutoffs, VocabularyLimits())
    with workspace(threads) as work:
        return Model(from_counts(levels, text, recipe, work))
