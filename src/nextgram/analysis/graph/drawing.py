"""`ChainGraph`: transitions as records, as DOT, and as a drawing that runs from left to right."""

import cmath
import math
from collections import defaultdict
from typing import NamedTuple

from nextgram.analysis.charts import BLUE, GREY, RED, Drawable, Spec, field

_COLUMN, _ROW, _RADIUS, _MARGIN = 230, 40, 7, 70  # Pixels.
_CURVE_POINTS = 12


class Transition(NamedTuple):
    source: str
    target: str
    probability: float


class ChainGraph(list[Transition], Drawable):
    layers: dict[str, int]
    """Each state's steps from the centre, which is the first; -1 for those that only lead to it."""

    def to_dot(self) -> str:
        """The graph in Graphviz's language."""
        numbers = {state: number for number, state in enumerate(self.layers)}
        states = [
            f'  {number} [label="{_escaped(state)}"{"" if number else ", penwidth=2"}];'
            for state, number in numbers.items()
        ]
        steps = [
            f'  {numbers[source]} -> {numbers[target]} [label="{chance:.3g}", '
            f"penwidth={_thickness(chance):.2f}];"
            for source, target, chance in self
        ]
        return "\n".join(["digraph chain {", "  rankdir=LR;", *states, *steps, "}", ""])

    def _places(self) -> dict[str, complex]:
        """A column for each layer. States are found parent by parent, so few steps cross."""
        columns = defaultdict(list)
        for state, layer in self.layers.items():
            columns[layer].append(state)
        height = _ROW * max(4, *map(len, columns.values()))
        return {
            state: complex(
                _MARGIN + _COLUMN * (layer - min(columns)), height * (row + 0.5) / len(states)
            )
            for layer, states in columns.items()
            for row, state in enumerate(states)
        }

    def _drawing(self) -> Spec:
        places = self._places()
        paths, heads, notes = [], [], []
        for number, step in enumerate(self):
            onward = self.layers[step.target] == self.layers[step.source] + 1
            path = _path(places[step.source], places[step.target], onward)
            about = step._asdict() | {"step": number, "colour": BLUE if onward else GREY}
            width = _thickness(step.probability)
            paths += [about | _xy(at) | {"at": i, "width": width} for i, at in enumerate(path)]
            angle = math.degrees(cmath.phase(path[-1] - path[-2])) + 90
            heads.append(about | _xy(path[-1]) | {"angle": angle % 360, "size": 45 + 22 * width})
            notes.append(about | _xy(path[_CURVE_POINTS * (6 if onward else 4) // 10]))
        centre = next(iter(self.layers))
        states = [
            {
                "state": state,
                "label": state if state.strip() else "␣",
                "colour": RED if state == centre else BLUE,
            }
            | _xy(at)
            for state, at in places.items()
        ]
        colour, chance = _as_given("colour", "nominal"), field("probability", format=".2~r")
        name = {"text": field("label", "nominal")}
        line = {"detail": field("step", "nominal"), "order": field("at"), "color": colour}
        head = {"angle": _as_given("angle"), "size": _as_given("size"), "color": colour}
        small, large = (
            {"fontSize": 10},
            {"fontSize": 13, "fontWeight": "bold", "dy": -16, "limit": 200},
        )
        halo = {"stroke": "white", "strokeWidth": 4, "strokeJoin": "round", "style": "halo"}
        return {
            "title": f"The chain around “{centre}”",
            "width": max(at.real for at in places.values()) + _MARGIN,
            "height": max(at.imag for at in places.values()) + _ROW / 2,
            "encoding": {"x": _as_given("x", axis=None), "y": _as_given("y", axis=None)},
            "layer": [
                _layer(
                    paths, "line", {"opacity": 0.55}, line | {"strokeWidth": _as_given("width")}
                ),
                _layer(heads, "point", {"shape": "triangle", "filled": True, "opacity": 1}, head),
                _layer(notes, "text", small | halo, {"text": chance}),
                _layer(notes, "text", small, {"text": chance}),
                _layer(
                    states, "circle", {"size": (2 * _RADIUS) ** 2, "opacity": 1}, {"color": colour}
                ),
                _layer(states, "text", large | halo, name),
                _layer(states, "text", large, name),
            ],
        }


def _path(source: complex, target: complex, onward: bool) -> list[complex]:
    """A cubic curve. Steps that go back or sideways bow out, so they cover no others."""
    if source == target:
        first, second = source + complex(42, 42), source + complex(-42, 42)
    else:
        line = target - source
        bow = 0 if onward else 1j * line / abs(line) * (22 + 0.1 * abs(line))
        first, second = source + line / 3 + bow, target - line / 3 + bow
    start = source + (first - source) / abs(first - source) * _RADIUS
    end = target + (second - target) / abs(second - target) * (_RADIUS + 6)
    shares = (point / _CURVE_POINTS for point in range(_CURVE_POINTS + 1))
    return [
        (1 - t) ** 3 * start + 3 * (1 - t) * t * ((1 - t) * first + t * second) + t**3 * end
        for t in shares
    ]


def _layer(rows: list[Spec], mark: str, style: Spec, encoding: Spec) -> Spec:
    return {"data": {"values": rows}, "mark": {"type": mark, **style}, "encoding": encoding}


def _as_given(name: str, kind: str = "quantitative", **details: object) -> Spec:
    return field(name, kind, scale=None, **details)


def _xy(at: complex) -> Spec:
    return {"x": round(at.real, 1), "y": round(at.imag, 1)}


def _thickness(probability: float) -> float:
    return 0.5 + 6 * math.sqrt(probability)


def _escaped(state: str) -> str:
    return (
        state.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\\\n")
    )
