"""The features that matter: one by one, side by side, and as panels of a few."""

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.charts import style
from hdviz.charts.results import bands, bars_of, class_keys, row_axis, short_names, spread
from hdviz.charts.style import Figure

BEST = 20
MOST_COLUMNS = 400  # of the heat map, which is no wider in pixels


def _values(samples: Samples, features: pd.Index) -> pd.DataFrame:
    columns = samples.feature_names.get_indexer_for(features)
    return pd.DataFrame(samples.values[:, columns], columns=samples.feature_names[columns])


def weight_chart(ranking: pd.DataFrame, labels: pd.Index, count: int = BEST) -> Figure:
    best = ranking.head(count)
    shades = [style.colour(index) for index in labels.get_indexer(best["highest"])]
    bars = bars_of(best["weight"], shades, [f"{gap:.1f} SD" for gap in best["effect"]])
    ends = [1.2 * best["weight"].to_numpy().min(initial=0), 1.2 * best["weight"].max() or 1]
    x = style.axis("Weight in the model", tickformat=".2~%", range=ends)
    rows = row_axis(best.index) | {"tickfont": {"size": 11}}
    return style.figure([bars, *class_keys(labels)], x, rows, legend=style.FIXED_LEGEND)


def value_chart(samples: Samples, feature: object) -> Figure:
    """One feature's value in each sample, with each class's median."""
    values, traces = _values(samples, pd.Index([feature])).iloc[:, 0].to_numpy(), []
    names = np.array(short_names(samples.ids))
    for index in range(len(samples.labels)):
        rows = (samples.classes == index) & ~np.isnan(values)
        if not rows.any():
            continue
        shade, y = style.colour(index), index + spread(rows.sum())
        hover = {"text": names[rows].tolist(), "hovertemplate": "%{text}: %{x:.4~g}<extra></extra>"}
        median, ends = [np.median(values[rows])] * 2, [index - 0.43, index + 0.43]
        traces += [
            style.markers(values[rows], y, shade, style.symbol(index), None, **hover),
            style.line(
                median, ends, style.NEUTRAL, hovertemplate="median %{x:.4~g}<extra></extra>"
            ),
        ]
    title, low = short_names([feature])[0], np.fmin.reduce(values)
    x = style.axis(title, uirevision=title, exponentformat="power", minexponent=6)
    if low > 0 and np.fmax.reduce(values) > 100 * low:
        x |= {"type": "log", "title": {"text": f"{title}, on a log scale"}, "dtick": 1}
    return style.figure(traces, x, row_axis(samples.labels), shapes=bands(len(samples.labels)))


def heat_map(samples: Samples, ranking: pd.DataFrame, count: int = BEST) -> Figure:
    """Samples by class, and the best features by the class in which they are highest.

    A cell shows a value's rank among the samples, so that neither units nor outliers hide a row.
    """
    best = ranking.head(count)
    best = best.iloc[np.argsort(samples.labels.get_indexer(best["highest"]), kind="stable")]
    values = _values(samples, best.index.unique())
    ranks = ((values.rank() - 0.5) / values.count()).round(2).to_numpy()
    order = np.argsort(samples.classes, kind="stable")[:: -(-len(ranks) // MOST_COLUMNS)]
    names, features = short_names(samples.ids[order]), short_names(values.columns)
    cells = {
        "type": "heatmap",
        "z": ranks[order].T.tolist(),
        "text": [[f"{feature} in {name}" for name in names] for feature in features],
        "hovertemplate": "%{text}: above %{z:.0%} of the samples<extra></extra>",
        "hoverongaps": False,
        "colorscale": style.DIVERGING,
        "zmin": 0,
        "zmax": 1,
        "colorbar": style.colour_bar(
            "", tickvals=[0.02, 0.5, 0.98], ticktext=["Low", "Median", "High"]
        ),
    }
    sizes = np.bincount(samples.classes[order], minlength=len(samples.labels))
    ends = sizes.cumsum() - 0.5
    strip = {"type": "rect", "yref": "paper", "y0": -0.025, "y1": -0.005, "line": {"width": 0}}
    shapes = [
        strip | {"x0": end - size, "x1": end, "fillcolor": style.colour(index)}
        for index, (end, size) in enumerate(zip(ends, sizes, strict=True))
    ]
    divider = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "line": {"color": "#222"}}
    shapes += [divider | {"x0": end, "x1": end} for end in ends[:-1]]
    x = style.axis("Samples", tickvals=ends - sizes / 2, ticktext=short_names(samples.labels))
    x |= {"showgrid": False, "showline": False, "fixedrange": True, "ticklabelstandoff": 12}
    rows = row_axis(values.columns) | {"tickfont": {"size": 11}}
    return style.figure([cells], x, rows, shapes=shapes)


def panel_chart(errors: pd.DataFrame, classes: int) -> Figure:
    """The cross-validated error against the number of features kept."""
    counts, chance = errors["features"].tolist(), 1 - 1 / classes
    points = style.markers(
        counts,
        errors["error"],
        style.NEUTRAL,
        interval=(errors["low"], errors["high"]),
        hovertemplate="%{x:,} kept: %{y:.1%}<extra></extra>",
    )
    x = style.p_axis(counts, "Features kept", 7)
    guess = style.line(10.0 ** np.array(x["range"]), [chance] * 2, style.NEUTRAL, "dot")
    guess |= {"name": "Guessing", "showlegend": True, "hoverinfo": "skip"}
    y = style.error_axis("Balanced error, with 95% interval", errors["high"].max())
    near = chance < y["range"][1]
    return style.figure([points, *[guess] * near], x, y, legend=style.FIXED_LEGEND)
