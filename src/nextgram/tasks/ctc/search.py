"""CTC prefix beam search (Hannun et al., 2014), with pyctcdecode's scores and pruning.

A hypothesis is a text so far and the label last heard. In each frame, every hypothesis is extended
by every likely label; those that come out the same are joined, adding their probabilities; and the
best are kept. A word gets its score from the language model when it ends. Scores are natural
logarithms, as logits are.
"""

from math import exp, inf, log, log1p
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array, Record
from nextgram.backoff.lookup import step, word_id
from nextgram.jit import address_of, inline, kernel, scramble, signed
from nextgram.tasks.ctc.prefixes import ABSENT, UNFINISHED, extend_hash, find_prefix
from nextgram.text.vocabulary import EOS, UNK

_NONE = -1
_LN_10 = log(10)
_USUAL_LETTERS = 6
_LOWEST_LOG10 = -99.0  # A word that the model rules out is still better than no transcript.
_HOTWORD_LOG10 = -6.0  # A hotword is at least as likely as a rare word.
_SPELLING_BYTES = 256

HYPOTHESIS = np.dtype(
    [
        ("acoustic", np.float64),  # Of all the paths through the frames that give it.
        ("language", np.float64),  # Of its finished words: weighted, with bonuses.
        ("log10", np.float64),  # Of its finished words, as the model gives it.
        ("outlook", np.float64),  # A stand-in for the score of the unfinished word.
        ("words", np.int64),  # A hash of the finished words.
        ("prefix", np.int64),  # A hash of the unfinished word; 0 if none is begun.
        ("letters", np.int32),  # Of the unfinished word, as are the next two.
        ("known", np.int32),  # What `find_prefix` gives among the model's words,
        ("hot", np.int32),  # and among the hotwords.
        ("last", np.int32),  # The label of the last frame, or `_NONE` after a blank.
        ("state", np.int32),  # The row of the language model's state.
        ("trail", np.int32),  # The row of its last label in the trail.
        ("heard", np.int32),  # The frame after the last one that had a letter.
        ("new", np.int32),  # A label that this frame added, and the trail still lacks.
    ],
    align=True,
)
# The trail holds the likeliest path of each hypothesis as a tree, with a row for each label.
PARENT, COLUMN, FRAME, HEARD = range(4)


class Tables(NamedTuple):
    """What stays the same from one utterance to the next."""

    labels: Array
    """With `label_text`, from `Alphabet.arrays`."""
    label_text: Array
    known: Array
    """A `prefix_table` of the model's ids; `hot` is one of the hotwords."""
    hot: Array
    start: Array
    """The model's state before the first word."""


class BeamWeights(NamedTuple):
    alpha: float
    beta: float
    unknown: float
    """Added to the log10 of an unknown word."""
    hotword: float
    boundary: float
    """1 if the end of the sentence is scored, or else 0."""
    label_floor: float
    """A label is tried if it has this log probability, or is the frame's best."""
    margin: float
    """A hypothesis is dropped if it is this far below the best."""


