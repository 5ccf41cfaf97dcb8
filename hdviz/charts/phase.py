"""The phase diagram."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from hdviz.charts import style
from hdviz.charts.style import Figure, Trace
from hdviz.experiments.phase import Boundary, Plane

EDGES = {
    "consistency": ("Error → 0", "#e8483f", "solid"),
    "normality": ("Normal limit", "#e8a500", "dash"),
}


def _heatmap(table: pd.DataFrame, gap: bool, highest: float) -> Trace:
    xs, ys = (pd.unique(table[name].to_numpy()) for name in "xy")
    normal, exact = (table[name].to_numpy().reshape(len(ys), -1) for name in ("normal", "exact"))
    if gap:
        z, title = normal - exact, "(2.3) − exact"
        scale = {"colorscale": style.DIVERGING, "zmin": -0.12, "zmax": 0.12}
    else:
        z, title = np.where(np.isnan(exact), normal, exact), "Error"
        scale = {"colorscale": style.SEQUENTIAL, "zmin": 0, "zmax": highest}
    return scale | {
        "type": "heatmap",
        "x": xs,
        "y": ys,
        "z": np.round(z, 4),
        "colorbar": style.colour_bar(title, tickformat=".0%"),
        "hovertemplate": f"Across %{{x}}, up %{{y}}<br>{title}: %{{z:.1%}}<extra></extra>",
    }


def phase_chart(
    plane: Plane, table: pd.DataFrame | None, boundaries: Mapping[str, Boundary], gap: bool = False
) -> Figure:
    """The error (exact where known), or with `gap` the normal approximation less the exact error.

    Without a table, it is the frame that stands in while that p is being worked out.
    """
    traces = [] if table is None else [_heatmap(table, gap, 0.5 if plane.scenario.k == 2 else 1)]
    notes = [style.notice("Working on this p…")] if table is None else []
    for shift, (region, (name, shade, dash)) in zip((12, -12), EDGES.items(), strict=True):
        traces.append(style.key(f"Boundary of {region}", shade, dash))
        if boundary := boundaries.get(region):
            points = np.array([(*ends, (np.nan, np.nan)) for ends in boundary.segments])
            x, y = points.reshape(-1, 2).T
            traces.append(style.line(x, y, shade, dash, hoverinfo="skip"))
            if boundary.inside:
                look = {"bgcolor": shade, "font": {"color": "#111"}, "borderpad": 3, "opacity": 0.9}
                place = dict(zip("xy", boundary.inside, strict=True)) | {"yshift": shift}
                notes.append({"text": name, "showarrow": False} | place | look)
    x_axis, y_axis = (
        style.axis(a.parameter.label, range=[a.low, a.high], showgrid=False, fixedrange=True)
        for a in (plane.x, plane.y)
    )
    return style.figure(traces, x_axis, y_axis, annotations=notes, legend=style.FIXED_LEGEND)
