"""The spectrum of a Toeplitz matrix of any size, without its eigenproblem.

Once the correlation has died out, further coordinates only add eigenvalues of a known sort (the
strong Szegő theorem). So all the work is done on a stretch that is just long enough.
"""

from dataclasses import replace

import numpy as np

from hdviz.arrays import Floats
from hdviz.caching import cache_results
from hdviz.model.operators.base import Operator
from hdviz.model.operators.quadrature import Measure, krylov, ritz
from hdviz.model.operators.summation import summation_rule
from hdviz.model.operators.toeplitz import Correlation, Toeplitz

NODES = 8  # enough for an error to be right to about 1e-8
LONGEST_STRETCH = 2**17  # Lanczos's method then takes about a fifth of a second
LENGTHS = LONGEST_STRETCH >> np.arange(11)[::-1]
FADED = 1e-6  # the share of a sum that may be lost, which is below the exact error's tolerance
FURTHEST_LAG = 10**13  # past the largest p


@cache_results(1024)
def _tails(correlation: Correlation) -> Floats:
    """For each of `LENGTHS`: the least size of a matrix, or run, for which it can stand in."""
    lags, weights = summation_rule(1, FURTHEST_LAG)
    sizes = np.abs(correlation(lags))
    total, squares = 1 + 2 * weights @ sizes, 1 + 2 * weights @ sizes**2
    lost_squares = (lags > LENGTHS[:, None]) @ (2 * weights * sizes**2) / squares
    lost_pairs = (lags > LENGTHS[:, None] / 2) @ (weights * lags * sizes) / total
    # Powers of the matrix reach further than it does, so a length must span many neighbourhoods.
    settled = (10 * total < LENGTHS) & (lost_squares < FADED)
    return np.where(settled, np.maximum(LENGTHS, lost_pairs / FADED), np.inf)


def dies_out(correlation: Correlation) -> bool:
    """Whether the longest stretch can stand in for every larger matrix."""
    return bool(_tails(correlation)[-1] <= LONGEST_STRETCH)


def shortened(correlation: Correlation, length: float) -> int:
    """The length that stands in for this one."""
    enough = LENGTHS[_tails(correlation) <= length]
    return int(enough[0] if len(enough) else length)


def eigenvalue_measure(operator: Toeplitz) -> Measure:
    """Values and signed counts that give tr(Rᵐ) for each m below 2 · NODES, where Σ = scale · R."""
    length = shortened(operator.correlation, operator.p)
    values, slopes, offsets = _edge(replace(operator.unit, p=length))
    return Measure(values, operator.p * slopes + offsets)


@cache_results(1024)
def _edge(operator: Toeplitz) -> tuple[Floats, Floats, Floats]:
    """By the formula of Gohberg and Semencul, tr (R − z)⁻¹ = Σⱼ (p − 2j)·xⱼ²/x₀.

    Here x is the first column of (R − z)⁻¹, which one run of Lanczos's method gives for every z.
    The poles are the eigenvalues of its small matrix, and those of the same less its first row.
    """
    rows, lower = krylov(operator.multiplier(), np.eye(1, operator.p), 2 * NODES)
    positions = rows * np.arange(operator.p) @ rows.T
    parts = []
    for first, sign in enumerate((1.0, -1.0)):
        values, vectors = np.linalg.eigh(lower[first:, first:])
        centres = (vectors * (positions[first:, first:] @ vectors)).sum(axis=0)
        parts.append((values, np.full(len(values), sign), -2 * sign * centres))
    values, slopes, offsets = map(np.concatenate, zip(*parts, strict=True))
    return values, slopes, offsets


def along_vectors(
    operator: Toeplitz, lengths: Floats, levels: Floats, depth: int
) -> tuple[Floats, Floats]:
    """As `ritz`, for R and vectors that keep one of their `levels` for each of the `lengths`.

    Each long run is cut short. What is cut from its middle is level, so it acts as an eigenvector
    whose eigenvalue is the sum of a whole row.
    """
    kept = np.array([shortened(operator.correlation, length) for length in lengths])
    short = replace(operator.unit, p=int(kept.sum()))
    values, coordinates = along_steps(short, kept, levels, depth)
    cut = lengths > kept
    if not cut.any():
        return values, coordinates
    lags, weights = summation_rule(1, FURTHEST_LAG, operator.alternating)
    row_sum = max(0.0, 1 + 2 * float(weights @ operator.correlation(lags)))
    middles = (levels * np.sqrt(lengths - kept))[:, cut]
    return np.append(values, [row_sum] * cut.sum()), np.hstack([coordinates, middles])


def along_steps(
    operator: Operator, lengths: Floats, levels: Floats, depth: int
) -> tuple[Floats, Floats]:
    """The same for any hashable operator, with nothing cut. A vector's size costs nothing."""
    sizes = np.maximum(np.abs(levels).max(axis=1, keepdims=True), 1e-300)
    shapes = tuple(map(tuple, np.round(levels / sizes, 14).tolist()))
    values, coordinates = _along(operator, tuple(map(int, lengths)), shapes, depth)
    return values, sizes * coordinates


@cache_results(1024)
def _along(
    operator: Operator, lengths: tuple[int, ...], levels: tuple[tuple[float, ...], ...], depth: int
) -> tuple[Floats, Floats]:
    return ritz(operator.multiplier(), np.repeat(levels, lengths, axis=1), depth)
