"""A plan for a scenario: targets in, sample sizes out, and a simulation that tries them."""

import pandas as pd
import streamlit as st

from hdviz.charts.planning import plan_chart
from hdviz.charts.style import dimension_label
from hdviz.experiments.planning.plan import METHODS, Plan, percent
from hdviz.experiments.planning.scenario import Planning, achieved, confirmation
from hdviz.jobs import Job
from hdviz.model.scenario import Scenario
from hdviz.report.snippets import python_for
from hdviz.simulation.runner import CORES
from hdviz.ui.explore.settings import PAGE_DIMENSION, POWERS, REPLICATES, SEED
from hdviz.ui.plan import parts
from hdviz.ui.runtime.work import Offer, kept, recall, remember
from hdviz.ui.state import linked_number
from hdviz.ui.widgets import control

FEATURES = linked_number("features", 1024, PAGE_DIMENSION)
_TITLES = ["", "Samples", "Target", "Predicted", "Simulated (95% interval)", "Floor"]
_AT_ONCE_SECONDS = 0.02  # not worth drawing a rough plan first
_CORRECTED = ("exact", "simulated")


class ScenarioPlanner:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._p = scenario, scenario.reachable([FEATURES.get()])[0]
        self._goal = parts.current_goal(scenario.k)
        self._key = ("plan", scenario, self._p, self._goal)
        self._plan: Plan = recall(self._key)
        self._job: Job[Plan] | None = None
        if self._plan is None:
            self._plan, self._job = kept("plan", self._key, self._start)
            if self._job.seconds_left < _AT_ONCE_SECONDS:
                self._plan, self._job = remember(self._key, self._job.result()), None

    def _start(self) -> tuple[Plan, Job[Plan]]:
        planning = Planning(self._scenario, self._p, self._goal)
        return planning.rough, Job("Checking the plan.", planning.steps, planning.seconds)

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
        sentence = "Working out the plan…" if self._job else plan.sentence(parts.bold)
        if self._job and plan.sizes:
            sentence = f"{plan.sentence(parts.bold)} Checking that…"
        self._frame = parts.PlanDisplay(sentence, plan_chart(plan), self._python)
        self._show_table()
        with self._frame.aside:
            if not self._scenario.fixed_p:
                self._features_control()
            parts.target_controls(plan.names)
            parts.trade_controls(plan.names)

    def _features_control(self) -> None:
        options = sorted({*self._scenario.reachable(POWERS), self._p})
        label, shown = "Number of features p", {"options": options, "format_func": dimension_label}
        control(st.select_slider, label, "features", self._p, FEATURES.set, **shown)

    def _show_table(self, simulated: pd.DataFrame | None = None, absent: str = "…") -> None:
        plan, rows = self._plan, []
        assert plan.floor
        for i, name in enumerate(plan.names):
            trial = absent
            if simulated is not None:
                error, low, high = map(percent, simulated.loc[i, ["error", "low", "high"]])
                mark = ":green[✓]" if simulated.loc[i, "on_target"] else ":red[✗ above target]"
                trial = f"{error} ({low} to {high}) {mark}"
            target, planned = percent(plan.goal.targets[i]), ["none", "–", "–"]
            if plan.sizes:
                planned = [f"**{plan.sizes[i]:,}**", percent(plan.errors[i]), trial]
            rows.append([name, planned[0], target, *planned[1:], percent(plan.floor[i])])
        self._frame.show_table(_TITLES, rows)

    def complete(self) -> None:
        frame = self._frame
        offer = Offer(self._python, "Check the plan", "Not checked.", "Lower p.", cores=CORES)
        waiting = self._job is not None and not frame.progress.run(self._job, offer)
        if self._job and not waiting:
            self._plan = remember(self._key, self._job.result())
            frame.chart.redraw(plan_chart(self._plan))
            frame.python.code(self._python)
        plan, sentence = self._plan, self._plan.sentence(parts.bold)
        if plan.method not in _CORRECTED:
            sentence += " **This is by the formula alone**, which can be wrong for this model."
        frame.sentence.markdown(sentence)
        self._show_table(absent="not simulated" if waiting else "…")
        caption = f"Planned with {METHODS[plan.method]}."
        caption += " The floor is the error with unlimited samples"
        caption += ", at the same threshold." if plan.threshold else "."
        if plan.sizes and not waiting:
            caption += self._confirm(sentence)
        if plan.sizes and plan.threshold:
            caption += " " + parts.threshold_note(plan.threshold, plan.names[0])
        frame.progress.finish(caption)

    def _confirm(self, sentence: str) -> str:
        """Try the plan out afresh, and say so."""
        plan, replicates = self._plan, REPLICATES.get()
        outcomes = self._frame.progress.simulate(
            *confirmation(plan),
            replicates,
            SEED.get(),
            lambda so_far: self._show_table(achieved(plan, so_far) if so_far else None),
            self._python,
            key=self._key,
        )
        if not outcomes:
            self._show_table(absent="not simulated")
            return ""
        simulated = achieved(plan, outcomes)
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
