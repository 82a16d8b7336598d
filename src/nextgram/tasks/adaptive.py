"""Scoring with a model that learns from the text as it goes."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.score import (
    BATCH_SIZE,
    Scores,
    join_documents,
    stretch_rows,
    stretches,
)
from nextgram.files import PathLike
from nextgram.model.load import as_model
from nextgram.model.model import Model, holds_token_lists
from nextgram.sources.documents import Documents, from_strings
from nextgram.tasks.cache_lm import CacheModel, appraise
from nextgram.text.vocabulary import BOS, EOS


def score_adaptively(model: Model | PathLike, text: str | Iterable[str | Sequence[str]]) -> Scores:
    """Like `model.score_many`, but each token's probability draws on all the text before it too.

    There is a row for each text, and what is learned carries over from one to the next.
    The model itself does not change.
    """
    model = as_model(model)
    are_lists, texts = holds_token_lists(text)
    if are_lists:
        log10s = partial(_log10s, model, CacheModel(len(model.vocabulary)))
        return Scores.joined(model.score_lists(texts, log10s))
    return Scores.joined(score_documents_adaptively(model, from_strings(texts, size=BATCH_SIZE)))


def score_documents_adaptively(
    model: Model, documents: Iterable[Documents], memory: CacheModel | None = None
) -> Iterator[Scores]:
    """`score_adaptively` as a stream, in constant memory."""
    rules, vocabulary = model.rules, model.vocabulary
    batches = rules.batches(documents, BATCH_SIZE)
    encoded = stretches(batches, rules.tokenizer, vocabulary, model.order, 1)
    memory = memory or CacheModel(len(vocabulary))
    return join_documents(
        stretch_rows(model.boundaries, stretch, _log10s(model, memory, stretch.ids, stretch.first))
        for stretch in encoded
    )


def _log10s(model: Model, memory: CacheModel, ids: Array, first: int = 0) -> Array:
    at = first + np.flatnonzero(ids[first:] != BOS)
    start = np.array([BOS], np.int32)
    appraisals = appraise(model.lookup, ids[:first] if first else start, ids[at], start)
    if not model.boundaries:
        kept = ids[at] != EOS
        at, appraisals = at[kept], appraisals[kept]
    log10s = np.zeros(len(ids))
    with np.errstate(divide="ignore"):
        log10s[at] = np.log10(memory.observe(ids[at], appraisals))
    return log10s
