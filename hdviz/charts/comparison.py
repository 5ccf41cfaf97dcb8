"""Rules against one another."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hdviz.charts import style
from hdviz.charts.axes import design_axis
from hdviz.charts.curves import LOWEST_SHOWN
from hdviz.charts.style import Figure, Trace
from hdviz.experiments.comparison import DIFFERENCES, ERRORS
from hdviz.experiments.design import Along
from hdviz.experiments.lines import BAYES
from hdviz.phrases import percent, short_percent
from hdviz.theory.lines.methods import EXACT, METHODS

# After Paul Tol, and in an order of their own: rules must not look like populations.
_SHADES = ("#7d63d1", "#e0566b", "#2fa89a", "#b39b1e", "#5fb5d6", "#b5569e", "#3f9b4f", "#a0705a")
_BROKEN = (
    "6px,4px",
    "14px,4px",
    "9px,3px,2px,3px",
    "2px,3px",
    "10px,2px,2px,2px,2px,2px",
    "3px,7px",
    "14px,3px,5px,3px",
)
_DASHES = {EXACT.name: "solid"}
_DASHES |= dict(zip([name for name in METHODS if name != EXACT.name], itertools.cycle(_BROKEN)))
_SIMULATED = style.key("Simulated, 95% interval", shape="line-ns-open")
# Each key is a group of its own, or all would take the width of the longest.
_LEGEND = style.FIXED_LEGEND | {"traceorder": "grouped", "tracegroupgap": 0}
LABEL_HEIGHT = 0.04  # on the axis of the error

Columns = dict[str, np.ndarray]


def _look(rule: str, titles: Mapping[str, str]) -> tuple[str, str]:
    index = list(titles).index(rule)
    return style.NEUTRAL if rule == BAYES else _SHADES[index % len(_SHADES)], style.symbol(index)


def _by_rule(
    table: pd.DataFrame, along: Along, titles: Mapping[str, str], population: int
) -> dict[str, Columns]:
    """Each rule's rows in the order of the axis, which is the column `x`."""
    columns = {name: table[name].to_numpy() for name in table.columns}
    blank = {"method": np.full(len(table), "")}
    blank |= dict.fromkeys([*ERRORS, *DIFFERENCES, "theory"], np.full(len(table), np.nan))
    columns = blank | columns | {"x": columns[along.column]}
    order = np.argsort(columns["x"], kind="stable")
    order = order[columns["population"][order] == population]
    rows = {rule: order[columns["rule"][order] == rule] for rule in titles}
    return {rule: {name: each[own] for name, each in columns.items()} for rule, own in rows.items()}


def _hover(own: Columns, along: Along, title: str) -> list[str]:
    """Everything known at each point, whichever of its marks is under the pointer."""
    texts = []
    for index, value in enumerate(own["x"].tolist()):
        lines = [f"{title}, {along.name(value)}"]
        error, low, high, theory = (own[name][index] for name in (*ERRORS, "theory"))
        if error >= 0:
            lines += [f"Simulated: {error:.1%} ({low:.1%} to {high:.1%})"]
        if theory >= 0:
            lines += [f"{METHODS[own['method'][index]].title}: {percent(theory, 2)}"]
        texts.append("<br>".join(lines))
    return texts


def _lines(own: Columns, shade: str, texts: list[str]) -> list[Trace]:
    """One for each stretch of one method. It starts from the end of the stretch before."""
    traces, known = [], own["theory"] >= 0
    for method, places in itertools.groupby(range(len(known)), lambda i: own["method"][i]):
        stretch = list(places)
        if known[first := stretch[0]]:
            span = slice(first - int(first > 0 and known[first - 1]), stretch[-1] + 1)
            hover = {"hovertext": texts[span], "hoverinfo": "text"}
            line = style.line(own["x"][span], own["theory"][span], shade, _DASHES[method], **hover)
            line["marker"] |= {"size": 18}  # for a stretch of one point
            traces.append(line)
    return traces


def _markers(own: Columns, columns: tuple[str, ...], look: tuple[str, str], joined: bool) -> Trace:
    y, low, high = (own[name] for name in columns)
    join = {"mode": "lines+markers", "line": {"color": look[0], "width": 0.6, "dash": "dot"}}
    return style.markers(own["x"], y, *look, (low, high)) | (join if joined else {})


def _apart(keys: list[Trace]) -> list[Trace]:
    return [key | {"legendgroup": str(index)} for index, key in enumerate(keys)]


def level_of(errors: Sequence[float], population: int) -> float:
    return errors[population - 1] if population else sum(errors) / len(errors)


def error_name(population: int) -> str:
    return f"error of population {population}" if population else "balanced error"


def rules_chart(
    table: pd.DataFrame,
    along: Along,
    titles: Mapping[str, str],
    population: int = 0,
    limits: Mapping[str, Sequence[float]] | None = None,
) -> Figure:
    """`titles` names each rule of the table. Population 0 is the mean over the populations.

    `limits` holds, for some of the rules, what each population's error tends to as p grows.
    """
    rules = _by_rule(table, along, titles, population).items()
    traces, highest = _traces([(titles[r], _look(r, titles), own) for r, own in rules], along)
    levels = {rule: level_of(own, population) for rule, own in (limits or {}).items()}
    levels = {rule: level for rule, level in levels.items() if level > 0 and rule in titles}
    return style.figure(
        traces,
        design_axis(along),
        style.error_axis(error_name(population).capitalize(), max([highest, *levels.values()])),
        legend=_LEGEND,
        shapes=_asymptotes(levels, titles),
    )


