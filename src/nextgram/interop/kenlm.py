"""The `kenlm` module's interface: `from nextgram.interop import kenlm` is the whole migration.

As there, a sentence is ready tokens between ASCII white space, whatever the model's tokenizer.
"""

import os
import struct
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import total_ordering
from importlib.machinery import ModuleSpec
from importlib.metadata import Distribution
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.lookup import (
    backoff_at,
    chunk_ids,
    find_contexts,
    score_tokens,
    step,
    word_id,
)
from nextgram.backoff.score import perplexity
from nextgram.calls import OBJECT, Object, Pinned, integers_in, object_kernel, unpinned, utf8_of
from nextgram.errors import FileError, InputError, InputTypeError, ModelFileError
from nextgram.jit import address_of, bound, inline, kernel, signed
from nextgram.model import model as native
from nextgram.model.builtin import is_builtin
from nextgram.model.load import load
from nextgram.text.batches import utf8
from nextgram.text.characters import PADDING
from nextgram.text.vocabulary import BOS, EOS, UNK
from nextgram.trie.chunked import MAX_ORDER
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
_NO_HISTORY = np.array([0, *[MISSING] * MAX_ORDER], np.int64).tobytes()
_SCORED = np.dtype([("log10", np.float32), ("length", np.uint8), ("unknown", np.bool_)], align=True)
_PAGE_BYTES = 4096
_each_scored = struct.Struct("fB?xx").iter_unpack


def install() -> None:
    """From now on `import kenlm` gives this module, in other people's code too."""
    module = ModuleType("kenlm", __doc__)
    module.__spec__ = ModuleSpec("kenlm", None)  # Libraries ask `find_spec` whether it is there.
    vars(module).update({name: globals()[name] for name in __all__})
    sys.modules["kenlm"] = module
    if _Distribution not in sys.meta_path:
        sys.meta_path.append(_Distribution)


class _Distribution(Distribution):
    """Says that a package named kenlm is installed, which datatrove checks. It finds no modules."""

    def read_text(self, filename: str) -> str | None:
        return "Name: kenlm\nVersion: 0.3.0\n" if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Any:
        return Path(__file__).parent / path

    @staticmethod
    def find_spec(*_: Any) -> None:
        return None

    @classmethod
    def find_distributions(cls, context: Any = None) -> list[Distribution]:
        return [cls()] if getattr(context, "name", None) in (None, "kenlm") else []


class LoadMethod:
    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain:
    ALL, EXPENSIVE, NONE = range(3)


@dataclass
class Config:
    """Accepted and ignored: a large file is always mapped, and loading prints nothing."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class FullScoreReturn(NamedTuple):
    log_prob: float
    ngram_length: int
    oov: bool


@total_ordering
class State:
    """As much of a history as can bear on later words, so that equal states may be joined."""

    __slots__ = ("_row",)

    def __init__(self) -> None:
        self._row = bytearray(_NO_HISTORY)
        """A state of `backoff.lookup`; and last, the mark of the model that it is good for."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, State) and self._row[:-8] == other._row[:-8]

    def __lt__(self, other: "State") -> bool:
        return self._row[:-8] < other._row[:-8]

    def __hash__(self) -> int:
        return hash(bytes(self._row[:-8]))

    def __copy__(self) -> "State":
        copy = State()
        copy._row[:] = self._row
        return copy


