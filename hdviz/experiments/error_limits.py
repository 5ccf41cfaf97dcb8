"""What is known of each population's error as p grows, whether or not a theorem applies."""

from enum import IntEnum

from hdviz.theory.limits import Limits
from hdviz.theory.orders import ONE
from hdviz.theory.theorems import NORMALITY, first_that_applies


class ErrorLimit(IntEnum):
    """Ordered so that, against several rivals, the largest is what is known of the whole error."""

    ZERO = 0
    UNKNOWN = 1
    POSITIVE = 2
    HIGH = 3  # the rule errs whenever its noise exceeds its mean, which may be far from half
    HALF = 4


def error_limits(limits: Limits) -> list[ErrorLimit]:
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
