"""The search for a plan among the true errors, which the paper's formula only guides."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hdviz.arrays import Floats, Integers
from hdviz.experiments.planning.goal import Forecast
from hdviz.experiments.planning.search import MOST_PLANNED_SAMPLES, least_multiple
from hdviz.model.setting import Setting
from hdviz.theory.exact import exact_laws

# Gives the errors at some sizes, and the threshold that they are for.
Truth = Callable[[Integers], tuple[Floats, float]]
_ROUNDS = 2  # of matching the formula to the truth: one costs up to 9% more, a third saves nothing


class Search:
    """Only the truth ever passes a plan. `forecast` is matched to it at the latest sizes."""

    def __init__(self, forecast: Forecast, truth: Truth) -> None:
        self.forecast, self._goal = forecast, forecast.goal
        self._truth = functools.cache(lambda *sizes: truth(np.array(sizes)))
        self.best: Integers | None = None

    def truth(self, sizes: Integers) -> tuple[Floats, float]:
        return self._truth(*sizes)

    def _meets(self, sizes: Integers) -> bool:
        return bool((self.truth(sizes)[0] <= self._goal.targets).all())

    def _is_cheaper(self, sizes: Integers) -> bool:
        return self.best is None or bool((sizes - self.best) @ self._goal.costs < 0)

    def _take(self, sizes: Integers) -> None:
        found = least_multiple(self._meets, sizes)
        if found is not None and self._is_cheaper(found):
            self.best = found

    def _match(self, sizes: Integers) -> None:
        errors, threshold = self.truth(sizes)
        self.forecast = self.forecast.matching(errors, sizes, threshold)

    def run(self, start: Integers) -> None:
        """The formula proposes the proportions, and the truth says how many of them it takes."""
        self._match(start)
        for _ in range(_ROUNDS):
            proposed = self.forecast.cheapest()
            sizes = np.full_like(start, MOST_PLANNED_SAMPLES) if proposed is None else proposed
            if not self._is_cheaper(sizes):
                break
            self._take(sizes)
            if self.best is None:
                return
            self._match(self.best)
        assert self.best is not None
        if len(start) <= 3:  # more classes have too many neighbours
            steps = list(itertools.product((-1, 0, 1), repeat=len(start)))
            self.improve(np.clip(self.best + steps, 2, MOST_PLANNED_SAMPLES))

    def improve(self, candidates: Integers) -> bool:
        """Takes the cheapest of them that meets the targets, if it is cheaper than the best."""
        for sizes in candidates[np.argsort(candidates @ self._goal.costs, kind="stable")]:
            if self._is_cheaper(sizes) and self._meets(sizes):
                self._take(sizes)
                self._match(sizes)
                return True
        return False


def exact_truth(setting: Setting, forecast: Forecast) -> Truth:
    def truth(sizes: Integers) -> tuple[Floats, float]:
        law, matched = exact_laws([replace(setting, sizes=tuple(sizes.tolist()))]), forecast
        for _ in range(_ROUNDS if forecast.goal.move_threshold else 1):
            threshold = float(matched.threshold(sizes))
            errors = law.exceeds(np.array([threshold, -threshold]))
            matched = matched.matching(errors, sizes, threshold)
        return errors, threshold

    return truth
