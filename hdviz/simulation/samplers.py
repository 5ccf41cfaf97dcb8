"""Samplers of what the distance rules see: distances to the sample means, and tr(S).

Each replicate draws a training set and one new point from every population.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.noise import Gaussian, Noise
from hdviz.model.setting import Setting, shared_basis
from hdviz.simulation.draws import (
    CELLS_AT_ONCE,
    NEW_POINT,
    Chunk,
    Purpose,
    sample_summary,
    tiles,
    whole_samples,
)
from hdviz.simulation.factors import EIGEN_REACH, EigenFactor, Factor, factor_of, is_embedded

# With different eigenvectors, applying H costs p² a vector, and embedding wins sooner.
ROTATION_REACH = 1024


class Distances(NamedTuple):
    squared: Floats  # [replicate, i, j]: ‖x − mⱼ‖² for the new point x from population i
    traces: Floats  # [replicate, j]: tr(Sⱼ)


@dataclass(frozen=True, eq=False)
class Sampler:
    noise: Noise
    sizes: tuple[int, ...]
    means: Floats
    floors: Floats
    bulk: int

    def draw(self, chunk: Chunk) -> Distances:
        squared, traces = self._draw_frame(chunk)
        if self.bulk:
            more = self._draw_bulk(chunk)
            squared, traces = squared + more.squared, traces + more.traces
        return Distances(squared, traces)

    def _draw_frame(self, chunk: Chunk) -> Distances:
        raise NotImplementedError

    def _draw_bulk(self, chunk: Chunk) -> Distances:
        """Gaussian dimensions with one eigenvalue: a column of Bartlett's decomposition."""
        count, n = chunk.replicates, np.array(self.sizes, dtype=float)
        rng = chunk.stream(Purpose.BULK, NEW_POINT)
        along = rng.standard_normal((count, 1, len(n)))
        radius = np.sqrt(rng.chisquare(self.bulk, (count, 1, 1)))
        across = 2 * rng.standard_gamma((self.bulk - 1) / 2, (count, 1, len(n)))
        spread = rng.chisquare(self.bulk * (n - 1), (count, len(n))) / (n - 1)
        gap = np.sqrt(self.floors)[:, None] * radius - np.sqrt(self.floors / n) * along
        return Distances(gap**2 + self.floors / n * across, self.floors * spread)


class TileWeights(NamedTuple):
    """‖δ + r·z₀ − s·zⱼ‖² over a tile, expanded into weighted sums of the draws and their products.

    r² is the variance of a new point from population i, and s² that of population j's mean.
    """

    start: int
    rows: int
    variances: Floats  # [i, coordinate]: of z₀², and of j's sample variance
    new: Floats  # [(i, j), coordinate]: of z₀
    mean: Floats  # [j, i, coordinate]: of zⱼ
    product: Floats  # [j, i, coordinate]: of z₀zⱼ

    @classmethod
    def of(cls, start: int, rows: int, means: Floats, variances: Floats, n: Floats) -> Self:
        means, variances = (array[:, start : start + rows] for array in (means, variances))
        r, delta = np.sqrt(variances), means[:, None] - means[None, :]
        s = (r / np.sqrt(n)[:, None])[:, None]
        weights = variances, np.vstack(list(2 * delta * r[:, None])), 2 * delta * s, -2 * r * s
        # The first tile holds any spikes, beside which single precision would lose the rest.
        return cls(start, rows, *(w.astype("f4" if start else "f8") for w in weights))


@dataclass(frozen=True, eq=False)
class EigenbasisSampler(Sampler):
    """In a shared eigenbasis the coordinates are uncorrelated, and no p × p product is needed."""

    tiles: tuple[TileWeights, ...]

    def _draw_frame(self, chunk: Chunk) -> Distances:
        k = len(self.sizes)
        squared, traces = np.zeros((k, k, chunk.replicates)), np.zeros((k, chunk.replicates))
        for tile in self.tiles:
            (new,) = self._summary(chunk, NEW_POINT, 1, tile)
            squared += (tile.variances @ (new * new))[:, None]
            squared += (tile.new @ new).reshape(squared.shape)
            for j, n in enumerate(self.sizes):
                mean, variance = self._summary(chunk, j, n, tile)
                own = tile.variances[j] @ (mean * mean) / np.float64(n)
                squared[:, j] += own + tile.product[j] @ (new * mean) + tile.mean[j] @ mean
                traces[j] += tile.variances[j] @ variance
        return Distances(squared.transpose(2, 0, 1) + self._separations, traces.T)

    @cached_property
    def _separations(self) -> Floats:
        return np.array([((self.means - mean) ** 2).sum(axis=1) for mean in self.means])

    def _summary(self, chunk: Chunk, population: int, n: int, tile: TileWeights) -> list[Floats]:
        drawn = sample_summary(chunk, self.noise, population, n, tile.start, tile.rows)
        return [array[: tile.new.shape[1]].astype(tile.new.dtype, copy=False) for array in drawn]