@kernel
def beam_search(
    log_probs: Array,
    width: int,
    tables: Tables,
    weights: BeamWeights,
    lookup: Array | None,
    hashed: tuple[Array, ...] | None,
) -> tuple[Array, Array]:
    """At most `width` finished hypotheses with distinct texts, in no order, and their trail.

    log_probs: a row for each frame, with no NaN and something finite.
    lookup: the model's, or None for no model.
    hashed: its vocabulary's table if `tables.known` could not be filled, or else None.
    """
    frames, columns = log_probs.shape
    order = len(tables.start)
    beam, size = np.zeros(width, HYPOTHESIS), signed(1)
    beam[0].last = beam[0].trail = _NONE
    # Row i is the state of `beam[i]`, and row `width + i` is that state once its word has ended.
    states, spare = np.empty((2 * width, order), np.int64), np.empty((2 * width, order), np.int64)
    _copy(tables.start, states[0])
    tried, spelling = np.empty(columns, np.int64), np.empty(_SPELLING_BYTES + 8, np.uint8)
    candidates, scores, slots = (
        np.zeros(2, HYPOTHESIS),
        np.empty(0, np.float64),
        np.empty(0, np.int64),
    )
    trail, used = np.empty((8 * width, 4), np.int64), signed(0)

    for frame in range(frames + 1):
        tried[0] = columns  # After the last frame, a label of our own ends the last word.
        count = (
            _likely_labels(log_probs[frame], weights.label_floor, tried) if frame < frames else 1
        )
        if len(scores) < size * count:
            room = 2 * size * count
            candidates, scores = np.zeros(room + 1, HYPOTHESIS), np.empty(room, np.float64)
            slots = np.empty(4 * room, np.int64)
        if len(trail) < used + width:
            shorter, trail = trail, np.empty((2 * len(trail), 4), np.int64)
            for row in range(used):
                _copy(shorter[row], trail[row])
        mask, found, ended = _clear(slots, size * count), signed(0), len(candidates) - 1

        for i in range(size):
            has_ended = False
            for label in tried[:count]:
                source = beam[i]
                if tables.labels[label].opens and source.prefix and label != source.last:
                    if not has_ended:  # It is the same for every label that begins a word.
                        has_ended, candidates[ended] = True, source
                        if hashed is not None:
                            _find_hashed(candidates[ended], hashed, tables, trail, spelling)
                        _end_word(candidates[ended], weights, lookup, states, width + i)
                    source = candidates[ended]
                candidates[found] = source
                _add_label(candidates[found], label, frame, tables, weights, hashed is None)
                candidates[found].acoustic += log_probs[frame, label] if frame < frames else 0.0
                found += _join(candidates, found, slots, mask)

        if lookup is not None:
            for i in range(found if frame == frames and weights.boundary else 0):
                ending = step(lookup, states[candidates[i].state], signed(EOS), spare[0])[0]
                _add_log10(candidates[i], ending, weights)
        size = _select(candidates, found, beam, weights.margin if frame < frames else inf, scores)
        for i in range(size):
            _copy(states[beam[i].state], spare[i])
            beam[i].state = i
            used += _extend_trail(beam[i], frame, trail, used)
        states, spare = spare, states
    return beam[:size], trail


