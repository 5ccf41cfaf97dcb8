"""Populations that share one correlation matrix, described by a few eigenvalues.

Under Gaussian noise the rule feels only how many eigenvalues there are of each size, and how the
differences of the means are shared among them.
"""

from dataclasses import dataclass

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators import szego
from hdviz.model.operators.base import solved_once
from hdviz.model.operators.quadrature import Measure
from hdviz.model.operators.rescaled import Rescaled
from hdviz.model.operators.toeplitz import Toeplitz
from hdviz.model.setting import Setting, shared_basis

DIRECT_REACH = 128  # up to here the whole eigenproblem is quicker
# A simulation's cost depends on these eigenvalues, so they must be quick to find.
RESCALED_REACH = 1024
MOST_COORDINATES = 4 * szego.LONGEST_STRETCH  # about a second's work


@dataclass(frozen=True, eq=False)
class SharedCorrelation:
    """Each Σ is a multiple of one matrix R, or a multiple of I. R is Toeplitz, or a B·R·B."""

    setting: Setting
    operator: Toeplitz | Rescaled

    @staticmethod
    def of(setting: Setting) -> "SharedCorrelation | None":
        """None if the populations are not so, or if the whole eigenproblem is to be used."""
        if setting.p <= DIRECT_REACH or setting.compressible:
            return None
        basis = shared_basis(setting.operators, spherical=True)
        if isinstance(basis, Toeplitz):
            return SharedFading(setting, basis.unit)
        if isinstance(basis, Rescaled) and setting.p <= RESCALED_REACH:
            return SharedCorrelation(setting, basis.unit)
        return None

    @property
    def in_reach(self) -> bool:
        return True

    @property
    def seconds(self) -> float:
        """Roughly what a new R costs."""
        return 2e-3 + 6e-11 * self.setting.p**3

    @property
    def eigenvalues(self) -> Measure:
        """R's, or values and signed counts whose powers have the same sums."""
        return solved_once(_eigenvalues, self.operator)

    @property
    def few_eigenvalues(self) -> Measure:
        """The same with at most NODES values, and positive counts."""
        return solved_once(_few_eigenvalues, self.operator)

    def variances(self, values: Floats) -> Floats:
        """Each population's eigenvalues where R has these: (populations, values)."""
        return np.array(
            [
                (np.ones_like(values) if each.scalar else values) * (each.trace() / each.p)
                for each in self.setting.operators
            ]
        )

    def along(self, vectors: Floats, depth: int = szego.NODES) -> tuple[Floats, Floats]:
        """A few eigenvalues of R, and where short vectors on the runs lie along them."""
        lengths = self.setting.runs.lengths
        return self.along_levels(lengths, vectors / np.sqrt(lengths), depth)

    def along_levels(self, lengths: Floats, levels: Floats, depth: int) -> tuple[Floats, Floats]:
        """The same for vectors that keep one of their `levels` for each of the `lengths`."""
        return szego.along_steps(self.operator, lengths, levels, depth)


@dataclass(frozen=True, eq=False)
class SharedFading(SharedCorrelation):
    """A Toeplitz R needs no eigenproblem, and reaches any p if it dies out."""

    operator: Toeplitz

    @property
    def _coordinates(self) -> int:
        """The length of the vectors that are worked on."""
        correlation = self.operator.correlation
        return sum(szego.shortened(correlation, length) for length in self.setting.runs.lengths)

    @property
    def in_reach(self) -> bool:
        if self.setting.p <= szego.LONGEST_STRETCH:
            return True
        return szego.dies_out(self.operator.correlation) and self._coordinates <= MOST_COORDINATES

    @property
    def seconds(self) -> float:
        return 2e-3 + 1.5e-6 * self._coordinates

    def along_levels(self, lengths: Floats, levels: Floats, depth: int) -> tuple[Floats, Floats]:
        return szego.along_vectors(self.operator, lengths, levels, depth)


def _eigenvalues(operator: Toeplitz | Rescaled) -> Measure:
    if isinstance(operator, Toeplitz):
        return szego.eigenvalue_measure(operator)
    return Measure(np.linalg.eigvalsh(operator.dense()), np.ones(operator.p))


def _few_eigenvalues(operator: Toeplitz | Rescaled) -> Measure:
    values, counts = solved_once(_eigenvalues, operator).condensed(szego.NODES)
    return Measure(np.maximum(values, 0), counts)
