"""Results that can be drawn. One Vega-Lite spec serves files, notebooks and web pages."""

import json
import re
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, TypeAlias

from nextgram.errors import InputError, require
from nextgram.files import PathLike, check_output, check_path, write_output

Spec: TypeAlias = dict[str, Any]

BLUE, RED, GREY = "#3573b9", "#d1603d", "#8a929c"
WIDTH, HEIGHT = 720, 320
FORMATS = (".png", ".svg", ".html")
_MOST_BARS = 50
_PACKAGES = "altair vl-convert-python"
_STYLE = {
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 15, "offset": 14},
    "axis": {"labelFontSize": 11, "titleFontWeight": "normal", "gridOpacity": 0.5},
    "style": {"halo": {"stroke": "white", "strokeWidth": 4, "strokeJoin": "round"}},
    "legend": {"labelFontSize": 12, "labelLimit": 260},
}
_PAGE = """<!doctype html>
<html><head><meta charset="utf-8"><title>Chart</title><script>{bundle}</script></head>
<body><div id="chart"></div>
<script>vegaEmbed("#chart", {spec}, {{renderer: "svg", actions: false}});</script></body></html>
"""


class Drawable(ABC):
    @abstractmethod
    def _drawing(self) -> Spec: ...

    def spec(self) -> Spec:
        """The chart as Vega-Lite, with its data inside. This needs no other package."""
        schema = "https://vega.github.io/schema/vega-lite/v6.json"
        return {"$schema": schema, "config": _STYLE, "padding": 14, **self._drawing()}

    def chart(self) -> Any:
        """The chart as an Altair object, which shows itself in a notebook."""
        # Altair writes the data into a script as it is, where such text would end the script.
        spec = re.sub(r"(?i)<(?=/script|!--)", "<\u200b", json.dumps(self.spec()))
        return require("altair", "a chart", _PACKAGES).Chart.from_dict(json.loads(spec))

    def plot(self, path: PathLike) -> None:
        """Save the chart as PNG, SVG or a page of HTML that works offline."""
        suffix = check_plot(path)
        convert = require("vl_convert", "a chart", _PACKAGES)
        if suffix == ".png":
            data = convert.vegalite_to_png(self.spec(), scale=2)
        elif suffix == ".svg":
            data = convert.vegalite_to_svg(self.spec()).encode()
        else:
            spec = json.dumps(self.spec()).replace("<", "\\u003c")  # Text must not end the script.
            data = _PAGE.format(bundle=convert.javascript_bundle(), spec=spec).encode()
        with write_output(path, "chart") as file:
            file.write(data)


def check_plot(path: PathLike) -> str:
    """Refuse, before the work starts, a chart that cannot be saved. Returns its suffix."""
    check_path(path)
    suffix = Path(path).suffix.lower()
    if suffix not in FORMATS:
        raise InputError(f"a chart's file must end in {', '.join(FORMATS)}; not {path}")
    check_output(path, "chart")
    require("vl_convert", "a chart", _PACKAGES)
    return suffix


def field(name: str, kind: str = "quantitative", **details: Any) -> Spec:
    """One channel of an encoding."""
    return {"field": name, "type": kind, **details}


def bar_chart(title: str, rows: list[Spec], label: str, value: str, axis_title: str) -> Spec:
    """A bar for each of the first rows."""
    cut = f"The first {_MOST_BARS} of {len(rows):,}" if len(rows) > _MOST_BARS else ""
    labels = {"labelLimit": 320, "ticks": False, "labelPadding": 6}
    return {
        "title": {"text": title, "subtitle": cut},
        "data": {"values": rows[:_MOST_BARS]},
        "width": WIDTH - 200,
        "height": {"step": 20},
        "mark": {"type": "bar", "color": BLUE, "tooltip": {"content": "data"}},
        "encoding": {
            "x": field(value, title=axis_title, axis={"tickCount": 6, "tickMinStep": 1}),
            "y": field(label, "nominal", sort=None, title=None, axis=labels),
        },
    }


def every_few(labels: list[Any], most: int) -> list[Any]:
    """As many evenly spaced labels as an axis has room for."""
    return labels[:: -(-len(labels) // most) or 1]
