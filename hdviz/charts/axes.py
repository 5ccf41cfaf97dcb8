"""The horizontal axis of a study."""

from typing import Any

from hdviz.charts import style
from hdviz.experiments.design import Design, is_logarithmic


def design_axis(design: Design) -> dict[str, Any]:
    """It states p where p is fixed, so that an exported figure does too."""
    values, kept = design.values, {"uirevision": f"{design.over} {design.values}"}
    if design.p is None:
        return style.p_axis([int(p) for p in values]) | kept
    title = f"{design.title} (at p = {style.dimension_label(design.p)})"
    low, high = min(values), max(values)
    if is_logarithmic(design.over, low, high):
        pad = max(1.05, (high / low) ** 0.03)
        ticks = {"dtick": "D2" if high / low < 1000 else 1, "minorloglabels": "complete"}
        return style.log_axis(title, low / pad, high * pad, **ticks) | kept
    pad = (high - low) * 0.03 or abs(high) / 2 or 1
    return style.axis(title, range=[low - pad, high + pad]) | kept
