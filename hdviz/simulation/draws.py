"""Standard random numbers, addressed so that they do not depend on who draws them, or when.

A stream is named by the seed, the chunk of replicates and its purpose. The same standard draws
serve every p and every setting of the means and covariances, so curves move smoothly.
"""

from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.random import SFC64, Generator

from hdviz.arrays import Floats
from hdviz.caching import cache_arrays
from hdviz.model.noise import Gaussian, Noise
from hdviz.model.variates import sample_variances
from hdviz.progress import Steps, finish

NEW_POINT = 99  # stands in for a population's number
CELLS_AT_ONCE = 2**19
CELLS_IN_A_STEP = 2**22
LONGEST_TILE = 2**14


class Purpose(IntEnum):
    COORDINATES = 0
    SPREAD = 1
    RADII = 2
    BULK = 3
    WHOLE_SAMPLES = 4


class Chunk(NamedTuple):
    seed: int
    number: int
    replicates: int

    def stream(self, purpose: Purpose, population: int, tile: int = 0) -> Generator:
        key = (self.number, self.replicates, purpose, population, tile)
        return Generator(SFC64(np.random.SeedSequence(self.seed, spawn_key=key)))


def precision_for(largest_square: float) -> type:
    """Single, unless sums of such squares could overflow it or vanish in it."""
    return np.float32 if 1e-20 < largest_square < 1e20 else np.float64


def tiles(dimensions: int) -> Iterator[tuple[int, int]]:
    """(start, rows): blocks of coordinates that are drawn and cached together."""
    start = 0
    while start < dimensions:
        # Later tiles are long, since the chunks that reach them hold few replicates.
        rows = {0: 16, 16: 112}.get(start, min(start, max(1024, start // 4), LONGEST_TILE))
        yield start, rows
        start += rows


def sample_summary(
    chunk: Chunk, noise: Noise, population: int, n: int, tile: int, rows: int
) -> Steps[tuple[Floats, ...]]:
    """For n standardised samples: √n · mean and, if n > 1, the variance of each coordinate.

    Each is (rows, replicates). They are all that the distance rules see of a training set.
    """
    arguments = chunk, noise, population, n, tile, rows
    if isinstance(noise, Gaussian) or n * rows * chunk.replicates <= CELLS_IN_A_STEP:
        yield 0.0
        return _cached_summary(*arguments)
    # Not cached: others would wait for a result that may be abandoned.
    return (yield from _summary(*arguments))


@cache_arrays(megabytes=192)
def _cached_summary(*arguments: Any) -> tuple[Floats, ...]:
    return finish(_summary(*arguments))


def _summary(
    chunk: Chunk, noise: Noise, population: int, n: int, tile: int, rows: int
) -> Steps[tuple[Floats, ...]]:
    rng, shape = chunk.stream(Purpose.COORDINATES, population, tile), (rows, chunk.replicates)
    if isinstance(noise, Gaussian) and n > 1:
        # The mean is normal and the variance chi-square, so the cost does not grow with n.
        spread = chunk.stream(Purpose.SPREAD, population, tile)
        (means,) = _cached_summary(chunk, noise, population, 1, tile, rows)
        return means, sample_variances(spread, shape, n)
    radii = chunk.stream(Purpose.RADII, population)  # no tile: all coordinates share a radius
    total: Any = 0
    squares: Any = 0
    step = max(1, CELLS_AT_ONCE // (rows * chunk.replicates))
    for start in range(0, n, step):
        z = noise.coordinates(rng, (min(step, n - start), *shape))
        if (radius := noise.radii(radii, (len(z), 1, chunk.replicates))) is not None:
            z *= radius
        if n == 1:
            return (z[0],)
        total += z.sum(axis=0)
        squares += np.einsum("src,src->rc", z, z)
        yield start / n
    means = total / np.float32(n**0.5)
    return means, np.maximum(squares - means**2, 0) / np.float32(n - 1)


def whole_samples(noise: Noise, rng: Generator, shape: tuple[int, ...]) -> Floats:
    """Standardised vectors along the last axis."""
    z = noise.coordinates(rng, shape)
    radii = noise.radii(rng, (*shape[:-1], 1))
    return z if radii is None else z * radii
