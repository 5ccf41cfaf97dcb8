"""A few eigenvalues that stand in for very many: Gauss's rule, by Lanczos's method."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats


class Measure(NamedTuple):
    """Values, each with a count that need not be whole."""

    values: Floats
    counts: Floats

    def condensed(self, nodes: int) -> "Measure":
        """At most `nodes` values whose first 2 · nodes − 1 powers have the same sums.

        Some counts may be negative, as long as those sums are ones that positive counts can have.
        """
        total, unit = self.counts.sum(), np.abs(self.values).max()
        if not (total > 0 and unit):
            return Measure(np.zeros(1), np.full(1, total))
        values, shares = self.values / unit, self.counts / total
        polynomials, jacobi = np.ones((nodes, len(values))), np.zeros((nodes, nodes))
        for degree in range(1, nodes + 1):
            known = polynomials[:degree]
            following = values * known[-1]
            jacobi[degree - 1, :degree] = parts = known @ (shares * following)
            following -= parts @ known
            following -= known @ (shares * following) @ known
            square = shares @ following**2
            if degree == nodes or square <= 1e-18 * (parts @ parts):
                break
            polynomials[degree] = following / square**0.5
        for size in range(degree, 0, -1):
            roots, vectors = np.linalg.eigh(jacobi[:size, :size])
            # A root outside the values shows that the higher sums were not those of real counts.
            if values.min() - 1e-9 <= roots[0] and roots[-1] <= values.max() + 1e-9:
                break
        return Measure(roots * unit, total * vectors[0] ** 2)


def krylov(
    multiply: Callable[[Floats], Floats], vectors: Floats, depth: int
) -> tuple[Floats, Floats]:
    """Orthonormal rows that span v, Av, …, A^(depth − 1)·v for each row v, and A on their span."""
    most = min(len(vectors) * depth, vectors.shape[1])
    rows, matrix, count = np.empty((most, vectors.shape[1])), np.zeros((most, most)), 0

    def extend(vector: Floats) -> Floats:
        nonlocal count
        known, before = rows[:count], vector @ vector
        parts = known @ vector
        if count < most:
            vector = vector - parts @ known
            vector -= known @ vector @ known
            if (square := vector @ vector) > 1e-24 * before:
                rows[count] = vector / square**0.5
                count += 1
        return parts

    for vector in vectors:
        extend(vector)
    for index in range(most):
        if index < count:
            matrix[index, : index + 1] = extend(multiply(rows[index]))[: index + 1]
    return rows[:count], matrix[:count, :count]


def ritz(
    multiply: Callable[[Floats], Floats], vectors: Floats, depth: int
) -> tuple[Floats, Floats]:
    """A diagonal matrix and short vectors, which keep every u′Aᵐv for m below 2 · depth."""
    rows, lower = krylov(multiply, vectors, depth)
    values, turn = np.linalg.eigh(lower)
    return np.maximum(values, 0), vectors @ rows.T @ turn
