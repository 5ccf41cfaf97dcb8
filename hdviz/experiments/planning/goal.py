"""What a plan must achieve, and the theory's forecast of whether given sizes achieve it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from hdviz.arrays import Flags, Floats, Integers
from hdviz.errors import Argument, InputError
from hdviz.experiments.planning.search import MOST_PLANNED_SAMPLES, cheapest
from hdviz.model.parts import Number
from hdviz.theory.moments import Moments, normal_error, spread_of, z_score

TARGET = Number("Highest acceptable error", 1e-9, 0.49, (0.005, 0.4), 0.005, percent=True)
COST = Number("Cost of a sample", 1e-6, 1e9, (1, 10), 0.5)
UNLIMITED = 1e30  # a sample size at which the means are known


@dataclass(frozen=True)
class Goal:
    """Each class's highest acceptable error, and the cost of one of its samples."""

    targets: tuple[float, ...]
    costs: tuple[float, ...]
    move_threshold: bool
    balanced: bool = False  # only the mean of the errors has to meet the mean of the targets

    @classmethod
    def read(
        cls, k: int, targets: ArrayLike, costs: ArrayLike = 1, move_threshold: bool = True
    ) -> "Goal":
        def each(values: ArrayLike, number: Number, name: str) -> tuple[float, ...]:
            given = np.asarray(values, dtype=object).ravel().tolist()
            if len(given) not in (1, k):
                raise InputError(
                    Argument(name),
                    f" has {len(given)} values. Give one, or {k}: one a class.",
                    code="wrong_length",
                )
            return tuple(number.read(value, name) for value in (given * k)[:k])

        return cls(
            each(targets, TARGET, "targets"), each(costs, COST, "costs"), move_threshold and k == 2
        )


@dataclass(frozen=True, eq=False)
class Forecast:
    """(2.3) or (3.2) as a function of the sample sizes, which run along the last axis."""

    moments: Moments
    goal: Goal
    # Added to each class's z-scores, so that the forecast matches the truth near the plan.
    offsets: Floats | float = 0.0

    def threshold(self, sizes: ArrayLike) -> Floats:
        """The one that shares the slack equally between two targets, or 0 if it may not move."""
        kappa = self.moments.kappa(sizes)[..., [0, 1], [1, 0]]
        if not self.goal.move_threshold:
            return np.zeros(kappa.shape[:-1])
        z = z_score(self.moments.separation[..., 0, 1, None], kappa)
        spare = z + self.offsets + ndtri(self.goal.targets)
        return (spare[..., 1] - spare[..., 0]) / (1 / spread_of(kappa)).sum(axis=-1)

    def errors(self, sizes: ArrayLike, threshold: ArrayLike | None = None) -> Floats:
        k, kappa = len(self.goal.targets), self.moments.kappa(sizes)
        margins = np.reshape(self.offsets, (-1, 1)) * spread_of(kappa)
        if self.goal.move_threshold:
            moved = self.threshold(sizes) if threshold is None else threshold
            margins = margins + np.multiply.outer(moved, [[1], [-1]])
        return (normal_error(self.moments.separation, kappa, margins) * (1 - np.eye(k))).sum(-1)

    def meets(self, sizes: ArrayLike) -> Flags:
        return np.asarray((self.errors(sizes) <= self.goal.targets).all(axis=-1))

    def cheapest(self) -> Integers | None:
        if not self.meets(np.full(len(self.goal.targets), MOST_PLANNED_SAMPLES)):
            return None
        return cheapest(self.meets, np.array(self.goal.costs))

    def matching(self, errors: Floats, sizes: ArrayLike, threshold: float) -> "Forecast":
        """With the offsets at which it gives these errors, where they are near their targets."""

        def probit(values: Floats) -> Floats:  # clipped, since 0 and 1 have none
            return ndtri(np.clip(values, np.divide(self.goal.targets, 20), 0.9))

        forecast = self
        for _ in range(1 if len(errors) == 2 else 8):  # a sum of several errors needs iterating
            step = probit(forecast.errors(sizes, threshold)) - probit(errors)
            forecast = replace(forecast, offsets=forecast.offsets + step)
        return forecast
