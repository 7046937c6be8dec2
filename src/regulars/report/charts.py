"""Charts as plain Plotly dictionaries, which skip Plotly's slow validation."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Spec = dict[str, Any]
Values = Sequence[Any]

# The palette of Okabe and Ito, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, SKY, GREEN = "#0072b2", "#e69f00", "#56b4e9", "#009e73"
PURPLE, RED = "#cc79a7", "#d55e00"
INK, SLATE, GREY, PALE = "#1c2733", "#47586a", "#7d8894", "#c9d0d8"
_SERIES = (SKY, BLUE, ORANGE, GREEN, PURPLE, RED)
_DASHES = ("solid", "dash", "dot")
_FONT = 'Inter, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif'

_HOVER = {"bgcolor": "white", "bordercolor": PALE, "font": {"color": INK}, "namelength": -1}

# d3 number formats.
PERCENT, WHOLE, DECIMAL = ".1~%", ",.0f", ",.3~r"
_TICKS = {PERCENT: ".2~%", WHOLE: "", DECIMAL: ""}


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    name: str
    colour: str
    shape: str  # "box", "point", or a line's dash


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    """The finding."""
    caption: str
    traces: Sequence[Spec]
    x: Spec
    y: Spec
    wide: bool = False
    layout: Spec = field(default_factory=dict)

    @property
    def height(self) -> int:
        rows = len(self.y.get("ticktext", ()))
        return max(240, 90 + 34 * rows) if rows else 340 if self.wide else 300

    @property
    def keys(self) -> list[Key]:
        """The legend, which one series alone does not need."""
        keys = [_key(trace) for trace in self.traces if trace.get("showlegend", True)]
        return keys if len(keys) > 1 else []

    def spec(self) -> Spec:
        """The figure without its title and legend, which the page sets as text that can wrap."""
        layout = {
            "height": self.height,
            "font": {"family": _FONT, "size": 12, "color": "#4d5966"},
            "paper_bgcolor": "white",
            "plot_bgcolor": "white",
            "margin": {"l": 8, "r": 16, "t": 12, "b": 8},
            "xaxis": {"showgrid": False, "showline": True, "zeroline": False} | self.x,
            "yaxis": self.y,
            "showlegend": False,
            "hovermode": "closest" if "ticktext" in self.y else "x unified",
            "hoverlabel": _HOVER,
            "bargap": 0.35,
            "barcornerradius": 2,
            "dragmode": False,
        }
        spec: Spec = _as_text({"data": self.traces, "layout": layout | self.layout})
        return spec

    def titled_spec(self) -> Spec:
        """The figure with its title and legend, to stand alone."""
        spec = self.spec()
        title = {"text": textwrap.fill(self.title, 70), "x": 0.01, "y": 0.95, "yanchor": "top"}
        spec["layout"] |= {
            "title": _as_text(title | {"font": {"size": 16, "color": INK}}),
            "height": self.height + 90,
            "margin": {"l": 8, "r": 16, "t": 90, "b": 8},
            "showlegend": bool(self.keys),
            "legend": {"traceorder": "normal"},
            "dragmode": "zoom",
            "template": "none",
        }
        return spec


def _key(trace: Spec) -> Key:
    if "line" in trace:
        return Key(trace["name"], trace["line"]["color"], trace["line"]["dash"])
    if "fillcolor" in trace:
        return Key(trace["name"], trace["fillcolor"], "box")
    return Key(trace["name"], trace["marker"]["color"], "point" if "mode" in trace else "box")


def _as_text(value: Any) -> Any:
    """Plotly reads tags, $…$ and %{…} in any string. Only hover templates are meant that way."""
    if isinstance(value, str):
        text = html.escape(value, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")
        return text.replace("\n", "<br>")
    if isinstance(value, dict):
        return {key: v if key == "hovertemplate" else _as_text(v) for key, v in value.items()}
    return [_as_text(each) for each in value] if isinstance(value, list | tuple) else value


def colour(place: int) -> str:
    """The colour of a tier or another series, the same in every chart."""
    return _SERIES[place % len(_SERIES)]


def dash(place: int) -> str:
    return _DASHES[place % len(_DASHES)]


def axis(title: str, numbers: str = DECIMAL, **more: Any) -> Spec:
    """An axis of numbers that includes zero."""
    formats = {"hoverformat": numbers, "tickformat": _TICKS[numbers], "exponentformat": "B"}
    return _axis(title) | formats | {"rangemode": "tozero", "tickangle": 0} | more


def dates(title: str) -> Spec:
    return _axis(title) | {"type": "date", "hoverformat": "%-d %b %Y", "tickangle": 0}


def categories(title: str) -> Spec:
    return _axis(title) | {"type": "category"}


def rows(title: str, labels: Sequence[str]) -> Spec:
    """The upright axis of `ranking` and `ranges`: a label for each row, from the top down."""
    return _axis(title) | {
        "tickvals": list(range(len(labels))),
        "ticktext": [_wrapped(label) for label in labels],
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }


def _wrapped(label: str) -> str:
    lines = textwrap.wrap(label, 22)
    return "\n".join(lines[:2]) + "…" * (len(lines) > 2)


def _axis(title: str) -> Spec:
    return {
        "title": {"text": title, "standoff": 10, "font": {"size": 12}},
        "automargin": True,
        "gridcolor": "#edf0f3",
        "linecolor": PALE,
        "tickcolor": PALE,
        "zerolinecolor": PALE,
        "ticklabelstandoff": 4,
        "separatethousands": True,
    }


def line(name: str, x: Values, y: Values, colour: str, dash: str = "solid", **more: Any) -> Spec:
    style = {"color": colour, "dash": dash, "width": 2}
    mode = "lines" if len(x) > 1 else "markers"
    return {"type": "scatter", "mode": mode, "name": name, "x": x, "y": y, "line": style} | more


def band(name: str, x: Values, low: Values, high: Values, colour: str) -> Spec:
    """An interval. One with no name is fainter, to lie among others, and is not in the legend."""
    red, green, blue = bytes.fromhex(colour[1:])
    return {
        "type": "scatter",
        "mode": "none",
        "name": name,
        "x": [*x, *x[::-1]],
        "y": [*high, *low[::-1]],
        "fill": "toself",
        "fillcolor": f"rgba({red},{green},{blue},{0.16 if name else 0.08})",
        "hoverinfo": "skip",
        "showlegend": bool(name),
    }


def bars(name: str, x: Values, y: Values, colour: str | Sequence[str], **more: Any) -> Spec:
    return {"type": "bar", "name": name, "x": x, "y": y, "marker": {"color": colour}} | more


def labelled(labels: Sequence[str]) -> Spec:
    """Options that write each bar's value at its end."""
    return {"text": labels, "textposition": "auto", "textangle": 0, "constraintext": "none"}


