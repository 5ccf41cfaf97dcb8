"""The paper's twelve assumptions. A verdict comes from the order in p, never from a threshold."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from hdviz.model.scenario import Scenario
from hdviz.theory.eigenvectors import share_eigenvectors
from hdviz.theory.limits import Limits
from hdviz.theory.orders import ONE, ZERO, Order


@dataclass(frozen=True)
class Condition:
    """A ratio that must tend to zero or, if `bounded`, stay bounded, for the worst pair."""

    key: str
    formula: str
    order: Callable[[Limits], Order]
    bounded: bool = False

    def met_by(self, order: Order) -> bool:
        return order <= ONE if self.bounded else order < ONE


@dataclass(frozen=True)
class Assumption:
    """One requirement, which the paper numbers once for two populations and once for more."""

    names: tuple[str, str]
    title: str
    meaning: str
    conditions: tuple[Condition, ...]

    def name(self, k: int) -> str:
        return self.names[k > 2]

    def holds(self, limits: Limits) -> bool:
        return all(condition.met_by(condition.order(limits)) for condition in self.conditions)


def _worst_pair(ratio: Callable[[Limits, int, int], Order]) -> Callable[[Limits], Order]:
    return lambda limits: max(ratio(limits, i, j) for i, j in limits.pairs)


def _spikiness(limits: Limits) -> Order:
    return max(
        limits.cross_trace(i, j, 2).over(limits.cross_trace(i, j), limits.cross_trace(i, j))
        for i, j in itertools.combinations_with_replacement(limits.populations, 2)
    )


def _imbalance(limits: Limits) -> Order:
    # By Cauchy and Schwarz the largest trace is a tr(Σ²), so this bounds the ratio on both sides.
    pairs = itertools.combinations_with_replacement(limits.populations, 2)
    traces = [limits.cross_trace(i, j) for i, j in pairs]
    return max(traces).over(min(traces))


def _noise_along_signal(limits: Limits, i: int, j: int) -> Order:
    return limits.signal_variance(i, j).over(limits.separation(i, j), limits.separation(i, j))


def _estimation_noise(limits: Limits, i: int, j: int) -> Order:
    largest = max(limits.cross_trace(m, m) for m in limits.populations)
    return largest.over(limits.sizes[i], limits.separation(i, j), limits.separation(i, j))


def _signal_share(limits: Limits, i: int, j: int) -> Order:
    return limits.signal_variance(i, j).over(limits.kappa(i, j))


def _signal_concentration(limits: Limits, i: int, j: int) -> Order:
    return limits.fourth_powers(i, j).over(limits.kappa(i, j), limits.kappa(i, j))


NO_STRONG_SPIKE = Assumption(
    ("A-i", "A-i"),
    "No strong spike",
    "No few directions carry most of the noise, and the populations are about equally noisy.",
    (
        Condition(
            "spikiness",
            r"\frac{\operatorname{tr}(\Sigma_i^2\Sigma_j^2)}"
            r"{\operatorname{tr}(\Sigma_i\Sigma_j)^2} \to 0",
            _spikiness,
        ),
        Condition(
            "imbalance",
            r"\frac{\operatorname{tr}(\Sigma_i\Sigma_l)}{\operatorname{tr}(\Sigma_j^2)}"
            r" \in (0, \infty)",
            _imbalance,
            bounded=True,
        ),
    ),
)
INDEPENDENT_NOISE = Assumption(
    ("A-ii", "A-ii"),
    "Independent noise",
    "Along the eigenvectors of Σ the noise is independent, not merely uncorrelated.",
    (
        Condition(
            "dependence",
            r"z_1, \dots, z_p \text{ independent in } x = \mu + H\Lambda^{1/2}z",
            lambda limits: ONE if limits.scenario.noise.dependence() else ZERO,
        ),
    ),
)
SIGNAL_BEATS_NOISE = Assumption(
    ("A-iii", "A-viii"),
    "Signal outgrows its own noise",
    "The means move apart faster than a new point scatters along the line between them.",
    (
        Condition(
            "noise along signal",
            r"\frac{\delta'\Sigma_i\delta}{\Delta^2} \to 0",
            _worst_pair(_noise_along_signal),
        ),
    ),
)
SIGNAL_BEATS_ESTIMATION = Assumption(
    ("A-iv", "A-ix"),
    "Signal outgrows estimation noise",
    "The means move apart faster than the error of estimating them builds up over the features.",
    (
        Condition(
            "estimation noise",
            r"\frac{\max_j \operatorname{tr}(\Sigma_j^2)}{n_i\Delta^2} \to 0",
            _worst_pair(_estimation_noise),
        ),
    ),
)
ESTIMATION_DOMINATES = Assumption(
    ("A-v", "A-x"),
    "Estimation noise dominates",
    "Scatter along the line between the means becomes a negligible part of the variance κ.",
    (
        Condition(
            "signal share",
            r"\frac{\delta'\Sigma_i\delta}{\kappa_i} \to 0",
            _worst_pair(_signal_share),
        ),
    ),
)
SIGNAL_IS_SPREAD = Assumption(
    ("A-vi", "A-xi"),
    "Signal is spread out",
    "No single eigenvector carries a lasting part of κ through the mean difference.",
    (
        Condition(
            "signal concentration",
            r"\frac{\sum_l \lambda_{il}^2(\delta'h_{il})^4}{\kappa_i^2} \to 0",
            _worst_pair(_signal_concentration),
        ),
    ),
)
SHARED_EIGENVECTORS = Assumption(
    ("A-vii", "A-xii"),
    "Shared eigenvectors",
    "All populations have the same eigenvectors, in some order.",
    (
        Condition(
            "eigenvector mismatch",
            r"|h_{il}'h_{j\psi(l)}| = 1 \text{ for a permutation } \psi",
            lambda limits: ZERO if share_eigenvectors(limits.scenario) else ONE,
        ),
    ),
)
ASSUMPTIONS = (
    NO_STRONG_SPIKE,
    INDEPENDENT_NOISE,
    SIGNAL_BEATS_NOISE,
    SIGNAL_BEATS_ESTIMATION,
    ESTIMATION_DOMINATES,
    SIGNAL_IS_SPREAD,
    SHARED_EIGENVECTORS,
)


def check_assumptions(scenario: Scenario) -> pd.DataFrame:
    """One row an assumption: its `verdict`, the `order` in p of its ratio, and its `meaning`."""
    limits = Limits(scenario)
    return pd.DataFrame(
        {
            "assumption": assumption.name(scenario.k),
            "verdict": "holds" if assumption.holds(limits) else "fails",
            "order": ", ".join(each.order(limits).latex() for each in assumption.conditions),
            "meaning": assumption.meaning,
        }
        for assumption in ASSUMPTIONS
    )
