"""The cheapest sample sizes at which every population of a scenario meets its target error."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdviz.errors import Argument, InputError, require
from hdviz.experiments.curves import tally_errors
from hdviz.experiments.planning.correction import by_exact_law, by_formula, by_measuring
from hdviz.experiments.planning.goal import UNLIMITED, Forecast, Goal
from hdviz.experiments.planning.plan import Plan
from hdviz.experiments.planning.trials import Trials, confusion_at
from hdviz.model.scenario import DIMENSION, Scenario, read_scenario
from hdviz.model.setting import Setting
from hdviz.progress import Steps, finish
from hdviz.simulation.experiments import Confusion
from hdviz.simulation.runner import Outcome, run_experiment, single_threaded_blas
from hdviz.theory.exact import exact_seconds, why_no_exact
from hdviz.theory.joint import joint_confusion
from hdviz.theory.moments import moments_of

# A plan takes about this many exact laws. Where they take longer than this, it is simulated.
_LAWS, _MOST_EXACT_SECONDS = 15, 2


def _exact_plan_seconds(setting: Setting) -> float:
    if len(setting.sizes) > 2 or why_no_exact(setting):
        return np.inf
    once, each = exact_seconds(setting)
    return once + _LAWS * each


class Planning:
    """A plan by formula at once, and its correction in steps, which takes about `seconds`."""

    def __init__(self, scenario: Scenario, p: int, goal: Goal) -> None:
        self._scenario, self._setting = scenario, scenario.at(p)
        self._forecast = Forecast(moments_of(self._setting), goal)
        self._trials, self.seconds = None, _exact_plan_seconds(self._setting)
        if self.seconds > _MOST_EXACT_SECONDS:
            self._trials = Trials(self._setting, goal.targets)
            self.seconds = self._trials.seconds
        self.rough = self._completed(by_formula(self._forecast))

    def steps(self) -> Steps[Plan]:
        yield 0.0
        if self._trials and self._trials.points:
            plan = yield from by_measuring(self.rough, self._trials.measure, "simulated")
        elif self._trials:
            return self.rough
        elif self.rough.sizes:
            with single_threaded_blas():
                plan = by_exact_law(self.rough, self._setting)
        else:  # with a million samples, w is normal
            plan = replace(self.rough, method="exact")
        return self._completed(plan)

    def _completed(self, plan: Plan) -> Plan:
        """With its floor. That of Gaussian populations is normal, jointly so for more than two."""
        k = self._scenario.k
        floor = self._trials.floor(plan.threshold) if self._trials else None
        if floor is None and k == 2:
            floor = self._forecast.errors([UNLIMITED] * k, plan.threshold)
        elif floor is None:
            unlimited = replace(self._setting, sizes=(10**15,) * k)
            floor = (joint_confusion(unlimited, self._forecast.moments) * (1 - np.eye(k))).sum(1)
        floors = tuple(floor.tolist())
        errors = plan.errors if plan.sizes else floors
        return replace(
            plan, errors=errors, floor=floors, scenario=self._scenario, p=self._setting.p
        )


def plan_samples(
    scenario: Scenario,
    p: int,
    targets: ArrayLike,
    costs: ArrayLike = 1,
    move_threshold: bool = True,
    exact: bool = True,
) -> Plan:
    """Find the cheapest sample sizes at which the paper's rule meets each population's target.

    The paper's formula gives a first plan. The exact error then corrects it or, where there is
    none, a simulation does.

    Parameters
    ----------
    scenario : Scenario
        Its own sample sizes play no part.
    p : int
        The number of features.
    targets, costs : float or sequence
        The highest acceptable error, and the cost of a sample: one for all, or one each.
    move_threshold : bool
        For two populations, let the threshold move to wherever the fewest samples are needed.
    exact : bool
        False skips the correction. That is quicker, and the plan may miss its targets.

    Returns
    -------
    Plan

    Examples
    --------
    >>> plan = hdviz.plan_samples(hdviz.PRESETS["Figure 2.1"], p=256, targets=[0.1, 0.2])
    >>> plan.errors[0] <= 0.1 and plan.errors[1] <= 0.2
    True
    >>> classifier = hdviz.DistanceClassifier(threshold=plan.threshold)
    """
    goal = Goal.read(read_scenario(scenario).k, targets, costs, move_threshold)
    planning = Planning(scenario, int(DIMENSION.read(p, "p")), goal)
    return finish(planning.steps()) if exact else planning.rough


def confirmation(plan: Plan) -> tuple[Confusion, Sequence[Setting]]:
    """The experiment that tries a plan out."""
    if plan.scenario is None or plan.p is None:
        raise InputError(
            "This plan comes from a pilot, so it has no scenario to simulate. "
            "hdviz.scenario_from_data makes one to plan for.",
            code="no_scenario",
            argument="plan",
        )
    if plan.sizes is None:
        raise InputError(
            "This plan has no sample sizes to simulate. Relax the targets.",
            code="no_sizes",
            argument="plan",
        )
    return confusion_at(plan.threshold), [replace(plan.scenario.at(plan.p), sizes=plan.sizes)]


def achieved(plan: Plan, outcomes: Sequence[Outcome]) -> pd.DataFrame:
    table = tally_errors(outcomes, len(plan.errors)).assign(target=plan.goal.targets)
    return table.assign(on_target=table["low"] <= table["target"])


def _laws(scenario: Scenario) -> Scenario:
    """All of a scenario that a plan depends on."""
    return replace(scenario, name="", populations=[replace(e, n=2) for e in scenario.populations])


def simulate_plan(
    plan: Plan,
    scenario: Scenario | None = None,
    p: int | None = None,
    replicates: int = 10_000,
    seed: int = 0,
) -> pd.DataFrame:
    """Try a plan out: simulate the paper's rule at its sizes and its threshold.

    Parameters
    ----------
    plan : Plan
        From `plan_samples`.
    scenario, p : optional
        The plan knows its own. Any others are refused, since its threshold would not suit them.
    replicates, seed : int
        As for `simulate_errors`.

    Returns
    -------
    DataFrame
        That of `simulate_errors`, with each `target`. `on_target` is False where the whole 95%
        interval lies above it.

    Examples
    --------
    >>> plan = hdviz.plan_samples(hdviz.PRESETS["Figure 2.1"], p=256, targets=0.2)
    >>> bool((hdviz.simulate_plan(plan, replicates=2000).error < 0.23).all())
    True
    """
    require(plan, Plan, "plan", "Give the result of hdviz.plan_samples.")
    experiment, settings = confirmation(plan)
    assert plan.scenario
    if p is not None and DIMENSION.read(p, "p") != plan.p:
        raise InputError(
            Argument("p"),
            f" is {p:,}, and the plan was made for {plan.p:,}. Plan again for this p.",
            code="other_plan",
        )
    if scenario is not None and _laws(read_scenario(scenario)) != _laws(plan.scenario):
        raise InputError(
            Argument("scenario"),
            " is not the one that the plan was made for. Plan again for this scenario.",
            code="other_plan",
        )
    return achieved(plan, list(run_experiment(experiment, settings, replicates, seed)))
