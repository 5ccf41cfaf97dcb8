"""The planner's page: targets in, sample sizes out, and a simulation that tries them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

import pandas as pd
import streamlit as st

from hdviz.charts.planning import plan_chart
from hdviz.charts.style import Figure, dimension_label
from hdviz.experiments import planning
from hdviz.experiments.curves import tally_errors
from hdviz.experiments.planning import COST, MOST_PLANNED_SAMPLES, TARGET, Goal, Plan
from hdviz.model.scenario import MOST_POPULATIONS, Scenario
from hdviz.model.setting import Setting
from hdviz.phrases import listed
from hdviz.simulation.runner import Batch
from hdviz.ui.chart import Chart
from hdviz.ui.explore.settings import PAGE_DIMENSION, POWERS, REPLICATES, SEED
from hdviz.ui.explore.snippets import python_for
from hdviz.ui.runtime.work import Progress, checkpoint, recall, remember
from hdviz.ui.state import Linked, linked_choice, linked_flag, linked_number, linked_numbers
from hdviz.ui.text import as_text, heading
from hdviz.ui.widgets import choose, control, is_typing, number_control

SOURCES = {"scenario": "A scenario", "pilot": "Pilot data"}
SOURCE = linked_choice("source", SOURCES)
FEATURES = linked_number("features", 1024, PAGE_DIMENSION)
TARGETS = linked_numbers("targets", (0.05,), TARGET, range(1, MOST_POPULATIONS + 1))
COSTS = linked_numbers("costs", (1.0,), COST, range(1, MOST_POPULATIONS + 1))
MOVED = linked_flag("moved", True)
METHODS = {
    "exact": "the exact error",
    "normal": "the normal approximation (2.3)",
    "bound": "the bound (3.2)",
}


def _for_each(setting: Linked[tuple], k: int) -> tuple[float, ...]:
    """The last value serves any classes past the end of the list."""
    values = setting.get()
    return (*values, *values[-1:] * k)[:k]


def current_goal(k: int) -> Goal:
    return Goal.read(k, _for_each(TARGETS, k), _for_each(COSTS, k), MOVED.get())


def goal_arguments(goal: Goal) -> str:
    fixed = "" if MOVED.get() else ", move_threshold=False"
    return f"targets={list(goal.targets)}, costs={list(goal.costs)}{fixed}"


@dataclass(frozen=True)
class Answer:
    """A plan, and what the page needs to show it and to try it out."""

    plan: Plan
    names: Sequence[str]
    setting: Setting
    python: str
    doubt: str = ""  # Markdown: how far to trust it
    trial: str = "this scenario"
    basis: str = ""  # Markdown that opens the sentence

    def sentence(self) -> str:
        return f"{self.basis}{self._verdict()} {self.doubt}"

    def _verdict(self) -> str:
        plan = self.plan
        if plan.sizes:
            amounts = (
                f"**{n:,}** from {as_text(name)}"
                for n, name in zip(plan.sizes, self.names, strict=True)
            )
            return f"To meet the targets, take {listed(amounts)}."
        floors = listed(f"{min(floor, 1):.1%}" for floor in plan.floor)
        if all(floor < target for floor, target in zip(plan.floor, plan.goal.targets, strict=True)):
            return f"These targets need **more than {MOST_PLANNED_SAMPLES:,} samples** a class."
        return (
            f"**No sample size is enough.** Even with unlimited samples the errors are {floors}: "
            "a new point's own noise does not average away."
        )


def scenario_answer(scenario: Scenario, final: bool) -> Answer:
    """Unless `final`, the quick plan from the normal approximation may stand in for it."""
    p, goal = FEATURES.get(), current_goal(scenario.k)
    setting, key = scenario.at(p), ("plan", scenario, p, goal)
    plan = recall(key)
    if plan is None and (final or not planning.exact_is_affordable(setting)):
        if final:
            checkpoint()
        plan = remember(key, planning.plan_samples(scenario, p, **asdict(goal)))
    python = python_for(
        scenario,
        f"plan = hdviz.plan_samples(scenario, {p}, {goal_arguments(goal)})",
        "print(plan)",
        f"print(hdviz.simulate_plan(plan, scenario, {p}, {REPLICATES.get()}, seed={SEED.get()}))",
    )
    names = [f"population {i + 1}" for i in range(scenario.k)]
    if plan is None:
        rough = planning.plan_samples(scenario, p, **asdict(goal), exact=False)
        return Answer(rough, names, setting, python, "Checking that against the exact error…")
    return Answer(plan, names, setting, python)


def source_control() -> None:
    choose("Plan for", "source", SOURCES, SOURCE.get(), SOURCE.set, buttons=True)


def features_control() -> None:
    options = sorted({*POWERS, FEATURES.get()})
    label = "Number of features p"
    control(
        st.select_slider,
        label,
        "features",
        FEATURES.get(),
        FEATURES.set,
        options=options,
        format_func=dimension_label,
    )


def _one_of(setting: Linked[tuple], k: int, index: int, value: float) -> None:
    values = _for_each(setting, k)
    setting.set((*values[:index], value, *values[index + 1 :]))


def goal_controls(names: Sequence[str]) -> None:
    k, goal = len(names), current_goal(len(names))
    for index, name in enumerate(names):
        change = partial(_one_of, TARGETS, k, index)
        label = f"Highest error for {as_text(name)}"
        number_control(TARGET, f"target-{index}", goal.targets[index], change, is_typing(), label)
    if k == 2:
        hint = "The paper's rule splits at w = 0. Moving that trades one error for the other."
        control(st.toggle, "Let the threshold move", "moved", MOVED.get(), MOVED.set, help=hint)
    with st.expander("Cost of one sample"):
        for index, name in enumerate(names):
            change = partial(_one_of, COSTS, k, index)
            number_control(
                COST, f"cost-{index}", goal.costs[index], change, True, f"From {as_text(name)}"
            )


class Planner:
    def __init__(self, answer: Answer) -> None:
        self.answer = answer
        self._sentence = heading("How many samples do I need?", answer.sentence())

    def _figure(self) -> Figure:
        plan = self.answer.plan
        return plan_chart(
            planning.error_surface(plan), plan.sizes and plan.sizes[:2], self.answer.names[:2]
        )

    def draw(self) -> None:
        self.chart = Chart("plan", self._figure(), "clamp(340px, 100vh - 400px, 640px)")
        self._table = st.container(key="plan-table").empty()
        self._show_table(None)
        self.progress = Progress()
        st.container(key="detail").popover("Python", icon=":material/code:").code(
            self.answer.python
        )

    def revise(self, answer: Answer) -> None:
        changed, self.answer = answer.plan is not self.answer.plan, answer
        if changed:
            self._sentence.markdown(answer.sentence())
            self.chart.redraw(self._figure())
            self._show_table(None)

    def _on_target(self, simulated: pd.DataFrame) -> list[bool]:
        targets = self.answer.plan.goal.targets
        return list(map(planning.is_confirmed, targets, simulated.error, simulated.replicates))

    def _show_table(self, simulated: pd.DataFrame | None, absent: str = "…") -> None:
        plan = self.answer.plan
        rows = [
            "| | Samples | Target | Predicted | Simulated (95% interval) | Floor |",
            "|---" * 6 + "|",
        ]
        for i, name in enumerate(self.answer.names):
            target, trial = plan.goal.targets[i], absent if plan.sizes else "none"
            if simulated is not None:
                error, low, high = simulated.loc[i, ["error", "low", "high"]]
                verdict = ":green[✓]" if self._on_target(simulated)[i] else ":red[✗ misses]"
                trial = f"{error:.1%} ({low:.1%} to {high:.1%}) {verdict}"
            planned = f"**{plan.sizes[i]:,}**" if plan.sizes else "none"
            cells = [as_text(name), planned, f"{target:.1%}", f"{plan.errors[i]:.1%}", trial]
            rows.append(f"| {' | '.join(cells)} | {plan.floor[i]:.1%} |")
        self._table.markdown("\n".join(rows))

    def confirm(self) -> None:
        plan, k = self.answer.plan, len(self.answer.names)
        caption = (
            f"Planned with {METHODS[plan.method]}. The floor is the error with unlimited samples."
        )
        if plan.sizes:
            experiment, settings = planning.confirmation(plan, self.answer.setting)

            def show(batches: list[Batch]) -> None:
                self._show_table(tally_errors(batches, k))

            batches = self.progress.simulate(
                experiment, settings, REPLICATES.get(), SEED.get(), show, self.answer.python
            )
            if not batches:
                self._show_table(None, "not simulated")
                return
            simulated = tally_errors(batches, k)
            self._show_table(simulated)
            if not all(self._on_target(simulated)):
                self._sentence.markdown(
                    f"{self.answer.sentence()} **Simulation misses a target**, so the normal "
                    "approximation is poor here: allow more."
                )
            caption += f" Simulated {REPLICATES.get():,} times from {self.answer.trial}; "
            caption += "✓ is on target, within Monte Carlo error."
        if plan.threshold:
            first = as_text(self.answer.names[0])
            caption += (
                f" The threshold moves: choose {first} "
                f"when the rule's statistic w is below **{plan.threshold:.4g}**, not 0."
            )
        if k > 2:
            caption += " The chart holds the other classes at their planned sizes."
        self.progress.finish(caption)
