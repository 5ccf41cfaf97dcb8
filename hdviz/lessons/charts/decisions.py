"""Every point as a dot, a row for each class, on either side of the rule's threshold."""

from collections.abc import Sequence

import numpy as np

from hdviz.charts import style
from hdviz.charts.style import Figure
from hdviz.experiments.teaching.decisions import Decisions

_GOLDEN = (5**0.5 - 1) / 2  # its multiples fill a row evenly, and a dot keeps its height


def decision_chart(
    classes: Sequence[Decisions],
    names: Sequence[str],
    x: dict[str, object],
    sides: tuple[str, str],
) -> Figure:
    """`sides` says what lies left and right of the threshold. `names` must already be plain."""
    traces, notes = [], []
    for index, ((values, wrong), name) in enumerate(zip(classes, names, strict=True)):
        heights = (0.56 * (np.arange(len(values)) * _GOLDEN % 1) - index).round(2)
        right = style.colour(index, 0.35 if len(values) > 100 else 0.8), style.symbol(index)
        for part, look in ((~wrong, right), (wrong, (style.colour(index), "x"))):
            traces.append(
                style.markers(values[part].round(3), heights[part], *look, hoverinfo="skip")
            )
        label = {"text": f"<b>{name}</b>", "font": {"color": style.colour(index)}}
        notes.append(label | {"xref": "paper", "x": 0, "y": 0.6 - index, "yanchor": "bottom"})
    for text, anchor in ((f"← {sides[0]} ", "right"), (f" {sides[1]} →", "left")):
        place = {"x": 0, "xanchor": anchor, "yref": "paper", "y": 1, "yanchor": "top"}
        notes.append(place | {"text": text})
    # A line under each row, or its dots would seem to belong to the label below them.
    rule = {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "line": {"color": style.NEUTRAL, "width": 1},
    }
    floors = [rule | {"y0": y, "y1": y} for y in -0.08 - np.arange(len(classes) - 1)]
    return style.figure(
        [*traces, style.key("Classified correctly"), style.key("Misclassified", shape="x")],
        x | {"zeroline": True, "zerolinecolor": style.NEUTRAL, "zerolinewidth": 2},
        {
            "visible": False,
            "fixedrange": True,
            "range": [0.9 - len(classes), 0.7 + 0.13 * len(classes)],
        },
        annotations=[note | {"showarrow": False} for note in notes],
        shapes=floors,
        legend=style.FIXED_LEGEND,
        margin={"l": 12},
    )


def statistic_chart(populations: Sequence[Decisions], low: float, high: float) -> Figure:
    """w/Δ for new points from two populations."""
    x = style.axis("w / Δ", range=[low, high], dtick=0.5)
    return decision_chart(
        populations, ["Population 1", "Population 2"], x, ("put in 1", "put in 2")
    )
