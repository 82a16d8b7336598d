"""Text → Corpus → counts → table: the whole of training, in order."""

import inspect
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from nextgram.arguments import with_keywords
from nextgram.backoff.contents import KIND, Contents, Origin
from nextgram.compression import split_name
from nextgram.errors import InputError, flag, option, warn
from nextgram.estimate.discounts import Method, Smoothing
from nextgram.estimate.interpolate import estimate
from nextgram.files import PathLike, check_output, check_space
from nextgram.formats.counts import looks_like_counts, read_counts
from nextgram.formats.save import kind_for, save_contents
from nextgram.generation.novelty import Spellings, remember
from nextgram.model.info import ModelInfo
from nextgram.model.model import Model
from nextgram.model.recipe import Options, Recipe, thresholds
from nextgram.runtime.progress import Report
from nextgram.runtime.threads import thread_count
from nextgram.runtime.workspace import Workspace, workspace
from nextgram.sources import ReadAs, Reading, Sources, Where
from nextgram.sources.documents import Documents
from nextgram.storage import Streamed
from nextgram.text import spacing
from nextgram.text.corpus import (
    Corpus,
    VocabularyLimits,
    build_corpus,
    sequence_shards,
    text_shards,
)
from nextgram.text.vocabulary import BOS, EOS
from nextgram.trie.chunked import MAX_ORDER, ChunkedLevel
from nextgram.trie.count import count_ngrams
from nextgram.trie.packed import PackedTrie


def check_counts(model: Model, name: str, consequence: str) -> None:
    """Refuse a model that lacks the count of any n-gram of its text."""
    if not model._contents.trie.has_counts:
        raise InputError(f"{name} has no counts (it is ARPA, compact or mixed), so {consequence}")
    if model._contents.origin.pruned:
        raise InputError(f"{name} is pruned, so {consequence}")


def raw_counts(model: Model, order: int | None = None) -> list[ChunkedLevel]:
    return model._contents.trie.unpacked(["counts"], order).chunked()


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


@with_keywords()
def train(
    *sources: PathLike,
    text: str | Iterable[str] | None = None,
    sequences: Iterable[Iterable[object]] | None = None,
    documents: Iterable[Documents] | None = None,
    counts: bool | None = None,
    order: int | None = None,
    tokenizer: Literal["words", "whitespace", "chars", "phonemes"] | str = "words",
    split: Literal["auto", "sentences", "lines", "none"] = "auto",
    abbreviations: Collection[str] | PathLike | None = None,
    lowercase: bool = False,
    smoothing: Method = "kneser-ney",
    k: float = 1.0,
    boundaries: bool = True,
    prune: Sequence[int] | None = None,
    min_count: int = 1,
    max_vocabulary: int | None = None,
    vocabulary: Collection[str] | PathLike | None = None,
    encoding: str | None = None,
    column: str | None = None,
    keep_licence: bool = False,
    where: Where | None = None,
    header: bool | None = None,
    read_as: ReadAs | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    temp_dir: PathLike | None = None,
    scheduler: object = None,
    progress: bool | Report = False,
) -> Model:
    """Train a model on files, folders, globs or URLs; on `text`; or on `sequences` of tokens.

    documents: in place of those, what a `Sources` has read.
    counts: whether the files hold `n-gram<TAB>count` lines; by default, their contents tell.
    order: the longest n-gram, from 1 to 32; by default 4 for words, 3 for other tokens,
        and for counts, their longest.
    tokenizer: also "hf:NAME" or "sp:FILE".
    abbreviations: your own, whose dots should not end a sentence; or a file of them.
    k: the k of "add-k".
    boundaries: False counts no start and end markers.
    prune: a count per order, such as [0, 0, 1]; n-grams seen no more often are dropped.
    min_count, max_vocabulary, vocabulary: which tokens keep their own id, and are not `<unk>`.
    encoding, column, keep_licence, where, header, read_as: how files are read.
    threads, memory, temp_dir, scheduler, progress: how the work is done; the result is the same.
    """
    with _training(sources, locals()) as (contents, work, _):
        return _within_budget(contents, work)


READING = tuple(Reading.__annotations__)
_DEFAULTS = {name: one.default for name, one in inspect.signature(train).parameters.items()}


