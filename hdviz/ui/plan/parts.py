"""What the two kinds of plan share: the targets, their controls, and the page's frame."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from hdviz.charts.style import Figure
from hdviz.experiments.planning.goal import COST, TARGET, Goal
from hdviz.model.scenario import MOST_POPULATIONS
from hdviz.phrases import significant
from hdviz.ui.chart import Chart
from hdviz.ui.explore.downloads import python_popover
from hdviz.ui.runtime.work import Progress
from hdviz.ui.state import PRESENTING, Linked, linked_choice, linked_flag, linked_numbers
from hdviz.ui.text import as_text, heading
from hdviz.ui.widgets import choose, control, is_typing, number_control

SOURCES = {"scenario": "A scenario", "pilot": "Pilot data"}
SOURCE = linked_choice("source", SOURCES)
TARGETS = linked_numbers("targets", (0.05,), TARGET, range(1, MOST_POPULATIONS + 1))
COSTS = linked_numbers("costs", (1.0,), COST, range(1, MOST_POPULATIONS + 1))
MOVED = linked_flag("moved", True)
_MOST_PRESENTED_ROWS = 4  # a longer table would leave a projector no room for the chart


def bold(text: str) -> str:
    return f"**{text}**"


def _for_each(setting: Linked[tuple], k: int) -> tuple[float, ...]:
    """The last value serves any classes past the end of the list."""
    values = setting.get()
    return (*values, *values[-1:] * k)[:k]


def current_goal(k: int) -> Goal:
    return Goal.read(k, _for_each(TARGETS, k), _for_each(COSTS, k), MOVED.get())


def goal_arguments(goal: Goal) -> list[str]:
    arguments = [f"targets={list(goal.targets)}"]
    arguments += [f"costs={list(goal.costs)}"] if set(goal.costs) != {1} else []
    return arguments if MOVED.get() else [*arguments, "move_threshold=False"]


def source_control() -> None:
    choose("Plan for", "source", SOURCES, SOURCE.get(), SOURCE.set, buttons=True)


def _one_of(setting: Linked[tuple], k: int, index: int, value: float) -> None:
    values = _for_each(setting, k)
    setting.set((*values[:index], value, *values[index + 1 :]))


def common_target_control(label: str) -> None:
    def change(value: float) -> None:
        TARGETS.set((value,))

    number_control(TARGET, "target", TARGETS.get()[0], change, is_typing(), label, live=True)


def target_controls(names: Sequence[str]) -> None:
    k = len(names)
    for index, (name, target) in enumerate(zip(names, _for_each(TARGETS, k), strict=True)):
        change, label = partial(_one_of, TARGETS, k, index), f"Highest error for {as_text(name)}"
        number_control(TARGET, f"target-{index}", target, change, is_typing(), label, live=True)


def trade_controls(names: Sequence[str]) -> None:
    k = len(names)
    if k == 2:
        hint = "The paper's rule splits at w = 0. Moving that trades one error for the other."
        control(st.toggle, "Let the threshold move", "moved", MOVED.get(), MOVED.set, help=hint)
    with st.expander("Cost of one sample"):
        for index, (name, cost) in enumerate(zip(names, _for_each(COSTS, k), strict=True)):
            change = partial(_one_of, COSTS, k, index)
            number_control(COST, f"cost-{index}", cost, change, True, f"From {as_text(name)}")


def threshold_note(threshold: float, first: str) -> str:
    return (
        f"The threshold moves: choose {as_text(first)} when the rule's statistic w is below "
        f"**{significant(threshold)}**, not 0. *Python* shows how to give a classifier that "
        "threshold, or have it set its own from the two targets."
    )


def threshold_lines(plan: str, preprocessing: str = "") -> list[str]:
    return [
        "",
        "# The paper's rule at the plan's threshold, to fit to the study's data:",
        f"rule = hdviz.DistanceClassifier({preprocessing}threshold={plan}.threshold)",
        "# Or the adjusted rule, which sets its own from the data and the targets:",
        f"rule = hdviz.DistanceClassifier({preprocessing}targets={plan}.goal.targets)",
    ]


class PlanDisplay:
    """The sentence, the chart and the table, with a column for the controls in `aside`."""

    def __init__(self, sentence: str, figure: Figure, python: str, classes: int) -> None:
        self._tabled = not PRESENTING.get() or classes <= _MOST_PRESENTED_ROWS
        height = "clamp(340px, 100vh - 400px, 640px)"
        if PRESENTING.get():
            rows = classes + 1 if self._tabled else 0
            height = f"max(280px, 100vh - {13 + 3.2 * rows:g}vw)"
        self.sentence = heading("How many samples do I need?", sentence)
        main, aside = st.container(key="wide").columns([2.7, 1], gap="medium")
        with main:
            self.chart = Chart("plan", figure, height)
            self._table = st.container(key="plan-table").empty()
            self.progress = Progress()
            with st.container(key="detail"):
                self.python = python_popover(python)
        self.aside = aside.container(key="detail-aside")
        with self.aside:
            source_control()

    def show_table(self, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        lines = (f"| {' | '.join(cells)} |" for cells in (titles, ["---"] * len(titles), *rows))
        self._table.markdown("\n".join(lines) if rows and self._tabled else "")
