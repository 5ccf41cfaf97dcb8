"""Frames that several lessons use, with the sentences that go with them."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from hdviz.charts.curves import Curves
from hdviz.charts.normality import law_chart
from hdviz.experiments.curves import simulate_errors, theory_table
from hdviz.experiments.design import Design
from hdviz.experiments.normality import distances_from_normal, simulated_laws
from hdviz.experiments.teaching.decisions import Decisions
from hdviz.lessons.charts.decisions import statistic_chart
from hdviz.lessons.lesson import Frame
from hdviz.model.scenario import Scenario

POINTS = 400  # dots from each population
DRAWS = 10_000  # behind a histogram
SHARPEST_PEAK = 0.9  # of a standardised density
ERRORS = (
    f"Of {POINTS} new points each, "
    "{errors[0]:.0%} from population 1 and {errors[1]:.0%} from population 2 are misclassified."
)
TAIL = (
    "In population 1, {simulated:.1%} of the simulated points cross the threshold. The bell's "
    "tail gives {normal:.1%}."
)


def statistic_frame(
    name: str, scenario: Scenario, p: int, decisions: Sequence[Decisions], reach: float
) -> Frame:
    centres = [each.values.mean() for each in decisions]
    facts = {"p": p, "errors": [each.error for each in decisions], "centres": centres}
    return Frame(name, statistic_chart(decisions, -reach, reach), facts, scenario)


def law_frame(name: str, scenario: Scenario, p: int, **more: Any) -> Frame:
    """`gap` is Kolmogorov's distance of population 1's draws from the normal law."""
    laws = simulated_laws(scenario, p, DRAWS)
    first = laws[0]
    assert first.draws is not None
    facts = {"p": p, "simulated": first.is_error(first.draws).mean(), "normal": first.normal_error}
    facts["gap"] = distances_from_normal([first])["simulated"][0]
    return Frame(name, law_chart(laws, ceiling=SHARPEST_PEAK), facts | more, scenario)


def formula_of(scenario: Scenario, dims: Sequence[int]) -> pd.DataFrame:
    """The paper's own line alone, since the lessons are about where it holds."""
    return theory_table(Design.over_p(scenario, dims), exact=False)


def curves_of(scenario: Scenario, dims: Sequence[int]) -> Curves:
    return Curves(formula_of(scenario, dims), simulate_errors(scenario, dims))


def errors_at(curves: Curves, p: int) -> dict[str, Any]:
    """Population 1's facts."""
    row = curves.joined().set_index(["p", "population"]).loc[p, 1]
    return {"p": p, "simulated": row["error"], "normal": row["normal"]}
