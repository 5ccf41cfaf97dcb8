"""The learning curves that could lie behind what a pilot showed, each as likely as the others.

A balanced error is 2·chance·Φ(−z): z = 0 is guessing, and z grows as a power of the sample size.
The constants were chosen on the studies and simulations of benchmarks/learning_curves.py.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtr, ndtri, xlogy

from hdviz.arrays import Floats
from hdviz.caching import cached_property
from hdviz.experiments.planning.subsampling import Observed, effective_size

CURVES = 2000
COVERAGE = 0.8
# The back-test's smallest pilots, and how many times their size it predicts for.
FEWEST_A_CLASS, REACH = 4, 6
# What is believed of z before the pilot: this often nothing, and otherwise half-normal.
NO_SIGNAL, USUAL_Z = 0.12, 1.5
_Z, _PAST_POWERS = np.linspace(0, 4.5, 901), np.linspace(0.02, 1.2, 12)
# Errors at several sizes say a little more about z than one count of mistakes does.
_WORTH = 1.3
_POWER_SPREAD = 0.45  # of its logarithm
_MOST_STUBBORN = 0.6  # the share of the pilot's error that no more samples may cure


@dataclass(frozen=True)
class Habit:
    """How a kind of rule usually learns."""

    power: float  # of n, in z
    samples: float  # the pilot's size at which its own slope counts as much as that
    class_spread: float  # of the classes' probits about the balanced error's


# On real data, a rule that learns only the class means soon has nothing left to learn, and treats
# the classes less evenly.
LEVELLING, LEARNING = Habit(0.1, 20, 0.55), Habit(0.55, 100, 0.33)


def central_range(errors: Floats) -> Floats:
    """The low end, the median and the high end over the curves, along a new first axis."""
    ends = np.quantile(errors, [(1 - COVERAGE) / 2, 0.5, (1 + COVERAGE) / 2], axis=0)
    ends[0] *= ends[0] >= 0.005  # no pilot can tell less than that from none
    return ends


def _angle(errors: ArrayLike) -> Floats:
    """On this scale, a counted error is equally uncertain at any level."""
    return np.arcsin(np.sqrt(errors))


@dataclass(frozen=True, eq=False)
class LikelyCurves:
    observed: Observed
    habit: Habit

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
        return int(min(REACH * effective_size(counts), (REACH + 1.2) * top) + 1e-9)

    @property
    def _samples(self) -> float:
        return len(self.observed.counts) * effective_size(self.observed.counts)

    @property
    def _shares(self) -> Floats:
        return self.observed.sizes / self.observed.sizes[-1]

    @property
    def _weights(self) -> Floats:
        return self._shares**1.5 / (self._shares**1.5).sum()

    def _error(self, z: Floats) -> Floats:
        return 2 * self.chance * ndtr(-z)

    @cached_property
    def _z(self) -> Floats:
        """At the largest size that was observed: evenly spaced quantiles of its posterior."""
        seen = self.observed.errors.mean(axis=1)
        fitted = self._error(_Z[:, None, None] * self._shares ** _PAST_POWERS[:, None])
        fit = (xlogy(seen, fitted) + xlogy(1 - seen, 1 - fitted)) @ self._weights
        likelihood = np.exp(_WORTH * self._samples * (fit - fit.max())).sum(axis=1)
        prior = np.exp(-((_Z / USUAL_Z) ** 2) / 2)
        prior *= (1 - NO_SIGNAL) / prior.sum()
        prior[0] += NO_SIGNAL
        below = np.cumsum(prior * likelihood)
        return _Z[np.searchsorted(below / below[-1], (np.arange(CURVES) + 0.5) / CURVES)]

    @cached_property
    def _power(self) -> float:
        """The pilot's own slope, shrunk towards the usual one."""
        if len(self._shares) < 2:
            return self.habit.power
        seen = (self.observed.errors.mean(axis=1) * self._samples + 0.25) / (self._samples + 0.5)
        z = -ndtri(np.minimum(seen / (2 * self.chance), 0.5))
        # The offset keeps a z near 0, which is mostly noise, from making the slope steep.
        slope = np.polyfit(np.log(self._shares), np.log(z + 0.5), 1, w=self._shares**0.5)[0]
        trust = self._samples / (self._samples + self.habit.samples)
        return float(trust * np.clip(slope, 0.02, 1) + (1 - trust) * self.habit.power)

    def balanced(self, sizes: ArrayLike) -> Floats:
        """The balanced error, indexed [curve, size]."""
        rng, ratios = np.random.default_rng(0), np.divide(sizes, self.observed.sizes[-1])
        powers = self._power * rng.lognormal(0, _POWER_SPREAD, (CURVES, 1))
        stubborn, z = _MOST_STUBBORN * rng.random((CURVES, 1)) ** 2, self._z[:, None]
        now = self._error(z)
        ahead = stubborn * now + (1 - stubborn) * self._error(z * ratios**powers)
        # Within the pilot the curves follow what was observed, and bend to join those ahead.
        seen, middle = _angle(self.observed.errors.mean(axis=1)), np.median(_angle(now))
        centre = np.interp(np.log(ratios), np.log(self._shares), seen)
        centre += (middle - seen[-1]) * np.minimum(ratios, 1) ** 3
        # A lucky pilot flatters the smallest training sets most, so the range widens there.
        doubt = (_angle(now) - middle) * ratios**-0.25
        worst = np.clip(centre, _angle(self.chance), np.pi / 2)
        behind = np.sin(np.clip(centre + doubt, 0, worst)) ** 2
        return np.where(ratios > 1, ahead, behind)

    def by_class(self, sizes: ArrayLike) -> Floats:
        """Indexed [curve, size, class]. No class does better than its own mistakes allow."""
        return np.maximum(self._shared_out(sizes), self._own_record(sizes))

    @cached_property
    def _lower_limits(self) -> Floats:
        """Clopper and Pearson's, in the curves' order so that no doubt counts twice."""
        counts, top = self.observed.counts, self.observed.sizes[-1]
        ranks = self._shared_out([top]).argsort(axis=0).argsort(axis=0)
        wrong = np.maximum(self.observed.errors * counts, 1e-9)
        return betaincinv(wrong, counts - wrong + 1, (ranks + 0.5) / CURVES)

    def _own_record(self, sizes: ArrayLike) -> Floats:
        """The least error that each class's own mistakes leave open, whatever the others do."""
        counts, errors, top = self.observed.counts, self.observed.errors, self.observed.sizes[-1]
        wanted, seen = np.log(sizes), np.log(self.observed.sizes)
        between = np.transpose([np.interp(wanted, seen, row) for row in np.eye(len(seen))])
        least = between @ self._lower_limits
        # Up to the size that a large class already had, only its rivals grow. That helps it as
        # much as it did within the pilot, and from there on it learns like the rest.
        had = top * np.maximum(counts / effective_size(counts), 1)
        slopes = np.zeros(len(counts))
        if len(errors) > 1:
            logs = np.log(errors + 0.5 / counts)
            slopes = np.polyfit(np.log(self._shares), logs, 1, w=self._shares**0.5)[0]
        helped = (np.clip(np.reshape(sizes, (-1, 1)), top, had) / top) ** np.minimum(slopes, 0)
        learnt = self.balanced(sizes)[..., None] / np.maximum(self.balanced(had), 1e-12)[:, None]
        return least * helped * np.minimum(learnt, 1)

    def _shared_out(self, sizes: ArrayLike) -> Floats:
        """The balanced error among the classes. One that is harder in the pilot partly stays so."""
        counts = self.observed.counts
        seen = np.average(self.observed.errors, axis=0, weights=self._shares**0.5)
        seen = np.clip((seen * counts + seen.mean()) / (counts + 1), 0.01, 0.99)
        probits = ndtri(seen)
        noise = seen * (1 - seen) / counts * 2 * np.pi * np.exp(probits**2)
        trust = 1 / (1 + noise / self.habit.class_spread**2)
        doubt = np.random.default_rng(1).standard_normal((CURVES, 1, len(counts)))
        gaps = trust * (probits - probits.mean()) + np.sqrt(trust * noise) * doubt
        balanced = np.maximum(self.balanced(sizes), 1e-12)[..., None]
        errors = ndtr(ndtri(balanced) + gaps - gaps.mean(axis=-1, keepdims=True))
        return np.minimum(errors * balanced / errors.mean(axis=-1, keepdims=True), 1)
