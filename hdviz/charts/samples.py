"""The samples themselves: a map of them, their batches and their missing values."""

from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.inspection.projection import Projection
from hdviz.charts import style
from hdviz.charts.results import bands, class_keys, row_axis, short_names, spread
from hdviz.charts.style import Figure, Trace

# Batches must not be mistaken for classes, so they take the colours from the other end.
_BATCH_COLOURS = ("#8c6bd1", "#c7a500", "#009e73", "#cc79a7", "#a0705a", "#56b4e9", "#d64541")


def _points(rows: pd.DataFrame, shade: str, shape: str, **more: Any) -> Trace:
    hover = {"text": short_names(rows["sample"]), "hovertemplate": "%{text}<extra></extra>"}
    return style.markers(rows["x"], rows["y"], shade, shape, None, **hover, **more)


def _plane(projection: Projection, traces: list[Trace]) -> Figure:
    bare = {"showticklabels": False, "uirevision": str(projection.shares)}
    x, y = (
        style.axis(f"Component {number}: {share:.0%} of the variance", **bare)
        for number, share in enumerate(projection.shares, start=1)
    )
    return style.figure(traces, x, y, legend=style.FIXED_LEGEND)


def map_chart(projection: Projection, labels: pd.Index, predicted: Any = None) -> Figure:
    """New samples come last in the projection. They are hollow, in their `predicted` class."""
    points = projection.points
    training, new = points[points["class"].notna()], points[points["class"].isna()]
    chosen = labels.get_indexer(predicted) if predicted is not None else np.full(len(new), -1)
    traces = class_keys(labels) + ([style.key("New", shape="circle-open")] if len(new) else [])
    for index, label in enumerate(labels):
        rows, opacity = training[training["class"] == label], 0.35 if len(new) else 0.9
        traces.append(_points(rows, style.colour(index), style.symbol(index), opacity=opacity))
    for index in np.unique(chosen):
        looks = (
            (style.colour(index), style.symbol(index)) if index >= 0 else (style.NEUTRAL, "circle")
        )
        trace = _points(new[chosen == index], looks[0], f"{looks[1]}-open")
        trace["marker"] |= {"size": 11, "line": {"width": 2}}
        traces.append(trace)
    return _plane(projection, traces)


def batch_map_chart(projection: Projection, labels: pd.Index) -> Figure:
    """Colour is the batch, and shape the class."""
    traces = []
    for number, (batch, members) in enumerate(projection.points.groupby("batch")):
        shade = _BATCH_COLOURS[number % len(_BATCH_COLOURS)]
        traces.append(style.key(short_names([batch])[0], shade, shape="hexagon"))
        for index, label in enumerate(labels):
            rows = members[members["class"] == label]
            traces.append(_points(rows, shade, style.symbol(index), opacity=0.9))
    names = short_names(labels)
    traces += [style.key(name, shape=style.symbol(index)) for index, name in enumerate(names)]
    return _plane(projection, traces)


def batch_chart(samples: Samples) -> Figure:
    """A bar for each batch, divided among the classes."""
    counts = pd.crosstab(samples.batch_names[samples.batches], samples.labels[samples.classes])
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "x": column,
            "y": list(range(len(counts))),
            "name": name,
            "marker": {"color": style.colour(index)},
            "text": [f"{count:,}" if count else "" for count in column],
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "hovertemplate": f"{name}: %{{x}}<extra></extra>",
        }
        for index, (name, column) in enumerate(
            zip(short_names(counts.columns), counts.to_numpy().T.tolist(), strict=True)
        )
    ]
    legend = style.FIXED_LEGEND | {"traceorder": "normal"}
    x, y = style.axis("Samples"), row_axis(counts.index)
    return style.figure(traces, x, y, barmode="stack", legend=legend)


def missing_by_sample_chart(samples: pd.DataFrame, labels: pd.Index) -> Figure:
    traces = []
    for index, label in enumerate(labels):
        rows = samples[samples["class"] == label]
        hover: Trace = {
            "text": short_names(rows["sample"]),
            "hovertemplate": "%{text}: %{x:.1%}<extra></extra>",
        }
        y, looks = index + spread(len(rows)), (style.colour(index), style.symbol(index))
        traces.append(style.markers(rows["missing"], y, *looks, None, **hover))
    x = style.axis("Values missing", tickformat=".1~%")
    return style.figure(
        traces, x | {"rangemode": "tozero"}, row_axis(labels), shapes=bands(len(labels))
    )


def missing_by_feature_chart(features: pd.DataFrame, most: float) -> Figure:
    """How many features each limit on the missing share would keep, with the limit `most`."""
    shares, counts = np.unique(features["kept_from"], return_counts=True)
    kept = counts.cumsum()
    hover = "A limit of %{x:.0%} keeps %{y:,} features<extra></extra>"
    curve = style.line([*shares, 1], [*kept, kept[-1]], style.NEUTRAL, hovertemplate=hover)
    curve["line"] |= {"shape": "hv"}
    count = int(counts[shares <= most].sum())
    here = style.markers([most], [count], _BATCH_COLOURS[0], hovertemplate=hover, cliponaxis=False)
    here |= {"name": f"The limit keeps {count:,} of {kept[-1]:,}", "showlegend": True}
    x = style.axis("Limit on the missing share", tickformat=".0%", range=[0, 1])
    y = style.axis("Features kept", range=[0, 1.05 * kept[-1]], tickformat=",d")
    return style.figure([curve, here], x, y, legend=style.FIXED_LEGEND)
