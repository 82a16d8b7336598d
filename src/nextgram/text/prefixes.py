"""The tokens that begin with given characters, as one range of a sorted order."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from nextgram.arrays import Array
from nextgram.text.batches import utf8
from nextgram.text.vocabulary import Vocabulary


class Prefixes:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.order: Array = arrays["order"].copy()
        """The ids in the order of their spelling."""
        self.places: Array = np.empty_like(self.order)
        self.places[self.order] = np.arange(len(self.order))
        self._sorted = arrays["sorted"].tobytes().split(b"\0")[:-1]

    @staticmethod
    def arrays(spellings: Vocabulary) -> dict[str, Array]:
        """`spellings` is a vocabulary, or a copy of it with each token folded in some way."""
        spelled = spellings.to_bytes().split(b"\0")[:-1]
        order = np.array(sorted(range(len(spelled)), key=spelled.__getitem__), np.int32)
        return {"order": order, "sorted": np.frombuffer(spellings.to_bytes(order), np.uint8)}

    def range(self, prefix: str) -> tuple[int, int]:
        """The part of `order` whose tokens begin with `prefix`."""
        data = utf8(prefix)
        low = bisect_left(self._sorted, data)
        return low, bisect_left(self._sorted, data + b"\xff", low)

    def next_characters(self, prefix: str) -> list[str]:
        """Each character that follows `prefix` in some token."""
        (at, high), found = self.range(prefix), list[str]()
        while at < high:
            following = self._sorted[at].decode()[len(prefix) : len(prefix) + 1]
            found += following
            at = self.range(prefix + following)[1] if following else at + 1
        return found


class TokenRange(NamedTuple):
    """The tokens `order[low:high]`, where `places` is the inverse of the permutation `order`."""

    order: Array
    places: Array
    low: int
    high: int
