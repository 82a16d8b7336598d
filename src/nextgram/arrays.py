"""The types of arrays, and how a long one is cut into spans."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # One element of a structured array.
Span: TypeAlias = tuple[int, int]
SPAN_LENGTH = 1 << 18  # Elements per task: its arrays stay in the processor's cache.


def index_type(largest: int) -> np.dtype[Any]:
    """The narrower of the two integer types that kernels use, if it can hold `largest`."""
    return np.dtype(np.int32 if largest < 2**31 else np.int64)


def cut(length: int, size: int = SPAN_LENGTH) -> list[Span]:
    """Cover `range(length)` with spans of `size`."""
    return [(start, min(start + size, length)) for start in range(0, length, size)]
