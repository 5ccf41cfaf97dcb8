"""The error over two sample sizes, with the region that meets the targets."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hdviz.charts import style
from hdviz.charts.style import Figure

FEASIBLE = "#0f8a63"
# Green up to the target, which is two fifths of the way along, and purple past it.
SHADES = [[0, "#4cb391"], [0.4, "#c3e8d6"], [0.4001, "#eeeaf4"], [1, "#4b3585"]]


def plan_chart(surface: pd.DataFrame, chosen: Sequence[int] | None, names: Sequence[str]) -> Figure:
    """`names` are those of the two classes on the axes, and `chosen` their planned sizes."""
    sizes = np.unique(surface["x"])
    ratio, first, second = (
        surface[column].to_numpy().reshape(len(sizes), -1)
        for column in ("ratio", "first", "second")
    )
    a, b = map(style.plain, names)
    doublings = np.log2(np.clip(ratio, 1e-3, None))
    multiples = {"tickvals": [-2, -1, 0, 1, 2, 3], "ticktext": ["¼", "½", "1", "2", "4", "8"]}
    errors = f"{a}: %{{customdata[0]:.1%}}<br>{b}: %{{customdata[1]:.1%}}"
    field = {"x": sizes, "y": sizes, "z": np.round(doublings, 3), "type": "contour"}
    traces = [
        field
        | {
            "colorscale": SHADES,
            "contours": {"start": -2, "end": 3, "size": 0.25, "showlines": False},
            "colorbar": style.colour_bar("Worst error ÷ its target", **multiples),
            "customdata": np.round(np.stack([first, second], axis=-1), 4),
            "hovertemplate": f"%{{x}} and %{{y}} samples<br>{errors}<extra></extra>",
        },
        field
        | {
            "contours": {"start": 0, "end": 0, "size": 1, "coloring": "none"},
            "line": {"color": FEASIBLE, "width": 3},
            "hoverinfo": "skip",
            "showlegend": False,
        },
        style.key("Edge of the feasible region", FEASIBLE, "solid"),
        style.key("The plan", FEASIBLE, shape="star") | {"showlegend": bool(chosen)},
    ]
    notes = []
    if chosen:
        star = {
            "symbol": "star",
            "size": 18,
            "color": FEASIBLE,
            "line": {"color": "#fff", "width": 1},
        }
        text = "The plan: %{x} and %{y}<extra></extra>"
        traces.append(
            style.markers(
                chosen[:1], chosen[1:], FEASIBLE, marker=star, cliponaxis=False, hovertemplate=text
            )
        )
    if ratio.min() > 1:
        notes.append(
            style.notice("No sizes here meet the targets")
            | {"bgcolor": "#4b3585", "font": {"color": "#fff"}}
        )
    elif ratio[-1, -1] <= 1:
        corner = {
            "x": 0.98,
            "y": 0.98,
            "bgcolor": FEASIBLE,
            "font": {"color": "#fff"},
            "borderpad": 3,
        }
        notes.append(style.notice("Meets every target") | corner)
    ticks = [step * 10**power for power in range(7) for step in (1, 2, 5)]
    x, y = (
        style.log_axis(f"Samples from {name}", 2, sizes[-1], tickvals=ticks, exponentformat="none")
        for name in (a, b)
    )
    return style.figure(traces, x, y, annotations=notes, legend=style.FIXED_LEGEND)
