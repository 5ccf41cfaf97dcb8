"""The Assumptions, Normality and Phase pages as LaTeX, and the Python that reproduces each."""

import textwrap
from collections.abc import Sequence

import pandas as pd

from hdviz.charts.phase import quantity
from hdviz.experiments.contestants import title_of
from hdviz.experiments.phase import Colouring, Map
from hdviz.experiments.plane import Plane
from hdviz.model.scenario import Scenario
from hdviz.report.downloads import latex_table
from hdviz.report.snippets import COLUMNS, printing, python_for
from hdviz.theory.assumptions import ASSUMPTIONS

MOST_COLUMNS = 9  # of numbers, across a page


def named_ratios(ratios: pd.DataFrame, k: int) -> pd.DataFrame:
    """The table of `assumption_ratios`, with the assumption that each condition belongs to."""
    names = {c.key: each.name(k) for each in ASSUMPTIONS for c in each.conditions}
    return pd.concat([ratios["condition"].map(names).rename("assumption"), ratios], axis=1)


def ratios_latex(table: pd.DataFrame, caption: str) -> str:
    """From `named_ratios`: a column for each ratio."""
    cells = table["ratio"].map("{:.3g}".format) + table["asymptotic"].map({True: "*", False: ""})
    wide = table.assign(cell=cells).pivot(index="p", columns="condition", values="cell")
    first = table.drop_duplicates("condition")
    wide = wide[first["condition"]].set_axis("(" + first["assumption"] + ")", axis=1)
    about = "The ratio in each assumption, for the worst pair of populations; (A-i) has two halves."
    about += " * marks an asymptotic form." if table["asymptotic"].any() else ""
    return latex_table(wide.reset_index(), f"{about} {caption}")


def normality_latex(table: pd.DataFrame, caption: str) -> str:
    headings = {"p": "p", "population": "Population", "rival": "Rival"}
    chances = {"error_simulated": "Simulated", "error_exact": "Exact", "error_normal": "(2.3)"}
    distances = {"distance": "D simulated", "distance_exact": "D exact"}
    cells = [table[list(headings)]] + [
        (table[list(names)] * unit).map(shape.format, na_action="ignore")
        for names, unit, shape in ((chances, 100, "{:.1f}"), (distances, 1, "{:.3f}"))
    ]
    about = (
        "The chance in percent that the rival scores better, and the Kolmogorov distance D of the "
        "standardised statistic from normal."
    )
    if table["slide"].any():
        about += " Without the bias correction, which (2.3) assumes."
    shown = pd.concat(cells, axis=1).rename(columns=headings | chances | distances)
    return latex_table(shown, f"{about} {caption}")


def phase_latex(about: Map, table: pd.DataFrame, caption: str) -> str:
    """Laid out like the picture, with as many of its rows and columns as fit a page."""
    if table.empty:
        return latex_table(table[["x", "y"]], caption)
    title, values = quantity(table, about)
    cells = (100 * values).map("{:.1f}".format, na_action="ignore")
    wide = table.assign(cell=cells).pivot(index="y", columns="x", values="cell")
    step = -(-wide.shape[1] // MOST_COLUMNS)
    shown = wide.iloc[::-step, ::step].rename_axis(index="Down", columns=None)
    whose = " less ".join(title_of(rule) for rule in (about.rule, about.versus) if rule)
    text = (
        f"{title} in percent at p = {about.p:,}, averaged over the populations: {whose}. "
        f"Across: {about.across[0]}. Down: {about.up[0]}."
    )
    text += f" One in {step} of the diagram's rows and columns." if step > 1 else ""
    return latex_table(shown.reset_index(), f"{text} {caption}")


def python_for_assumptions(scenario: Scenario) -> str:
    verdicts = [
        "verdicts = hdviz.check_assumptions(scenario)",
        'print(verdicts[["assumption", "verdict", "order"]])',
    ]
    return python_for(
        scenario,
        *verdicts,
        "table = hdviz.assumption_ratios(scenario)",
        *printing("table", "condition", "p"),
        "figure = hdviz.plot_assumptions(scenario)",
    )


def python_for_normality(
    scenario: Scenario,
    dims: Sequence[int],
    replicates: int,
    seed: int,
    populations: tuple[int, int],
    corrected: bool,
) -> str:
    return python_for(
        scenario,
        textwrap.fill(f"dims = {list(dims)}", COLUMNS, subsequent_indent=" " * 8),
        f"draws = dict(replicates={replicates}, seed={seed})",
        f"rule = dict(populations={populations}, corrected={corrected})",
        "table = hdviz.check_normality(scenario, dims, **draws, **rule)",
        *printing("table", "p", "population"),
        "figure = hdviz.plot_normality(scenario, dims, **draws, **rule)",
    )


def python_for_phase(plane: Plane, p: int, cells: int, colouring: Colouring, gap: bool) -> str:
    grid = {
        "x": plane.x.parameter.key,
        "y": plane.y.parameter.key,
        "p": p,
        "x_range": (plane.x.low, plane.x.high),
        "y_range": (plane.y.low, plane.y.high),
        "cells": cells,
    }
    grid |= {n: v for n, v in colouring._asdict().items() if v != Colouring._field_defaults[n]}
    # Only the scenario gives the regions of the theorems, and the table saves working again.
    drawn = "scenario, **grid" if colouring == Colouring() else "table"
    show = ', show="gap"' if gap else ""
    return python_for(
        plane.scenario,
        "grid = dict(",
        *(f"    {name}={value!r}," for name, value in grid.items()),
        ")",
        "table = hdviz.phase_diagram(scenario, **grid)",
        *printing("table", "y", "x", notes=["reason"]),
        f"figure = hdviz.plot_phase({drawn}{show})",
    )
