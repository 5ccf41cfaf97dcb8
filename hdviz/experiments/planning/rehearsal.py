"""One simulation that gives the paper's rule's errors at any sample sizes, for any noise.

With e the error of class j's sample mean, its score for a new point x is
‖x − μⱼ‖² − 2(x − μⱼ)′e + (‖e‖² − tr(Sⱼ)/nⱼ). The last two terms are drawn at several sizes, and
shrink with nⱼ by known factors. Scaling the nearest gives the right mean and variance at any size,
and nearly the right shape.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from hdviz.analysis.validation.intervals import Z_95
from hdviz.arrays import Flags, Floats, Integers
from hdviz.experiments.planning.goal import Goal
from hdviz.model.operators.base import Eigensystem
from hdviz.model.setting import Setting, shared_basis
from hdviz.progress import Steps
from hdviz.rules.distance import decide
from hdviz.rules.geometry import inner, squared_norms
from hdviz.simulation.cost import Cost, eigen_seconds
from hdviz.simulation.draws import NEW_POINT, Chunk, Purpose, whole_samples
from hdviz.simulation.factors import Factor, factor_of
from hdviz.simulation.groups import groups_of
from hdviz.simulation.runner import run_experiment
from hdviz.simulation.samplers import Sampler, eigen_reach, make_sampler
from hdviz.simulation.stand_in import stand_in

# A replicate draws the last of these from each population, and as many new points. They divide it,
# so it is also several smaller training sets, each with new points of its own.
SIZES = np.array([2, 3, 4, 6, 8, 12, 24, 48])
DRAWN = int(SIZES[-1])
_SETS = np.arange(DRAWN) // SIZES[:, None]
_MEANS = (_SETS[:, :, None] == _SETS[:, None, :]) / SIZES[:, None, None]  # [size, point, sample]

# Mistakes to expect at the strictest target: these measure it to 3%, and the fewest to 18%.
MISTAKES, FEWEST_MISTAKES = 1200, 30
# Points a class: a margin of 0.2 points at 5%, and of 0.5 where the features are many.
USUAL_POINTS, FEWEST_POINTS = 51_200, 6_400
MOST_SCORES = 1_600_000  # points × populations²: about 80 MB
USUAL_NUMBERS, MOST_NUMBERS = 10**8, 2 * 10**9  # in all new points: seconds, and minutes
_SEED = 2**40  # not one that a user would check the plan with


def _coordinates(setting: Setting) -> int:
    """Those that are drawn one by one. Gaussian ones of equal variance are drawn as a group."""
    few = groups_of(setting) or stand_in(setting)
    return few.means.shape[1] + len(few.counts) if few else setting.p


def replicates_for(setting: Setting, goal: Goal) -> int:
    """0 where no simulation within the limits could measure the targets."""
    k, strictest = len(goal.targets), min(goal.targets)
    numbers = k * _coordinates(setting)
    wanted = min(max(MISTAKES / strictest, USUAL_POINTS), MOST_SCORES / k**2)
    points = max(min(wanted, USUAL_NUMBERS / numbers), FEWEST_POINTS, FEWEST_MISTAKES / strictest)
    return int(points / DRAWN) if points <= min(MOST_SCORES / k**2, MOST_NUMBERS / numbers) else 0


class Terms(NamedTuple):
    """For class j's score of a new point from population i, less ‖x − μᵢ‖²."""

    fixed: Floats  # [i, j, point]
    linear: Floats  # [size, i, j, point]
    square: Floats  # [size, j, point]


