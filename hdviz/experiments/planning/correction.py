"""Plans by (2.3) or (3.2), and their correction by the exact law or by a measurement."""

import itertools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.experiments.planning.goal import UNLIMITED, Forecast
from hdviz.experiments.planning.plan import Plan
from hdviz.experiments.planning.search import MOST_PLANNED_SAMPLES
from hdviz.experiments.planning.trials import Measured
from hdviz.jobs import Steps, part
from hdviz.model.setting import Setting
from hdviz.theory.exact import exact_laws

_ROUNDS = 10


def _plan(
    forecast: Forecast, sizes: Integers | None, threshold: float, errors: Floats, method: str
) -> Plan:
    chosen = None if sizes is None else tuple(sizes.tolist())
    return Plan(
        forecast.goal, chosen, float(threshold), tuple(errors.tolist()), None, method, forecast
    )


def by_formula(forecast: Forecast) -> Plan:
    k, sizes = len(forecast.goal.targets), forecast.cheapest()
    method = "normal" if k == 2 else "bound"
    if sizes is None:
        return _plan(forecast, None, 0, forecast.errors(np.full(k, UNLIMITED), 0), method)
    return _plan(forecast, sizes, float(forecast.threshold(sizes)), forecast.errors(sizes), method)


def by_measuring(
    rough: Plan, measure: Callable[[Integers, float], Steps[Measured]], method: str
) -> Steps[Plan]:
    """Measure a plan, match the forecast to that and plan again. The cheapest that passed wins.

    A plan passes when the most that each error may be is within its target.
    """
    assert rough.forecast
    forecast, goal = rough.forecast, rough.goal
    most = np.full(len(goal.targets), MOST_PLANNED_SAMPLES)
    sizes, best, lowest = np.array(rough.sizes or most), None, np.inf
    for attempt in range(_ROUNDS):
        threshold, left = float(forecast.threshold(sizes)), 0.3**attempt
        errors, highs = yield from part(measure(sizes, threshold), 1 - left, 0.7 * left)
        centred = forecast.matching(errors, sizes, threshold)
        if (highs <= goal.targets).all() and sizes @ goal.costs < lowest:
            best, lowest = _plan(centred, sizes, threshold, errors, method), sizes @ goal.costs
        # Aiming a little lower each time ends a run of near misses.
        forecast = forecast.matching(highs * (1 + 0.004 * attempt), sizes, threshold)
        following = forecast.cheapest()
        if following is None and attempt and (sizes == most).all():
            break
        sizes = most if following is None else following
        if sizes @ goal.costs >= 0.99 * lowest:
            break
    return best or _plan(centred, None, 0, errors, method)


def by_exact_law(rough: Plan, setting: Setting) -> Plan:
    """Match (2.3) to the exact law at the plan, plan again, then check the sizes around it."""
    assert rough.forecast
    forecast, goal = rough.forecast, rough.goal

    def exact(sizes: Integers, forecast: Forecast) -> tuple[Floats, Floats, list[Forecast]]:
        """The exact errors, the thresholds that they are for, and better forecasts."""
        laws = exact_laws([replace(setting, sizes=tuple(n)) for n in sizes.tolist()])
        each = [forecast] * len(sizes)
        for _ in range(2 if goal.move_threshold else 1):
            thresholds = np.array([f.threshold(n) for f, n in zip(each, sizes, strict=True)])
            errors = laws.exceeds(np.outer(thresholds, (1, -1)).ravel()).reshape(-1, 2)
            each = list(map(Forecast.matching, each, errors, sizes, thresholds))
        return errors, thresholds, each

    nearby = np.array(list(itertools.product((-1, 0, 1), repeat=2)))
    sizes = np.array(rough.sizes)
    for _ in range(3):
        forecast = exact(sizes[None], forecast)[2][0]
        following = forecast.cheapest()
        if following is None or (following == sizes).all():
            break
        sizes = following
    while sizes.max() <= MOST_PLANNED_SAMPLES:
        candidates = np.unique(np.maximum(sizes + nearby, 2), axis=0)
        errors, thresholds, _ = exact(candidates, forecast)
        slack = (errors / goal.targets).max(axis=1)
        if (slack <= 1).any():
            best = np.lexsort((slack, candidates @ goal.costs, slack > 1))[0]
            return _plan(forecast, candidates[best], thresholds[best], errors[best], "exact")
        sizes = sizes + np.maximum(2, sizes // 50)
    return replace(rough, sizes=None, threshold=0.0)
