"""Orders of growth in p, worked out exactly rather than fitted."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from scipy.special import zeta

from hdviz.model.means import Mean
from hdviz.model.notation import numeral

# Exponents are whole multiples of 1/UNIT, so that 1 + 2·(−1/6) is exactly 2/3.
UNIT = 27720 * 10**7


def ticks(exponent: float) -> int:
    return round(exponent * UNIT)


class Order(NamedTuple):
    """p^(power/UNIT) · (log p)^logs. Orders compare by how fast they grow."""

    power: float = 0
    logs: int = 0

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
        power = {0: "", UNIT: "p"}.get(int(self.power), f"p^{{{numeral(self.power / UNIT)}}}")
        logs = {0: "", 1: r"\log p"}.get(self.logs, rf"(\log p)^{{{self.logs}}}")
        return power + logs or "1"


ONE, ZERO, INFINITE = Order(), Order(-math.inf), Order(math.inf)


def power_of(exponent: float) -> Order:
    return Order(ticks(exponent))


class Region(NamedTuple):
    """Coordinates: the `first` or `last` p^extent, one `axis`, `contrast` or `pattern`."""

    kind: str
    extent: int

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
        return small if large.kind == ("first" if small.kind == "axis" else small.kind) else None

    def total(self, decay: int) -> list[tuple[Order, float]]:
        """The leading terms of Σ j^−decay over the region."""
        gamma = decay / UNIT
        if self.kind == "axis":
            return [(ONE, (self.extent + 1) ** -gamma)]
        if self.kind != "first":
            return [(Order((self.extent if self.kind == "last" else UNIT) - decay), 1)]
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
            ((region, power + other_power), size * other_size)
            for (own, power), size in self.terms.items()
            for (others, other_power), other_size in other.terms.items()
            if (region := own.meet(others))
        )

    def total(self, decay: int = 0) -> Order:
        """The order of Σⱼ vⱼ · j^−decay, after any cancellation."""
        series = _collect(
            (order.times(Order(power)), size * coefficient)
            for (region, power), size in self.terms.items()
            for order, coefficient in region.total(decay)
        )
        return max(series, default=ZERO)

    def wave_concentration(self) -> Order:
        """The order of Σₗ (v′hₗ)⁴ over waves hₗ: L equal entries spread over p/L of them."""
        whole = {"axis": 0, "pattern": UNIT}
        extents = [(whole.get(region.kind, region.extent), power) for region, power in self.terms]
        return max((Order(4 * power + 3 * s - UNIT) for s, power in extents), default=ZERO)


def _terms(mean: Mean, sign: int) -> Iterator[tuple[tuple[Region, int], float]]:
    for number, size, exponent in mean.patterns():
        yield (Region("pattern", number), ticks(exponent)), sign * size
    for size, exponent, support, at in mean.stretches():
        region = Region(at, ticks(support))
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