@dataclass(frozen=True)
class ScoreTerms:
    unit: float  # in which they fit single precision

    def cost(self, setting: Setting) -> Cost:
        rows, width = 2 * DRAWN * len(setting.sizes), _coordinates(setting)
        nanoseconds = max(noise.nanoseconds for noise in setting.noises) + 6 + rows / 32
        if shared_basis(setting.operators, setting.spherical) is None:
            nanoseconds += min(width / 50, 80)
        setup = eigen_seconds(setting, eigen_reach(setting)) if width == setting.p else 0
        cells = rows * (width + rows // 2)
        return Cost(setup, 1e-9 * rows * (nanoseconds * width + 3 * rows), cells)

    def prepare(self, setting: Setting) -> tuple[Sampler, list[Factor]]:
        sampler = make_sampler(setting)
        spectra = getattr(sampler, "variances", ())  # in a shared eigenbasis
        return sampler, getattr(sampler, "factors", [factor_of(Eigensystem(s)) for s in spectra])

    def run(self, prepared: tuple[Sampler, list[Factor]], chunk: Chunk, keep: int) -> Terms:
        sampler, factors = prepared
        k, drawn = len(factors), []
        for j, (factor, noise) in enumerate(zip(factors, sampler.noises, strict=True)):
            rng = chunk.stream(Purpose.WHOLE_SAMPLES, j)
            drawn.append(factor(whole_samples(noise, rng, (keep, 2 * DRAWN, factor.width))))
        new, train = np.split(np.array(drawn, dtype=float), 2, axis=2)  # [i, replicate, row, :]
        gaps = sampler.means[:, None] - sampler.means
        fixed = squared_norms(gaps)[:, None, None] + 2 * inner(new, gaps[:, None])
        along = inner(train, gaps.swapaxes(0, 1)[:, None])
        products = inner(new[:, None], train) + np.moveaxis(along, -1, 0)[..., None, :]
        linear = -2 * np.einsum("ijrab,sab->sijra", products, _MEANS, optimize=True)
        pairs = inner(train, train) * (1 - np.eye(DRAWN))
        others = np.einsum("jrab,sab->sjra", pairs, _MEANS, optimize=True)
        square = others @ (_MEANS * (SIZES / (SIZES - 1))[:, None, None])[:, None]
        terms = Terms(
            np.moveaxis(fixed, -1, 1).reshape(k, k, -1),
            linear.reshape(len(SIZES), k, k, -1),
            square.reshape(len(SIZES), k, -1),
        )
        if sampler.counts.any():
            _add_groups(terms, sampler, chunk.stream(Purpose.BULK, NEW_POINT))
        return Terms(*((term / self.unit).astype(np.float32) for term in terms))


def _add_groups(terms: Terms, sampler: Sampler, rng: np.random.Generator) -> None:
    """All that counts is the new point's length, and a mean's parts along and across."""
    shape, n = terms.square.shape[1:], SIZES[:, None, None]
    for variances, count in zip(sampler.floors.T[..., None], sampler.counts, strict=True):
        radius = np.sqrt(variances * rng.chisquare(count, shape))
        along, across = rng.standard_normal(shape), 2 * rng.standard_gamma((count - 1) / 2, shape)
        spread = rng.chisquare(count * (n - 1), terms.square.shape) / (n - 1)
        terms.linear[:] -= 2 * radius[:, None] * (np.sqrt(variances / n) * along)[:, None]
        terms.square[:] += variances / n * (along**2 + across - spread)


@dataclass(frozen=True, eq=False)
class Rehearsal:
    terms: Terms
    unit: float
    goal: Goal

    @classmethod
    def steps(cls, setting: Setting, goal: Goal, unit: float) -> Steps[Self]:
        chunks, replicates = [], replicates_for(setting, goal)
        for outcome in run_experiment(ScoreTerms(unit), [setting], replicates, _SEED):
            chunks.append(outcome.result)
            yield outcome.progress
        joined = (np.concatenate(term, axis=-1) for term in zip(*chunks, strict=True))
        return cls(Terms(*joined), unit, goal)

    def errors(self, sizes: ArrayLike, threshold: float | None = None) -> tuple[Floats, float]:
        """With their threshold. Unless it is given or may not move, it is the best on the draws."""
        wrong, threshold = self._mistakes(sizes, threshold)
        return np.array([np.count_nonzero(row) for row in wrong]) / wrong.shape[1], threshold

    def cautious(self, sizes: Integers) -> Self:
        """With targets so much lower that, near these sizes, a 95% interval is under the real."""
        wrong, targets = self._mistakes(sizes)[0], np.array(self.goal.targets)
        # Points that share a training set count for less than independent ones.
        together = DRAWN * wrong.reshape(len(wrong), -1, DRAWN).mean(axis=-1).var(axis=-1)
        worth = wrong.shape[1] / np.maximum(together / np.maximum(wrong.var(axis=1), 1e-12), 1)
        aims = targets * np.exp(-Z_95 * np.sqrt((1 - targets) / (targets * worth)))
        return replace(self, goal=replace(self.goal, targets=tuple(aims.tolist())))

    def _mistakes(self, sizes: ArrayLike, threshold: float | None = None) -> tuple[Flags, float]:
        fixed, linear, square = self.terms
        scores = fixed.copy()
        for j, n in enumerate(np.asarray(sizes, dtype=float).tolist()):
            nearest = np.abs(np.log(SIZES / n)).argmin()
            m = int(SIZES[nearest])
            scores[:, j] += (m / n) ** 0.5 * linear[nearest, :, j]
            scores[:, j] += (m / n * (m - 1) / (n - 1)) ** 0.5 * square[nearest, j]
        if len(scores) > 2:
            return decide(scores.swapaxes(1, 2)) != np.arange(len(scores))[:, None], 0.0
        w = (scores[:, 0] - scores[:, 1]) / 2
        if threshold is None:
            threshold = self._best_threshold(w) * self.unit if self.goal.move_threshold else 0.0
        return (w < threshold / self.unit) == [[False], [True]], threshold

    def _best_threshold(self, w: Floats) -> float:
        """That at which the larger of the two errors, each over its target, is least."""
        first, second = np.sort(w)
        count, targets = len(first), self.goal.targets

        def between(points: int) -> tuple[float, float]:
            """The thresholds that make no more mistakes than the targets allow so many points."""
            allowed = [min(int(points * target), count - 1) for target in targets]
            return float(first[-1 - allowed[0]]), float(second[allowed[1]])

        least = bisect_left(
            range(int(count / min(targets))), True, key=lambda points: np.less(*between(points))
        )
        return sum(between(least)) / 2
