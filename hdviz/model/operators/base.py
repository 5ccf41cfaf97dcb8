"""What every covariance operator offers, and those that store all their numbers."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from hdviz.arrays import Floats
from hdviz.caching import cache_arrays, cache_results, cached_property
from hdviz.model.operators.entries import Entries, eigensystem
from hdviz.model.runs import Runs

AXES = "axes"
LARGEST_MATRIX = 2048  # its eigenproblem takes about two seconds
LONGEST_VECTOR = 2**18  # about a scenario file of ten megabytes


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

    @property
    def largest_p(self) -> int | None:
        """How far an operator of this sort can go, if it stores numbers for every coordinate."""
        return None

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

    def multiplier(self) -> Callable[[Floats], Floats]:
        """x ↦ Σx."""
        values = self.eigenvalues()
        return lambda x: self.rotate(values * self.project(x))

    def dense(self) -> Floats:
        return self.rotate(self.rotate(np.diag(self.eigenvalues())).T)

    def trace(self) -> float:
        return float(self.eigenvalues().sum())

    def variances(self, positions: Floats) -> Floats:
        """The diagonal at positions counted from 1. By default it is constant."""
        return np.full(len(positions), self.trace() / self.p)

    def diagonal(self) -> Floats:
        return self.variances(np.arange(1.0, self.p + 1))

    def form(self, runs: Runs) -> Floats:
        """Σ as a quadratic form on the runs."""
        return runs.compress(runs.compress(self.dense()).T)

    def between(self, runs: Runs, vectors: Floats) -> Floats:
        """u′Σv for each two rows of `vectors`, which are short vectors on the runs."""
        return vectors @ self.form(runs) @ vectors.T

    def inner(self, other: "Operator") -> float:
        return float(np.vdot(self.dense(), other.dense()))


class Scaled(Operator):
    """A frozen dataclass with a `scale`. What is worked out at scale 1 serves every scale."""

    scale: float

    @cached_property
    def unit(self) -> Self:
        return replace(self, scale=1.0)  # type: ignore[type-var]

    def trace(self) -> float:
        return self.scale * self.p

    def inner(self, other: Operator) -> float:
        assert isinstance(other, Scaled)
        return self.scale * other.scale * _unit_inner(self.unit, other.unit)

    def unit_inner(self, other: "Scaled") -> float:
        """tr(Σ₁Σ₂), where both have scale 1."""
        raise NotImplementedError


@cache_results(4096)
def _unit_inner(own: Scaled, other: Scaled) -> float:
    return own.unit_inner(other)


@cache_arrays(megabytes=256)
def solved_once(solve: Callable[..., tuple[Floats, ...]], *problem: Hashable) -> Any:
    """The one store of eigenproblems, so that they share one bound on memory."""
    return solve(*problem)


def trace_product(first: Operator, second: Operator) -> float:
    """tr(Σ₁Σ₂)."""
    return first.inner(second) if first.precedence <= second.precedence else second.inner(first)


@dataclass(frozen=True, eq=False)
class Eigensystem(Operator):
    """Any covariance, given by its eigenvalues and, unless they are the axes, its eigenvectors."""

    precedence = 1
    values: Floats
    vectors: Floats | None = None

    @staticmethod
    def of(matrix: Floats) -> "Matrix":
        return Matrix(Entries(matrix))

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

    @property
    def largest_p(self) -> int:
        return LONGEST_VECTOR if self.vectors is None else LARGEST_MATRIX

    def eigenvalues(self) -> Floats:
        return self.values

    def dense(self) -> Floats:
        if self.vectors is None:
            return np.diag(self.values)
        return self.vectors * self.values @ self.vectors.T

    def variances(self, positions: Floats) -> Floats:
        diagonal = self.values if self.vectors is None else self.vectors**2 @ self.values
        return diagonal[positions.astype(int) - 1]

    def form(self, runs: Runs) -> Floats:
        if self.vectors is not None:
            return super().form(runs)
        return np.diag(runs.compress(self.values) / np.sqrt(runs.lengths))

    def between(self, runs: Runs, vectors: Floats) -> Floats:
        projections = self.project(runs.expand(vectors))
        return projections * self.values @ projections.T

    def inner(self, other: Operator) -> float:
        if self.basis == other.basis:
            return float(self.values @ other.eigenvalues())
        if self.vectors is None and other.largest_p is None:  # which may be too large to form
            return float(self.values @ other.diagonal())
        return super().inner(other)

    def rotate(self, z: Floats) -> Floats:
        return z if self.vectors is None else _times(z, self.vectors.T)

    def project(self, x: Floats) -> Floats:
        return x if self.vectors is None else _times(x, self.vectors)


def _times(vectors: Floats, matrix: Floats) -> Floats:
    """As one product, which is far quicker than one for each index of a batch."""
    flat = vectors.reshape(-1, len(matrix))
    return (flat @ matrix.astype(flat.dtype, copy=False)).reshape(vectors.shape)


class Decomposed(Scaled):
    """One whose eigenvectors come from its whole matrix, when they are first needed."""

    def _unit_system(self) -> tuple[Floats, Floats | None]:
        return solved_once(_whole_eigensystem, self.unit)

    @cached_property
    def _system(self) -> Eigensystem:
        values, vectors = self._unit_system()
        return Eigensystem(self.scale * values, vectors)

    def eigenvalues(self) -> Floats:
        return self._system.values

    def rotate(self, z: Floats) -> Floats:
        return self._system.rotate(z)

    def project(self, x: Floats) -> Floats:
        return self._system.project(x)


def _whole_eigensystem(operator: Operator) -> tuple[Floats, Floats]:
    return eigensystem(operator.dense())


@dataclass(frozen=True)
class Matrix(Decomposed):
    """Any covariance, given by its entries."""

    precedence = 1
    entries: Entries
    scale: float = 1.0
    private: bool = False  # a user's own numbers stay out of the process-wide cache

    @property
    def p(self) -> int:  # type: ignore[override]
        return len(self.entries.array)

    @property
    def basis(self) -> Hashable:
        return self.entries.proportions if self.dense_basis else AXES

    @property
    def scalar(self) -> bool:
        return not self.dense_basis and self._system.scalar

    @cached_property
    def dense_basis(self) -> bool:
        matrix = self.entries.array
        return bool(np.count_nonzero(matrix) > np.count_nonzero(matrix.diagonal()))

    @property
    def largest_p(self) -> int:
        return LARGEST_MATRIX

    def _unit_system(self) -> tuple[Floats, Floats | None]:
        if not self.dense_basis:
            return self.entries.array.diagonal(), None
        return self.entries.eigensystem if self.private else super()._unit_system()

    def dense(self) -> Floats:
        return self.scale * self.entries.array

    def trace(self) -> float:
        return self.scale * float(self.entries.array.trace())

    def variances(self, positions: Floats) -> Floats:
        return self.scale * self.entries.array.diagonal()[positions.astype(int) - 1]

    def between(self, runs: Runs, vectors: Floats) -> Floats:
        whole = runs.expand(vectors)
        return self.scale * whole @ self.entries.array @ whole.T

    inner = Operator.inner  # its entries may be private, so nothing about it is remembered
