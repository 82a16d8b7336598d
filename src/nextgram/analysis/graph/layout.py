"""`ChainGraph`: transitions as records, as DOT, and as a drawing that runs from left to right."""

import cmath
import math
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

import numpy as np

from nextgram.charts import BLUE, GREY, RED, Drawable, Spec, field
from nextgram.results import Rows

_COLUMN, _ROW, _RADIUS, _MARGIN = 230, 40, 7, 70  # Pixels.
_CURVE_POINTS = 16
_COLOUR = field("colour", "nominal", scale=None)


class _Transition(NamedTuple):
    source: str
    target: str
    probability: float


class Transition(_Transition):
    """As a tuple: `source`, `target`, `probability`."""

    count: int | None = None  # type: ignore[assignment]
    """How often the text took this step; None if the model has no counts."""
    total: int | None = None
    """How often it took any step from `source`."""
    followers = 0
    """How many different steps lead from `source`."""


class ChainGraph(Rows[Transition], Drawable):
    tokens: dict[str, tuple[str, ...]]
    """Each state's tokens, by its name."""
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
        """A column for each layer. Each state is put near those that lead to it."""
        columns, parents = defaultdict(list), defaultdict(list)
        for state, layer in self.layers.items():
            columns[layer].append(state)
        for source, target, _ in filter(self._is_onward, self):
            parents[target].append(source)
        height = _ROW * max(8, *map(len, columns.values()))
        places: dict[str, complex] = {}
        for number, layer in enumerate(sorted(columns)):
            states = columns[layer]
            if layer > 0:
                states.sort(
                    key=lambda state: fmean([places[one].imag for one in parents[state]] or [0])
                )
            for row, state in enumerate(states):
                places[state] = complex(
                    _MARGIN + _COLUMN * number, height * (row + 0.5) / len(states)
                )
        return places

    def _is_onward(self, step: Transition) -> bool:
        return self.layers[step.target] == self.layers[step.source] + 1

    def _drawing(self) -> Spec:
        places = self._places()
        return {
            "title": f"The chain around “{next(iter(self.layers))}”",
            "width": max(at.real for at in places.values()) + _MARGIN,
            "height": max(at.imag for at in places.values()) + _ROW / 2,
            "encoding": {"x": _as_given("x", axis=None), "y": _as_given("y", axis=None)},
            "layer": [*self._arrows(places), *self._states(places)],
        }

    def _arrows(self, places: dict[str, complex]) -> list[Spec]:
        curves = [
            _path(places[one.source], places[one.target], self._is_onward(one)) for one in self
        ]
        paths, heads, notes = [], [], []
        for number, (step, path, note) in enumerate(
            zip(self, curves, _clear_spots(curves), strict=True)
        ):
            width = _thickness(step.probability)
            about = {"step": number, "colour": BLUE if self._is_onward(step) else GREY}
            paths += [about | _xy(at) | {"at": i, "width": width} for i, at in enumerate(path)]
            angle = math.degrees(cmath.phase(path[-1] - path[-2])) + 90
            heads.append(about | _xy(path[-1]) | {"angle": angle % 360, "size": 45 + 22 * width})
            notes.append(step._asdict() | _xy(note))
        line = {"detail": field("step", "nominal"), "order": field("at"), "color": _COLOUR}
        head = {"angle": _as_given("angle"), "size": _as_given("size"), "color": _COLOUR}
        return [
            _layer(paths, "line", {"opacity": 0.5}, line | {"strokeWidth": _as_given("width")}),
            _layer(heads, "point", {"shape": "triangle", "filled": True, "opacity": 1}, head),
            *_texts(notes, {"fontSize": 10}, field("probability", format=".2~r")),
        ]

    def _states(self, places: dict[str, complex]) -> list[Spec]:
        centre, last = next(iter(self.layers)), max(self.layers.values())
        states = [
            {"state": state, "label": _label(state), "colour": RED if state == centre else BLUE}
            | _xy(at)
            for state, at in places.items()
        ]
        inner = [row for row in states if self.layers[row["state"]] < last]
        outer = [row for row in states if self.layers[row["state"]] == last]
        style, label = (
            {"fontSize": 13, "fontWeight": "bold", "limit": 200},
            field("label", "nominal"),
        )
        return [
            _layer(
                states, "circle", {"size": (2 * _RADIUS) ** 2, "opacity": 1}, {"color": _COLOUR}
            ),
            *_texts(inner, style | {"dy": -17}, label),
            *_texts(outer, style | {"dx": 13, "align": "left"}, label),
        ]


def _clear_spots(curves: list[list[complex]]) -> list[complex]:
    """For each curve, a point for its label that is far from other curves and labels."""
    points, spots = np.array(curves).reshape(-1, _CURVE_POINTS + 1), list[complex]()
    inner = np.arange(3, _CURVE_POINTS - 2)
    for number, own in enumerate(points[:, inner, None]):
        from_curves = abs(own - np.delete(points, number, axis=0).ravel()).min(axis=1, initial=14)
        from_labels = abs(own - np.array(spots)).min(axis=1, initial=30)
        merit = from_curves + from_labels - 0.2 * abs(inner - _CURVE_POINTS / 2)
        spots.append(complex(own[merit.argmax(), 0]))
    return spots


def _label(state: str) -> str:
    """A lone mark or space is easily missed, so it stands in brackets."""
    return state if any(map(str.isalnum, state)) else f"[ {state} ]"


def _texts(rows: list[Spec], style: Spec, text: Spec) -> list[Spec]:
    """Text over a halo in the colour of the background, which keeps it clear of lines."""
    return [_layer(rows, "text", style | own, {"text": text}) for own in ({"style": "halo"}, {})]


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
