"""Charts made of block characters, for a terminal."""

import sys
from collections.abc import Sequence

_EIGHTHS = " ▏▎▍▌▋▊▉"
_HEIGHTS = "▁▂▃▄▅▆▇█"


def bars(values: Sequence[float], width: int = 24) -> list[str]:
    """A bar from the left for each value; the largest fills `width`."""
    scale = 8 * width / (max(values, default=0) or 1)
    lengths = (divmod(max(round(value * scale), 0), 8) for value in values)
    return [_printable("█" * whole + _EIGHTHS[part].strip()) for whole, part in lengths]


def two_sided_bars(values: Sequence[float], centre: float, width: int = 10) -> list[str]:
    """Bars to the left of a line for values below `centre`, and to the right for those above."""
    scale = width / (max((abs(value - centre) for value in values), default=0) or 1)
    lengths = (round((value - centre) * scale) for value in values)
    return [_printable(f"{'█' * -length:>{width}}│{'█' * length:<{width}}") for length in lengths]


def sparklines(series: Sequence[Sequence[float]], width: int = 64) -> list[str]:
    """A line for each series, all on one scale. Longer series are averaged down to `width`."""
    size = len(series[0])
    cells = min(size, width)
    spans = [slice(size * cell // cells, size * (cell + 1) // cells) for cell in range(cells)]
    means = [[sum(one[span]) / len(one[span]) for span in spans] for one in series]
    scale = (len(_HEIGHTS) - 1) / (max(map(max, means)) or 1)
    stretch = max(width // 2 // cells, 1)
    return [
        _printable(
            "".join((_HEIGHTS[round(mean * scale)] if mean else "·") * stretch for mean in one)
        )
        for one in means
    ]


def _printable(chart: str) -> str:
    """In ASCII, for a terminal that has no blocks."""
    if "utf" in (sys.stdout.encoding or "").lower():
        return chart
    return chart.translate(str.maketrans(_EIGHTHS + _HEIGHTS + "│·", "    ====_.-:=+*#| "))
