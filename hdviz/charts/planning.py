"""A plan among the sample sizes around it, and a pilot's learning curve."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hdviz.charts import style
from hdviz.charts.results import waiting
from hdviz.charts.style import Figure, Trace
from hdviz.experiments.planning.pilot_plan import PilotPlan
from hdviz.experiments.planning.plan import Nearby, Plan
from hdviz.experiments.planning.subsampling import effective_size

FEASIBLE, CURVE, BAND = "#0f8a63", "#7d6bd6", "rgba(125,107,214,0.18)"
STAR, OUTLINE = "#ffd23f", "#1c1c28"
# Green up to the target, which is two fifths of the way along, and purple past it.
SHADES = [[0, "#4cb391"], [0.4, "#c3e8d6"], [0.4001, "#eeeaf4"], [1, "#4b3585"]]


_TICKS = [step * 10**power for power in range(8) for step in (1, 2, 5)]


def _size_axis(title: str, low: float, high: float) -> dict:
    return style.log_axis(title, low, high, tickvals=_TICKS, exponentformat="none")


def _star(x: float, y: float, text: str) -> Trace:
    # The fill stands out on the map's dark shades and a dark page, and the outline on light ones.
    star = {"symbol": "star", "size": 18, "color": STAR, "line": {"color": OUTLINE, "width": 1.5}}
    hover = f"The plan: {text}<extra></extra>"
    shown = {"name": "The plan", "showlegend": True, "cliponaxis": False}
    return style.markers([x], [y], STAR, marker=star, hovertemplate=hover) | shown


def _target_lines(targets: Sequence[float], low: float, high: float) -> list[Trace]:
    """One line, or one in each class's colour."""
    same = len(set(targets)) == 1
    shades = [style.NEUTRAL] if same else [style.colour(i) for i in range(len(targets))]
    hover = {"hovertemplate": "Target: %{y:.1%}<extra></extra>"}
    lines = [
        style.line([low, high], [target] * 2, shade, "dash", **hover)
        for target, shade in zip(targets, shades, strict=False)
    ]
    name = "Target" if same else "Each class's target"
    return [*lines, style.key(name, dash="dash")] if lines else []


def plan_chart(plan: Plan) -> Figure:
    assert plan.nearby
    return (_surface_chart if len(plan.errors) == 2 else _path_chart)(plan, plan.nearby)


def _path_chart(plan: Plan, nearby: Nearby) -> Figure:
    totals, targets = nearby.sizes.sum(axis=1), plan.goal.targets
    low, high = totals.min() / 1.05, totals.max() * 1.05
    hover = "%{customdata:,.0f} of %{x:,.0f} samples: %{y:.1%}"
    traces = [
        style.line(totals, nearby.errors[:, i], style.colour(i), customdata=nearby.sizes[:, i])
        | {"name": f"Population {i + 1}", "showlegend": True, "hovertemplate": hover}
        for i in range(len(targets))
    ]
    traces += _target_lines(targets, low, high)
    if plan.sizes:
        tightest = int(np.argmax(np.divide(plan.errors, targets)))
        traces.append(_star(sum(plan.sizes), plan.errors[tightest], "%{x:,} samples in all"))
    title = "Samples in all, " + ("in the plan's proportions" if plan.sizes else "shared equally")
    y = style.error_axis("Error", min(max(3 * max(targets), 1.3 * max(plan.errors)), 1))
    return style.figure(traces, _size_axis(title, low, high), y, legend=style.FIXED_LEGEND)


