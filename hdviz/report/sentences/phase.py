"""What a phase diagram shows, in words."""

from collections.abc import Mapping

import pandas as pd

from hdviz.charts.phase import quantity
from hdviz.experiments.boundaries import Boundary
from hdviz.experiments.contestants import title_of
from hdviz.experiments.phase import NO_SCENARIO, Map
from hdviz.experiments.plane import Plane, without_spikes
from hdviz.model.scenario import Scenario
from hdviz.phrases import listed, percent
from hdviz.report.sentences.comparison import clause
from hdviz.report.sentences.limits import one_p_only
from hdviz.theory.exact import why_no_exact
from hdviz.theory.lines.methods import METHODS
from hdviz.theory.theorems import CONSISTENCY

SMALL = 0.05
# A difference that is beyond a line's own error, and one that is beyond a simulated cell's.
CLEAR_BY_THEORY, CLEAR_BY_SIMULATION = 0.02, 0.05


def phase_sentence(plane: Plane, boundaries: Mapping[str, Boundary], gap: bool) -> str:
    """`boundaries` is empty until they have been worked out."""
    if plane.scenario.fixed_p:
        shown = "is pale where (2.3) gets the mean error right" if gap else "is one scenario"
        return f"Each cell {shown}. {one_p_only(plane.scenario, 'the error')}"
    region = boundaries.get("normality" if gap else "consistency")
    nowhere, everywhere = False, False
    if region and not region.segments:
        nowhere, everywhere = not region.inside, bool(region.inside)
    if gap:
        claim = "As p grows the gap **vanishes wherever a normality theorem applies**."
        if nowhere:
            claim = "**No normality theorem applies** here, so the gap need not vanish as p grows."
        return f"Where the map is pale, (2.3) gets the mean error right. {claim}"
    theorem = CONSISTENCY[plane.scenario.k > 2].name
    claim = f"As p grows, the error **falls to zero wherever {theorem} applies**."
    if nowhere:
        claim = (
            f"**{theorem} applies nowhere** here, so the error need not fall to zero as p grows."
        )
    elif everywhere:
        where = "all over this map**"
        if region and region.has_gaps:
            where = "on this map, except along thin lines** such as that of equal means"
        claim = f"As p grows, the error **falls to zero {where} ({theorem})."
    return f"Each cell is one scenario. {claim} Click a cell to open its error curves."


def spike_note(scenario: Scenario) -> str:
    """Whose Σ the axis of the spike's exponent replaces."""
    replaced = [index + 1 for index in without_spikes(scenario)]
    whose = f"population{'s' if replaced[1:] else ''} {listed(replaced)}"
    return (
        f"This axis needs a spiked Σ, so on this map the Σ of {whose} is diag(p^α, 1, …, 1) times "
        "its scale. Pick another axis to use your own."
    )


def rule_sentence(table: pd.DataFrame | None, about: Map) -> str:
    """For any rule but the paper's alone, from the cells that are drawn."""
    values = pd.Series() if table is None else quantity(table, about)[1].dropna()
    own, at = f"“{title_of(about.rule)}”", f"At p = {about.p:,}"
    if table is None or values.empty:
        against = f", less that of “{title_of(about.versus)}”" if about.versus else ""
        return f"Each cell is one scenario, coloured by the error of {own}{against}."
    cells = "cells" if len(values) == len(table) else "coloured cells"
    if not about.versus:
        return (
            f"{at} the error of {own} runs from {values.min():.1%} to {values.max():.1%}, and is "
            f"**under {percent(SMALL)} in {percent((values < SMALL).mean())} of the {cells}**. "
            "Click a cell to compare rules there."
        )
    other = f"“{title_of(about.versus)}”"
    clear = CLEAR_BY_SIMULATION if "error" in table else CLEAR_BY_THEORY
    sides = [(-values, own), (values, other)]
    wins = sorted((((v > clear).mean(), v.max(), name) for v, name in sides), reverse=True)
    if not wins[0][0]:
        return f"{at} {own} and {other} are **within {100 * clear:g} points in all the {cells}**."
    (share, most, winner), (rest, _, loser) = wins
    return (
        f"{at} **{winner} wins** by {100 * clear:g} to {100 * most:.0f} points in {percent(share)} "
        f"of the {cells}. {loser} wins by over {100 * clear:g} "
        + (f"in {percent(rest)}." if rest else "in none.")
    )


def phase_caption(plane: Plane, table: pd.DataFrame, about: Map, replicates: int, gap: bool) -> str:
    title, values = quantity(table, about, gap)
    what = {"Bound (3.2)": "the upper bound (3.2), not the error"}.get(title, title.lower())
    parts = [f"Colour: {what}, averaged over the populations."]
    grey = table[values.isna()]
    if replicates:
        parts.append(
            f"Each cell has {replicates:,} new points from every population, and all share their "
            "draws, so the map is smoother than it is precise."
        )
        if len(grey):
            parts.append(
                "A cell is grey where it is no valid scenario, or a rule is too slow at this p."
            )
    elif gap and len(valid := grey[grey["reason"] != NO_SCENARIO]):
        reason = why_no_exact(plane.at(valid["x"].iloc[0], valid["y"].iloc[0]).at(about.p))
        parts.append(f"Grey cells have no exact error: {reason}.")
    elif len(grey):
        reasons = [each for each in grey["reason"].value_counts().index if each != NO_SCENARIO]
        if reasons:
            parts.append(f"Grey cells have no theory: {'; or '.join(map(clause, reasons[:2]))}.")
            parts.append("*Simulate*, under *Colour*, fills them.")
    if not replicates and (grey["reason"] == NO_SCENARIO).any():
        parts.append("A cell is grey where its two values do not make a valid scenario.")
    if title == "Error by theory" and len(grey) < len(table):
        methods = (METHODS[name].title.lower() for name in table["method"].unique() if name)
        parts.append(f"The best line differs between cells: {listed(methods)}.")
    return " ".join(filter(None, parts))
