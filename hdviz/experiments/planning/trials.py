"""The errors of given sizes and a given threshold, counted in simulated studies."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from hdviz.analysis.validation.intervals import Z_95, wilson
from hdviz.arrays import Floats, Integers
from hdviz.errors import InputError
from hdviz.experiments.planning.goal import UNLIMITED
from hdviz.experiments.planning.rehearsal import MOST_DRAWN, NEW_POINTS, Rehearsal, ScoreTerms
from hdviz.model.setting import Setting
from hdviz.progress import Steps
from hdviz.simulation.experiments import Confusion
from hdviz.simulation.runner import Experiment, run_experiment

# The points to classify: enough for this many mistakes at the strictest target, time allowing.
MISTAKES, FEWEST_MISTAKES = 1200, 30
USUAL_POINTS, FEWEST_POINTS, MOST_POINTS = 51_200, 6_400, 400_000
USUAL_SECONDS, MOST_SECONDS = 5, 120
_TRIES = 4  # about how many sizes a plan tries
_SEED = 2**40  # not one that a user would check the plan with
Measured = tuple[Floats, Floats]  # the errors, and the most that they may really be


def confusion_at(threshold: float) -> Confusion:
    return Confusion((0, 2 * threshold) if threshold else (0,))


def _measured(errors: Floats, points: Floats | int) -> Measured:
    """With three standard errors to spare, since a plan is the cheapest of several tries."""
    fewer = np.multiply(points, (Z_95 / 3) ** 2)
    return errors, wilson(errors * fewer, fewer)[1]


class Trials:
    """`points` is 0 where no useful simulation fits in the time."""

    def __init__(self, setting: Setting, targets: tuple[float, ...]) -> None:
        self._setting = setting
        self._rehearsal: Rehearsal | None = None
        largest = replace(setting, sizes=(MOST_DRAWN,) * len(targets))
        rehearsed, direct = ScoreTerms().cost(largest).replicate / NEW_POINTS, np.inf
        # Only a Gaussian training set is drawn as quickly whatever its size.
        if setting.gaussian:
            with suppress(InputError):
                direct = _TRIES * Confusion().cost(setting).replicate
        self._direct, each = direct < rehearsed, min(direct, rehearsed)
        wanted = np.clip(MISTAKES / min(targets), USUAL_POINTS, MOST_POINTS)
        fewest = max(FEWEST_POINTS, FEWEST_MISTAKES / min(targets))
        points = max(min(wanted, USUAL_SECONDS / each), fewest)
        self.points = int(points) if points <= MOST_POINTS and points * each <= MOST_SECONDS else 0
        self.seconds = self.points * each

    def measure(self, sizes: Integers | Floats, threshold: float) -> Steps[Measured]:
        if self._direct:
            counts = yield from self._run(confusion_at(threshold), sizes, self.points)
            wrong = self.points - np.sum(counts, axis=0).diagonal()
            return _measured(wrong / self.points, self.points)
        drawn = np.minimum(sizes, MOST_DRAWN)
        # Training sets far from the size in question would give the wrong shape.
        if self._rehearsal is None or np.abs(np.log2(drawn / self._rehearsal.drawn)).max() > 0.2:
            terms = yield from self._run(ScoreTerms(), drawn, -(-self.points // NEW_POINTS))
            self._rehearsal = Rehearsal(drawn.astype(float), np.concatenate(terms))
        each = self._rehearsal.errors(sizes, threshold)
        errors = each.mean(axis=0)
        # Points that share a training set count for less than independent ones.
        variance = np.maximum(each.var(axis=0, ddof=1) / len(each), 1e-300)
        worth = np.minimum(np.maximum(errors * (1 - errors), 1e-9) / variance, self.points)
        return _measured(errors, worth)

    def floor(self, threshold: float) -> Floats | None:
        """The errors with known means, where a rehearsal has been run."""
        if self._rehearsal is None:
            return None
        return self._rehearsal.errors(UNLIMITED * self._rehearsal.drawn, threshold).mean(axis=0)

    def _run(self, experiment: Experiment, sizes: Integers | Floats, count: int) -> Steps[list]:
        setting, results = replace(self._setting, sizes=tuple(map(int, sizes))), []
        for outcome in run_experiment(experiment, [setting], count, _SEED):
            results.append(outcome.result)
            yield outcome.progress
        return results
