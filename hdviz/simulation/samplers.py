"""Samplers of what the distance rules see: distances to the sample means, and tr(S).

Each replicate draws a training set and one new point from every population.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.noise import Noise
from hdviz.model.setting import Setting, Subspace, shared_basis
from hdviz.progress import Steps
from hdviz.simulation.draws import (
    CELLS_AT_ONCE,
    NEW_POINT,
    Chunk,
    Purpose,
    precision_for,
    sample_summary,
    tiles,
    whole_samples,
)
from hdviz.simulation.factors import EIGEN_REACH, EigenFactor, Factor, factor_of, is_embedded
from hdviz.simulation.groups import groups_of
from hdviz.simulation.stand_in import stand_in

# With different eigenvectors, applying H costs p² a vector, and embedding wins sooner.
ROTATION_REACH = 1024


class Distances(NamedTuple):
    squared: Floats  # [replicate, i, j]: ‖x − mⱼ‖² for the new point x from population i
    traces: Floats  # [replicate, j]: tr(Sⱼ)


@dataclass(frozen=True, eq=False)
class Sampler:
    noises: tuple[Noise, ...]
    sizes: tuple[int, ...]
    means: Floats
    floors: Floats  # [population, group]: the eigenvalues of further dimensions, with mean zero
    counts: Floats  # [group]

    def draw(self, chunk: Chunk) -> Steps[Distances]:
        squared, traces = yield from self._draw_frame(chunk)
        if self.counts.any():
            more = self._draw_groups(chunk)
            squared, traces = squared + more.squared, traces + more.traces
        return Distances(squared, traces)

    def _draw_frame(self, chunk: Chunk) -> Steps[Distances]:
        raise NotImplementedError

    def _draw_groups(self, chunk: Chunk) -> Distances:
        """Gaussian dimensions with one eigenvalue: a column of Bartlett's decomposition.

        All that matters is the length of the new point, and each sample mean's parts along and
        across it. Arrays are [replicate, population, group].
        """
        n, rng = np.array(self.sizes, dtype=float)[:, None], chunk.stream(Purpose.BULK, NEW_POINT)
        shape = chunk.replicates, *self.floors.shape
        along = np.sqrt(self.floors / n) * rng.standard_normal(shape)
        radius = np.sqrt(self.floors * rng.chisquare(self.counts, (shape[0], 1, shape[2])))
        across = 2 * rng.standard_gamma((self.counts - 1) / 2, shape)
        spread = rng.chisquare(self.counts * (n - 1), shape)
        gap = radius[:, :, None] - along[:, None]
        squared = np.einsum("rijg,rijg->rij", gap, gap)
        squared += np.einsum("rjg,jg->rj", across, self.floors / n)[:, None]
        return Distances(squared, np.einsum("rjg,jg->rj", spread, self.floors / (n - 1)))


@dataclass(frozen=True, eq=False)
class EigenbasisSampler(Sampler):
    """In a shared eigenbasis the coordinates are uncorrelated, and no p × p product is needed.

    With r² the variance of a new point from population i, and s² that of population j's mean,
    ‖δ + r·z₀ − s·zⱼ‖² expands into weighted sums of the draws and of their products.
    """

    variances: Floats

    def _draw_frame(self, chunk: Chunk) -> Steps[Distances]:
        k = len(self.sizes)
        squared, traces = np.zeros((k, k, chunk.replicates)), np.zeros((k, chunk.replicates))
        alike: dict[Noise, slice | list[int]] = {self.noises[0]: slice(None)}
        if len(set(self.noises)) > 1:  # a new point's draws serve all who have its noise
            alike = {
                noise: [i for i in range(k) if self.noises[i] == noise] for noise in self.noises
            }
        for tile in tiles(self.means.shape[1]):
            span = slice(tile[0], sum(tile))
            # The first tile holds any spikes, beside which single precision would lose the rest.
            variances, means = self.variances[:, span], self.means[:, span]
            largest = max(variances.max(), np.ptp(means, axis=0).max() ** 2)
            variances = variances.astype(precision_for(largest) if tile[0] else float)
            r, new = np.sqrt(variances), {}
            for noise, rows in alike.items():
                (new[noise],) = yield from self._summary(chunk, noise, NEW_POINT, 1, tile, r)
                squared[rows] += (variances[rows] @ new[noise] ** 2)[:, None]
            for j, n in enumerate(self.sizes):
                mean, spread = yield from self._summary(chunk, self.noises[j], j, n, tile, r)
                delta = means - means[j]
                squared[:, j] += np.einsum("ic,ic->i", delta, delta)[:, None]
                twice, s = (2 * delta).astype(r.dtype), r[j] / float(n) ** 0.5
                squared[:, j] += variances[j] @ mean**2 / np.float64(n) - twice * s @ mean
                for noise, rows in alike.items():
                    z = new[noise]
                    squared[rows, j] += (twice * r)[rows] @ z - 2 * s * r[rows] @ (z * mean)
                traces[j] += variances[j] @ spread
        return Distances(squared.transpose(2, 0, 1), traces.T)

    @staticmethod
    def _summary(
        chunk: Chunk, noise: Noise, population: int, n: int, tile: tuple[int, int], like: Floats
    ) -> Steps[list[Floats]]:
        drawn = yield from sample_summary(chunk, noise, population, n, *tile)
        return [array[: like.shape[1]].astype(like.dtype, copy=False) for array in drawn]


@dataclass(frozen=True, eq=False)
class CoordinateSampler(Sampler):
    """Any covariances: new points and sample means are built as vectors."""

    factors: tuple[Factor, ...]

    def _draw_frame(self, chunk: Chunk) -> Steps[Distances]:
        k = len(self.factors)
        squared, traces = np.empty((chunk.replicates, k, k)), np.empty((chunk.replicates, k))
        errors = []
        for j in range(k):
            error, traces[:, j] = yield from self._training(chunk, j)
            errors.append(error)
        for i, factor in enumerate(self.factors):
            (z,) = yield from _whole_summary(chunk, self.noises[i], NEW_POINT, 1, factor.width)
            new = self.means[i] + factor(z)
            for j, error in enumerate(errors):
                gap = new - self.means[j] - error
                squared[:, i, j] = np.einsum("rp,rp->r", gap, gap)
                yield 0.0
        return Distances(squared, traces)

    def _training(self, chunk: Chunk, j: int) -> Steps[tuple[Floats, Floats]]:
        """mⱼ − μⱼ and tr(Sⱼ)."""
        factor, noise, n = self.factors[j], self.noises[j], self.sizes[j]
        if isinstance(factor, EigenFactor):
            mean, variance = yield from _whole_summary(chunk, noise, j, n, factor.width)
            return factor(mean) / n**0.5, variance @ factor.eigenvalues
        rng = chunk.stream(Purpose.WHOLE_SAMPLES, j)
        total, squares = np.zeros((chunk.replicates, factor.p)), np.zeros(chunk.replicates)
        step = max(1, CELLS_AT_ONCE // factor.width)
        for replicate in range(chunk.replicates):
            for start in range(0, n, step):
                x = factor(whole_samples(noise, rng, (min(step, n - start), factor.width)))
                total[replicate] += x.sum(axis=0)
                squares[replicate] += np.square(x).sum(axis=1).sum(dtype=float)
                yield 0.0
        return total / n, (squares - (total**2).sum(axis=1) / n) / (n - 1)


def _whole_summary(
    chunk: Chunk, noise: Noise, population: int, n: int, width: int
) -> Steps[list[Floats]]:
    """`sample_summary` of all the tiles, as (replicates, width)."""
    drawn = []
    for tile in tiles(width):
        drawn.append((yield from sample_summary(chunk, noise, population, n, *tile)))
    precision = np.float64 if width <= 64 else np.float32
    return [
        np.ascontiguousarray(np.vstack(parts)[:width].T, precision)
        for parts in zip(*drawn, strict=True)
    ]


def eigen_reach(setting: Setting) -> int:
    """The p up to which correlated populations are drawn through their eigenvectors."""
    shared = shared_basis(setting.operators, setting.spherical)
    return ROTATION_REACH if all(setting.spherical) and not shared else EIGEN_REACH


def draws_another_population(setting: Setting) -> bool:
    """Whether the sampler keeps Σ but departs from x = μ + HΛ^½z."""
    populations = zip(setting.operators, setting.spherical, strict=True)
    return any(is_embedded(operator) and not spherical for operator, spherical in populations)


def make_sampler(setting: Setting) -> Sampler:
    noises, sizes, reach = setting.noises, setting.sizes, eigen_reach(setting)
    if groups := groups_of(setting):
        means, variances, floors, counts = groups
        return EigenbasisSampler(noises, sizes, means, floors, counts, variances)
    if model := stand_in(setting):
        floors, counts = model.floors, model.counts
        frame = Subspace(model.means, model.operators, floors[:, 0], bulk=0)
    else:
        frame = setting.whole_space()
        floors, counts = frame.floors[:, None], np.zeros(1)
    basis = frame.shared_basis(setting.spherical)
    if basis and not is_embedded(basis, reach):
        means, variances = frame.diagonalised(basis)
        return EigenbasisSampler(noises, sizes, means, floors, counts, variances)
    factors = tuple(factor_of(operator, reach) for operator in frame.operators)
    return CoordinateSampler(noises, sizes, frame.means, floors, counts, factors)
