"""`CacheModel`: counts tokens as they come, and mixes what it has seen with a fixed model.

The mixture has the model and several experts. Some count how often each word came, over a short
or a long while; the others count what followed the last 1, 2 or 3 tokens, recent times above all.
An expert's say is `exp(weights · evidence)`, the model's is 1, and the evidence comes from earlier
tokens only. So the mixture sums to 1. After each token the weights take a step towards the experts
that foresaw it, which suits them to any text and any tokenizer.
"""

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import advance, backoff_at, find_contexts, score_word
from nextgram.jit import inline, kernel, scramble, signed
from nextgram.text.vocabulary import EOS
from nextgram.trie.search import MISSING

SPAN = 1 << 17
"""How many tokens back the contexts reach."""
_BUCKETS = 1 << 15
_HALF_LIVES = (40.0, 400.0, 20_000.0)  # Of the word counts, in tokens.
_RATES, _CONTEXTS = len(_HALF_LIVES), 3
_GROWTH = np.array([2 ** (1 / half_life) for half_life in _HALF_LIVES])
_MATCHES = 48  # Only the latest occurrences of a context count.
_RECENT = 100.0  # An occurrence this many tokens ago counts half.
_STEP = 0.01

# A row per expert. The columns weigh: 1, the log of the expert's total count, how unsure the model
# is, the log of the context's occurrences, and how well these agree on the next word.
FIRST_WEIGHTS = np.array([
    [-2.31, 0.0, 0.8, 0.0, 0.0],
    [-4.33, 0.0, 2.47, 0.0, 0.0],
    [-6.51, 0.0, 0.2, 0.0, 0.0],
    [-3.05, 1.02, 2.0, -0.31, 2.47],
    [-2.0, 0.58, 0.82, -0.77, 1.83],
    [-1.5, 0.18, 1.22, -1.11, 1.11],
])  # fmt: skip
"""Where the weights start: as `benchmarks/quality/adaptive.py --fit` leaves them."""
_EXPERTS, _CLUES = FIRST_WEIGHTS.shape

_STATE = np.dtype([
    ("time", np.int64),
    # Rather than fade every count, each new one is `units` large; `totals` adds them up.
    ("units", np.float64, _RATES), ("totals", np.float64, _RATES),
    ("weights", np.float64, (_EXPERTS, _CLUES)), ("evidence", np.float64, (_EXPERTS, _CLUES)),
    # For the present context: each expert's share, and what followed the earlier occurrences.
    ("shares", np.float64, _EXPERTS), ("buckets", np.int64, _CONTEXTS),
    ("found", np.int64, _CONTEXTS), ("followers", np.int64, (_CONTEXTS, _MATCHES)),
    ("chances", np.float64, (_CONTEXTS, _MATCHES)), ("context", np.int64, _CONTEXTS),
])  # fmt: skip


class CacheModel:
    """It starts empty, never grows, and is for one thread."""

    def __init__(self, words: int, weights: Array = FIRST_WEIGHTS) -> None:
        """It takes ids below `words`."""
        self._state = np.zeros(1, _STATE)
        self._state["units"], self._state["weights"] = 1, weights
        self._state["time"] = _CONTEXTS
        self._counts = np.zeros((words, _RATES))
        # A ring of the latest tokens. Beside each, for every context length: how far back the
        # previous token is whose context fell in the same bucket. `_latest` starts these chains.
        self._tape = np.zeros((SPAN, 1 + _CONTEXTS), np.int32)
        self._tape[:_CONTEXTS, 0] = EOS
        self._latest = np.zeros(_BUCKETS * _CONTEXTS, np.int64)
        self._arrays = self._state, self._counts, self._tape, self._latest

    @property
    def weights(self) -> Array:
        weights: Array = self._state["weights"][0]
        return weights

    def counts(self, words: int) -> Array:
        """How often each id below `words` has come, where the distant past counts for less."""
        counts: Array = self._counts[:words, -1] / self._state["units"][0, -1]
        return counts

    def observe(self, words: Array, appraisals: Array, learn: bool = True) -> Array:
        """The mixture's probability of each of `words` in turn, just before it is learned.

        `appraisals` has the model's opinion of them, from `appraise`.
        """
        return _observe(*self._arrays, words, appraisals, learn)

    def expect(self, context: Array, unsureness: float, words: int) -> tuple[float, Array]:
        """The model's share after a context, and what the experts add for each id below `words`."""
        return _expect(*self._arrays, context, unsureness, words)


@kernel
def appraise(levels: Array, history: Array, ids: Array, start: Array) -> Array:
    """A row for each of `ids`: the model's probability, and how unsure it was beforehand.

    That is the log of the weight it leaves for words never seen in the context.
    After each `</s>`, the history is `start` again.
    """
    rows, contexts = np.empty((len(ids), 2)), find_contexts(levels, history)
    for i in range(len(ids)):
        backoff = 0.0
        for k in range(1, len(levels)):
            if contexts[k] != MISSING:
                backoff += backoff_at(levels, contexts, k)
        rows[i, 0] = np.exp(np.log(10) * score_word(levels, contexts, signed(ids[i]))[0])
        rows[i, 1] = min(max(backoff, -4.0), 0.0) + 1
        if ids[i] == EOS:
            contexts = find_contexts(levels, start)
        else:
            advance(levels, contexts, signed(ids[i]))
    return rows


