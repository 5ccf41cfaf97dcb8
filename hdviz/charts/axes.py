"""The horizontal axis of a study."""

import math
from typing import Any

from hdviz.charts import style
from hdviz.experiments.design import Along, is_logarithmic


def design_axis(design: Along) -> dict[str, Any]:
    """It states p where p is fixed, so that an exported figure does too."""
    values, kept = design.values, {"uirevision": f"{design.over} {design.values}"}
    if design.p is None:
        return style.p_axis([int(p) for p in values]) | kept
    title = f"{design.title} (at p = {style.dimension_label(design.p)})"
    low, high = min(values), max(values)
    if is_logarithmic(design.over, low, high):
        pad = max(1.05, (high / low) ** 0.03)
        return style.log_axis(title, low / pad, high * pad, **_ticks(low / pad, high * pad)) | kept
    pad = (high - low) * 0.03 or abs(high) / 2 or 1
    return style.axis(title, range=[low - pad, high + pad]) | kept


def _ticks(low: float, high: float) -> dict[str, Any]:
    """Plain numbers at 1, 2 and 5 times each power of ten. Wider ranges keep Plotly's powers."""
    if high > 3000 * low:
        return {"dtick": 1} if high < 1e10 * low else {}
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
    ticks = [step * 10.0**power for power in powers for step in (1, 2, 5)]
    return {"tickvals": ticks, "ticktext": [f"{tick:,.10g}" for tick in ticks]}
