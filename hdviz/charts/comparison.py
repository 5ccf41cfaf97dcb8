"""Rules against one another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hdviz.analysis.comparison import RULE_TITLES
from hdviz.charts import style
from hdviz.charts.style import Figure, Trace

# Paul Tol's muted scheme and its neighbours: rules must not look like populations.
_SHADES = ("#7d63d1", "#cc6677", "#44aa99", "#999933", "#aa4499", "#6699cc", "#c98a4b")
_SHADES += ("#3f9b4f", "#d4a017", "#b5446e", "#5fb5d6", "#d1604b", style.NEUTRAL)
_LOOKS = {
    rule: (_SHADES[index % len(_SHADES)], style.symbol(index))
    for index, rule in enumerate(RULE_TITLES)
}


def _series(table: pd.DataFrame, rule: str, column: str, low: str, high: str) -> Trace:
    rows, (shade, shape) = table[table["rule"] == rule], _LOOKS[rule]
    text = f"{RULE_TITLES[rule]}<br>p = %{{x:,}}: %{{y:.1%}}<extra></extra>"
    joined = {"mode": "lines+markers", "line": {"color": shade, "width": 1, "dash": "dot"}}
    interval = rows[low].to_numpy(float), rows[high].to_numpy(float)
    trace = style.markers(rows["p"], rows[column].to_numpy(float), shade, shape, interval)
    return trace | joined | {"hovertemplate": text}


def _keys(rules: Sequence[str]) -> list[Trace]:
    return [style.key(RULE_TITLES[rule], _LOOKS[rule][0], shape=_LOOKS[rule][1]) for rule in rules]


def comparison_chart(
    table: pd.DataFrame, dims: Sequence[int], rules: Sequence[str], population: int = 0
) -> Figure:
    """Population 0 is the mean over the populations."""
    rows = table[table["population"] == population]
    title = f"Error of population {population}" if population else "Balanced error"
    return style.figure(
        [*(_series(rows, rule, "error", "low", "high") for rule in rules), *_keys(rules)],
        style.p_axis(dims),
        style.error_axis(title, max([0.55, *rows["error"]])),
        legend=style.FIXED_LEGEND,
    )


def difference_chart(
    table: pd.DataFrame, dims: Sequence[int], rules: Sequence[str], population: int = 0
) -> Figure:
    rows = table[table["population"] == population]
    columns = "difference", "difference_low", "difference_high"
    reach = np.ceil(10 * np.nanmax([0.05, *rows["difference"].abs()]) + 0.2) / 10
    return style.figure(
        [*(_series(rows, rule, *columns) for rule in rules[1:]), *_keys(rules[1:])],
        style.p_axis(dims),
        style.axis(
            "Difference in error",
            range=[-reach, reach],
            tickformat="+.0%",
            zeroline=True,
            zerolinecolor=_LOOKS[rules[0]][0],
        ),
        legend=style.FIXED_LEGEND,
    )
