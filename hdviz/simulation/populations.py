"""The populations at one p, in real coordinates: whole samples, and their true densities."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from hdviz.arrays import Floats
from hdviz.caching import cache_arrays
from hdviz.model.noise import Noise
from hdviz.model.operators.toeplitz import Toeplitz
from hdviz.model.setting import Setting
from hdviz.simulation.draws import Chunk, Purpose, whole_samples
from hdviz.simulation.factors import EigenFactor, Factor, factor_of

# Variances that differ by less than this factor lose nothing that matters in single precision.
SINGLE_PRECISION_RANGE = 1e6
ROUNDING = 1e-12  # in the eigenvalues of a full matrix, as a share of the largest
LARGEST_KEPT_P = 1024


class _Stream(NamedTuple):
    """So many training samples, or `new` points, for each replicate of a chunk."""

    chunk: Chunk
    noise: Noise
    population: int
    new: bool
    samples: int

    def draw(self, width: int) -> Floats:
        rng = self.chunk.stream(Purpose.WHOLE_SAMPLES, self.population, int(self.new))
        return whole_samples(self.noise, rng, (self.chunk.replicates, self.samples, width))


@cache_arrays(megabytes=64)
def _standard(stream: _Stream, width: int) -> tuple[Floats]:
    return (stream.draw(width),)


@cache_arrays(megabytes=96)
def _correlated(stream: _Stream, operator: Toeplitz) -> tuple[Floats]:
    """Applying H is most of a trial's work, and no change of a mean or a scale affects it."""
    z = _standard(stream, operator.p)[0] if stream.new else stream.draw(operator.p)
    return (factor_of(operator)(z),)


@dataclass(frozen=True, eq=False)
class Populations:
    setting: Setting
    means: Floats
    factors: tuple[Factor, ...]

    @classmethod
    def at(cls, setting: Setting) -> Self:
        frame = setting.whole_space()
        return cls(setting, frame.means, tuple(map(factor_of, frame.operators)))

    def draw(self, chunk: Chunk) -> list[Floats]:
        """For each population, training sets (replicates, n, p)."""
        return [
            self.means[j] + self.deviations(chunk, j, n) for j, n in enumerate(self.setting.sizes)
        ]

    def deviations(self, chunk: Chunk, j: int, count: int, new: bool = False) -> Floats:
        """x − μⱼ for training samples or `new` points, (replicates, count, p)."""
        stream = _Stream(chunk, self.setting.noises[j], j, new, count)
        operator = self.setting.operators[j]
        small = operator.p <= LARGEST_KEPT_P and self._precision is np.float32
        if small and type(operator) is Toeplitz:
            return _correlated(stream, operator.unit)[0] * math.sqrt(operator.scale)
        return self.factors[j](self._z(stream))

    def _z(self, stream: _Stream) -> Floats:
        (z,) = _standard(stream, self.factors[stream.population].width)
        return z.astype(self._precision, copy=False)

    def bayes_scores(self, chunk: Chunk, i: int, deviations: Floats) -> Floats:
        """Minus the log density of each population, at population i's new points."""
        sets, count, _ = deviations.shape
        z = self._z(_Stream(chunk, self.setting.noises[i], i, True, count))[:sets]
        scores = []
        for j, factor in enumerate(self._eigen):
            spread = self._spreads[j]
            if factor.operator.basis == self._eigen[i].operator.basis:
                standardised = z * (np.sqrt(self._eigen[i].eigenvalues) / spread).astype(z.dtype)
            else:
                standardised = factor.operator.project(deviations) / spread.astype(z.dtype)
            standardised += self._gaps[j][i]
            scores.append(np.log(spread).sum() - self.setting.noises[j].log_density(standardised))
        return np.stack(scores, axis=-1)

    @cached_property
    def _eigen(self) -> list[EigenFactor]:
        return [factor for factor in self.factors if isinstance(factor, EigenFactor)]

    @cached_property
    def _spreads(self) -> list[Floats]:
        """A flat direction gets the same tiny variance in all, so rounding tells none apart."""
        floor = max(
            (ROUNDING if f.operator.dense_basis else ROUNDING**3) * f.eigenvalues.max()
            for f in self._eigen
        )
        return [np.sqrt(np.maximum(f.eigenvalues, floor)) for f in self._eigen]

    @cached_property
    def _gaps(self) -> list[Floats]:
        """[j][i]: μᵢ − μⱼ in population j's own standard units."""
        return [
            (factor.operator.project(self.means - mean) / spread).astype(self._precision)
            for factor, mean, spread in zip(self._eigen, self.means, self._spreads, strict=True)
        ]

    @cached_property
    def _precision(self) -> type:
        if not self._eigen:
            return np.float32
        variances = np.concatenate([factor.eigenvalues for factor in self._eigen])
        largest = max(variances.max(), np.ptp(self.means, axis=0).max() ** 2)
        mild = 1e-20 < largest < min(1e20, SINGLE_PRECISION_RANGE * variances.min())
        return np.float32 if mild else np.float64