@with_keywords(train)
def train_to_file(output: PathLike, *sources: PathLike, **options: Any) -> Trained:
    """`train(...).save(output)`, without ever holding the whole model in memory."""
    with _training(sources, _DEFAULTS | options, output) as (contents, work, skipped):
        work.report("Saving", 0, None)
        if kind_for(output) != KIND:
            contents = _within_budget(contents, work)._contents
        save_contents(contents, output, options.get("threads"), memory=options.get("memory"))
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
    paths: Sequence[PathLike], options: Options, output: PathLike | None = None
) -> Iterator[tuple[Contents, Workspace, list[str]]]:
    """The contents are read from the workspace, so they can be used once, inside the block."""
    sources, sequences = None, options["sequences"]
    documents = options["documents"]
    if documents is not None:
        if paths or any(options[name] is not None for name in ("text", "sequences", "counts")):
            raise InputError("documents= has been read already, so it cannot go with other text")
    elif sequences is None:
        sources = Sources(paths, options["text"], **{name: options[name] for name in READING})
    elif paths or options["text"] is not None or options["counts"]:
        raise InputError("sequences= holds ready tokens, so it cannot go with files or text=")
    has_counts = sources is not None and _holds_counts(sources, options)
    longest = has_counts and options["order"] is None
    recipe = Recipe.of({**options, "order": MAX_ORDER} if longest else options)
    if output is not None:
        check_output(output, kind_for(output), sources.files if sources else ())
    temp_dir, scheduler = options["temp_dir"], options["scheduler"]
    if temp_dir is None and scheduler is not None and output is not None:
        temp_dir = os.path.dirname(os.path.abspath(output))
    how = options["threads"], options["memory"], options["progress"], temp_dir, scheduler
    with workspace(*how) as work:
        if sources and has_counts:
            sources.read_as, sources.keep_licence = "text", True
            yield _from_count_files(sources, recipe, options["order"], work), work, sources.skipped
            return
        if sequences is not None:
            shards = sequence_shards(sequences, recipe.rules.tokenizer.lowercase, work.store)
        else:
            shards = text_shards(sources or documents, recipe.rules, work)
        corpus = build_corpus(shards, work, recipe.limits, sources.size if sources else None)
        yield from_corpus(corpus, recipe, work, output), work, sources.skipped if sources else []


def _holds_counts(sources: Sources, options: Options) -> bool:
    if options["counts"] is not None:
        return flag("counts", options["counts"])
    as_table = any(options[name] is not None for name in ("column", "where", "header", "read_as"))
    if as_table or sources.text is not None or options["tokenizer"] not in ("words", "whitespace"):
        return False
    others = [path for path in sources.files if not split_name(path)[0].endswith(".counts")]
    found = all(map(looks_like_counts, others))
    if not found and len(others) < len(sources.files):
        raise InputError("count files and text cannot be read together; train on each, and merge")
    if found and others:
        warn(
            f"{others[0]} is read as n-grams with their counts; "
            f"if it is text, use {option('counts', 'False')}"
        )
    return found


def _from_count_files(
    sources: Sources, recipe: Recipe, order: int | None, work: Workspace
) -> Contents:
    vocabulary, trie, marked = read_counts(sources, recipe.rules, recipe.limits, recipe.boundaries)
    if (order or 0) > trie.order:
        raise InputError(
            f"the counts go up to order {trie.order}, so {option('order')} cannot be {order}"
        )
    order = order or trie.order
    origin = Origin(
        sentences=int(trie.counts[0][EOS]),
        tokens=int(trie.counts[0].sum() - trie.counts[0][[BOS, EOS]].sum()),
        vocabulary_limit=recipe.limits.kind,
    )
    text = Contents(recipe.rules, vocabulary, PackedTrie({}, {}), origin)
    recipe = replace(recipe, order=order, boundaries=marked, prune=recipe.prune[:order])
    return from_counts(trie.chunked()[:order], text, recipe, work)


def from_corpus(
    corpus: Corpus, recipe: Recipe, work: Workspace, output: PathLike | None = None
) -> Contents:
    """This uses up the corpus's ids. If the model is bound for `output`, there must be room."""
    vocabulary = corpus.vocabulary
    spellings = Spellings.of(vocabulary, recipe.rules.tokenizer.traits(vocabulary))
    cells = remember(corpus.ids, spellings, work)
    table = spacing.learn(corpus.spacing, vocabulary, corpus.ids, work)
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
    text = Contents(recipe.rules, vocabulary, PackedTrie({}, {}), origin, filters, table)
    return from_counts(levels, text, recipe, work, whole_sentences=recipe.boundaries)


def from_counts(
    levels: list[ChunkedLevel],
    text: Contents,
    recipe: Recipe,
    work: Workspace,
    whole_sentences: bool = False,
) -> Contents:
    """Smooth and prune raw counts into the trie of `text`, which says what was counted."""
    smoothed = estimate(
        levels, recipe.smoothing, recipe.boundaries, work, recipe.prune, whole_sentences
    )
    origin = replace(
        text.origin,
        smoothing=recipe.smoothing.method,
        k=float(recipe.smoothing.k),
        boundaries=recipe.boundaries,
        discounts=[list(three) for three in smoothed.discounts],
        fallback_orders=smoothed.fallback_orders,
        pruned=bool(recipe.prune),
    )
    if len(smoothed.levels[0]) < len(text.vocabulary):
        text = text.with_tokens(np.arange(len(smoothed.levels[0])))
    trie = PackedTrie.of_chunked(
        smoothed.levels, min(work.workers, thread_count(None)), work.store.put
    )
    return replace(text, trie=trie, origin=origin)
