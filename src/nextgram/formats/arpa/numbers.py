"""Decimal numbers in and out of byte arrays. Numba has neither `float(text)` nor `repr`."""

import numpy as np

from nextgram.arrays import Array
from nextgram.jit import address_of, inline, load, signed, unsigned

MAX_NUMBER_BYTES = 20
_LARGEST = 1e6  # No logarithm of a real probability or weight comes near.
_POWERS = 10.0 ** np.arange(309)
_ZERO, _POINT, _MINUS, _PLUS, _E = b"0.-+e"
_LOWER_CASE = 0x2020202020202020
_INF, _INFINITY = (int.from_bytes(word, "little") for word in (b"inf", b"infinity"))


@inline
def read_number(text: Array, start: int, stop: int) -> float:
    """The value of `text[start:stop]`: finite or minus infinity; NaN for anything else."""
    negative = text[start] == _MINUS
    at = first = start + (negative | (text[start] == _PLUS))
    mantissa, point = 0.0, -1
    while at < stop:
        digit = signed(text[unsigned(at)]) - _ZERO
        if 0 <= digit <= 9:
            mantissa = 10 * mantissa + digit
        elif digit == _POINT - _ZERO and point < 0:
            point = at
        else:
            break
        at += 1
    if at - first == (point >= 0):
        word = load(address_of(text) + first) | _LOWER_CASE
        short, long = stop - first == 3 and word & 0xFFFFFF == _INF, stop - first == 8
        return -np.inf if negative and (short or (long and word == _INFINITY)) else np.nan
    exponent = point + 1 - at if point >= 0 else 0
    if at < stop:
        sign = -1 if text[at + 1] == _MINUS else 1
        digits = at + 1 + (text[at + 1] == _MINUS or text[at + 1] == _PLUS)
        if text[at] | 32 != _E or not 0 < stop - digits <= 4:
            return np.nan
        power = 0
        for at in range(digits, stop):
            if not 0 <= signed(text[at]) - _ZERO <= 9:
                return np.nan
            power = 10 * power + signed(text[at]) - _ZERO
        exponent += sign * power
    scale = _POWERS[min(abs(exponent), len(_POWERS) - 1)]
    value: float = mantissa / scale if exponent < 0 else mantissa * scale
    if not value < _LARGEST:
        return -np.inf if negative else np.nan
    return -value if negative else value


@inline
def write_number(value: float, zero: float, out: Array, at: int) -> int:
    """Write a float32 in as few decimals as bring it back, and return where it ends.

    Minus infinity is written as `zero`.
    """
    value = np.float64(value) if abs(value) < _LARGEST else zero
    size, decimals = abs(value), 6
    scaled = np.rint(size * _POWERS[decimals])
    while decimals < 16 and np.float32(scaled / _POWERS[decimals]) != np.float32(size):
        decimals += 1
        scaled = np.rint(size * _POWERS[decimals])
    out[at] = _MINUS
    at += value < 0
    point = at + 1
    while scaled >= _POWERS[decimals + point - at]:
        point += 1
    digits, ten, end = unsigned(scaled), unsigned(10), point + decimals
    for place in range(end, point, -1):
        out[unsigned(place)] = unsigned(_ZERO) + digits % ten
        digits //= ten
    out[point] = _POINT
    for place in range(point - 1, at - 1, -1):
        out[unsigned(place)] = unsigned(_ZERO) + digits % ten
        digits //= ten
    while out[unsigned(end)] == _ZERO:
        end -= 1
    return end + (end != point)
