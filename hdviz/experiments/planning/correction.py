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
from hdviz.model.setting import Setting
from hdviz.progress import Steps, part
from hdviz.theory.exact import exact_laws

_ROUNDS = 14
_FREE_SEARCHES = 2  # for more than three classes, whose proportions are slow to find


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
    sizes, best, lowest, failed = np.array(rough.sizes or most), None, np.inf, np.zeros_like(most)
    for attempt in range(_ROUNDS):
        threshold, left = float(forecast.threshold(sizes)), 0.5**attempt
        errors, highs = yield from part(measure(sizes, threshold), 1 - left, left / 2)
        centred = forecast.matching(errors, sizes, threshold)
        if (highs <= goal.targets).all():
            best, lowest = _plan(centred, sizes, threshold, errors, method), sizes @ goal.costs
        else:
            failed = sizes
        # Aiming a little lower each time ends a run of near misses.
        matched = forecast.matching(highs * (1 + 0.004 * attempt), sizes, threshold).offsets
        # Half steps keep the threshold from swinging where tails are much lighter than normal.
        forecast = replace(
            forecast, offsets=(matched + forecast.offsets) / 2 if attempt > 2 else matched
        )
        free = len(sizes) <= 3 or attempt < _FREE_SEARCHES
        following = forecast.cheapest() if free else forecast.least_multiple(sizes)
        if following is None and attempt and (failed == most).all():
            break
        sizes = most if following is None else following
        if best and best.sizes and sizes @ goal.costs >= 0.98 * lowest:
            if not 0 < failed @ goal.costs < 0.8 * lowest:
                break
            # The forecast has the wrong shape here, so halve the gap instead.
            sizes = np.sqrt(failed * np.array(best.sizes)).astype(int)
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
