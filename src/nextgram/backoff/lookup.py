"""Scoring: a token gets its longest stored n-gram, plus the back-offs of all longer contexts."""

import numpy as np

from nextgram.arrays import Array, Record
from nextgram.jit import inline, kernel, signed
from nextgram.text.chunks import cut_range, look_up
from nextgram.text.vocabulary import BOS, EOS, UNK
from nextgram.trie.columns import fetch_soon, offset, real
from nextgram.trie.search import MISSING, search, search_together

_BLOCK = 256


@inline
def child(level: Record, context: int, word: int) -> int:
    """The node of `word` after a context, or `MISSING`."""
    if context == MISSING:
        return MISSING
    return search(
        level.words, offset(level.starts, context), offset(level.starts, context + 1), word
    )


@inline
def advance(levels: Array, contexts: Array, word: int) -> None:
    """Add a word to a history, in which `contexts[k]` is the node of the last `k` tokens."""
    for k in range(len(levels) - 1, 1, -1):
        contexts[k] = child(levels[k - 1], contexts[k - 1], word)
    if len(levels) > 1:
        contexts[1] = word


@kernel
def find_contexts(levels: Array, history: Array) -> Array:
    """The node of each suffix of `history`, by length: the root first, `MISSING` if never seen."""
    contexts = np.empty(len(levels), np.int64)
    for k in range(len(levels)):
        contexts[k] = MISSING if k else 0
    for at in range(max(len(history) - len(levels) + 1, 0), len(history)):
        advance(levels, contexts, signed(history[at]))
    return contexts


@inline
def score_word(levels: Array, contexts: Array, word: int) -> tuple[float, int]:
    """The log probability of one word, and the length of the n-gram that gave it."""
    backoff = 0.0
    for k in range(len(levels) - 1, 0, -1):
        if contexts[k] != MISSING:
            node = child(levels[k], contexts[k], word)
            if node != MISSING:
                return backoff + real(levels[k].log10s, node), k + 1
            backoff += real(levels[k].backoffs, contexts[k])
    return backoff + real(levels[0].log10s, word), 1


@kernel
def score_words(levels: Array, history: Array, words: Array) -> Array:
    """The log probability of each of `words` after the same history."""
    contexts = find_contexts(levels, history)
    log10s = np.empty(len(words), np.float64)
    for i in range(len(words)):
        log10s[i] = score_word(levels, contexts, signed(words[i]))[0]
    return log10s


@kernel
def score_tokens(levels: Array, ids: Array) -> tuple[Array, Array]:
    """`score_word` for every token of running text, in which each `<s>` begins afresh.

    It works level by level over a block of positions, so that their cache misses overlap.
    """
    order, width = len(levels), min(len(ids), _BLOCK)
    log10s, lengths = np.empty(len(ids), np.float64), np.empty(len(ids), np.uint8)
    nodes = np.empty((order, width), np.int64)  # Of the n-gram of length k + 1 that ends at i.
    searches = np.empty((width + 1, 4), np.int64)
    done = 0
    while done < len(ids):
        first = max(done - order + 1, 0)
        block = ids[first : first + width]
        _find_ngrams(levels, block, nodes, searches)
        for i in range(done - first, len(block)):
            longest = 0
            for k in range(1, order):
                longest += nodes[k, i] != MISSING
            fetch_soon(levels[longest].log10s, nodes[longest, i])
            lengths[first + i] = longest + 1
        for i in range(done - first, len(block)):
            longest = lengths[first + i] - 1
            log10 = np.float64(real(levels[longest].log10s, nodes[longest, i]))
            for k in range(longest + 1, order if i else 0):
                if nodes[k - 1, i - 1] == MISSING:
                    break
                log10 += real(levels[k].backoffs, nodes[k - 1, i - 1])
            log10s[first + i] = log10
        done = first + len(block)
    return log10s, lengths


@inline
def _find_ngrams(levels: Array, block: Array, nodes: Array, searches: Array) -> None:
    for i in range(len(block)):
        nodes[0, i] = block[i]
    for k in range(1, len(levels)):
        level, count = levels[k], 0
        nodes[k, 0] = MISSING
        for i in range(1, len(block)):
            # An n-gram can be there only if its context and its suffix both are.
            context = nodes[k - 1, i - 1]
            nodes[k, i] = MISSING
            fetch_soon(level.starts, max(context, 0))
            fetch_soon(level.backoffs, max(context, 0))
            searches[count, 0], searches[count, 2], searches[count, 3] = context, block[i], i
            count += (context | nodes[k - 1, i] >= 0) & (block[i] != BOS)
        for row in range(count):
            context = searches[row, 0]
            searches[row, 0] = offset(level.starts, context)
            searches[row, 1] = offset(level.starts, context + 1)
        search_together(level.words, searches, count, nodes[k])


@kernel
def add_up(ids: Array, log10s: Array, first: int, boundaries: bool) -> Array:
    """The fields of a `Score` for each sentence, from position `first` on."""
    sentences = 1
    for i in range(first, len(ids) - 1):
        sentences += ids[i] == EOS
    rows = np.zeros((sentences, 4), np.float64)
    row = 0
    for i in range(first, len(ids)):
        if ids[i] != BOS and (boundaries or ids[i] != EOS):
            rows[row, 0] += log10s[i]
            rows[row, 1] += 1
            if ids[i] == UNK:
                rows[row, 2] += 1
            else:
                rows[row, 3] += log10s[i]
        row += ids[i] == EOS
    return rows


@kernel
def chunk_ids(line: bytes, slots: Array, known: Array, known_spans: Array) -> Array:
    """The id of each stretch between ASCII white space in a padded line."""
    text = np.frombuffer(line, np.uint8)
    edges = np.empty(len(text), np.int64)
    count = cut_range(text, signed(0), len(text) - 8, edges, signed(0))
    return look_up(slots, known, known_spans, text, edges[:count].reshape(count // 2, 2))


@kernel
def line_ids(line: bytes, slots: Array, known: Array, known_spans: Array) -> Array:
    """`<s>`, the ids of a padded line's chunks, and `</s>`; literal markers are left out."""
    chunks = chunk_ids(line, slots, known, known_spans)
    ids = np.empty(len(chunks) + 2, np.int32)
    ids[0], size = BOS, 1
    for id in chunks:
        ids[size] = id
        size += (id != BOS) & (id != EOS)
    ids[size] = EOS
    return ids[: size + 1]


@kernel
def score_line(
    line: bytes, levels: Array, slots: Array, known: Array, known_spans: Array, boundaries: bool
) -> tuple[float, int, int, float]:
    """A `Score`'s fields for one line of ready tokens, in a single call."""
    ids = line_ids(line, slots, known, known_spans)
    if len(ids) == 2:
        return 0.0, 0, 0, 0.0
    row = add_up(ids, score_tokens(levels, ids)[0], signed(0), boundaries)[0]
    return row[0], signed(row[1]), signed(row[2]), row[3]
