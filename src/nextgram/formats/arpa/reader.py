"""An ARPA file → a model. Nothing is sized by the file's own counts, which are only checked."""

from dataclasses import replace
from io import BufferedReader

import numpy as np

from nextgram.backoff.contents import Contents
from nextgram.errors import ModelFileError, warn
from nextgram.formats.arpa.header import ZERO, Header, unescape
from nextgram.formats.arpa.repairs import closed, fill_in, mend_unigrams, mend_values
from nextgram.formats.arpa.scanner import Scanner, has_section, read_opening
from nextgram.formats.arpa.sections import Section, read_ngrams, read_unigrams
from nextgram.formats.signatures import refuse_foreign
from nextgram.runtime.threads import thread_count
from nextgram.storage import checking, is_saved_file
from nextgram.text.vocabulary import Vocabulary
from nextgram.trie.packed import PackedTrie
from nextgram.trie.trie import Trie


def read_arpa(
    stream: BufferedReader, name: str, encoding: str | None, threads: int | None
) -> Contents:
    """Each kind of repair gives one warning."""
    repairs = list[str]()
    if is_saved_file(stream.peek()):
        raise ModelFileError(f"{name} is a nextgram file, which loads only from a plain file")
    refuse_foreign(stream.peek(), name, encoding)
    if b"\n" not in stream.peek():  # Decoding also turns lone carriage returns into line ends.
        encoding = encoding or ("utf-8" if b"\r" in stream.peek() else None)
    scanner = Scanner(stream, name, encoding)
    header, claimed = read_opening(scanner)
    words, unigrams, header = _ranked_unigrams(scanner, header, repairs)
    sections = [unigrams]
    while has_section(scanner, scanner.next_line(), len(sections) + 1):
        sections.append(read_ngrams(scanner, words, sections[-1].trie, thread_count(threads)))
    if not unigrams.entries:
        raise scanner.refusal("the model has no unigrams")
    if scanner.next_line() is not None:
        repairs.append(f"the text after \\end\\ is ignored, from line {scanner.line:,}")
    _check_counts(claimed, sections, repairs)
    trie = _joined(sections, header, repairs)
    with checking(name):
        vocabulary = unescape(words) if header.escaped else words
    for repair in repairs:
        warn(f"{name}: {repair}")
    return Contents(header.rules, vocabulary, PackedTrie.of(trie), header.origin)


def _ranked_unigrams(
    scanner: Scanner, header: Header, repairs: list[str]
) -> tuple[Vocabulary, Section, Header]:
    words, found = read_unigrams(scanner)
    repeats = found.entries - int(np.count_nonzero(~np.isnan(found.log10s)))
    if repeats:
        repairs.append(_repeated(1, repeats))
    ids, origin = mend_unigrams(words, found, header.origin, repairs)
    unigrams = Section(
        Trie.of_unigrams(len(ids)), found.log10s[ids], found.backoffs[ids], found.entries
    )
    return words.select(ids), unigrams, replace(header, origin=origin)


def _check_counts(claimed: list[int], sections: list[Section], repairs: list[str]) -> None:
    found = [section.entries for section in sections] + [0] * (len(claimed) - len(sections))
    claimed = claimed + [0] * (len(found) - len(claimed))
    stale = [
        f"{said:,} {n}-grams but the file has {there:,}"
        for n, (said, there) in enumerate(zip(claimed, found, strict=True), 1)
        if said != there
    ]
    if stale:
        repairs.append(f"the header says {', and '.join(stale)}; the entries are used")
    for n, section in enumerate(sections, 1):
        distinct = len(section.log10s) + len(section.strays.ngrams) if section.strays else None
        if distinct is not None and distinct < section.entries:
            repairs.append(_repeated(n, section.entries - distinct))


def _repeated(order: int, count: int) -> str:
    return f"repeated {order}-grams keep their first entry ({count:,} left out)"


def _joined(sections: list[Section], header: Header, repairs: list[str]) -> Trie:
    if header.unigram and len(sections) == 2 and not sections[1].entries:
        sections = sections[:1]
    mend_values(sections, repairs)
    trie = replace(
        sections[-1].trie,
        log10s=[section.log10s for section in sections],
        backoffs=[np.zeros(1, np.float32), *(section.backoffs for section in sections[:-1])],
    )
    for values in trie.log10s + trie.backoffs if header.has_zeros else ():
        values[values == ZERO] = -np.inf
    trie = closed(trie, [one.strays for one in sections if one.strays])
    fill_in(trie, repairs)
    return replace(trie)  # Without the suffix links, which are large.
