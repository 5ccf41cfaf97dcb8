"""What Error curves and Compare plot against: p, or any number of the scenario at a fixed p."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import streamlit as st

from hdviz.errors import InputError
from hdviz.experiments.contestants import read_entrants
from hdviz.experiments.design import (
    PENALTY,
    RATIO,
    RULE_AXES,
    SELECT,
    USUAL_P,
    Design,
    P,
    axes,
    is_logarithmic,
    ratio_range,
)
from hdviz.model.parameters import parameters
from hdviz.model.parts import LARGEST, Number
from hdviz.model.scenario import Scenario
from hdviz.model.setting import Setting
from hdviz.simulation.runner import Experiment
from hdviz.ui.explore.settings import P_RANGE, PAGE_DIMENSION, current_sweep
from hdviz.ui.state import Linked, linked_number, linked_numbers
from hdviz.ui.text import as_text
from hdviz.ui.widgets import choose, number_control, span_control

POINTS = 11
USUAL_MOST_SAMPLES = 512  # where p/n starts, until a range is chosen

OVER = Linked("over", P, str)
OVER_RANGE = linked_numbers(
    "over-range", (), Number("An end", -LARGEST, LARGEST, (0, 1)), range(2, 3)
)
OVER_P = linked_number("over-p", USUAL_P, PAGE_DIMENSION)


class Recipe(NamedTuple):
    """Everything that decides the numbers on a chart of the paper's rule."""

    design: Design
    replicates: int
    seed: int


def can_simulate(experiment: Experiment, settings: Sequence[Setting]) -> int:
    """How many of the first settings Python would accept, however long they take."""
    for count, setting in enumerate(settings):
        try:
            experiment.cost(setting)
        except InputError:
            return count
    return len(settings)


class AxisChoice:
    """The link's axis for this scenario and these rules. `problem` says why another is drawn."""

    def __init__(self, scenario: Scenario, rules: Sequence[str] = ()) -> None:
        entrants = read_entrants(rules).values() if rules else []
        self._titles = {
            key: title
            for key, (title, _) in axes(scenario, rules=True).items()
            if key not in RULE_AXES or any(e.takes(key.removeprefix("rule.")) for e in entrants)
        }
        sweep, self.problem = current_sweep(), ""
        design = Design.over_p(scenario, scenario.reachable(sweep.dims))
        (p,) = scenario.reachable([OVER_P.get()])
        if OVER.get() not in self._titles:
            # An axis of the rules' own waits for them in silence, as on a page with one rule.
            if OVER.get() not in RULE_AXES:
                self.problem = (
                    "This scenario has no number like the one chosen as the axis (“over”), so "
                    "the axis is p. Choose an axis under “Against p”."
                )
        elif OVER.get() != P:
            for ends in dict.fromkeys([OVER_RANGE.get(), ()]):
                try:
                    design = _design(scenario, OVER.get(), ends, p)
                    break
                except InputError as error:
                    self.problem = self.problem or f"That range was not drawn. {error}"
        self.design, self.recipe = design, Recipe(design, sweep.replicates, sweep.seed)

    @property
    def note(self) -> str:
        """What a caption must add about the axis."""
        if self.design.over == RATIO:
            return " n counts all training samples, in the scenario's proportions."
        if self.design.over == PENALTY:
            return " λ is in units of the mean variance, tr(S)/p."
        if self.design.over == SELECT:
            return " Each training set keeps the features that differ most between its classes."
        if self.design.over != P:
            return " The axis replaces the sidebar's value."
        scenario = self.design.scenario
        if scenario.fixed_p:
            return " This scenario has one p. For a curve, press “Against p” and choose an axis."
        if (largest := scenario.largest_p) and largest < max(P_RANGE.get()):
            return f" This Σ stores all its numbers, so p stops at {largest:,}."
        return ""

    @property
    def varied(self) -> str:
        """The number of the scenario that the axis takes over, if it is not p."""
        return {P: "", RATIO: "n"}.get(self.design.over, self.design.symbol)

    def show_problem(self) -> None:
        if self.problem:
            st.warning(as_text(self.problem))

    def controls(self) -> None:
        """One button, which opens the choice and its range. The range of p is in the sidebar."""

        def pick(over: str) -> None:
            OVER.set(over)
            OVER_RANGE.set(())

        design = self.design
        # With nothing selected, choosing p is a change too.
        chosen = design.over if design.over == OVER.get() else None
        name = "correlation ρ" if design.symbol == "ρ" else design.symbol  # or it would read as p
        with st.popover(f"Against {name}", key="axis"), st.container(width=340):
            choose("Plot against", "over", self._titles, chosen, pick)
            if design.p:
                self._range_controls(design.p)

    def _range_controls(self, p: int) -> None:
        scenario, over, values = self.design.scenario, self.design.over, self.design.values

        def set_ends(ends: tuple[float, float]) -> None:
            _design(scenario, over, ends, p)  # refuses a range that cannot be drawn
            OVER_RANGE.set(ends)

        span_control(
            axes(scenario, rules=True)[over][1], f"over.{over}", (values[0], values[-1]), set_ends
        )
        if not scenario.fixed_p:
            number_control(PAGE_DIMENSION, "over-p", p, OVER_P.set, True, "At p")


def _design(scenario: Scenario, over: str, ends: tuple[float, ...], p: int) -> Design:
    """Evenly spaced values between the `ends` or, if there are none, over the usual range."""
    number = axes(scenario, rules=True)[over][1]
    if over == RATIO and not ends:
        highest = ratio_range(scenario, p)[1]
        ends = min(p / USUAL_MOST_SAMPLES, highest / 8), highest
    if over == SELECT and not ends:
        ends = 1, max(p, 2)
    low, high = sorted(number.read(end, number.label) for end in ends or number.usual)
    own = parameters(scenario).get(over)
    if own and not ends and number.slider[0] <= own.value(scenario) < low:
        low = own.value(scenario)
    spaced = (np.geomspace if is_logarithmic(over, low, high) else np.linspace)(low, high, POINTS)
    if over == RATIO:
        Design(scenario, over, (low, high), p).settings()  # so that a refusal names what was typed
        # Only whole numbers of samples exist.
        spaced = p / np.maximum(np.rint(p / spaced), 1)
    closeness = max(abs(high), abs(low)) / (high - low) if low < high else 1
    digits = 4 + max(0, math.floor(math.log10(closeness)))
    values = [round(x) if number.whole else float(f"{x:.{digits}g}") for x in spaced.tolist()]
    if ends and over != RATIO:
        values[0], values[-1] = low, high
    design = Design.read(scenario, over, values, p)
    design.settings()  # a value may be valid alone, but not in this scenario
    return design
