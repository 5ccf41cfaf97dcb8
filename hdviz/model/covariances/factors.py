"""A mean and a covariance on shared patterns that run through all the features, as in real data."""

from dataclasses import dataclass

from hdviz.model.covariances.base import Covariance, Profile
from hdviz.model.means import Mean, Stretch
from hdviz.model.notation import factor, numeral, power_of_p
from hdviz.model.operators.base import Operator
from hdviz.model.operators.low_rank import LowRank
from hdviz.model.parts import LARGEST, SMALLEST, Number, Part, Several, declare
from hdviz.model.runs import PATTERN_BLOCKS, Heading, Runs

# Five spikes, and the seven further directions that the means of eight populations can span.
MOST_FACTORS = 12
WEAK_PATTERNS = range(MOST_FACTORS, PATTERN_BLOCKS - 1)


@dataclass(frozen=True, kw_only=True)
class Shift(Part):
    size: float = declare(
        0.1,
        Number(
            "Shift along spike",
            -LARGEST,
            LARGEST,
            (-0.5, 0.5),
            0.005,
            "The mean's part along this spike's direction has length shift · √p.",
        ),
    )


@dataclass(frozen=True, kw_only=True)
class FactorMean(Mean):
    """A mean with a part along each direction of `Factors`.

    Parameters
    ----------
    shifts : list of dict
        Each has a `size`. The part along direction j has length size · p^(1/2 + exponent).
    exponent : float
        At 0, the squared distance between two means grows in proportion to p.

    Examples
    --------
    >>> hdviz.FactorMean(shifts=[{"size": 0.0}, {"size": 0.2}]).shifts[1].size
    0.2
    """

    kind = "factor_shifts"
    title = "Along the spread-out spikes"

    shifts: tuple[Shift, ...] = declare((Shift(),), Several("Shifts", Shift, MOST_FACTORS))
    exponent: float = declare(
        0.0,
        Number(
            "Signal exponent",
            -2,
            1,
            (-0.5, 0.1),
            help="Multiplies the mean by p^exponent, so ‖μ‖² grows like p^(1 + 2·exponent).",
        ),
    )

    def stretches(self) -> tuple[Stretch, ...]:
        return ()

    def patterns(self) -> tuple[tuple[int, float, float], ...]:
        return tuple((j, s.size, self.exponent) for j, s in enumerate(self.shifts) if s.size)

    def latex(self) -> str:
        if not self.patterns():
            return r"\mathbf 0"
        length = sum(shift.size**2 for shift in self.shifts) ** 0.5
        size = power_of_p(float(f"{length:.2g}"), self.exponent + 0.5)
        return rf"{size}\cdot\text{{unit vector}}"


def _share(label: str, usual: float, step: float, help: str) -> Number:
    return Number(label, 0, LARGEST, (0, usual), step, help)


def _exponent(label: str) -> Number:
    hint = "At 1 it grows in proportion to p. (A-i) needs α < 1/2."
    return Number(label, 0, 2, (0, 1), help=hint)


@dataclass(frozen=True, kw_only=True)
class Factor(Part):
    size: float = declare(
        0.1, _share("Spike size a", 0.5, 0.001, "Adds a · p^α to the variance in its direction.")
    )
    exponent: float = declare(1.0, _exponent("Spike exponent α"))


@dataclass(frozen=True, kw_only=True)
class Factors(Covariance):
    """Spikes that run through all the features, 19 equal weak ones, and independent noise.

    Parameters
    ----------
    spikes : list of dict
        Each has a `size` and an `exponent`, and adds size · p^exponent to one eigenvalue.
    weak_size, weak_exponent : float
        The same for each of the weak spikes.
    floor : float
        The variance of the independent noise, which is every other eigenvalue.
    scale : float
        Multiplies the whole covariance.

    Examples
    --------
    >>> hdviz.Factors(spikes=[{"size": 0.3, "exponent": 1}], floor=0.7).spikes[0].size
    0.3
    """

    kind = "factors"
    title = "Spread-out spikes"

    spikes: tuple[Factor, ...] = declare((Factor(),), Several("Spikes", Factor, MOST_FACTORS))
    weak_size: float = declare(
        0.0,
        _share(
            "Weak spikes' size",
            0.05,
            0.0001,
            f"The same for each of {len(WEAK_PATTERNS)} more, which stand for the rest of the "
            "spectrum.",
        ),
    )
    weak_exponent: float = declare(1.0, _exponent("Weak spikes' exponent"))
    floor: float = declare(
        1.0,
        Number("Independent noise", SMALLEST, LARGEST, (0.01, 2), 0.01, "Every other eigenvalue."),
    )

    def _each(self) -> dict[int, Factor]:
        weak = Factor(size=self.weak_size, exponent=self.weak_exponent)
        return dict(enumerate(self.spikes)) | dict.fromkeys(
            WEAK_PATTERNS if weak.size else (), weak
        )

    def at(self, runs: Runs) -> Operator:
        added = (spike.size * runs.p**spike.exponent for spike in self._each().values())
        values = [self.scale * (self.floor + each) for each in added]
        return LowRank(runs, self.scale * self.floor, values, self.profile().directions)

    def profile(self) -> Profile:
        each = self._each()
        return Profile(
            tuple(spike.exponent if spike.size else 0 for spike in each.values()),
            tuple((Heading("pattern", number),) for number in each),
        )

    def latex(self) -> str:
        heights = [
            power_of_p(spike.size, spike.exponent) for spike in self.spikes[:2] if spike.size
        ]
        heights += [r"\dots"] * (len(self.spikes) > 2 or self.weak_size > 0)
        spikes = r" + \text{spikes }" + r",\allowbreak ".join(heights) if heights else ""
        shape = f"{numeral(self.floor)}I{spikes}"
        return shape if self.scale == 1 else f"{factor(self.scale)}({shape})"
