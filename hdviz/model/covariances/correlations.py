"""Covariances that are a correlation matrix R, or B·R·B for unequal variances."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hdviz.arrays import Floats
from hdviz.errors import InputError
from hdviz.model.covariances.base import Covariance, Profile
from hdviz.model.notation import factor, numeral
from hdviz.model.operators.base import Operator
from hdviz.model.operators.blocks import Blocks
from hdviz.model.operators.diagonal import Diagonal
from hdviz.model.operators.low_rank import LowRank
from hdviz.model.operators.rescaled import Ramp, Rescaled
from hdviz.model.operators.toeplitz import Toeplitz
from hdviz.model.parts import Number, declare
from hdviz.model.runs import Heading, Runs


def _rho(low: float, slides_from: float, help: str) -> Number:
    reason = "Other values do not give a usable covariance at every p."
    return Number(
        "Correlation ρ", low, 0.9999, (0, 0.95), 0.01, help, reason, slides_from=slides_from
    )


FADING_RHO = _rho(-0.9999, -0.95, "Between two neighbours. Below zero, the signs alternate.")
EQUAL_RHO = _rho(0, 0, "Between any two coordinates.")
BLOCK_RHO = _rho(-0.9999, -0.1, "Within a block. It must be above −1/(block size − 1).")
RATE = Number(
    "Fading rate q",
    0,
    2,
    (0.1, 2),
    help="Correlation at lag k is ρ^(k^q). q = 1 is AR(1); a smaller q reaches further.",
    reason="Only there is ρ^(|i−j|^q) positive definite at every p.",
    above_low=True,
)
BLOCK_SIZE = Number(
    "Block size", 2, 100, (2, 64), 1, "Coordinates correlate only in a block.", whole=True
)
SPREAD = Number(
    "Spread of the variances",
    0,
    0.9,
    (0, 0.9),
    0.05,
    "The variances rise steadily from 1 − spread to 1 + spread, and the correlations stay as "
    "they are: Σ = B·R·B. With 0.5, feature j has variance 0.5 + j/(p + 1).",
)


class StretchedExponential(NamedTuple):
    rho: float
    q: float

    def __call__(self, lags: Floats) -> Floats:
        return self.rho ** (lags**self.q)


@dataclass(frozen=True)
class Level:
    rho: float

    def __call__(self, lags: Floats) -> Floats:
        return np.where(lags, self.rho, 1.0)


@dataclass(frozen=True, kw_only=True)
class _Correlated(Covariance):
    quiet = ("spread",)

    spread: float = declare(0.0, SPREAD, optional=True)

    def _uncorrelated(self, runs: Runs) -> Operator:
        if not self.spread:
            return self._identity(runs)
        return Diagonal(runs.p, Ramp(runs.p, self.spread, self.scale))

    def _around(self, correlations: Toeplitz | Blocks) -> Operator:
        """From scale · R."""
        if not self.spread:
            return correlations
        return Rescaled(correlations.p, self.scale, self.spread, correlations.unit)

    def _latex(self, correlations: str) -> str:
        if not self.spread:
            return factor(self.scale) + correlations
        slope = f"{factor(2 * self.spread)}j/(p + 1)"
        variances = rf"\operatorname{{diag}}({numeral(1 - self.spread)} + {slope})"
        if correlations == "I":
            return factor(self.scale) + variances
        return rf"{factor(self.scale)}B{correlations}B,\allowbreak\ B^2 = {variances}"


@dataclass(frozen=True, kw_only=True)
class Identity(_Correlated):
    """Uncorrelated features.

    Parameters
    ----------
    scale : float, default 1
        Multiplies Σ.
    spread : float, default 0
        From 0 to 0.9. The variances rise steadily from 1 − spread to 1 + spread.

    Examples
    --------
    >>> hdviz.Identity(scale=2)
    Identity(scale=2.0, spread=0.0)
    """

    kind = "identity"
    title = "Identity"

    def at(self, runs: Runs) -> Operator:
        return self._uncorrelated(runs)

    def latex(self) -> str:
        return self._latex("I")


@dataclass(frozen=True, kw_only=True)
class PowerToeplitz(_Correlated):
    """Fading correlation, the paper's own model: ρ^(|i − j|^q) between features i and j.

    Parameters
    ----------
    rho : float, default 0.3
        Between −1 and 1. Below zero, the correlation is (−1)^(i − j) · |ρ|^(|i − j|^q).
    q : float, default 1
        Above 0 and at most 2. One gives AR(1), and less reaches further.
    scale, spread
        As for `Identity`. A spread of 0.5 gives B·R·B with B² = diag(0.5 + j/(p + 1)).

    Examples
    --------
    >>> hdviz.PowerToeplitz(rho=-0.4, spread=0.5)
    PowerToeplitz(scale=1.0, spread=0.5, rho=-0.4, q=1.0)
    """

    kind = "power_toeplitz"
    title = "Fading correlation"

    rho: float = declare(0.3, FADING_RHO)
    q: float = declare(1.0, RATE)

    def at(self, runs: Runs) -> Operator:
        if not self.rho:
            return self._uncorrelated(runs)
        sizes = StretchedExponential(abs(self.rho), self.q)
        return self._around(Toeplitz(runs.p, self.scale, sizes, alternating=self.rho < 0))

    def profile(self) -> Profile:
        end = "last" if self.rho > 0 else "first"
        return Profile(waves=self.rho != 0, extreme_end=end if self.spread else "")

    def latex(self) -> str:
        lag = "|i-j|" if self.q == 1 else f"|i-j|^{{{numeral(self.q)}}}"
        sign = r"(-1)^{i-j}\," if self.rho < 0 else ""
        return self._latex(rf"\big({sign}{numeral(abs(self.rho))}^{{{lag}}}\big)")


@dataclass(frozen=True, kw_only=True)
class CompoundSymmetry(_Correlated):
    """The same correlation between any two features, which makes one eigenvalue of order p.

    Parameters
    ----------
    rho : float, default 0.3
        From 0 to below 1. A negative value would not give a covariance at large p.
    scale, spread
        As for `Identity`.

    Examples
    --------
    >>> hdviz.CompoundSymmetry(rho=0.5)
    CompoundSymmetry(scale=1.0, spread=0.0, rho=0.5)
    """

    kind = "compound_symmetry"
    title = "Equal correlation"

    rho: float = declare(0.3, EQUAL_RHO)

    def at(self, runs: Runs) -> Operator:
        if not self.rho:
            return self._uncorrelated(runs)
        if self.spread:
            return self._around(Toeplitz(runs.p, self.scale, Level(self.rho)))
        floor = self.scale * (1 - self.rho)
        spike = floor + self.scale * self.rho * runs.p
        return LowRank(runs, floor, [spike], self.profile().directions)

    def profile(self) -> Profile:
        heading = Heading("ramp" if self.spread else "ones")
        return Profile((1,), ((heading,),)) if self.rho else Profile()

    def latex(self) -> str:
        shape = rf"{factor(1 - self.rho)}I + {numeral(self.rho)}\,\mathbf{{11}}'"
        return self._latex(f"({shape})") if self.spread or self.scale != 1 else shape


@dataclass(frozen=True, kw_only=True)
class Block(_Correlated):
    """Equal correlation within consecutive blocks of features, and none between blocks.

    Parameters
    ----------
    rho : float, default 0.5
        Above −1/(size − 1) and below 1.
    size : int, default 8
        Features in a block, from 2 to 100.
    scale, spread
        As for `Identity`.

    Examples
    --------
    >>> hdviz.Block(rho=-0.2, size=4)
    Block(scale=1.0, spread=0.0, rho=-0.2, size=4)
    """

    kind = "block"
    title = "Correlated blocks"

    rho: float = declare(0.5, BLOCK_RHO)
    size: int = declare(8, BLOCK_SIZE)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rho * (self.size - 1) <= -1 + 1e-9:
            raise InputError(
                f"rho is {self.rho:g}, which gives no covariance for blocks of {self.size}. Use a "
                f"correlation above −1/{self.size - 1}, or blocks of at most "
                f"{math.ceil(-1 / self.rho - 1e-6)}.",
                code="out_of_range",
                argument="rho",
            )

    def at(self, runs: Runs) -> Operator:
        if not self.rho:
            return self._uncorrelated(runs)
        return self._around(Blocks(runs.p, self.scale, self.rho, self.size))

    def latex(self) -> str:
        blocks = rf"\text{{blocks of {self.size}, }}\rho = {numeral(self.rho)}"
        return self._latex(f"({blocks})" if self.spread else blocks)