def ranking(values: Values, labels: Sequence[str], colour: str | Sequence[str]) -> Spec:
    """A level bar for each of the `rows`, with its value written on it."""
    text = labelled(labels) | {"textposition": ["auto" if value else "outside" for value in values]}
    places = list(range(len(values)))
    return bars("", values, places, colour, orientation="h", hoverinfo="skip", **text)


def dots(name: str, x: Values, y: Values, colour: str | Sequence[str], **more: Any) -> Spec:
    marker = {"color": colour, "size": 9, "line": {"color": "white", "width": 1}}
    trace = {"type": "scatter", "mode": "markers", "name": name, "x": x, "y": y, "marker": marker}
    return trace | {"cliponaxis": False} | more


def pin(x: float, y: float, label: str, colour: str, side: str) -> Spec:
    """The point that a title speaks of."""
    text = {"mode": "markers+text", "text": [label], "textposition": side}
    return dots("", [x], [y], colour, showlegend=False, hoverinfo="skip", **text)


def whiskers(intervals: Sequence[Spec], colour: str = INK) -> Spec:
    """Error bars from each interval's estimate to its low and high."""
    return {
        "array": [each["high"] - each["estimate"] for each in intervals],
        "arrayminus": [each["estimate"] - each["low"] for each in intervals],
        "color": colour,
        "thickness": 1.5,
        "width": 0,
    }


def ranges(name: str, intervals: Sequence[Spec], colour: str, shift: float = 0) -> Spec:
    """An estimate with its interval for each of the `rows`."""
    estimates = [each["estimate"] for each in intervals]
    places = [place + shift for place in range(len(intervals))]
    hover = {"hovertemplate": "%{x}<extra></extra>"}
    return dots(name, estimates, places, colour, error_x=whiskers(intervals, colour), **hover)


def mark(x: float | str, label: str) -> Spec:
    """The layout of an upright line with a label."""
    place = {"xref": "x", "yref": "paper"}
    style = {"color": INK, "width": 1, "dash": "dot"}
    return {
        "shapes": [{"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "line": style} | place],
        "annotations": [
            {"text": label, "x": x, "y": 1, "yanchor": "bottom", "showarrow": False} | place
        ],
        "margin": {"l": 8, "r": 16, "t": 24, "b": 8},
    }


def diagonal(name: str, end: float = 1) -> Spec:
    return line(name, [0, end], [0, end], PALE, "dot", hoverinfo="skip")
