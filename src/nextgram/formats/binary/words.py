"""The list of words that ends a binary file."""

import numpy as np

from nextgram.arrays import Array
from nextgram.errors import option
from nextgram.storage import expect
from nextgram.text.hashed import HashedVocabulary, hashes_of
from nextgram.text.vocabulary import MARKERS, Vocabulary
from nextgram.trie.search import MISSING


def listed_words(data: Array, count: int) -> Vocabulary:
    """The first `count` words of a list in which each ends in a NUL. They may be any bytes."""
    ends = np.flatnonzero(data == 0)
    expect(len(ends) >= count > 0, f"it is cut short, with {len(ends):,} of its {count:,} words")
    words = Vocabulary.from_bytes(data[: ends[count - 1] + 1].tobytes())
    expect(np.diff(words.spans).all(), "one of its words is empty")
    return words


def decoded(words: Vocabulary, encoding: str | None, repairs: list[str]) -> Vocabulary:
    """These toolkits take any bytes as a word, and one broken word must not cost the model."""
    data = words.to_bytes()
    text = data.decode(encoding or "utf-8", "backslashreplace")
    if text.count("\\") > data.decode(encoding or "utf-8", "ignore").count("\\"):
        pairs = zip(text.split("\0"), data.split(b"\0"), strict=False)
        broken = [word for word, raw in pairs if word.count("\\") > raw.count(b"\\")]
        repairs.append(
            f"words that are not {encoding or 'UTF-8'}, such as {broken[0]!r:.40}, will match no "
            f"text ({len(broken):,} of them); name the file's encoding with {option('encoding')}"
        )
    return Vocabulary.from_bytes(text.encode(), len(words))


def hashes(words: Vocabulary) -> Array:
    return (
        words.hashes if isinstance(words, HashedVocabulary) else hashes_of(words.text, words.spans)
    )


def markers_first(words: Vocabulary) -> tuple[Vocabulary, Array]:
    """The words in a model's order, and the file's id of each: `MISSING` for an absent marker."""
    markers, own = Vocabulary.of(MARKERS), hashes(words)
    expect(np.diff(np.sort(own)).all(), "it has a word twice")
    places = [np.append(np.flatnonzero(own == one), MISSING)[0] for one in hashes(markers)]
    others = np.delete(np.arange(len(words)), [place for place in places if place != MISSING])
    ids = np.concatenate([places, others])
    if not words.listed:
        return HashedVocabulary(np.concatenate([hashes(markers), own[others]])), ids
    return Vocabulary.from_bytes(markers.to_bytes() + words.to_bytes(others)), ids
