"""`Classifier`: logistic regression on n-grams, scaled by naive Bayes (Wang and Manning)."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias, Unpack

import numpy as np

from nextgram import storage
from nextgram.analysis.features import Features
from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError, option, require, warn, whole_number
from nextgram.files import PathLike
from nextgram.index.arguments import ReadOptions, read_collection
from nextgram.index.catalog import Catalog
from nextgram.index.collection import Collection
from nextgram.index.counts import top_indexes
from nextgram.sources.documents import from_strings
from nextgram.text.rules import TextRules
from nextgram.trie.count import count_ids

Label: TypeAlias = str | int | float
KIND = "classifier"
MAX_LABELS = 200
MAX_N = 8
STRENGTH = 3.0  # Of the loss, against the penalty on large weights.
BAYES_SHARE = 0.5  # How far each weight is drawn toward naive Bayes, which helps on short texts.
_LABEL_COLUMNS = {"label", "sentiment", "class", "category", "target"}


class Classification(NamedTuple):
    label: Label
    probability: float


class Evidence(NamedTuple):
    label: Label
    ngram: str
    weight: float


class Classifier:
    """Gives texts one of the labels that it was trained on. From `train` or `load`."""

    def __init__(
        self, rules: TextRules, features: Features, labels: list[Label], weights: Array
    ) -> None:
        """`weights` has a row per feature and one for the bias, and a column per label."""
        self.rules, self.labels = rules, labels
        self._features, self._weights = features, weights

    @classmethod
    def train(
        cls,
        *sources: PathLike,
        label: str | None = None,
        labels: Iterable[Label] | None = None,
        n: int = 2,
        **options: Unpack[ReadOptions],
    ) -> "Classifier":
        """From tables whose column `label` has the labels, or from `text=` and `labels=`.

        n: the longest n-gram. The other options are those of `Index.build`, in lower case.
        """
        n = whole_number("n", n, 1, MAX_N)
        options.setdefault("lowercase", True)
        collection = read_collection(sources, options)
        given = labels_in(collection.catalog, label) if labels is None else _plain(labels)
        if len(given) != len(collection.catalog):
            raise InputError(
                f"there are {len(collection.catalog):,} texts but {len(given):,} labels"
            )
        known = sorted({one for one in given if one is not None}, key=str)
        if not 2 <= len(known) <= MAX_LABELS:
            raise InputError(f"there must be from 2 to {MAX_LABELS} labels, not {len(known):,}")
        numbers = {None: -1} | {one: number for number, one in enumerate(known)}
        classes = np.array([numbers[one] for one in given])
        if missing := given.count(None):
            warn(f"left out {missing:,} of {len(given):,} texts, which have no label")
        trie = count_ids(collection.ids, len(collection.vocabulary), n, options.get("threads"))
        features = Features.of_trie(collection.vocabulary, trie, 1)
        present = _presence(features, collection)[classes >= 0]
        return cls(collection.rules, features, known, _fit(present, classes[classes >= 0]))

    def classify(self, text: str) -> Classification:
        if not isinstance(text, str):
            raise InputTypeError(f"text must be a string, not {type(text).__name__}")
        return self.classify_many([text])[0]

    def classify_many(self, texts: Iterable[str]) -> list[Classification]:
        if isinstance(texts, str):
            raise InputTypeError("classify_many takes a list of texts; for one text, use classify")
        return self.classify_documents(Collection.read(from_strings(texts), self.rules))

    def classify_documents(self, collection: Collection) -> list[Classification]:
        """The collection must have been read by `rules`."""
        margins = _presence(self._features, collection) @ self._weights[:-1] + self._weights[-1]
        logs = -np.logaddexp(0, -margins.astype(np.float64))
        chances = np.exp(logs.max(axis=1) - np.logaddexp.reduce(logs, axis=1))
        best = map(self.labels.__getitem__, margins.argmax(axis=1).tolist())
        return list(map(Classification, best, chances.tolist()))

    def evidence(self, k: int = 10) -> list[Evidence]:
        """The `k` n-grams that speak most for each label."""
        names, k = self._features.names(), whole_number("k", k, 1)
        return [
            Evidence(label, names[column], float(weights[column]))
            for label, weights in zip(self.labels, self._weights[:-1].T, strict=True)
            for column in top_indexes(weights, k).tolist()
        ]

    def save(self, path: PathLike) -> None:
        names = "\0\0".join(self._features.names("\0")).encode()
        arrays = {"ngrams": np.frombuffer(names, np.uint8), "weights": self._weights}
        settings = {**self.rules.settings, "labels": self.labels}
        storage.save(path, KIND, settings, arrays | self.rules.arrays)

    @classmethod
    def load(cls, path: PathLike) -> "Classifier":
        settings, arrays = storage.load(path, KIND)
        with storage.checking(path):
            names = arrays["ngrams"].tobytes().decode().split("\0\0")
            ngrams, labels = [name.split("\0") for name in names], settings["labels"]
            storage.expect(max(map(len, ngrams)) <= MAX_N, "an n-gram is too long")
            storage.expect(labels and _plain(labels) == labels, "its labels are misshapen")
            weights = arrays["weights"]
            storage.expect(
                weights.shape == (len(ngrams) + 1, len(labels)), "its weights are misshapen"
            )
            rules = TextRules.from_file(settings, arrays)
            return cls(rules, Features.of_phrases(ngrams), labels, weights)


def labels_in(catalog: Catalog, column: str | None) -> list[Label | None]:
    """The labels in a column. It need not be named if it is the only one, or has a usual name."""
    if column is None:
        columns = list(catalog.columns)
        usual = [name for name in columns if name.lower() in _LABEL_COLUMNS] or columns
        if not usual:
            raise InputError("there are no labels: give a table with a column of them, or labels=")
        if len(usual) > 1:
            raise InputError(
                f"which column has the labels? Give {option('label')} one of: {', '.join(usual)}"
            )
        column = usual[0]
    return [value or None for value in catalog.column(column)]


def _plain(labels: Iterable[Any]) -> list[Label | None]:
    """As Python's own values; NaN, which marks a gap in a data frame, becomes None."""
    plain = [label.item() if isinstance(label, np.generic) else label for label in labels]
    for label in plain:
        if not isinstance(label, str | int | float | None):
            raise InputTypeError(f"a label must be a string or a number, not {label!r:.40}")
    return [label if label == label else None for label in plain]


