"""The order in p of every quantity in the paper's assumptions, from what each part declares."""

import functools
import itertools

from hdviz.caching import cache_results
from hdviz.errors import InputError
from hdviz.model.covariances import MOST_SPIKES, Profile
from hdviz.model.means import Mean
from hdviz.model.runs import PATTERN_BLOCKS, Direction, Heading
from hdviz.model.scenario import Scenario, read_scenario
from hdviz.model.sizes import SampleSize
from hdviz.theory.orders import EVERYWHERE, ONE, UNIT, ZERO, Order, Region, Vector, power_of, ticks

ONES = Vector.on(EVERYWHERE)
# A smooth rise differs at the two ends and has a part along each contrast and pattern. Its
# heights stand for any that do not happen to cancel a mean's.
RAMP = Vector(
    ((region, 0), 2**-0.5 / (rank + 1))
    for rank, region in enumerate(
        [EVERYWHERE, Region("last", UNIT - 1)]
        + [Region("contrast", number) for number in range(MOST_SPIKES + 1)]
        + [Region("pattern", number) for number in range(PATTERN_BLOCKS - 1)]
    )
)


def _size_order(n: SampleSize) -> Order:
    return ONE if isinstance(n, int) else Order(ticks(n.exponent), n.logs)


@cache_results(1024)
def _difference(first: Mean, second: Mean) -> Vector:
    return Vector.difference(first, second)


@cache_results(64)
def _on(kind: str, number: int) -> Vector:
    return Vector.on(Region(kind, number))


@cache_results(4096)
def _inner(first: Vector, second: Vector, decay: int = 0) -> Order:
    return (first * second).total(decay)


def _along(direction: Vector, vector: Vector) -> Order:
    """(vector′direction)², for the direction at unit length."""
    inner = _inner(direction, vector)
    return inner.times(inner).over(_inner(direction, direction))


def _fourth(vector: Vector, decay: int = 0) -> Order:
    squares = vector * vector
    return (squares * squares).total(decay)


class Limits:
    """Each Σ is taken as diag(j^−decay) + Σ λuu′, which bounds it above and below."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = read_scenario(scenario)
        if scenario.fixed_p:
            raise InputError(
                f"A limit needs a sequence in p, and this scenario has only p = "
                f"{scenario.fixed_p:,}. Use a scenario that is made of formulas.",
                code="needs_sequence",
                argument="scenario",
            )
        self.populations = range(scenario.k)
        self.pairs = list(itertools.permutations(self.populations, 2))
        self.sizes = [_size_order(each.n) for each in scenario.populations]
        self._profiles = [each.covariance.profile() for each in scenario.populations]
        self._decays = [ticks(profile.decay) for profile in self._profiles]
        self._spikes = [self._spikes_of(profile) for profile in self._profiles]
        self.cross_trace = functools.cache(self._cross_trace)
        self.signal_variance = functools.cache(self._signal_variance)
        self.kappa = functools.cache(self._kappa)

    def _spikes_of(self, profile: Profile) -> list[tuple[Order, Vector]]:
        return [
            (power_of(exponent), self._heading(heading))
            for exponent, direction in zip(profile.exponents, profile.directions, strict=True)
            for heading in direction
        ]

    def _heading(self, heading: Heading) -> Vector:
        if heading.name in ("axis", "contrast", "pattern"):
            return _on(heading.name, heading.number)
        if heading.name == "ramp":
            return RAMP
        difference = self._delta(1, 0)
        return difference if heading.name == "difference" and difference.terms else ONES

    def _delta(self, i: int, j: int) -> Vector:
        return _difference(*(self.scenario.populations[n].mean for n in sorted((i, j))))

    def separation(self, i: int, j: int) -> Order:
        """Δᵢⱼ."""
        return _inner(self._delta(i, j), self._delta(i, j))

    def _form(self, i: int, vector: Vector, power: int = 1) -> Order:
        """vector′ Σᵢ^power vector."""
        spikes = (_along(u, vector).times(*[value] * power) for value, u in self._spikes[i])
        return max([_inner(vector, vector, power * self._decays[i]), *spikes])

    def _signal_variance(self, i: int, j: int) -> Order:
        """δᵢⱼ′Σᵢδᵢⱼ."""
        return self._form(i, self._delta(i, j))

    def _cross_trace(self, i: int, j: int, power: int = 1) -> Order:
        """tr(Σᵢ^power Σⱼ^power)."""
        spikes = (
            self._form(other, u, power).times(*[value] * power).over(_inner(u, u))
            for own, other in {(i, j), (j, i)}
            for value, u in self._spikes[own]
        )
        return max([_inner(ONES, ONES, power * (self._decays[i] + self._decays[j])), *spikes])

    def _kappa(self, i: int, j: int) -> Order:
        own, other = self.sizes[i], self.sizes[j]
        return max(
            self.cross_trace(i, i).over(own),
            self.cross_trace(i, j).over(other),
            self.cross_trace(j, j).over(other, other),
            self.signal_variance(i, j),
            self.signal_variance(j, i).over(other),
        )

    def fourth_powers(self, i: int, j: int) -> Order:
        """Σₗ λᵢₗ² (δᵢⱼ′hᵢₗ)⁴."""
        delta = self._delta(i, j)
        if not delta.terms:
            return ZERO
        profile = self._profiles[i]
        bulk = delta.wave_concentration(profile.extreme_end) if profile.waves else self._local(i, j)
        shares = [_along(u, delta).times(value) for value, u in self._spikes[i]]
        return max([bulk, *(share.times(share) for share in shares)])

    def _local(self, i: int, j: int) -> Order:
        """The same over the axes. One that makes way for a spike is spread as the spike is."""
        delta, spread = self._delta(i, j), []
        for axis, direction in enumerate(self._profiles[i].directions):
            entry = delta * _on("axis", axis)
            delta -= entry
            for u in self._vectors(direction):
                evenness = _fourth(u).over(_inner(u, u), _inner(u, u))
                spread.append(_fourth(entry).times(evenness))
        return max([_fourth(delta, 2 * self._decays[i]), *spread])

    def _vectors(self, direction: Direction) -> list[Vector]:
        return [self._heading(heading) for heading in direction]

    def squared_angles(self, first: Direction, second: Direction) -> tuple[Order, Order]:
        """cos² and sin² of the angle between two spikes."""
        us, vs = self._vectors(first), self._vectors(second)
        cosine = max(_along(u, v).over(_inner(v, v)) for u in us for v in vs)
        if [heading.weight for heading in first] != [heading.weight for heading in second]:
            return cosine, ONE
        return cosine, max(u.squared_sine(v) for u, v in zip(us, vs, strict=True))
