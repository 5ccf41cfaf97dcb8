"""The cheapest sample sizes at which every population of a scenario meets its target error."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdviz.arrays import Floats, Integers
from hdviz.errors import Argument, InputError, require
from hdviz.experiments.curves import tally_errors
from hdviz.experiments.design import Design
from hdviz.experiments.planning.correction import Search, exact_truth
from hdviz.experiments.planning.goal import UNLIMITED, Forecast, Goal
from hdviz.experiments.planning.plan import Nearby, Plan, sizes_around
from hdviz.experiments.planning.rehearsal import DRAWN, Rehearsal, ScoreTerms, replicates_for
from hdviz.experiments.planning.search import MOST_PLANNED_SAMPLES
from hdviz.model.scenario import DIMENSION, Scenario, read_scenario
from hdviz.model.setting import Setting, shared_basis
from hdviz.phrases import listed
from hdviz.progress import Steps, finish
from hdviz.simulation.experiments import Confusion
from hdviz.simulation.runner import Outcome, simulate, single_threaded_blas
from hdviz.theory.exact import exact_seconds, why_no_exact
from hdviz.theory.joint import joint_confusion
from hdviz.theory.moments import moments_of, spread_of

# With different eigenvectors each size is an eigenproblem, and past this p draws are quicker.
MOST_EXACT_P = 256
_LAWS = 10  # about how many sizes a search tries
_SMOOTH, _COARSE = 48, 16  # sizes along a chart's axis: by formula, and counted on the draws


def _has_exact_law(setting: Setting) -> bool:
    if len(setting.sizes) > 2 or why_no_exact(setting):
        return False
    shared = shared_basis(setting.operators, spherical=True) is not None
    return shared or setting.compressible or setting.p <= MOST_EXACT_P


class Planning:
    """A plan by formula at once, and the real one in steps, which take about `seconds`."""

    def __init__(self, scenario: Scenario, p: int, goal: Goal) -> None:
        self._scenario, self._setting, self._goal = scenario, scenario.at(p), goal
        self._forecast = forecast = Forecast(moments_of(self._setting), goal)
        self._unit = float(spread_of(forecast.moments.kappa([DRAWN] * scenario.k)).max())
        self.rough = self._by_formula(forecast, forecast.cheapest())
        self._start = np.array(self.rough.sizes or [MOST_PLANNED_SAMPLES] * scenario.k)

    @property
    def seconds(self) -> float:
        if _has_exact_law(self._setting):
            return float(np.dot(exact_seconds(self._setting), (1, _LAWS)))
        replicates = replicates_for(self._setting, self._goal)
        return ScoreTerms(self._unit).cost(self._setting).seconds(replicates) if replicates else 0

    def steps(self) -> Steps[Plan]:
        yield 0.0
        if _has_exact_law(self._setting):
            with single_threaded_blas():
                return self._exact()
        if not replicates_for(self._setting, self._goal):
            return self.rough
        return self._simulated((yield from Rehearsal.steps(self._setting, self._goal, self._unit)))

    def _exact(self) -> Plan:
        search = Search(self._forecast, exact_truth(self._setting, self._forecast))
        search.run(self._start)
        found = None if search.best is None else search.truth(search.best)
        return replace(self._by_formula(search.forecast, search.best, found), method="exact")

    def _by_formula(
        self, forecast: Forecast, sizes: Integers | None, found: tuple[Floats, float] | None = None
    ) -> Plan:
        """The floor of Gaussian populations is normal, jointly so for more than two."""
        k, plain = self._scenario.k, self._forecast
        at = np.full(k, UNLIMITED) if sizes is None else sizes
        errors, threshold = found or (plain.errors(at), float(plain.threshold(at)))
        if k == 2:
            floor = plain.errors([UNLIMITED] * k, threshold)
        else:
            unlimited = replace(self._setting, sizes=(10**15,) * k)
            floor = (joint_confusion(unlimited, plain.moments) * (1 - np.eye(k))).sum(axis=1)
        around = sizes_around(sizes, k, _SMOOTH)
        method, shown = "normal" if k == 2 else "bound", (around, forecast.errors(around))
        return self._plan(method, sizes, errors, threshold, floor, shown, self._goal.targets)

    def _simulated(self, rehearsal: Rehearsal) -> Plan:
        k, rehearsal = self._scenario.k, rehearsal.cautious(self._start)
        search = Search(replace(self._forecast, goal=rehearsal.goal), rehearsal.errors)
        search.run(self._start)
        # So the chart never shows sizes that beat the answer, or any where there is no plan.
        while search.improve(around := sizes_around(search.best, k, _COARSE)):
            pass
        sizes, unlimited = search.best, np.full(k, UNLIMITED)
        errors, threshold = rehearsal.errors(unlimited if sizes is None else sizes)
        floor = rehearsal.errors(unlimited, threshold)[0]
        shown = around, np.array([search.truth(each)[0] for each in around])
        return self._plan(
            "simulated", sizes, errors, threshold, floor, shown, rehearsal.goal.targets
        )

    def _plan(
        self,
        method: str,
        sizes: Integers | None,
        errors: Floats,
        threshold: float,
        floor: Floats,
        shown: tuple[Integers, Floats],
        aims: tuple[float, ...],
    ) -> Plan:
        """`aims` are the targets, less any margin for the simulation's own error."""
        obstacle = ""
        if sizes is None and (floor * aims > np.square(self._goal.targets)).any():
            obstacle = "a new point's own noise does not average away"
            if alike := np.argwhere(np.triu(self._forecast.moments.separation == 0, 1)).tolist():
                obstacle = f"{listed(f'population {i + 1}' for i in alike[0])} have equal means"
        return Plan(
            self._goal,
            None if sizes is None else tuple(sizes.tolist()),
            threshold,
            tuple((floor if sizes is None else errors).tolist()),
            tuple(floor.tolist()),
            method,
            self._scenario,
            self._setting.p,
            Nearby(shown[0], np.minimum(shown[1], 1), (shown[1] / aims).max(axis=1)),
            obstacle,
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

    The sizes are searched on the exact error or, where there is none, on simulated draws.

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
        False plans by the paper's formula alone. That is quicker, but may miss the targets.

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
    return finish(planning.steps(), "Planning") if exact else planning.rough


def sized(scenario: Scenario, sizes: Iterable[int]) -> Scenario:
    populations = zip(scenario.populations, sizes, strict=True)
    return replace(scenario, populations=tuple(replace(each, n=int(n)) for each, n in populations))


def confirmation(plan: Plan) -> tuple[Confusion, Design]:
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
    experiment = Confusion((0, 2 * plan.threshold) if plan.threshold else (0,))
    return experiment, Design.over_p(sized(plan.scenario, plan.sizes), [plan.p])


def achieved(plan: Plan, outcomes: Sequence[Outcome]) -> pd.DataFrame:
    table = tally_errors(outcomes, len(plan.errors)).assign(target=plan.goal.targets)
    return table.assign(on_target=table["low"] <= table["target"])


def _laws(scenario: Scenario) -> Scenario:
    """All of a scenario that a plan depends on."""
    return replace(sized(scenario, [2] * scenario.k), name="")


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
    experiment, design = confirmation(plan)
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
    return achieved(plan, simulate(experiment, design.settings(), replicates, seed))
