"""A scenario at one value of p, and the smallest space in which it can be worked out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.noise import Gaussian, Noise
from hdviz.model.operators.base import Operator
from hdviz.model.operators.low_rank import LowRank
from hdviz.model.runs import Runs


@dataclass(frozen=True, eq=False)
class Subspace:
    """The populations on a subspace that holds their means.

    On the remaining `bulk` dimensions, population i has mean 0 and covariance `floors[i]` · I.
    """

    means: Floats
    operators: tuple[Operator, ...]
    floors: Floats
    bulk: int

    def select(self, populations: Sequence[int]) -> "Subspace":
        rows = list(populations)
        operators = tuple(self.operators[row] for row in rows)
        return Subspace(self.means[rows], operators, self.floors[rows], self.bulk)

    def shared_basis(self, spherical: bool | Sequence[bool] = True) -> Operator | None:
        """An operator whose H serves every population, if there is one."""
        return shared_basis(self.operators, spherical)

    def diagonalised(self, basis: Operator) -> tuple[Floats, Floats]:
        """The means and the eigenvalues in the shared basis, each (populations, dimensions)."""
        values, means = basis.decompose(self.means)

        def eigenvalues(operator: Operator) -> Floats:
            if operator.scalar:
                return np.full(len(values), operator.trace() / operator.p)
            return values if operator is basis else operator.decompose(self.means)[0]

        spectra = np.empty(means.shape)
        for row, operator in zip(spectra, self.operators, strict=True):
            row[:] = eigenvalues(operator)
        return means, spectra


def shared_basis(
    operators: Sequence[Operator], spherical: bool | Sequence[bool]
) -> Operator | None:
    """Under spherical noise, in all populations or in its own, a multiple of I takes any basis."""
    free = [spherical] * len(operators) if isinstance(spherical, bool) else spherical
    bound = [each for each, own in zip(operators, free, strict=True) if not (own and each.scalar)]
    if any(operator.basis != bound[0].basis for operator in bound[1:]):
        return None
    return bound[0] if bound else operators[0]


@dataclass(frozen=True, eq=False)
class Setting:
    p: int
    sizes: tuple[int, ...]
    noises: tuple[Noise, ...]
    runs: Runs
    operators: tuple[Operator, ...]

    @property
    def gaussian(self) -> bool:
        return all(isinstance(noise, Gaussian) for noise in self.noises)

    @property
    def spherical(self) -> list[bool]:
        """For each population, whether its noise is the same in every basis."""
        return [noise.spherical for noise in self.noises]

    @property
    def compressible(self) -> bool:
        """Whether the runs and one block of equal eigenvalues describe every population."""
        return all(isinstance(operator, LowRank) for operator in self.operators)

    def whole_space(self) -> Subspace:
        means = self.runs.expand(self.runs.means)
        return Subspace(means, self.operators, np.zeros(len(means)), bulk=0)

    def smallest_subspace(self) -> Subspace:
        low_rank = [operator for operator in self.operators if isinstance(operator, LowRank)]
        if len(low_rank) < len(self.operators):
            return self.whole_space()
        return Subspace(
            self.runs.means,
            tuple(operator.core for operator in low_rank),
            np.array([operator.floor for operator in low_rank]),
            bulk=self.p - len(self.runs.lengths),
        )
