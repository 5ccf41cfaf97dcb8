"""What a study varies: p or, at a fixed p, one number of the scenario or of the rules."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from hdviz.errors import Argument, InputError, quoted
from hdviz.model.parameters import parameters, with_value
from hdviz.model.parts import Choice, Number
from hdviz.model.scenario import DIMENSION, Scenario, read_dims, read_scenario
from hdviz.model.setting import Setting
from hdviz.model.sizes import FIXED_SIZE, round_half_up
from hdviz.phrases import counted
from hdviz.rules.catalog import PENALTY_RANGE
from hdviz.simulation.runner import Outcome

P, RATIO = "p", "p/n"
USUAL_P = 256
_P_TITLE = "Number of features p"
_RATIO = Number("p/n", 0, 1e12, (0.25, 16), 0.05, above_low=True)
PENALTY, SELECT = "rule.penalty", "rule.select"
RULE_AXES = {
    PENALTY: Number("Penalty λ", *PENALTY_RANGE, (0.01, 1000), 0.1),
    SELECT: Number("Features kept", 1, 10**9, (1, USUAL_P), 1, whole=True),
}
USUAL_RULES = {PENALTY: "regularised", SELECT: "corrected"}  # one that each of those axes changes


def axes(scenario: Scenario, rules: bool = False) -> dict[str, tuple[str, Number]]:
    """Everything that can be varied, by name, with its title and the values that it may take."""
    own = {key: (each.label, each.number) for key, each in parameters(scenario).items()}
    ratio = "p/n: features per training sample", _RATIO
    own |= {key: (number.label, number) for key, number in RULE_AXES.items() if rules}
    return {P: (_P_TITLE, DIMENSION), RATIO: ratio} | own


def is_logarithmic(over: str, low: float, high: float) -> bool:
    """Whether a range is better spaced by ratios than by differences."""
    return low > 0 and high >= low * (4 if over == RATIO else 16 if over in RULE_AXES else 100)


class Along:
    """The axis of a study: the `values` of `over`. `p` is None when it is p that varies."""

    over: str
    values: tuple[float, ...]
    p: int | None

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def symbol(self) -> str:
        """Such as "ρ", or the words for a number that has no letter."""
        if self.over in (P, RATIO):
            return self.over
        label = self.title.partition(", ")[0]
        letters = [word for word in label.split()[-2:] if len(word) == 1 and word.isalpha()]
        return letters[-1] if letters else label[0].lower() + label[1:]

    @property
    def column(self) -> str:
        """The column of a table that holds the values."""
        return "p" if self.p is None else "value"

    def name(self, value: float) -> str:
        if self.over == SELECT:
            return counted(int(value), "feature")
        return f"{self.symbol} = {value:{',' if isinstance(value, int) else 'g'}}"

    def place(self, value: float) -> str:
        """`name`, and p where that is fixed."""
        return self.name(value) + (f" and p = {self.p:,}" if self.p else "")


class TableAxis(Along):
    """That of a table of results. One that has been through a file has lost the axis's title."""

    def __init__(self, table: pd.DataFrame) -> None:
        self.over = table["over"].iloc[0] if "over" in table else P
        self.p = None if self.over == P else int(table["p"].iloc[0])
        self.values = tuple(table[self.column].unique().tolist())
        self._title = table.attrs.get("axis", self.over) if self.p else _P_TITLE

    @property
    def title(self) -> str:
        return self._title


@dataclass(frozen=True)
class Design(Along):
    """A scenario at each value along an axis."""

    scenario: Scenario
    over: str
    values: tuple[float, ...]
    p: int | None = None

    @classmethod
    def over_p(cls, scenario: Scenario, dims: Iterable[int]) -> Self:
        return cls(read_scenario(scenario), P, tuple(read_dims(dims)))

    @classmethod
    def read(cls, scenario: Scenario, over: str, values: Iterable[float], p: int | None) -> Self:
        offered = axes(read_scenario(scenario), rules=True)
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
        if self.over in RULE_AXES:
            return [self.scenario.at(self.p)] * len(self.values)
        if self.over == RATIO:
            return [_at_ratio(self.scenario, self.p, ratio) for ratio in self.values]
        parameter = parameters(self.scenario)[self.over]
        return [parameter.set(self.scenario, value).at(self.p) for value in self.values]

    @property
    def title(self) -> str:
        return axes(self.scenario, rules=True)[self.over][0]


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
