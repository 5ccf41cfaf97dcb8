"""Draws what is known at once, holds a place for the rest, and then works the rest out."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdviz.charts.results import waiting
from hdviz.charts.style import Figure
from hdviz.jobs import Job
from hdviz.report.analyses import Trial
from hdviz.report.panels.panel import Panel
from hdviz.report.tables import html_table
from hdviz.ui.chart import Chart
from hdviz.ui.runtime.work import Offer, Progress
from hdviz.ui.text import as_text

# On a small table, this much work may come before the first drawing, to spare it a flicker.
HEAD_START_SECONDS, SMALL_TABLE = 0.25, 500_000
# Whoever uploads a study has asked for its result, and will wait longer than for a simulation.
ASK_PAST_SECONDS = 120


class Placeholders:
    """`python` is shown for work that is past the page's limit."""

    def __init__(self, values: int, python: str) -> None:
        self._python = python
        self._head_start = HEAD_START_SECONDS if values <= SMALL_TABLE else 0.0
        self._watchers: list[tuple[Sequence[Job[Any]], Callable[[], object]]] = []
        self._queue: list[Job[Any]] = []
        self._tests: tuple[DeltaGenerator, Sequence[Trial]] | None = None
        self._refused = False

    @property
    def pending(self) -> str:
        """What stands in for a result."""
        return "Not worked out." if self._refused else "Working it out …"

    def need(self, jobs: Sequence[Job[Any]]) -> None:
        for job in jobs:
            while self._head_start > 0 and not job.finished:
                began = time.monotonic()
                job.advance()
                self._head_start -= time.monotonic() - began
        self._queue += jobs

    def watch(self, jobs: Sequence[Job[Any]], redraw: Callable[[], object]) -> None:
        """Call before the first drawing: another visitor may finish a shared job at any time."""
        self._watchers.append(([job for job in jobs if not job.finished], redraw))

    def show(self, name: str, panel: Panel, also: Sequence[Job[Any]] = ()) -> None:
        """`also` are jobs that change the panel if they are run."""

        def figure() -> Figure:
            if isinstance(content := panel.content(), dict):
                return content
            return waiting("" if panel.problem else self.pending, panel.rows)

        def fill() -> None:
            content = None if panel.height else panel.content()
            if panel.problem:
                slot.warning(as_text(panel.problem))
            elif isinstance(content, pd.DataFrame):
                slot.html(html_table(content))
            elif not panel.height:
                # An empty slot would go on showing the last run's result.
                slot.markdown(as_text(content or self.pending))

        def redraw() -> None:
            fill()
            if panel.height:
                chart.redraw(figure())

        self.need(panel.jobs)
        self.watch([*panel.jobs, *also], redraw)
        if panel.title:
            st.subheader(panel.title, anchor=False)
        if panel.height:
            chart = Chart(name, figure(), f"{panel.height}px")
        slot = st.empty()
        fill()
        if panel.caption:
            st.caption(panel.caption)

    def when_ready(self, jobs: Sequence[Job[Any]], draw: Callable[[], object]) -> None:
        """For a widget, which a run can draw only once."""
        drawn = False

        def attempt() -> None:
            nonlocal drawn
            if drawn:
                return
            drawn = all(job.finished for job in jobs)
            with slot:
                if drawn:
                    draw()
                else:
                    st.caption(self.pending)

        self.need(jobs)
        self.watch(jobs, attempt)
        slot = st.empty()
        attempt()

    def offer_permutations(self, trials: Sequence[Trial]) -> None:
        """Quick tests run by themselves. A button for any slow one will stand here."""
        self._tests = (st.container(horizontal=True, vertical_alignment="center"), trials)

    def complete(self, progress: Progress, refusals: DeltaGenerator) -> None:
        self._progress = progress
        try:
            self._work(refusals)
        finally:
            self._watchers.clear()  # they refer back to the page, which would outlive the run

    def _work(self, refusals: DeltaGenerator) -> None:
        offer = Offer(
            self._python,
            remedy="Choose a simpler rule.",
            ask_past=ASK_PAST_SECONDS,
            place=refusals.empty(),
        )
        if not all(self._run(job, offer) for job in dict.fromkeys(self._queue)):
            self._refused = True
            for _, redraw in (watcher for watcher in self._watchers if watcher[0]):
                redraw()
        elif self._tests:
            place, trials = self._tests
            for trial in (each for each in reversed(trials) if not each.validation.problem):
                action = f"Get the p-value: {trial.title}"
                self._run(trial.permutation, replace(offer, action=action, place=place.empty()))

    def _run(self, job: Job[Any], offer: Offer) -> bool:
        if not self._progress.run(job, offer):
            return False
        for jobs, redraw in self._watchers:
            if job in jobs:
                redraw()
        return True
