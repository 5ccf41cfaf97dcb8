"""A plan from the data on the Classify page. What it works out goes when those data do."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from hdviz.analysis.learners.procedure import TITLES
from hdviz.charts.planning import pilot_chart
from hdviz.charts.results import waiting
from hdviz.charts.style import Figure
from hdviz.experiments.planning.formula import FormulaPilot
from hdviz.experiments.planning.goal import Goal
from hdviz.experiments.planning.learning import curve_steps
from hdviz.experiments.planning.pilot import METHOD, papers_rule
from hdviz.experiments.planning.pilot_plan import PilotPlan, plan_from_curves
from hdviz.experiments.planning.plan import fine_percent
from hdviz.experiments.planning.subsampling import effective_size
from hdviz.jobs import Job
from hdviz.model.scenario import MOST_POPULATIONS
from hdviz.phrases import counted
from hdviz.report.exhibits.theory import survey_of
from hdviz.ui.classify.placeholders import ASK_PAST_SECONDS
from hdviz.ui.classify.session import current_analysis
from hdviz.ui.classify.uploads import show_lost_upload
from hdviz.ui.plan import parts
from hdviz.ui.runtime.work import Offer
from hdviz.ui.shell import page_file
from hdviz.ui.state import linked_choice, linked_flag
from hdviz.ui.text import as_text
from hdviz.ui.widgets import choose, control

BY = linked_choice("method", METHOD.options)
BALANCED = linked_flag("balanced")
_TITLES = ["", "In the pilot", "Planned", "Target", "Predicted error (80% range)"]


class PilotPlanner:
    def __init__(self) -> None:
        self._analysis = analysis = current_analysis()
        self._names = [str(label) for label in analysis.samples.labels]
        self._by_formula = BY.get() == "formula"
        self._procedure = (
            papers_rule(analysis.procedure) if self._by_formula else analysis.procedure
        )
        self._verdict = analysis.evaluation_of(self._procedure).verdict
        job: Job[Any]
        if self._by_formula:
            job = Job.of("Resampling the pilot.", FormulaPilot.of, survey_of(analysis).study)
        else:
            steps = partial(curve_steps, analysis.samples, analysis.procedure, analysis.seed)
            job = Job("Training on parts of the pilot.", steps)
        key = ("pilot", BY.get(), self._procedure, analysis.seed)
        self._job = analysis.workbench.remembered(key, lambda: job)
        self._plan = self._planned() if self._job.value and self._verdict.value else None

    @property
    def _balanced(self) -> bool:
        return BALANCED.get() and not self._by_formula

    @property
    def _goal(self) -> Goal:
        k = len(self._names)
        goal = parts.current_goal(k)
        if self._balanced or k > MOST_POPULATIONS:
            goal = replace(goal, targets=goal.targets[:1] * k, balanced=self._balanced)
        return goal if self._by_formula else replace(goal, costs=(1,) * k, move_threshold=False)

    def _planned(self) -> PilotPlan:
        found, validation = self._job.result(), self._verdict.result()
        if self._by_formula:
            return found.plan(validation, self._goal)
        return plan_from_curves(found, validation, self._goal)

    @property
    def _python(self) -> str:
        arguments = parts.goal_arguments(self._goal)
        arguments = [*arguments, 'method="formula"'] if self._by_formula else arguments[:1]
        arguments += ["balanced=True"] if self._balanced else []
        arguments += ["classifier=classifier", "groups=groups", "batches=batches"]
        arguments += self._analysis.covariate_arguments
        listed = "".join(
            f"    {each},\n" for each in ["X, y", *arguments, f"seed={self._analysis.seed}"]
        )
        lines = [
            self._analysis.python,
            f"pilot = hdviz.plan_from_pilot(\n{listed})",
            "print(pilot)",
        ]
        if self._plan and self._plan.plan.threshold:
            steps = "".join(f"{k}={v!r}, " for k, v in self._procedure.arguments.items())
            lines += parts.threshold_lines("pilot.plan", steps)
        return "\n".join(lines)

    @property
    def _sentence(self) -> str:
        said = self._plan.sentence(parts.bold) if self._plan else "Trying it out…"
        return f"Pilot: *{as_text(self._analysis.title)}*. {said}"

    @property
    def _figure(self) -> Figure:
        return pilot_chart(self._plan) if self._plan else waiting("Working it out …")

    def draw(self) -> None:
        show_lost_upload()
        self._frame = parts.PlanDisplay(
            self._sentence, self._figure, self._python, len(self._names)
        )
        self._show_table()
        with self._frame.aside:
            if self._balanced or len(self._names) > MOST_POPULATIONS:
                what = "balanced error" if self._balanced else "error for any class"
                parts.common_target_control(f"Highest {what}")
            else:
                parts.target_controls(self._names)
            if self._by_formula:
                parts.trade_controls(self._names)
            else:
                hint = "The balanced error is the mean of the classes' errors."
                label = "One target, for the balanced error"
                control(st.toggle, label, "balanced", self._balanced, BALANCED.set, help=hint)
        with st.sidebar:
            self._describe()

    def _describe(self) -> None:
        n, p = self._analysis.samples.values.shape
        title = as_text(self._analysis.title)
        st.markdown(f"**{title}**  \n{n:,} samples of {counted(p, 'feature')}")
        st.caption(f"Rule: {TITLES[self._procedure.rule]}. Preprocessing: as on the Classify page.")
        st.page_link(page_file("classify"), label="Change data or rule", icon=":material/upload:")
        choose(METHOD.label, "method", METHOD.options, BY.get(), BY.set)

    def _show_table(self) -> None:
        rows = []
        if self._plan and len(table := self._plan.errors):
            counts = self._analysis.samples.subject_counts
            for name, count, row in zip(self._names, counts, table.itertuples(), strict=True):
                size, at = f"**{row.samples:,}**", ""
                if not self._plan.plan.sizes:
                    size, at = "none", f" with {row.samples:,}"
                target = fine_percent(row.target) + (" on average" if self._balanced else "")
                error = f"{row.error:.1%} ({row.low:.1%} to {row.high:.1%}){at}"
                rows.append([as_text(name), f"{count:,}", size, target, error])
        self._frame.show_table(_TITLES, rows)

    def complete(self) -> None:
        frame = self._frame
        if self._plan is None:
            offer = Offer(self._python, remedy="Choose a simpler rule.", ask_past=ASK_PAST_SECONDS)
            for job in (self._verdict, self._job):
                if not frame.progress.run(job, offer) or job.problem:
                    frame.sentence.markdown(as_text(job.problem) or "There is no plan yet.")
                    frame.chart.redraw(waiting("Not worked out."))
                    frame.progress.finish()
                    return
            self._plan = self._planned()
            frame.sentence.markdown(self._sentence)
            frame.chart.redraw(self._figure)
            frame.python.code(self._python)
            self._show_table()
        frame.progress.finish(self._caption(self._plan))

    def _caption(self, pilot: PilotPlan) -> str:
        samples, said = self._analysis.samples, []
        if not self._by_formula:
            said.append(
                "Markers are errors on held-out samples after training on part of the pilot."
            )
        if len(pilot.curve):
            if self._by_formula:
                said.append(
                    "The line is the formula for the paper's rule on all features, with the "
                    "pilot's estimates. The range comes from random halves of the pilot."
                )
            else:
                said.append(
                    "The line allows for a small pilot's luck. Past the markers it falls as is "
                    "usual, down to a floor set by the samples that are always wrong."
                )
                if len(set(samples.subject_counts)) > 1:
                    size = effective_size(np.asarray(samples.subject_counts))
                    said.append(f"These unequal classes teach as much as {size:,.0f} a class.")
            said.append(
                f"Nothing is predicted past {pilot.curve['size'].max():,} a class, the most that "
                "this pilot can speak for. “Likely” is a chance of 80%."
            )
        if samples.repeated:
            said.append("Sizes count subjects: repeated measurements of one count once.")
        if samples.batches is not None:
            by_batch = not self._by_formula and self._job.result().observed.by_batch
            said.append(
                "Errors are those in a batch that the rule never saw. More samples from the same "
                "batches may help less than the curve says."
                if by_batch
                else "Batches are not left out here, so a new batch may do worse."
            )
        if pilot.plan.threshold:
            said.append(parts.threshold_note(pilot.plan.threshold, self._names[0]))
        return " ".join(said)
