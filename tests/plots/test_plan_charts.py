"""What a plan's charts draw can be seen."""

import numpy as np
import pandas as pd
from plotly.colors import hex_to_rgb

import hdviz
from hdviz.charts.planning import SHADES, curve_chart


def contrast(*colours):
    light = (np.array([hex_to_rgb(c) for c in colours]) / 255) ** 2.2 @ [0.2126, 0.7152, 0.0722]
    return (light.max() + 0.05) / (light.min() + 0.05)


def test_the_axis_reaches_the_hardest_class_only_when_it_is_drawn():
    curve = pd.DataFrame({"size": [2, 9], "error": 0.2, "low": 0.1, "high": 0.3, "assured": 0.95})
    drawn, hidden = (
        curve_chart(curve, pd.DataFrame(), assured=name)["layout"]["yaxis"]["range"][1]
        for name in ("Hardest class", "")
    )
    assert 0.3 <= hidden < 0.95 <= drawn


def test_the_star_is_inside_the_axes_and_stands_out_on_every_shade():
    figure = hdviz.plot_plan(hdviz.PRESETS["Figure 2.1"], 2**30, 0.05, exact=False)
    (star,) = figure.select_traces({"name": "The plan"})
    for size, axis in ((star.x[0], figure.layout.xaxis), (star.y[0], figure.layout.yaxis)):
        assert size == 2 and 10 ** axis.range[0] < 0.97 * size
    for _, shade in SHADES:
        assert max(contrast(shade, c) for c in (star.marker.color, star.marker.line.color)) > 4.5
