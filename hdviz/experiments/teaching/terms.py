"""The theory's sums term by term, each beside the simulated number that it describes."""

from typing import NamedTuple

import numpy as np

from hdviz.analysis.validation.intervals import Z_95
from hdviz.experiments.curves import simulate_errors
from hdviz.experiments.normality import draw_statistic, kappa_shares, theoretical_laws
from hdviz.model.scenario import Scenario
from hdviz.theory.moments import moments_of


class Sum(NamedTuple):
    """`low` to `high` is a 95% interval around `simulated`."""

    terms: dict[str, float]
    simulated: float
    low: float
    high: float

    @property
    def total(self) -> float:
        return sum(self.terms.values())


def kappa_sum(scenario: Scenario, p: int, replicates: int = 2000) -> Sum:
    """The terms of κ₁, and the variance of w for points from population 1."""
    terms = kappa_shares(scenario, [p], (0, 1)).set_index("term")["value"].to_dict()
    w = draw_statistic(scenario, p, replicates)[:, 0]
    variance, half = w.var(ddof=1), Z_95 * np.std((w - w.mean()) ** 2) / np.sqrt(replicates)
    return Sum(terms, variance, variance - half, variance + half)


def bound_sum(scenario: Scenario, p: int, replicates: int = 2000) -> Sum:
    """The terms of (3.2) for population 1, by each rival's number, and its error."""
    terms = {
        str(rival + 1): theoretical_laws(scenario, p, (0, rival), True, exact=False)[0].normal_error
        for rival in range(1, scenario.k)
    }
    return Sum(terms, *simulate_errors(scenario, [p], replicates).loc[0, ["error", "low", "high"]])


def spike_shares(scenario: Scenario, p: int) -> dict[str, float]:
    """The first feature's part of tr(Σ₁) and of tr(Σ₁²), for a spike on the first axis."""
    setting = scenario.at(p)
    spike = setting.smallest_subspace().operators[0].dense()[0, 0]
    return {
        "variance": spike / setting.operators[0].trace(),
        "squares": spike**2 / moments_of(setting).cross_traces[0, 0],
    }
