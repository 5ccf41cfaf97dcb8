"""A stationary covariance: Σ[i, j] depends only on |i − j|."""

import itertools
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from hdviz.arrays import Floats
from hdviz.caching import cache_results, cached_property
from hdviz.model.operators.base import Scaled, solved_once
from hdviz.model.operators.blocks import Blocks
from hdviz.model.operators.mirror import fold, fold_matrix, unfold
from hdviz.model.operators.summation import summation_rule
from hdviz.model.runs import Runs


class Correlation(Hashable, Protocol):
    def __call__(self, lags: Floats) -> Floats: ...


@dataclass(frozen=True)
class Toeplitz(Scaled):
    """H holds the even eigenvectors, then the odd ones, each with a positive first entry."""

    precedence = 4
    p: int
    scale: float
    correlation: Correlation
    alternating: bool = False  # whether odd lags take a minus sign

    def row(self, length: int) -> Floats:
        """The correlations at lags 0 to length − 1."""
        row = np.array(self.correlation(np.arange(float(length))), dtype=float)
        row[1::2] *= -1 if self.alternating else 1
        return row

    @property
    def basis(self) -> Hashable:
        return self.correlation, self.alternating

    @property
    def dense_basis(self) -> bool:
        return True

    @cached_property
    def _halves(self) -> list[tuple[Floats, Floats]]:
        return [solved_once(_eigensystem, self.unit, odd) for odd in (False, True)]

    def eigenvalues(self) -> Floats:
        return self.scale * np.concatenate([values for values, _ in self._halves])

    def rotate(self, z: Floats) -> Floats:
        flat = z.reshape(-1, self.p)
        even, odd = (vectors.astype(z.dtype, copy=False) for _, vectors in self._halves)
        return unfold(flat[:, : len(even)] @ even.T, flat[:, len(even) :] @ odd.T).reshape(z.shape)

    def project(self, x: Floats) -> Floats:
        (_, even), (_, odd) = self._halves
        flat = x.reshape(-1, self.p)
        return np.hstack([fold(flat, False) @ even, fold(flat, True) @ odd]).reshape(x.shape)

    def decompose(self, x: Floats) -> tuple[Floats, Floats]:
        values, projections = [], []
        for odd in (False, True):
            folded = fold(x, odd)
            if folded.any():
                half, vectors = solved_once(_eigensystem, self.unit, odd)
                folded = folded @ vectors
            else:
                (half,) = solved_once(_eigenvalues, self.unit, odd)
            values.append(half)
            projections.append(folded)
        return self.scale * np.concatenate(values), np.concatenate(projections, axis=-1)

    def multiplier(self) -> Callable[[Floats], Floats]:
        """A circular convolution that is too long to wrap around."""
        size = min(m << (-(-2 * self.p // m) - 1).bit_length() for m in (1, 3, 5))
        row = self.scale * self.row(self.p)
        symbol = 2 * np.fft.rfft(row, size).real - row[0]
        return lambda x: np.fft.irfft(np.fft.rfft(x, size) * symbol, size)[: self.p]

    def dense(self) -> Floats:
        return self.scale * _correlation_matrix(self)

    def lag_sums(self, lags: Floats) -> Floats:
        """The sum of each diagonal above the main one, without any alternating sign."""
        return self.scale * (self.p - lags) * self.correlation(lags)

    def form(self, runs: Runs) -> Floats:
        spans = runs.spans()
        sums = [[_block_sum(self.unit, *sorted((a, b))) for a in spans] for b in spans]
        return self.scale * np.array(sums) / np.sqrt(np.outer(runs.lengths, runs.lengths))

    def unit_inner(self, other: Scaled) -> float:
        assert isinstance(other, Toeplitz | Blocks)
        alternating = self.alternating != (isinstance(other, Toeplitz) and other.alternating)
        lags, weights = summation_rule(1, self.p, alternating)
        return self.p + 2 * float(weights @ (self.correlation(lags) * other.lag_sums(lags)))


def _correlation_matrix(operator: Toeplitz) -> Floats:
    row = operator.row(operator.p)
    both_ways = np.concatenate([row[:0:-1], row])
    return np.lib.stride_tricks.sliding_window_view(both_ways, operator.p)[::-1]


def _eigensystem(operator: Toeplitz, odd: bool) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(fold_matrix(_correlation_matrix(operator), odd))
    vectors = vectors[:, ::-1]
    # Near q = 2 the matrix is numerically singular, and rounding leaves tiny negative values.
    return np.maximum(values[::-1], 0), vectors * np.where(vectors[:1] < 0, -1.0, 1.0)


def _eigenvalues(operator: Toeplitz, odd: bool) -> tuple[Floats]:
    values = np.linalg.eigvalsh(fold_matrix(_correlation_matrix(operator), odd))
    return (np.maximum(values[::-1], 0),)


def lag_rules(
    rows: tuple[int, int], columns: tuple[int, int], alternating: bool
) -> Iterator[tuple[Floats, Floats]]:
    """Summation rules over the positive lags from a run to itself or to a later one."""
    (a, b), (c, d) = rows, columns
    kinks = sorted({max(1, lag) for lag in (c - b, c - a, d - b, d - a)})
    return (summation_rule(*piece, alternating) for piece in itertools.pairwise(kinks))


@cache_results(8192)
def _block_sum(operator: Toeplitz, rows: tuple[int, int], columns: tuple[int, int]) -> float:
    """The sum of the correlations between a run and itself or a later one, taken lag by lag."""
    (a, b), (c, d), total = rows, columns, 0.0
    for lags, weights in lag_rules(rows, columns, operator.alternating):
        pairs = np.minimum(b, d - lags) - np.maximum(a, c - lags)
        total += float(weights @ (pairs * operator.correlation(lags)))
    return b - a + 2 * total if rows == columns else total
