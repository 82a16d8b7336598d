"""One section of entries → one level of the trie. Threads parse; one sort puts all in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import option
from nextgram.formats.arpa.entries import BadEntry, Entries, split_entries
from nextgram.formats.arpa.scanner import Scanner, shown
from nextgram.jit import address_of, kernel, prefetch
from nextgram.runtime.threads import in_order
from nextgram.text.vocabulary import UNK, Interner, Vocabulary
from nextgram.trie.search import MISSING
from nextgram.trie.trie import Trie

Result = TypeVar("Result")
_UNKNOWN_SPELLINGS = Vocabulary.of(["\n", "<unk>", "<UNK>"])


class SpelledEntries(NamedTuple):
    """Entries with their words spelled out as ids."""

    ngrams: Array
    log10s: Array
    backoffs: Array


@dataclass(frozen=True)
class Section:
    trie: Trie
    """Bare, and up to this section's level."""
    log10s: Array
    backoffs: Array
    """A weight for each n-gram, as a context."""
    entries: int
    """How many the file has, repeats and strays too."""
    strays: SpelledEntries | None = None
    """Entries whose prefix is not in the trie."""


def read_unigrams(scanner: Scanner) -> tuple[Vocabulary, Section]:
    """The markers and then the words in the file's order. A marker that it lacks gets NaN."""
    interner = Interner.with_markers()
    parts = [(np.empty(0, np.int32), np.empty(0, np.float32), np.empty(0, np.float32))]
    for words, entries in _parsed(scanner, 1, _checked_words, threads=1):
        parts.append((interner.add(words), entries.log10s, entries.backoffs))
    ids, log10s, backoffs = map(np.concatenate, zip(*parts, strict=True))
    size = len(interner)
    values = scattered(log10s, ids, size, np.nan), scattered(backoffs, ids, size, 0)
    return interner.vocabulary(), Section(Trie.of_unigrams(size), *values, len(ids))


def read_ngrams(scanner: Scanner, words: Vocabulary, trie: Trie, threads: int) -> Section:
    """The section that follows the levels in `trie`."""
    order, place = trie.order + 1, partial(_place, words, trie)
    nothing = np.empty(0, np.uint8)
    empty = place(nothing, split_entries(nothing, order))
    parts = [empty, *_parsed(scanner, order, place, threads)]
    columns = in_order(np.concatenate, zip(*parts, strict=True), threads)
    contexts, last_words, log10s, backoffs, *strays = columns
    del parts
    trie, (nodes,) = trie.extended([(contexts, last_words)], threads)
    in_place = partial(scattered, nodes=nodes, size=trie.sizes[-1], default=0)
    log10s, backoffs = in_order(in_place, [log10s, backoffs], threads)
    return Section(trie, log10s, backoffs, len(nodes) + len(strays[0]), SpelledEntries(*strays))


def _parsed(
    scanner: Scanner, order: int, then: Callable[[Array, Entries], Result], threads: int
) -> Iterator[Result]:
    def parse(text: Array) -> tuple[int, Result | str]:
        """The lines in the run and its result; or the line at fault and the cause."""
        try:
            entries = split_entries(text, order)
            return entries.lines, then(text, entries)
        except BadEntry as fault:
            before, after = text[: fault.offset].tobytes(), text[fault.offset :].tobytes()
            line = before.rpartition(b"\n")[2] + after.partition(b"\n")[0]
            return before.count(b"\n") + 1, f"cannot read {shown(line)}: {fault.cause}"

    for lines, result in in_order(parse, scanner.entries(), threads):
        if isinstance(result, str):
            raise scanner.refusal(result, ahead=lines)
        scanner.line += lines
        yield result


def _checked_words(text: Array, entries: Entries) -> tuple[Vocabulary, Entries]:
    try:
        text.tobytes().decode()
    except UnicodeDecodeError as error:
        cause = (
            f"it is not UTF-8; name the file's encoding with {option('encoding')}, such as latin-1"
        )
        raise BadEntry(error.start, cause) from None
    return Vocabulary(text, entries.spans), entries


def _place(words: Vocabulary, trie: Trie, text: Array, entries: Entries) -> tuple[Array, ...]:
    """The context, last word and values of each entry; then the `SpelledEntries` of the strays."""
    ids = words.find(Vocabulary(text, entries.spans))
    unknown = entries.spans[np.flatnonzero(ids == UNK)]
    absent = unknown[_UNKNOWN_SPELLINGS.find(Vocabulary(text, unknown)) == 0].tolist()
    for start, stop in absent[:1]:
        raise BadEntry(start, f"{shown(text[start:stop].tobytes())} is not among the unigrams")
    ngrams = ids.reshape(-1, trie.order + 1)
    contexts = trie.find(ngrams[:, :-1])
    lost = np.flatnonzero(contexts == MISSING)
    strays = ngrams[lost], entries.log10s[lost], entries.backoffs[lost]
    columns = contexts, ngrams[:, -1].copy(), entries.log10s, entries.backoffs
    return *(np.delete(column, lost) if len(lost) else column for column in columns), *strays


def scattered(values: Array, nodes: Array, size: int, default: float) -> Array:
    out = np.full(size, default, np.float32)
    scatter(values, nodes, out)
    return out


@kernel
def scatter(values: Array, nodes: Array, out: Array) -> None:
    """`out[nodes] = values`, where the first of several values for a node wins."""
    for i in range(len(nodes) - 1, -1, -1):
        prefetch(address_of(out) + 4 * nodes[max(i - 32, 0)])
        out[nodes[i]] = values[i]
