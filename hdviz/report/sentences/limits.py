"""Plain sentences on where a scenario's error is heading, and on the law of the statistic w.

A claim about the limit is made only where it is known. Numbers come from what is drawn.
"""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from hdviz.experiments.error_limits import ErrorLimit, limit_kinds, limits_of, signal_outgrows_noise
from hdviz.experiments.normality import Law
from hdviz.model.scenario import Scenario
from hdviz.phrases import listed, percent, significant
from hdviz.theory.limits import Limits
from hdviz.theory.orders import ZERO
from hdviz.theory.theorems import CONSISTENCY, NORMALITY, Theorem, first_that_applies

CLAIMS = {
    ErrorLimit.ZERO: "falls to zero",
    ErrorLimit.UNKNOWN: "may or may not fall to zero",
    ErrorLimit.POSITIVE: "levels off above zero",
    ErrorLimit.HIGH: "stays high",
    ErrorLimit.HALF: "drifts towards guessing",
}
VISIBLE_CHANGE = 0.005  # about two pixels of the chart
SMALLEST_QUOTED = 0.001


class _Course(NamedTuple):
    """One population's curve over the later half of the range that is drawn."""

    population: int
    start_p: int
    start: float
    end_p: int
    end: float
    direction: int  # 0 if the change is too small to see, or lies within the intervals
    source: str  # "simulated ", or nothing if it is exact


