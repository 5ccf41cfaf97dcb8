"""Covariance structures. Each declares its fields, its operator at p and its behaviour as p → ∞."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from hdviz.arrays import Floats
from hdviz.model.notation import factor, numeral, power_of_p
from hdviz.model.operators.base import Operator
from hdviz.model.operators.blocks import Blocks
from hdviz.model.operators.diagonal import Diagonal
from hdviz.model.operators.low_rank import LowRank
from hdviz.model.operators.toeplitz import Toeplitz
from hdviz.model.parts import LARGEST, SMALLEST, Choice, Kind, Number, Part, Several, declare
from hdviz.model.runs import Direction, Heading, Runs

MOST_SPIKES = 5

RHO = Number(
    "Correlation ρ",
    0,
    0.9999,
    (0, 0.95),
    help="The correlation between two neighbouring coordinates.",
    reason="Other values do not give a usable covariance at every p.",
)


class Profile(NamedTuple):
    """Σ as p → ∞, up to constant factors. The verdicts on the assumptions follow from it."""

    exponents: tuple[float, ...] = ()  # each spike is of order p^exponent
    directions: tuple[Direction, ...] = ()
    decay: float = 0  # the other eigenvalues are of order j^−decay
    waves: bool = False  # their eigenvectors are waves, rather than local to a few coordinates


@dataclass(frozen=True, kw_only=True)
class Covariance(Kind):
    scale: float = declare(
        1.0,
        Number("Scale", SMALLEST, LARGEST, (0.1, 4), 0.05, "Multiplies this population's Σ."),
        optional=True,
    )

    def at(self, runs: Runs) -> Operator:
        raise NotImplementedError

    def profile(self) -> Profile:
        """By default: eigenvalues bounded above and below, with local eigenvectors."""
        return Profile()

    def _identity(self, runs: Runs) -> Operator:
        return LowRank(runs, self.scale, (), ())


@dataclass(frozen=True, kw_only=True)
class Identity(Covariance):
    kind = "identity"
    title = "Identity"

    def at(self, runs: Runs) -> Operator:
        return self._identity(runs)

    def latex(self) -> str:
        return f"{factor(self.scale)}I"


class StretchedExponential(NamedTuple):
    rho: float
    q: float

    def __call__(self, lags: Floats) -> Floats:
        return self.rho ** (lags**self.q)


@dataclass(frozen=True, kw_only=True)
class PowerToeplitz(Covariance):
    kind = "power_toeplitz"
    title = "Fading correlation"

    rho: float = declare(0.3, RHO)
    q: float = declare(
        1.0,
        Number(
            "Fading rate q",
            0,
            2,
            (0.1, 2),
            help="Correlation at lag k is ρ^(k^q). q = 1 is AR(1); a smaller q reaches further.",
            reason="Only there is ρ^(|i−j|^q) positive definite at every p.",
            above_low=True,
        ),
    )

    def at(self, runs: Runs) -> Operator:
        if not self.rho:
            return self._identity(runs)
        return Toeplitz(runs.p, self.scale, StretchedExponential(self.rho, self.q))

    def profile(self) -> Profile:
        return Profile(waves=self.rho > 0)

    def latex(self) -> str:
        lag = "|i-j|" if self.q == 1 else f"|i-j|^{{{numeral(self.q)}}}"
        return rf"{factor(self.scale)}\big({numeral(self.rho)}^{{{lag}}}\big)"


@dataclass(frozen=True, kw_only=True)
class CompoundSymmetry(Covariance):
    kind = "compound_symmetry"
    title = "Equal correlation"

    rho: float = declare(0.3, RHO)

    def at(self, runs: Runs) -> Operator:
        if not self.rho:
            return self._identity(runs)
        floor = self.scale * (1 - self.rho)
        spike = floor + self.scale * self.rho * runs.p
        return LowRank(runs, floor, [spike], self.profile().directions)

    def profile(self) -> Profile:
        return Profile((1,), ((Heading("ones"),),)) if self.rho else Profile()

    def latex(self) -> str:
        shape = rf"{factor(1 - self.rho)}I + {numeral(self.rho)}\,\mathbf{{11}}'"
        return shape if self.scale == 1 else f"{factor(self.scale)}({shape})"


@dataclass(frozen=True, kw_only=True)
class Block(Covariance):
    kind = "block"
    title = "Correlated blocks"

    rho: float = declare(0.5, RHO)
    size: int = declare(
        8,
        Number(
            "Block size", 2, 100, (2, 64), 1, "Coordinates correlate only in a block.", whole=True
        ),
    )

    def at(self, runs: Runs) -> Operator:
        return Blocks(runs.p, self.scale, self.rho, self.size) if self.rho else self._identity(runs)

    def latex(self) -> str:
        return rf"{factor(self.scale)}\text{{blocks of {self.size}, }}\rho = {numeral(self.rho)}"


@dataclass(frozen=True, kw_only=True)
class PowerLaw(Covariance):
    kind = "power_law"
    title = "Power-law eigenvalues"

    decay: float = declare(
        0.3,
        Number("Decay γ", 0, 3, (0, 1.5), help="Coordinate j has variance j^−γ."),
    )

    def variance(self, positions: Floats) -> Floats:
        return self.scale * positions**-self.decay

    def at(self, runs: Runs) -> Operator:
        return Diagonal(runs.p, self.variance) if self.decay else self._identity(runs)

    def profile(self) -> Profile:
        return Profile(decay=self.decay)

    def latex(self) -> str:
        return rf"{factor(self.scale)}\operatorname{{diag}}(j^{{-{numeral(self.decay)}}})"


@dataclass(frozen=True, kw_only=True)
class Spike(Part):
    size: float = declare(
        1.0, Number("Spike size a", SMALLEST, LARGEST, (0.1, 5), 0.1, "The eigenvalue is a · p^α.")
    )
    exponent: float = declare(
        0.4,
        Number(
            "Spike exponent α", 0, 2, (0, 1), help="The eigenvalue is a · p^α. (A-i) needs α < 1/2."
        ),
    )


@dataclass(frozen=True, kw_only=True)
class Spiked(Covariance):
    kind = "spiked"
    title = "Spiked"
    quiet = ("direction", "angle")

    spikes: tuple[Spike, ...] = declare((Spike(),), Several("Spikes", Spike, MOST_SPIKES))
    direction: str = declare(
        "axes",
        Choice(
            "Spike direction",
            {
                "axes": "On the first axes",
                "along": "Along the mean difference",
                "away": "Away from the means",
            },
            "Along: the first spike follows μ₂ − μ₁. Away: all are orthogonal to every mean.",
        ),
        optional=True,
    )
    angle: float = declare(
        0.0,
        Number(
            "Spike turned by (degrees)",
            0,
            90,
            (0, 90),
            1,
            "Turns this population's first spike towards a direction that carries no signal. "
            "Different angles give the populations different eigenvectors.",
        ),
        optional=True,
    )

    def at(self, runs: Runs) -> Operator:
        values = [self.scale * spike.size * runs.p**spike.exponent for spike in self.spikes]
        return LowRank(runs, self.scale, values, self.profile().directions)

    def profile(self) -> Profile:
        count = len(self.spikes)
        if self.direction == "axes":
            headings = [Heading("axis", m) for m in range(count)]
        else:
            headings = [Heading("contrast", m) for m in range(count)]
        if count and self.direction == "along":
            headings[0] = Heading("difference")
        directions: list[Direction] = [(heading,) for heading in headings]
        if count and self.angle:
            turn = math.radians(self.angle)
            kept = headings[0]._replace(weight=math.cos(turn))
            spare = Heading("contrast", MOST_SPIKES, math.sin(turn))
            directions[0] = (spare,) if self.angle == 90 else (kept, spare)
        return Profile(tuple(spike.exponent for spike in self.spikes), tuple(directions))

    def latex(self) -> str:
        values = "".join(
            power_of_p(spike.size, spike.exponent) + r",\allowbreak " for spike in self.spikes
        )
        diagonal = rf"\operatorname{{diag}}({values}1, \dots)"
        if self.direction == "axes" and not self.angle:
            return factor(self.scale) + diagonal
        return f"{factor(self.scale)}H{diagonal}H'"
