"""Walking through a file whose sizes cannot be trusted."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from nextgram.arrays import Array
from nextgram.storage import expect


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
