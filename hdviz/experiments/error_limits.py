"""What is known of each population's error as p grows, whether or not a theorem applies."""

import math
from enum import IntEnum

import pandas as pd

from hdviz.caching import cache_results
from hdviz.experiments.contestants import read_variant
from hdviz.experiments.lines import BAYES, NO_FORMULA, PAPERS_RULE, form_of
from hdviz.model.scenario import Scenario, read_scenario
from hdviz.rules.catalog import RULES, rule_at
from hdviz.simulation.runner import single_threaded_blas
from hdviz.theory.limits import Limits
from hdviz.theory.lines.asymptotes import APART, UNSETTLED, Asymptote, Horizon
from hdviz.theory.lines.points import NoLineError
from hdviz.theory.orders import ONE
from hdviz.theory.theorems import NORMALITY, first_that_applies


class ErrorLimit(IntEnum):
    """Ordered so that, against several rivals, the largest is what is known of the whole error."""

    ZERO = 0
    UNKNOWN = 1
    POSITIVE = 2
    HIGH = 3  # the rule errs whenever its noise exceeds its mean, which may be far from half
    HALF = 4


_CAUSES = {
    ErrorLimit.ZERO: ["signal"],
    ErrorLimit.UNKNOWN: ["balance"],
    ErrorLimit.POSITIVE: ["balance"],
    ErrorLimit.HIGH: ["noise", "balance"],  # a further rival may keep pace
    ErrorLimit.HALF: ["noise"],
}


def error_limits(
    scenario: Scenario, rule: str = PAPERS_RULE, *, penalty: float | None = None
) -> pd.DataFrame:
    """Where each population's error ends up as p grows, and why.

    Parameters
    ----------
    scenario : Scenario
    rule, penalty
        As for `predict_errors`.

    Returns
    -------
    DataFrame
        A row for each `population`, counted from 1. `limit` is NaN if it is not known, and
        `reason` says in a sentence what decides it, or why it is not known.

    Examples
    --------
    >>> hdviz.error_limits(hdviz.PRESETS["Figure 2.1"], "linear_svm").limit.tolist()
    [1.0, 0.0]
    """
    scenario = read_scenario(scenario)
    key, scale, select, penalty = read_variant(rule, penalty)
    if scale or select:
        found = (_unknown("none is derived for selected or scaled features"),) * scenario.k
    else:
        found = limits_of(scenario, key, penalty)
    limits, reasons = zip(*found, strict=True)
    return pd.DataFrame(
        {"population": range(1, scenario.k + 1), "limit": limits, "reason": reasons}
    )


def limits_of(
    scenario: Scenario, rule: str = PAPERS_RULE, penalty: float | None = None
) -> tuple[tuple[float, str], ...]:
    """Each population's limit and its reason."""
    if scenario.largest_p:
        reason = f"it needs a sequence in p, and this scenario stops at {scenario.largest_p:,}"
        return (_unknown(reason),) * scenario.k
    return _limits_of(scenario, rule, rule_at(rule, penalty).penalty if rule in RULES else None)


@cache_results(256)
def _limits_of(
    scenario: Scenario, rule: str, penalty: float | None
) -> tuple[tuple[float, str], ...]:
    form = form_of(rule)
    kinds = limit_kinds(Limits(scenario)) if rule in (PAPERS_RULE, BAYES) else []
    if rule == BAYES:  # on average it errs no more often than the paper's rule
        kinds = kinds if set(kinds) == {ErrorLimit.ZERO} else []
    known = {ErrorLimit.ZERO: Asymptote(0.0, "signal"), ErrorLimit.HALF: Asymptote(0.5, "noise")}

    def limit(i: int) -> tuple[float, str]:
        if not form:
            return _unknown(NO_FORMULA)
        try:
            with single_threaded_blas():
                found = known.get(kinds[i]) if kinds else None
                found = found or _horizon(scenario).asymptote(form, penalty, i)
        except NoLineError as reason:
            return _unknown(str(reason))
        if kinds and found.cause not in _CAUSES[kinds[i]]:
            return _unknown(UNSETTLED)  # the exact orders say otherwise
        return found.error, _reason(found, i + 1)

    return tuple(map(limit, range(scenario.k)))


_horizon = cache_results(16)(Horizon)


def _unknown(reason: str) -> tuple[float, str]:
    return math.nan, f"The limit is not known: {reason}."


def _reason(limit: Asymptote, population: int) -> str:
    bias = "A bias of order p" if abs(limit.order - 1) < APART else "A bias"
    if limit.cause == "bias" and limit.error:
        lost = f"the rule ends up wrong on all of population {population}"
        return f"{bias} outweighs the signal, so {lost}."
    if limit.cause == "noise" and limit.error in (0, 1):
        return "The populations are the same, so every point is a tie, which goes to the last."
    return {
        "signal": "The signal outgrows the noise, so the error falls to zero.",
        "bias": f"{bias} favours population {population}, so its error falls to zero.",
        "balance": "The noise keeps pace with the signal and any bias, so the error levels off.",
        "noise": "The noise outgrows the signal, so the rule ends up guessing.",
    }[limit.cause]


def limit_kinds(limits: Limits) -> list[ErrorLimit]:
    """For the paper's rule, from the exact orders in p."""
    normal = first_that_applies(NORMALITY, limits) is not None
    return [
        max(_against(limits, i, j, normal) for j in limits.populations if j != i)
        for i in limits.populations
    ]


def signal_outgrows_noise(limits: Limits, i: int, j: int) -> bool:
    """Whether Δ²/κ → ∞ for a point from population i, so that w/Δ collapses onto its mean."""
    return limits.separation(i, j).times(limits.separation(i, j)) > limits.kappa(i, j)


def _against(limits: Limits, i: int, j: int, normal: bool) -> ErrorLimit:
    """Δ²/κ → ∞ is enough for the error to vanish, by Chebyshev's inequality, but is not needed."""
    if signal_outgrows_noise(limits, i, j):
        return ErrorLimit.ZERO
    if limits.separation(i, j).times(limits.separation(i, j)) < limits.kappa(i, j):
        return ErrorLimit.HALF if normal and limits.scenario.k == 2 else ErrorLimit.HIGH
    return ErrorLimit.POSITIVE if normal or _unbounded(limits, i, j) else ErrorLimit.UNKNOWN


def _unbounded(limits: Limits, i: int, j: int) -> bool:
    """Whether w/√κ is sure to keep a tail on the side where the rule errs.

    A part of κ that involves the new point gives it one. So does the rival's own noise with few
    samples; with many, a spike there adds −χ², which cannot pass a threshold that is far enough.
    """
    if not all(limits.scenario.noises[each].spherical for each in (i, j)):
        return False  # other noise may itself be bounded on that side
    with_new_point = max(
        limits.signal_variance(i, j),
        limits.cross_trace(i, i).over(limits.sizes[i]),
        limits.cross_trace(i, j).over(limits.sizes[j]),
    )
    return with_new_point == limits.kappa(i, j) or limits.sizes[j] == ONE
