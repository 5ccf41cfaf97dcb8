"""A data set's classes: their sizes, margins, errors, confusion and ROC curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hdviz.analysis.validation.performance import Performance
from hdviz.analysis.validation.result import Validation
from hdviz.arrays import Floats, Integers
from hdviz.charts import style
from hdviz.charts.curves import confusion_grid
from hdviz.charts.style import Figure, Trace

MOST_NAMED = 10
_LONGEST_NAME = 22
_GOLDEN = 0.6180339887
_SHADING = {"type": "rect", "layer": "below", "line": {"width": 0}}
_NAME_TAG = {"showarrow": False, "xanchor": "right", "xshift": -6, "font": {"size": 11}}


def short_names(names: Any) -> list[str]:
    """Users' names, cut to fit and safe for Plotly."""
    texts = map(str, names)
    return [style.plain(t if len(t) <= _LONGEST_NAME else f"{t[:14]}…{t[-7:]}") for t in texts]


def count_text(count: float) -> str:
    """A count of samples, which has a decimal if it is the mean over repeated folds."""
    return f"{count:,.1f}".removesuffix(".0")


def area_text(area: float) -> str:
    """Only a perfect area is shown as 1."""
    return f"{area if area >= 1 else min(area, 0.999):.3f}"


def row_axis(names: Any) -> dict[str, Any]:
    """A row for each name, from the top down. Rows are numbered, so that "1" stays a name."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": short_names(names)}
    return ticks | {
        "range": [len(names) - 0.5, -0.5],
        "showgrid": False,
        "fixedrange": True,
        "ticklabelstandoff": 5,
    }


def bands(count: int) -> list[dict[str, Any]]:
    band = _SHADING | {"xref": "paper", "x0": 0, "x1": 1, "fillcolor": "rgba(128,133,143,0.07)"}
    return [band | {"y0": row - 0.5, "y1": row + 0.5} for row in range(0, count, 2)]


def bars_of(values: Any, shades: list[str], texts: Sequence[str]) -> Trace:
    trace = {"type": "bar", "orientation": "h", "x": values, "y": list(range(len(shades)))}
    labels = {"text": list(texts), "textposition": "outside", "cliponaxis": False}
    return trace | labels | {"marker": {"color": shades}, "hoverinfo": "skip", "showlegend": False}


def class_keys(labels: Any) -> list[Trace]:
    names = short_names(labels)
    return [style.key(name, style.colour(i), shape=style.symbol(i)) for i, name in enumerate(names)]


def waiting(text: str, rows: Any = ()) -> Figure:
    """Stands in for a chart, with the rows that it will have."""
    x = style.axis(" ", tickvals=[0], ticktext=[" "], showgrid=False, showline=bool(len(rows)))
    y = row_axis(rows) if len(rows) else {"visible": False}
    return style.figure([], x, y, shapes=bands(len(rows)), annotations=[style.notice(text)])


def class_sizes(counts: Mapping[str, int]) -> Figure:
    sizes = list(counts.values())
    bars = bars_of(sizes, [style.colour(i) for i in range(len(sizes))], [f"{n:,}" for n in sizes])
    return style.figure(
        [bars], style.axis("Samples", range=[0, 1.15 * max(sizes)]), row_axis(counts)
    )


def spread(count: int, named: Integers | None = None) -> Floats:
    """Spreads points over a row, with the named ones evenly apart."""
    heights = 0.7 * ((np.arange(count) * _GOLDEN + 0.5) % 1 - 0.5)
    if named is not None:
        heights[named] = 0.9 * ((np.arange(len(named)) + 0.5) / max(len(named), 1) - 0.5)
    return heights


def margin_chart(validation: Validation, stand_in: str = "") -> Figure:
    """One row for each class. The worst of the misclassified are named.

    `stand_in` says whose margins these are, while those that were asked for are still to come.
    """
    table, labels = validation.samples, validation.confusion.index
    margins, classes = table["margin"].to_numpy(), labels.get_indexer(table["class"])
    names, choices = (np.array(short_names(table[c].tolist())) for c in ("sample", "predicted"))
    traces, notes = [], []
    for index in range(len(labels)):
        rows = np.flatnonzero(classes == index)
        x = margins[rows]
        named = np.argsort(x)[: min(MOST_NAMED // len(labels), np.count_nonzero(x < 0))]
        y = index + spread(len(rows), named)
        hover = {
            "text": [f"{names[row]}, classified as {choices[row]}" for row in rows],
            "hovertemplate": "%{text}<br>margin %{x:.3g}<extra></extra>",
        }
        traces.append(style.markers(x, y, style.colour(index), style.symbol(index), None, **hover))
        notes += [
            _NAME_TAG | {"x": x[at], "y": y[at], "text": str(names[rows[at]])} for at in named
        ]
    low, high = min(margins.min(), 0), max(margins.max(), 0)
    span = (high - low) or 1
    ends = [low - (0.26 if notes else 0.12) * span, high + 0.04 * span]
    axis = style.axis("Margin: below 0 is misclassified", range=ends, uirevision=str(ends))
    axis |= {"zeroline": True, "zerolinecolor": style.NEUTRAL, "exponentformat": "power"}
    wrong = _SHADING | {"yref": "paper", "y0": 0, "y1": 1, "x0": low - 10 * span, "x1": 0}
    shapes = [*bands(len(labels)), wrong | {"fillcolor": "rgba(214,69,65,0.10)"}]
    if stand_in:
        traces = [trace | {"opacity": 0.35} for trace in traces]
        notes = [style.notice(stand_in) | {"y": 1, "yanchor": "top"}]
    return style.figure(traces, axis, row_axis(labels), shapes=shapes, annotations=notes)


def class_error_chart(results: Mapping[str, Performance | None], predicted: Any = None) -> Figure:
    """Each class's error under one or two titled rules, and any that theory predicts.

    A rule whose result is still to come keeps its place.
    """
    traces, highest = [], 0.0 if predicted is None else min(predicted.max(), 1)
    for order, (title, result) in enumerate(results.items()):
        ending = "-open" if order else ""
        traces.append(style.key(title, shape=f"circle{ending}"))
        if result is None:
            continue
        table = result.classes
        shift = 0.34 * (order - (len(results) - 1) / 2)
        highest = max(highest, table["high"].max())
        for index, row in enumerate(table.itertuples()):
            own = result.outcomes.labels.get_loc(table["class"][index])
            shade, shape = style.colour(own), style.symbol(own) + ending
            text = f"{title}: {row.error:.1%} ({row.low:.1%} to {row.high:.1%})"
            trace = style.markers(
                [index + shift], [row.error], shade, shape, ([row.low], [row.high]), hovertext=text
            )
            trace["x"], trace["y"], trace["error_x"] = trace["y"], trace["x"], trace.pop("error_y")
            traces.append(trace | {"hoverinfo": "text"})
    if predicted is not None:
        for index, error in enumerate(np.minimum(predicted, 1)):
            ends, text = [index - 0.35, index + 0.35], "Predicted: %{x:.1%}<extra></extra>"
            traces.append(style.line([error] * 2, ends, style.colour(index), hovertemplate=text))
        traces.append(style.key("Predicted", dash="solid"))
    x, rows = style.error_axis("Error, with 95% interval", highest), row_axis(table["class"])
    x["range"][0] *= 2
    return style.figure(traces, x, rows, shapes=bands(len(table)), legend=style.FIXED_LEGEND)


def confusion_chart(validation: Performance) -> Figure:
    table = validation.confusion  # new samples may lack a class
    counts = table.reindex(table.columns, fill_value=0).to_numpy()
    cells = [[count_text(count) for count in row] for row in counts]
    shares, names = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), table.columns
    return confusion_grid(shares, short_names(names), cells, "True class", "Classified as")


def roc_chart(result: Performance, threshold: float | None = None, positive: int = 1) -> Figure:
    """A curve for each class against the rest.

    Two classes have one curve, that of the `positive` one, on which the `threshold` is marked.
    """
    labels = result.outcomes.labels
    two = len(labels) == 2
    measures = ["sensitivity", "specificity"][:: -1 if two and not positive else 1]
    traces = [style.line([0, 1], [0, 1], style.NEUTRAL, "dot", hoverinfo="skip")]
    hover = "sensitivity %{y:.1%}, specificity %{customdata:.1%}<extra></extra>"
    for label, area in zip(result.aucs["class"], result.aucs["auc"], strict=True):
        found, passed = result.roc.loc[result.roc["class"] == label, measures].to_numpy().T.copy()
        index = positive if two else labels.get_loc(label)
        trace = style.line(1 - passed, found, style.colour(index), customdata=passed)
        name = f"{short_names(labels)[index]}: AUC {area_text(area)}"
        traces.append(trace | {"name": name, "showlegend": True, "hovertemplate": hover})
    if two and threshold is not None and len(result.aucs):
        found, passed = result.at_threshold(threshold).set_index("measure")["value"][measures]
        ring = {"color": style.NEUTRAL, "size": 13, "symbol": "circle-open", "line": {"width": 3}}
        here = style.markers([1 - passed], [found], "", customdata=[passed], marker=ring)
        traces.append(
            here
            | {"name": "Threshold", "cliponaxis": False, "showlegend": True, "hovertemplate": hover}
        )
    share = {"range": [-0.02, 1.03], "tickformat": ".0%"}
    x, y = style.axis("1 − specificity", **share), style.axis("Sensitivity", **share)
    return style.figure(traces, x, y)


def calibration_chart(result: Performance) -> Figure:
    """Stated confidence against the share that was right. The diagonal is a perfect match."""
    table, least = result.calibration, 1 - result.chance
    hover = "%{customdata:,} samples: %{x:.0%} stated, %{y:.0%} right<extra></extra>"
    interval = table["low"].to_numpy(), table["high"].to_numpy()
    found = style.markers(
        table["stated"].to_numpy(),
        table["observed"].to_numpy(),
        style.NEUTRAL,
        "circle",
        interval,
        customdata=table["samples"].to_numpy(),
        hovertemplate=hover,
    )
    ideal = style.line([0, 1], [0, 1], style.NEUTRAL, "dot", hoverinfo="skip")
    x = style.axis("Stated confidence", range=[least - 0.02, 1.02], tickformat=".0%")
    y = style.axis(
        "Right, with 95% interval",
        range=[min(table["low"].min(), least) - 0.02, 1.03],
        tickformat=".0%",
    )
    text = f"Brier score {result.brier:.3f}, against {result.chance / 2:.3f} for guessing"
    return style.figure([ideal, found, style.key(text)], x, y, legend=style.FIXED_LEGEND)
