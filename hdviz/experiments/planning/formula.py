"""A plan for the paper's rule on all features, by its formula with a pilot's estimates."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from hdviz.analysis.estimates.quantities import (
    FEWEST_FOR_TRACE,
    EstimationSet,
    estimated_moments,
    predicted_errors,
    resampled_moments,
)
from hdviz.analysis.validation.result import Validation
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.experiments.planning.correction import Search
from hdviz.experiments.planning.extrapolation import COVERAGE, FEWEST_A_CLASS, REACH, central_range
from hdviz.experiments.planning.goal import Forecast, Goal
from hdviz.experiments.planning.pilot_plan import (
    ENOUGH,
    LIKELY,
    UNCERTAIN,
    PilotPlan,
    error_table,
    likelihood,
    refusal,
)
from hdviz.experiments.planning.plan import Emphasis, Plan
from hdviz.experiments.planning.search import least
from hdviz.experiments.planning.subsampling import effective_size
from hdviz.model.scenario import MOST_POPULATIONS
from hdviz.theory.moments import Moments


def _around(estimate: Floats, resampled: Floats) -> Floats:
    """An estimate between the ends of its range."""
    low, _, high = central_range(resampled)
    return np.array([np.minimum(low, estimate), estimate, np.maximum(high, estimate)])


@dataclass(frozen=True, eq=False)
class FormulaPilot:
    """What the formula needs of a study. It takes a moment to make, and then serves any targets."""

    study: EstimationSet
    halves: Moments | None

    @classmethod
    def of(cls, study: EstimationSet) -> Self:
        if len(study.labels) > MOST_POPULATIONS:
            raise InputError(
                f"The pilot has {len(study.labels)} classes, and the formula takes at most "
                f"{MOST_POPULATIONS}. Leave some out, or plan by the learning curve.",
                code="too_many_classes",
            )
        enough = study.sizes.min() >= FEWEST_FOR_TRACE
        return cls(study, resampled_moments(study) if enough else None)

    def _hopeful(self, goal: Goal) -> tuple[Integers | None, Forecast]:
        """The sizes if the estimates were the truth. They set the classes' proportions."""
        geometry, k = self.study.geometry, len(goal.targets)
        forecast = Forecast(estimated_moments(geometry), goal)
        if k == 2:
            return forecast.cheapest(), forecast
        search = Search(forecast, lambda sizes: (predicted_errors(geometry, sizes), 0.0))
        search.run(self.study.sizes)
        return search.best, search.forecast

    def plan(self, validation: Validation, goal: Goal) -> PilotPlan:
        study, k = self.study, len(goal.targets)
        method = "normal" if k == 2 else "joint"
        if refused := refusal(study.sizes, validation, goal, method):
            return refused
        hopeful, forecast = self._hopeful(goal)
        assert self.halves
        shares = np.ones(k) if hopeful is None else hopeful.astype(float)
        shares /= effective_size(shares)
        reach = int(REACH * effective_size(study.sizes))

        def scaled(size: Integers | int) -> Integers:
            return np.maximum(2, np.ceil(np.multiply.outer(size, shares) - 1e-9)).astype(int)

        # Each half of the pilot is a truth that it leaves open, and needs a size of its own.
        halves = Forecast(self.halves, goal, forecast.offsets)

        def threshold(sizes: Integers) -> Floats | float:
            # Hopeless targets would push it to where one class is always wrong.
            return 0.0 if hopeful is None else forecast.threshold(sizes)

        def spread(size: Integers) -> Floats:
            """The errors if each half were the truth. `size` broadcasts against the halves."""
            return np.minimum(halves.errors(scaled(size), threshold(scaled(size))), 1)

        def central(size: Integers) -> Floats:
            if k == 2:
                return forecast.errors(scaled(size), threshold(scaled(size)))
            return predicted_errors(study.geometry, scaled(size))

        count = len(self.halves.separation)
        needs = least(lambda size: (spread(size) / goal.targets).max(axis=-1) <= 1, count, reach)
        needs = np.maximum(needs, FEWEST_A_CLASS)
        chances = [(1 - COVERAGE) / 2, LIKELY, (1 + COVERAGE) / 2]
        ends = np.quantile(needs, chances, method="higher")
        low, planned, high = (tuple(scaled(n).tolist()) if n <= reach else None for n in ends)
        size = np.array(min(ends[1], reach))
        sizes, chance, errors = scaled(size), float(np.mean(needs <= size)), central(size)
        grid = np.unique([*np.round(np.geomspace(2, reach, 24)), size]).astype(int)
        each = spread(grid[:, None]).swapaxes(0, 1)
        below, balanced, above = _around(central(grid).mean(axis=-1), each.mean(axis=-1))
        curve = {"size": grid, "error": balanced, "low": below, "high": above, "basis": "formula"}
        curve["chance"] = (needs <= grid[:, None]).mean(axis=1)
        curve["assured"] = np.quantile(each.max(axis=-1), LIKELY, axis=0)

        def wording(strong: Emphasis) -> str:
            opening, odds = "By the formula for the paper's rule,", likelihood(chance)
            if planned:
                total = strong(f"{sum(planned):,} samples in all")
                return f"{opening} {total} are likely to be enough: the chance is {odds}."
            return (
                f"{opening} {strong('this pilot cannot promise a size')}. At {sizes.sum():,} "
                f"samples in all, the most that it can speak for, the chance of meeting every "
                f"target is {odds}. Another rule may do much better."
            )

        classes = tuple(study.labels)
        moved = float(threshold(sizes)) * study.unit**2 if planned else 0.0
        return PilotPlan(
            classes,
            Plan(goal, planned, moved, tuple(errors.tolist()), None, method),
            low,
            high,
            chance,
            ENOUGH if planned else UNCERTAIN,
            error_table(classes, goal, sizes, _around(errors, spread(size))),
            wording,
            pd.DataFrame(curve),
        )