def _presence(features: Features, collection: Collection) -> Any:
    ids = features.own_ids(collection.vocabulary, collection.ids)
    matrix = features.matrix(ids, collection.starts, np.float32)
    matrix.data[:] = 1
    return matrix


def _fit(present: Any, classes: Array) -> Array:
    """Each label against the rest. With two, the first is the second's mirror image."""
    if classes.max() == 1:
        second = _one_against_rest(present, classes == 1)
        columns: Sequence[Array] = [-second, second]
    else:
        columns = [_one_against_rest(present, classes == one) for one in range(classes.max() + 1)]
    return np.column_stack(columns).astype(np.float32)


def _one_against_rest(present: Any, chosen: Array) -> Array:
    inside, outside = (1 + rows.astype(np.float64) @ present for rows in (chosen, ~chosen))
    ratios = np.log(inside / inside.sum()) - np.log(outside / outside.sum())
    scaled = present.astype(np.float64)
    scaled.data = ratios[scaled.indices]
    own, bias = _logistic_regression(scaled, np.where(chosen, 1.0, -1.0))
    mixed = (1 - BAYES_SHARE) * own + BAYES_SHARE * np.abs(own).mean()
    return np.append(mixed * ratios, bias)


def _logistic_regression(rows: Any, signs: Array) -> tuple[Array, float]:
    """The weights and the bias that minimise `STRENGTH` times the loss plus half their squares."""
    optimize = require("scipy.optimize", "training a classifier", "scipy")

    def loss_and_slopes(weights: Array) -> tuple[float, Array]:
        margins = signs * (rows @ weights[:-1] + weights[-1])
        pulls = -STRENGTH * signs * np.exp(-np.logaddexp(0, margins))
        loss = STRENGTH * np.logaddexp(0, -margins).sum() + (weights**2).sum() / 2
        return loss, np.append(pulls @ rows, pulls.sum()) + weights

    best = optimize.minimize(
        loss_and_slopes, np.zeros(rows.shape[1] + 1), method="CG", jac=True, tol=1e-3
    ).x
    return best[:-1], best[-1]
