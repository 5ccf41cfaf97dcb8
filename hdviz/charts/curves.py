"""The error of the paper's rule along an axis, and who is mistaken for whom."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hdviz.arrays import Floats
from hdviz.charts import style
from hdviz.charts.axes import design_axis
from hdviz.charts.style import Figure, Trace
from hdviz.experiments.design import Along, Design
from hdviz.phrases import percent
from hdviz.theory.lines.methods import EXACT, LIMIT_LAW

LOWEST_SHOWN = 1e-12  # twelve decades are as many as the log axis can label
UPPER_LIMIT = "triangle-down-open"
# At a single value there is no line to dash, so each theory has a mark of its own.
_LONE_MARKS = {"solid": "line-ew-open", "dash": "x-thin-open", "dashdot": "cross-thin-open"}
_PAPERS = {False: "Normal approximation (2.3)", True: "Bound (3.2)"}
_JOINT = "Joint normal estimate"


class Curves(NamedTuple):
    """The tables of `predict_errors` and `simulate_errors`; the second may be partial or absent.

    The first column of each holds the values along the axis.
    """

    theory: pd.DataFrame
    simulated: pd.DataFrame | None = None

    def joined(self) -> pd.DataFrame:
        if self.simulated is None:
            return self.theory
        return self.theory.merge(self.simulated, how="left")


def _theories(table: pd.DataFrame) -> list[tuple[str, str, Floats]]:
    """Each line's name, dash and values, the truest first."""
    several, exact = "joint" in table, table["exact"].to_numpy()
    found = [] if several else [(EXACT.title, "solid", exact)]
    # Where it keeps no spike, the limit law is the normal one, so its line goes on.
    if "method" in table and (table["method"] == LIMIT_LAW.name).any():
        unknown = np.isnan(exact)
        law = np.where(unknown, table["theory"], np.nan)
        found += [(LIMIT_LAW.title, "solid" if unknown.all() else "dashdot", law)]
    elif several:
        found += [(_JOINT, "solid", table["joint"].to_numpy())]
    return [*found, (_PAPERS[several], "dash", table["normal"].to_numpy())]


def error_curves(
    curves: Curves,
    log: bool = False,
    pinned: tuple[str, Curves] | None = None,
    exact: bool = True,
    design: Along | None = None,
    marked: int = 0,
    limits: Sequence[float] = (),
) -> Figure:
    """`exact` says whether an exact line is expected, so that the legend does not change.

    `pinned` is a name and curves to draw faintly, and `marked` a p to point out. Without a
    `design`, the axis is p. `limits` are the populations' as p grows, to draw as asymptotes.
    """
    theory = curves.theory
    traces, keys = _traces(curves, design), _keys(curves, exact)
    normal, k = theory["normal"].to_numpy(), theory["population"].max()
    if pinned:
        name, behind = pinned
        faint = _traces(behind, design, "Pinned: ")
        traces = [trace | {"opacity": 0.3} for trace in faint] + traces
        named = {key["name"] for key in keys}
        more = _keys(behind, behind.theory["exact"].notna().any())
        keys += [key for key in more if key["name"] not in named]
        keys += [style.key(f"Faint: {style.plain(name)}", "rgba(128,133,143,0.4)", "solid")]
        normal = np.append(normal, behind.theory["normal"])
        k = max(k, behind.theory["population"].max())
    x = design_axis(design) if design else style.p_axis(np.unique(theory["p"]).tolist())
    if marked and (theory["p"] == marked).any():
        keys += [_mark(theory[theory["p"] == marked], marked)]
        ticks = [marked, *(p for p in x["tickvals"] if not 0.5 < p / marked < 2)]
        x |= {"tickvals": ticks, "ticktext": list(map(style.dimension_label, ticks))}
    seen = curves.joined().reindex(columns=["exact", "theory", "high"]).fillna(0).to_numpy().max()
    if levels := [(i, limit) for i, limit in enumerate(limits) if limit > 0]:
        ends = theory["p"].min(), theory["p"].max()
        traces = [_asymptote(ends, *level) for level in levels] + traces
        keys += [style.key("Asymptote, p → ∞", dash="dot")]
        seen = max(seen, *(limit for _, limit in levels))
    highest = max(min(max(0.36, normal.max()) + 0.04, 1), seen)
    lowest = np.clip(normal.min() / 2, LOWEST_SHOWN, 1e-3) if log else None
    populations, legend = style.population_legend(int(k))
    return style.figure(
        traces + populations + keys,
        x,
        style.error_axis("Error", highest, lowest, uirevision=str(log)),
        legend=legend,
    )


def _keys(curves: Curves, exact: bool) -> list[Trace]:
    theory, simulated = curves
    k = int(theory["population"].max())
    keys = [style.key("Simulated, 95% interval")]
    if simulated is not None and (simulated["error"] == 0).any():
        keys += [style.key("No error seen: upper limit", shape=UPPER_LIMIT)]
    return keys + [
        style.key(name, shape=_LONE_MARKS[dash]) if len(theory) == k else style.key(name, dash=dash)
        for name, dash, _ in _theories(theory)
        if exact or name != EXACT.title
    ]


