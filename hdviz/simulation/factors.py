"""Linear maps from standardised noise to noise with a population's covariance."""

from dataclasses import dataclass

import numpy as np

from hdviz.arrays import Floats
from hdviz.model.operators.base import LARGEST_MATRIX, Operator
from hdviz.model.operators.rescaled import Rescaled
from hdviz.model.operators.toeplitz import Toeplitz

# The largest p at which a Toeplitz matrix's eigenvectors are found.
EIGEN_REACH = 4096


@dataclass(frozen=True, eq=False)
class EigenFactor:
    """z ↦ HΛ^½z: the population of (A-ii)."""

    operator: Operator
    eigenvalues: Floats

    @property
    def width(self) -> int:
        return len(self.eigenvalues)

    def __call__(self, z: Floats) -> Floats:
        return self.operator.rotate(z * np.sqrt(self.eigenvalues).astype(z.dtype))


@dataclass(frozen=True, eq=False)
class CirculantFactor:
    """The first p coordinates of a longer, circular sequence that has the same correlations.

    z weights that sequence's sines and cosines. The covariance is exact, and so is the whole law
    under spherical noise. Under other noise it is not the population of (A-ii).
    """

    p: int
    amplitudes: Floats

    @classmethod
    def of(cls, operator: Toeplitz) -> "CirculantFactor":
        from scipy import fft

        row = np.abs(operator.row(operator.p))
        half = fft.next_fast_len((operator.p + np.count_nonzero(row > 1e-12) + 1) // 2, real=True)
        while True:
            spectrum = fft.dct(operator.row(half + 1), type=1)
            if spectrum.min() > -1e-9 * spectrum.max():
                break
            half *= 2  # the correlations have not died out by the far side of the circle
        amplitudes = np.sqrt(operator.scale * np.maximum(spectrum, 0) * half)
        amplitudes[[0, -1]] *= np.sqrt(2)  # these two waves have no sine
        return cls(operator.p, amplitudes.astype(np.float32))

    @property
    def width(self) -> int:
        return 2 * len(self.amplitudes)

    def __call__(self, z: Floats) -> Floats:
        from scipy import fft

        waves = z.view(np.result_type(z, np.complex64)) * self.amplitudes
        return fft.irfft(waves, overwrite_x=True)[..., : self.p]


@dataclass(frozen=True, eq=False)
class RescaledFactor:
    """B times a factor of R. Like the circulant one, it keeps Σ but not its eigenvectors."""

    deviations: Floats
    correlated: "Factor"

    @property
    def p(self) -> int:
        return len(self.deviations)

    @property
    def width(self) -> int:
        return self.correlated.width

    def __call__(self, z: Floats) -> Floats:
        return self.correlated(z) * self.deviations.astype(z.dtype)


Factor = EigenFactor | CirculantFactor | RescaledFactor


def is_embedded(operator: Operator, reach: int = EIGEN_REACH) -> bool:
    """Whether it is drawn without its eigenvectors."""
    if isinstance(operator, Rescaled):
        return operator.p > min(reach, LARGEST_MATRIX)
    return isinstance(operator, Toeplitz) and operator.p > reach


def factor_of(operator: Operator, reach: int = EIGEN_REACH) -> Factor:
    if isinstance(operator, Toeplitz) and is_embedded(operator, reach):
        return CirculantFactor.of(operator)
    if isinstance(operator, Rescaled) and is_embedded(operator, reach):
        return RescaledFactor(np.sqrt(operator.diagonal()), factor_of(operator.correlations, 0))
    return EigenFactor(operator, operator.eigenvalues())
