"""`Classifier`: a weight for each n-gram and label.

From many labelled texts it learns by logistic regression, scaled by naive Bayes (NBSVM: Wang and
Manning). From a corpus for each label, which may be one long text, it learns by naive Bayes alone.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath
from typing import Any, Literal, NamedTuple, TypeAlias, Unpack, cast, get_args

import numpy as np

from nextgram import storage
from nextgram.analysis.features import Features
from nextgram.arguments import with_keywords
from nextgram.arrays import Array
from nextgram.errors import (
    InputError,
    InputTypeError,
    items_of,
    one_of,
    option,
    require,
    warn,
    whole_number,
)
from nextgram.files import PathLike
from nextgram.index.catalog import Catalog
from nextgram.index.collection import Collection
from nextgram.index.counts import top_indexes
from nextgram.index.options import CorpusOptions, read_collection
from nextgram.results import Rows
from nextgram.sources.documents import from_strings
from nextgram.text.rules import TextRules
from nextgram.trie.count import count_ids

Label: TypeAlias = str | int | float
Method: TypeAlias = Literal["nbsvm", "bayes"]
KIND = "classifier"
MAX_LABELS = 200
MAX_N = 8
STRENGTH = 3.0  # Of the loss, against the penalty on large weights.
BAYES_SHARE = 0.5  # How far each weight is drawn toward naive Bayes, which helps on short texts.
POOLED_SHARE = 0.1  # In naive Bayes, the part of each label's chances that is the mean of all.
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
        self,
        rules: TextRules,
        features: Features,
        labels: list[Label],
        weights: Array,
        method: Method,
    ) -> None:
        """`weights` has a row per feature and one for the bias, and a column per label."""
        self.rules, self.labels, self.method = rules, labels, method
        self._features, self._weights = features, weights

    @classmethod
    @with_keywords(read_collection)
    def train(  # type: ignore[misc]
        cls,
        *sources: PathLike,
        label: str | None = None,
        labels: Iterable[Label] | None = None,
        n: int | None = None,
        lowercase: bool = True,
        method: Method | None = None,
        **options: Unpack[CorpusOptions],
    ) -> "Classifier":
        """From a table with a column of labels, a folder for each label, or `text=` and `labels=`.

        n: the longest n-gram: 2 words, or 4 characters with `tokenizer="chars"`.
        method: by default "bayes" for folders, and otherwise "nbsvm".
        The other options are those of `Index.build`.
        """
        usual = 4 if options.get("tokenizer") == "chars" else 2
        n = whole_number("n", usual if n is None else n, 1, MAX_N)
        collection = read_collection(
            sources, **cast("CorpusOptions", {**options, "lowercase": lowercase})
        )
        catalog = collection.catalog
        by_folder = labels is None and label is None and _has_folders(catalog)
        method = method or ("bayes" if by_folder else "nbsvm")
        one_of("method", method, get_args(Method))
        if labels is not None and label is not None:
            raise InputError("label= names a column of labels, so it cannot go with labels=")
        given = labels_in(catalog, label) if labels is None else _plain(items_of("labels", labels))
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
            first = catalog.name(given.index(None))
            warn(f"left out {missing:,} of {len(given):,} texts, with no label, such as {first}")
        trie = count_ids(collection.ids, len(collection.vocabulary), n, options.get("threads"))
        features = Features.of_trie(collection.vocabulary, trie, 1)
        rows = _matrix(features, collection, method)[classes >= 0]
        fit = _nbsvm if method == "nbsvm" else _naive_bayes
        return cls(collection.rules, features, known, fit(rows, classes[classes >= 0]), method)

    def classify(self, text: str) -> Classification:
        if not isinstance(text, str):
            raise InputTypeError(f"text must be a string, not {type(text).__name__}")
        return self.classify_many([text])[0]

    def classify_many(self, texts: Iterable[str]) -> Rows[Classification]:
        if isinstance(texts, str):
            raise InputTypeError("classify_many takes a list of texts; for one text, use classify")
        return self.classify_documents(Collection.read(from_strings(texts), self.rules))

    def classify_documents(self, collection: Collection) -> Rows[Classification]:
        """The collection must have been read by `rules`."""
        rows = _matrix(self._features, collection, self.method)
        margins = (rows @ self._weights[:-1] + self._weights[-1]).astype(np.float64)
        if blind := np.flatnonzero(np.diff(rows.indptr) == 0).tolist():
            warn(
                f"{len(blind):,} of {len(margins):,} texts have no n-gram that the classifier "
                f"knows, so their labels are guesses; one is {collection.catalog.name(blind[0])}"
            )
        logs = -np.logaddexp(0, -margins) if self.method == "nbsvm" else margins
        chances = np.exp(logs.max(axis=1) - np.logaddexp.reduce(logs, axis=1))
        best = map(self.labels.__getitem__, margins.argmax(axis=1).tolist())
        return Rows(map(Classification, best, chances.tolist()))

    def evidence(self, k: int = 10) -> Rows[Evidence]:
        """The `k` n-grams that speak most for each label."""
        names, k = (
            self._features.names("" if self.rules.tokenizer.name == "chars" else " "),
            whole_number("k", k, 1),
        )
        return Rows(
            Evidence(label, names[column], float(weights[column]))
            for label, weights in zip(self.labels, self._weights[:-1].T, strict=True)
            for column in top_indexes(weights, k).tolist()
        )

    def save(self, path: PathLike) -> None:
        names = "\0\0".join(self._features.names("\0")).encode()
        arrays = {"ngrams": np.frombuffer(names, np.uint8), "weights": self._weights}
        settings = {**self.rules.settings, "labels": self.labels, "method": self.method}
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
            method = settings.get("method", "nbsvm")
            storage.expect(method in get_args(Method), "its method is unknown")
            return cls(rules, Features.of_phrases(ngrams), labels, weights, method)

    def __repr__(self) -> str:
        return f"<Classifier of {len(self.labels)} labels by {self._features.size:,} n-grams>"


def labels_in(catalog: Catalog, column: str | None) -> list[Label | None]:
    """The labels in a column, or else each document's folder.

    The column need not be named if it is the only one, or has a usual name.
    """
    if column is None and _has_folders(catalog):
        return _folders(catalog)
    if column is None:
        columns = list(catalog.columns)
        usual = [name for name in columns if name.lower() in _LABEL_COLUMNS] or columns
        if not usual:
            raise InputError(
                "there are no labels: give a column of them, a folder for each, or labels="
            )
        if len(usual) > 1:
            raise InputError(
                f"which column has the labels? Give {option('label')} one of: {', '.join(usual)}"
            )
        column = usual[0]
    return [value or None for value in catalog.column(column)]


def _has_folders(catalog: Catalog) -> bool:
    """Whether the labels are the names of folders or files, and no column's."""
    if len(catalog.sources) < 2 or _LABEL_COLUMNS & set(map(str.lower, catalog.columns)):
        return False
    return not catalog.columns or len({os.path.dirname(one.name) for one in catalog.sources}) > 1


