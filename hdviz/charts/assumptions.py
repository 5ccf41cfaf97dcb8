"""An assumption's ratio against p, on log axes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hdviz.charts import style
from hdviz.charts.style import Figure

COLUMNS = ("condition", "p", "ratio", "asymptotic")
# Ratios belong to no one population.
SHADES = ("#8c6bd1", "#2a9d9f", "#e0566b", "#b39b1e", "#5fb5d6", "#b5569e", "#3f9b4f", "#a0705a")


def ratio_chart(ratios: pd.DataFrame, names: Mapping[str, str], title: str = "Ratio") -> Figure:
    """`names` gives the legend's text for each condition to draw."""
    condition, p, ratio, asymptotic = (ratios[name].to_numpy() for name in COLUMNS)
    drawable = np.isin(condition, list(names)) & np.isfinite(ratio) & (ratio > 0)
    traces = []
    for (key, name), shade in zip(names.items(), SHADES, strict=False):
        own = drawable & (condition == key)
        computed, carried = own & ~asymptotic, own & asymptotic
        text = "p = %{x:,}<br>%{y:.3g}<extra></extra>"
        traces.append(
            style.line(
                p[computed], ratio[computed], shade, name=name, showlegend=True, hovertemplate=text
            )
        )
        if carried.any() and computed.any():
            carried[np.flatnonzero(computed)[-1]] = True
            traces.append(style.line(p[carried], ratio[carried], shade, "dot", hovertemplate=text))
    if (drawable & asymptotic).any():
        traces.append(style.key("Asymptotic form", dash="dot"))
    shown = ratio[drawable] if drawable.any() else np.ones(1)
    low, high = 10 ** np.floor(np.log10(shown.min() / 1.2)), max(shown.max(), 1) * 2
    ticks: dict[str, Any] = {"dtick": int(np.ceil(np.log10(high / low) / 3.5))}
    if high < 100 * low:  # powers of ten alone would be too few to read a value from
        steps = [step * low * 10**power for power in range(3) for step in (1, 2, 5)]
        ticks = {"tickvals": steps, "tickformat": "~g"}
    y = style.log_axis(title, low, high, **ticks)
    notes = []
    if not drawable.any():
        infinite = np.isinf(ratio[np.isin(condition, list(names))]).any()
        notes = [style.notice("Δ = 0, so the ratio is infinite" if infinite else "Zero at every p")]
        y["visible"] = False
    # Few ticks, so that they stay apart in a narrow card with a presenter's large type.
    powers = range(int(np.log10(p.min())), int(np.ceil(np.log10(p.max()))) + 1)
    x = style.p_axis([10**power for power in powers], most=4)
    return style.figure(traces, x, y, annotations=notes, legend=style.FIXED_LEGEND, showlegend=True)
