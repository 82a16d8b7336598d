"""KenLM's probing hash tables, and the kernels that score with them where they lie.

Each order has a table with linear probing. An entry is a 64-bit key, a float32 log probability
and, below the top order, a float32 back-off weight. Unigrams are an array, with no keys.
`state[k]` holds the k-th last word in its high half, and the last k words' back-off in its low.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

import numpy as np
import xxhash

from nextgram.arrays import Array, Record
from nextgram.errors import InputError, ModelFileError, file_errors
from nextgram.jit import as_float, inline, kernel, load, prefetch, signed, unsigned
from nextgram.storage import bytes_of
from nextgram.text.vocabulary import BOS, EOS, UNK
from nextgram.trie.packed import PackedTrie
from nextgram.trie.search import MISSING

SIGN = 1 << 31
"""Set in a probability below the top order if no longer n-gram ends with this one."""
NO_CONTEXT = SIGN
"""The bits of -0.0: as a back-off, it says that no longer n-gram begins with this one."""
LOW_HALF = (1 << 32) - 1
MAX_PROBES = 1 << 16  # Sound tables stay below it down to 1.03 buckets an entry; KenLM makes 1.5.
SUFFIX_FACTOR, WORD_FACTOR = np.uint64(8978948897894561157), np.uint64(17894857484156487943)
TABLE = np.dtype([(name, np.int64) for name in ("address", "buckets", "stride", "bos", "eos")])
_BLOCK = 256


class HashTable(NamedTuple):
    """Where one order lies in a file."""

    offset: int
    buckets: int
    stride: int
    entries: int


class ProbingTables(PackedTrie):
    """Stands where a model has its trie. Its n-grams can be looked up, but not listed."""

    has_counts = quantised = False
    path: str | None = None
    """The file that `data` is all of, if there is one."""

    def __init__(self, data: Array, tables: Sequence[HashTable], bos: int, eos: int) -> None:
        """`bos` and `eos` are the file's ids of the markers, or 0. Other words keep their order."""
        self.data, self.tables, self.markers = data, tables, (bos, eos)
        self.sizes, self.order = [table.entries for table in tables], len(tables)
        rows = [
            (data.ctypes.data + one.offset, one.buckets, one.stride, bos, eos) for one in tables
        ]
        self._records = np.array(rows, TABLE)

    @property
    def lookup(self) -> Array:
        return self._records

    @property
    def arrays(self) -> NoReturn:  # type: ignore[override]
        raise InputError(
            "a KenLM probing file can score text but cannot list its n-grams, as this needs; "
            "convert it first, with `nextgram convert lm.binary lm.ngram` or `model.save`"
        )

    shapes = columns = levels = arrays

    @property
    def nbytes(self) -> int:
        return sum(table.buckets * table.stride for table in self.tables)

    def loaded(self) -> "ProbingTables":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Other processes map the same file if it is still there, and otherwise get a copy."""
        layout, sample = (self.tables, *self.markers), _sample_of(self.data)
        with suppress(OSError, ValueError):
            if self.path and _sample_of(np.memmap(self.path, mode="r")) == sample:
                return _remapped, (self.path, sample, *layout)
        return ProbingTables, (self.data, *layout)


def _sample_of(data: Array) -> bytes:
    """Enough of a file to tell it from another, since it has no checksum."""
    return xxhash.xxh3_128_digest(
        data[:: len(data) // 256 | 1].tobytes() + data[:4096].tobytes(), len(data)
    )


def _remapped(
    path: str, sample: bytes, tables: Sequence[HashTable], bos: int, eos: int
) -> ProbingTables:
    with file_errors("read this pickled model's file,", path), open(path, "rb") as file:
        found = ProbingTables(bytes_of(file), tables, bos, eos)
    if _sample_of(found.data) != sample:
        raise InputError(f"{path} is not the file that this model was loaded from; load it again")
    found.path = path
    return found


@inline
def key_with(suffix_key: int, first_word: int) -> int:
    """The key of an n-gram, from its suffix's. A unigram's key is its id."""
    return signed(unsigned(suffix_key) * SUFFIX_FACTOR ^ unsigned(1 + first_word) * WORD_FACTOR)


@inline
def home(key: int, buckets: int) -> int:
    return signed(unsigned(key) % unsigned(buckets))


@inline
def fetched(table: Record, key: int) -> int:
    """The address at which the search for a key starts. Half of them go on into the next line."""
    address: int = table.address + table.stride * home(key, table.buckets)
    prefetch(address)
    prefetch(address + 56)
    return address


@inline
def probe(table: Record, key: int, address: int) -> int:
    """The address of a key's entry, or 0."""
    end = table.address + table.stride * table.buckets
    for _ in range(MAX_PROBES):
        found = load(address)
        if found == 0 or found == key:
            return address if found else 0
        address += table.stride
        address = table.address if address == end else address
    raise ModelFileError("the model's hash table is full: it is damaged, or was built with -p 1")


