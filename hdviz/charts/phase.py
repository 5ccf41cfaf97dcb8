"""The phase diagram."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from hdviz.charts import style
from hdviz.charts.style import Figure, Trace
from hdviz.experiments.boundaries import Boundary
from hdviz.experiments.plane import Axis, Plane

EDGES = {
    "consistency": ("Error → 0", "#f477c1", "solid"),
    "normality": ("Normal limit", "#e8a500", "dash"),
}


def quantity(table: pd.DataFrame, k: int, gap: bool = False) -> tuple[str, pd.Series]:
    """What the colour stands for, and its values. One picture never mixes two quantities."""
    if gap:
        return "(2.3) − exact error", table["normal"] - table["exact"]
    if table["exact"].notna().any():
        return "Exact error", table["exact"]
    return "Bound (3.2)" if k > 2 else "Approximation (2.3)", table["normal"]


def _heatmap(table: pd.DataFrame, k: int, p: int, gap: bool) -> Trace:
    xs, ys = (pd.unique(table[name].to_numpy()) for name in "xy")
    title, values = quantity(table, k, gap)
    highest = 0.5 if k == 2 else 1
    scale = {"colorscale": style.SEQUENTIAL, "zmin": 0, "zmax": highest}
    if gap:
        scale = {"colorscale": style.DIVERGING, "zmin": -0.12, "zmax": 0.12}
    return scale | {
        "type": "heatmap",
        "x": xs,
        "y": ys,
        "z": np.round(values.to_numpy(), 4).reshape(len(ys), -1),
        "colorbar": style.colour_bar(
            f"{title} at p = {style.dimension_label(p)}", tickformat=".0%"
        ),
        "hoverongaps": False,
        "hovertemplate": f"Across %{{x}}, up %{{y}}<br>{title}: %{{z:.1%}}<extra></extra>",
    }


def _axis(axis: Axis) -> dict:
    pad = 0.5 * axis.parameter.number.whole  # the cells at the ends may be centred on them
    ends = [axis.low - pad, axis.high + pad]
    return style.axis(axis.parameter.label, range=ends, showgrid=False, fixedrange=True)


def phase_chart(
    plane: Plane,
    p: int,
    table: pd.DataFrame | None,
    boundaries: Mapping[str, Boundary],
    gap: bool = False,
) -> Figure:
    """The error or, with `gap`, the normal approximation less the exact error.

    Without a table, it is the frame that stands in while that p is being worked out.
    """
    traces = [] if table is None else [_heatmap(table, plane.scenario.k, p, gap)]
    notes = [style.notice("Working on this p…")] if table is None else []
    shapes = []
    if traces and np.isnan(traces[0]["z"]).any():  # or a gap would pass for a small error
        whole = {"xref": "paper", "yref": "paper", "x0": 0, "x1": 1, "y0": 0, "y1": 1}
        shapes = [whole | {"fillcolor": style.NEUTRAL, "line": {"width": 0}, "layer": "below"}]
        traces.append(style.key("No value", shape="square"))
    for region, (name, shade, dash) in EDGES.items():
        if boundary := boundaries.get(region):
            points = np.array([(*ends, (np.nan, np.nan)) for ends in boundary.segments])
            x, y = points.reshape(-1, 2).T
            traces.append(style.line(x, y, shade, dash, hoverinfo="skip"))
            traces += [style.key(f"Edge of the {region} theorems", shade, dash)] * bool(len(x))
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
        _axis(plane.x),
        _axis(plane.y),
        annotations=notes,
        shapes=shapes,
        legend=style.FIXED_LEGEND,
        showlegend=True,
        margin={"t": 34},  # room for the legend, which comes after the colours
    )
