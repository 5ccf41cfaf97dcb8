"""A plane of scenarios: two of one scenario's numbers, each over a range."""

import dataclasses
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from hdviz.errors import Argument, InputError, quoted
from hdviz.model.covariances import Spike, Spiked
from hdviz.model.parameters import Parameter, parameters
from hdviz.model.parts import Choice
from hdviz.model.scenario import Scenario, read_scenario

SPIKE = "all.covariance.spikes.0.exponent"


@dataclass(frozen=True)
class Axis:
    parameter: Parameter
    low: float
    high: float

    @classmethod
    def over(cls, parameter: Parameter, ends: Sequence[float] | None, argument: str) -> Self:
        """Without `ends`, over the parameter's usual range."""
        if ends is None:
            return cls(parameter, *parameter.number.usual)
        given = list(ends) if hasattr(ends, "__iter__") else []
        checked = sorted({parameter.number.read(end, argument) for end in given})
        if len(given) != 2 or len(checked) != 2:
            raise InputError(
                Argument(argument),
                f" is {quoted(ends)}. Give two different ends, such as {parameter.number.usual}.",
                code="empty_range",
            )
        return cls(parameter, *checked)

    def at(self, fraction: float) -> float:
        value = self.low + fraction * (self.high - self.low)
        if self.parameter.number.whole:
            return round(value)
        # As short as it can be written without leaving its place in a narrow range.
        shortened = (float(f"{value:.{digits}g}") for digits in range(1, 18))
        return next(s for s in shortened if abs(s - value) <= 2e-5 * (self.high - self.low))

    def values(self, cells: int) -> list[float]:
        """The centres of the cells."""
        if self.parameter.number.whole and self.high - self.low < cells:
            return list(range(int(self.low), int(self.high) + 1))
        return list(dict.fromkeys(self.at((cell + 0.5) / cells) for cell in range(cells)))


@dataclass(frozen=True)
class Plane:
    scenario: Scenario
    x: Axis
    y: Axis

    @classmethod
    def named(
        cls,
        scenario: Scenario,
        x: str | None = None,
        y: str | None = None,
        x_range: Sequence[float] | None = None,
        y_range: Sequence[float] | None = None,
    ) -> Self:
        offered = parameters(read_scenario(scenario))
        across = _named(offered, x or usual_across(offered), "x")
        others = independent_of(across, offered)
        up = _named(others, y or usual_up(others), "y")
        return cls(
            scenario, Axis.over(across, x_range, "x_range"), Axis.over(up, y_range, "y_range")
        )

    def at(self, x: float, y: float) -> Scenario:
        try:
            return self.y.parameter.set(self.x.parameter.set(self.scenario, x), y)
        except InputError:  # x may be valid only beside the new y
            return self.x.parameter.set(self.y.parameter.set(self.scenario, y), x)

    @property
    def middle(self) -> Scenario:
        """A scenario near the centre, where no round number makes it a special case.

        If those values do not make a scenario, it is the one given.
        """
        try:
            return self.at(self.x.at(0.513), self.y.at(0.513))
        except InputError:
            return self.scenario

    @property
    def key(self) -> Hashable:
        """Equal for planes with the same cells, whatever values the two axes replace."""
        return dataclasses.replace(self.middle, name=""), self.x, self.y


def _named(offered: Mapping[str, Parameter], key: str, argument: str) -> Parameter:
    return offered[Choice(argument, dict.fromkeys(offered, "")).read(key, argument)]


def independent_of(taken: Parameter, offered: Mapping[str, Parameter]) -> dict[str, Parameter]:
    return {key: each for key, each in offered.items() if not set(taken.paths) & set(each.paths)}


def usual_across(offered: Mapping[str, Parameter]) -> str:
    """The spike's exponent or, failing that, a number of the first population."""
    return SPIKE if SPIKE in offered else next(key for key in offered if key.startswith("1."))


def usual_up(offered: Mapping[str, Parameter]) -> str:
    """The last population's signal exponent or, failing that, its size or something to plot."""
    exponents = [
        key
        for key in offered
        if key.endswith("mean.support")
        or (key.endswith("mean.exponent") and key.replace("exponent", "support") not in offered)
    ]
    sizes = [key for key in offered if key.endswith("mean.size")]
    return (exponents or sizes or list(offered)[:1])[-1]


def without_spikes(scenario: Scenario) -> list[int]:
    """The populations whose Σ has no spike exponent to vary."""
    return [
        index
        for index, each in enumerate(scenario.populations)
        if not getattr(each.covariance, "spikes", ())
    ]


def with_spikes(scenario: Scenario) -> Scenario:
    """The scenario with a one-spike Σ, of the same scale, in each of those populations."""
    populations = list(scenario.populations)
    for index in without_spikes(scenario):
        spiked = Spiked(scale=populations[index].covariance.scale, spikes=(Spike(),))
        populations[index] = dataclasses.replace(populations[index], covariance=spiked)
    return Scenario(name=scenario.name, populations=populations, noise=scenario.noise)
