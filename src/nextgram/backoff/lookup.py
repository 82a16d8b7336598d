"""Scoring: a token gets its longest stored n-gram, plus the back-offs of all longer contexts.

This is the one interface over a trie (`descent`) and KenLM's hash tables (`probing`). A kernel is
handed a model's `lookup` and its `vocabulary.table`, and is compiled for the kind that it gets.
A state is a row of `len(lookup)` int64 that stands for a history: `state[k]` is `MISSING` if the
last `k` tokens are no context.
"""

from typing import Any

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff import descent, probing
from nextgram.backoff.descent import child as child
from nextgram.calls import Pinned, either, unpinned
from nextgram.jit import kernel, signed
from nextgram.text.chunks import cut_range, find_chunk, look_up
from nextgram.text.hashed import hashed_id, look_up_hashed
from nextgram.text.vocabulary import BOS, EOS, UNK
from nextgram.trie.search import MISSING


def _is_probing(lookup: Any) -> bool:
    return "buckets" in lookup.dtype.fields


def _is_hashed(table: Any) -> bool:
    return len(table) == 1


@kernel
def _look_up_listed(table: tuple[Array, ...], text: Array, spans: Array) -> Array:
    """The id of each span of `text`, in a vocabulary that has its tokens."""
    return look_up(table[0], table[1], table[2], text, spans)


score_word = either(_is_probing, probing.score_word, descent.score_word)
"""`(lookup, state, word)`: a word's log probability, and the length of the n-gram that gave it."""

advance = either(_is_probing, probing.advance, descent.advance)
"""`(lookup, state, word)`: add a word to a state."""

step = either(_is_probing, probing.step, descent.step)
"""`(lookup, state, word, after)`: both at once. `after`, which may be `state`, keeps only what can
bear on later words, so equal states may be joined."""

backoff_at = either(_is_probing, probing.backoff_at, descent.backoff_at)
"""`(lookup, state, k)`: the back-off weight of the last `k` tokens, which must be a context."""

score_tokens = either(_is_probing, probing.score_tokens, descent.score_tokens)
"""`(lookup, ids)`: `score_word` for each token of running text, where each `<s>` begins afresh."""

word_id = either(_is_hashed, hashed_id, find_chunk)
"""`(table, address, size)`: the id of some UTF-8, or `UNK`. It reads up to eight bytes beyond."""

_word_ids = either(_is_hashed, look_up_hashed, _look_up_listed)


@kernel
def find_contexts(lookup: Array, history: Array) -> Array:
    """The state after some ids. In a trie, it is the node of each suffix, the root first."""
    state = np.empty(len(lookup), np.int64)
    for k in range(len(lookup)):
        state[k] = MISSING if k else 0
    for at in range(max(len(history) - len(lookup) + 1, 0), len(history)):
        advance(lookup, state, signed(history[at]))
    return state


@kernel
def score_words(lookup: Array, history: Array, words: Array) -> Array:
    """The log probability of each of `words` after the same history."""
    state = find_contexts(lookup, history)
    log10s = np.empty(len(words), np.float64)
    for i in range(len(words)):
        log10s[i] = score_word(lookup, state, signed(words[i]))[0]
    return log10s


@kernel
def add_up(ids: Array, log10s: Array, first: int, boundaries: bool) -> Array:
    """The fields of a `Score`, then its `ends`, for each sentence from position `first` on."""
    sentences = 1
    for i in range(first, len(ids) - 1):
        sentences += ids[i] == EOS
    rows = np.zeros((sentences, 5), np.float64)
    row = 0
    for i in range(first, len(ids)):
        if ids[i] != BOS and (boundaries or ids[i] != EOS):
            rows[row, 0] += log10s[i]
            rows[row, 1] += 1
            rows[row, 4] += ids[i] == EOS
            if ids[i] == UNK:
                rows[row, 2] += 1
            else:
                rows[row, 3] += log10s[i]
        row += ids[i] == EOS
    return rows


@kernel
def chunk_ids(line: bytes, table: tuple[Array, ...]) -> Array:
    """The id of each stretch between ASCII white space in a padded line."""
    text = np.frombuffer(line, np.uint8)
    edges = np.empty(len(text), np.int64)
    count = cut_range(text, signed(0), len(text) - 8, edges, signed(0))
    return _word_ids(table, text, edges[:count].reshape(count // 2, 2))


@kernel
def line_ids(line: bytes, table: tuple[Array, ...]) -> Array:
    """`<s>`, the ids of a padded line's chunks, and `</s>`; literal markers are left out."""
    chunks = chunk_ids(line, table)
    ids = np.empty(len(chunks) + 2, np.int32)
    ids[0], size = BOS, 1
    for id in chunks:
        ids[size] = id
        size += (id != BOS) & (id != EOS)
    ids[size] = EOS
    return ids[: size + 1]


@kernel
def score_line(model: Pinned, line: bytes) -> tuple[float, int, int, float]:
    """A `Score`'s fields for one line of ready tokens, in a single call."""
    lookup, table, boundaries = unpinned(model)
    ids = line_ids(line, table)
    if len(ids) == 2:
        return 0.0, 0, 0, 0.0
    row = add_up(ids, score_tokens(lookup, ids)[0], signed(0), boundaries != 0)[0]
    return row[0], signed(row[1]), signed(row[2]), row[3]
