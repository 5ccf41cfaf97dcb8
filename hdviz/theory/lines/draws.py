"""Evenly spread values of the few random numbers that a limit law keeps. They depend on no p."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from hdviz.arrays import Floats, Integers
from hdviz.caching import cache_arrays
from hdviz.model.noise import Noise

POOL_DRAWS = 2**19  # enough for a quantile of a sample mean to be right to about 0.3 points
LARGEST_POOLED = 32  # a larger sample's law follows from this one's, after Cornish and Fisher


class Sample(NamedTuple):
    """A training set or a new point in standard units. Draws run along the first axis."""

    sums: Floats  # (draws, spikes): √n times the mean of z
    squares: Floats  # (draws, spikes): the mean of z²
    scale: Floats  # (draws,): the mean squared radius, which is 1 for independent noise
    scale_squared: Floats  # (draws,): the mean of its square


def ranks(count: int, columns: Integers) -> Integers:
    """Those coordinates of Sobol's points, each an order of the numbers below `count`."""
    return _sobol(count, 1 << int(columns.max(initial=15)).bit_length())[0][:, columns]


@cache_arrays(megabytes=48)
def _sobol(count: int, dimensions: int) -> tuple[Integers]:
    from scipy.stats import qmc

    points = (qmc.Sobol(dimensions, scramble=False).random(count) * count).astype(np.int32)
    return (points ^ np.random.default_rng(0).integers(count, size=dimensions, dtype=np.int32),)


@cache_arrays(megabytes=48)
def sample(
    noise: Noise, n: int, lengths: tuple[float, ...], count: int, first: int, step: int
) -> Sample:
    """It takes every `step`-th coordinate of the points, from `first`."""
    order = ranks(count, first + step * np.arange(len(lengths) + 1))
    sums, squares = np.empty((2, count, len(lengths)))
    for length in set(lengths):
        own = np.flatnonzero(np.equal(lengths, length))
        sums[:, own], squares[:, own] = _quantiles(noise, n * length, count)[:2, order[:, own + 1]]
    scale, scale_squared = _quantiles(noise, n, count)[2:, order[:, 0]]
    return Sample(sums * np.sqrt(scale)[:, None], squares * scale[:, None], scale, scale_squared)


def _quantiles(noise: Noise, n: float, count: int) -> Floats:
    """The fields of `Sample` for one coordinate: the first two in order, and the last two."""
    pooled = min(round(n), LARGEST_POOLED)
    pool, levels = _pool(noise, pooled)[0], (np.arange(count) + 0.5) / count
    fields, normal = pool[:, (levels * pool.shape[1]).astype(int)].astype(float), ndtri(levels)
    shrink = np.sqrt(pooled / max(n, pooled))
    fields[0] = normal if noise.spherical else normal + shrink * (fields[0] - normal)
    limits = np.array([[1], [1], [1 + noise.dependence()]])
    fields[1:] = limits + shrink * (fields[1:] - limits)
    return fields


@cache_arrays(megabytes=48)
def _pool(noise: Noise, n: int) -> tuple[Floats]:
    rng, shape = np.random.default_rng(n), (n, POOL_DRAWS // max(n, 4))
    z, radii = noise.coordinates(rng, shape), noise.radii(rng, shape)
    scales = np.ones((1, shape[1])) if radii is None else radii**2
    fields = np.array(
        [z.sum(axis=0) / n**0.5, *(each.mean(axis=0) for each in (z**2, scales, scales**2))]
    )
    fields[:2], fields[2:] = fields[:2, fields[0].argsort()], fields[2:, fields[2].argsort()]
    return (fields.astype(np.float32),)
