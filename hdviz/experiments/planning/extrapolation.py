"""The learning curves that could lie behind what a pilot showed, each as likely as the others.

A balanced error is 2·chance·Φ(−z): z = 0 is guessing, and z grows as a power of the sample size.
benchmarks/learning_curves.py switches each constant off in turn.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression
from scipy.special import betaincinv, ndtr, ndtri

from hdviz.arrays import Floats
from hdviz.caching import cached_property
from hdviz.experiments.planning.subsampling import Observed, effective_size

CURVES = 2000
_SHARES = (np.arange(CURVES) + 0.5) / CURVES
COVERAGE = 0.8
# The back-test's smallest pilots, and how many times their size it supports a forecast for.
FEWEST_A_CLASS, REACH = 4, 4
NO_SIGNAL = 0.15  # its chance before the pilot: without it, noise is forecast to learn
WORTH = 0.5  # of a sample in a count of mistakes: held-out ones share their training sets
# The mean power of n in z. A rule that learns only the class means soon has no more to learn.
LEVELLING, LEARNING = 0.25, 0.6
SLOWING = 100  # the size at which that has halved, or large pilots would promise too much
CURED = 0.2  # the mean share of stubborn samples that a larger study gets right after all
CLASS_SPREAD = 0.5  # of the classes' probits: the hardest class is what makes plans fail


def central_range(errors: Floats) -> Floats:
    """The low end, the median and the high end over the curves, along a new first axis."""
    ends = np.quantile(errors, [(1 - COVERAGE) / 2, 0.5, (1 + COVERAGE) / 2], axis=0)
    ends[0] *= ends[0] >= 0.005  # no pilot can tell less than that from none
    return ends


@dataclass(frozen=True, eq=False)
class LikelyCurves:
    """The pilot gives their level. Its slope is mostly noise, so `power` is the usual one."""

    observed: Observed
    power: float

    @property
    def chance(self) -> float:
        return 1 - 1 / len(self.observed.counts)

    @property
    def start(self) -> int:
        """The smallest size that the pilot can speak for."""
        return max(2, int(self.observed.sizes[0] + 1e-9))

    @property
    def reach(self) -> int:
        """The largest size that the pilot can speak for."""
        counts, top = self.observed.counts, self.observed.sizes[-1]
        if counts.min() < FEWEST_A_CLASS:
            return round(top)
        # Leaving out batches can leave much less of the pilot to train on than a fold does.
        return int(min(REACH * effective_size(counts), (REACH + 1) * top) + 1e-9)

    @cached_property
    def _seen(self) -> Floats:
        """The balanced errors, averaged wherever they rise with the size."""
        return isotonic_regression(self.observed.errors.mean(axis=1), increasing=False).x

    @cached_property
    def _levels(self) -> Floats:
        """Evenly spaced quantiles of the true error at each observed size: [curve, size]."""
        counts = self.observed.counts
        errors = np.linspace(0, self.chance, CURVES + 1)[1:]
        prior = np.full(CURVES, (1 - NO_SIGNAL) / CURVES)
        prior[-1] += NO_SIGNAL
        fit = np.outer(self._seen, np.log(errors)) + np.outer(1 - self._seen, np.log1p(-errors))
        samples = WORTH * len(counts) * effective_size(counts)
        below = np.cumsum(prior * np.exp(samples * (fit - fit.max(axis=1, keepdims=True))), axis=1)
        return np.column_stack([errors[np.searchsorted(row, _SHARES * row[-1])] for row in below])

    def _between(self, sizes: ArrayLike) -> Floats:
        """Weights, [size, observed size], that interpolate. Past the pilot they take its last."""
        wanted, seen = np.log(sizes), np.log(self.observed.sizes)
        return np.transpose([np.interp(wanted, seen, row) for row in np.eye(len(seen))])

    def balanced(self, sizes: ArrayLike) -> Floats:
        """The balanced error, indexed [curve, size]."""
        level = self._levels @ self._between(sizes).T
        top = self.observed.sizes[-1]
        powers = np.random.default_rng(0).exponential(self.power / (1 + top / SLOWING), (CURVES, 1))
        growth = np.maximum(np.divide(sizes, top), 1) ** powers
        learnt = 2 * self.chance * ndtr(growth * ndtri(level / (2 * self.chance)))
        now = self._levels[:, -1:]
        stubborn = min(self.observed.stubborn.mean() / float(np.median(now)), 1)
        lasting = np.random.default_rng(2).random((CURVES, 1)) ** (CURED / (1 - CURED))
        return np.maximum(learnt, now * stubborn * lasting)

    def by_class(self, sizes: ArrayLike) -> Floats:
        """Indexed [curve, size, class]. A class that is harder in the pilot partly stays so."""
        counts = self.observed.counts
        seen = (self._between(sizes) @ self.observed.errors * counts + 0.5) / (counts + 1)
        probits = ndtri(seen)
        noise = seen * (1 - seen) / counts * 2 * np.pi * np.exp(probits**2)
        trust = CLASS_SPREAD**2 / (CLASS_SPREAD**2 + noise)
        gaps = trust * (probits - probits.mean(axis=1, keepdims=True))
        doubt = np.random.default_rng(1).standard_normal((CURVES, 1, len(counts)))
        gaps = gaps + np.sqrt(trust * noise) * doubt
        balanced = np.maximum(self.balanced(sizes), 1e-12)[..., None]
        errors = ndtr(ndtri(balanced) + gaps - gaps.mean(axis=-1, keepdims=True))
        errors *= balanced / errors.mean(axis=-1, keepdims=True)
        # Quantile by quantile: the larger of two independent draws would be too large.
        least = np.empty_like(errors)
        np.put_along_axis(least, errors.argsort(axis=0), self._own_record(sizes), axis=0)
        return np.clip(errors, least, 1)

    @cached_property
    def _lower_limits(self) -> Floats:
        """Clopper and Pearson's, for the mistakes at each size and then for the stubborn ones."""
        counts = self.observed.counts
        wrong = np.maximum(np.vstack([self.observed.errors, self.observed.stubborn]) * counts, 1e-9)
        return betaincinv(wrong, counts - wrong + 1, _SHARES[:, None, None])

    def _own_record(self, sizes: ArrayLike) -> Floats:
        """The least error that a class's mistakes allow. Past the pilot, only the stubborn last."""
        within = np.minimum(self.observed.sizes[-1] / np.reshape(sizes, (-1, 1)), 1)
        return np.hstack([within * self._between(sizes), 1 - within]) @ self._lower_limits