def _folders(catalog: Catalog) -> list[Label | None]:
    """The first part in which the paths differ: a folder, or where there is none, the file."""
    paths = [Path(os.path.abspath(source.name)).parts for source in catalog.sources]
    depth = next((at for at, own in enumerate(zip(*paths, strict=False)) if len(set(own)) > 1), 0)
    in_folders = any(len(parts) > depth + 1 for parts in paths)
    labels: list[Label | None] = []
    for parts, source in zip(paths, catalog.sources, strict=True):
        if len(parts) > depth + 1:
            labels += [parts[depth]] * source.documents
        else:  # Beside folders, a file is a README or the like.
            stem = PurePath(parts[-1].removesuffix(".gz")).stem
            labels += [None if in_folders else stem] * source.documents
    return labels


def _plain(labels: Iterable[Any]) -> list[Label | None]:
    """As Python's own values; NaN, which marks a gap in a data frame, becomes None."""
    plain = [label.item() if isinstance(label, np.generic) else label for label in labels]
    for label in plain:
        if not isinstance(label, str | int | float | None):
            raise InputTypeError(f"a label must be a string or a number, not {label!r:.40}")
    return [label if label == label else None for label in plain]


def _matrix(features: Features, collection: Collection, method: Method) -> Any:
    """For each document: the count of each n-gram, or for NBSVM only whether it is there."""
    ids = features.own_ids(collection.vocabulary, collection.ids)
    matrix = features.matrix(ids, collection.starts, np.float32)
    if method == "nbsvm":
        matrix.data[:] = 1
    return matrix


def _naive_bayes(counts: Any, classes: Array) -> Array:
    """Each n-gram's log chance under a label, over its mean chance under all.

    The mean smooths the chances, so that a label gains nothing by having more text.
    """
    own = np.column_stack(
        [(classes == one).astype(np.float32) @ counts for one in range(classes.max() + 1)]
    )
    own /= np.maximum(own.sum(axis=0, dtype=np.float64), 1)
    mean = own.mean(axis=1, keepdims=True)
    ratios = np.divide(own, mean, out=np.ones_like(own), where=mean > 0)
    weights: Array = np.log(
        np.vstack([(1 - POOLED_SHARE) * ratios + POOLED_SHARE, np.ones_like(own[:1])])
    )
    return weights


def _nbsvm(present: Any, classes: Array) -> Array:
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
