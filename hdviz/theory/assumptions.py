"""The paper's twelve assumptions. A verdict comes from the order in p, never from a threshold."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import pandas as pd

from hdviz.model.scenario import Scenario, read_scenario
from hdviz.theory.eigenvectors import mismatch_order, share_eigenvectors
from hdviz.theory.limits import Limits
from hdviz.theory.orders import ONE, ZERO, Order
from hdviz.theory.ratios import ratios

NEEDS_SEQUENCE = "needs a sequence in p"


@dataclass(frozen=True)
class Condition:
    """A ratio that must tend to zero or, if `bounded`, stay bounded, for the worst pair.

    One that is no limit must be exactly zero, and `is_zero` can tell that at a single p too.
    """

    key: str
    formula: str
    order: Callable[[Limits], Order]
    bounded: bool = False
    is_zero: Callable[[Scenario], bool] | None = None

    def met_by(self, order: Order) -> bool:
        if self.is_zero:
            return order == ZERO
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
        return all(
            each.is_zero(limits.scenario) if each.is_zero else each.met_by(each.order(limits))
            for each in self.conditions
        )

    def verdict_at_one_p(self, scenario: Scenario) -> str:
        """For a scenario that has a `fixed_p`: "holds", "fails" or `NEEDS_SEQUENCE`."""
        is_zero = self.conditions[0].is_zero
        return NEEDS_SEQUENCE if not is_zero else "holds" if is_zero(scenario) else "fails"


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


def _independent(scenario: Scenario) -> bool:
    return not any(noise.dependence() for noise in scenario.noises)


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
    "The noise is spread over many directions, and the populations are about equally noisy.",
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
            lambda limits: ZERO if _independent(limits.scenario) else ONE,
            is_zero=_independent,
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
            mismatch_order,
            is_zero=share_eigenvectors,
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


class _Verdicts(pd.DataFrame):
    """Printed as an ordinary table, the long last column would crowd the verdicts out."""

    def __repr__(self) -> str:
        short = self.drop(columns="meaning", errors="ignore").to_string(index=False)
        return f"{short}\nThe column 'meaning' puts each assumption in words."


def check_assumptions(scenario: Scenario) -> pd.DataFrame:
    """Whether each of the paper's assumptions holds as p grows.

    A verdict comes from the exact order in p of the assumption's ratio, not from its size at any
    one p. A scenario from `Scenario.from_moments` has only one p, so it gets the ratios there.

    Parameters
    ----------
    scenario : Scenario

    Returns
    -------
    DataFrame
        One row for each `assumption`, with its `verdict`, the `order` of its ratio in LaTeX, and
        its `meaning`. The verdict is "holds" or "fails". At one p it is "needs a sequence in p"
        for the assumptions that are limits, `order` is empty, and a column `ratio` is added.

    Examples
    --------
    >>> table = hdviz.check_assumptions(hdviz.PRESETS["Spike at one half"])
    >>> table[table.verdict == "fails"].assumption.tolist()
    ['A-i', 'A-iv']
    """
    table = pd.DataFrame({"assumption": [a.name(read_scenario(scenario).k) for a in ASSUMPTIONS]})
    if scenario.fixed_p:
        values = {each.condition: each.ratio for each in ratios(scenario, [scenario.fixed_p])}
        table["verdict"] = [each.verdict_at_one_p(scenario) for each in ASSUMPTIONS]
        table["order"] = ""
        table["ratio"] = [values[each.conditions[0].key] for each in ASSUMPTIONS]
    else:
        limits = Limits(scenario)
        table["verdict"] = ["holds" if each.holds(limits) else "fails" for each in ASSUMPTIONS]
        table["order"] = [
            ", ".join(condition.order(limits).latex() for condition in each.conditions)
            for each in ASSUMPTIONS
        ]
    return _Verdicts(table.assign(meaning=[each.meaning for each in ASSUMPTIONS]))
