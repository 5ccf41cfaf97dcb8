"""Populations that share one fading correlation, described by a few eigenvalues at any p.

Under Gaussian noise the rule feels only how many eigenvalues there are of each size, and how the
differences of the means are shared among them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators import szego
from hdviz.model.operators.toeplitz import Toeplitz
from hdviz.model.setting import Setting, shared_basis

DIRECT_REACH = 128  # up to here the whole eigenproblem is quicker
MOST_COORDINATES = 4 * szego.LONGEST_STRETCH


@dataclass(frozen=True, eq=False)
class SharedCorrelation:
    """Each Σ is a multiple of one Toeplitz matrix R, or a multiple of I."""

    setting: Setting
    operator: Toeplitz

    @classmethod
    def of(cls, setting: Setting) -> Self | None:
        """None if the populations are not so, or if p is small enough to do without."""
        if setting.p <= DIRECT_REACH or setting.compressible:
            return None
        basis = shared_basis(setting.operators, spherical=True)
        return cls(setting, basis.unit) if isinstance(basis, Toeplitz) else None

    @property
    def coordinates(self) -> int:
        """The length of the vectors that are worked on."""
        correlation = self.operator.correlation
        return sum(szego.shortened(correlation, length) for length in self.setting.runs.lengths)

    @property
    def in_reach(self) -> bool:
        if self.setting.p <= szego.LONGEST_STRETCH:
            return True
        return szego.dies_out(self.operator.correlation) and self.coordinates <= MOST_COORDINATES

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
        return szego.along_vectors(self.operator, lengths, vectors / np.sqrt(lengths), depth)
