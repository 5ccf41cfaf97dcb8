"""What a phase diagram shows, in words."""

from collections.abc import Mapping

import pandas as pd

from hdviz.experiments.boundaries import Boundary
from hdviz.experiments.plane import Plane, without_spikes
from hdviz.model.scenario import Scenario
from hdviz.phrases import listed
from hdviz.report.sentences.limits import one_p_only
from hdviz.theory.exact import why_no_exact
from hdviz.theory.theorems import CONSISTENCY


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
    whose = f"population{'s' * (len(replaced) > 1)} {listed(replaced)}"
    return (
        f"This axis needs a spiked Σ, so on this map the Σ of {whose} is diag(p^α, 1, …, 1) times "
        "its scale. Pick another axis to use your own."
    )


def phase_caption(plane: Plane, p: int, largest_p: int, table: pd.DataFrame, gap: bool) -> str:
    k, known = plane.scenario.k, table["exact"].notna()
    if gap:
        what = "(2.3) less the exact error"
    elif known.any():
        what = "the exact error"
    else:
        what = "the upper bound (3.2), not the error" if k > 2 else "the approximation (2.3)"
    parts = [f"Colour: {what}, averaged over the populations."]
    if k > 2:
        parts.append("An exact error needs two populations.")
    elif len(lacking := table[~known & table["normal"].notna()]):
        reason = why_no_exact(plane.at(lacking["x"].iloc[0], lacking["y"].iloc[0]).at(p))
        parts.append(
            f"{'Grey cells have' if known.any() else 'There is'} no exact error: {reason}."
        )
    if table["normal"].isna().any():
        parts.append("A cell is grey where its two values do not make a valid scenario.")
    if plane.scenario.fixed_p:
        return " ".join(parts)
    if largest_p < 10**9:
        parts.append(f"With this Σ, a whole map is out of reach past p = {largest_p:,}.")
    return " ".join([*parts, "Where a theorem applies follows from the assumptions' verdicts."])
