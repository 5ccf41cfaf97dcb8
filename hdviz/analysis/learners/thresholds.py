"""Of two classes, the first is chosen when w = (score₁ − score₂)/2 is below a threshold."""

import math
from collections.abc import Iterable
from numbers import Real
from statistics import NormalDist
from typing import Any

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.errors import Argument, InputError, Note, quoted

Targets = tuple[float, float]


def read_threshold(threshold: Any, targets: Any) -> tuple[float, Targets | None]:
    """The two ways to set it, checked."""
    if not isinstance(threshold, Real) or not math.isfinite(threshold):
        remedy = f" is {quoted(threshold)}. Give a number on the scale of w, such as 0."
        raise InputError(Argument("threshold"), remedy, code="out_of_range")
    if targets is None:
        return float(threshold), None
    given = list(targets) if isinstance(targets, Iterable) else []
    if len(given) != 2 or not all(isinstance(x, Real) and 0 < float(x) < 0.5 for x in given):
        raise InputError(
            Argument("targets"),
            f" is {quoted(targets)}. Give an error between 0 and 0.5 for each of two classes, "
            "such as (0.02, 0.10).",
            code="out_of_range",
        )
    if threshold:
        parts = Argument("targets"), " sets the ", Argument("threshold"), ". Give only one."
        raise InputError(*parts, code="conflict")
    return 0.0, (float(given[0]), float(given[1]))


def needs_two(argument: str, classes: int) -> Note:
    remedy = f" is for two classes, and there are {classes}. Leave it out."
    return Note(Argument(argument), remedy, code="not_two")


def describe_threshold(threshold: float, targets: Targets | None) -> str:
    """For the methods of a paper; empty if it has not been moved."""
    if targets is None:
        return f"The first class was chosen when w was below {threshold:.4g}." if threshold else ""
    first, second = (f"{100 * target:g}%" for target in targets)
    return (
        "The threshold between the classes was set in each training set by the adjusted rule of "
        f"Yata and Aoshima, for target errors of {first} and {second}."
    )


def shifted(scores: Floats, threshold: float) -> Floats:
    """Scores whose smallest is the class that the threshold chooses."""
    return scores + np.array([-threshold, threshold]) if threshold else scores


def adjusted_threshold(targets: Targets, scores: Floats, classes: Integers) -> float:
    """Yata and Aoshima's Δ(z_α − z_β)/(2(z_α + z_β)), from held-out scores of the training data.

    Δ is the gap between the classes' mean w. For the paper's rule, with each sample left out in
    turn, that is exactly the unbiased estimate of ‖μ₁ − μ₂‖².
    """
    w = (scores[:, 0] - scores[:, 1]) / 2
    first, second = (w[(classes == index) & ~np.isnan(w)] for index in (0, 1))
    gap = max(second.mean() - first.mean(), 0) if len(first) and len(second) else 0
    alpha, beta = (-NormalDist().inv_cdf(target) for target in targets)
    return float(gap * (alpha - beta) / (2 * (alpha + beta)))
