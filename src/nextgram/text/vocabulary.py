"""Tokens and their ids, held as arrays so that kernels can read them and files can map them."""

import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError, InputTypeError
from nextgram.model_cache import Build
from nextgram.storage import expect
from nextgram.text.batches import padded, utf8
from nextgram.text.characters import PADDING
from nextgram.text.chunks import concatenate, intern, look_up

UNK, BOS, EOS = 0, 1, 2
MARKERS = ("<unk>", "<s>", "</s>")
MAX_VOCABULARY = 1 << 28
MAX_TOKEN_BYTES = 1 << 16


class Vocabulary:
    """A read-only sequence of tokens: `vocabulary[id]`, `token in vocabulary`, `len`, iteration.

    A model's vocabulary has the three markers first, then its tokens from the most frequent down.
    """

    listed = True
    """False if a file holds only hashes of its tokens."""

    def __init__(self, text: Array, spans: Array) -> None:
        """Token `i` is the UTF-8 in `text[spans[i, 0] : spans[i, 1]]`; `text` ends in `PADDING`."""
        self.text, self.spans = text.view(), spans
        self.text.flags.writeable = False  # One array type, so each kernel is compiled once.

    @classmethod
    def of(cls, tokens: Iterable[str]) -> "Vocabulary":
        tokens = list(tokens)
        return cls.from_bytes(utf8("\0".join([*tokens, ""])), len(tokens))

    @classmethod
    def from_bytes(cls, data: bytes, size: int | None = None) -> "Vocabulary":
        """Tokens that each end in a NUL, as `to_bytes` writes them."""
        text = padded(data)
        stops = np.flatnonzero(text[: len(data)] == 0)
        if size is not None and size != len(stops):
            raise InputError("a token cannot contain a NUL character")
        spans = np.zeros((len(stops), 2), np.int64)
        spans[:, 1], spans[1:, 0] = stops, stops[:-1] + 1
        return cls(text, spans)

    @classmethod
    def from_file(cls, array: Array) -> "Vocabulary":
        """`from_bytes`, for data that may be damaged."""
        data = array.tobytes()
        data.decode()
        expect(data.startswith("\0".join([*MARKERS, ""]).encode()), "its markers are missing")
        return cls.from_bytes(data)

    def to_bytes(self, ids: Array | None = None, separator: int = 0) -> bytes:
        """The tokens `ids` (by default, all), each followed by a separator byte."""
        ids = np.arange(len(self), dtype=np.int32) if ids is None else ids.astype(np.int32)
        separators = np.full(len(ids), separator, np.int8)
        return concatenate(self.text, self.spans, ids, separators).tobytes()

    def select(self, ids: Array) -> "Vocabulary":
        """These tokens, numbered from 0 in this order."""
        return Vocabulary.from_bytes(self.to_bytes(ids))

    @cached_property
    def _known(self) -> "_KnownIds":
        return _KnownIds(self)

    @cached_property
    def tokens(self) -> list[str]:
        return self.to_bytes().decode().split("\0")[:-1]

    @cached_property
    def slots(self) -> Array:
        """The hash table that `chunks.look_up` reads."""
        interner = Interner(len(self))
        ids = interner.add(self)
        if len(interner) < len(self):  # A repeated token answers to one of its ids.
            own = np.zeros(len(interner), np.int64)
            own[ids] = np.arange(len(self))
            interner.slots[:, 1] = own[interner.slots[:, 1]]
        return interner.slots

    @property
    def table(self) -> tuple[Array, ...]:
        """What kernels find ids in."""
        return self.slots, self.text, self.spans

    def look_up(self, text: Array, spans: Array) -> Array:
        return look_up(self.slots, self.text, self.spans, text, spans)

    def keep_slots(self, keep: Callable[[Build], Mapping[str, Array]]) -> None:
        """Let `model_cache` supply `slots`, which for a large vocabulary are slow to fill."""
        if "slots" not in vars(self):
            self.slots = keep(lambda: {"": self.slots})[""].copy()

    def find(self, other: "Vocabulary") -> Array:
        """For each token of `other`, its id here, or `UNK`."""
        return self.look_up(other.text, other.spans)

    def id(self, token: str) -> int:
        """The token's id, or `UNK`."""
        return self._known[token]

    def ids(self, tokens: Iterable[str]) -> list[int]:
        return list(map(self._known.__getitem__, tokens))

    def __len__(self) -> int:
        return len(self.spans)

    def __getitem__(self, id: int) -> str:
        start, stop = self.spans[id].tolist()
        return self.text[start:stop].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        return iter(self.tokens)

    def __contains__(self, token: object) -> bool:
        return isinstance(token, str) and (self.id(token) != UNK or token == self[UNK])

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} tokens>"


Sequence.register(Vocabulary)


class _KnownIds(dict[str, int]):
    """Remembers the tokens asked for, since a dictionary of them all is slow to build."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = weakref.proxy(vocabulary)

    def __missing__(self, token: str) -> int:
        if not isinstance(token, str):
            raise InputTypeError(f"a token must be a string, not {token!r:.40}")
        own, data = self._vocabulary, utf8(token)
        id = int(own.look_up(padded(data), np.array([[0, len(data)]]))[0])
        if id != UNK:
            self[token] = id
        return id


class Interner:
    """A vocabulary that grows: each new token gets the next id."""

    def __init__(self, capacity: int = 0) -> None:
        self._size = 0
        self._allocate(capacity, 16 * capacity)

    @classmethod
    def with_markers(cls, capacity: int = 0) -> "Interner":
        interner = cls(capacity)
        interner.add(_MARKERS)
        return interner

    def __len__(self) -> int:
        return self._size

    def add(self, tokens: Vocabulary) -> Array:
        """The ids of `tokens`, which may repeat."""
        ids = np.empty(len(tokens), np.int32)
        done = 0
        while True:
            table = (self.slots, self._text, self._spans, self._size)
            more, self._size = intern(*table, tokens.text, tokens.spans[done:], ids[done:])
            done += more
            if done == len(ids):
                return ids
            self._grow(int(np.ptp(tokens.spans[done])))

    def vocabulary(self) -> Vocabulary:
        used = self._spans[self._size - 1, 1] if self._size else 0
        return Vocabulary(self._text[: used + len(PADDING)], self._spans[: self._size])

    def _allocate(self, capacity: int, text_bytes: int) -> None:
        slots = 1 << (max(capacity, 64) * 3 // 2).bit_length()
        self.slots = np.zeros((slots, 2), np.int64)
        self._spans = np.empty((slots * 2 // 3, 2), np.int64)
        self._text = np.empty(text_bytes + 1024, np.uint8)

    def _grow(self, next_length: int) -> None:
        if self._size >= MAX_VOCABULARY:
            raise InputError(f"the text has more than {MAX_VOCABULARY:,} distinct tokens")
        if self._size < len(self._spans):
            self._text = np.resize(self._text, 2 * len(self._text) + next_length)
            return
        known, self._size = self.vocabulary(), 0
        self._allocate(len(known) * 3 // 2, 2 * len(known.text))
        self.add(known)


_MARKERS = Vocabulary.of(MARKERS)
