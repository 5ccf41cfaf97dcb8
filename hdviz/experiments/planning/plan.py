"""A plan, what it says in words, and the errors around it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from hdviz.arrays import Floats, Integers
from hdviz.experiments.planning.goal import Goal
from hdviz.experiments.planning.search import MOST_PLANNED_SAMPLES
from hdviz.model.scenario import Scenario
from hdviz.phrases import listed, percent

METHODS = {
    "exact": "the exact error",
    "simulated": "simulated errors",
    "normal": "the normal approximation (2.3) alone",
    "bound": "the bound (3.2) alone",
    "joint": "the joint normal estimate",
    "curve": "the pilot's learning curve",
}
Emphasis = Callable[[str], str]


# With enough digits to tell a small target from the error beside it.
fine_percent = partial(percent, digits=1, fine=True)


class Nearby(NamedTuple):
    """What a plan's chart shows, by the same errors that passed the plan. A row is one study."""

    sizes: Integers
    errors: Floats
    ratios: Floats  # the worst error over what it may be: 1 or less meets the targets


def sizes_around(sizes: Integers | None, k: int, count: int) -> Integers:
    """For two classes a square grid, the first varying fastest. For more, multiples of the plan."""
    centre = np.full(k, 100) if sizes is None else sizes
    if k == 2:
        top = 2 ** np.ceil(np.log2(max(20, 4 * centre.max())))
        axis = np.unique([*np.round(np.geomspace(2, top, count)), *centre]).astype(int)
        return np.column_stack([grid.ravel() for grid in np.meshgrid(axis, axis)])
    factors = np.geomspace(*((1 / 10, 100) if sizes is None else (1 / 8, 4)), count)
    return np.unique(np.maximum(np.round(np.outer([*factors, 1], centre)), 2).astype(int), axis=0)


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
        Without sizes, it is the one that comes closest to the targets.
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
    scenario: Scenario | None = field(default=None, repr=False)
    p: int | None = None
    nearby: Nearby | None = field(default=None, repr=False, compare=False)
    obstacle: str = field(default="", repr=False)  # why no size is enough, where that is sure

    @property
    def names(self) -> list[str]:
        return [f"population {i + 1}" for i in range(len(self.errors))]

    def sentence(self, strong: Emphasis = str) -> str:
        if self.sizes:
            return f"To meet the targets, take {amounts(self.sizes, self.names, strong)}."
        if self.floor is None:
            return "No sample sizes were found to be enough."
        floors = listed(map(fine_percent, self.floor))
        best = " and the best threshold" if self.goal.move_threshold else ""
        if not self.obstacle:
            return (
                f"{strong(f'No size up to {MOST_PLANNED_SAMPLES:,} a class is sure to be enough.')}"
                f" With unlimited samples{best}, the paper's rule would err {floors}."
            )
        return (
            f"{strong('No sample size is enough')} for the paper's rule. Even with unlimited "
            f"samples{best} it errs {floors}: {self.obstacle}."
        )

    def __str__(self) -> str:
        columns = {"target": self.goal.targets, "error": self.errors, "floor": self.floor}
        shown = {name: list(map(fine_percent, each)) for name, each in columns.items() if each}
        table = pd.DataFrame({"samples": self.sizes or "none"} | shown, index=self.names)
        moved = f" The threshold is {self.threshold:.4g}." if self.threshold else ""
        return f"{self.sentence()}\n{table}\nPlanned with {METHODS[self.method]}.{moved}"
