"""The visual language: a population keeps its colour, simulation is markers and theory is lines.

A figure is Plotly's own JSON form, as a dict: `plotly.graph_objects.Figure(figure)` accepts it.
Building it directly skips the validation, which would cost more than the mathematics.
"""

import html
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import orjson
from numpy.typing import ArrayLike

Figure = dict[str, Any]
Trace = dict[str, Any]

# After Okabe and Ito, at a lightness that reads on both white and near-black.
COLOURS = ("#1f83cc", "#e0700f", "#009e73", "#cc79a7", "#56b4e9", "#c7a500", "#8c6bd1", "#a0705a")
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "triangle-down", "cross", "x", "star")
GLYPHS = "●◆■▲▼✚✖★"  # the symbols, as text
NEUTRAL = "#80858f"
GRID = "rgba(128,133,143,0.18)"
SEQUENTIAL = [
    [0, "#f4f1de"],
    [0.25, "#a9d3b5"],
    [0.5, "#4d9fae"],
    [0.75, "#33599b"],
    [1, "#2a1a4a"],
]
DIVERGING = [[0, "#5e3c99"], [0.25, "#b2abd2"], [0.5, "#f4f4f2"], [0.75, "#fdb863"], [1, "#b35806"]]
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def colour(index: int, opacity: float = 1) -> str:
    """Of a population or class, counted from 0."""
    code = COLOURS[index % len(COLOURS)]
    red, green, blue = bytes.fromhex(code[1:])
    return code if opacity == 1 else f"rgba({red},{green},{blue},{opacity})"


