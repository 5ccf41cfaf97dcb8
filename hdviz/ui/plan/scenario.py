"""A plan for a scenario: targets in, sample sizes out, and a simulation that tries them."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from hdviz.charts.planning import plan_chart
from hdviz.charts.style import dimension_label
from hdviz.experiments.planning.plan import METHODS, Plan, fine_percent
from hdviz.experiments.planning.scenario import Planning, achieved, confirmation
from hdviz.jobs import Job
from hdviz.model.scenario import Scenario
from hdviz.report.snippets import python_for
from hdviz.simulation.runner import CORES
from hdviz.ui.explore.settings import PLANNED_P, POWERS, REPLICATES, SEED
from hdviz.ui.plan import parts
from hdviz.ui.runtime.dragging import is_dragging
from hdviz.ui.runtime.results import kept
from hdviz.ui.runtime.simulating import Simulation
from hdviz.ui.runtime.work import Offer, Work
from hdviz.ui.widgets import control

_TITLES = ["", "Samples", "Target", "Predicted", "Simulated (95% interval)", "Floor"]
_AT_ONCE_SECONDS = 0.02  # not worth drawing a rough plan first
_CORRECTED = ("exact", "simulated")


def _job(planning: Callable[[], Planning]) -> Job[Plan]:
    return Job("Checking the plan.", planning().steps, planning().seconds)


class ScenarioPlanner:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._p = scenario, scenario.reachable([PLANNED_P.get()])[0]
        self._goal = parts.current_goal(scenario.k)
        key = ("plan", scenario, self._p, self._goal)
        planning = partial(kept, "planning", key, partial(Planning, scenario, self._p, self._goal))
        self._work = work = Work("plan", scenario, key, partial(_job, planning))
        if work.value is None and not is_dragging() and work.job.seconds_left < _AT_ONCE_SECONDS:
            work.now()
        self._plan: Plan = work.value or planning().rough

    @property
    def _python(self) -> str:
        arguments = ", ".join(parts.goal_arguments(self._goal))
        lines = [f"plan = hdviz.plan_samples(scenario, {self._p}, {arguments})", "print(plan)"]
        if self._plan.sizes:
            draws = f"replicates={REPLICATES.get()}, seed={SEED.get()}"
            lines.append(f"print(hdviz.simulate_plan(plan, {draws}).round(4).to_string())")
        if self._plan.sizes and self._plan.threshold:
            lines += parts.threshold_lines("plan")
        return python_for(self._scenario, *lines)

    def draw(self) -> None:
        plan = self._plan
        sentence = plan.sentence(parts.bold)
        if self._work.value is None:
            sentence = f"{sentence} Checking that…" if plan.sizes else "Working out the plan…"
        self._frame = parts.PlanDisplay(sentence, plan_chart(plan), self._python, self._scenario.k)
        self._show_table()
        with self._frame.aside:
            if not self._scenario.fixed_p:
                self._features_control()
            parts.target_controls(plan.names)
            parts.trade_controls(plan.names)

    def _features_control(self) -> None:
        options = sorted({*self._scenario.reachable(POWERS), self._p})
        label, shown = "Number of features p", {"options": options, "format_func": dimension_label}
        control(st.select_slider, label, "features", self._p, PLANNED_P.set, **shown)

    def _show_table(self, simulated: pd.DataFrame | None = None, absent: str = "…") -> None:
        plan, rows = self._plan, []
        assert plan.floor
        for i, name in enumerate(plan.names):
            trial = absent
            if simulated is not None:
                error, low, high = map(fine_percent, simulated.loc[i, ["error", "low", "high"]])
                mark = ":green[✓]" if simulated.loc[i, "on_target"] else ":red[✗ above target]"
                trial = f"{error} ({low} to {high}) {mark}"
            target, planned = fine_percent(plan.goal.targets[i]), ["none", "–", "–"]
            if plan.sizes:
                planned = [f"**{plan.sizes[i]:,}**", fine_percent(plan.errors[i]), trial]
            rows.append([name, planned[0], target, *planned[1:], fine_percent(plan.floor[i])])
        self._frame.show_table(_TITLES, rows)

    def complete(self) -> None:
        frame = self._frame
        offer = Offer(self._python, "Check the plan", "Not checked.", "Lower p.", cores=CORES)
        waiting = not self._work.run(frame.progress, offer)
        if not waiting and self._plan is not self._work.value:
            self._plan = self._work.value
            frame.chart.redraw(plan_chart(self._plan))
            frame.python.code(self._python)
        plan, sentence = self._plan, self._plan.sentence(parts.bold)
        if plan.method not in _CORRECTED:
            sentence += " **This is by the formula alone**, which can be wrong for this model."
        frame.sentence.markdown(sentence)
        self._show_table(absent="not simulated" if waiting else "…")
        caption = f"Planned with {METHODS[plan.method]}."
        if plan.method == "simulated":
            caption += " A plan must pass by the whole 95% interval of that simulation."
        caption += " The floor is the error with unlimited samples"
        caption += (
            f", at the {'same' if plan.sizes else 'best'} threshold." if plan.threshold else "."
        )
        if plan.sizes and not waiting:
            caption += self._confirm(sentence)
        if plan.sizes and plan.threshold:
            caption += " " + parts.threshold_note(plan.threshold, plan.names[0])
        frame.progress.finish(caption)

    def _confirm(self, sentence: str) -> str:
        """Try the plan out afresh, and say so."""
        plan, replicates = self._plan, REPLICATES.get()
        simulation = Simulation("confirmation", *confirmation(plan), replicates, SEED.get())

        def so_far() -> None:
            self._show_table(achieved(plan, simulation.outcomes) if simulation.outcomes else None)

        simulation.run(self._frame.progress, so_far, self._python)
        if not simulation.whole:
            self._show_table(absent="not simulated")
            return ""
        simulated = achieved(plan, simulation.outcomes)
        self._show_table(simulated)
        if not simulated["on_target"].all():
            advice = "Allow more samples."
            if plan.method in _CORRECTED:
                advice = (
                    "By chance, that happens to a class right on target in one run of 40. Raise "
                    "the replicates to tell."
                )
            self._frame.sentence.markdown(f"{sentence} **This run is above a target.** {advice}")
        return (
            f" Simulated afresh {replicates:,} times; ✓ means that the interval reaches down to "
            "the target."
        )