def curve_chart(
    curve: pd.DataFrame,
    observed: pd.DataFrame,
    targets: Sequence[float] = (),
    planned: float | None = None,
    assured: str = "",
) -> Figure:
    """Either table may be empty. `assured` names the line of that column, if it is to be drawn."""
    curve = curve.dropna(subset="error") if len(curve) else curve
    sizes = pd.concat([table["size"] for table in (curve, observed) if len(table)])
    low, high, highest = sizes.min() / 1.08, sizes.max() * 1.08, max(targets, default=0)
    traces, shapes, notes = [], [], []
    if len(curve):
        x, highest = curve["size"], max(highest, curve["high"].max())
        edge = {"line": {"width": 0}, "hoverinfo": "skip"}
        fill = {"fill": "tonexty", "fillcolor": BAND, "name": "80% range", "showlegend": True}
        hover = "%{x:,} a class: %{y:.1%} (%{customdata[0]:.1%} to %{customdata[1]:.1%})"
        known = [name for name in ("low", "high", "chance") if name in curve]
        hover += "<br>Chance that it is enough: %{customdata[2]:.0%}" if "chance" in curve else ""
        traces += [
            style.line(x, curve["low"], CURVE) | edge,
            style.line(x, curve["high"], CURVE) | edge | fill,
            style.line(x, curve["error"], CURVE, name="Predicted", showlegend=True)
            | {"customdata": curve[known].to_numpy(), "hovertemplate": hover + "<extra></extra>"},
        ]
        if assured:
            hover = "%{x:,} a class: likely at most %{y:.1%}<extra></extra>"
            line = style.line(x, curve["assured"], style.NEUTRAL, "dot", hovertemplate=hover)
            traces.append(line | {"name": assured, "showlegend": True})
            highest = max(highest, curve["assured"].max())
    if len(observed):
        hover, top = "%{x:.0f} a class: %{y:.1%}<extra></extra>", observed["size"].max()
        points = style.markers(observed["size"], observed["error"], CURVE, hovertemplate=hover)
        traces.append(points | {"name": "Observed", "showlegend": True, "cliponaxis": False})
        highest = max(highest, observed["error"].max())
        if high > 1.3 * top:
            span = {"x0": top, "x1": top, "y0": 0, "y1": 1, "yref": "paper"}
            shapes.append({"type": "line", "line": {"color": style.NEUTRAL, "width": 1}} | span)
            corner = {"x": float(np.log10(top)), "xref": "x", "y": 1, "xanchor": "left"}
            notes.append(style.notice("Extrapolated →") | corner | {"yanchor": "top"})
    traces += _target_lines(targets, low, high)
    if planned:
        traces.append(_star(planned, float(np.mean(targets)), "%{x:,.0f} a class"))
    return style.figure(
        traces,
        _size_axis("Training samples a class", low, high),
        style.error_axis("Balanced error", highest),
        legend=style.FIXED_LEGEND | {"traceorder": "normal"},
        shapes=shapes,
        annotations=notes,
    )


def pilot_chart(pilot: PilotPlan) -> Figure:
    if pilot.curve.empty and pilot.observed.empty:
        return waiting("The formula has nothing to go on")
    targets, sizes, balanced = pilot.plan.goal.targets, pilot.plan.sizes, pilot.plan.goal.balanced
    targets = (float(np.mean(targets)),) if balanced else targets
    subject = "Likely at most" if balanced else "Hardest class, likely at most"
    assured = subject if len(set(targets)) == 1 and "assured" in pilot.curve else ""
    planned = sizes and effective_size(np.array(sizes))
    return curve_chart(pilot.curve, pilot.observed, targets, planned or None, assured)


def _surface_chart(plan: Plan, nearby: Nearby) -> Figure:
    sizes, chosen = np.unique(nearby.sizes), plan.sizes
    ratio = nearby.ratios.reshape(len(sizes), -1)
    a, b = plan.names
    doublings = np.log2(np.clip(ratio, 1e-3, None))
    multiples = {"tickvals": [-2, -1, 0, 1, 2, 3], "ticktext": ["¼", "½", "1", "2", "4", "8"]}
    errors = f"{a}: %{{customdata[0]:.1%}}<br>{b}: %{{customdata[1]:.1%}}"
    field = {"x": sizes, "y": sizes, "z": np.round(doublings, 3), "type": "contour"}
    traces = [
        field
        | {
            "colorscale": SHADES,
            "contours": {"start": -2, "end": 3, "size": 0.25, "showlines": False},
            "colorbar": style.colour_bar("Worst error ÷ its target", **multiples),
            "customdata": np.round(nearby.errors.reshape(*ratio.shape, 2), 4),
            "hovertemplate": f"%{{x}} and %{{y}} samples<br>{errors}<extra></extra>",
        },
        field
        | {
            "contours": {"start": 0, "end": 0, "size": 1, "coloring": "none"},
            "line": {"color": FEASIBLE, "width": 3},
            "hoverinfo": "skip",
            "showlegend": False,
        },
    ]
    if ratio.min() <= 1 < ratio.max():
        traces.append(style.key("Edge of the feasible region", FEASIBLE, "solid"))
    notes = []
    if chosen:
        traces.append(_star(chosen[0], chosen[1], "%{x} and %{y}"))
    if ratio.min() > 1:
        notes.append(
            style.notice("No sizes here meet the targets")
            | {"bgcolor": "#4b3585", "font": {"color": "#fff"}}
        )
    elif ratio[-1, -1] <= 1:
        corner = {
            "x": 0.955,
            "y": 0.955,
            "bgcolor": FEASIBLE,
            "font": {"color": "#fff"},
            "borderpad": 3,
        }
        notes.append(style.notice("Meets every target") | corner)
    # Plotly drops a marker that rounding puts outside the axes, so they reach past the map.
    margin = (sizes[-1] / sizes[0]) ** 0.03
    ends = sizes[0] / margin, sizes[-1] * margin
    x, y = (_size_axis(f"Samples from {name}", *ends) | {"showgrid": False} for name in (a, b))
    return style.figure(traces, x, y, annotations=notes, legend=style.FIXED_LEGEND)
