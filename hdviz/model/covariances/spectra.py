"""Covariances that are described by their eigenvalues."""

import math
from dataclasses import dataclass

from hdviz.arrays import Floats
from hdviz.caching import cache_results
from hdviz.model.covariances.base import Covariance, Profile
from hdviz.model.notation import factor, numeral, power_of_p
from hdviz.model.operators.base import Operator
from hdviz.model.operators.diagonal import Diagonal
from hdviz.model.operators.low_rank import LowRank
from hdviz.model.parts import LARGEST, SMALLEST, Choice, Number, Part, Several, declare
from hdviz.model.runs import Direction, Heading, Runs

MOST_SPIKES = 5


@dataclass(frozen=True, kw_only=True)
class PowerLaw(Covariance):
    """Uncorrelated features, of which the j-th has variance j^−decay.

    Parameters
    ----------
    decay : float, default 0.3
        From 0 to 3. (A-i) holds up to 1/2.
    scale : float, default 1
        Multiplies Σ.

    Examples
    --------
    >>> hdviz.PowerLaw(decay=0.8)
    PowerLaw(scale=1.0, decay=0.8)
    """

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
    """One large eigenvalue of a `Spiked` covariance: size · p^exponent.

    Parameters
    ----------
    size : float, default 1
        The constant factor.
    exponent : float, default 0.4
        From 0 to 2. (A-i) needs it below 1/2.

    Examples
    --------
    >>> hdviz.Spike(exponent=0.75)
    Spike(size=1.0, exponent=0.75)
    """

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
    """A few eigenvalues that grow with p, and the rest 1.

    Parameters
    ----------
    spikes : list of Spike
        Up to five.
    direction : {"axes", "along", "away"}
        The spikes lie on the first axes; or the first lies along μ₂ − μ₁; or all are orthogonal
        to every mean.
    angle : float, default 0
        Turns the first spike by up to 90 degrees, towards a direction that carries no signal.
    scale : float, default 1
        Multiplies Σ.

    Examples
    --------
    >>> hdviz.Spiked(spikes=[hdviz.Spike(exponent=0.75)], direction="along").spikes
    (Spike(size=1.0, exponent=0.75),)
    """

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
        directions = _directions(len(self.spikes), self.direction, self.angle)
        return Profile(tuple(spike.exponent for spike in self.spikes), directions)

    def latex(self) -> str:
        values = "".join(
            power_of_p(spike.size, spike.exponent) + r",\allowbreak " for spike in self.spikes
        )
        diagonal = rf"\operatorname{{diag}}({values}1, \dots)"
        if self.direction == "axes" and not self.angle:
            return factor(self.scale) + diagonal
        return f"{factor(self.scale)}H{diagonal}H'"


@cache_results(256)
def _directions(count: int, direction: str, angle: float) -> tuple[Direction, ...]:
    headings = [Heading("axis" if direction == "axes" else "contrast", m) for m in range(count)]
    if count and direction == "along":
        headings[0] = Heading("difference")
    directions: list[Direction] = [(heading,) for heading in headings]
    if count and angle:
        turn = math.radians(angle)
        kept = headings[0]._replace(weight=math.cos(turn))
        spare = Heading("contrast", MOST_SPIKES, math.sin(turn))
        directions[0] = (spare,) if angle == 90 else (kept, spare)
    return tuple(directions)
