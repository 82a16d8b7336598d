"""Text → Corpus → counts → table: the whole of training, in order."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from nextgram.backoff.contents import Contents, Origin, sparse_habits
from nextgram.errors import InputError, option
from nextgram.estimate.discounts import Smoothing
from nextgram.estimate.interpolate import estimate
from nextgram.files import PathLike, check_output, check_space
from nextgram.formats.save import kind_for, names_arpa, save_contents
from nextgram.generation.novelty import Spellings, remember
from nextgram.model.info import ModelInfo
from nextgram.model.model import Model
from nextgram.model.recipe import Recipe, TrainOptions, thresholds
from nextgram.runtime.threads import thread_count
from nextgram.runtime.workspace import Workspace, workspace
from nextgram.sources import Sources
from nextgram.storage import Streamed
from nextgram.text.corpus import (
    Corpus,
    VocabularyLimits,
    build_corpus,
    sequence_shards,
    text_shards,
)
from nextgram.trie.chunked import ChunkedLevel
from nextgram.trie.count import count_ngrams
from nextgram.trie.packed import PackedTrie


def check_counts(model: Model, name: str, consequence: str) -> None:
    """Refuse a model that lacks the count of any n-gram of its text."""
    if not model._contents.trie.has_counts:
        raise InputError(f"{name} has no counts (it is ARPA, compact or mixed), so {consequence}")
    if model._contents.origin.pruned:
        raise InputError(f"{name} is pruned, so {consequence}")


def raw_counts(model: Model) -> list[ChunkedLevel]:
    return model._contents.trie.unpacked(["counts"]).chunked()


def resmooth(
    levels: list[ChunkedLevel],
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


_SMOOTHED_BYTES = 8  # What smoothing adds for each n-gram, at least.
_SAVED_BYTES = 4  # What each takes in any file, at least.


@dataclass(frozen=True)
class Trained:
    info: ModelInfo
    skipped: list[str]
    """What the sources had that was left out, and why."""


def train(*sources: PathLike, **options: Unpack[TrainOptions]) -> Model:
    """Train a model on files, folders, globs or URLs; on `text=`; or on `sequences=` of tokens.

    order: the longest n-gram, from 1 to 32; 3 by default.
    tokenizer: "words", "whitespace", "chars", "phonemes" or "hf:NAME".
    split: "auto", "sentences", "lines" or "none".
    smoothing: "kneser-ney", "witten-bell", "add-k" (with `k`), "stupid-backoff" or "mle".
    boundaries: False counts no start and end markers.
    prune: a count per order, such as [0, 0, 1]; n-grams seen no more often are dropped.
    lowercase, min_count, max_vocabulary, vocabulary: which tokens are told apart.
    encoding, column, keep_licence: how files are read.
    threads, memory, temp_dir, scheduler, progress: how the work is done; the result is the same.
    """
    with _training(sources, options) as (contents, work, _):
        return _within_budget(contents, work)


def train_to_file(output: PathLike, *sources: PathLike, **options: Unpack[TrainOptions]) -> Trained:
    """`train(...).save(output)`, without ever holding the whole model in memory."""
    with _training(sources, options, output) as (contents, work, skipped):
        work.report("Saving", 0, None)
        if names_arpa(output):
            contents = _within_budget(contents, work)._contents
        save_contents(contents, output, options.get("threads"))
        return Trained(ModelInfo.of(contents), skipped)


def _within_budget(contents: Contents, work: Workspace) -> Model:
    """The model in memory if it fits; otherwise in a mapped file, which goes when it does."""
    if contents.trie.nbytes <= work.block_bytes:
        return Model(contents)
    work.store.make_folder()
    path = os.path.join(work.store.folder, "model")
    contents.save(path)
    return Model.open(path, verify=False)


@contextmanager
def _training(
    paths: Sequence[PathLike], options: TrainOptions, output: PathLike | None = None
) -> Iterator[tuple[Contents, Workspace, list[str]]]:
    """The contents are read from the workspace, so they can be used once, inside the block."""
    recipe = Recipe.of(options)
    get: Callable[..., Any] = options.get
    sources, sequences = None, get("sequences")
    if sequences is None:
        sources = Sources(
            paths, get("text"), get("encoding"), get("column"), get("keep_licence", False)
        )
    elif paths or get("text") is not None:
        raise InputError("sequences= holds ready tokens, so it cannot go with files or text=")
    if output is not None:
        check_output(output, kind_for(output), sources.files if sources else ())
    temp_dir, scheduler = get("temp_dir"), get("scheduler")
    if temp_dir is None and scheduler is not None and output is not None:
        temp_dir = os.path.dirname(os.path.abspath(output))
    with workspace(
        get("threads"), get("memory"), get("progress", False), temp_dir, scheduler
    ) as work:
        if sources is None:
            shards = sequence_shards(sequences or (), recipe.rules.tokenizer.lowercase, work.store)
        else:
            shards = text_shards(sources, recipe.rules, work)
        corpus = build_corpus(shards, work, recipe.limits, sources.size if sources else None)
        yield from_corpus(corpus, recipe, work, output), work, sources.skipped if sources else []


def from_corpus(
    corpus: Corpus, recipe: Recipe, work: Workspace, output: PathLike | None = None
) -> Contents:
    """This uses up the corpus's ids. If the model is bound for `output`, there must be room."""
    vocabulary = corpus.vocabulary
    spellings = Spellings.of(vocabulary, recipe.rules.tokenizer.traits(vocabulary))
    cells = remember(corpus.ids, spellings, work)
    filters = (Streamed(cells.dtype, (len(cells),), cells.pieces()),)
    origin = Origin(
        documents=corpus.documents,
        sentences=corpus.sentences,
        tokens=corpus.tokens,
        vocabulary_limit=recipe.limits.kind,
    )
    levels = count_ngrams(corpus.ids, len(vocabulary), recipe.order, recipe.boundaries, work)
    corpus.ids.discard()
    ngrams = sum(map(len, levels))
    work.check_disk(_SMOOTHED_BYTES * ngrams)
    if output and not recipe.prune and (os.path.isfile(output) or not os.path.exists(output)):
        folder = os.path.dirname(os.path.realpath(output))
        check_space(
            folder, _SAVED_BYTES * ngrams, f"choose another output, or use {option('prune')}"
        )
    habits = sparse_habits(corpus.quote_habits)
    text = Contents(recipe.rules, vocabulary, PackedTrie({}, {}), origin, filters, habits)
    return from_counts(levels, text, recipe, work)


def from_counts(
    levels: list[ChunkedLevel], text: Contents, recipe: Recipe, work: Workspace
) -> Contents:
    """Smooth and prune raw counts into the table of `text`, which says what was counted."""
    smoothed = estimate(levels, recipe.smoothing, recipe.boundaries, work, recipe.prune)
    origin = replace(
        text.origin,
        smoothing=recipe.smoothing.method,
        k=float(recipe.smoothing.k),
        boundaries=recipe.boundaries,
        discounts=[list(three) for three in smoothed.discounts],
        fallback_orders=smoothed.fallback_orders,
        pruned=bool(recipe.prune),
    )
    vocabulary, habits, size = text.vocabulary, text.quote_habits, len(smoothed.levels[0])
    if size < len(vocabulary):
        vocabulary = vocabulary.select(np.arange(size))
        habits = None if habits is None else habits[habits[:, 0] < size]
    trie = PackedTrie.of_chunked(
        smoothed.levels, min(work.workers, thread_count(None)), work.store.put
    )
    return Contents(text.rules, vocabulary, trie, origin, text.fingerprints, habits)
