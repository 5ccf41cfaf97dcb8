"""Normal and chi-square draws in single precision, for the samplers' inner loops.

NumPy's own methods work one number at a time. These classical transforms of uniform numbers run
as whole-array operations, which is about twice as quick. The normal tail reaches 6.7σ.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from hdviz.arrays import Floats

MOST_FACTORS = 5  # past this, a product of uniforms costs more than NumPy's rejection method
BLOCK = 2**16  # small enough for the processor's cache


def _uniforms(rng: Generator, rows: int, count: int) -> Floats:
    """In (0, 1], from 32 random bits each."""
    bits = rng.bit_generator.random_raw((rows * count + 1) // 2).view(np.uint32)
    values = bits[: rows * count].reshape(rows, count).astype(np.float32)
    values += 0.5
    values *= 2.0**-32
    return values


def _normals(rng: Generator, count: int) -> Floats:
    """Box and Muller's transform."""
    pairs = _uniforms(rng, 2, (count + 1) // 2)
    radius, angle = np.sqrt(-2 * np.log(pairs[0])), pairs[1] * np.float32(2 * math.pi)
    np.cos(angle, out=pairs[0])
    np.sin(angle, out=pairs[1])
    pairs *= radius
    return pairs.ravel()[:count]


def _chi_squares(rng: Generator, count: int, dof: int) -> Floats:
    """−2 log U has two degrees of freedom, and a squared normal has one."""
    if dof // 2 > MOST_FACTORS:
        return 2 * rng.standard_gamma(dof / 2, count, dtype=np.float32)
    total = -2 * np.log(_uniforms(rng, dof // 2, count).prod(axis=0))
    return total + _normals(rng, count) ** 2 if dof % 2 else total


def _in_blocks(shape: tuple[int, ...], draw: Callable[[int], Floats]) -> Floats:
    values = np.empty(shape, np.float32)
    flat = values.reshape(-1)
    for start in range(0, len(flat), BLOCK):
        flat[start : start + BLOCK] = draw(min(BLOCK, len(flat) - start))
    return values


def standard_normals(rng: Generator, shape: tuple[int, ...]) -> Floats:
    return _in_blocks(shape, lambda count: _normals(rng, count))


def sample_variances(rng: Generator, shape: tuple[int, ...], n: int) -> Floats:
    """Each is that of n standard normals."""
    return _in_blocks(shape, lambda count: _chi_squares(rng, count, n - 1) / np.float32(n - 1))