@inline
def _copy(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@inline
def _likely_labels(row: Array, floor: float, tried: Array) -> int:
    """Fill `tried` with a frame's columns at or above `floor`, or else its best. Gives how many."""
    count = best = signed(0)
    for column in range(len(row)):
        if row[column] >= floor and row[column] > -inf:
            tried[count] = column
            count += 1
    if count:
        return count
    for column in range(len(row)):
        best = column if row[column] > row[best] else best
    tried[0] = best
    return 1


@inline
def _add_label(
    one: Record, column: int, frame: int, tables: Tables, weights: BeamWeights, is_listed: bool
) -> None:
    """Hear a label. If it begins a word, the word before must have been ended.

    With "ca" spelled, a blank or a repeated "a" leave "ca"; "t" makes "cat".
    """
    label = tables.labels[column]
    is_new = not label.is_blank and column != one.last
    one.last = _NONE if label.is_blank else column
    one.new = column if is_new else _NONE
    if label.letters and not is_new:
        one.heard = frame + 1
    if not (is_new and label.letters):
        return
    for at in range(label.start, label.stop):
        one.prefix = extend_hash(one.prefix, signed(tables.label_text[at]))
    one.letters += label.letters
    if one.known != ABSENT and is_listed:
        one.known = find_prefix(tables.known, one.prefix)
    if one.hot != ABSENT:
        one.hot = find_prefix(tables.hot, one.prefix)
    length = one.letters / _USUAL_LETTERS
    if one.hot != ABSENT:
        one.outlook = weights.hotword * min(length, 1.0)
    elif one.known == ABSENT:
        one.outlook = weights.unknown * max(length, 1.0)
    else:  # With no list to go by, only its length tells against a word.
        one.outlook = 0.0 if is_listed else weights.unknown * max(length - 1.0, 0.0)


@inline
def _end_word(
    one: Record, weights: BeamWeights, lookup: Array | None, states: Array, row: int
) -> None:
    """Score the word that is being spelled, and leave the state after it in `states[row]`."""
    is_hot = one.hot > UNFINISHED
    if lookup is not None:
        word = signed(max(one.known, UNK))
        log10 = step(lookup, states[one.state], word, states[row])[0]
        _add_log10(one, max(log10, _HOTWORD_LOG10) if is_hot else log10, weights)
        is_unknown = word == UNK and not is_hot
        one.language += weights.beta + is_unknown * weights.alpha * _LN_10 * weights.unknown
        one.state = row
    one.language += is_hot * weights.hotword
    one.words = scramble(scramble(one.words) ^ one.prefix)
    one.prefix = one.letters = 0
    one.known = one.hot = UNFINISHED
    one.outlook = 0.0


@inline
def _add_log10(one: Record, log10: float, weights: BeamWeights) -> None:
    one.log10 += log10
    is_sound = abs(log10) <= -_LOWEST_LOG10  # A damaged file can give NaN.
    one.language += weights.alpha * _LN_10 * (log10 if is_sound else _LOWEST_LOG10)


@inline
def _find_hashed(
    one: Record, hashed: tuple[Array, ...], tables: Tables, trail: Array, spelling: Array
) -> None:
    """Set `known` by spelling the word backwards from the trail, into the end of `spelling`."""
    start, row, letters = signed(_SPELLING_BYTES), signed(one.trail), signed(one.letters)
    while letters:
        label = tables.labels[trail[row, COLUMN]]
        if start < label.stop - label.start:
            return
        start -= label.stop - label.start
        _copy(tables.label_text[label.start : label.stop], spelling[start:])
        row, letters = trail[row, PARENT], letters - label.letters
    id = word_id(hashed, address_of(spelling) + start, _SPELLING_BYTES - start)
    one.known = id if id > EOS else UNK


@inline
def _clear(slots: Array, entries: int) -> int:
    """Empty enough of `slots` for a hash table of so many entries, and give its mask."""
    size = 2
    while size < 2 * entries:
        size *= 2
    for slot in range(size):
        slots[slot] = _NONE
    return size - 1


@inline
def _join(candidates: Array, new: int, slots: Array, mask: int) -> bool:
    """Add candidate `new` to an equal one before it, or else enter it in `slots` and give True."""
    one = candidates[new]
    slot = scramble((one.words ^ one.prefix) + one.last) & mask
    while slots[slot] != _NONE:
        other = candidates[slots[slot]]
        if other.words == one.words and other.prefix == one.prefix and other.last == one.last:
            low, high = min(one.acoustic, other.acoustic), max(one.acoustic, other.acoustic)
            if one.acoustic > other.acoustic:  # The likelier path gives the words' times.
                candidates[slots[slot]] = one
            other.acoustic = high + log1p(exp(low - high))
            return False
        slot = slot + 1 & mask
    slots[slot] = new
    return True


@inline
def _score(one: Record) -> float:
    return float(one.acoustic + one.language + one.outlook)


@inline
def _select(candidates: Array, count: int, beam: Array, margin: float, scores: Array) -> int:
    """Fill `beam` with the best candidates within `margin` of the best. Gives how many."""
    best = -inf
    for i in range(count):
        scores[i] = _score(candidates[i])
        best = max(best, scores[i])
    floor, close = best - margin, signed(0)
    for i in range(count):
        scores[close] = scores[i]
        close += scores[i] >= floor
    ties = len(beam)
    if close > len(beam):
        floor = _ranked(scores[:close], len(beam) - 1)
        for i in range(close):
            ties -= scores[i] > floor
    size = signed(0)
    for i in range(count):
        score = _score(candidates[i])
        if score > floor or (score == floor and ties > 0):
            beam[size] = candidates[i]
            size, ties = size + 1, ties - (score == floor)
    return size


@inline
def _ranked(values: Array, rank: int) -> float:
    """The value at `rank`, from 0 for the largest, by Hoare's quickselect. It shuffles them."""
    low, high = signed(0), len(values) - 1
    while low < high:
        pivot, left, right = values[rank], low, high
        while left <= right:
            while values[left] > pivot:
                left += 1
            while values[right] < pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        low, high = left if right < rank else low, right if rank < left else high
    return float(values[rank])


@inline
def _extend_trail(one: Record, frame: int, trail: Array, row: int) -> bool:
    """Write any label that this frame added into `trail[row]`, and say whether there was one."""
    if one.new == _NONE:
        return False
    trail[row, PARENT], trail[row, COLUMN] = one.trail, one.new
    trail[row, FRAME], trail[row, HEARD] = frame, one.heard
    one.trail = row
    if one.prefix:
        one.heard = frame + 1
    return True


@kernel
def trace(trail: Array, last: int) -> Array:
    """The rows of the trail that lead to row `last`, from the first on."""
    length, row = signed(0), last
    while row != _NONE:
        length, row = length + 1, trail[row, PARENT]
    path, row = np.empty((length, 4), np.int64), last
    for at in range(length - 1, -1, -1):
        _copy(trail[row], path[at])
        row = trail[row, PARENT]
    return path
