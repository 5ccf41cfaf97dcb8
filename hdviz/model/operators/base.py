"""What every covariance operator offers, and the one that stores its eigenvectors outright."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.runs import Runs

AXES = "axes"


class Operator:
    """Σ = HΛH′. Vectors run along the last axis."""

    p: int
    # tr(AB) is computed by the operand of lower precedence, which knows all the later ones.
    precedence: ClassVar[int]

    @property
    def basis(self) -> Hashable:
        """Equal for two operators that have the same H."""
        raise NotImplementedError

    @property
    def scalar(self) -> bool:
        """Whether Σ is a multiple of the identity."""
        return False

    @property
    def dense_basis(self) -> bool:
        """Whether H is a full matrix, which costs p² to apply and p³ to find."""
        return False

    def eigenvalues(self) -> Floats:
        """In the order of the columns of H."""
        raise NotImplementedError

    def rotate(self, z: Floats) -> Floats:
        """Hz."""
        raise NotImplementedError

    def project(self, x: Floats) -> Floats:
        """H′x."""
        raise NotImplementedError

    def decompose(self, x: Floats) -> tuple[Floats, Floats]:
        """The eigenvalues and H′x, which together can cost less than H."""
        return self.eigenvalues(), self.project(x)

    def dense(self) -> Floats:
        return self.rotate(self.rotate(np.diag(self.eigenvalues())).T)

    def trace(self) -> float:
        return float(self.eigenvalues().sum())

    def form(self, runs: Runs) -> Floats:
        """Σ as a quadratic form on the runs."""
        return runs.compress(runs.compress(self.dense()).T)

    def inner(self, other: "Operator") -> float:
        return float(np.vdot(self.dense(), other.dense()))


def trace_product(first: Operator, second: Operator) -> float:
    """tr(Σ₁Σ₂)."""
    return first.inner(second) if first.precedence <= second.precedence else second.inner(first)


@dataclass(frozen=True, eq=False)
class Eigensystem(Operator):
    """Any covariance, given by its eigenvalues and, unless they are the axes, its eigenvectors."""

    precedence = 1
    values: Floats
    vectors: Floats | None = None

    @classmethod
    def of(cls, matrix: Floats) -> Self:
        values, vectors = np.linalg.eigh(matrix)
        return cls(np.maximum(values[::-1], 0), vectors[:, ::-1].copy())

    @property
    def p(self) -> int:  # type: ignore[override]
        return len(self.values)

    @property
    def basis(self) -> Hashable:
        return AXES if self.vectors is None else self.vectors.tobytes()

    @property
    def scalar(self) -> bool:
        return bool(self.values.min() == self.values.max())

    @property
    def dense_basis(self) -> bool:
        return self.vectors is not None

    def eigenvalues(self) -> Floats:
        return self.values

    def rotate(self, z: Floats) -> Floats:
        return z if self.vectors is None else z @ self.vectors.T.astype(z.dtype, copy=False)

    def project(self, x: Floats) -> Floats:
        return x if self.vectors is None else x @ self.vectors.astype(x.dtype, copy=False)
