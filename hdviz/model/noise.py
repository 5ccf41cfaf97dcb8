"""The law of z in x = μ + HΛ^½z, standardised to mean 0 and variance 1."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator

from hdviz.arrays import Floats
from hdviz.model.notation import numeral
from hdviz.model.parts import Kind, Number, declare
from hdviz.model.variates import standard_normals

TAIL_DF = Number(
    "Degrees of freedom",
    4,
    1e6,
    (4.5, 30),
    0.5,
    help="Fewer degrees of freedom give heavier tails.",
    reason="With 4 or fewer, t noise has no fourth moment, which the paper assumes.",
    above_low=True,
)


@dataclass(frozen=True, kw_only=True)
class Noise(Kind):
    """z = radius · (independent coordinates). Only a dependent noise has a random radius."""

    # A spherical noise has the same law in every basis, so the choice of H does not matter.
    spherical: ClassVar[bool] = False
    nanoseconds: ClassVar[float] = 6  # for one coordinate; sizes the batches of a simulation

    def coordinates(self, rng: Generator, shape: tuple[int, ...]) -> Floats:
        """Independent draws, in single precision."""
        return standard_normals(rng, shape)

    def radii(self, rng: Generator, shape: tuple[int, ...]) -> Floats | None:
        return None

    def dependence(self) -> float:
        """Cov(z₁², z₂²), which is zero under (A-ii)."""
        return 0.0

    def log_density(self, z: Floats) -> Floats:
        """Of vectors along the last axis, up to a constant that depends only on p."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Gaussian(Noise):
    kind = "gaussian"
    title = "Gaussian"
    spherical = True

    def log_density(self, z: Floats) -> Floats:
        return -0.5 * (z**2).sum(axis=-1)

    def latex(self) -> str:
        return r"N(0, 1)"


@dataclass(frozen=True, kw_only=True)
class StudentT(Noise):
    kind = "student_t"
    title = "Student t: heavy tails"
    nanoseconds = 20

    df: float = declare(6.0, TAIL_DF)

    def coordinates(self, rng: Generator, shape: tuple[int, ...]) -> Floats:
        return super().coordinates(rng, shape) * _inverse_chi(rng, self.df, shape)

    def log_density(self, z: Floats) -> Floats:
        return -(self.df + 1) / 2 * np.log1p(z**2 / (self.df - 2)).sum(axis=-1)

    def latex(self) -> str:
        return rf"t_{{{numeral(self.df)}}}\text{{, standardised}}"


@dataclass(frozen=True, kw_only=True)
class ChiSquare(Noise):
    kind = "chi_square"
    title = "Chi-square: skewed"
    nanoseconds = 14

    df: float = declare(
        2.0,
        Number(
            "Degrees of freedom", 0.1, 1e6, (1, 30), 0.5, "Fewer degrees of freedom give more skew."
        ),
    )

    def coordinates(self, rng: Generator, shape: tuple[int, ...]) -> Floats:
        half = self.df / 2
        return (rng.standard_gamma(half, shape, dtype=np.float32) - half) / math.sqrt(half)

    def log_density(self, z: Floats) -> Floats:
        half = self.df / 2
        gamma = half + math.sqrt(half) * z
        # Rounding can put a draw from the very edge of the support just outside it.
        inside = (half - 1) * np.log(np.maximum(gamma, 1e-7)) - gamma
        return np.where(gamma > -1e-4, inside, -np.inf).sum(axis=-1)

    def latex(self) -> str:
        return rf"\chi^2_{{{numeral(self.df)}}}\text{{, standardised}}"


@dataclass(frozen=True, kw_only=True)
class Uniform(Noise):
    kind = "uniform"
    title = "Uniform: no tails"
    nanoseconds = 3

    def coordinates(self, rng: Generator, shape: tuple[int, ...]) -> Floats:
        return (rng.random(shape, dtype=np.float32) - 0.5) * math.sqrt(12)

    def log_density(self, z: Floats) -> Floats:
        return np.where(np.abs(z).max(axis=-1) <= math.sqrt(3) + 1e-4, 0.0, -np.inf)

    def latex(self) -> str:
        return r"U(-\sqrt 3, \sqrt 3)"


@dataclass(frozen=True, kw_only=True)
class MultivariateT(Noise):
    kind = "multivariate_t"
    title = "Multivariate t: dependent"
    spherical = True

    df: float = declare(6.0, TAIL_DF)

    def radii(self, rng: Generator, shape: tuple[int, ...]) -> Floats:
        return _inverse_chi(rng, self.df, shape)

    def dependence(self) -> float:
        return 2 / (self.df - 4)

    def log_density(self, z: Floats) -> Floats:
        return -(self.df + z.shape[-1]) / 2 * np.log1p((z**2).sum(axis=-1) / (self.df - 2))

    def latex(self) -> str:
        return rf"t_{{{numeral(self.df)}}}\text{{, one shared scale}}"


def _inverse_chi(rng: Generator, df: float, shape: tuple[int, ...]) -> Floats:
    """√((df − 2)/χ²), which turns a standard normal into a standardised t."""
    return np.sqrt((df / 2 - 1) / rng.standard_gamma(df / 2, shape, dtype=np.float32))