def populations_chart(table: pd.DataFrame, along: Along, log: bool) -> Figure:
    """One rule's errors in each population, from a table with its line, its markers or both."""
    table, series = table.assign(rule=""), []
    for index in range(table["population"].max()):
        (own,) = _by_rule(table, along, {"": ""}, index + 1).values()
        series.append((f"Population {index + 1}", (style.colour(index), style.symbol(index)), own))
    traces, highest = _traces(series, along)
    errors = table.reindex(columns=["error", "theory"]).to_numpy()
    lowest = max(errors[errors > 0].min(initial=1e-3), LOWEST_SHOWN) if log else None
    y = style.error_axis("Error", highest, lowest)
    return style.figure(traces, design_axis(along), y, legend=_LEGEND)


def _traces(
    series: list[tuple[str, tuple[str, str], Columns]], along: Along
) -> tuple[list[Trace], float]:
    """From each one's title, look and rows: lines, markers and keys; and the height they need."""
    lines, points, keys, heights, methods = [], [], [], [0.55], set()
    for name, look, own in series:
        title, drawn = style.plain(name), own["theory"] >= 0
        texts = _hover(own, along, title)
        lines += _lines(own, look[0], texts)
        markers = _markers(own, ERRORS, look, joined=drawn.sum() < 2)
        points.append(markers | {"hovertext": texts, "hoverinfo": "text"})
        keys.append(style.key(title, look[0], shape=look[1]))
        heights += [*own["high"], *own["theory"]]
        methods |= set(own["method"][drawn])
    keys.append(_SIMULATED)
    keys += [style.key(METHODS[m].title, dash=dash) for m, dash in _DASHES.items() if m in methods]
    return lines + points + _apart(keys), np.nanmax(heights)


def _asymptotes(levels: Mapping[str, float], titles: Mapping[str, str]) -> list[dict[str, Any]]:
    """At the right-hand end. Limits too close to label apart share the room and a label."""
    groups: list[list[str]] = []
    for rule in sorted(levels, key=levels.__getitem__):
        if not groups or levels[rule] > levels[groups[-1][-1]] + LABEL_HEIGHT:
            groups.append([])
        groups[-1].append(rule)
    shapes = []
    for rules in groups:
        edges = np.linspace(1, 0.7, len(rules) + 1)
        for rule, right, left in zip(rules, edges, edges[1:], strict=False):
            place = {
                "xref": "paper",
                "x0": left,
                "x1": right,
                "y0": levels[rule],
                "y1": levels[rule],
            }
            paint = {"line": {"color": _look(rule, titles)[0], "width": 1.5}, "layer": "below"}
            shapes.append({"type": "line"} | place | paint)
        ends = dict.fromkeys(short_percent(levels[rule]) for rule in (rules[0], rules[-1]))
        text = ("Limits " if len(ends) > 1 else "Limit ") + " to ".join(ends)
        # An error mostly falls to a limit below one half, and rises to any other.
        side = "bottom" if 0.5 <= levels[rules[-1]] < 1 - LABEL_HEIGHT else "top"
        side = "bottom" if levels[rules[0]] < LABEL_HEIGHT else side
        shapes[-1]["label"] = {"text": text, "textposition": "start", "yanchor": side}
    return shapes


def difference_chart(
    table: pd.DataFrame, along: Along, titles: Mapping[str, str], population: int = 0
) -> Figure:
    rules = _by_rule(table, along, titles, population)
    first, *others = rules
    shade, reach = _look(first, titles)[0], 0.05
    traces, keys = [], [style.key(f"Zero: {style.plain(titles[first])}", shade, "solid")]
    for rule in others:
        own, look, title = rules[rule], _look(rule, titles), style.plain(titles[rule])
        ends = np.column_stack([own[name] for name in DIFFERENCES[1:]])
        found = "%{y:+.1%} (%{customdata[0]:+.1%} to %{customdata[1]:+.1%})"
        hover = f"{title}, {along.symbol} = %{{x:,}}<br>{found}<extra></extra>"
        markers = _markers(own, DIFFERENCES, look, joined=True)
        traces += [markers | {"customdata": ends, "hovertemplate": hover}]
        keys += [style.key(title, look[0], shape=look[1])]
        reach = np.nan_to_num(abs(ends)).max(initial=reach)
    reach = min(np.ceil(10 * reach + 0.1) / 10, 1.05)
    return style.figure(
        traces + _apart([*keys, _SIMULATED]),
        design_axis(along),
        style.axis(
            f"Difference in {error_name(population)}",
            range=[-reach, reach],
            tickformat=".0%",
            zeroline=True,
            zerolinecolor=shade,
        ),
        legend=_LEGEND,
    )
