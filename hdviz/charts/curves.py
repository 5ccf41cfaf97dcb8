"""Error against p, and who is mistaken for whom."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hdviz.charts import style
from hdviz.charts.style import Figure, Trace

LOWEST_SHOWN = 1e-12


class Curves(NamedTuple):
    """The tables of `predict_errors` and `simulate_errors`; the second may be partial or absent."""

    theory: pd.DataFrame
    simulated: pd.DataFrame | None = None

    def joined(self) -> pd.DataFrame:
        if self.simulated is None:
            return self.theory
        return self.theory.merge(self.simulated, how="left", on=["p", "population"])


def error_curves(
    curves: Curves, log: bool = False, pinned: Curves | None = None, exact: bool = True
) -> Figure:
    """`exact` says whether an exact line is expected, so that the legend never changes."""
    theory = curves.theory
    k = int(theory["population"].max())
    keys = [*style.population_keys(range(1, k + 1)), style.key("Simulated, 95% interval")]
    if k > 2:
        keys += [style.key("Joint normal estimate", dash="solid")]
    elif exact:
        keys += [style.key("Exact", dash="solid")]
    keys += [style.key("Bound (3.2)" if k > 2 else "Normal approximation (2.3)", dash="dash")]
    traces = _traces(curves, log)
    normal = theory["normal"].to_numpy()
    if pinned:
        keys += [style.key("Pinned", "rgba(128,133,143,0.4)", "solid")]
        traces = [trace | {"opacity": 0.3} for trace in _traces(pinned, log, "Pinned: ")] + traces
        normal = np.append(normal, pinned.theory["normal"])
    highest = min(max(0.36, normal.max()) + 0.04, 1)
    if curves.simulated is not None and len(curves.simulated):
        highest = max(highest, curves.simulated["error"].to_numpy().max())
    lowest = np.clip(normal.min() / 2, LOWEST_SHOWN, 1e-3) if log else None
    dims = np.unique(theory["p"]).tolist()
    return style.figure(
        traces + keys,
        style.p_axis(dims) | {"uirevision": str(dims)},
        style.error_axis("Error", highest, lowest, uirevision=str(log)),
        legend=style.FIXED_LEGEND,
    )


def _by_population(table: pd.DataFrame | None) -> list[dict[str, np.ndarray]]:
    if table is None or table.empty:
        return []
    columns = {name: table[name].to_numpy() for name in table.columns}
    masks = [columns["population"] == i for i in np.unique(columns["population"])]
    return [{name: values[mask] for name, values in columns.items()} for mask in masks]


def _traces(curves: Curves, log: bool, prefix: str = "") -> list[Trace]:
    def hover(index: int, what: str) -> str:
        return f"{prefix}Population {index + 1}, p = %{{x:,}}<br>{what}<extra></extra>"

    traces = []
    for index, rows in enumerate(_by_population(curves.theory)):
        many = "joint" in rows
        for column, dash, name in [
            ("normal", "dash", "Bound (3.2)" if many else "Normal approximation"),
            ("joint", "solid", "Joint normal estimate") if many else ("exact", "solid", "Exact"),
        ]:
            values = np.maximum(rows[column], 1e-300)
            text = hover(index, f"{name}: %{{y:.4~g}}")
            traces.append(
                style.line(rows["p"], values, style.colour(index), dash, hovertemplate=text)
            )
    for index, rows in enumerate(_by_population(curves.simulated)):
        seen, shade = rows["error"] > 0, style.colour(index)
        low, high = rows["low"][seen], rows["high"][seen]
        text = "Simulated: %{y:.4f} (%{customdata[0]:.4f} to %{customdata[1]:.4f})"
        traces += [
            style.markers(
                rows["p"][seen],
                rows["error"][seen],
                shade,
                style.symbol(index),
                (low, high),
                customdata=np.column_stack([low, high]),
                hovertemplate=hover(index, text),
            ),
            style.markers(
                rows["p"][~seen],
                rows["high"][~seen],
                shade,
                "triangle-down-open",
                hovertemplate=hover(index, "No errors seen: below %{y:.2g}"),
            ),
        ]
    return traces


def confusion_grid(
    shares: np.ndarray, names: list[str], cells: list[list[str]], rows: str, columns: str
) -> Figure:
    """Rows are the truth and columns the choice. `names` and `cells` must already be plain."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": names, "showgrid": False}
    heatmap = {
        "type": "heatmap",
        "z": shares,
        "text": cells,
        "texttemplate": "%{text}",
        "hoverinfo": "skip",
        "colorscale": style.SEQUENTIAL,
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    return style.figure(
        [heatmap],
        style.axis(columns, showline=False, fixedrange=True, **ticks),
        style.axis(rows, autorange="reversed", fixedrange=True, **ticks),
    )


def confusion_by_p(curves: Curves) -> Figure:
    """The simulated share of each choice, with the joint normal estimate in brackets."""
    table = curves.joined()
    names = [str(i) for i in np.unique(table["population"])]
    frames = {}
    for p, rows in table.groupby("p"):
        joint = rows[[f"joint_as_{name}" for name in names]].to_numpy()
        seen = rows.reindex(columns=[f"as_{name}" for name in names]).to_numpy()
        cells = [
            [f"({b:.1%})" if np.isnan(a) else f"<b>{a:.1%}</b><br>({b:.1%})" for a, b in pairs]
            for pairs in np.stack([seen, joint], axis=-1)
        ]
        shares = np.where(np.isnan(seen), joint, seen)
        frames[style.dimension_label(p)] = confusion_grid(
            shares, names, cells, "True population", "Population chosen"
        )
    return style.with_slider(frames, "p", start=list(frames)[len(frames) // 2])
