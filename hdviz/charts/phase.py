"""The phase diagram."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from hdviz.charts import style
from hdviz.charts.style import Figure, Trace
from hdviz.experiments.boundaries import Boundary
from hdviz.experiments.contestants import title_of
from hdviz.experiments.lines import PAPERS_RULE
from hdviz.experiments.phase import Map
from hdviz.theory.lines.methods import EXACT, METHODS

EDGES = {
    "consistency": ("Error → 0", "#f477c1", "solid"),
    "normality": ("Normal limit", "#e8a500", "dash"),
}
_COLOURS = {
    "error_difference": "Simulated difference",
    "error": "Simulated error",
    "difference": "Difference by theory",
}


def quantity(table: pd.DataFrame, about: Map, gap: bool = False) -> tuple[str, pd.Series]:
    """What the colour stands for, and its values. One picture never mixes theory and simulation."""
    if gap:
        return "(2.3) − exact error", table["normal"] - table["exact"]
    for column, title in _COLOURS.items():
        if column in table:
            return title, table[column]
    methods = table["method"][table["theory"].notna()].unique()
    if len(methods) == 0 and about.rule == PAPERS_RULE:
        return "Bound (3.2)" if about.k > 2 else "Approximation (2.3)", table["normal"]
    if len(methods) != 1:
        return "Error by theory", table["theory"]
    return "Exact error" if methods[0] == EXACT.name else METHODS[methods[0]].title, table["theory"]


def _heatmap(table: pd.DataFrame, about: Map, gap: bool) -> Trace:
    xs, ys = (pd.unique(table[name].to_numpy()) for name in "xy")
    title, values = quantity(table, about, gap)
    scale = {"colorscale": style.SEQUENTIAL, "zmin": 0, "zmax": 0.5 if about.k == 2 else 1}
    if signed := gap or "difference" in table:
        largest = values.abs().fillna(0).max()
        reach = 0.12 if gap else next(step for step in (0.02, 0.1, 0.25, 0.5, 1) if largest <= step)
        scale = {"colorscale": style.DIVERGING, "zmin": -reach, "zmax": reach}
    at = f" at p = {style.dimension_label(about.p)}" if about.p else ""
    sign = "+" if signed else ""
    return scale | {
        "type": "heatmap",
        "x": xs,
        "y": ys,
        "z": np.round(values.to_numpy(), 4).reshape(len(ys), -1),
        "colorbar": style.colour_bar(title + at, tickformat=".0%"),
        "hoverongaps": False,
        "hovertemplate": f"Across %{{x}}, up %{{y}}<br>{title}: %{{z:{sign}.1%}}<extra></extra>",
    }


def _axis(title: str, low: float, high: float) -> dict:
    return style.axis(title, range=[low, high], showgrid=False, fixedrange=True)


def phase_chart(
    about: Map, table: pd.DataFrame | None, boundaries: Mapping[str, Boundary], gap: bool = False
) -> Figure:
    """The error or, with `gap`, the normal approximation less the exact error.

    Without a table, it is the frame that stands in while that p is being worked out.
    """
    traces = [] if table is None else [_heatmap(table, about, gap)]
    notes = [style.notice("Working on this p…")] if table is None else []
    shapes = []
    if traces and np.isnan(traces[0]["z"]).any():  # or a gap would pass for a small error
        whole = {"xref": "paper", "yref": "paper", "x0": 0, "x1": 1, "y0": 0, "y1": 1}
        shapes = [whole | {"fillcolor": style.NEUTRAL, "line": {"width": 0}, "layer": "below"}]
        traces.append(style.key("No value", shape="square"))
    if about.versus:
        for rule, (_, shade) in (
            (about.rule, style.DIVERGING[0]),
            (about.versus, style.DIVERGING[-1]),
        ):
            traces.append(style.key(f"{title_of(rule)} wins", str(shade), shape="square"))
    elif about.rule != PAPERS_RULE:
        traces.append(style.key(title_of(about.rule), str(style.SEQUENTIAL[2][1]), shape="square"))
    for region, (name, shade, dash) in EDGES.items():
        if boundary := boundaries.get(region):
            points = np.array([(*ends, (np.nan, np.nan)) for ends in boundary.segments])
            x, y = points.reshape(-1, 2).T
            traces.append(style.line(x, y, shade, dash, hoverinfo="skip"))
            traces += [style.key(f"Edge of the {region} theorems", shade, dash)] if len(x) else []
            if boundary.inside:
                look = {"bgcolor": shade, "font": {"color": "#111"}, "borderpad": 3, "opacity": 0.9}
                place: dict[str, object] = dict(zip("xy", boundary.inside, strict=True))
                if not boundary.segments:  # a label in the middle would pass for a region
                    name += " nearly throughout" if boundary.has_gaps else " throughout"
                    side = int(region == "normality")
                    place = {"xref": "paper", "yref": "paper", "x": side, "y": 1}
                notes.append({"text": name, "showarrow": False} | place | look)
    return style.figure(
        traces,
        _axis(*about.across),
        _axis(*about.up),
        annotations=notes,
        shapes=shapes,
        legend=style.FIXED_LEGEND,
        showlegend=True,
        margin={"t": 34},  # room for the legend, which comes after the colours
    )
