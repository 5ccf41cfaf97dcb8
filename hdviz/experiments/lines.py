"""The best line of theory that there is for a rule, or the reason that there is none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.parts import Choice
from hdviz.model.setting import Setting
from hdviz.rules.catalog import RULES, Form, rule_at
from hdviz.simulation.runner import single_threaded_blas
from hdviz.theory.lines.dispatch import points_after_steps, seconds
from hdviz.theory.lines.points import Point

PAPERS_RULE, BAYES = "corrected", "bayes"
NO_FORMULA = "no formula is known for this rule"


class Line(NamedTuple):
    """For each setting: each population's error, a key of `METHODS`, and why there is no line.

    Where there is none the errors are NaN and the method is empty. Elsewhere the reason is empty.
    """

    errors: Floats  # (settings, populations)
    methods: list[str]
    reasons: list[str]


def read_rule(rule: object) -> str:
    return Choice("rule", dict.fromkeys([*RULES, BAYES, "auto"], "")).read(rule, "rule")


def form_of(rule: str) -> Form | None:
    return Form("bayes") if rule == BAYES else RULES[rule].form if rule in RULES else None


def theory_line(
    settings: Sequence[Setting],
    rule: str = PAPERS_RULE,
    penalty: float | Sequence[float] | None = None,
    select: int | Sequence[int] | None = None,
    scale: bool = False,
    exact: bool = True,
) -> Line:
    """`penalty` and `select` are one for all the settings, or one for each.

    Without `exact`, a rule that has an exact error gets its approximation instead.
    """
    form, count = form_of(rule), len(settings)
    penalties, kept = (np.broadcast_to(np.array(x, dtype=object), count) for x in (penalty, select))
    if rule in RULES:
        penalties = np.array([rule_at(rule, each).penalty for each in penalties], dtype=object)
    found = [Point(None, reason=NO_FORMULA)] * count
    if form:
        with single_threaded_blas():
            found = points_after_steps(
                settings, form, penalties.tolist(), kept.tolist(), scale, exact
            )
    unknown = np.full(len(settings[0].sizes), np.nan)
    return Line(
        np.array([unknown if each.errors is None else each.errors for each in found]),
        [each.method for each in found],
        [f"There is no line: {each.reason}." if each.reason else "" for each in found],
    )


def line_seconds(settings: Sequence[Setting], rule: str = PAPERS_RULE) -> float:
    """Roughly what `theory_line` costs."""
    form = form_of(rule)
    return sum(seconds(each, form) for each in settings) if form else 0.0
