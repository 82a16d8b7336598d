"""Sense from nonsense: a sentence's score, and the stretch that drags it down."""

from collections.abc import Iterator

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lexicon import ModelLexicon
from nextgram.tasks.proofreading.passage import Passage
from nextgram.text.vocabulary import BOS, EOS

_WEIGHTS = np.array([0.45, 0.0, 0.55])  # Of the columns of `Fluency.fits`.
_NO_WORD = 2.0  # What a word costs that is neither known, nor a name, nor made of known parts,
_NO_CAPITAL = 1.0  # and one that lacks its capital.
_TOLERATED = 0.05  # A word whose misfit is less than this counts for its stretch, not against it.
_WORST_MISFIT = 1.2  # So that one odd word does not make a stretch.
_IMPLAUSIBLE = 2.6
_SYMBOLS = frozenset("|`*#=+<>[]{}/\\&~^")


def total_fit(text: str, passage: Passage, fits: Array, lexicon: ModelLexicon) -> tuple[float, int]:
    """The sum that `acceptability` averages, and the number of words and sentence ends in it."""
    total, count = float(fits.sum(axis=0) @ _WEIGHTS), 0
    ends_in_stop = text.rstrip().endswith((".", "?", "!"))
    for at, (word, (start, end)) in enumerate(zip(passage.words, passage.spans, strict=True)):
        count += word.entry == EOS or word.small[:1].isalnum()
        total -= _NO_WORD * passage.is_strange(at)
        if text[start:end].islower():
            is_opening = ends_in_stop and passage.words[at - 1].entry == BOS
            total -= _NO_CAPITAL * (is_opening or (word.is_known and lexicon.is_name[word.entry]))
    return total, count


def implausible_stretches(
    passage: Passage, entries: Array, fits: Array
) -> Iterator[tuple[int, int]]:
    """The first and last position of each run of words whose misfits add up to too much."""
    misfits = np.minimum(-fits @ _WEIGHTS, _WORST_MISFIT) - _TOLERATED
    # The model says little about unknown tokens and symbols, or about what follows them.
    is_opaque = np.array([not word.is_known or word.small in _SYMBOLS for word in passage.words])
    is_opaque[1:] |= is_opaque[:-1].copy()
    misfits[is_opaque] = np.minimum(misfits[is_opaque], 0)
    misfits[entries == BOS] = -1e4  # No run reaches into the next sentence.
    totals = np.cumsum(misfits)
    runs = totals - np.minimum.accumulate(totals)
    bad = np.flatnonzero(runs > _IMPLAUSIBLE)
    if len(bad):
        starts = np.flatnonzero(runs == 0)
        for group in np.split(bad, np.flatnonzero(np.diff(starts.searchsorted(bad))) + 1):
            last = int(group[runs[group].argmax()])
            yield int(starts[starts.searchsorted(last) - 1]), last
