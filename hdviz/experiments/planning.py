"""The cheapest sample sizes at which every class meets its target error."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from hdviz.arrays import Flags, Floats, Integers
from hdviz.errors import InputError
from hdviz.experiments.curves import tally_errors
from hdviz.model.parts import Number
from hdviz.model.scenario import DIMENSION, Scenario
from hdviz.model.setting import Setting, shared_basis
from hdviz.simulation.experiments import Confusion
from hdviz.simulation.runner import run_experiment, single_threaded_blas
from hdviz.theory.exact import exact_laws, why_no_exact
from hdviz.theory.moments import Moments, moments_of

MOST_PLANNED_SAMPLES = 10**6
TARGET = Number("Highest acceptable error", 1e-9, 0.49, (0.005, 0.4), 0.005, percent=True)
COST = Number("Cost of a sample", 1e-6, 1e9, (1, 10), 0.5)
# A plan needs some dozens of exact laws, and those with different eigenvectors are costly.
DENSE_PLAN_REACH = 128


@dataclass(frozen=True)
class Goal:
    targets: tuple[float, ...]
    costs: tuple[float, ...]
    move_threshold: bool

    @classmethod
    def read(
        cls, k: int, targets: ArrayLike, costs: ArrayLike = 1, move_threshold: bool = True
    ) -> "Goal":
        def each(values: ArrayLike, number: Number, name: str) -> tuple[float, ...]:
            given = np.ravel(values).tolist()
            if len(given) not in (1, k):
                raise InputError(f"{name} has {len(given)} values. Give one, or {k}: one a class.")
            return tuple(number.read(value, f"A value in {name}") for value in (given * k)[:k])

        return cls(
            each(targets, TARGET, "targets"), each(costs, COST, "costs"), move_threshold and k == 2
        )


@dataclass(frozen=True)
class Plan:
    """`sizes` is None when no sample sizes, up to a million a class, meet the targets."""

    goal: Goal
    sizes: tuple[int, ...] | None
    threshold: float  # choose the first of two populations when w is below it
    errors: tuple[float, ...]  # predicted at `sizes`; the floor if there are none
    floor: tuple[float, ...]  # with unlimited samples
    method: str  # "exact", "normal" for (2.3), or "bound" for (3.2)
    forecast: "Forecast" = dataclasses.field(repr=False, compare=False)


@dataclass(frozen=True, eq=False)
class Forecast:
    """Errors as a function of the sample sizes, along the last axis."""

    moments: Moments
    goal: Goal
    # Added to each class's z-score, so that (2.3) matches the exact law near the plan.
    offsets: Floats | float = 0.0

    def __call__(self, sizes: ArrayLike) -> tuple[Floats, Floats]:
        """The errors, and the threshold that shares the slack equally between the targets."""
        if len(self.goal.targets) > 2:
            errors = self.moments.normal_errors(sizes)
            return errors, np.zeros(errors.shape[:-1])
        spread = np.maximum(np.sqrt(self.moments.kappa(sizes)[..., [0, 1], [1, 0]]), 1e-150)
        z = self.moments.separation[..., 0, 1, None] / 2 / spread + self.offsets
        if not self.goal.move_threshold:
            return ndtr(-z), np.zeros(z.shape[:-1])
        spare = z + ndtri(self.goal.targets)
        threshold = (spare[..., 1] - spare[..., 0]) / (1 / spread).sum(axis=-1)
        return ndtr(-z - threshold[..., None] * (1, -1) / spread), threshold

    def meets(self, sizes: ArrayLike) -> Flags:
        return np.asarray((self(sizes)[0] <= self.goal.targets).all(axis=-1))


def plan_samples(
    scenario: Scenario,
    p: int,
    targets: ArrayLike,
    costs: ArrayLike = 1,
    move_threshold: bool = True,
    exact: bool = True,
) -> Plan:
    """The sample sizes of least total cost at which each class's error is at most its target.

    `targets` and `costs` hold one value, or one for each class. With two classes the threshold
    moves to wherever the fewest samples are needed, if `move_threshold`. The exact law
    corrects the plan where there is one, unless `exact` is false.
    """
    setting = scenario.at(int(DIMENSION.read(p, "p")))
    goal = Goal.read(scenario.k, targets, costs, move_threshold)
    plan = plan_from_moments(moments_of(setting), goal)
    if exact and plan.sizes and exact_is_affordable(setting):
        with single_threaded_blas():
            return _refine(plan, setting)
    return plan


def exact_is_affordable(setting: Setting) -> bool:
    if len(setting.sizes) > 2 or why_no_exact(setting):
        return False
    small = setting.compressible or setting.p <= DENSE_PLAN_REACH
    return small or shared_basis(setting.operators, spherical=True) is not None


def plan_from_moments(moments: Moments, goal: Goal, offsets: Floats | float = 0.0) -> Plan:
    k, forecast = len(goal.targets), Forecast(moments, goal, offsets)
    floor = tuple(Forecast(moments, goal)(np.full(k, 1e150))[0].tolist())
    method = "normal" if k == 2 else "bound"
    if not forecast.meets(np.full(k, MOST_PLANNED_SAMPLES)):
        return Plan(goal, None, 0.0, floor, floor, method, forecast)
    sizes = cheapest(forecast.meets, np.array(goal.costs))
    errors, threshold = forecast(sizes)
    return Plan(
        goal,
        tuple(sizes.tolist()),
        float(threshold),
        tuple(errors.tolist()),
        floor,
        method,
        forecast,
    )


def cheapest(meets: Callable[[Integers], Flags], costs: Floats) -> Integers:
    """Search ever finer grids over all sizes but one, and bisect for that one."""
    k = len(costs)
    reach = {2: 64, 3: 10, 4: 3, 5: 2}.get(k, 1)
    steps = np.array(list(itertools.product(range(-reach, reach + 1), repeat=k - 1)))
    best = least(lambda n: meets(np.repeat(n[:, None], k, axis=1)), 1, MOST_PLANNED_SAMPLES).repeat(
        k
    )
    ratio = 64 ** (1 / reach)

    def cheaper(heads: Integers) -> Integers:
        """The heads that some last size completes for less than the best so far, completed."""
        most = np.minimum(
            np.ceil((best @ costs - heads @ costs[:-1]) / costs[-1]) - 1, MOST_PLANNED_SAMPLES
        )
        heads, most = heads[most >= 2], most[most >= 2]
        heads = heads[meets(np.column_stack([heads, most]))]
        last = least(
            lambda n: meets(np.column_stack([heads, n])), len(heads), int(most.max(initial=2))
        )
        return np.column_stack([heads, last])

    while True:
        jumps = np.sign(steps) * np.maximum(np.abs(best[:-1] * (ratio**steps - 1)), np.abs(steps))
        heads = np.clip(np.round(best[:-1] + jumps), 2, MOST_PLANNED_SAMPLES).astype(int)
        candidates = np.vstack([best, cheaper(heads)])
        better = candidates[(candidates @ costs).argmin()]
        if better @ costs < best @ costs:
            best = better
        elif (ratio - 1) * best.max() <= 1:
            return best
        else:
            ratio **= 1 / max(2, reach)


def least(meets: Callable[[Integers], Flags], count: int, most: int) -> Integers:
    """For `count` problems at once, the least n from 2 that meets; `most` + 1 if none does."""
    low, high = np.full(count, 1), np.full(count, most + 1)
    while (high - low > 1).any():
        middle = np.maximum((low + high + 1) // 2, 2)
        enough = meets(middle)
        low, high = np.where(enough | (middle == high), low, middle), np.where(enough, middle, high)
    return high


def _refine(plan: Plan, setting: Setting) -> Plan:
    """Calibrate (2.3) to the exact law at the plan, plan again, then check the sizes around it."""
    moments, goal = plan.forecast.moments, plan.goal

    def exact(sizes: Integers, offsets: Floats | float) -> tuple[Floats, Floats, Floats]:
        """The exact errors, the thresholds that they are for, and better offsets."""
        laws = exact_laws([dataclasses.replace(setting, sizes=tuple(n)) for n in sizes.tolist()])
        for _ in range(2 if goal.move_threshold else 1):
            forecast, thresholds = Forecast(moments, goal, offsets)(sizes)
            errors = laws.exceeds(np.outer(thresholds, (1, -1)).ravel()).reshape(-1, 2)
            probits = ndtri(np.clip([forecast, errors], 1e-300, 1 - 1e-12))
            offsets = offsets + probits[0] - probits[1]
        return errors, thresholds, np.asarray(offsets)

    nearby = np.array(list(itertools.product((-1, 0, 1), repeat=2)))
    sizes, offsets = np.array(plan.sizes), np.zeros(2)
    for _ in range(3):
        offsets = exact(sizes[None], offsets)[2][0]
        calibrated = plan_from_moments(moments, goal, offsets)
        if calibrated.sizes is None or calibrated.sizes == tuple(sizes):
            break
        sizes = np.array(calibrated.sizes)
    while sizes.max() <= MOST_PLANNED_SAMPLES:
        candidates = np.unique(np.maximum(sizes + nearby, 2), axis=0)
        errors, thresholds, _ = exact(candidates, offsets)
        slack = (errors / goal.targets).max(axis=1)
        if (slack <= 1).any():
            best = np.lexsort((slack, candidates @ goal.costs, slack > 1))[0]
            return dataclasses.replace(
                plan,
                sizes=tuple(candidates[best].tolist()),
                threshold=float(thresholds[best]),
                errors=tuple(errors[best].tolist()),
                method="exact",
                forecast=Forecast(moments, goal, offsets),
            )
        sizes = sizes + np.maximum(2, sizes // 50)
    return dataclasses.replace(plan, sizes=None, errors=plan.floor)


def error_surface(plan: Plan, pair: tuple[int, int] = (0, 1), cells: int = 48) -> pd.DataFrame:
    """Over two sample sizes, the rest as planned: their errors, and the worst error/target."""
    centre = np.array(plan.sizes or [100] * len(plan.goal.targets))
    top = max(20, 4 * centre[list(pair)].max())
    axis = np.unique([*np.round(np.geomspace(2, top, cells)), *centre[list(pair)]]).astype(int)
    sizes = np.tile(centre, (len(axis) ** 2, 1))
    sizes[:, pair[0]], sizes[:, pair[1]] = (grid.ravel() for grid in np.meshgrid(axis, axis))
    errors = plan.forecast(sizes)[0]
    return pd.DataFrame(
        {"x": sizes[:, pair[0]], "y": sizes[:, pair[1]]}
        | {"ratio": (errors / plan.goal.targets).max(axis=1)}
        | {"first": errors[:, pair[0]], "second": errors[:, pair[1]]}
    )


def confirmation(plan: Plan, setting: Setting) -> tuple[Confusion, Sequence[Setting]]:
    """The experiment that tries a plan out."""
    if plan.sizes is None:
        raise InputError("This plan has no sample sizes to simulate. Relax the targets.")
    handicaps = (0, 2 * plan.threshold) if plan.threshold else (0,)
    return Confusion(handicaps), [dataclasses.replace(setting, sizes=plan.sizes)]


def is_confirmed(target: float, error: float, replicates: int) -> bool:
    """Whether a simulated error is at most three standard errors above its target."""
    return error <= target + 3 * (target * (1 - target) / replicates) ** 0.5


def simulate_plan(
    plan: Plan, scenario: Scenario, p: int, replicates: int = 10_000, seed: int = 0
) -> pd.DataFrame:
    """The errors that a plan achieves, as `simulate_errors` gives them."""
    experiment, settings = confirmation(plan, scenario.at(int(DIMENSION.read(p, "p"))))
    return tally_errors(run_experiment(experiment, settings, replicates, seed), scenario.k)
