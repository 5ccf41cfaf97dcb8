"""The populations at one p, in real coordinates: whole samples, and their true densities."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from hdviz.arrays import Floats
from hdviz.caching import cache_arrays, cached_property
from hdviz.model.noise import Noise
from hdviz.model.operators.base import Operator
from hdviz.model.operators.rescaled import Rescaled
from hdviz.model.operators.toeplitz import Toeplitz
from hdviz.model.setting import Setting
from hdviz.simulation.draws import NEW_POINT, Chunk, Purpose, precision_for, whole_samples
from hdviz.simulation.factors import EigenFactor, Factor, factor_of, is_embedded

# Variances that differ by less than this factor lose nothing that matters in single precision.
SINGLE_PRECISION_RANGE = 1e6
ROUNDING = 1e-12  # in the eigenvalues of a full matrix, as a share of the largest
LARGEST_KEPT_P = 1024


class _Stream(NamedTuple):
    """So many samples for each replicate of a chunk. All populations' new points share one."""

    chunk: Chunk
    noise: Noise
    population: int  # or NEW_POINT
    samples: int

    def draw(self, width: int) -> Floats:
        rng = self.chunk.stream(Purpose.WHOLE_SAMPLES, self.population)
        return whole_samples(self.noise, rng, (self.chunk.replicates, self.samples, width))


class Sampled(NamedTuple):
    """A chunk's training sets from one population, as x − μ."""

    mean: Floats  # (replicates, p)
    scatter: Floats  # each feature's sum of squares about that mean
    samples: Callable[[], Floats]  # (replicates, n, p)


@cache_arrays(megabytes=64)
def _standard(stream: _Stream, width: int) -> tuple[Floats]:
    return (stream.draw(width),)


# Applying H is most of a trial's work, and no change of a mean or a variance affects it.
@cache_arrays(megabytes=96)
def _new_points(stream: _Stream, operator: Toeplitz) -> tuple[Floats]:
    return (factor_of(operator)(_standard(stream, operator.p)[0]),)


@cache_arrays(megabytes=24)
def _training_sets(stream: _Stream, operator: Toeplitz) -> tuple[Floats]:
    return (factor_of(operator)(stream.draw(operator.p)),)


@cache_arrays(megabytes=48)
def _training_summary(stream: _Stream, operator: Toeplitz) -> tuple[Floats, Floats]:
    return _summary(*_training_sets(stream, operator))


def _summary(samples: Floats) -> tuple[Floats, Floats]:
    mean = samples.mean(axis=1)
    residuals = samples - mean[:, None]
    return mean, np.einsum("rnp,rnp->rp", residuals, residuals)


def origin_among(means: Floats) -> Floats:
    """One of the two closest means, so that a distant population does not round their gap away."""
    pairs = itertools.combinations(means, 2)
    return min(pairs, key=lambda pair: np.abs(pair[0] - pair[1]).max())[0]


def _in_own_units(operator: Operator, noise: Noise) -> tuple[Operator, Floats]:
    """Σ = B·R·B as R and the diagonal of B.

    Spherical noise has the same law under any root of Σ, and R's eigenvectors cost far less.
    """
    if isinstance(operator, Rescaled) and noise.spherical and not is_embedded(operator):
        units = np.sqrt(replace(operator, scale=1.0).diagonal())
        return replace(operator.correlations, scale=operator.scale), units
    return operator, np.ones(operator.p)


@dataclass(frozen=True, eq=False)
class Populations:
    """Population j is `means[j] + units[j] * factors[j](z)`."""

    setting: Setting
    means: Floats
    factors: tuple[Factor, ...]
    units: tuple[Floats, ...]

    @classmethod
    def at(cls, setting: Setting) -> Self:
        frame = setting.whole_space()
        operators, units = zip(*map(_in_own_units, frame.operators, setting.noises), strict=True)
        return cls(setting, frame.means, tuple(map(factor_of, operators)), units)

    @cached_property
    def origin(self) -> Floats:
        return origin_among(self.means)

    def draw(self, chunk: Chunk) -> list[Floats]:
        """For each population, training sets (replicates, n, p)."""
        return [
            self.means[j] + self.deviations(chunk, j, n) for j, n in enumerate(self.setting.sizes)
        ]

    def deviations(self, chunk: Chunk, j: int, count: int, new: bool = False) -> Floats:
        """x − μⱼ for training samples or `new` points, (replicates, count, p)."""
        stream = _Stream(chunk, self.setting.noises[j], NEW_POINT if new else j, count)
        if kept := self._kept_as[j]:
            operator, units = kept
            return (_new_points if new else _training_sets)(stream, operator)[0] * units
        factor = self.factors[j]
        return factor(self._z(stream, factor.width)) * self.units[j].astype(self._precision)

    def training(self, chunk: Chunk, j: int) -> Sampled:
        n = self.setting.sizes[j]
        if kept := self._kept_as[j]:
            operator, units = kept
            mean, scatter = _training_summary(
                _Stream(chunk, self.setting.noises[j], j, n), operator
            )
            return Sampled(mean * units, scatter * units**2, lambda: self.deviations(chunk, j, n))
        samples = self.deviations(chunk, j, n)
        return Sampled(*_summary(samples), lambda: samples)

    @cached_property
    def _kept_as(self) -> list[tuple[Toeplitz, Floats] | None]:
        """For each population, the correlation that names its cached draws, and their units."""
        small = self.setting.p <= LARGEST_KEPT_P and self._precision is np.float32
        operators = [f.operator if isinstance(f, EigenFactor) else None for f in self.factors]
        return [
            (operator.unit, units.astype(np.float32) * math.sqrt(operator.scale))
            if small and isinstance(operator, Toeplitz)
            else None
            for operator, units in zip(operators, self.units, strict=True)
        ]

    def _z(self, stream: _Stream, width: int) -> Floats:
        return _standard(stream, width)[0].astype(self._precision, copy=False)

    def bayes_scores(self, chunk: Chunk, i: int, deviations: Floats) -> Floats:
        """Minus the log density of each population, at population i's new points."""
        sets, count, p = deviations.shape
        z = self._z(_Stream(chunk, self.setting.noises[i], NEW_POINT, count), p)[:sets]
        own, scores = self._eigen[i], []
        # In double precision from here on, or populations that differ by little would tie.
        for j, factor in enumerate(self._eigen):
            spread, units = self._spreads[j], self.units[j]
            if factor.operator.basis == own.operator.basis and (units == self.units[i]).all():
                standardised = z * (np.sqrt(own.eigenvalues) / spread)
            else:
                standardised = factor.operator.project(deviations / units.astype(z.dtype)) / spread
            standardised += self._gaps[j][i]
            log_volume = np.log(spread * units).sum()
            scores.append(log_volume - self.setting.noises[j].log_density(standardised))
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
        parts = zip(self._eigen, self.means, self.units, self._spreads, strict=True)
        return [
            factor.operator.project((self.means - mean) / units) / spread
            for factor, mean, units, spread in parts
        ]

    @cached_property
    def _precision(self) -> type:
        if not self._eigen:
            return np.float32
        variances = np.concatenate([factor.eigenvalues for factor in self._eigen])
        largest = max(variances.max(), np.ptp(self.means, axis=0).max() ** 2)
        mild = largest < SINGLE_PRECISION_RANGE * variances.min()
        return precision_for(largest) if mild else np.float64
