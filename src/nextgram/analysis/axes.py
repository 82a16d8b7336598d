"""The horizontal axis of a chart whose points are sections."""

from nextgram.analysis.charts import Spec, every_few, field
from nextgram.analysis.sections import Label

_MOST_LABELS = 32


def section_axis(by: str, labels: list[Label], to_scale: bool) -> Spec:
    """For the field `section`. With `to_scale`, numbers and dates are spaced by their values."""
    axis: Spec
    title = "Position, in words" if by == "window" else by[:1].upper() + by[1:]
    if to_scale and all(isinstance(label, int) for label in labels):
        axis = {
            "format": ",d" if by == "window" else "d",
            "grid": False,
            "tickMinStep": 1,
            "tickCount": 10,
        }
        return field("section", title=title, axis=axis, scale={"zero": False, "nice": False})
    if to_scale and by in ("month", "day") and all(str(label)[:4].isdigit() for label in labels):
        return field("section", "temporal", title=None, scale={"type": "utc"}, axis={"grid": False})
    shown = every_few(labels, _MOST_LABELS)
    crowded = sum(len(str(label)) + 2 for label in shown) > 100
    axis = {"values": shown, "labelAngle": -45 * crowded, "labelLimit": 170}
    return field("section", "ordinal", title=title, sort=None, axis=axis)
