"""Counts add up, so smoothing their sum gives what training on all the text would have."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nextgram.arguments import with_keywords
from nextgram.arrays import index_type
from nextgram.errors import InputError, option, warn
from nextgram.files import PathLike
from nextgram.model.load import as_model
from nextgram.model.model import Model
from nextgram.model.train import check_counts, resmooth, train
from nextgram.text.vocabulary import MARKERS
from nextgram.transform.union import as_models, joint_filters, joint_spacing, joint_vocabulary
from nextgram.trie.trie import unite

_OR_MIX = f"mix the models by {option('weights')} instead"


def merge(models: Iterable[Model | PathLike], *, threads: int | None = None) -> Model:
    """The model that training on all their texts at once would give.

    They must have their counts, be unpruned and have been trained with the same options.
    """
    parts = as_models(models)
    for number, model in enumerate(parts, 1):
        _check_whole(model, f"model {number}")
        ours, theirs = (
            _options(one) | {"abbreviations": list(one.rules.splitter.abbreviations)}
            for one in (parts[0], model)
        )
        for name in (name for name in ours if ours[name] != theirs[name]):
            values = (
                ""
                if name in ("vocabulary", "abbreviations")
                else f" ({ours[name]} and {theirs[name]})"
            )
            raise InputError(
                f"models 1 and {number} differ in {name}{values}, so their counts do not add up; "
                f"train them alike, or {_OR_MIX}"
            )
    if len({model.rules.splitter.version for model in parts}) > 1:
        warn("some of the models split sentences as nextgram 0.1 did; the sum splits as the first")
    return _sum(parts, threads)


_SETTLED = (
    *("order", "tokenizer", "split", "lowercase", "smoothing", "k", "boundaries"),
    *("abbreviations", "prune", "min_count", "max_vocabulary", "vocabulary"),
)


@with_keywords(train, without=dict.fromkeys(_SETTLED, "was settled when the model was trained"))
def update(model: Model | PathLike, *sources: PathLike, **options: Any) -> Model:
    """A new model that has also learned these files, `text=` or `sequences=`.

    The options are those of `train` that say what to read and how to work; the model has the rest.
    """
    model = as_model(model)
    _check_whole(model, "the model")
    own = _options(model)
    if (options.get("sequences") is not None) and own["tokenizer"] != "sequences":
        raise InputError(f"the model reads text as {own['tokenizer']}, so it takes no sequences=")
    # Only the counts are needed, and this method has no estimates that could fail and warn.
    own["smoothing"] = "mle"
    addition = train(*sources, **options, **own)
    return _sum([model, addition], options.get("threads"))


def _options(model: Model) -> dict[str, Any]:
    """The options of `train` that give a model like this one."""
    origin = model._contents.origin
    listed = origin.vocabulary_limit == "list"
    return {
        **model.rules.settings,
        "abbreviations": model.rules.splitter,
        "order": model.order,
        "smoothing": origin.smoothing,
        "k": origin.k,
        "boundaries": origin.boundaries,
        "vocabulary": set(model.vocabulary) - set(MARKERS) if listed else None,
    }


def _check_whole(model: Model, name: str) -> None:
    check_counts(model, name, f"its counts cannot be added to; {_OR_MIX}")
    if model._contents.origin.vocabulary_limit == "frequency":
        raise InputError(
            f"{name} has counted its rare words as <unk>, so its counts cannot be added to; "
            f"train it with a fixed vocabulary, or {_OR_MIX}"
        )


def _sum(models: Sequence[Model], threads: int | None) -> Model:
    first, origins = models[0]._contents, [model._contents.origin for model in models]
    if len({model.rules.tokenizer.definition() for model in models}) > 1:
        raise InputError(f"the models have different versions of {first.rules.tokenizer.name}")
    frequencies = [model._contents.trie.columns[0]["counts"].integers() for model in models]
    vocabulary, new_ids = joint_vocabulary(models, frequencies)
    tries = [model._contents.trie.unpacked(["counts"]) for model in models]
    united, places = unite(tries, new_ids, len(vocabulary))
    dtype = index_type(sum(int(counts.sum()) for counts in frequencies))
    sums = [np.zeros(size, dtype) for size in united.sizes]
    while tries:
        for total, counts, nodes in zip(sums, tries.pop().counts, places.pop(), strict=True):
            total[nodes] += counts
    documents = sum((Counter(origin.documents) for origin in origins), Counter[str]())
    origin = replace(
        first.origin,
        documents=dict(sorted(documents.items())),
        sentences=sum(origin.sentences for origin in origins),
        tokens=sum(origin.tokens for origin in origins),
    )
    text = replace(
        first,
        vocabulary=vocabulary,
        origin=origin,
        fingerprints=joint_filters(models),
        spacing=joint_spacing(models),
    )
    return resmooth(replace(united, counts=sums).chunked(), text, threads=threads)
