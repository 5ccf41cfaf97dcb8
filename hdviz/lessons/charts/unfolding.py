"""The explorer's curves, drawn only as far as one p, on axes that stay put as they unfold."""

from collections.abc import Mapping, Sequence

import pandas as pd

from hdviz.charts import style
from hdviz.charts.comparison import rules_chart
from hdviz.charts.curves import Curves, error_curves
from hdviz.charts.style import Figure
from hdviz.experiments.contestants import title_of
from hdviz.experiments.design import Design


def curves_until(
    p: int, curves: Curves, references: Mapping[str, pd.DataFrame] | None = None
) -> Figure:
    """`references` are other scenarios' theory, by name. Their population 1 is drawn whole."""
    theory, simulated = curves
    assert simulated is not None
    part = Curves(theory[theory["p"] <= p], simulated[simulated["p"] <= p])
    figure = error_curves(part, exact=False)
    for name, table in (references or {}).items():
        rows, named = table[table["population"] == 1], {"name": name, "showlegend": True}
        figure["data"].append(style.line(rows["p"], rows["normal"], style.NEUTRAL, "dot", **named))
    x = style.p_axis(theory["p"].unique().tolist(), most=5)
    figure["layout"] |= {"xaxis": x, "yaxis": style.error_axis("Error", 0.6)}
    return figure


def rules_until(p: int, table: pd.DataFrame, design: Design, rules: Sequence[str]) -> Figure:
    """On a linear axis, shaded from the first p at which a rule has no rows."""
    figure = rules_chart(table[table["p"] <= p], design, {rule: title_of(rule) for rule in rules})
    end = design.values[-1] + 0.5
    figure["layout"]["xaxis"] = style.axis("Number of features p", range=[0, end])
    last = table.groupby("rule")["p"].max().min()
    if p > last:
        band = {"type": "rect", "x0": last + 0.5, "x1": end, "y0": 0, "y1": 1, "yref": "paper"}
        paint = {"fillcolor": style.GRID, "line": {"width": 0}, "layer": "below"}
        figure["layout"]["shapes"] = [band | paint | {"label": {"text": "S has no<br>inverse"}}]
    return figure
