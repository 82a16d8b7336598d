"""Count files, as SRILM writes them and Google's n-grams come: `n-gram<TAB>count` on each line."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from nextgram.arrays import Array, cut, index_type
from nextgram.backoff.contents import Contents
from nextgram.compression import compress, split_name
from nextgram.errors import InputError, option, warn
from nextgram.files import PathLike, write_output
from nextgram.formats.arpa.header import has_spaces
from nextgram.sources import open_bytes
from nextgram.sources.documents import Documents
from nextgram.text.batches import Batch
from nextgram.text.chunks import concatenate
from nextgram.text.corpus import VocabularyLimits, rank_tokens
from nextgram.text.rules import TextRules
from nextgram.text.tokenizers.base import intern_chunks
from nextgram.text.vocabulary import BOS, EOS, MARKERS, UNK, Interner, Vocabulary
from nextgram.trie.chunked import MAX_ORDER
from nextgram.trie.trie import Trie

Groups = list[tuple[Array, Array]]
"""Rows of ids, all of one length, and their counts."""

_ENTRY = re.compile(rb"([^\t]+)\t0*[1-9]\d* *\r?")
_HEADING = re.compile(rb"(?im)^[^\t\n]+\t(?:counts?|freq|frequency)(?=[\r\0]|$)")
_OF_A_YEAR = re.compile(rb"(?m)\t\d{4}(\t\d+)\t\d+(?=[\r\0]|$)")  # Google Books: matches, volumes.
_USUAL_ORDER = 5
_MAX_TOTAL = 1 << 53
_CAPITALS = {marker.upper(): marker for marker in MARKERS}


def looks_like_counts(path: str) -> bool:
    """Whether it has distinct n-grams with counts, rather than texts with ratings."""
    if not os.path.isfile(path):
        return False
    with open_bytes(path) as stream:
        head = stream.peek()
        is_whole = len(stream.read(len(head) + 1)) == len(head)
    lines = _plain(head).split(b"\n")[: None if is_whole else -1]
    entries = [_ENTRY.fullmatch(line) for line in lines if line.strip()]
    ngrams = {tuple(entry[1].split()) for entry in entries if entry}
    closed = all(len(ngram) <= _USUAL_ORDER or ngram[:-1] in ngrams for ngram in ngrams)
    repeats = len(ngrams) < len(entries)  # As they do, if there is a line for each year.
    return closed and bool(entries) and all(entries) and repeats == bool(_OF_A_YEAR.search(head))


def _plain(text: bytes) -> bytes:
    """With spaces in place of all but n-grams and counts, so that the lines keep their offsets."""
    text = _HEADING.sub(lambda found: b" " * len(found[0]), text)
    return _OF_A_YEAR.sub(lambda found: found[1].ljust(len(found[0])), text)


def read_counts(
    documents: Iterable[Documents], rules: TextRules, limits: VocabularyLimits, boundaries: bool
) -> tuple[Vocabulary, Trie, bool]:
    """The counts, added up where an n-gram is repeated; and whether they have sentence markers."""
    interner = Interner.with_markers()
    listed = len(interner.add(Vocabulary.of([*MARKERS, *sorted(limits.only or ())])))
    parts: dict[int, Groups] = defaultdict(list)
    for batch in TextRules("whitespace", split="lines").batches(documents):
        for rows, counts in _entries(batch, rules, interner):
            parts[rows.shape[1]].append((rows, counts))
    groups = [tuple(map(np.concatenate, zip(*own, strict=True))) for own in parts.values()]
    frequencies = np.zeros(len(interner))
    for rows, counts in groups:
        for column in rows.T:
            frequencies = np.maximum(frequencies, np.bincount(column, counts, len(interner)))
    if not frequencies[len(MARKERS) :].any() or frequencies.sum() > _MAX_TOTAL:
        raise InputError(f"the counts of words must add up to between 1 and {_MAX_TOTAL:,}")
    kept = rank_tokens(frequencies, limits, min(listed, len(interner)) if limits.only else 0)
    new_ids = np.full(len(interner), UNK, np.int32)
    new_ids[kept] = np.arange(len(kept))
    marked = boundaries and bool(frequencies[[BOS, EOS]].all())
    if boundaries and not marked:
        warn("the counts lack <s> or </s>, so the model has no sentence markers")
    usable = _usable([(new_ids[rows], counts) for rows, counts in groups], marked)
    return interner.vocabulary().select(kept), _completed(usable, len(kept)), marked


def _entries(batch: Batch, rules: TextRules, interner: Interner) -> Iterator[tuple[Array, Array]]:
    files = np.split(batch.text, batch.ends[np.flatnonzero(np.diff(batch.rows))])
    text = b"".join(_plain(file.tobytes()) for file in files)
    chunks = intern_chunks(np.frombuffer(text, np.uint8), batch.ends)
    lengths, spelled = chunks.lengths[chunks.lengths > 0], chunks.vocabulary.tokens
    lasts = np.cumsum(lengths) - 1
    is_count = [one.isascii() and one.isdigit() and len(one) < 17 for one in spelled]
    bad = ~np.array(is_count)[chunks.ids[lasts]] | (lengths < 2) | (lengths > MAX_ORDER + 1)
    for last, length in zip(lasts[bad][:1].tolist(), lengths[bad].tolist(), strict=False):
        line = " ".join(spelled[id] for id in chunks.ids[last + 1 - length : last + 1])
        raise InputError(
            f"the counts have the line {line[:60]!r}, which is not an n-gram of up to "
            f"{MAX_ORDER} tokens and a whole count; if it is text, use {option('counts', 'False')}"
        )
    numbers = np.array([int(one) if ok else 0 for one, ok in zip(spelled, is_count, strict=True)])
    used, ids = np.unique(np.delete(chunks.ids, lasts)), np.zeros(len(spelled), np.int32)
    words = (_CAPITALS.get(spelled[id]) or rules.tokenizer.fold(spelled[id]) for id in used)
    ids[used] = interner.add(Vocabulary.of(words))
    counts = numbers[chunks.ids[lasts]]
    for length in np.unique(lengths[counts > 0]).tolist():
        own = (lengths == length) & (counts > 0)
        yield ids[chunks.ids[lasts[own, None] + np.arange(1 - length, 0)]], counts[own]


def _usable(groups: Groups, marked: bool) -> Groups:
    """Without the n-grams that have a marker where no sentence could."""
    usable, misplaced = [], 0
    for rows, counts in groups:
        bad = (rows[:, marked:] == BOS).any(axis=1)
        bad |= (rows[:, : rows.shape[1] - marked] == EOS).any(axis=1)
        usable += [] if bad.all() else [(rows[~bad], counts[~bad])]
        misplaced += int(bad.sum())
    if misplaced:
        where = "inside them" if marked else "in them"
        warn(f"left out {misplaced:,} n-grams that have <s> or </s> {where}")
    if not usable:
        raise InputError("every n-gram has a sentence marker where none can be")
    return usable


def _completed(groups: Groups, vocabulary_size: int) -> Trie:
    """Each n-gram occurs at least as often as the longer ones that begin with it, or end so."""
    order = max(rows.shape[1] for rows, _ in groups)
    trie = Trie.of_ngrams([rows for rows, _ in groups], vocabulary_size, order)
    counts = [np.zeros(size) for size in trie.sizes]
    for rows, given in groups:
        depth = rows.shape[1] - 1
        counts[depth] += np.bincount(trie.find(rows), given, trie.sizes[depth])
    for depth in range(order - 1, 0, -1):
        for shorter in (trie.parents(depth), trie.suffix_links[depth]):
            least = np.bincount(shorter, counts[depth], trie.sizes[depth - 1])
            np.maximum(counts[depth - 1], least, out=counts[depth - 1])
    dtype = index_type(int(counts[0].sum()))
    return replace(trie, counts=[level.astype(dtype) for level in counts])


def write_counts(contents: Contents, path: PathLike) -> None:
    """Every n-gram that occurred, with its markers, from the shortest up."""
    if not contents.trie.has_counts:
        raise InputError(f"the model has no counts to write to {path}; write ARPA instead")
    if has_spaces(contents.vocabulary):
        raise InputError(f"the model has tokens with white space, which {path} could not hold")
    trie, size = contents.trie.loaded().unpacked(["counts"]), len(contents.vocabulary)
    with write_output(path, "counts") as file:
        for depth, counts in enumerate(trie.counts):
            numbers = np.unique(counts)
            spellings = Vocabulary.of([*contents.vocabulary, *map(str, numbers.tolist())])
            ends = np.frombuffer(b" " * depth + b"\t\n", np.int8)
            for start, stop in cut(len(counts)):
                nodes = start + np.flatnonzero(counts[start:stop])
                columns = trie.spell(depth, nodes), size + numbers.searchsorted(counts[nodes])
                ids = np.column_stack(columns).astype(np.int32).reshape(-1)
                lines = concatenate(spellings.text, spellings.spans, ids, np.tile(ends, len(nodes)))
                file.write(compress(lines, split_name(path)[1]))
