"""What a study varies: p, or one number of the scenario at a fixed p."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from hdviz.errors import Argument, InputError, quoted
from hdviz.model.parameters import parameters, with_value
from hdviz.model.parts import Choice, Number
from hdviz.model.scenario import DIMENSION, Scenario, read_dims, read_scenario
from hdviz.model.setting import Setting
from hdviz.model.sizes import FIXED_SIZE, round_half_up
from hdviz.simulation.runner import Outcome

P, RATIO = "p", "p/n"
USUAL_P = 256
_RATIO = Number("p/n", 0, 1e12, (0.25, 16), 0.05, above_low=True)


def axes(scenario: Scenario) -> dict[str, tuple[str, Number]]:
    """Everything that can be varied, by name, with its title and the values that it may take."""
    own = {key: (each.label, each.number) for key, each in parameters(scenario).items()}
    ratio = "p/n: features per training sample", _RATIO
    return {P: ("Number of features p", DIMENSION), RATIO: ratio} | own


def is_logarithmic(over: str, low: float, high: float) -> bool:
    """Whether a range is better spaced by ratios than by differences."""
    return low > 0 and high >= low * (4 if over == RATIO else 100)


@dataclass(frozen=True)
class Design:
    """A scenario at each of the `values` of `over`. `p` is None when it is p that varies."""

    scenario: Scenario
    over: str
    values: tuple[float, ...]
    p: int | None = None

    @classmethod
    def over_p(cls, scenario: Scenario, dims: Iterable[int]) -> Self:
        return cls(read_scenario(scenario), P, tuple(read_dims(dims)))

    @classmethod
    def read(cls, scenario: Scenario, over: str, values: Iterable[float], p: int | None) -> Self:
        offered = axes(read_scenario(scenario))
        _, number = offered[Choice("over", dict.fromkeys(offered, "")).read(over, "over")]
        listable = isinstance(values, Iterable) and not isinstance(values, str)
        given = list(values) if listable and getattr(values, "shape", None) != () else []
        if not given:
            raise InputError(
                Argument("values"),
                f" is {quoted(values)}. Give a list of at least one number.",
                code="wrong_type",
            )
        checked = tuple(dict.fromkeys(number.read(value, "values") for value in given))
        if over == P:
            return cls(scenario, P, checked)
        p = scenario.reachable([USUAL_P])[0] if p is None else int(DIMENSION.read(p, "p"))
        return cls(scenario, over, checked, p)

    def settings(self) -> list[Setting]:
        if self.p is None:
            return [self.scenario.at(int(p)) for p in self.values]
        if self.over == RATIO:
            return [_at_ratio(self.scenario, self.p, ratio) for ratio in self.values]
        parameter = parameters(self.scenario)[self.over]
        return [parameter.set(self.scenario, value).at(self.p) for value in self.values]

    @property
    def column(self) -> str:
        """The column of a table that holds the values."""
        return "p" if self.p is None else "value"

    @property
    def title(self) -> str:
        return axes(self.scenario)[self.over][0]

    @property
    def symbol(self) -> str:
        """Such as "ρ", or the words for a number that has no letter."""
        if self.over in (P, RATIO):
            return self.over
        label = parameters(self.scenario)[self.over].number.label
        last = label.split()[-1]
        return last if len(last) == 1 and last.isalpha() else label[0].lower() + label[1:]

    def name(self, value: float) -> str:
        return f"{self.symbol} = {value:{',' if isinstance(value, int) else 'g'}}"

    def place(self, value: float) -> str:
        """`name`, and p where that is fixed."""
        return self.name(value) + (f" and p = {self.p:,}" if self.p else "")


def _at_ratio(scenario: Scenario, p: int, ratio: float) -> Setting:
    """p/ratio training samples in all, shared among the populations as the scenario's are."""
    sizes = scenario.at(p).sizes
    for index, size in enumerate(sizes):
        n = round_half_up(min(p / ratio * size / sum(sizes), 1e18))
        if not FIXED_SIZE.low <= n <= FIXED_SIZE.high:
            low, high = ratio_range(scenario, p)
            few = n < FIXED_SIZE.low
            raise InputError(
                f"p/n = {ratio:g} at p = {p:,} gives population {index + 1} too "
                f"{'few' if few else 'many'} samples. Use ",
                Argument("values"),
                f" up to {high:.4g}, or a larger p." if few else f" from {low:.4g} up.",
                code="out_of_range",
            )
        scenario = with_value(scenario, ("populations", index, "n"), n)
    return scenario.at(p)


def ratio_range(scenario: Scenario, p: int) -> tuple[float, float]:
    """The values of p/n between which every population has a valid sample size."""
    sizes = scenario.at(p).sizes
    share = p / sum(sizes)
    return share * max(sizes) / FIXED_SIZE.high, share * min(sizes) / FIXED_SIZE.low


def by_value(outcomes: Iterable[Outcome]) -> list[list[Any]]:
    """The results that have arrived so far, for each of a design's values in turn."""
    groups = itertools.groupby(outcomes, lambda outcome: outcome.index)
    return [[outcome.result for outcome in group] for _, group in groups]
