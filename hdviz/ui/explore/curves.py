"""The error curves of the home page: theory at once, then the simulation and the exact line."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdviz.charts.curves import confusion_slider, error_curves
from hdviz.charts.style import Figure
from hdviz.experiments.error_limits import limits_of
from hdviz.model.scenario import Scenario
from hdviz.model.setting import Setting
from hdviz.report.downloads import study_latex
from hdviz.report.sentences.limits import limit_sentence
from hdviz.report.sentences.sweeps import sweep_sentence
from hdviz.simulation.factors import EIGEN_REACH
from hdviz.simulation.samplers import draws_another_population
from hdviz.theory.exact import why_no_exact
from hdviz.theory.lines.methods import LIMIT_LAW
from hdviz.ui.chart import Chart
from hdviz.ui.explore.axis import AxisChoice
from hdviz.ui.explore.downloads import python_popover, table_downloads
from hdviz.ui.explore.pin import PINNED
from hdviz.ui.explore.settings import MARKED_P
from hdviz.ui.explore.worked import WorkedCurves
from hdviz.ui.runtime.work import Progress
from hdviz.ui.state import SCENARIO, linked_flag
from hdviz.ui.text import heading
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
    """`draw` shows what is known at once; `complete` works out the rest."""

    def __init__(self, scenario: Scenario) -> None:
        self.axis = AxisChoice(scenario)
        self.design, self.own = self.axis.design, WorkedCurves(self.axis.recipe)
        pinned = PINNED.get()
        self.pinned = None
        if pinned and pinned.design.over == self.design.over:
            same = pinned == self.axis.recipe
            self.pinned = self.own if same else WorkedCurves(pinned, " pinned")
        self.confusion: Chart | None = None
        self._python: DeltaGenerator | None = None
        self._completed = False
        self._sentence = heading("How often is the rule wrong?", self._describe())

    def _describe(self) -> str:
        drawn = self.own.curves.joined()
        if self.design.p:
            return sweep_sentence(self.design, drawn)
        return limit_sentence(self.design.scenario, drawn)

    def draw(self) -> None:
        self.axis.show_problem()
        self.chart = Chart("curves", self._figure())
        self.progress = Progress()
        if self.own.is_quick and (not self.pinned or self.pinned.is_whole):
            self.complete()  # no need to wait for the controls

    def _figure(self) -> Figure:
        own, pinned = self.own, None
        if self.pinned:
            design = self.pinned.recipe.design
            at = f" at p = {design.p:,}" if design.p else ""
            pinned = f"pinned “{design.scenario.name}”{at}", self.pinned.curves
        marked = 0 if self.design.p else MARKED_P.get()
        limits = [] if self.design.p else [limit for limit, _ in limits_of(self.design.scenario)]
        log = LOG_AXIS.get()
        return error_curves(own.curves, log, pinned, own.has_exact, self.design, marked, limits)

    def _redraw(self) -> None:
        self.chart.redraw(self._figure())
        if self.confusion:
            self.confusion.redraw(confusion_slider(self.own.curves, self.design))

    def show_confusion(self) -> None:
        st.header("Who is mistaken for whom", anchor=False)
        st.caption("The share of each population's new points that is put in each population.")
        height = f"{180 + 50 * self.design.scenario.k}px"
        self.confusion = Chart("confusion", confusion_slider(self.own.curves, self.design), height)

    def toolbar(self) -> None:
        def pin(on: bool) -> None:
            PINNED.set(AxisChoice(SCENARIO.get()).recipe if on else None)

        with st.container(horizontal=True, vertical_alignment="center", key="detail-toolbar"):
            self.axis.controls()
            control(st.toggle, "Log axis", "log", LOG_AXIS.get(), LOG_AXIS.set)
            hint = "Keeps these curves, faint, behind the next ones."
            control(st.toggle, "Pin", "pin", bool(self.pinned), pin, help=hint)
            table_downloads("errors", self.own.results, partial(study_latex, self.design))
            self._python = python_popover(self.own.python)

    def complete(self) -> None:
        if self._completed:
            return
        self._completed = True
        if not self.own.is_whole:
            self.own.work_out(self.progress, self._redraw)
            self._sentence.markdown(self._describe())
            if self._python:
                self._python.code(self.own.python)
        if self.pinned and self.pinned is not self.own:
            self.pinned.work_out(self.progress, self._redraw)
        self.progress.finish(self._caption())

    def _caption(self) -> str:
        own, caption = self.own, "The error is the chance of misclassifying a new point."
        if own.curves.simulated is not None:
            caption += f" {own.recipe.replicates:,} replicates each"
            shared = "; all points share their random draws, so they are correlated."
            caption += shared if len(self.design.values) > 1 else "."
        reasons = filter(None, map(why_no_exact, reversed(own.settings)))
        law = LIMIT_LAW.name in own.line.methods
        if law:
            caption += " The limit law takes as normal only the noise that is spread thinly."
        if (
            self.design.scenario.k == 2
            and (own.has_exact or not law)
            and (why := next(reasons, ""))
        ):
            caption += f" The exact line {'ends' if own.has_exact else 'is missing'}: {why}."
        if reason := next(filter(None, own.line.reasons), None):
            caption += f" {reason.replace('no line', 'no limit law at some values')}"
        if PINNED.get() and not self.pinned:
            caption += " The pinned curves have another axis, and come back with it."
        return caption + self.axis.note + sampler_note(own.settings)
