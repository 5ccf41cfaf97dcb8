"""Rules against one another."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from hdviz.charts import style
from hdviz.charts.axes import design_axis
from hdviz.charts.style import Figure, Trace
from hdviz.experiments.comparison import DIFFERENCES, ERRORS
from hdviz.experiments.contestants import BAYES
from hdviz.experiments.design import Design

# After Paul Tol, and in an order of their own: rules must not look like populations.
_SHADES = ("#7d63d1", "#e0566b", "#2fa89a", "#b39b1e", "#5fb5d6", "#b5569e", "#3f9b4f", "#a0705a")


def _look(rule: str, titles: Mapping[str, str]) -> tuple[str, str]:
    index = list(titles).index(rule)
    return style.NEUTRAL if rule == BAYES else _SHADES[index % len(_SHADES)], style.symbol(index)


def _series(
    rows: pd.DataFrame, design: Design, titles: Mapping[str, str], columns: tuple[str, ...]
) -> list[Trace]:
    """Each rule's points with their intervals, and its entry in the legend."""
    numbers, rules = rows[[design.column, *columns]].to_numpy(float), rows["rule"].to_numpy()
    sign, traces = "+" * (columns == DIFFERENCES), []
    found = "%{y:±.1%} (%{customdata[0]:±.1%} to %{customdata[1]:±.1%})".replace("±", sign)
    for rule in list(titles)[len(sign) :]:
        own, (shade, shape) = numbers[rules == rule], _look(rule, titles)
        x, y, low, high = own[own[:, 0].argsort()].T
        title = style.plain(titles[rule])
        joined = {
            "mode": "lines+markers",
            "line": {"color": shade, "width": 1, "dash": "dot"},
            "customdata": np.column_stack([low, high]),
            "hovertemplate": f"{title}, {design.symbol} = %{{x:,}}<br>{found}<extra></extra>",
        }
        points = style.markers(x, y, shade, shape, (low, high)) | joined
        traces += [points, style.key(title, shade, shape=shape)]
    return [*traces, style.key("Simulated, 95% interval", shape="line-ns-open")]


def error_name(population: int) -> str:
    return f"error of population {population}" if population else "balanced error"


def rules_chart(
    table: pd.DataFrame, design: Design, titles: Mapping[str, str], population: int = 0
) -> Figure:
    """`titles` names each rule of the table. Population 0 is the mean over the populations."""
    rows = table[table["population"] == population]
    return style.figure(
        _series(rows, design, titles, ERRORS),
        design_axis(design),
        style.error_axis(error_name(population).capitalize(), max([0.55, *rows["high"]])),
        legend=style.FIXED_LEGEND,
    )


def difference_chart(
    table: pd.DataFrame, design: Design, titles: Mapping[str, str], population: int = 0
) -> Figure:
    rows, first = table[table["population"] == population], next(iter(titles))
    ends = rows[list(DIFFERENCES)].to_numpy(float).ravel()
    reach = min(np.ceil(10 * np.nanmax([0.05, *abs(ends)]) + 0.1) / 10, 1.05)
    shade = _look(first, titles)[0]
    zero = style.key(f"Zero: {style.plain(titles[first])}", shade, "solid")
    return style.figure(
        [zero, *_series(rows, design, titles, DIFFERENCES)],
        design_axis(design),
        style.axis(
            f"Difference in {error_name(population)}",
            range=[-reach, reach],
            tickformat="+.0%",
            zeroline=True,
            zerolinecolor=shade,
        ),
        legend=style.FIXED_LEGEND,
    )
