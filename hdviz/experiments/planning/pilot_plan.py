"""What a pilot says about the size of a study, and how sure it is."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.validation.result import Validation
from hdviz.arrays import Floats, Integers
from hdviz.experiments.planning.extrapolation import (
    COVERAGE,
    FEWEST_A_CLASS,
    LikelyCurves,
    central_range,
)
from hdviz.experiments.planning.goal import Goal
from hdviz.experiments.planning.learning import curve_table, observed_table, sizes_within
from hdviz.experiments.planning.plan import Emphasis, Plan
from hdviz.experiments.planning.subsampling import effective_size

# A size is recommended once it has this chance of being enough.
LIKELY = 0.8
SMALLEST_PILOT = 10  # a class. From smaller parts of hard studies, half of the plans failed
ENOUGH, UNCERTAIN = "enough", "uncertain"
NO_SIGNAL, CONFOUNDED, EXPLAINED, TOO_SMALL = "no_signal", "confounded", "explained", "too_small"
_REFUSALS = {
    TOO_SMALL: (
        "The pilot is too small to tell",
        f"A plan needs about {SMALLEST_PILOT} independent samples a class, and at least "
        f"{FEWEST_A_CLASS} in each. A smaller pilot that looks good has often been lucky.",
    ),
    NO_SIGNAL: (
        "The pilot shows no clear signal",
        "This rule did no better than chance could. The classes may not differ, or it may take a "
        "larger pilot or another rule to show that they do.",
    ),
    CONFOUNDED: (
        "The pilot cannot tell class from batch",
        "The batches alone could explain its result. Put every class in every batch.",
    ),
    EXPLAINED: (
        "Something else explains the pilot's result",
        "The features tell no more than a covariate, or than the samples' depth or missing values; "
        "Classify says which. Match the classes on it, since more such samples would not help.",
    ),
}
Wording = Callable[[Emphasis], str]


@dataclass(frozen=True, eq=False, repr=False)
class PilotPlan:
    """Sample sizes planned from a pilot study.

    Attributes
    ----------
    classes : tuple
        The classes, sorted. Everything else is in their order.
    plan : Plan
        Its `sizes` are likely to be enough. They are None unless `verdict` is "enough".
    chance : float
        How likely those sizes are to meet the targets. Without sizes, the best chance within the
        pilot's reach, or NaN if the pilot cannot tell.
    low, high : tuple of int, or None
        An 80% range for the sizes that are needed. None stands for more than the pilot can tell.
    verdict : str
        "enough"; "uncertain" if no size within reach is likely to be; or "no_signal",
        "confounded" (with batch), "explained" (by a covariate) or "too_small".
    errors : DataFrame
        `class`, `samples`, `target`, and the predicted `error` with its 80% range from `low` to
        `high`: at the planned sizes, or else at the largest within reach.
    curve : DataFrame
        As from `learning_curve`, with each size's `chance` of being enough. `assured` is the
        lowest target that it is likely to meet. For unequal classes, `size` is their harmonic mean.
    observed : DataFrame
        The balanced `error` that was measured at each `size` within the pilot.

    Examples
    --------
    >>> data = hdviz.load_example("khan")
    >>> rule = hdviz.DistanceClassifier()
    >>> pilot = hdviz.plan_from_pilot(data.features, data.labels, 0.3, classifier=rule)
    >>> pilot.verdict, pilot.chance >= 0.8
    ('enough', True)
    """

    classes: tuple[Any, ...]
    plan: Plan
    low: tuple[int, ...] | None
    high: tuple[int, ...] | None
    chance: float
    verdict: str
    errors: pd.DataFrame
    wording: Wording
    curve: pd.DataFrame = field(default_factory=pd.DataFrame)
    observed: pd.DataFrame = field(default_factory=pd.DataFrame)

    def sentence(self, strong: Emphasis = str) -> str:
        """It holds no text of the user's. `strong` marks its main words."""
        return self.wording(strong)

    def __repr__(self) -> str:
        if self.errors.empty:
            return self.sentence()
        return (
            f"{self.sentence()}\n{self.errors.to_string(index=False, float_format='{:.1%}'.format)}"
        )


def error_table(classes: tuple[Any, ...], goal: Goal, sizes: Any, ends: Floats) -> pd.DataFrame:
    named = {"class": classes, "samples": sizes, "target": goal.targets}
    return pd.DataFrame(named | {"error": ends[1], "low": ends[0], "high": ends[2]})


