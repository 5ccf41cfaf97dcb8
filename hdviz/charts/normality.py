"""The law of w, its Q-Q plot, its distance from normal, and the terms of κ."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hdviz.charts import style
from hdviz.charts.style import Figure, Trace
from hdviz.experiments.normality import BIN_WIDTH, GRID, Law

KAPPA_TERMS = {
    "new point": ("New point along the signal: stays", "#6b4fb3"),
    "centroids": ("Noise in the sample means: ∝ 1/n", "#4d9fae"),
    "centroid along signal": ("Rival's mean along the signal: ∝ 1/n", "#8fc7b0"),
    "correction": ("Noise in the correction: ∝ 1/n²", "#cfe0b4"),
}


def law_chart(laws: Sequence[Law], by_separation: bool = False, ceiling: float = 0.6) -> Figure:
    """One row a population, on the scale of Theorem 2.2 or, `by_separation`, of Theorem 2.1.

    The standardised density is drawn up to `ceiling`, or higher if a histogram needs it.
    """
    traces = [*style.population_keys([law.population for law in laws])]
    shapes, notes, ends, peaks = [], [], [], []
    for law, row in zip(laws, ("y", "y2"), strict=True):
        # x = origin + stretch · z
        stretch = law.spread / law.separation if by_separation else 1
        origin = law.side / 2 if by_separation else 0
        traces += [trace | {"yaxis": row} for trace in _law_traces(law, origin, stretch)]
        threshold = origin + stretch * law.threshold
        ends += [origin + stretch * (law.shift + reach) for reach in (-2.5, 2.5)]
        tallest = 0 if law.histogram is None else law.histogram["density"].to_numpy().max()
        peaks.append(max(ceiling, np.ceil(tallest / 0.3) * 0.3) / stretch)
        place = {"yref": f"{row} domain", "xref": "x"}
        rule = {"color": style.NEUTRAL, "width": 1.5}
        shapes.append(
            place
            | {"type": "line", "x0": threshold, "x1": threshold, "y0": 0, "y1": 1, "line": rule}
        )
        text = "threshold: errors →" if law.side < 0 else "← errors: threshold"
        anchor = {"xanchor": "left" if law.side < 0 else "right", "yanchor": "top"}
        notes.append(place | anchor | {"text": text, "x": threshold, "y": 1, "showarrow": False})
    if laws[0].histogram is not None:
        traces.append(style.key("Simulated", "rgba(128,133,143,0.35)", shape="square"))
        traces.append(style.key("Simulated errors", shape="square"))
    if laws[0].exact is not None:
        traces.append(style.key("Exact", dash="solid"))
    traces.append(
        style.key("Normal with the correction" if laws[0].shift else "Normal", dash="dash")
    )
    reach = 2.5 if by_separation else 4.5
    title = ("w / Δ" if by_separation else "(w ± Δ/2) / √κ") + _at(laws)
    hidden = {"showticklabels": False, "showgrid": False, "fixedrange": True}
    top, bottom = (
        style.axis("Density", domain=domain, range=[0, max(peaks)], **hidden)
        for domain in ([0.52, 1], [0, 0.48])
    )
    halves = {"dtick": 0.5} if by_separation and max(map(abs, ends)) < 4 else {}
    return style.figure(
        traces,
        halves | style.axis(title, range=[min(-reach, *ends), max(reach, *ends)], anchor="y2"),
        top,
        yaxis2=bottom,
        shapes=shapes,
        annotations=notes,
        barmode="overlay",
        legend=style.FIXED_LEGEND,
        margin={"l": 30},
    )


def _at(laws: Sequence[Law]) -> str:
    return f", at p = {style.dimension_label(laws[0].p)}"


def _law_traces(law: Law, origin: float, stretch: float) -> list[Trace]:
    index, quiet = law.population - 1, {"hoverinfo": "skip"}

    def scaled(z: np.ndarray, density: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return origin + stretch * z, (density / stretch).astype(np.float32)

    traces = []
    if law.histogram is not None:
        z, density, error = (law.histogram[name].to_numpy() for name in ("z", "density", "error"))
        for part, opacity in ((~error, 0.28), (error, 0.95)):
            x, y = scaled(z[part], density[part])
            bars = {
                "type": "bar",
                "x": x,
                "y": y,
                "width": BIN_WIDTH * stretch,
                "showlegend": False,
            }
            paint = {"color": style.colour(index, opacity), "line": {"width": 0}}
            traces.append(bars | quiet | {"marker": paint})
    if law.exact is not None:
        curve = scaled(law.exact["z"].to_numpy(), law.exact["density"].to_numpy())
        traces.append(style.line(*curve, style.colour(index), **quiet))
    bell = scaled(GRID, np.exp(-(GRID**2) / 2) / np.sqrt(2 * np.pi))
    return [*traces, style.line(*bell, style.NEUTRAL, "dash", **quiet)]


def quantile_chart(laws: Sequence[Law]) -> Figure:
    traces = [style.line([-3, 3], [-3, 3], style.NEUTRAL, "dash", hoverinfo="skip")]
    for law in laws:
        normal, simulated, exact = law.quantiles()
        shade, text = style.colour(law.population - 1), "%{x:.2f}, %{y:.2f}<extra></extra>"
        if exact is not None:
            traces.append(style.line(normal, exact, shade, hovertemplate=text))
        if simulated is not None:
            shape = style.symbol(law.population - 1) + "-open"
            traces.append(style.markers(normal, simulated, shade, shape, hovertemplate=text))
    traces += style.population_keys([law.population for law in laws])
    if laws[0].draws is not None:
        traces.append(style.key("Simulated", shape="circle-open"))
    if laws[0].exact is not None:
        traces.append(style.key("Exact", dash="solid"))
    return style.figure(
        [*traces, style.key("Normal", dash="dash")],
        style.axis("Normal quantile" + _at(laws), range=[-3, 3]),
        style.axis("Quantile of standardised w", range=[-5, 5]),
        legend=style.FIXED_LEGEND,
    )


def distance_chart(distances: pd.DataFrame, dims: Sequence[int]) -> Figure:
    traces = []
    for population, rows in distances.groupby("population"):
        shade, shape = style.colour(population - 1), style.symbol(population - 1)
        text = {"hovertemplate": "p = %{x:,}<br>%{y:.4f}<extra></extra>"}
        interval = rows["low"], rows["high"]
        traces += [
            style.line(rows["p"], rows["exact"], shade, **text),
            style.markers(rows["p"], rows["simulated"], shade, shape, interval, **text),
        ]
    traces += style.population_keys(distances["population"].unique().tolist())
    for column, name, dash in (
        ("simulated", "Simulated, 95% interval", None),
        ("exact", "Exact", "solid"),
    ):
        traces += [style.key(name, dash=dash)] if distances[column].notna().any() else []
    highest = np.nanmax([0.05, *distances["high"], *distances["exact"]])
    y = style.error_axis("Distance from normal", highest) | {"tickformat": ".2f"}
    return style.figure(traces, style.p_axis(dims, most=6), y, legend=style.FIXED_LEGEND)


def kappa_chart(shares: pd.DataFrame, population: int) -> Figure:
    traces, dims = [], np.unique(shares["p"]).tolist()
    for term, (name, shade) in KAPPA_TERMS.items():
        rows = shares[shares["term"] == term]
        text = f"{name}<br>p = %{{x:,}}: %{{customdata:.4g}}, %{{y:.0%}} of κ<extra></extra>"
        area = {"stackgroup": "kappa", "fillcolor": shade, "mode": "lines"}
        x, values = rows["p"].to_numpy(), rows["value"].to_numpy()
        if len(dims) == 1:  # one p makes no area, so it is drawn as a band
            x, values = x * [0.9, 1.1], values.repeat(2)
            text = text.replace("%{x:,}", f"{dims[0]:,}")
        y = np.resize(rows["share"], len(x))
        named = {"name": name, "showlegend": True, "hovertemplate": text, "customdata": values}
        traces.append(style.line(x, y, shade) | area | named)
    return style.figure(
        traces,
        style.p_axis(dims, most=6),
        style.axis(f"Share of κ, population {population}", range=[0, 1], tickformat=".0%"),
        legend=style.FIXED_LEGEND | {"traceorder": "normal"},
    )
