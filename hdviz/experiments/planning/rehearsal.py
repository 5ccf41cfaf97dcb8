"""One simulation that gives the paper's rule's errors at any sample sizes, for any noise.

With e the error of class j's sample mean, its score for a new point x is
‖x − μⱼ‖² − 2(x − μⱼ)′e + (‖e‖² − tr(Sⱼ)/nⱼ). The last two terms shrink with nⱼ by known factors.
Scaling them gives the right mean and variance at any size, and the right shape near the one drawn.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hdviz.arrays import Floats
from hdviz.model.operators.base import Eigensystem
from hdviz.model.setting import Setting, shared_basis
from hdviz.rules.distance import decide
from hdviz.rules.geometry import inner, squared_norms
from hdviz.simulation.cost import Cost, eigen_seconds
from hdviz.simulation.draws import Chunk, Purpose, whole_samples
from hdviz.simulation.factors import EIGEN_REACH, Factor, factor_of, is_embedded

# A mean of this many is close enough to normal to stand for that of any more.
MOST_DRAWN = 64
NEW_POINTS = 64  # from each population, for each training set
Prepared = tuple[Setting, Floats, list[Factor]]


@dataclass(frozen=True)
class ScoreTerms:
    """The three terms, indexed [training set, term, new point's population, new point, j]."""

    def cost(self, setting: Setting) -> Cost:
        rows = sum(setting.sizes) + NEW_POINTS * len(setting.sizes)
        shared = shared_basis(setting.operators, setting.spherical) is not None
        nanoseconds = max(noise.nanoseconds for noise in setting.noises) + 6
        nanoseconds += 0 if shared else min(setting.p / 50, 80)
        nanoseconds += 30 * any(map(is_embedded, setting.operators))
        cells = rows * setting.p
        return Cost(eigen_seconds(setting, EIGEN_REACH), 1e-9 * nanoseconds * cells, cells)

    def prepare(self, setting: Setting) -> Prepared:
        frame = setting.whole_space()
        basis = frame.shared_basis(setting.spherical)
        if basis and not is_embedded(basis):  # distances are the same there, with no rotation
            means, variances = frame.diagonalised(basis)
            return setting, means, [factor_of(Eigensystem(each)) for each in variances]
        return setting, frame.means, [factor_of(operator) for operator in frame.operators]

    def run(self, prepared: Prepared, chunk: Chunk, keep: int) -> Floats:
        setting, means, factors = prepared
        k = len(means)
        new, slips, terms = [], [], np.empty((keep, 3, k, NEW_POINTS, k))
        for j, (factor, n) in enumerate(zip(factors, setting.sizes, strict=True)):
            rng = chunk.stream(Purpose.WHOLE_SAMPLES, j)
            z = whole_samples(setting.noises[j], rng, (keep, NEW_POINTS + n, factor.width))
            x = factor(z).astype(float)
            train = x[:, NEW_POINTS:]
            slip = train.mean(axis=1)
            spread = squared_norms(train).sum(axis=1) / n
            terms[:, 2, ..., j] = ((n * squared_norms(slip) - spread) / (n - 1))[:, None, None]
            new.append(x[:, :NEW_POINTS])
            slips.append(slip)
        errors = np.stack(slips, axis=1)
        for i, noise in enumerate(new):
            gaps = means[i] - means
            terms[:, 0, i] = squared_norms(gaps) + 2 * inner(noise, gaps)  # less ‖x − μᵢ‖²
            terms[:, 1, i] = -2 * (inner(noise, errors) + (gaps * errors).sum(axis=-1)[:, None])
        return terms


@dataclass(frozen=True, eq=False)
class Rehearsal:
    drawn: Floats  # the sizes of the training sets
    terms: Floats

    def errors(self, sizes: ArrayLike, threshold: float) -> Floats:
        """Each training set's error in each population."""
        m, n = self.drawn, np.asarray(sizes, dtype=float)
        fixed, linear, square = self.terms.swapaxes(0, 1)
        scores = fixed + linear * np.sqrt(m / n) + square * np.sqrt(m / n * (m - 1) / (n - 1))
        scores[..., 1] += 2 * threshold
        return (decide(scores) != np.arange(len(m))[:, None]).mean(axis=-1)
