"""A multiple of the identity with a few other eigenvalues: the same cost at any p."""

from collections.abc import Hashable, Sequence

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators.base import AXES, Eigensystem, Operator
from hdviz.model.runs import Direction, Runs


class LowRank(Operator):
    """Every eigenvalue is `floor` but those of the spikes, whose directions lie in the runs.

    H is the product of the reflections that send the first axes to those directions, so it leaves
    the other axes nearly in place. `core` is Σ on the runs.
    """

    precedence = 0

    def __init__(
        self, runs: Runs, floor: float, values: Sequence[float], directions: Sequence[Direction]
    ) -> None:
        self.p, self.runs, self.floor = runs.p, runs, floor
        count = len(runs.lengths)
        vectors = None
        if any(len(d) > 1 or d[0].name != "axis" for d in directions):
            fitting = [
                (value, vector)
                for value, direction in zip(values, directions, strict=True)
                if (vector := runs.unit_vector(direction)) is not None
            ]
            values = [value for value, _ in fitting]
            if fitting:
                columns = np.transpose([vector for _, vector in fitting])
                vectors = np.linalg.qr(columns, mode="complete").Q
        self.core = Eigensystem(np.array([*values, *[floor] * count][:count], float), vectors)

    @property
    def basis(self) -> Hashable:
        return AXES if self.core.vectors is None else (self.runs.edges, self.core.basis)

    @property
    def scalar(self) -> bool:
        return all(value == self.floor for value in self.core.values.tolist())

    @property
    def excess(self) -> Floats:
        """Σ − floor · I, on the runs."""
        return Eigensystem(self.core.values - self.floor, self.core.vectors).dense()

    def eigenvalues(self) -> Floats:
        return np.repeat(self.core.values, np.diff(self.runs.edges))

    def rotate(self, z: Floats) -> Floats:
        if self.core.vectors is None:
            return z
        inside = self.runs.compress(z)
        return z + self.runs.expand(self.core.rotate(inside) - inside)

    def project(self, x: Floats) -> Floats:
        if self.core.vectors is None:
            return x
        inside = self.runs.compress(x)
        return x + self.runs.expand(self.core.project(inside) - inside)

    def trace(self) -> float:
        return float(self.core.values @ self.runs.lengths)

    def variances(self, positions: Floats) -> Floats:
        lengths = self.runs.lengths
        on_runs = (self.core.diagonal() + self.floor * (lengths - 1)) / lengths
        return on_runs[np.searchsorted(self.runs.edges, positions - 0.5) - 1]

    def form(self, runs: Runs) -> Floats:
        return self.core.dense()

    def between(self, runs: Runs, vectors: Floats) -> Floats:
        """By eigenvectors, so that a huge spike's rounding leaves no variance negative."""
        projections = self.core.project(vectors)
        return projections * self.core.values @ projections.T

    def inner(self, other: Operator) -> float:
        form = other.form(self.runs)
        if isinstance(other, LowRank):
            outside = other.floor * (self.p - len(form))
        else:
            outside = max(0.0, other.trace() - float(np.trace(form)))
        return self.floor * outside + max(0.0, float(np.vdot(self.core.dense(), form)))
