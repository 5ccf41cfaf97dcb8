"""The best line of theory that there is for a rule, or the reason that there is none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.parts import Choice
from hdviz.model.setting import Setting
from hdviz.rules.catalog import RULES, rule_at
from hdviz.theory.exact import exact_errors, exact_seconds, why_no_exact
from hdviz.theory.lines.methods import EXACT

PAPERS_RULE, BAYES = "corrected", "bayes"


class Line(NamedTuple):
    """For each setting: each population's error, a key of `METHODS`, and why there is no line.

    Where there is none the errors are NaN and the method is empty. Elsewhere the reason is empty.
    """

    errors: Floats  # (settings, populations)
    methods: list[str]
    reasons: list[str]


def read_rule(rule: object) -> str:
    return Choice("rule", dict.fromkeys([*RULES, BAYES, "auto"], "")).read(rule, "rule")


def theory_line(
    settings: Sequence[Setting],
    rule: str = PAPERS_RULE,
    penalty: float | Sequence[float] | None = None,
    select: int | Sequence[int] | None = None,
    scale: bool = False,
) -> Line:
    """`penalty` and `select` are one for all the settings, or one for each."""
    if rule in RULES:
        for each in np.ravel(np.array(penalty, dtype=object)):
            rule_at(rule, each)
    errors = np.full((len(settings), len(settings[0].sizes)), np.nan)
    if rule == PAPERS_RULE and select is None and not scale:
        errors = exact_errors(settings)
    known = ~np.isnan(errors[:, 0])
    return Line(
        errors,
        [EXACT.name if each else "" for each in known],
        ["" if each else "No formula is known for this rule here." for each in known],
    )


def line_seconds(settings: Sequence[Setting], rule: str = PAPERS_RULE) -> float:
    """Roughly what `theory_line` costs."""
    return sum(sum(exact_seconds(each)) for each in settings if not why_no_exact(each))