@dataclass(frozen=True, eq=False)
class CoordinateSampler(Sampler):
    """Any covariances: new points and sample means are built as vectors."""

    factors: tuple[Factor, ...]

    def _draw_frame(self, chunk: Chunk) -> Distances:
        k = len(self.factors)
        errors, traces = zip(*(self._training(chunk, j) for j in range(k)), strict=True)
        squared = np.empty((chunk.replicates, k, k))
        for i, factor in enumerate(self.factors):
            new = self.means[i] + factor(self._summary(chunk, NEW_POINT, 1, factor.width)[0])
            for j, error in enumerate(errors):
                gap = new - self.means[j] - error
                squared[:, i, j] = np.einsum("rp,rp->r", gap, gap)
        return Distances(squared, np.transpose(traces))

    def _summary(self, chunk: Chunk, population: int, n: int, width: int) -> list[Floats]:
        drawn = [sample_summary(chunk, self.noise, population, n, *t) for t in tiles(width)]
        precision = np.float64 if width <= 64 else np.float32
        return [
            np.ascontiguousarray(np.vstack(parts)[:width].T, precision)
            for parts in zip(*drawn, strict=True)
        ]

    def _training(self, chunk: Chunk, j: int) -> tuple[Floats, Floats]:
        """mⱼ − μⱼ and tr(Sⱼ)."""
        factor, n = self.factors[j], self.sizes[j]
        if isinstance(factor, EigenFactor):
            mean, variance = self._summary(chunk, j, n, factor.width)
            return factor(mean) / n**0.5, variance @ factor.eigenvalues
        rng = chunk.stream(Purpose.WHOLE_SAMPLES, j)
        total, squares = np.zeros((chunk.replicates, factor.p)), np.zeros(chunk.replicates)
        step = max(1, CELLS_AT_ONCE // factor.width)
        for replicate in range(chunk.replicates):
            for start in range(0, n, step):
                x = factor(whole_samples(self.noise, rng, (min(step, n - start), factor.width)))
                total[replicate] += x.sum(axis=0)
                squares[replicate] += np.square(x).sum(axis=1).sum(dtype=float)
        return total / n, (squares - (total**2).sum(axis=1) / n) / (n - 1)


def eigen_reach(setting: Setting) -> int:
    """The p up to which Toeplitz populations are drawn through their eigenvectors."""
    shared = shared_basis(setting.operators, setting.noise.spherical)
    return ROTATION_REACH if setting.noise.spherical and not shared else EIGEN_REACH


def is_compressed(setting: Setting) -> bool:
    return setting.compressible and isinstance(setting.noise, Gaussian)


def draws_another_population(setting: Setting) -> bool:
    """Whether the sampler keeps Σ but departs from x = μ + HΛ^½z."""
    return not setting.noise.spherical and any(map(is_embedded, setting.operators))


def make_sampler(setting: Setting) -> Sampler:
    frame = setting.smallest_subspace() if is_compressed(setting) else setting.whole_space()
    noise, sizes, reach = setting.noise, setting.sizes, eigen_reach(setting)
    basis = frame.shared_basis(noise.spherical)
    if basis and not is_embedded(basis, reach):
        means, variances = frame.diagonalised(basis)
        n = np.array(sizes, dtype=float)
        weights = tuple(
            TileWeights.of(*tile, means, variances, n) for tile in tiles(means.shape[1])
        )
        return EigenbasisSampler(noise, sizes, means, frame.floors, frame.bulk, weights)
    factors = tuple(factor_of(operator, reach) for operator in frame.operators)
    return CoordinateSampler(noise, sizes, frame.means, frame.floors, frame.bulk, factors)
