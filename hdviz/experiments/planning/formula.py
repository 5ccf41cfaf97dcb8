"""A plan for the paper's rule on all features, by its formula with a pilot's estimates."""

from dataclasses import dataclass, replace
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
from hdviz.arrays import Integers
from hdviz.errors import InputError
from hdviz.experiments.planning.correction import Search
from hdviz.experiments.planning.extrapolation import REACH, central_range
from hdviz.experiments.planning.goal import Forecast, Goal
from hdviz.experiments.planning.pilot_plan import PilotPlan, recommended, refusal
from hdviz.experiments.planning.plan import Plan
from hdviz.experiments.planning.subsampling import effective_size
from hdviz.model.scenario import MOST_POPULATIONS
from hdviz.theory.moments import Moments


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
        sizes = np.unique(np.geomspace(2, int(REACH * effective_size(study.sizes)), 120).round())
        samples = np.maximum(2, np.ceil(np.outer(sizes, shares) - 1e-9)).astype(int)
        # Hopeless targets would push the threshold to where one class is always wrong.
        thresholds = np.zeros(len(sizes)) if hopeful is None else forecast.threshold(samples)
        # Each half of the pilot is a truth that it leaves open.
        halves = Forecast(self.halves, goal, forecast.offsets)
        errors = np.minimum(halves.errors(samples[:, None], thresholds[:, None]), 1).swapaxes(0, 1)
        low, error, high = central_range(errors.mean(axis=-1))
        curve = pd.DataFrame({"size": sizes.astype(int), "error": error, "low": low, "high": high})
        blank = Plan(goal, None, 0.0, (), None, method)
        pilot = recommended(
            validation, blank, curve.assign(basis="formula"), samples, errors, errors
        )
        chosen = pilot.plan.sizes
        moved = forecast.threshold(chosen) * study.unit**2 if chosen and hopeful is not None else 0
        wording = f"{pilot.wording} This is by the formula for the paper's rule."
        return replace(pilot, plan=replace(pilot.plan, threshold=float(moved)), wording=wording)
