"""One plain sentence on where a scenario's error is heading, and which theorem says so."""

from hdviz.model.scenario import Scenario
from hdviz.phrases import listed
from hdviz.theory.limits import Limits
from hdviz.theory.orders import ZERO
from hdviz.theory.theorems import (
    CONSISTENCY,
    NORMALITY,
    Theorem,
    Trend,
    first_that_applies,
    trends,
)

_HEADINGS = {
    Trend.GROWS: "falls to zero",
    Trend.LEVELS: "levels off",
    Trend.VANISHES: "drifts towards guessing",
}


def obstacles(theorem: Theorem, limits: Limits) -> str:
    """Why a theorem does not apply, as a clause."""
    names = [f"({each.name(limits.scenario.k)})" for each in theorem.failing(limits)]
    reasons = [f"{listed(names)} fail{'s' if len(names) == 1 else ''}"] if names else []
    if not theorem.sizes_suffice(limits):
        reasons.append("the sample sizes are fixed" if limits.scenario.k == 2 else "too few n grow")
    return listed(reasons)


def limit_sentence(scenario: Scenario) -> str:
    limits = Limits(scenario)
    for i, j in limits.pairs:
        if limits.separation(i, j) == ZERO:
            return (
                f"Populations {i + 1} and {j + 1} have equal means, so between them the rule can "
                "only guess: it is wrong about half the time at every p."
            )
    return f"As p grows {_heading(limits)}, and {_normality(limits)}."


def normality_sentence(scenario: Scenario, corrected: bool = True) -> str:
    if not corrected:
        return (
            "Without the correction both laws **slide** by half the difference in tr(Σ)/n: one "
            "error grows as the other shrinks."
        )
    limits = Limits(scenario)
    if theorem := first_that_applies(NORMALITY, limits):
        return f"As p grows the rule's statistic w **becomes normal** ({theorem.name})."
    return f"The rule's statistic w is **not guaranteed** to become normal: {_abnormal(limits)}."


def _heading(limits: Limits) -> str:
    theorem = CONSISTENCY[limits.scenario.k > 2]
    if theorem.applies(limits):
        return f"the error **falls to zero** ({theorem.name})"
    groups: dict[Trend, list[int]] = {}
    for population, trend in enumerate(trends(limits), start=1):
        groups.setdefault(trend, []).append(population)
    if len(groups) == 1:
        heading = f"the error **{_HEADINGS[next(iter(groups))]}**"
    else:
        heading = "the error " + listed(
            f"**{_HEADINGS[trend]}** for population {listed(members)}"
            for trend, members in groups.items()
        )
    link = "although" if set(groups) == {Trend.GROWS} else "because"
    return f"{heading} {link} {obstacles(theorem, limits)}"


def _normality(limits: Limits) -> str:
    curve = "the bound (3.2)" if limits.scenario.k > 2 else "the normal approximation (2.3)"
    if theorem := first_that_applies(NORMALITY, limits):
        return f"{curve} **holds in the limit** ({theorem.name})"
    return f"{curve} is **not guaranteed**: {_abnormal(limits)}"


def _abnormal(limits: Limits) -> str:
    """What stands in the way of the normality result that comes closest to applying."""
    results = [each for each in NORMALITY if each.multiclass == (limits.scenario.k > 2)]
    nearest = min(
        results, key=lambda each: len(each.failing(limits)) + (not each.sizes_suffice(limits))
    )
    if nearest.failing(limits):
        return obstacles(nearest, limits)
    return f"{obstacles(nearest, limits)} and {obstacles(results[-1], limits)}"
