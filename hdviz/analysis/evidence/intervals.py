"""Confidence intervals for errors and for the area under a ROC curve."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hdviz.arrays import Floats, Integers

Z_95 = 1.959963984540054
# A class without errors does not show a variance of zero: it is given that of this many errors.
_PRIOR = 1.0
_NOTICEABLE = 0.05


def wilson(errors: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """The 95% Wilson score interval for a proportion."""
    count, total = np.asarray(errors, dtype=float), np.asarray(trials, dtype=float)
    centre = (count + Z_95**2 / 2) / (total + Z_95**2)
    half = Z_95 * np.sqrt(count * (total - count) / total + Z_95**2 / 4) / (total + Z_95**2)
    return np.where(count > 0, centre - half, 0.0), np.where(count < total, centre + half, 1.0)


def error_interval(
    losses: Floats, classes: Integers, subjects: Integers, dependence: float = 0
) -> tuple[float, float, float]:
    """The mean of the classes' mean losses, and a 95% interval for it.

    It is Wilson's interval for an effective number of samples, and exactly his for one class of
    independent samples. `dependence` is the share by which the variance at an error of one half
    exceeds theirs. The excess fades as errors become rare, since few samples are then near the
    boundary, where another sample's label can tip them.
    """
    spread = _Spread.of(losses, classes, subjects)
    error = float(spread.means.mean())
    independent = float((1 / spread.sizes).sum()) / len(spread.sizes) ** 2
    scale = independent * spread.ratio(error * (1 - error) * independent)

    def variance(truth: float) -> float:
        return scale * truth * (1 - truth) * _inflation(truth, dependence)

    return error, *_score_interval(error, variance)


def auc_interval(
    placements: Floats, positive: Integers, subjects: Integers, dependence: float = 0
) -> tuple[float, float, float]:
    """The AUC and a 95% interval, from each sample's share of well ordered pairs.

    The variance has the shape that Hanley and McNeil give it, and the size that DeLong's estimate
    finds in these scores.
    """
    spread = _Spread.of(placements, positive, subjects)
    area, pairs = float(spread.means[0]), float(spread.sizes.prod())
    half = float(spread.sizes.mean()) - 1

    def shape(truth: float) -> float:
        overlap = (1 - truth) / (2 - truth) + truth / (1 + truth)
        return truth * (1 - truth) * (1 + half * overlap) / pairs

    scale = spread.ratio(shape(area) / 4)  # the AUC varies as the sum of the two means does

    def variance(truth: float) -> float:
        return scale * shape(truth) * _inflation(truth, dependence)

    return area, *_score_interval(area, variance)


def clearly_larger(losses: Floats, others: Floats, classes: Integers, subjects: Integers) -> bool:
    """Whether a balanced error exceeds another on the same samples, by more than noise explains."""
    excess = _Spread.of(losses - others, classes, subjects)
    return bool(excess.means.mean() > max(_NOTICEABLE, Z_95 * np.sqrt(excess.variance)))


class _Spread(NamedTuple):
    """Class means of a value, and the variance of their mean, in which only subjects are trials."""

    sizes: Integers
    means: Floats
    variance: float
    one_subject: float  # the variance that one misclassified subject in each class would add
    its_samples: float  # the same, if its samples were independent

    @classmethod
    def of(cls, values: Floats, classes: Integers, subjects: Integers) -> "_Spread":
        classes = np.unique(classes, return_inverse=True)[1]
        sizes = np.bincount(classes)
        means, weights = np.bincount(classes, values) / sizes, 1 / (len(sizes) * sizes[classes])
        totals = np.bincount(subjects, weights * (values - means[classes]))
        cells = np.unique(subjects * len(sizes) + classes, return_inverse=True)[1]
        rows, unit = np.bincount(cells)[cells], weights**2 / sizes[classes]
        return cls(sizes, means, float(totals @ totals), float(rows**2 @ unit), float(rows @ unit))

    def ratio(self, expected: float) -> float:
        """Of the variance to that `expected` of independent samples, steadied for few errors."""
        return (self.variance + _PRIOR * self.one_subject) / (expected + _PRIOR * self.its_samples)


def _inflation(truth: float, dependence: float) -> float:
    return 1 + dependence * (4 * truth * (1 - truth)) ** 0.6


def _score_interval(estimate: float, variance: Callable[[float], float]) -> tuple[float, float]:
    """The values in [0, 1] from which the estimate is within 1.96 of their standard errors."""
    ends = []
    for outside in (0.0, 1.0):
        inside = estimate
        for _ in range(40):
            middle = (inside + outside) / 2
            if (middle - estimate) ** 2 <= Z_95**2 * variance(middle):
                inside = middle
            else:
                outside = middle
        ends.append(inside)
    return ends[0], ends[1]
