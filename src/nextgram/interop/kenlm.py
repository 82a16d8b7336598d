"""The `kenlm` module's interface: `from nextgram.interop import kenlm` is the whole migration.

As there, a sentence is ready tokens between ASCII white space, whatever the model's tokenizer.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import advance, chunk_ids, find_contexts, score_tokens, score_word
from nextgram.backoff.score import perplexity
from nextgram.errors import FileError, InputError, InputTypeError, ModelFileError
from nextgram.jit import bound, inline, kernel, signed
from nextgram.model import model as native
from nextgram.model.load import load
from nextgram.text.batches import utf8
from nextgram.text.characters import PADDING
from nextgram.text.vocabulary import BOS, EOS, UNK
from nextgram.trie.columns import offset, real
from nextgram.trie.search import MISSING

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadMethod",
    "Model",
    "State",
]
_NODE_BYTES = 8


class LoadMethod:
    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain:
    ALL, EXPENSIVE, NONE = range(3)


@dataclass
class Config:
    """Accepted and ignored: a model file is always mapped, and loading prints nothing."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class FullScoreReturn(NamedTuple):
    log_prob: float
    ngram_length: int
    oov: bool


@dataclass(order=True, unsafe_hash=True, slots=True)
class State:
    """As much of a history as can bear on later words, so that equal states may be joined."""

    _nodes: bytes = b""
    """The node of the last word, of the last two, and so on."""


class Model:
    """An ARPA file or a nextgram model file; or a `nextgram.Model` that is at hand."""

    def __init__(
        self, path: str | bytes | os.PathLike[str] | native.Model, config: Config | None = None
    ) -> None:
        if isinstance(path, native.Model):
            self.path, self.model = b"", path
        else:
            self.path = os.path.abspath(os.fsencode(path))
            try:
                self.model = load(os.fsdecode(self.path))
            except (ModelFileError, InputError) as error:
                raise FileError(str(error)) from error  # kenlm's callers catch OSError.
        vocabulary = self.model.vocabulary
        self.order, self._id = self.model.order, vocabulary.id
        self._table = self.model.lookup, float(self.model._contents.origin.start_log10)
        self._words = vocabulary.slots, vocabulary.text, vocabulary.spans
        self._step = bound(_step, b"", 0, bytearray(), *self._table)
        self._total = bound(_total, PADDING, True, True, *self._words, *self._table)

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """The log10 probability of a sentence."""
        return self._total(_padded(sentence), bool(bos), bool(eos), *self._words, *self._table)

    def perplexity(self, sentence: str | bytes) -> float:
        scored = self._scores(sentence, True, True)[0]
        return perplexity(self.score(sentence), len(scored))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """For each word: its log10 probability, the length of its n-gram, and if it is unknown."""
        ids, log10s, lengths = self._scores(sentence, bos, eos)
        yield from zip(log10s.tolist(), lengths.tolist(), (ids == UNK).tolist(), strict=True)

    def BeginSentenceWrite(self, state: State) -> None:  # noqa: N802
        state._nodes = BOS.to_bytes(_NODE_BYTES, "little")

    def NullContextWrite(self, state: State) -> None:  # noqa: N802
        state._nodes = b""

    def BaseScore(self, in_state: State, word: str, out_state: State) -> float:  # noqa: N802
        """The log10 probability of a word after `in_state`; `out_state` is what follows it."""
        return self._advance(in_state, self._id(word), out_state)[0]

    def BaseFullScore(self, in_state: State, word: str, out_state: State) -> FullScoreReturn:  # noqa: N802
        id = self._id(word)
        return FullScoreReturn(*self._advance(in_state, id, out_state), id == UNK)

    def _advance(self, before: State, id: int, after: State) -> tuple[float, int]:
        out = bytearray(_NODE_BYTES * self.order)
        log10, length, kept = self._step(before._nodes, id, out, *self._table)
        after._nodes = bytes(out)[_NODE_BYTES : _NODE_BYTES * (kept + 1)]
        return log10, length

    def _scores(self, sentence: str | bytes, bos: bool, eos: bool) -> tuple[Array, Array, Array]:
        return _each(_padded(sentence), bool(bos), bool(eos), *self._words, *self._table)

    def __contains__(self, word: str | bytes) -> bool:
        return self._id(word.decode(errors="replace") if isinstance(word, bytes) else word) != UNK

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path or self.model,)

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"