def refusal(counts: Integers, validation: Validation, goal: Goal, method: str) -> PilotPlan | None:
    """The answer, if the pilot is no ground for a plan."""
    small = effective_size(counts) < SMALLEST_PILOT - 1e-9
    if counts.min() < FEWEST_A_CLASS or (small and validation.separates):
        verdict = TOO_SMALL
    elif validation.separates:
        return None
    else:
        verdict = validation.verdict if validation.verdict in _REFUSALS else NO_SIGNAL
    classes, (claim, reason) = tuple(validation.classes["class"]), _REFUSALS[verdict]
    unknown = np.full((3, len(classes)), np.nan)
    plan = Plan(goal, None, 0.0, tuple(unknown[0].tolist()), None, method)
    table = error_table(classes, goal, 0, unknown).head(0)

    def wording(strong: Emphasis) -> str:
        ending = " how many samples are needed" if verdict == TOO_SMALL else ", so it gives no plan"
        return f"{strong(claim)}{ending}. {reason}"

    return PilotPlan(classes, plan, None, None, np.nan, verdict, table, wording)


def likelihood(chance: float) -> str:
    """No finer than the back-test can bear."""
    if chance < 0.1 or chance > 0.9:
        return "under 10%" if chance < 0.1 else "over 90%"
    return f"about {5 * int(20 * chance + 1e-9)}%"


def chances_of(errors: Floats, goal: Goal) -> Floats:
    """For each size, the share of curves that meet the goal there and at every larger size."""
    if goal.balanced:
        ratios = errors.mean(axis=-1) / np.mean(goal.targets)
    else:
        ratios = (errors / goal.targets).max(axis=-1)
    return np.logical_and.accumulate(ratios[:, ::-1] <= 1, axis=1)[:, ::-1].mean(axis=0)


def least_size(sizes: Integers, chances: Floats, chance: float = LIKELY) -> int | None:
    """No study is planned smaller than a pilot may be."""
    enough = sizes[(chances >= chance) & (sizes >= FEWEST_A_CLASS)]
    return int(enough[0]) if len(enough) else None


def plan_from_curves(curves: LikelyCurves, validation: Validation, goal: Goal) -> PilotPlan:
    """The same size for every class."""
    balanced = goal.balanced
    sizes, k = sizes_within(curves), len(goal.targets)
    if refused := refusal(curves.observed.counts, validation, goal, "curve"):
        # A real signal in a small pilot still has a forecast, with a range that shows the doubt.
        curve = curve_table(curves, sizes) if validation.separates else refused.curve
        return replace(refused, curve=curve, observed=observed_table(curves))
    errors = curves.by_class(sizes)
    judged = curves.balanced(sizes)[..., None] if balanced else errors
    chances = chances_of(judged, goal)

    def least(chance: float) -> tuple[int, ...] | None:
        size = least_size(sizes, chances, chance)
        return (size,) * k if size else None

    planned, low, high = least(LIKELY), least((1 - COVERAGE) / 2), least((1 + COVERAGE) / 2)
    at = int(np.searchsorted(sizes, planned[0])) if planned else len(sizes) - 1
    classes, ends = tuple(validation.classes["class"]), central_range(errors[:, at])
    size, chance = int(sizes[at]), float(chances[at])
    assured = np.quantile(judged.max(axis=-1), LIKELY, axis=0)
    attainable = np.ceil(100 * assured[at] + 1e-6) / 100
    aim = "the target" if balanced else "every target"

    def wording(strong: Emphasis) -> str:
        if planned and low:
            span = f"{low[0]:,} to {high[0]:,}" if high else f"{low[0]:,} to over {sizes[-1]:,}"
            need = "" if low == high else f" The number needed is {span} ({COVERAGE:.0%} range)."
            return (
                f"{strong(f'{size:,} samples a class')} are likely to be enough: the chance of "
                f"meeting {aim} is {likelihood(chance)}.{need}"
            )
        instead = f" A target of {attainable:.0%} is likely to be met there."
        instead = instead if attainable < 0.5 else ""
        return (
            f"{strong('This pilot cannot promise a size.')} At {size:,} samples a class, the most "
            f"that it can speak for, the chance of meeting {aim} is {likelihood(chance)}.{instead}"
        )

    return PilotPlan(
        classes,
        Plan(goal, planned, 0.0, tuple(ends[1].tolist()), None, "curve"),
        low,
        high,
        chance,
        ENOUGH if planned else UNCERTAIN,
        error_table(classes, goal, size, ends),
        wording,
        curve_table(curves, sizes).assign(chance=chances, assured=assured),
        observed_table(curves),
    )
