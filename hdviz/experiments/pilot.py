"""Sample sizes planned from a pilot study, with a range for how little a pilot can tell."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hdviz.analysis.estimates import Estimates, Study, estimate, resampled_moments
from hdviz.analysis.samples import Samples
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.experiments.planning import (
    MOST_PLANNED_SAMPLES,
    Forecast,
    Goal,
    Plan,
    least,
    plan_from_moments,
)
from hdviz.model.noise import Gaussian
from hdviz.model.operators.base import Eigensystem
from hdviz.model.runs import Runs
from hdviz.model.scenario import MOST_POPULATIONS
from hdviz.model.setting import Setting
from hdviz.theory.moments import Moments, moments_of

COVERAGE = 0.8
MODELLED_EIGENVALUES = 40


@dataclass(frozen=True)
class PilotPlan:
    """`low` to `high` covers 80% of resampled pilots. None stands for "no size is enough"."""

    classes: tuple[Any, ...]
    plan: Plan
    low: tuple[int, ...] | None
    high: tuple[int, ...] | None
    reachable: float  # the share of resampled pilots for which some size meets the targets


@dataclass(frozen=True, eq=False)
class Pilot:
    """What planning needs of a study. It takes a moment to make, and then serves any targets."""

    classes: tuple[Any, ...]
    estimates: Estimates
    resampled: Moments

    @classmethod
    def of(cls, study: Study) -> "Pilot":
        if len(study.labels) > MOST_POPULATIONS:
            raise InputError(
                f"The pilot has {len(study.labels)} classes, and a plan takes at most "
                f"{MOST_POPULATIONS}. Leave some out."
            )
        return cls(tuple(study.labels), estimate(study), resampled_moments(study))

    def plan(self, goal: Goal) -> PilotPlan:
        plan = plan_from_moments(self.cautious_moments, goal)
        shares = np.array(plan.sizes or [1] * len(self.classes), dtype=float)
        shares /= shares.max()

        def scaled(largest: Integers) -> Integers:
            return np.maximum(2, np.ceil(largest[..., None] * shares - 1e-9)).astype(int)

        # Each resampled pilot scales the plan's proportions until they meet the targets.
        forecast, count = Forecast(self.resampled, goal), len(self.resampled.separation)
        needs = least(lambda largest: forecast.meets(scaled(largest)), count, MOST_PLANNED_SAMPLES)
        ends = np.quantile(needs, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], method="nearest")
        planned = max(plan.sizes) if plan.sizes else MOST_PLANNED_SAMPLES + 1
        low, high = (
            tuple(scaled(np.array(end)).tolist()) if end <= MOST_PLANNED_SAMPLES else None
            for end in (min(ends[0], planned), max(ends[1], planned))
        )
        return PilotPlan(
            self.classes, plan, low, high, float((needs <= MOST_PLANNED_SAMPLES).mean())
        )

    @cached_property
    def cautious_moments(self) -> Moments:
        """Estimates made pair by pair may fit no one model, so take the worse of the two."""
        estimated, fitted = self.estimates.moments, moments_of(self.fitted_setting)
        return Moments(
            np.minimum(estimated.separation, fitted.separation),
            np.maximum(estimated.cross_traces, fitted.cross_traces),
            np.maximum(estimated.signal_variance, fitted.signal_variance),
        )

    @cached_property
    def fitted_setting(self) -> Setting:
        """Gaussian populations with the pilot's Δ, δ′Σδ, traces and leading eigenvalues.

        The first k − 1 coordinates hold the means. The rest carry the remaining noise, in one
        block that the classes share and one of each class's own.
        """
        moments, k = self.estimates.moments, len(self.classes)
        means = _means_with(moments.separation)
        along = np.array(
            [_covariance_along(means, i, moments.signal_variance[i]) for i in range(k)]
        )
        rest = np.maximum(moments.cross_traces - np.einsum("iab,jab->ij", along, along), 0)
        sizes = np.sqrt(np.maximum(rest.diagonal(), 1e-12 * moments.cross_traces.max()))
        common = np.clip((rest / np.outer(sizes, sizes))[~np.eye(k, dtype=bool)].mean(), 0, 1)
        blocks = np.hstack([np.full((k, 1), common**0.5), (1 - common) ** 0.5 * np.eye(k)])
        variances = np.kron(sizes[:, None] * blocks, self._shape())
        operators = []
        for inner, outer in zip(map(Eigensystem.of, along), variances, strict=True):
            vectors = np.eye(k - 1 + len(outer))
            vectors[: k - 1, : k - 1] = inner.rotate(np.eye(k - 1)).T
            operators.append(Eigensystem(np.concatenate([inner.values, outer]), vectors))
        runs = _Coordinates(np.pad(means, ((0, 0), (0, variances.shape[1]))))
        return Setting(runs.p, (2,) * k, Gaussian(), runs, tuple(operators))

    def _shape(self) -> Floats:
        """A spectrum whose squares sum to one: five leading eigenvalues, and the rest level."""
        leading = np.maximum(self.estimates.spectrum["noise_reduced"].to_numpy()[:5], 0)
        total = max(self.estimates.moments.cross_traces.mean(), leading @ leading)
        level = MODELLED_EIGENVALUES - len(leading)
        rest = np.full(level, ((total - leading @ leading) / level) ** 0.5)
        return np.concatenate([leading, rest]) / total**0.5


class _Coordinates(Runs):
    """Every coordinate is a run of its own, so that the means can be any vectors."""

    def __init__(self, means: Floats) -> None:
        self.p, self.means = means.shape[1], means
        self.edges, self.lengths = tuple(range(self.p + 1)), np.ones(self.p)


def _means_with(separation: Floats) -> Floats:
    """k points in k − 1 dimensions with these squared distances: classical scaling."""
    centring = np.eye(len(separation)) - 1 / len(separation)
    values, vectors = np.linalg.eigh(-centring @ separation @ centring / 2)
    return (vectors * np.sqrt(np.maximum(values, 0)))[:, 1:]


def _covariance_along(means: Floats, i: int, signal_variance: Floats) -> Floats:
    """A Σᵢ on the span of the means with the given δᵢⱼ′Σᵢδᵢⱼ."""
    deltas = np.delete(means[i] - means, i, axis=0)
    lengths = np.maximum(np.linalg.norm(deltas, axis=1), 1e-150)
    stretched = deltas * (np.sqrt(np.delete(signal_variance, i)) / lengths)[:, None]
    root = np.linalg.pinv(deltas, 1e-6) @ stretched
    return root @ root.T


def plan_from_pilot(
    X: Any,
    y: Any,
    targets: ArrayLike,
    costs: ArrayLike = 1,
    move_threshold: bool = True,
    groups: Any = None,
) -> PilotPlan:
    """As `plan_samples`, with estimates from a pilot study. Classes are in sorted order."""
    pilot = Pilot.of(Study.of(Samples.of(X, y, groups)))
    return pilot.plan(Goal.read(len(pilot.classes), targets, costs, move_threshold))
