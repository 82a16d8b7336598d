"""Sense from nonsense: a sentence's score, and the run of words that drags it down."""

from collections.abc import Iterator

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lexicon import ModelLexicon
from nextgram.tasks.proofreading import parameters
from nextgram.tasks.proofreading.passage import Excerpt
from nextgram.text.vocabulary import BOS, EOS

_WEIGHTS = np.array(parameters.SENSE)


def total_fit(text: str, passage: Excerpt, fits: Array, lexicon: ModelLexicon) -> tuple[float, int]:
    """The sum that `acceptability` averages, and the number of words and sentence ends in it."""
    total, count = float(fits.sum(axis=0) @ _WEIGHTS), 0
    total -= parameters.NO_WORD * sum(map(len, passage.foreign))
    ends_in_stop = text.rstrip().endswith((".", "?", "!"))
    for at, (word, (start, end)) in enumerate(zip(passage.words, passage.spans, strict=True)):
        count += word.entry == EOS or word.key[:1].isalnum()
        total -= parameters.NO_WORD * (word.is_slip or passage.is_strange(at))
        if text[start:end].islower():
            is_opening = ends_in_stop and passage.words[at - 1].entry == BOS
            is_name = word.is_known and lexicon.is_name[word.entry]
            total -= parameters.NO_CAPITAL * (is_opening or is_name)
    return total, count


def implausible_runs(passage: Excerpt, entries: Array, fits: Array) -> Iterator[range]:
    """The positions of each run of words whose misfits add up to too much."""
    misfits = np.minimum(-fits @ _WEIGHTS, parameters.WORST_MISFIT) - parameters.TOLERATED
    # The model says little about names, symbols and unknown words, or about what follows them.
    is_opaque = np.array([not (word.is_known and len(word.candidates)) for word in passage.words])
    is_opaque[1:] |= is_opaque[:-1].copy()
    misfits[is_opaque] = np.minimum(misfits[is_opaque], 0)
    misfits[entries == BOS] = -1e4  # No run reaches into the next sentence.
    totals = np.cumsum(misfits)
    runs = totals - np.minimum.accumulate(totals)
    bad = np.flatnonzero(runs > parameters.IMPLAUSIBLE)
    if len(bad):
        starts = np.flatnonzero(runs == 0)
        for group in np.split(bad, np.flatnonzero(np.diff(starts.searchsorted(bad))) + 1):
            last = int(group[runs[group].argmax()])
            yield range(starts[starts.searchsorted(last) - 1], last + 1)
