"""A plan, what it says in words, and the errors around it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from hdviz.experiments.planning.goal import UNLIMITED, Forecast, Goal
from hdviz.experiments.planning.search import MOST_PLANNED_SAMPLES
from hdviz.model.scenario import Scenario
from hdviz.phrases import listed

METHODS = {
    "exact": "the exact error",
    "simulated": "theory, corrected by simulation",
    "normal": "the normal approximation (2.3) alone",
    "bound": "the bound (3.2) alone",
    "joint": "the joint normal estimate",
    "curve": "the pilot's learning curve",
}
Emphasis = Callable[[str], str]


def percent(share: float) -> str:
    """With enough digits that a small target is not shown as 0."""
    return f"{share:.1%}" if share >= 0.00995 or share < 1e-12 else f"{100 * share:.2g}%"


def amounts(sizes: Sequence[int], names: Sequence[str], strong: Emphasis) -> str:
    return listed(f"{strong(f'{n:,}')} from {name}" for n, name in zip(sizes, names, strict=True))


@dataclass(frozen=True)
class Plan:
    """Sample sizes at which every class meets its target error.

    Attributes
    ----------
    sizes : tuple of int, or None
        The samples to take from each class. None if no sizes were found to be enough.
    threshold : float
        Choose the first of two classes when w is below it: ``DistanceClassifier(threshold=...)``.
    errors : tuple of float
        Each class's predicted error at `sizes`. Without sizes, the least that was within reach.
    floor : tuple of float, or None
        The errors with unlimited samples, at the same threshold. A pilot gives none.
    method : str
        What the errors come from: "exact", "simulated", "normal" for (2.3), "bound" for (3.2),
        "joint" for the joint normal estimate, or "curve" for a pilot's learning curve.
    goal : Goal
        The `targets`, `costs` and `move_threshold` that were asked for.
    scenario, p
        What it was made for. None for a plan from a pilot.

    Examples
    --------
    >>> plan = hdviz.plan_samples(hdviz.PRESETS["Figure 2.1"], p=256, targets=0.2)
    >>> plan.method, max(plan.errors) <= 0.2
    ('exact', True)
    """

    goal: Goal
    sizes: tuple[int, ...] | None
    threshold: float
    errors: tuple[float, ...]
    floor: tuple[float, ...] | None
    method: str
    forecast: Forecast | None = field(default=None, repr=False, compare=False)
    scenario: Scenario | None = field(default=None, repr=False)
    p: int | None = None

    @property
    def names(self) -> list[str]:
        return [f"population {i + 1}" for i in range(len(self.errors))]

    def sentence(self, strong: Emphasis = str) -> str:
        if self.sizes:
            return f"To meet the targets, take {amounts(self.sizes, self.names, strong)}."
        if self.floor is None or self.forecast is None:
            return "No sample sizes were found to be enough."
        floors = listed(map(percent, self.floor))
        if self.forecast.meets(np.full(len(self.floor), UNLIMITED)):
            return (
                f"{strong(f'No size up to {MOST_PLANNED_SAMPLES:,} a class is sure to be enough.')}"
                f" With unlimited samples, the paper's rule would err {floors}."
            )
        moved = ", and no other threshold meets both targets" * self.goal.move_threshold
        reason = "a new point's own noise does not average away"
        if alike := np.argwhere(np.triu(self.forecast.moments.separation == 0, 1)).tolist():
            reason = f"{listed(self.names[i] for i in alike[0])} have equal means"
        return (
            f"{strong('No sample size is enough')} for the paper's rule. Even with unlimited "
            f"samples it errs {floors}{moved}: {reason}."
        )

    def __str__(self) -> str:
        columns = {"target": self.goal.targets, "error": self.errors, "floor": self.floor}
        shown = {name: list(map(percent, each)) for name, each in columns.items() if each}
        table = pd.DataFrame({"samples": self.sizes or "none"} | shown, index=self.names)
        moved = f" The threshold is {self.threshold:.4g}." if self.threshold else ""
        return f"{self.sentence()}\n{table}\nPlanned with {METHODS[self.method]}.{moved}"


def _centre(plan: Plan) -> np.ndarray:
    return np.array(plan.sizes or [100] * len(plan.errors))


def error_surface(plan: Plan, cells: int = 48) -> pd.DataFrame:
    """Over the sizes x and y of two classes: their errors, and the worse error/target."""
    assert plan.forecast
    top = max(20, 4 * _centre(plan).max())
    axis = np.unique([*np.round(np.geomspace(2, top, cells)), *_centre(plan)]).astype(int)
    sizes = np.column_stack([grid.ravel() for grid in np.meshgrid(axis, axis)])
    errors = plan.forecast.errors(sizes)
    return pd.DataFrame(
        {"x": sizes[:, 0], "y": sizes[:, 1], "ratio": (errors / plan.goal.targets).max(axis=1)}
        | {"first": errors[:, 0], "second": errors[:, 1]}
    )


def error_path(plan: Plan, points: int = 40) -> pd.DataFrame:
    """Each population's error as the plan's sizes all shrink and grow in proportion."""
    assert plan.forecast
    factors = np.geomspace(1 / 8, 4, points) if plan.sizes else np.geomspace(1 / 10, 100, points)
    sizes = np.unique(np.maximum(np.outer([*factors, 1], _centre(plan)), 2), axis=0)
    count, k = sizes.shape
    return pd.DataFrame(
        {
            "total": sizes.sum(axis=1).repeat(k),
            "population": np.tile(np.arange(1, k + 1), count),
            "samples": sizes.ravel(),
            "error": np.minimum(plan.forecast.errors(sizes), 1).ravel(),
        }
    )
