"""Reading KenLM's six kinds of binary file: two of hash tables, and four of tries."""

from collections.abc import Iterator

import numpy as np

from nextgram.arrays import Array
from nextgram.backoff.contents import Contents, Origin
from nextgram.backoff.probing import SIGN, HashTable, ProbingTables
from nextgram.formats.arpa.header import ZERO, unescape
from nextgram.formats.binary.cursor import Cursor
from nextgram.formats.binary.header import (
    ARRAY_TRIE,
    QUANTISED_ARRAY_TRIE,
    QUANTISED_TRIE,
    TRIE,
    WORD_ENTRY,
    BinaryHeader,
    TextSettings,
)
from nextgram.formats.binary.reverse_trie import Level, read_records, turned_round
from nextgram.formats.binary.words import decoded, hashes, listed_words, markers_first
from nextgram.storage import expect
from nextgram.text.hashed import HashedVocabulary
from nextgram.text.rules import TextRules
from nextgram.text.vocabulary import BOS, EOS, MARKERS, UNK, Vocabulary
from nextgram.trie.search import MISSING

_UNIGRAM = np.dtype([("log10", "<f4"), ("backoff", "<f4"), ("children", "<i8")])
_MAX_CODE_BITS = 25


def read_kenlm(data: Array, encoding: str | None, repairs: list[str]) -> Contents:
    cursor = Cursor(data)
    header = BinaryHeader.read(cursor)
    if header.kind < TRIE:
        return _read_probing(cursor, header, encoding, repairs)
    expect(cursor.one("<u8") + 1 == header.counts[0], "its vocabulary is misshapen")
    keys = cursor.take("<i8", header.counts[0])[:-1]
    levels = list(_trie_levels(cursor, header))
    return turned_round(_words(cursor, header, keys, encoding, repairs), levels, repairs)


def _words(
    cursor: Cursor, header: BinaryHeader, keys: Array, encoding: str | None, repairs: list[str]
) -> Vocabulary:
    """`keys` has the hash of each word after `<unk>`."""
    keys = np.concatenate([hashes(Vocabulary.of([MARKERS[UNK]])), keys])
    if not header.has_words:
        return HashedVocabulary(keys)
    words = listed_words(cursor.data[cursor.at :], len(keys))
    expect(np.array_equal(hashes(words), keys), "its words do not match their hashes")
    return decoded(words, encoding, repairs)


def _read_probing(
    cursor: Cursor, header: BinaryHeader, encoding: str | None, repairs: list[str]
) -> Contents:
    """The tables stay where they are. Kernels need only their bounds to be right."""
    version, size = cursor.take("<u4", 2).tolist()
    entries = cursor.take(WORD_ENTRY, header.buckets(0))
    entries = entries[entries["key"] != 0]
    fits = version == 0 and len(entries) + 1 == size <= header.counts[0] + 1
    entries = entries[np.argsort(entries["id"])]
    expect(
        fits and np.array_equal(entries["id"], np.arange(1, size)), "its vocabulary is misshapen"
    )
    tables = []
    for depth, count in enumerate(header.counts):
        buckets = header.buckets(depth) if depth else count + 1
        tables.append(HashTable(cursor.at, buckets, header.stride(depth), count if depth else size))
        cursor.take("u1", buckets * header.stride(depth))
    unigrams = cursor.data[tables[0].offset : tables[1].offset].reshape(tables[0].buckets, -1)
    settings = TextSettings.from_bytes(unigrams[size:].tobytes())
    words, ids = markers_first(_words(cursor, header, entries["key"], encoding, repairs))
    repairs += [
        f"it has no {MARKERS[id]}, which is scored as <unk>"
        for id in (BOS, EOS)
        if ids[id] == MISSING
    ]
    bos, eos = np.maximum(ids[[BOS, EOS]], UNK).tolist()
    start_log10 = float(np.fmax(-np.abs(unigrams[bos, :4].view("<f4")[0]), ZERO))
    return Contents(
        TextRules(settings.tokenizer, settings.lowercase, settings.split),
        unescape(words) if settings.escaped else words,
        ProbingTables(cursor.data, tables, bos, eos),
        Origin(boundaries=settings.boundaries, start_log10=start_log10),
    )


def _trie_levels(cursor: Cursor, header: BinaryHeader) -> Iterator[Level]:
    counts, top = header.counts, len(header.counts) - 1
    log10_bits, backoff_bits, tables = 31, 32, []
    if header.kind in (QUANTISED_TRIE, QUANTISED_ARRAY_TRIE):
        log10_bits, backoff_bits = cursor.take("u1", 8)[1:3].tolist()
        expect(max(log10_bits, backoff_bits) <= _MAX_CODE_BITS, "its codes are too long")
        tables = [cursor.take("<f4", 1 << bits) for bits in ([log10_bits, backoff_bits] * top)[:-1]]
    unigrams = cursor.take(_UNIGRAM, counts[0] + 2)
    yield Level(np.arange(counts[0]), unigrams["log10"], unigrams["backoff"], unigrams["children"])
    for depth in range(1, top + 1):
        values = [("log10", log10_bits), *[("backoff", backoff_bits)] * (depth < top)]
        widths = {"word": counts[0].bit_length(), **dict(values[::-1] if tables else values)}
        firsts = None
        if depth < top:
            widths["children"] = counts[depth + 1].bit_length()
            if header.kind >= ARRAY_TRIE:
                widths["children"], firsts = _high_parts(cursor, counts[depth], counts[depth + 1])
        fields = read_records(cursor, counts[depth], widths)
        nothing = np.empty(0, np.uint32)
        log10s, backoffs, children = (
            fields.get(name, nothing) for name in ("log10", "backoff", "children")
        )
        if tables:
            log10s = tables[2 * depth - 2][log10s]
            backoffs = tables[2 * depth - 1][backoffs] if depth < top else backoffs
        else:
            log10s |= SIGN
        if firsts is not None:
            runs = np.diff(firsts, append=len(children))
            children = np.repeat(np.arange(len(runs)) << widths["children"], runs) | children
        yield Level(fields["word"][:-1], log10s.view("<f4"), backoffs.view("<f4"), children)


def _high_parts(cursor: Cursor, count: int, children: int) -> tuple[int, Array]:
    """Raj and Whittaker's compressed pointers: the bits that each record keeps, and the first
    record with each value of the rest."""
    start, most = cursor.at, int(cursor.take("u1", 2)[1])
    bits = children.bit_length()
    chopped = min(
        range(min(most, bits) + 1), key=lambda k: (children >> bits - k) * 64 - (count + 1) * k
    )
    cursor.at = start + -start % 8 + 8
    firsts = cursor.take("<i8", (children >> bits - chopped) + 1)
    cursor.at = start + 8 + firsts.nbytes + 7
    rising = firsts[0] == 0 and (firsts[1:] >= firsts[:-1]).all() and firsts[-1] <= count + 1
    expect(rising, "its pointers are out of order")
    return bits - chopped, firsts
