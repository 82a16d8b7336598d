"""What the grammar classifier sees of a proposal to change a word's form."""

import numpy as np

from nextgram.arrays import Array
from nextgram.tasks.proofreading.candidates import AT, FIRST, FORM, LOG10, REASON, SOUND
from nextgram.tasks.proofreading.channel import Weighed
from nextgram.tasks.proofreading.language import Language
from nextgram.tasks.proofreading.passage import RULES, Passage
from nextgram.tasks.proofreading.tagger import Tagger
from nextgram.text.vocabulary import BOS, EOS

FEATURES = 16
_AROUND = 3  # Words on each side that the tagger sees.
_HOPELESS = -4.5  # Odds from the word evidence that no tag evidence makes up for.


def spellings(text: str, passage: Passage, entries: Array, language: Language) -> list[str]:
    """The passage's tokens for the tagger: markers, known words as they are usually written."""
    lexicon = language.lexicon
    return [
        lexicon.spelling(entry)
        if entry <= EOS or (entry < len(lexicon) and len(word.proposals))
        else RULES.tokenizer.fold(text[start:end])
        for entry, word, (start, end) in zip(
            entries.tolist(), passage.words, passage.spans, strict=True
        )
    ]


def describe(
    text: str, passage: Passage, weighed: Weighed, language: Language, tagger: Tagger
) -> tuple[Array, Array]:
    """Which of the proposals are for the classifier to judge, and a row of features for each."""
    reasons = weighed.proposals[:, REASON]
    chosen = np.flatnonzero(((reasons == FORM) | (reasons == SOUND)) & (weighed.odds > _HOPELESS))
    if not len(chosen):
        return chosen, np.zeros((0, FEATURES))
    rows, gains = weighed.proposals[chosen], weighed.gains[chosen]
    at, new = rows[:, AT].astype(np.int64), rows[:, FIRST].astype(np.int64)
    words = spellings(text, passage, weighed.entries, language)
    starts, ends = (np.flatnonzero(weighed.entries == marker) for marker in (BOS, EOS))
    sentence = ends.searchsorted(at)
    firsts = np.maximum(at - _AROUND, starts[sentence]).tolist()
    stops = (np.minimum(at + _AROUND, ends[sentence]) + 1).tolist()
    runs: list[list[str]] = []
    for first, here, stop, entry in zip(firsts, at.tolist(), stops, new.tolist(), strict=True):
        changed = [*words[first:here], language.lexicon.spelling(entry), *words[here + 1 : stop]]
        runs += words[first:stop], changed
    old_tags, new_tags = tagger.fits(runs).reshape(-1, 2).T
    fits = language.fluency.fits(weighed.entries)
    old_fits = fits[at] + fits[at + 1]
    old_log10 = language.lexicon.log10s[weighed.entries[at]]
    features = [
        np.ones(len(rows)),
        rows[:, REASON] == SOUND,
        rows[:, LOG10],
        old_log10,
        gains,
        np.minimum(gains, 0),
        old_fits,
        new_tags - old_tags,
        np.minimum(new_tags - old_tags, 0.5),
        np.minimum(old_tags, 0),
    ]
    return chosen, np.column_stack(features)
