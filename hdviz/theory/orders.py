"""Orders of growth in p, worked out exactly rather than fitted."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scipy.special import zeta

from hdviz.model.means import Mean
from hdviz.model.notation import power_of_p
from hdviz.model.operators.summation import summation_rule
from hdviz.model.runs import PATTERN_BLOCKS

# Exponents are whole multiples of 1/UNIT, so that 1 + 2·(−1/6) is exactly 2/3.
UNIT = 27720 * 10**7


def ticks(exponent: float) -> int:
    return round(exponent * UNIT)


class Order(NamedTuple):
    """p^(power/UNIT) · (log p)^logs. Orders compare by how fast they grow."""

    power: float = 0
    logs: int = 0

    @property
    def known(self) -> bool:
        return not math.isnan(self.power)

    def times(self, *others: "Order") -> "Order":
        power, logs = self
        for other in others:
            power, logs = power + other.power, logs + other.logs
        return Order(power, logs) if power > -math.inf else ZERO

    def over(self, *others: "Order") -> "Order":
        """A ratio whose denominator is identically zero counts as infinite."""
        if ZERO in others:
            return INFINITE
        return self.times(*(Order(-other.power, -other.logs) for other in others))

    def growth(self, start: float, stop: float) -> float:
        """The factor by which a quantity of this order changes from p = start to p = stop."""
        logs = (math.log(stop) / math.log(start)) ** self.logs
        return (stop / start) ** (self.power / UNIT) * logs

    def latex(self) -> str:
        if math.isinf(self.power):
            return r"\infty" if self.power > 0 else "0"
        return power_of_p(1, round(self.power / UNIT, 11), self.logs) if self.known else r"\neq 0"


ONE, ZERO, INFINITE = Order(), Order(-math.inf), Order(math.inf)
UNKNOWN = Order(math.nan)  # of something that is not zero


def power_of(exponent: float) -> Order:
    return Order(ticks(exponent))


class Region(NamedTuple):
    """The `first` or `last` length · p^extent coordinates, or an `axis`, `contrast` or `pattern`.

    For those three, `extent` is its number.
    """

    kind: str
    extent: int
    length: int = 1

    def meet(self, other: "Region") -> "Region | None":
        """The intersection for all large p. A contrast is orthogonal to everything else."""
        if self == other:
            return self
        small, large = sorted((self, other))
        if large.kind == "pattern":  # it sums to zero only over all the coordinates
            return None if small.kind in ("pattern", "contrast") or small == EVERYWHERE else small
        if "contrast" in (small.kind, large.kind) or large.kind == "axis":
            return None
        if EVERYWHERE in (self, other):
            return other if self == EVERYWHERE else self
        if small.kind == "axis":
            inside = large.kind == "first" and (large.extent or small.extent < large.length)
            return small if inside else None
        return small if small.kind == large.kind else None

    def height(self, part: "Region") -> float:
        """Its value on a part of itself. Only a pattern's is not 1: it is a cosine."""
        if self.kind != "pattern" or part == self:
            return 1
        block = PATTERN_BLOCKS - 1 if part.kind == "last" else 0
        return 2**0.5 * math.cos(math.pi * (self.extent + 1) * (block + 0.5) / PATTERN_BLOCKS)

    def total(self, decay: int) -> list[tuple[Order, float]]:
        """The leading terms of Σ j^−decay over the region."""
        gamma = decay / UNIT
        if self.kind == "axis":
            return [(ONE, (self.extent + 1) ** -gamma)]
        if self.kind == "pattern":
            return EVERYWHERE.total(decay)
        if self.kind != "first":
            return [(Order((self.extent if self.kind == "last" else UNIT) - decay), self.length)]
        if not self.extent:
            positions, weights = summation_rule(1, self.length + 1)
            return [(ONE, float(weights @ positions**-gamma))]
        if decay == UNIT:
            return [(Order(0, 1), self.extent / UNIT)]
        growing = (Order(self.extent * (UNIT - decay) // UNIT), 1 / (1 - gamma))
        return [growing, (ONE, float(zeta(gamma)))] if decay > UNIT else [growing]


EVERYWHERE = Region("first", UNIT)


class Vector:
    """A vector for all large p: a sum of terms coefficient · p^power on a region."""

    def __init__(self, terms: Iterable[tuple[tuple[Region, int], float]]) -> None:
        self.terms = _collect(terms)

    @classmethod
    def on(cls, region: Region) -> "Vector":
        return cls([((region, 0), 1.0)])

    @classmethod
    def difference(cls, first: Mean, second: Mean) -> "Vector":
        return cls([*_terms(first, 1), *_terms(second, -1)])

    def __mul__(self, other: "Vector") -> "Vector":
        """The entrywise product."""
        return Vector(
            (
                (region, power + other_power),
                size * other_size * own.height(region) * others.height(region),
            )
            for (own, power), size in self.terms.items()
            for (others, other_power), other_size in other.terms.items()
            if (region := own.meet(others))
        )

    def __sub__(self, other: "Vector") -> "Vector":
        return Vector([*self.terms.items(), *((key, -size) for key, size in other.terms.items())])

    def series(self, decay: int = 0) -> dict[Order, float]:
        """The terms of Σⱼ vⱼ · j^−decay that do not cancel."""
        return _collect(
            (order.times(Order(power)), size * coefficient)
            for (region, power), size in self.terms.items()
            for order, coefficient in region.total(decay)
        )

    def total(self, decay: int = 0) -> Order:
        return max(self.series(decay), default=ZERO)

    def squared_sine(self, other: "Vector") -> Order:
        """Of the angle between two vectors."""
        own, others, both = (a * b for a, b in [(self, self), (other, other), (self, other)])
        area = _collect(
            (first.times(second), sign * a * b)
            for left, right, sign in [(own, others, 1), (both, both, -1)]
            for first, a in left.series().items()
            for second, b in right.series().items()
        )
        return max(area, default=ZERO).over(own.total(), others.total())

    def wave_concentration(self, extreme_end: str) -> Order:
        """The order of Σₗ (v′hₗ)⁴ over waves hₗ: a mass L shared among N of them gives L²/N.

        L equal entries hold frequencies up to 1/L, so with equal variances N = p/L. With rising
        variances their eigenvalues span the larger of L/p and 1/L². A span w holds p·w of them
        inside the spectrum, and p·w^(3/2) at its edge.
        """

        def concentration(region: Region) -> int:
            s = {"axis": 0, "pattern": UNIT}.get(region.kind, region.extent)
            if not extreme_end:
                return 3 * s - UNIT
            span = max(s - UNIT, -2 * s)
            return 2 * s - UNIT - (3 * span // 2 if region.kind == extreme_end else span)

        orders = (Order(4 * power + concentration(region)) for region, power in self.terms)
        return max(orders, default=ZERO)


def _terms(mean: Mean, sign: int) -> Iterator[tuple[tuple[Region, int], float]]:
    for number, size, exponent in mean.patterns():
        yield (Region("pattern", number), ticks(exponent)), sign * size
    for size, exponent, support, at, count in mean.stretches():
        region = Region(at, ticks(support), count)
        if region.extent == UNIT:
            region = EVERYWHERE
        elif region == Region("first", 0):
            region = Region("axis", 0)
        yield (region, ticks(exponent)), sign * size


def _collect(terms: Iterable[tuple[tuple, float]]) -> dict:
    """Add up like terms, and drop those that cancel."""
    groups = defaultdict(list)
    for key, size in terms:
        groups[key].append(size)
    sums = {key: (math.fsum(sizes), max(map(abs, sizes))) for key, sizes in groups.items()}
    return {key: total for key, (total, largest) in sums.items() if abs(total) > 1e-14 * largest}