@inline
def _gather(states: Array, tape: Array, latest: Array, k: int) -> None:
    """Find what followed the last `k + 1` tokens, and the evidence that this gives."""
    state = states[0]
    found = agreeing = 0
    at, total = latest[state.buckets[k]], 0.0
    for _ in range(2 * _MATCHES):
        if not at or state.time - at >= SPAN - _CONTEXTS or found == _MATCHES:
            break
        same = True
        for back in range(k + 1):
            same &= tape[(at - 1 - back) % SPAN, 0] == state.context[back]
        if same:
            state.followers[k, found] = tape[at % SPAN, 0]
            state.chances[k, found] = _RECENT / (_RECENT + state.time - at)
            total += state.chances[k, found]
            agreeing += found > 0 and state.followers[k, found] == state.followers[k, found - 1]
            found += 1
        at = at - tape[at % SPAN, 1 + k] if tape[at % SPAN, 1 + k] else 0
    for i in range(found):
        state.chances[k, i] /= total
    state.found[k] = found
    if found:
        state.evidence[_RATES + k, 1] = np.log(total) / 2
        state.evidence[_RATES + k, 3] = np.log(found) / 2
        state.evidence[_RATES + k, 4] = 2 * agreeing / found


@kernel
def _consult(states: Array, tape: Array, latest: Array, unsureness: float) -> float:
    """Work out each expert's share in `state.context`, and return the model's."""
    state, key = states[0], 0
    for k in range(_CONTEXTS):
        key = scramble(key + state.context[k] + 1)
        state.buckets[k] = key % _BUCKETS + k * _BUCKETS
        _gather(states, tape, latest, k)
    total = 1.0
    for expert in range(_EXPERTS):
        state.evidence[expert, 0], state.evidence[expert, 2] = 1, unsureness
        if expert < _RATES:  # A count of few words says little.
            seen = state.totals[expert] / state.units[expert]
            strength = seen / (seen + _HALF_LIVES[0])
        else:
            strength = state.found[expert - _RATES] > 0
        exponent = 0.0
        for clue in range(_CLUES):
            exponent += state.weights[expert, clue] * state.evidence[expert, clue]
        state.shares[expert] = strength * np.exp(min(exponent, 8.0))
        total += state.shares[expert]
    for expert in range(_EXPERTS):
        state.shares[expert] /= total
    return 1 / total


@inline
def _opinion(states: Array, counts: Array, expert: int, word: int) -> float:
    state, chance = states[0], 0.0
    if expert < _RATES:
        return counts[word, expert] / max(state.totals[expert], 1.0)  # type: ignore[no-any-return]
    for i in range(state.found[expert - _RATES]):
        chance += state.chances[expert - _RATES, i] * (state.followers[expert - _RATES, i] == word)
    return chance


@inline
def _record(states: Array, counts: Array, tape: Array, latest: Array, word: int) -> None:
    state = states[0]
    tape[state.time % SPAN, 0] = word
    for k in range(_CONTEXTS):
        before = latest[state.buckets[k]]
        tape[state.time % SPAN, 1 + k] = min(state.time - before, SPAN) if before else 0
        latest[state.buckets[k]] = state.time
    state.time += 1
    for rate in range(_RATES):
        unit = state.units[rate] = state.units[rate] * _GROWTH[rate]
        counts[word, rate] += unit
        state.totals[rate] += unit
        if unit > 1e280:
            for other in range(len(counts)):
                counts[other, rate] /= unit
            state.units[rate], state.totals[rate] = 1, state.totals[rate] / unit


@kernel
def _observe(
    states: Array,
    counts: Array,
    tape: Array,
    latest: Array,
    words: Array,
    appraisals: Array,
    learn: bool,
) -> Array:
    """Each word's probability in the mixture, in turn. With `learn`, each is then counted."""
    state, mixed, parts = states[0], np.empty(len(words)), np.empty(_EXPERTS)
    for i in range(len(words)):
        for back in range(_CONTEXTS):
            at = state.time + i * (not learn) - 1 - back
            state.context[back] = words[i - 1 - back] if back < i else tape[at % SPAN, 0]
        chance = _consult(states, tape, latest, appraisals[i, 1]) * appraisals[i, 0]
        for expert in range(_EXPERTS):
            parts[expert] = state.shares[expert] * _opinion(
                states, counts, expert, signed(words[i])
            )
            chance += parts[expert]
        mixed[i] = chance
        if not learn:
            continue
        for expert in range(_EXPERTS if chance else 0):  # Up the gradient of the log probability.
            pull = _STEP * (parts[expert] / chance - state.shares[expert])
            for clue in range(_CLUES):
                state.weights[expert, clue] += pull * state.evidence[expert, clue]
        _record(states, counts, tape, latest, signed(words[i]))
    return mixed


@kernel
def _expect(
    states: Array,
    counts: Array,
    tape: Array,
    latest: Array,
    context: Array,
    unsureness: float,
    words: int,
) -> tuple[float, Array]:
    """A `context` too short to say it all goes on from the end of the tape."""
    state, added = states[0], np.zeros(words)
    for back in range(_CONTEXTS):
        at = len(context) - 1 - back
        state.context[back] = context[at] if at >= 0 else tape[(state.time + at) % SPAN, 0]
    share = _consult(states, tape, latest, unsureness)
    for rate in range(_RATES):
        scale = state.shares[rate] / max(state.totals[rate], 1.0)
        for word in range(words):
            added[word] += scale * counts[word, rate]
    for k in range(_CONTEXTS):
        for i in range(state.found[k]):
            added[state.followers[k, i]] += state.shares[_RATES + k] * state.chances[k, i]
    return share, added
