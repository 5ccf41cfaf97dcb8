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
    nanoseconds: ClassVar[float] = 6  # for one coordinate; sizes the chunks of a simulation

    def coordinates(self, rng: Generator, shape: tuple[int, ...]) -> Floats:
        """Independent draws, in single precision."""
        return standard_normals(rng, shape)

    def radii(self, rng: Generator, shape: tuple[int, ...]) -> Floats | None:
        return None

    def dependence(self) -> float:
        """Cov(z₁², z₂²), which is zero under (A-ii)."""
        return 0.0

    def cumulants(self) -> tuple[float, float]:
        """The skewness and excess kurtosis of the independent coordinates; NaN if not declared."""
        return (0.0, 0.0) if self.spherical else (math.nan, math.nan)

    def log_density(self, z: Floats) -> Floats:
        """Of vectors along the last axis. Populations may differ in noise, so constants count."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Gaussian(Noise):
    """Standard normal noise, the only kind with an exact error. It takes no parameters.

    Examples
    --------
    >>> hdviz.Gaussian()
    Gaussian()
    """

    kind = "gaussian"
    title = "Gaussian"
    spherical = True

    def log_density(self, z: Floats) -> Floats:
        return -0.5 * ((z**2).sum(axis=-1) + z.shape[-1] * math.log(2 * math.pi))

    def latex(self) -> str:
        return r"N(0, 1)"


@dataclass(frozen=True, kw_only=True)
class StudentT(Noise):
    """Independent heavy-tailed coordinates, scaled to variance 1.

    Parameters
    ----------
    df : float, default 6
        Degrees of freedom, above 4 so that there is a fourth moment.

    Examples
    --------
    >>> hdviz.StudentT(df=5)
    StudentT(df=5.0)
    """

    kind = "student_t"
    title = "Student t: heavy tails"
    nanoseconds = 20

    df: float = declare(6.0, TAIL_DF)

    def coordinates(self, rng: Generator, shape: tuple[int, ...]) -> Floats:
        return super().coordinates(rng, shape) * _inverse_chi(rng, self.df, shape)

    def cumulants(self) -> tuple[float, float]:
        return 0.0, 6 / (self.df - 4)

    def log_density(self, z: Floats) -> Floats:
        return _log_t(z**2, self.df, 1).sum(axis=-1)

    def latex(self) -> str:
        return rf"t_{{{numeral(self.df)}}}\text{{, standardised}}"


@dataclass(frozen=True, kw_only=True)
class ChiSquare(Noise):
    """Independent skewed coordinates, shifted and scaled to mean 0 and variance 1.

    Parameters
    ----------
    df : float, default 2
        Degrees of freedom, from 0.1. Fewer give more skew.

    Examples
    --------
    >>> hdviz.ChiSquare(df=1)
    ChiSquare(df=1.0)
    """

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

    def cumulants(self) -> tuple[float, float]:
        return math.sqrt(8 / self.df), 12 / self.df

    def log_density(self, z: Floats) -> Floats:
        half = self.df / 2
        gamma = half + math.sqrt(half) * z
        # Rounding can put a draw from the very edge of the support just outside it.
        inside = (half - 1) * np.log(np.maximum(gamma, 1e-7)) - gamma
        constant = math.log(half) / 2 - math.lgamma(half)
        return np.where(gamma > -1e-4, inside + constant, -np.inf).sum(axis=-1)

    def latex(self) -> str:
        return rf"\chi^2_{{{numeral(self.df)}}}\text{{, standardised}}"


@dataclass(frozen=True, kw_only=True)
class Uniform(Noise):
    """Independent coordinates, uniform between −√3 and √3. It takes no parameters.

    Examples
    --------
    >>> hdviz.Uniform()
    Uniform()
    """

    kind = "uniform"
    title = "Uniform: no tails"
    nanoseconds = 3

    def coordinates(self, rng: Generator, shape: tuple[int, ...]) -> Floats:
        return (rng.random(shape, dtype=np.float32) - 0.5) * math.sqrt(12)

    def cumulants(self) -> tuple[float, float]:
        return 0.0, -6 / 5

    def log_density(self, z: Floats) -> Floats:
        inside = np.abs(z).max(axis=-1) <= math.sqrt(3) + 1e-4
        return np.where(inside, -z.shape[-1] * math.log(12) / 2, -np.inf)

    def latex(self) -> str:
        return r"U(-\sqrt 3, \sqrt 3)"


@dataclass(frozen=True, kw_only=True)
class MultivariateT(Noise):
    """Normal noise times one random scale for each sample, which breaks (A-ii).

    Parameters
    ----------
    df : float, default 6
        Degrees of freedom, above 4 so that there is a fourth moment.

    Examples
    --------
    >>> hdviz.MultivariateT(df=8)
    MultivariateT(df=8.0)
    """

    kind = "multivariate_t"
    title = "Multivariate t: dependent"
    spherical = True

    df: float = declare(6.0, TAIL_DF)

    def radii(self, rng: Generator, shape: tuple[int, ...]) -> Floats:
        return _inverse_chi(rng, self.df, shape)

    def dependence(self) -> float:
        return 2 / (self.df - 4)

    def log_density(self, z: Floats) -> Floats:
        return _log_t((z**2).sum(axis=-1), self.df, z.shape[-1])

    def latex(self) -> str:
        return rf"t_{{{numeral(self.df)}}}\text{{, one shared scale}}"


def _log_t(squares: Floats, df: float, dimensions: int) -> Floats:
    """The log density of a standardised t vector, from its squared length."""
    power = (df + dimensions) / 2
    constant = math.lgamma(power) - math.lgamma(df / 2)
    constant -= dimensions / 2 * math.log(math.pi * (df - 2))
    return constant - power * np.log1p(squares / (df - 2))


def _inverse_chi(rng: Generator, df: float, shape: tuple[int, ...]) -> Floats:
    """√((df − 2)/χ²), which turns a standard normal into a standardised t."""
    return np.sqrt((df / 2 - 1) / rng.standard_gamma(df / 2, shape, dtype=np.float32))
