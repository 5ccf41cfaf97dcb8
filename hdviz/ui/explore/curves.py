"""The error curves of the home page: theory at once, then the exact line and the simulation."""

from collections.abc import Sequence

import numpy as np
import streamlit as st

from hdviz.charts.curves import Curves, confusion_by_p, error_curves
from hdviz.charts.style import Figure
from hdviz.experiments.curves import predict_errors, tally_errors
from hdviz.model.scenario import Scenario
from hdviz.model.setting import Setting
from hdviz.simulation.experiments import Confusion
from hdviz.simulation.factors import EIGEN_REACH
from hdviz.simulation.runner import Batch
from hdviz.simulation.samplers import draws_another_population
from hdviz.theory.exact import exact_errors, why_no_exact
from hdviz.ui.chart import Chart
from hdviz.ui.explore.settings import Sweep
from hdviz.ui.explore.snippets import python_for_curves
from hdviz.ui.runtime.work import Progress, is_quick, recall, remember
from hdviz.ui.state import linked_flag
from hdviz.ui.widgets import control

LOG_AXIS = linked_flag("log")


def sampler_note(settings: Sequence[Setting]) -> str:
    if not any(map(draws_another_population, settings)):
        return ""
    return (
        f" Past p = {EIGEN_REACH:,}, z weights sines and cosines instead of Σ's eigenvectors: "
        "the covariance is the same, but the population is not that of (A-ii)."
    )


class ErrorCurves:
    """Making it draws what is known at once; `complete` works out the rest."""

    def __init__(self, scenario: Scenario, sweep: Sweep) -> None:
        self.scenario, self.sweep = scenario, sweep
        self.settings = [scenario.at(p) for p in sweep.dims]
        self.reachable = [s for s in self.settings if scenario.k == 2 and not why_no_exact(s)]
        self._theory_key, self._key = ("theory", scenario, sweep.dims), ("curves", scenario, sweep)
        theory = recall(self._theory_key)
        self._lacks_exact = theory is None and not self.settings[0].compressible
        if theory is None:
            theory = predict_errors(scenario, sweep.dims, exact=not self._lacks_exact)
        self.curves = Curves(theory, recall(self._key))
        self.confusion: Chart | None = None
        self._completed = False
        self.chart = Chart("curves", self._figure())
        self.progress = Progress()
        if is_quick(self.settings[-1], sweep.replicates):  # no need to wait for the controls
            self.complete()

    def _figure(self) -> Figure:
        pinned = st.session_state.get("pinned")
        return error_curves(self.curves, LOG_AXIS.get(), pinned, exact=bool(self.reachable))

    def _redraw(self) -> None:
        self.chart.redraw(self._figure())
        if self.confusion:
            self.confusion.redraw(confusion_by_p(self.curves))

    def show_confusion(self) -> None:
        st.header("Who is mistaken for whom", anchor=False)
        st.caption(
            "The simulated share of each choice, with the joint normal estimate in brackets."
        )
        height = f"{160 + 50 * self.scenario.k}px"
        self.confusion = Chart("confusion", confusion_by_p(self.curves), height)

    def toolbar(self) -> None:
        def pin(on: bool) -> None:
            st.session_state["pinned"] = self.curves if on else None

        pinned = st.session_state.get("pinned") is not None
        with st.container(horizontal=True, vertical_alignment="center", key="detail-toolbar"):
            control(st.toggle, "Log axis", "log", LOG_AXIS.get(), LOG_AXIS.set)
            hint = "Keeps these curves, faint, behind the next ones."
            control(st.toggle, "Pin these curves", "pin", pinned, pin, help=hint)
            # The table is built on the click, from whatever has been worked out by then.
            st.download_button(
                "Table as CSV",
                lambda: self.curves.joined().to_csv(index=False),
                "errors.csv",
                "text/csv",
                on_click="ignore",
                icon=":material/download:",
            )
            with st.popover("Python", icon=":material/code:"):
                st.code(python_for_curves(self.scenario, self.sweep))

    def complete(self) -> None:
        if self._completed:
            return
        before, self._completed = self.curves, True
        if self.curves.simulated is None:
            self._simulate()
        if self._lacks_exact:
            self._add_exact()
        remember(self._theory_key, self.curves.theory)
        if self.curves is not before:
            self._redraw()
        self.progress.finish(self._caption())

    def _simulate(self) -> None:
        def update(batches: list[Batch]) -> None:
            self.curves = self.curves._replace(simulated=tally_errors(batches, self.scenario.k))
            self._redraw()

        python = python_for_curves(self.scenario, self.sweep)
        batches = self.progress.simulate(
            Confusion(), self.settings, self.sweep.replicates, self.sweep.seed, update, python
        )
        if batches:
            self.curves = self.curves._replace(simulated=tally_errors(batches, self.scenario.k))
        if self.progress.whole:
            remember(self._key, self.curves.simulated)

    def _add_exact(self) -> None:
        exact = np.full((len(self.settings), self.scenario.k), np.nan)
        for index, setting in enumerate(self.reachable):
            exact[index] = exact_errors([setting])[0]
            self.curves = self.curves._replace(
                theory=self.curves.theory.assign(exact=exact.ravel())
            )
            if self.progress.due(index / len(self.reachable), "Working out the exact error."):
                self._redraw()

    def _caption(self) -> str:
        caption = "The error is the chance of misclassifying a new point."
        if (simulated := self.curves.simulated) is not None:
            caption += (
                f" {self.sweep.replicates:,} replicates each; all p share their random draws,"
            )
            caption += " so the points are correlated."
            if (simulated["error"] == 0).any():
                caption += " ▽ marks an upper limit where no error was seen."
        if self.scenario.k == 2 and (reason := why_no_exact(self.settings[-1])):
            caption += f" The exact line {'ends' if self.reachable else 'is missing'}: {reason}."
        return caption + sampler_note(self.settings)
