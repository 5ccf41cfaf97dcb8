"""Samples as points: in a plane, or in the three dimensions that three of them span."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hdviz.arrays import Floats
from hdviz.charts import style
from hdviz.charts.style import Figure, Trace
from hdviz.experiments.teaching.clouds import Ellipse, TrainingSets, unit_circle


def _dots(points: Floats, shade: str, shape: str = "circle", **more: Any) -> Trace:
    x, y = points.round(3).T
    return style.markers(x, y, shade, shape, hoverinfo="skip", **more)


def _path(points: Floats, shade: str, dash: str, name: str, **more: Any) -> Trace:
    x, y = points.round(3).T
    return style.line(x, y, shade, dash, name=name, showlegend=True, hoverinfo="skip", **more)


def _plane(traces: Sequence[Trace], reach: float, centre: float = 0, titled: bool = True) -> Figure:
    """Equal scales, so that distances on the screen are true."""
    span = {"range": [centre - reach, centre + reach], "fixedrange": True, "visible": titled}
    return style.figure(
        traces,
        style.axis("Feature 1", **span),
        style.axis("Feature 2", scaleanchor="x", **span),
        legend=style.FIXED_LEGEND,
        margin={} if titled else {"l": 0, "r": 0, "b": 0},
    )


def shell_chart(points: Floats) -> Figure:
    """`points` are in units of √p."""
    traces = [
        _dots(points, style.colour(0, 0.7), name="Sample", showlegend=True),
        _dots(np.zeros((1, 2)), style.NEUTRAL, "cross", name="Mean", showlegend=True),
        _path(unit_circle(), style.NEUTRAL, "dash", "Distance √p from the mean"),
    ]
    return _plane(traces, 2.1, titled=False)


def ellipse_chart(points: Floats, truth: Ellipse) -> Figure:
    fitted = Ellipse.fitted(points).outline()
    fill = {"fill": "toself", "fillcolor": style.colour(0, 0.13)}
    traces = [
        _path(truth.outline(), style.NEUTRAL, "dash", "True spread Σ"),
        _path(fitted, style.colour(0), "solid", "Estimated spread S", **fill),
        _dots(points, style.colour(0), name="Sample", showlegend=True),
    ]
    return _plane(traces, 3.2)


def training_chart(sets: TrainingSets, index: int) -> Figure:
    """One training set with two rules' boundaries, and the means of the sets before it."""
    traces = []
    for population, samples in enumerate(sets.samples):
        shade, means = style.colour(population), sets.means[: index + 1, population]
        named = {"name": f"Population {population + 1}", "showlegend": True}
        star = {"marker": {"color": shade, "symbol": "star", "size": 26}}
        outline = {"color": style.NEUTRAL, "width": 1.5}
        truth = {"marker": {"color": shade, "symbol": "cross", "size": 19, "line": outline}}
        wash = {"mode": "none", "fill": "toself", "fillcolor": style.colour(population, 0.08)}
        traces += [
            _dots(sets.territory(index, population), shade) | wash,
            _dots(samples[index], style.colour(population, 0.7), style.symbol(population), **named),
            _dots(means[:-1], shade, "star-open"),
            _dots(means[-1:], shade) | star,
            _dots(sets.true_means[[population]], shade) | truth,
        ]
    traces += [
        style.key("Sample mean", shape="star"),
        style.key("Earlier ones", shape="star-open"),
        style.key("True mean", shape="cross"),
        _path(sets.boundary(index, "centroid"), style.NEUTRAL, "solid", "Nearest mean"),
        _path(sets.boundary(index, "corrected"), style.NEUTRAL, "dash", "Corrected"),
    ]
    return _plane(traces, 3, float(sets.true_means.mean()))


def _spatial(points: Floats, mode: str, name: str, **more: Any) -> Trace:
    x, y, z = points.round(3).T
    trace = {"type": "scatter3d", "mode": mode, "x": x, "y": y, "z": z, "hoverinfo": "skip"}
    return trace | {"name": name} | more


def triangle_chart(triples: Floats) -> Figure:
    """(sets, 3, 3), in units of √p: the first set as a triangle, and the others as dots."""
    closed, origin, blue = [0, 1, 2, 0], np.zeros((1, 3)), style.colour(0)
    spokes = np.vstack([origin, triples[0]])[[1, 0, 2, 0, 3]]
    faint = {"color": blue, "size": 3.5, "opacity": 0.6}
    bold = {"line": {"color": blue, "width": 8}, "marker": {"color": blue, "size": 8}}
    face = {"type": "mesh3d", "i": [0], "j": [1], "k": [2], "color": blue, "opacity": 0.2}
    grey = {"color": style.NEUTRAL}
    traces = [
        _spatial(triples[0, closed], "lines+markers", "Three samples", **bold),
        _spatial(triples[1:].reshape(-1, 3), "markers", "Other draws", marker=faint),
        _spatial(origin, "markers", "Mean", marker=grey | {"size": 6}),
        _spatial(spokes, "lines", "", line=grey | {"width": 3}, showlegend=False),
        dict(zip("xyz", triples[0].T.tolist(), strict=True)) | face | {"hoverinfo": "skip"},
    ]
    wall = style.axis("", range=[-0.5, 1.5], dtick=0.5, showticklabels=False, showspikes=False)
    wall |= {"gridcolor": "#9a9ea6", "zeroline": False}
    scene = {f"{name}axis": wall for name in "xyz"} | {
        "aspectmode": "cube",
        "camera": {"eye": {"x": 1.05, "y": 0.85, "z": 0.65}, "center": {"z": -0.12}},
    }
    hidden, margin = {"visible": False}, {"l": 0, "r": 0, "b": 0}
    return style.figure(
        traces, hidden, hidden, scene=scene, margin=margin, legend=style.FIXED_LEGEND
    )
