"""From a position among the tokens back to the original text, document and line."""

from bisect import bisect_left
from functools import cached_property, lru_cache, partial
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.index.collection import POSITION, START, Collection
from nextgram.jit import kernel
from nextgram.text.characters import PADDING, is_line_break
from nextgram.text.vocabulary import BOS, EOS

_BYTES_PER_CHARACTER = 8  # Room for the widest character, or for deep indentation.


class Passage(NamedTuple):
    """Text as it is written, line breaks and all. `line` is that of the match."""

    document: str
    line: int
    before: str
    match: str
    after: str


class Places:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._edges = lru_cache(4)(partial(_token_edges, collection))

    def span(self, position: int, length: int = 1) -> tuple[int, int]:
        """The bytes that a run of tokens came from."""
        return self._edge(position, 0), self._edge(position + length - 1, 1)

    def _edge(self, position: int, side: int) -> int:
        firsts = self._collection.sentences[POSITION]
        sentence = max(int(firsts.searchsorted(position, "right")) - 1, 0)
        edges = self._edges(sentence)
        return edges[max(min(2 * (position - int(firsts[sentence])) + side, len(edges) - 1), 0)]

    def position_at(self, offset: int) -> int:
        """The first token that begins at or after a byte."""
        sentences = self._collection.sentences
        sentence = max(int(sentences[START].searchsorted(offset, "right")) - 1, 0)
        return int(sentences[POSITION, sentence]) + bisect_left(self._edges(sentence)[::2], offset)

    def document(self, offset: int) -> int:
        return int(self._collection.offsets[:-1].searchsorted(offset, "right")) - 1

    def where(self, offset: int) -> tuple[str, int]:
        """The document's name and the line, for a byte."""
        document, catalog = self.document(offset), self._collection.catalog
        first, own = self._line_breaks.searchsorted([self._collection.offsets[document], offset])
        return catalog.name(document), catalog.source(document)[0].first_line + int(own - first)

    def around(self, start: int, stop: int, width: int) -> tuple[str, str, str]:
        """A range of bytes, and up to `width` characters of its document on either side."""
        document, collection = self.document(start), self._collection
        first, last = collection.offsets[document : document + 2].tolist()
        reach = width * _BYTES_PER_CHARACTER
        left = one_line(collection.decode(max(first, start - reach), start) + "x")[:-1]
        right = one_line("x" + collection.decode(stop, min(last, stop + reach)))[1:]
        return (
            left[max(len(left) - width, 0) :],
            one_line(collection.decode(start, stop)),
            right[:width],
        )

    def passage(self, start: int, stop: int, width: int) -> Passage:
        """As `around`, but as written, and with "…" for a word that the width cuts through."""
        document, collection = self.document(start), self._collection
        first, last = collection.offsets[document : document + 2].tolist()
        reach = 4 * (width + 2)
        before = collection.decode(max(first, start - reach), start).lstrip()
        after = collection.decode(stop, min(last, stop + reach)).rstrip()
        before, after = whole_words(before[::-1], width)[::-1], whole_words(after, width)
        return Passage(*self.where(start), before, collection.decode(start, min(stop, last)), after)

    @cached_property
    def _line_breaks(self) -> Array:
        return _find_line_breaks(self._collection.text)


def whole_words(text: str, width: int) -> str:
    """If it is longer than `width`: cut, at white space if there is any, with "…" at the end."""
    if len(text) <= width:
        return text
    return (text[: width + 1] + "x").rsplit(None, 1)[0][:width] + "…"


def one_line(text: str) -> str:
    """`text` with each run of white space as one space, and none at the ends."""
    return " ".join(text.split())


def _token_edges(collection: Collection, sentence: int) -> list[int]:
    """The byte at which each of a sentence's tokens starts, then stops."""
    position, start, stop = collection.sentences[:, sentence].tolist()
    text = collection.decode(start, stop)
    tokens = collection.rules.tokenizer.locate(text)
    edges = [edge for token in tokens for edge in token[1:]] or [0, 0]
    if collection.ids[position - 1] not in (BOS, EOS):
        # Where a long sentence was cut, the gap before its next stretch may be tokens too.
        following = collection.sentences[POSITION, sentence + 1 : sentence + 2].tolist()
        own = collection.ids[position : following[0] if following else None]
        edges = [0, edges[0]] * (
            int(np.count_nonzero((own != BOS) & (own != EOS))) - len(tokens)
        ) + edges
    if not text.isascii():
        marks = sorted({0, *edges})
        sizes = (len(text[first:last].encode()) for first, last in pairwise(marks))
        edges = list(
            map(dict(zip(marks, accumulate(sizes, initial=0), strict=True)).__getitem__, edges)
        )
    return [start + edge for edge in edges]


@kernel
def _find_line_breaks(text: Array) -> Array:
    """The offset of each line break in padded UTF-8; CR LF counts once."""
    count = 0
    for byte in text:
        count += (byte == 10) | (byte == 13)
    breaks, count = np.empty(count, np.int64), 0
    for at in range(len(text) - len(PADDING)):
        if is_line_break(text, at):
            breaks[count] = at
            count += 1
    return breaks[:count]
