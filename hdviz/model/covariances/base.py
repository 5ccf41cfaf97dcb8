"""What a covariance structure declares."""

from dataclasses import dataclass
from typing import NamedTuple

from hdviz.caching import cache_results
from hdviz.model.means import Zero
from hdviz.model.operators.base import Operator
from hdviz.model.operators.low_rank import LowRank
from hdviz.model.parts import LARGEST, SMALLEST, Kind, Number, declare
from hdviz.model.runs import Direction, Runs

_SMALL_P = 64


class Profile(NamedTuple):
    """Σ as p → ∞, up to constant factors. The verdicts on the assumptions follow from it."""

    exponents: tuple[float, ...] = ()  # each spike is of order p^exponent
    directions: tuple[Direction, ...] = ()
    decay: float = 0  # the other eigenvalues are of order j^−decay
    waves: bool = False  # their eigenvectors are waves, rather than local to a few coordinates
    # With unequal variances: the end at which the longest waves have an extreme eigenvalue.
    extreme_end: str = ""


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


@cache_results(1024)
def largest_p(covariance: Covariance) -> int | None:
    """Found at a small p, since at a large one a whole matrix would not fit in memory."""
    runs = Runs(_SMALL_P, [Zero(), Zero()], [covariance.profile().directions])
    return covariance.at(runs).largest_p