class Model:
    """Any file that `nextgram.load` opens; or a `nextgram.Model` that is at hand."""

    def __init__(
        self, path: str | bytes | os.PathLike[str] | native.Model, config: Config | None = None
    ) -> None:
        if isinstance(path, native.Model):
            self.path, self.model = b"", path
        else:
            self.path = os.fsencode(path if is_builtin(path) else os.path.abspath(path))
            try:
                self.model = load(os.fsdecode(self.path))
            except (ModelFileError, InputError) as error:
                raise FileError(str(error)) from error  # kenlm's callers catch OSError.
        contents, lookup = self.model._contents, self.model.lookup
        self.order = self.model.order
        # A state from a model of another shape would lead outside this one's arrays.
        mark = hash((lookup.itemsize, *contents.trie.sizes))
        start = np.array(
            [*find_contexts(lookup, np.array([BOS], np.int32)), *[MISSING] * MAX_ORDER]
        )
        self._start = np.append(start[:MAX_ORDER], mark).tobytes()
        start_log10 = float(contents.origin.start_log10)
        self._pinned = pinned = Pinned(lookup, contents.vocabulary.table, start_log10, mark)
        self._total = bound(_total, pinned, PADDING, True, True)
        self._rows = bound(_rows, pinned, PADDING, True, True, bytearray())
        self._step = bound(_step, pinned, OBJECT, OBJECT, OBJECT)
        self._full_step = bound(_full_step, pinned, OBJECT, OBJECT, OBJECT)

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """The log10 probability of a sentence."""
        plain = type(sentence) is str and sentence.isascii()  # Spares a call.
        line = sentence.encode() + PADDING if plain else _padded(sentence)  # type: ignore[union-attr]
        return self._total(self._pinned, line, bos, eos)

    def perplexity(self, sentence: str | bytes) -> float:
        return perplexity(
            self.score(sentence), len(_padded(sentence).replace(b"\0", b" ").split()) + 1
        )

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """For each word: its log10 probability, the length of its n-gram, and if it is unknown."""
        line = _padded(sentence)
        rows = bytearray(len(line) // 2 * _SCORED.itemsize)
        del rows[self._rows(self._pinned, line, bos, eos, rows) * _SCORED.itemsize :]
        return _each_scored(rows)

    def BeginSentenceWrite(self, state: State) -> None:  # noqa: N802
        state._row[:] = self._start

    def NullContextWrite(self, state: State) -> None:  # noqa: N802
        state._row[:] = _NO_HISTORY

    def BaseScore(self, in_state: State, word: str, out_state: State) -> float:  # noqa: N802
        """The log10 probability of a word after `in_state`; `out_state` is what follows it."""
        return self._step(self._pinned, in_state._row, word, out_state._row)

    def BaseFullScore(self, in_state: State, word: str, out_state: State) -> FullScoreReturn:  # noqa: N802
        return FullScoreReturn(*self._full_step(self._pinned, in_state._row, word, out_state._row))

    def __contains__(self, word: str | bytes) -> bool:
        text = word.decode(errors="backslashreplace") if isinstance(word, bytes) else word
        return self.model.vocabulary.id(text) != UNK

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
def _take(
    lookup: Array, state: Array, word: int, after: Array, start_log10: float
) -> tuple[float, int]:
    """`step`, in KenLM's precision. KenLM scores a literal `<s>` by the file's value for it."""
    for k in range(1, len(lookup) if word == BOS else 0):
        start_log10 += backoff_at(lookup, state, k) if state[k] != MISSING else 0.0
    log10, length = step(lookup, state, word, after)
    return np.float32(start_log10 if word == BOS and length == 1 else log10), length  # type: ignore[return-value]


@inline
def _id_of(table: tuple[Array, ...], text: Array) -> int:
    """Numba frees an array after its last use, so its address must not outlive the call."""
    return word_id(table, address_of(text), len(text))


@object_kernel
def _full_step(
    model: Pinned, before: Object, word: Object, after: Object
) -> tuple[float, int, bool]:
    """A `FullScoreReturn`, given the rows of two states and a string."""
    lookup, table, start_log10, mark = unpinned(model)
    text = utf8_of(word)
    if not address_of(text):
        raise InputTypeError("a word must be a string of whole characters")
    if (address_of(text) + len(text)) % _PAGE_BYTES > _PAGE_BYTES - 8:  # `word_id` reads beyond it.
        padded = np.empty(len(text) + 8, np.uint8)
        for at in range(len(text)):
            padded[at] = text[at]
        text = padded[: len(text)]
    id = _id_of(table, text)
    state, out = integers_in(before, MAX_ORDER + 1), integers_in(after, MAX_ORDER + 1)
    is_own = state[MAX_ORDER] == mark
    for k in range(len(lookup)):
        out[k] = state[k] if is_own else MISSING
    out[MAX_ORDER] = mark
    log10, length = _take(lookup, out, id, out, start_log10)
    return log10, length, id == UNK


@object_kernel
def _step(model: Pinned, before: Object, word: Object, after: Object) -> float:
    return _full_step(model, before, word, after)[0]


@kernel
def _each(model: Pinned, line: bytes, bos: bool, eos: bool) -> tuple[Array, Array, Array]:
    """The id, the score and the n-gram length at each position of a padded line, `<s>` included."""
    lookup, table, start_log10, _ = unpinned(model)
    words = chunk_ids(line, table)
    ids = np.empty(len(words) + 2, np.int32)
    ids[0], ids[-1] = BOS, EOS
    has_start = False
    for i in range(len(words)):
        ids[i + 1] = words[i]
        has_start |= words[i] == BOS
    ids, first = ids[1 - bos : len(ids) - 1 + eos], signed(bos)
    log10s, lengths = score_tokens(lookup, ids)
    if has_start:  # `score_tokens` has begun afresh there, which KenLM does not.
        state = find_contexts(lookup, ids[:first])
        for i in range(first, len(ids)):
            log10s[i], lengths[i] = _take(lookup, state, signed(ids[i]), state, start_log10)
    return ids, log10s, lengths


@kernel
def _total(model: Pinned, line: bytes, bos: bool, eos: bool) -> float:
    """The log probability of a padded line."""
    log10s = _each(model, line, bos, eos)[1]
    total = np.float32(0)  # In single precision, to give KenLM's very figure.
    for i in range(signed(bos), len(log10s)):
        total += np.float32(log10s[i])
    return total  # type: ignore[return-value]


@kernel
def _rows(model: Pinned, line: bytes, bos: bool, eos: bool, out: bytearray) -> int:
    """Write each word's `_SCORED` to `out`, and return how many there are."""
    ids, log10s, lengths = _each(model, line, bos, eos)
    rows = np.frombuffer(out, _SCORED)
    for i in range(signed(bos), len(ids)):
        row = rows[i - bos]
        row.log10, row.length, row.unknown = log10s[i], lengths[i], ids[i] == UNK
    return len(ids) - bos
