"""A sum from the theory as a stack of its terms, with the simulated value on top."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hdviz.charts import style
from hdviz.charts.style import Figure
from hdviz.experiments.teaching.terms import Sum

_SIMULATED = "#d42a44"  # around white, it stands out against every term in both themes


def sum_chart(
    sums: Sequence[Sum],
    ticks: Sequence[int],
    terms: Mapping[str, tuple[str, str]],
    title: str,
    y: dict[str, Any],
) -> Figure:
    """A stack for each of the first `ticks`. `terms` gives each term's name and colour."""
    places = np.arange(len(sums))
    traces = [
        {
            "type": "bar",
            "x": places,
            "y": [each.terms.get(term, 0) for each in sums],
            "name": name,
            "width": 0.7,
            "marker": {"color": shade, "line": {"width": 0}},
            "hovertemplate": f"{name}<br>%{{y}}<extra></extra>",
        }
        for term, (name, shade) in terms.items()
    ]
    simulated, low, high = np.array([each[1:] for each in sums]).T
    named = {"name": "Simulated, 95% interval", "showlegend": True}
    hover = "Simulated: %{y}<extra></extra>"
    dots = style.markers(places, simulated, _SIMULATED, interval=(low, high), hovertemplate=hover)
    dots["marker"] = {"color": "#fff", "line": {"color": _SIMULATED, "width": 2.5}}
    traces.append(dots | named)
    labels = {"tickvals": list(range(len(ticks))), "ticktext": [f"{tick:,}" for tick in ticks]}
    x = style.axis(title, range=[-0.6, len(ticks) - 0.4], showgrid=False, **labels)
    legend = style.FIXED_LEGEND | {"traceorder": "normal"}
    return style.figure(traces, x, y, barmode="stack", legend=legend)