def symbol(index: int) -> str:
    """Differs from class to class even where the colours come round again."""
    return SYMBOLS[(index + index // len(COLOURS)) % len(SYMBOLS)]


def plain(text: object) -> str:
    """Users' text, safe from Plotly's HTML and its %{…} templates."""
    return html.escape(str(text), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def dimension_label(p: int) -> str:
    """1,024 or 2²⁰ or 10⁹: short enough for a tick or a slider."""
    for base in (10, 2):
        power = round(np.log(p) / np.log(base))
        if p >= 10**5 and base**power == p:
            return f"{base}{str(power).translate(_SUPERSCRIPTS)}"
    return f"{p:,}"


def template(magnification: float = 1) -> dict[str, Any]:
    """Sizes live here, not in the traces, so that one number enlarges a whole chart."""
    title = {"standoff": 8, "font": {"size": 13.5 * magnification}}
    key_font = {"size": 13 * magnification**0.5}  # or a legend would crowd its plot out
    coloured = {"colorbar": {"title": {"font": title["font"]}}}
    axis_style = {"gridcolor": GRID, "zeroline": False, "automargin": True, "linecolor": NEUTRAL}
    return {
        "layout": {
            "font": {"size": 13 * magnification},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "colorway": COLOURS,
            "xaxis": axis_style | {"showline": True, "title": title},
            "yaxis": axis_style | {"title": title},
            "legend": {
                "orientation": "h",
                "x": 0,
                "y": 1.01,
                "yanchor": "bottom",
                "font": key_font,
                "title": {"font": key_font},
            },
            "margin": {"l": 56, "r": 12, "t": 12, "b": 44},
            "hovermode": "closest",
        },
        "data": {
            "heatmap": [coloured],
            "contour": [coloured],
            "scatter": [
                {"line": {"width": 2 * magnification}, "marker": {"size": 8 * magnification}}
            ],
        },
    }


def figure(traces: Sequence[Trace], x: dict[str, Any], y: dict[str, Any], **layout: Any) -> Figure:
    return {
        "data": list(traces),
        "layout": {"template": template(), "xaxis": x, "yaxis": y} | layout,
    }


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}} | more


def log_axis(title: str, low: float, high: float, **more: Any) -> dict[str, Any]:
    """With a range fixed in advance, so that the chart does not jump as it fills in."""
    bounds = [float(np.log10(low)), float(np.log10(high))]
    return axis(title, type="log", range=bounds, exponentformat="power") | more


def p_axis(
    dims: Sequence[int], title: str = "Number of features p", most: int = 10
) -> dict[str, Any]:
    ticks = sorted(dims)[:: -(-len(dims) // most)]
    apart = (max(dims) / min(dims)) ** 0.04  # closer labels would overprint
    ticks = [p for p, after in zip(ticks, [*ticks[1:], np.inf], strict=True) if after >= p * apart]
    pad = max(1.15, (max(dims) / min(dims)) ** 0.03)
    labels = [dimension_label(p) for p in ticks]
    return log_axis(title, min(dims) / pad, max(dims) * pad, tickvals=ticks, ticktext=labels)


def error_axis(
    title: str, highest: float, lowest: float | None = None, **more: Any
) -> dict[str, Any]:
    """Linear from zero, or logarithmic down to `lowest`. Its ends move only in large steps."""
    top = next((step for step in (0.1, 0.2, 0.4, 0.6, 0.8, 1.02) if highest <= step), None)
    top = top or float(np.ceil(highest))
    if lowest is None:
        return axis(title, range=[-top / 60, top], tickformat=".0%", **more)
    return log_axis(title, 10 ** np.floor(np.log10(lowest)), max(top, 1), dtick=1, **more)


def line(x: ArrayLike, y: ArrayLike, shade: str, dash: str = "solid", **more: Any) -> Trace:
    """Theory."""
    style = {"color": shade, "dash": dash}
    mode = "lines" if np.size(x) > 1 else "markers"  # one point makes no line
    trace = {"type": "scatter", "mode": mode, "x": x, "y": y, "line": style, "showlegend": False}
    return trace | {"marker": {"symbol": "line-ew-open", "color": shade}} | more


def markers(
    x: ArrayLike,
    y: ArrayLike,
    shade: str,
    shape: str = "circle",
    interval: tuple[ArrayLike, ArrayLike] | None = None,
    **more: Any,
) -> Trace:
    """Simulated or observed values, with their interval."""
    style = {"color": shade, "symbol": shape}
    trace: Trace = {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": style}
    if interval is not None:
        low, high = interval
        trace["error_y"] = {
            "array": np.subtract(np.asarray(high), np.asarray(y)),
            "arrayminus": np.subtract(np.asarray(y), np.asarray(low)),
            "color": shade,
            "thickness": 1.3,
            "width": 3,
        }
    return trace | {"showlegend": False} | more


def key(name: str, shade: str = NEUTRAL, dash: str | None = None, shape: str = "circle") -> Trace:
    """A legend entry with no data: a line if it has a dash, and otherwise a marker."""
    nothing = np.full(2, np.nan)
    trace = line(nothing, nothing, shade, dash) if dash else markers(nothing, nothing, shade, shape)
    return trace | {"name": name, "showlegend": True}


def population_keys(populations: Sequence[int]) -> list[Trace]:
    return [key(f"Population {i}", colour(i - 1), shape=symbol(i - 1)) for i in populations]


FIXED_LEGEND = {"itemclick": False, "itemdoubleclick": False}


def population_legend(k: int) -> tuple[list[Trace], dict[str, Any]]:
    """Keys and a legend. Many keys would crowd the plot out, so they then share one line."""
    if k <= 3:
        return population_keys(range(1, k + 1)), FIXED_LEGEND
    marks = (f'<span style="color:{colour(i)}">{GLYPHS[i]}{i + 1}</span>' for i in range(k))
    return [], FIXED_LEGEND | {"title": {"text": f"Population {'  '.join(marks)}", "side": "top"}}


def colour_bar(title: str, **more: Any) -> dict[str, Any]:
    label = {"text": title, "side": "right"}
    return {"title": label, "thickness": 12, "outlinewidth": 0} | more


def notice(text: str) -> dict[str, Any]:
    """An annotation in the middle of a chart that has nothing to draw."""
    return {"text": text, "xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5, "showarrow": False}


def with_slider(
    frames: Mapping[str, Figure],
    label: str,
    captions: Sequence[str] = (),
    start: str | None = None,
    stop: str = "",
) -> Figure:
    """One figure whose slider shows each of the given ones while it is being dragged.

    Its Play button runs as far as the frame `stop`, or else to the end.
    """
    start = start if start is not None and start in frames else next(iter(frames))
    meta = {"slider": label, "start": start, "stop": stop, "captions": list(captions)}

    def own_layout(frame: Figure) -> dict[str, Any]:
        return {name: value for name, value in frame["layout"].items() if name != "template"}

    return {
        "data": frames[start]["data"],
        "layout": frames[start]["layout"] | {"meta": meta},
        "frames": [
            {"name": name, "data": frame["data"], "layout": own_layout(frame)}
            for name, frame in frames.items()
        ],
    }


def to_json(chart: object) -> str:
    """Arrays and table columns become lists, and NaN a gap."""
    return orjson.dumps(
        chart, default=lambda values: values.tolist(), option=orjson.OPT_SERIALIZE_NUMPY
    ).decode()
