"""Small pictures of each Σ and its spectrum."""

from typing import Any

import numpy as np

from hdviz.charts import style
from hdviz.charts.style import Figure
from hdviz.model.setting import Setting

PER_ROW = 4


def covariance_pictures(setting: Setting, corner: int) -> Figure:
    """Each matrix's first `corner` rows and columns, and all the spectra below.

    An entry has its population's colour, or is grey if it is negative.
    """
    k = len(setting.operators)
    columns = min(k, PER_ROW)
    rows = -(-k // columns)
    traces: list[style.Trace] = []
    layout: dict[str, Any] = {}
    for index, operator in enumerate(setting.operators):
        number, (row, column) = index + 2, divmod(index, columns)
        # The square root keeps the unit entries visible beside a large spike.
        entries = operator.dense()[:corner, :corner]
        matrix = np.sign(entries) * np.sqrt(np.abs(entries))
        shades = [style.NEUTRAL, style.colour(index, 0.05), style.colour(index)]
        traces += [
            {
                "type": "heatmap",
                "z": np.round(matrix / (matrix.max() or 1), 2),
                "colorscale": [[place / 2, shade] for place, shade in enumerate(shades)],
                "zmin": -1,
                "zmax": 1,
                "showscale": False,
                "hoverinfo": "skip",
                "xaxis": f"x{number}",
                "yaxis": f"y{number}",
            },
            style.line(
                np.arange(1, setting.p + 1),
                np.sort(operator.eigenvalues())[::-1],
                style.colour(index),
                hovertemplate=f"Σ{index + 1}: eigenvalue %{{x}} is %{{y:.3g}}<extra></extra>",
            ),
        ]
        hidden = {"visible": False, "fixedrange": True, "constrain": "domain"}
        top = 1 - 0.5 * row / rows
        layout[f"xaxis{number}"] = hidden | {
            "domain": [column / columns, (column + 0.94) / columns],
            "anchor": f"y{number}",
        }
        layout[f"yaxis{number}"] = hidden | {
            "domain": [top - 0.47 / rows, top],
            "autorange": "reversed",
            "scaleanchor": f"x{number}",
        }
    return style.figure(
        traces,
        style.axis("Eigenvalues, largest first", fixedrange=True, showgrid=False),
        style.axis("", domain=[0, 0.45], rangemode="tozero", fixedrange=True, nticks=4),
        margin={"l": 28, "r": 2, "t": 2, "b": 38},
        **layout,
    )