def _asymptote(ends: tuple[int, int], index: int, limit: float) -> Trace:
    text = f"Population {index + 1}, as p grows: {_percent(limit)}"
    line = style.line(ends, [limit] * 2, style.colour(index), "dot")
    return line | _hovering(np.array([text] * 2)) | {"line": line["line"] | {"width": 1.5}}


def _mark(rows: pd.DataFrame, p: int) -> Trace:
    """With the mean error, which is what a cell of the phase diagram shows."""
    exact = rows["exact"].notna().all()
    what = "exact error" if exact else "of (3.2)" if "joint" in rows else "of (2.3)"
    mean = _percent(rows["exact" if exact else "normal"].mean())
    name = f"p = {style.dimension_label(p)}: mean {what} {mean}"
    ends = [p, p], [LOWEST_SHOWN / 10, 10]
    return style.line(*ends, style.NEUTRAL, "dot", name=name, showlegend=True, hoverinfo="skip")


def _percent(share: float) -> str:
    if 0 < share < 1e-6:
        mantissa, power = f"{share:.1e}".split("e-")
        return f"{mantissa} × 10<sup>−{int(power)}</sup>"
    return percent(share, 2, fine=True)


def _hover(row: dict[str, float], heading: str, theories: Sequence[str]) -> str:
    """Everything known at one point, whichever of its marks is under the pointer."""
    lines = [heading]
    if row.get("error") == 0:
        lines += [f"Simulated: no error seen (below {_percent(row['high'])})"]
    elif row.get("error", 0) > 0:
        error, low, high = (_percent(row[name]) for name in ("error", "low", "high"))
        lines += [f"Simulated: {error} ({low} to {high})"]
    lines += [f"{name}: {_percent(row[name])}" for name in theories if row[name] >= 0]
    return "<br>".join(lines)


def _traces(curves: Curves, design: Along | None, prefix: str = "") -> list[Trace]:
    table = curves.joined()
    along = table.columns[0]
    theories = _theories(table)
    columns = {name: table[name].to_numpy() for name in table.columns}
    columns |= {name: values for name, _, values in theories}
    names = [name for name, _, _ in theories]
    order, lines, points = np.argsort(columns[along], kind="stable"), [], []
    places = {x: design.name(x) if design else f"p = {x:,}" for x in set(columns[along].tolist())}
    for index in range(columns["population"].max()):
        own = order[columns["population"][order] == index + 1]
        rows, shade = {name: values[own] for name, values in columns.items()}, style.colour(index)
        x, whose = rows[along], f"{prefix}Population {index + 1}"
        texts = np.array(
            [
                _hover(
                    {name: column[i] for name, column in rows.items()},
                    f"{whose}, {places[at]}",
                    names,
                )
                for i, at in enumerate(x)
            ]
        )
        for column, dash, _ in reversed(theories):
            lone = {"marker": {"symbol": _LONE_MARKS[dash], "color": shade, "size": 16}}
            line = style.line(x, np.maximum(rows[column], 1e-300), shade, dash)
            lines.append(line | lone | _hovering(texts))
        if "error" in rows:
            seen, unseen = rows["error"] > 0, rows["error"] == 0
            interval = rows["low"][seen], rows["high"][seen]
            found = style.markers(
                x[seen], rows["error"][seen], shade, style.symbol(index), interval
            )
            limits = style.markers(x[unseen], rows["high"][unseen], shade, UPPER_LIMIT)
            points += [found | _hovering(texts[seen]), limits | _hovering(texts[unseen])]
    return lines + points


def _hovering(texts: np.ndarray) -> Trace:
    return {"hovertext": texts.tolist(), "hoverinfo": "text"}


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


def confusion_slider(curves: Curves, design: Design) -> Figure:
    """The simulated share of each choice, with the joint normal estimate in brackets."""
    table = curves.joined()
    names = [str(i) for i in np.unique(table["population"])]
    frames = {}
    for value, (_, rows) in zip(sorted(design.values), table.groupby(design.column), strict=True):
        joint = rows[[f"joint_as_{name}" for name in names]].to_numpy()
        seen = rows.reindex(columns=[f"as_{name}" for name in names]).to_numpy()
        cells = [
            [f"({b:.1%})" if np.isnan(a) else f"<b>{a:.1%}</b><br>({b:.1%})" for a, b in pairs]
            for pairs in np.stack([seen, joint], axis=-1)
        ]
        shares = np.where(np.isnan(seen), joint, seen)
        chosen = f"Population chosen at {design.place(value)}<br>Simulated (joint normal estimate)"
        label = f"{value:g}" if design.p else style.dimension_label(int(value))
        frames[label] = confusion_grid(shares, names, cells, "True population", chosen)
    return style.with_slider(frames, design.symbol, start=list(frames)[len(frames) // 2])
