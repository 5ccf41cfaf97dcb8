"""What a pilot says about the size of a study, and how sure it is."""

import re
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
_COLUMNS = ["class", "samples", "target", "error", "low", "high"]
_REFUSALS = {
    TOO_SMALL: "**The pilot is too small to tell** how many samples are needed. A plan needs about "
    f"{SMALLEST_PILOT} independent samples a class, and at least {FEWEST_A_CLASS} in each. A "
    "smaller pilot that looks good has often been lucky.",
    NO_SIGNAL: "**The pilot shows no clear signal**, so it gives no plan. This rule did no better "
    "than chance could. The classes may not differ, or it may take a larger pilot or another rule "
    "to show that they do.",
    CONFOUNDED: "**The pilot cannot tell class from batch**, so it gives no plan. The batches "
    "alone could explain its result. Put every class in every batch.",
    EXPLAINED: "**Something else explains the pilot's result**, so it gives no plan. The features "
    "tell no more than a covariate, or than the samples' depth or missing values; Classify says "
    "which. Match the classes on it, since more such samples would not help.",
}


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
    wording: str  # with ** around its main words
    curve: pd.DataFrame = field(default_factory=pd.DataFrame)
    observed: pd.DataFrame = field(default_factory=pd.DataFrame)

    def sentence(self, strong: Emphasis = str) -> str:
        """It holds no text of the user's. `strong` marks its main words."""
        return re.sub(r"\*\*(.+?)\*\*", lambda words: strong(words[1]), self.wording)

    def __repr__(self) -> str:
        if self.errors.empty:
            return self.sentence()
        return (
            f"{self.sentence()}\n{self.errors.to_string(index=False, float_format='{:.1%}'.format)}"
        )


def refusal(counts: Integers, validation: Validation, goal: Goal, method: str) -> PilotPlan | None:
    """The answer, if the pilot is no ground for a plan."""
    small = effective_size(counts) < SMALLEST_PILOT - 1e-9
    if counts.min() < FEWEST_A_CLASS or (small and validation.separates):
        verdict = TOO_SMALL
    elif validation.separates:
        return None
    else:
        verdict = validation.verdict if validation.verdict in _REFUSALS else NO_SIGNAL
    classes = tuple(validation.classes["class"])
    plan = Plan(goal, None, 0.0, (np.nan,) * len(classes), None, method)
    table = pd.DataFrame(columns=_COLUMNS)
    return PilotPlan(classes, plan, None, None, np.nan, verdict, table, _REFUSALS[verdict])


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


def recommended(
    validation: Validation,
    plan: Plan,
    curve: pd.DataFrame,
    samples: Integers,
    errors: Floats,
    judged: Floats,
) -> PilotPlan:
    """Completes `plan` with the least row of `samples`, one for each of `curve`, that will do.

    `errors` is [possible truth, row, class], and `judged` those that must meet the goal.
    """
    goal, sizes, chances = plan.goal, curve["size"].to_numpy(), chances_of(judged, plan.goal)
    wanted = (1 - COVERAGE) / 2, LIKELY, (1 + COVERAGE) / 2
    found = [least_size(sizes, chances, chance) for chance in wanted]
    low, planned, high = (tuple(samples[sizes == n][0].tolist()) if n else None for n in found)
    at = int(np.searchsorted(sizes, found[1] or sizes[-1]))
    ends, assured = central_range(errors[:, at]), np.quantile(judged.max(axis=-1), LIKELY, axis=0)

    count, unit = (max, "a class") if plan.method == "curve" else (sum, "in all")
    amount, aim = f"{count(samples[at]):,} samples {unit}", "the" if goal.balanced else "every"
    odds = f"the chance of meeting {aim} target is {likelihood(chances[at])}."
    if planned and low:
        most = f"{count(high):,}" if high else f"over {count(samples[-1]):,}"
        need = f" The number needed is {count(low):,} to {most} ({COVERAGE:.0%} range)."
        wording = f"**{amount}** are likely to be enough: {odds}{'' if low == high else need}"
    else:
        wording = "**This pilot cannot promise a size.** "
        wording += f"At {amount}, the most that it can speak for, {odds}"
        if (attainable := np.ceil(100 * assured[at] + 1e-6) / 100) < 0.5:
            wording += f" A target of {attainable:.0%} is likely to be met there."
    classes = tuple(validation.classes["class"])
    columns = classes, samples[at], goal.targets, *ends[[1, 0, 2]]
    return PilotPlan(
        classes,
        replace(plan, sizes=planned, errors=tuple(ends[1].tolist())),
        low,
        high,
        float(chances[at]),
        ENOUGH if planned else UNCERTAIN,
        pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True))),
        wording,
        curve.assign(chance=chances, assured=assured),
    )


def plan_from_curves(curves: LikelyCurves, validation: Validation, goal: Goal) -> PilotPlan:
    """The same size for every class."""
    sizes, observed = sizes_within(curves), observed_table(curves)
    curve = curve_table(curves, sizes)
    if refused := refusal(curves.observed.counts, validation, goal, "curve"):
        # A real signal in a small pilot still has a forecast, with a range that shows the doubt.
        shown = curve if validation.separates else refused.curve
        return replace(refused, curve=shown, observed=observed)
    errors, samples = curves.by_class(sizes), np.tile(sizes[:, None], len(goal.targets))
    judged = curves.balanced(sizes)[..., None] if goal.balanced else errors
    blank = Plan(goal, None, 0.0, (), None, "curve")
    return replace(
        recommended(validation, blank, curve, samples, errors, judged), observed=observed
    )
