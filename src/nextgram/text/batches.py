"""Documents → Batch: a few megabytes of UTF-8, cut into sentences, that one task can encode."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import InputError
from nextgram.sources.documents import BLOCK_SIZE, Documents
from nextgram.text.characters import PADDING
from nextgram.text.layout import SAMPLE_BYTES, split_documents
from nextgram.text.sentences import Splitter

_LOOKAHEAD = 256  # A sentence end this near the cut may depend on text that is yet to come.
_LAST_GAP = re.compile(rb"(?s).*[^\0-\x20](?=[\0\t-\r ])")
_LAST_LETTER = re.compile(rb"(?s).+(?=[\x21-\x7e\xe4-\xe9]|\xe0\xb8[\x81-\xae])")


@dataclass(frozen=True)
class Batch:
    text: Array
    """UTF-8 exactly as the sources had it, then `PADDING`."""
    ends: Array
    """The offset at which each sentence ends. The next begins there; some are blank."""
    rows: Array
    """For each sentence, its document's number within this batch."""
    layouts: Array
    """For each document, how it was split."""
    documents: Sequence[Documents]
    """Where the documents came from, for their sources and metadata."""
    resumes: bool = False
    """The first document began in an earlier batch."""
    rejoins: bool = False
    """So did the first sentence."""
    unfinished: bool = False
    """The last sentence is longer than a batch, and goes on in the next one."""


def utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        near = ascii(text[max(error.start - 20, 0) : error.end])
        raise InputError(f"the text has a broken character (a lone surrogate) at {near}") from None


def padded(data: bytes) -> Array:
    return np.frombuffer(data + PADDING, np.uint8)


def make_batches(
    documents: Iterable[Documents], layout: int, splitter: Splitter, size: int = BLOCK_SIZE
) -> Iterator[Batch]:
    """Small documents share a batch; a long one is cut between sentences where it can be."""
    stream = iter(documents)
    waiting: list[Documents] = []
    length = 0
    for block in stream:
        if waiting and (block.continues or length >= size // 2):
            yield _whole_documents(waiting, layout, splitter)
            waiting, length = [], 0
        if block.continues:
            yield from _long_document(block, stream, layout, splitter)
        elif block.texts:
            waiting.append(block)
            length += sum(map(len, block.texts)) + len(block.texts)
    if waiting:
        yield _whole_documents(waiting, layout, splitter)


def _whole_documents(blocks: list[Documents], layout: int, splitter: Splitter) -> Batch:
    texts = [text for block in blocks for text in block.texts]
    text = padded(utf8("\0".join(texts) + "\0"))
    ends = np.flatnonzero(text[: -len(PADDING)] == 0) + 1
    if len(ends) != len(texts):  # Some text has a NUL of its own.
        ends = np.cumsum([len(one.encode()) + 1 for one in texts])
    layouts = np.full(len(texts), layout)
    sentences = split_documents(text, ends, layouts, splitter)
    return Batch(text, sentences[:, 0].copy(), sentences[:, 1].copy(), layouts, blocks)


def _long_document(
    first: Documents, stream: Iterator[Documents], layout: int, splitter: Splitter
) -> Iterator[Batch]:
    layouts = np.array([layout])
    block, pending, resumes, rejoins = first, b"", False, False
    while True:
        pending = b"".join((pending[: -len(PADDING)], utf8(block.texts[0]), PADDING))
        length = len(pending) - len(PADDING)
        if length >= SAMPLE_BYTES or not block.continues:
            text = np.frombuffer(pending, np.uint8)
            ends = split_documents(text, np.array([length]), layouts, splitter)[:, 0]
            ends = ends[ends < length - _LOOKAHEAD] if block.continues else ends.copy()
            unfinished = not len(ends)
            if unfinished:
                ends = np.array([safe_cut(pending, length - _LOOKAHEAD)])
            text = text[: ends[-1] + len(PADDING)]
            rows = np.zeros_like(ends)
            yield Batch(text, ends, rows, layouts, [first], resumes, rejoins, unfinished)
            pending, resumes, rejoins = pending[ends[-1] :], True, unfinished
        if not block.continues:
            return
        block = next(stream)


def safe_cut(data: bytes, stop: int) -> int:
    """A place before `stop` that is between words, or failing that, between whole characters."""
    start = stop - SAMPLE_BYTES // 2
    match = _LAST_GAP.match(data, start, stop) or _LAST_LETTER.match(data, start, stop)
    if match:
        return match.end()
    while data[stop] & 0xC0 == 0x80:
        stop -= 1
    return stop
