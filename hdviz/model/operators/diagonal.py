"""A diagonal covariance whose entries change smoothly with their position."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators.base import AXES, Operator
from hdviz.model.operators.summation import summation_rule
from hdviz.model.runs import Runs


@dataclass(frozen=True)
class Diagonal(Operator):
    precedence = 3
    p: int
    variance: Callable[[Floats], Floats]  # of positions counted from 1

    @property
    def basis(self) -> Hashable:
        return AXES

    def eigenvalues(self) -> Floats:
        return self.diagonal()

    def variances(self, positions: Floats) -> Floats:
        return self.variance(positions)

    def rotate(self, z: Floats) -> Floats:
        return z

    def project(self, x: Floats) -> Floats:
        return x

    def _sum(self, start: int, stop: int) -> float:
        positions, weights = summation_rule(start + 1, stop + 1)
        return float(weights @ self.variance(positions))

    def trace(self) -> float:
        return self._sum(0, self.p)

    def form(self, runs: Runs) -> Floats:
        return np.diag([self._sum(*span) for span in runs.spans()] / runs.lengths)

    def inner(self, other: Operator) -> float:
        if isinstance(other, Diagonal):
            positions, weights = summation_rule(1, self.p + 1)
            return float(weights @ (self.variance(positions) * other.variance(positions)))
        # The later operators all have a constant diagonal.
        return self.trace() * other.trace() / self.p