@inline
def _values(table: Record, entry: int) -> int:
    """The probability's bits in the low half and the back-off's in the high."""
    return load(entry + 4) >> 32 if table.stride == 12 else load(entry + 8)


@inline
def _file_id(table: Record, word: int) -> int:
    other = word - 2
    other += unsigned(min(table.bos, table.eos) - 1) < unsigned(other)  # Never if it is 0.
    other += unsigned(max(table.bos, table.eos) - 1) < unsigned(other)
    return other if word > EOS else UNK if word == UNK else table.bos if word == BOS else table.eos


@inline
def step(tables: Array, state: Array, word: int, after: Array | None) -> tuple[float, int]:
    key = last = _file_id(tables[0], word)
    values, longer = load(tables[0].address + tables[0].stride * key), key
    for k in range(1, len(tables)):  # All the keys are known, so their cache misses can overlap.
        if state[k] == MISSING:
            break
        longer = key_with(longer, state[k] >> 32)
        fetched(tables[k], longer)
    backoff, length, kept = 0.0, 1, 0
    for k in range(1, len(tables)):
        context, entry = state[k], 0
        if after is not None:
            after[k] = last << 32 | values >> 32 & LOW_HALF
            kept = k if length == k and values >> 32 & LOW_HALF != NO_CONTEXT else kept
        if context == MISSING:
            break
        last = context >> 32
        if length == k and not values & SIGN:
            key = key_with(key, last)
            entry = probe(tables[k], key, fetched(tables[k], key))
        if entry:
            values, length = _values(tables[k], entry), k + 1
        else:
            backoff += as_float(context)
    if after is not None:
        after[0] = 0
        for k in range(kept + 1, len(tables)):
            after[k] = MISSING
    return -np.inf if word == BOS and length == 1 else backoff + as_float(values | SIGN), length


@inline
def score_word(tables: Array, state: Array, word: int) -> tuple[float, int]:
    return step(tables, state, word, None)


@inline
def advance(tables: Array, state: Array, word: int) -> None:
    step(tables, state, word, state)


@inline
def backoff_at(tables: Array, state: Array, k: int) -> float:
    return as_float(state[k])


@kernel
def score_tokens(tables: Array, ids: Array) -> tuple[Array, Array]:
    """It works level by level over a block of positions: hash and prefetch all, then probe all."""
    order, width = len(tables), min(len(ids), _BLOCK)
    log10s, lengths = np.empty(len(ids), np.float64), np.empty(len(ids), np.uint8)
    scratch = np.empty((order + 5, width + 1), np.int64)
    done = 0
    while done < len(ids):
        first = max(done - order + 1, 0)
        block = ids[first : first + width]
        _score_block(tables, block, done - first, scratch, log10s[first:], lengths[first:])
        done = first + len(block)
    return log10s, lengths


@inline
def _score_block(
    tables: Array, block: Array, first: int, scratch: Array, log10s: Array, lengths: Array
) -> None:
    """Score the positions from `first` on. Those before are only their history."""
    words, keys, longest = scratch[0], scratch[1], scratch[2]
    places, addresses = scratch[3], scratch[4]
    values = scratch[5:]  # Of the n-gram of length k + 1 that ends at i.
    one, size = unsigned(1), unsigned(len(block))
    for i in range(size):
        words[i] = keys[i] = _file_id(tables[0], signed(block[i]))
        prefetch(tables[0].address + tables[0].stride * words[i])
    count = unsigned(0)
    for i in range(size):
        values[0, i], longest[i] = load(tables[0].address + tables[0].stride * words[i]), 0
        places[count] = i
        count += unsigned((i > 0) & (block[i] != BOS))
    for k in range(1, len(tables)):
        table, shorter, wanted = tables[k], values[k - 1], unsigned(0)
        for row in range(count):
            # An n-gram can be there only if its context and its suffix both say so.
            i = unsigned(places[row])
            goes_on = (longest[i - one] == k - 1) & (shorter[i - one] >> 32 != -NO_CONTEXT)
            places[wanted] = i
            wanted += unsigned(goes_on & (shorter[i] & SIGN == 0))
        for row in range(wanted):
            i = unsigned(places[row])
            keys[i] = key_with(keys[i], words[i - unsigned(k)])
            addresses[row] = fetched(table, keys[i])
        count = unsigned(0)
        for row in range(wanted):
            i = unsigned(places[row])
            entry = probe(table, keys[i], addresses[row])
            values[k, i] = _values(table, entry if entry else addresses[row])
            longest[i] += entry != 0
            places[count] = i
            count += unsigned(entry != 0)
    for i in range(unsigned(first), size):
        log10 = np.float64(as_float(values[longest[i], i] | SIGN))
        for k in range(longest[i], min(longest[i - one] + 1, len(tables) - 1) if i else 0):
            log10 += as_float(values[k, i - one] >> 32)
        log10s[i], lengths[i] = -np.inf if block[i] == BOS else log10, longest[i] + 1
