"""Walking through a file whose sizes cannot be trusted."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from nextgram.arrays import Array
from nextgram.errors import option
from nextgram.storage import expect
from nextgram.text.vocabulary import Vocabulary


class Cursor:
    """Hands out the parts of a file in turn, as views. Use it under `storage.checking`."""

    def __init__(self, data: Array, at: int = 0) -> None:
        self.data, self.at = data, at

    def take(self, dtype: DTypeLike, count: int) -> Array:
        start, self.at = self.at, self.at + np.dtype(dtype).itemsize * count
        cut = f"it is cut short, with {len(self.data):,} of at least {self.at:,} bytes"
        expect(self.at <= len(self.data), cut)
        return self.data[start : self.at].view(dtype)

    def one(self, dtype: DTypeLike) -> Any:
        return self.take(dtype, 1)[0].item()

    def align(self) -> None:
        self.at += -self.at % 8


def read_words(data: Array, count: int, encoding: str | None, repairs: list[str]) -> Vocabulary:
    """The first `count` words of a list in which each ends in a NUL."""
    ends = np.flatnonzero(data == 0)
    expect(len(ends) >= count > 0, f"it is cut short, with {len(ends):,} of its {count:,} words")
    listed = data[: ends[count - 1] + 1].tobytes()
    try:
        text = listed.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        # These toolkits take any bytes as a word, and one such word must not cost the model.
        text = listed.decode(encoding or "utf-8", "backslashreplace")
        pairs = zip(text.split("\0"), listed.split(b"\0"), strict=False)
        broken = [word for word, raw in pairs if word.count("\\") > raw.count(b"\\")]
        repairs.append(
            f"words that are not {encoding or 'UTF-8'}, such as {broken[0]!r:.40}, will match no "
            f"text ({len(broken):,} of them); name the file's encoding with {option('encoding')}"
        )
    words = Vocabulary.from_bytes(text.encode(), count)
    expect(np.diff(words.spans).all(), "one of its words is empty")
    expect(np.array_equal(words.find(words), np.arange(count)), "it has a word twice")
    return words
