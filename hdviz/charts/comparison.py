"""Rules against one another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hdviz.charts import style
from hdviz.charts.style import Figure, Trace
from hdviz.experiments.comparison import RULE_TITLES
from hdviz.simulation.trials import BAYES

# After Paul Tol, and in an order of their own: rules must not look like populations.
_SHADES = ("#7d63d1", "#e0566b", "#2fa89a", "#b39b1e", "#5fb5d6", "#b5569e", "#3f9b4f", "#a0705a")


def _look(rule: str, rules: Sequence[str]) -> tuple[str, str]:
    index = rules.index(rule)
    return style.NEUTRAL if rule == BAYES else _SHADES[index % len(_SHADES)], style.symbol(index)


def _series(table: pd.DataFrame, rule: str, rules: Sequence[str], *columns: str) -> list[Trace]:
    """A rule's points with their intervals, and its entry in the legend."""
    rows, (shade, shape) = table["rule"].to_numpy() == rule, _look(rule, rules)
    p, value, low, high = (table[name].to_numpy(float)[rows] for name in ("p", *columns))
    text = f"{RULE_TITLES[rule]}<br>p = %{{x:,}}: %{{y:.1%}}<extra></extra>"
    joined = {"mode": "lines+markers", "line": {"color": shade, "width": 1, "dash": "dot"}}
    return [
        style.markers(p, value, shade, shape, (low, high), hovertemplate=text) | joined,
        style.key(RULE_TITLES[rule], shade, shape=shape),
    ]


def comparison_chart(
    table: pd.DataFrame, dims: Sequence[int], rules: Sequence[str], population: int = 0
) -> Figure:
    """Population 0 is the mean over the populations."""
    rows = table[table["population"] == population]
    title = f"Error of population {population}" if population else "Balanced error"
    return style.figure(
        [trace for rule in rules for trace in _series(rows, rule, rules, "error", "low", "high")],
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
        [trace for rule in rules[1:] for trace in _series(rows, rule, rules, *columns)],
        style.p_axis(dims),
        style.axis(
            "Difference in error",
            range=[-reach, reach],
            tickformat="+.0%",
            zeroline=True,
            zerolinecolor=_look(rules[0], rules)[0],
        ),
        legend=style.FIXED_LEGEND,
    )
