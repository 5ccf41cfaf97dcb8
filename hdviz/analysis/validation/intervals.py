"""Confidence intervals for errors and for the area under a ROC curve."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hdviz.arrays import Flags, Floats, Integers
from hdviz.rules.geometry import reciprocal

Z_95 = 1.959963984540054
# A class without errors does not show a variance of zero: it is given that of this many errors.
_PRIOR = 1.0
_NOTICEABLE = 0.05  # a smaller difference between two errors is not worth a warning
# Folds that miss a signal which the whole study finds make an estimate far too high, but never far
# too low. So the excess variance is this many times as large below it.
_LOPSIDED = 2.5


def wilson(errors: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """The 95% Wilson score interval for a proportion."""
    count, total = np.asarray(errors, dtype=float), np.asarray(trials, dtype=float)
    centre = (count + Z_95**2 / 2) / (total + Z_95**2)
    half = Z_95 * np.sqrt(count * (total - count) / total + Z_95**2 / 4) / (total + Z_95**2)
    return np.where(count <= 0, 0.0, centre - half), np.where(count >= total, 1.0, centre + half)


def error_interval(
    losses: Floats, classes: Integers, subjects: Integers, dependence: float = 0
) -> tuple[float, float, float]:
    """The mean of the classes' mean losses, and a 95% interval for it.

    It is Wilson's interval for an effective number of samples, and exactly his for one class of
    independent samples. `dependence` is the share by which the variance at chance exceeds theirs.
    """
    spread = _Spread.of(losses, classes, subjects)
    error = float(spread.means.mean())
    independent = float((1 / spread.sizes).sum()) / len(spread.sizes) ** 2
    scale = independent * spread.ratio(error * (1 - error) * independent)

    return error, *_score_interval(error, lambda truth: scale * truth * (1 - truth), dependence)


def auc_interval(
    placements: Floats, positive: Flags, subjects: Integers, dependence: float = 0
) -> tuple[float, float, float]:
    """The AUC and a 95% interval, from each sample's share of well ordered pairs.

    The variance has the shape that Hanley and McNeil give it, and the size that DeLong's estimate
    finds in these scores.
    """
    spread = _Spread.of(placements, positive.astype(int), subjects)
    area, pairs = float(spread.means[0]), float(spread.sizes.prod())
    half = float(spread.sizes.mean()) - 1

    def shape(truth: float) -> float:
        overlap = (1 - truth) / (2 - truth) + truth / (1 + truth)
        return truth * (1 - truth) * (1 + half * overlap) / pairs

    scale = spread.ratio(shape(area) / 4)  # the AUC varies as the sum of the two means does

    low, high = _score_interval(1 - area, lambda truth: scale * shape(truth), dependence)
    return area, 1 - high, 1 - low


def auc_correlation(curves: list[tuple[Flags, Floats]], subjects: Integers) -> Floats:
    """Between the areas under curves that share their samples, from positives and placements."""
    influences = np.array(
        [
            np.bincount(
                subjects, (shares - shares.mean()) / np.where(rows, rows.sum(), (~rows).sum())
            )
            for rows, shares in curves
        ]
    )
    scales = reciprocal(np.linalg.norm(influences, axis=1))
    correlation = np.maximum(influences @ influences.T * np.outer(scales, scales), 0)
    np.fill_diagonal(correlation, 1)
    return correlation


def predictive_interval(odds: float, true: Floats, false: Floats) -> tuple[float, float, float]:
    """The share of answers that are right, from the rates of `true` and `false` ones.

    Each rate comes with the ends of its interval: the worse end first.
    """
    true, false = (np.log(np.maximum(rate, 1e-12)) for rate in (true, false))
    middle, arms = (
        np.log(odds) + true[0] - false[0],
        np.hypot(true[1:] - true[0], false[1:] - false[0]),
    )
    value, low, high = 1 / (1 + np.exp(-np.array([middle, middle - arms[0], middle + arms[1]])))
    return float(value), float(low), float(high)


def clearly_larger(losses: Floats, others: Floats, classes: Integers, subjects: Integers) -> bool:
    """Whether a balanced error exceeds another on the same samples, by more than noise explains."""
    excess = _Spread.of(losses - others, classes, subjects)
    return bool(excess.means.mean() > max(_NOTICEABLE, Z_95 * np.sqrt(excess.variance)))


class _Spread(NamedTuple):
    """Class means of a value, and the variance of their mean, in which only subjects are trials.

    With a row of values for each draw of folds, it is that of one draw.
    """

    sizes: Integers
    means: Floats
    variance: float
    one_subject: float  # the variance that one misclassified subject in each class would add
    its_samples: float  # the same, if its samples were independent

    @classmethod
    def of(cls, values: Floats, classes: Integers, subjects: Integers) -> "_Spread":
        classes = np.unique(classes, return_inverse=True)[1]
        sizes, draws = np.bincount(classes), np.atleast_2d(values)
        means = np.array([np.bincount(classes, draw) for draw in draws]) / sizes
        weights = 1 / (len(sizes) * sizes[classes])
        totals = [np.bincount(subjects, row) for row in weights * (draws - means[:, classes])]
        cells = np.unique(subjects * len(sizes) + classes, return_inverse=True)[1]
        rows, unit = np.bincount(cells)[cells], weights**2 / sizes[classes]
        variance = float(np.square(totals).sum() / len(draws))
        return cls(sizes, means.mean(axis=0), variance, float(rows**2 @ unit), float(rows @ unit))

    def ratio(self, expected: float) -> float:
        """Of the variance to that `expected` of independent samples, steadied for few errors."""
        return (self.variance + _PRIOR * self.one_subject) / (expected + _PRIOR * self.its_samples)


def _score_interval(
    error: float, variance: Callable[[float], float], dependence: float
) -> tuple[float, float]:
    """The true errors from which this one is within 1.96 of their standard errors.

    The excess variance from dependence fades as errors become rare: few samples are then near the
    boundary, where another's label can tip them.
    """

    def plausible(truth: float) -> bool:
        near = min(max(truth, error), 0.5)
        excess = dependence * (_LOPSIDED if truth < error else 1) * 4 * near * (1 - near)
        return (truth - error) ** 2 <= Z_95**2 * variance(truth) * (1 + excess)

    ends = []
    for outside in (0.0, 1.0):
        inside = outside if plausible(outside) else error
        while abs(inside - outside) > 1e-10:
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if plausible(middle) else (inside, middle)
        ends.append(inside)
    return ends[0], ends[1]
