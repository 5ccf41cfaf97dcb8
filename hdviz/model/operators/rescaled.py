"""B·R·B: a correlation matrix R between features whose variances rise steadily."""

import functools
import itertools
import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from hdviz.arrays import Floats
from hdviz.caching import cache_results
from hdviz.model.operators.base import Decomposed, Operator, Scaled
from hdviz.model.operators.blocks import Blocks
from hdviz.model.operators.diagonal import Diagonal
from hdviz.model.operators.summation import slow_summation_rule, summation_rule
from hdviz.model.operators.toeplitz import Toeplitz, lag_rules
from hdviz.model.runs import Runs

# Up to here the variances may change too fast for `slow_summation_rule`.
SUMMED_DIRECTLY = 256
NEGLIGIBLE = 1e-20  # a term of a sum, as a share of the largest

Span = tuple[int, int]


@dataclass(frozen=True)
class Ramp:
    """Variances that run from 1 − spread to 1 + spread, at positions counted from 1."""

    p: int
    spread: float
    scale: float = 1.0

    def __call__(self, positions: Floats) -> Floats:
        slope = 2 * self.scale * self.spread / (self.p + 1)
        return self.scale * (1 - self.spread) + slope * positions


@dataclass(frozen=True)
class Rescaled(Decomposed):
    precedence = 2
    p: int
    scale: float
    spread: float
    correlations: Toeplitz | Blocks  # R, of scale 1

    @property
    def basis(self) -> Hashable:
        return self.spread, self.correlations

    @property
    def dense_basis(self) -> bool:
        return True

    def variances(self, positions: Floats) -> Floats:
        return Ramp(self.p, self.spread, self.scale)(positions)

    def multiplier(self) -> Callable[[Floats], Floats]:
        deviations, correlate = np.sqrt(self.diagonal()), self.correlations.multiplier()
        return lambda x: deviations * correlate(deviations * x)

    def dense(self) -> Floats:
        deviations = np.sqrt(self.diagonal())
        return self.correlations.dense() * deviations * deviations[:, None]

    def form(self, runs: Runs) -> Floats:
        if self.p <= SUMMED_DIRECTLY:
            return super().form(runs)
        spans, factors = runs.spans(), ((self.correlations, self.spread),)
        sums = [[_entry_sum(factors, *sorted((a, b))) for a in spans] for b in spans]
        return self.scale * np.array(sums) / np.sqrt(np.outer(runs.lengths, runs.lengths))

    def inner(self, other: Operator) -> float:
        if isinstance(other, Diagonal):
            return other.inner(Diagonal(self.p, Ramp(self.p, self.spread, self.scale)))
        return super().inner(other)

    def unit_inner(self, other: Scaled) -> float:
        if self.p <= SUMMED_DIRECTLY:
            return Operator.inner(self, other)
        assert isinstance(other, Rescaled | Toeplitz | Blocks)
        second = (other.correlations, other.spread) if isinstance(other, Rescaled) else (other, 0.0)
        return _entry_sum(((self.correlations, self.spread), second), (0, self.p), (0, self.p))


class _Product:
    """The entrywise product of some B·R·B. Entry (i, j) is weight(i) · weight(j) · c(|i − j|)."""

    def __init__(self, factors: tuple[tuple[Toeplitz | Blocks, float], ...]) -> None:
        self.ramps = [Ramp(operator.p, spread) for operator, spread in factors]
        self.fading = [operator for operator, _ in factors if isinstance(operator, Toeplitz)]
        self.blocks = [operator for operator, _ in factors if isinstance(operator, Blocks)]
        self.alternating = sum(operator.alternating for operator in self.fading) % 2 == 1

    def weight(self, index: Floats) -> Floats:
        return np.sqrt(functools.reduce(np.multiply, (ramp(index + 1) for ramp in self.ramps)))

    def size(self, lags: Floats) -> Floats:
        """c within a block, without its alternating sign."""
        parts = [operator.correlation(lags) for operator in self.fading]
        parts += [np.where(lags, operator.rho, 1.0) for operator in self.blocks]
        return np.prod(parts, axis=0)

    def sum_by_lags(self, rows: Span, columns: Span) -> float:
        (a, b), (c, d), total = rows, columns, 0.0
        for lags, weights in lag_rules(rows, columns, self.alternating):
            terms = weights * self.size(lags)
            felt = np.abs(terms) > NEGLIGIBLE * np.abs(terms).max(initial=0)
            lags = lags[felt]
            index, shares = slow_summation_rule(np.maximum(a, c - lags), np.minimum(b, d - lags))
            pairs = self.weight(index) * self.weight(index + lags[:, None])
            total += float(terms[felt] @ np.einsum("li,li->l", shares, pairs))
        if rows != columns:
            return total
        index, shares = summation_rule(a, b)
        return 2 * total + float(shares @ self.weight(index) ** 2)

    def sum_by_blocks(self, rows: Span, columns: Span) -> float:
        (a, b), (c, d), sizes = rows, columns, [operator.size for operator in self.blocks]
        if rows != columns:  # only one block can reach from the first run into the second
            start = max(c - c % size for size in sizes)
            stop = min(c - c % size + size for size in sizes)
            return float(self._cell((max(a, start), b), (c, min(d, stop)), np.zeros(1))[0])
        period = math.lcm(*sizes)
        first = min(b, a + -a % period)
        last = max(first, b - b % period)
        numbers, weights = summation_rule(0, (last - first) // period)
        once = np.zeros(1), np.ones(1)
        total = 0.0
        for start, stop, offsets, counts in [
            (a, first, *once),
            (first, first + period, numbers * period, weights),
            (last, b, *once),
        ]:
            cuts = {cut for size in sizes for cut in range(start + -start % size, stop, size)}
            for cell in itertools.pairwise(sorted({start, stop, *cuts})):
                total += float(counts @ self._cell(cell, cell, offsets))
        return total

    def _cell(self, rows: Span, columns: Span, offsets: Floats) -> Floats:
        """The sum over a rectangle inside one block, when it is moved along by each offset."""
        i, j = np.arange(*rows), np.arange(*columns)
        lags = np.abs(i[:, None] - j)
        entries = self.size(lags.astype(float)) * (-1) ** (lags * self.alternating)
        left, right = (self.weight(offsets[:, None] + index) for index in (i, j))
        return (left @ entries * right).sum(axis=1)


@cache_results(8192)
def _entry_sum(
    factors: tuple[tuple[Toeplitz | Blocks, float], ...], rows: Span, columns: Span
) -> float:
    """The sum of a product's entries between a run and itself or a later one."""
    product = _Product(factors)
    return (product.sum_by_blocks if product.blocks else product.sum_by_lags)(rows, columns)