class LanguageModel(Model):
    """kenlm's other name for `Model`."""


def _padded(sentence: str | bytes) -> bytes:
    if not isinstance(sentence, str | bytes):
        raise InputTypeError(f"a sentence must be str or bytes, not {type(sentence).__name__}")
    return (utf8(sentence) if isinstance(sentence, str) else sentence) + PADDING


@inline
def _take(levels: Array, contexts: Array, word: int, start_log10: float) -> tuple[float, int]:
    """A word's score and the length of its n-gram. The word is then added to `contexts`."""
    log10, length = score_word(levels, contexts, word)
    if word == BOS and length == 1:  # KenLM scores a literal <s> by the file's value for it.
        log10 = start_log10
        for k in range(1, len(levels)):
            log10 += real(levels[k].backoffs, contexts[k]) if contexts[k] != MISSING else 0.0
    for k in range(length, len(levels)):  # These are known to lack the word.
        contexts[k] = MISSING
    advance(levels, contexts, word)
    return np.float32(log10), length  # type: ignore[return-value]


@kernel
def _step(
    state: bytes, word: int, out: bytearray, levels: Array, start_log10: float
) -> tuple[float, int, int]:
    """`_take`, and how many of the nodes in `out`, after the root, the next state must hold."""
    nodes, contexts = np.frombuffer(state, np.int64), np.frombuffer(out, np.int64)
    for k in range(1, len(levels)):
        # The state may come from another model.
        known = k <= len(nodes) and nodes[k - 1] < levels[k].backoffs.length
        contexts[k] = nodes[k - 1] if known else MISSING
    log10, length = _take(levels, contexts, word, start_log10)
    kept = len(levels) - 1
    while kept:
        level, node = levels[kept], contexts[kept]
        if node != MISSING and (
            offset(level.starts, node) < offset(level.starts, node + 1)
            or real(level.backoffs, node) != 0
        ):
            break
        kept -= 1
    return log10, length, kept


@kernel
def _each(
    line: bytes,
    bos: bool,
    eos: bool,
    slots: Array,
    known: Array,
    known_spans: Array,
    levels: Array,
    start_log10: float,
) -> tuple[Array, Array, Array]:
    """The id, the score and the n-gram length of each word."""
    words = chunk_ids(line, slots, known, known_spans)
    ids = np.empty(len(words) + 2, np.int32)
    ids[0], ids[-1] = BOS, EOS
    has_start = False
    for i in range(len(words)):
        ids[i + 1] = words[i]
        has_start |= words[i] == BOS
    ids, first = ids[1 - bos : len(ids) - 1 + eos], signed(bos)
    log10s, lengths = score_tokens(levels, ids)
    scores = np.empty(len(ids), np.float32)
    for i in range(first, len(ids)):
        scores[i] = log10s[i]
    if has_start:  # `score_tokens` has begun afresh there, which KenLM does not.
        contexts = find_contexts(levels, ids[:first])
        for i in range(first, len(ids)):
            scores[i], lengths[i] = _take(levels, contexts, signed(ids[i]), start_log10)
    return ids[first:], scores[first:], lengths[first:]


@kernel
def _total(
    line: bytes,
    bos: bool,
    eos: bool,
    slots: Array,
    known: Array,
    known_spans: Array,
    levels: Array,
    start_log10: float,
) -> float:
    total = np.float32(0)  # In single precision, to give KenLM's very figure.
    for score in _each(line, bos, eos, slots, known, known_spans, levels, start_log10)[1]:
        total += score
    return total  # type: ignore[return-value]
