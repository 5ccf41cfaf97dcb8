"""The order in p of every quantity in the paper's assumptions, from what each part declares."""

import functools
import itertools

from hdviz.model.covariances import Profile
from hdviz.model.means import Mean
from hdviz.model.runs import Heading
from hdviz.model.scenario import Scenario
from hdviz.model.sizes import size_exponent
from hdviz.theory.orders import EVERYWHERE, ZERO, Order, Region, Vector, power_of, ticks

ONES = Vector.on(EVERYWHERE)


@functools.lru_cache(maxsize=1024)
def _difference(first: Mean, second: Mean) -> Vector:
    return Vector.difference(first, second)


@functools.lru_cache(maxsize=64)
def _on(kind: str, number: int) -> Vector:
    return Vector.on(Region(kind, number))


@functools.lru_cache(maxsize=4096)
def _inner(first: Vector, second: Vector, decay: int = 0) -> Order:
    return (first * second).total(decay)


def _along(direction: Vector, vector: Vector) -> Order:
    """(vector′direction)², for the direction at unit length."""
    inner = _inner(direction, vector)
    return inner.times(inner).over(_inner(direction, direction))


class Limits:
    """Each Σ is taken as diag(j^−decay) + Σ λuu′, which bounds it above and below."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.populations = range(scenario.k)
        self.pairs = list(itertools.permutations(self.populations, 2))
        self.sizes = [power_of(size_exponent(each.n)) for each in scenario.populations]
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
        if self._profiles[i].waves:
            bulk = delta.wave_concentration()
        else:
            bulk = (delta * delta * delta * delta).total(2 * self._decays[i])
        shares = [_along(u, delta).times(value) for value, u in self._spikes[i]]
        return max([bulk, *(share.times(share) for share in shares)])