def _courses(drawn: pd.DataFrame | None, exact: str, simulated: str) -> list[_Course]:
    """From the exact or the simulated column, whichever reaches further."""
    if drawn is None:
        return []
    known = {name: drawn[drawn[name].notna()] for name in (exact, simulated) if name in drawn}
    reach = {name: rows["p"].max() for name, rows in known.items() if len(rows)}
    if not reach:
        return []
    column = max(reach, key=reach.__getitem__)
    low, high = (exact, exact) if column == exact else ("low", "high")
    rows = sorted(known[column].to_dict("records"), key=lambda row: row["p"])
    courses = []
    for population in sorted({row["population"] for row in rows}):
        own = [row for row in rows if row["population"] == population]
        start, end = own[(len(own) - 1) // 2], own[-1]
        rises, falls = (a[low] > b[high] + VISIBLE_CHANGE for a, b in ((end, start), (start, end)))
        values = start["p"], start[column], end["p"], end[column]
        courses.append(
            _Course(population, *values, rises - falls, "" if column == exact else "simulated ")
        )
    return courses


def _percent(share: float) -> str:
    return "under 0.1%" if share < SMALLEST_QUOTED else percent(share, int(share < 0.0995))


def obstacles(theorem: Theorem, limits: Limits) -> str:
    """Why a theorem does not apply, as a clause."""
    names = [f"({each.name(limits.scenario.k)})" for each in theorem.failing(limits)]
    reasons = [f"{listed(names)} fail{'s' if len(names) == 1 else ''}"] if names else []
    if not theorem.sizes_suffice(limits):
        reasons.append("the sample sizes are fixed" if limits.scenario.k == 2 else "too few n grow")
    return listed(reasons)


def limit_sentence(scenario: Scenario, drawn: pd.DataFrame | None = None) -> str:
    """`drawn` has p, population, and `exact` or the simulated `error` with `low` and `high`."""
    courses = _courses(drawn, "exact", "error")
    if scenario.fixed_p:
        errors = _last_errors(courses, "the populations'")
        return f"{errors} {one_p_only(scenario, 'the error')}".lstrip()
    limits = Limits(scenario)
    for i, j in limits.pairs:
        if limits.separation(i, j) == ZERO:
            pair = [course for course in courses if course.population in (i + 1, j + 1)]
            return (
                f"Populations {i + 1} and {j + 1} have **equal means**, so the rule has no signal "
                f"to tell them apart, at any p.{_last_errors(pair, 'their')}"
            )
    ends = limit_kinds(limits)
    contrary = [each for each in courses if _belies(each, ends[each.population - 1])]
    plainest = max(contrary, key=lambda each: abs(each.end - each.start), default=None)
    remark = _so_far(plainest, ends[plainest.population - 1]) if plainest else ""
    return f"As p grows {_heading(limits, ends)}, and {_normality(limits)}.{remark}"


def one_p_only(scenario: Scenario, subject: str) -> str:
    return (
        f"These moments are given at p = {scenario.fixed_p:,} only. What {subject} does as p "
        "grows **needs a sequence in p**."
    )


def _last_errors(courses: Sequence[_Course], whose: str) -> str:
    if not courses:
        return ""
    errors = listed(_percent(course.end) for course in courses)
    source = courses[0].source or "exact "
    return f" At p = {courses[0].end_p:,} {whose} {source}errors are {errors}."


def _belies(course: _Course, limit: ErrorLimit) -> bool:
    """Whether a reader of this curve would expect another limit."""
    rises, falls = course.direction > 0, course.direction < 0
    return {
        ErrorLimit.ZERO: rises or (not falls and course.end > 0.1),
        ErrorLimit.UNKNOWN: False,
        ErrorLimit.POSITIVE: course.end < 0.001 or (falls and course.end < course.start * 2 / 3),
        ErrorLimit.HIGH: course.end < 0.2,
        ErrorLimit.HALF: course.end < 0.45 and not rises,
    }[limit]


def _so_far(course: _Course, limit: ErrorLimit) -> str:
    end = f"{_percent(course.end)} at p = {course.end_p:,}"
    away, verb, adverb = (
        (1, "rises", "still") if limit == ErrorLimit.ZERO else (-1, "falls", "only")
    )
    seen = f"is {end}" if course.end < 0.001 else f"is {adverb} {end}"
    if course.direction == away:
        seen = f"**{verb}** from {_percent(course.start)} at p = {course.start_p:,} to {end}"
    return f" Yet in the range drawn, population {course.population}'s {course.source}error {seen}."


def _claim(end: ErrorLimit, limit: float) -> str:
    """With the limit as a number, where that is known and can be seen."""
    if end in (ErrorLimit.ZERO, ErrorLimit.HALF) or not limit >= SMALLEST_QUOTED:
        return CLAIMS[end]
    return (
        f"{'stays high, ending' if end == ErrorLimit.HIGH else 'levels off'} at {percent(limit, 1)}"
    )


def _heading(limits: Limits, ends: list[ErrorLimit]) -> str:
    theorem = CONSISTENCY[limits.scenario.k > 2]
    if theorem.applies(limits):
        return f"the error **{CLAIMS[ErrorLimit.ZERO]}** ({theorem.name})"
    groups: dict[str, list[int]] = {}
    for population, (end, (limit, _)) in enumerate(
        zip(ends, limits_of(limits.scenario), strict=True), start=1
    ):
        groups.setdefault(_claim(end, limit), []).append(population)
    said, parts = "", []
    for claim, members in groups.items():
        verb, _, level = claim.rpartition(" at ")
        who = f" for population{'s' if len(members) > 1 else ''} {listed(members)}"
        parts.append(
            f"**{level if verb and verb == said else claim}**{who if len(groups) > 1 else ''}"
        )
        said = verb
    heading = listed(parts) + ("," if len(groups) > 1 else "")
    link = "although" if set(ends) == {ErrorLimit.ZERO} else "because"
    return f"the error {heading} {link} {obstacles(theorem, limits)}"


def normality_sentence(scenario: Scenario, distances: pd.DataFrame | None = None) -> str:
    """`distances` is the table of `distances_from_normal`."""
    courses = _courses(distances, "exact", "simulated")
    if scenario.fixed_p:
        far = listed(f"{each.end:.3f}" for each in courses)
        known = f"The two laws' {courses[0].source}distances from normal are {far}. " if far else ""
        return known + one_p_only(scenario, "w")
    limits = Limits(scenario)
    theorem = first_that_applies(NORMALITY, limits)
    if not theorem:
        return (
            f"The rule's statistic w is **not guaranteed** to become normal: {_abnormal(limits)}."
        )
    sentence = f"As p grows the rule's statistic w **becomes normal** ({theorem.name})."
    for course in courses:
        if course.direction > 0:
            return (
                f"{sentence} Yet in the range drawn, population {course.population}'s distance "
                f"from normal **rises**, to {course.end:.3f} at p = {course.end_p:,}."
            )
    return sentence


def collapse_sentence(scenario: Scenario, laws: Sequence[Law]) -> str:
    """For the scale of Theorem 2.1. `laws` are a pair's, at the p on show."""
    spreads = listed(f"{law.spread / law.separation:.2g}" for law in laws)
    drawn = f"At p = {laws[0].p:,} the standard deviations of w/Δ are {spreads}."
    if scenario.fixed_p:
        return f"{drawn} {one_p_only(scenario, 'w/Δ')}"
    limits, (i, j) = Limits(scenario), (law.population - 1 for law in laws)
    collapsing = [a + 1 for a, b in ((i, j), (j, i)) if signal_outgrows_noise(limits, a, b)]
    claim = "**collapses onto ∓1/2**" if collapsing else "**does not collapse** onto ∓1/2"
    only = f" for population {collapsing[0]} only" if len(collapsing) == 1 else ""
    return f"As p grows w/Δ {claim}{only}. {drawn}"


def slide_sentence(laws: Sequence[Law]) -> str:
    """For the rule without its correction. `laws` are a pair's, at the p on show."""
    first, second = laws
    if not first.shift:
        return (
            f"At p = {first.p:,} both populations have the same tr(Σ)/n, so without the "
            "correction the laws **do not slide**."
        )
    side, favoured = ("right", second) if first.shift > 0 else ("left", first)
    deviations = listed(
        f"{abs(law.shift):{',.1f' if abs(law.shift) >= 1 else '#.2g'}}" for law in laws
    )
    slide = abs(first.shift) * first.spread
    in_signals = f", or {slide / first.separation:,.3g} Δ" if first.separation else ""
    return (
        f"Without the correction, at p = {first.p:,} both laws **slide {side} by "
        f"{significant(slide)}**, half the difference in tr(Σ)/n. That is "
        f"{deviations} of their standard deviations{in_signals}, in favour of population "
        f"{favoured.population}."
    )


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
