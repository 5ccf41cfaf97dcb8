"""The theory on a data set: its spectrum, and errors and ratios as features or samples grow."""

import numpy as np
import pandas as pd

from hdviz.charts import style
from hdviz.charts.assumptions import SHADES
from hdviz.charts.planning import CURVE
from hdviz.charts.results import class_keys, waiting
from hdviz.charts.style import Figure

MOST_COMPONENTS = 30
CROSSED = "#f0a202"
_AXIS_TITLES = {"features": "Number of features p", "samples": "Training samples in each class"}


def spectrum_chart(spectrum: pd.DataFrame) -> Figure:
    shown = spectrum.head(MOST_COMPONENTS)
    if shown.empty:
        return waiting("Too few samples for a spectrum")
    x, hover = shown["component"], "Component %{x}: %{y:.3g}<extra></extra>"
    bars = {"type": "bar", "x": x, "y": shown["noise_reduced"], "marker": {"color": SHADES[0]}}
    traces = [
        bars | {"name": "Noise-reduced"},
        style.markers(x, shown["sample"], style.NEUTRAL, name="As measured", showlegend=True),
        style.markers(x, shown["cross_data"], CROSSED, "diamond")
        | {"name": "Cross-data-matrix", "showlegend": True},
    ]
    return style.figure(
        [trace | {"hovertemplate": hover} for trace in traces],
        style.axis("Component", tickformat="d", dtick=1 if len(shown) < 10 else 5),
        style.axis("Eigenvalue λ", rangemode="tozero", exponentformat="power"),
        legend=style.FIXED_LEGEND,
    )


def _count_axis(table: pd.DataFrame, what: str) -> dict:
    counts = table[what].unique().tolist()
    axis = style.p_axis(counts, _AXIS_TITLES[what])
    decades = {"tickmode": "linear", "tickvals": None, "dtick": 1, "tickformat": ","}
    return axis | decades if max(counts) >= 100 else axis


def growth_chart(table: pd.DataFrame, what: str) -> Figure:
    """`what` is "features" or "samples". Classes stand slightly apart, to show their intervals."""
    if table.empty:
        return waiting("This needs three samples in every class")
    labels = table["class"].unique()
    traces = class_keys(labels)
    apart = (table[what].max() / table[what].min()) ** (0.035 / len(labels))
    for index, (_, rows) in enumerate(table.groupby("class", sort=False)):
        counts, shade = rows[what].to_numpy(), style.colour(index)
        hover = f"%{{customdata:,}} {what}: %{{y:.1%}}<extra></extra>"
        observed = style.markers(
            counts * apart ** (index - (len(labels) - 1) / 2),
            rows["observed"],
            shade,
            style.symbol(index),
            (rows["low"], rows["high"]),
        )
        observed["error_y"] |= {"color": style.colour(index, 0.35), "width": 0}
        both = (style.line(counts, rows["predicted"], shade), observed)
        traces += [trace | {"customdata": counts, "hovertemplate": hover} for trace in both]
    y = style.error_axis("Error", min(table[["high", "predicted"]].max(axis=None), 1))
    return style.figure(traces, _count_axis(table, what), y, legend=style.FIXED_LEGEND)


def fit_chart(table: pd.DataFrame) -> Figure:
    """The balanced error of the data and of their model, with each class's faint behind them."""
    if table.empty:
        return waiting("This needs three samples in every class")
    hover: style.Trace = {"hovertemplate": "%{x:,} samples: %{y:.1%}<extra></extra>"}
    traces = []
    for index, (_, rows) in enumerate(table.groupby("class", sort=False)):
        shade, x = style.colour(index, 0.4), rows["samples"]
        traces += [
            style.line(x, rows["predicted"], shade, **hover)
            | {"line": {"color": shade, "width": 1}},
            style.markers(x, rows["observed"], shade, style.symbol(index), **hover),
        ]
    mean = table.groupby("samples")[["observed", "predicted"]].mean()
    x = mean.index
    traces += [
        style.markers(x, mean["observed"], CURVE, name="Balanced: data", showlegend=True, **hover),
        style.line(x, mean["predicted"], CURVE, name="Balanced: model", showlegend=True, **hover),
        *class_keys(table["class"].unique()),
    ]
    y = style.error_axis("Error", table[["observed", "predicted"]].max(axis=None))
    return style.figure(traces, _count_axis(table, "samples"), y, legend=style.FIXED_LEGEND)


def subset_ratio_chart(table: pd.DataFrame, column: str) -> Figure:
    """`column` is "a_i" or "a_v"."""
    if table[column].isna().all():
        return waiting("This needs six samples in a class")
    traces = class_keys(table["class"].unique())
    for index, (_, rows) in enumerate(table.groupby("class", sort=False)):
        shade, hover = style.colour(index), "%{x:,} features: %{y:.2f}<extra></extra>"
        trace = style.markers(
            rows["features"], rows[column], shade, style.symbol(index), hovertemplate=hover
        )
        traces.append(trace | {"mode": "lines+markers", "line": {"dash": "dot", "width": 1}})
    y = style.axis("Ratio", range=[-0.02, max(1, np.nanmax(table[column])) + 0.04])
    return style.figure(traces, _count_axis(table, "features"), y, legend=style.FIXED_LEGEND)
