"""Draws what is known at once, holds a place for the rest, and then works the rest out."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdviz.charts.results import waiting
from hdviz.charts.style import Figure
from hdviz.jobs import Job
from hdviz.report.exhibits.exhibit import Exhibit, is_empty
from hdviz.report.tables import html_table
from hdviz.ui.chart import Chart
from hdviz.ui.classify.wording import worded
from hdviz.ui.runtime.work import Offer, Progress
from hdviz.ui.text import as_text

# An analyst expects to wait for longer than someone who drags a slider.
ASK_PAST_SECONDS = 120
# On a small table, this much work may come before the first drawing, to spare it a flicker.
HEAD_START_SECONDS, SMALL_TABLE = 0.04, 500_000
Jobs = Sequence[Job[Any]]


def head_start(job: Job[Any], values: int) -> None:
    """For the quickest true result, on a table of that many values."""
    until = time.monotonic() + HEAD_START_SECONDS * (values <= SMALL_TABLE)
    while not job.finished and time.monotonic() < until:
        job.advance()


class Placeholders:
    """`python` is shown for work that is past the page's limit."""

    def __init__(self, python: str = "") -> None:
        self._python = python
        self._watchers: list[tuple[Jobs, Callable[[], object]]] = []
        self._queue: list[Job[Any]] = []
        self._later: list[Job[Any]] = []
        self._ended = False

    @property
    def pending(self) -> str:
        """What stands in for a result."""
        return "Not worked out." if self._ended else "Working it out …"

    def need(self, jobs: Iterable[Job[Any]]) -> None:
        """They run in this order. If one may not, nor do those after it, which may rest on it."""
        self._queue += jobs

    def defer(self, jobs: Iterable[Job[Any]]) -> None:
        """Slow work that nothing rests on. If it is needed, it runs last, and in this order."""
        self._later += jobs

    def watch(self, jobs: Jobs, redraw: Callable[[], object]) -> None:
        """Call before the first drawing: another visitor may finish a shared job at any time."""
        self._watchers.append(([job for job in jobs if not job.finished], redraw))

    def show(self, name: str, exhibit: Exhibit) -> None:
        def if_any() -> None:
            if not is_empty(exhibit.content()):
                self._draw(name, exhibit)

        if exhibit.optional:
            self.when_ready(exhibit.jobs, if_any, quiet=True)
        else:
            self._draw(name, exhibit)

    def grid(self, exhibits: Mapping[str, Exhibit], *rows: Sequence[str]) -> None:
        """The named exhibits side by side, a row at a time. An absent name is passed over."""
        for row in rows:
            if len(names := [name for name in row if name in exhibits]) == 1:
                self.show(names[0], exhibits[names[0]])
            elif names:
                for name, column in zip(names, halves(names[0], len(names)), strict=True):
                    with column:
                        self.show(name, exhibits[name])

    def _draw(self, name: str, exhibit: Exhibit) -> None:
        def figure() -> Figure:
            if isinstance(content := exhibit.content(), dict):
                return content
            return waiting("" if exhibit.problem else self.pending, exhibit.rows)

        def fill() -> None:
            content = None if exhibit.height else exhibit.content()
            if exhibit.problem:
                slot.warning(worded(exhibit.problem))
            elif isinstance(content, pd.DataFrame):
                slot.html(html_table(content))
            elif isinstance(content, tuple):
                slot.warning("\n\n".join(map(worded, content)), icon=":material/warning:")
            elif not exhibit.height:
                # An empty slot would go on showing the last run's result.
                slot.markdown(as_text(content or self.pending))

        def redraw() -> None:
            fill()
            if exhibit.height:
                chart.redraw(figure())

        self.need(exhibit.jobs)
        self.watch(exhibit.jobs, redraw)
        if exhibit.title:
            st.subheader(as_text(exhibit.title), anchor=False)
        if exhibit.height:
            chart = Chart(name, figure(), f"{exhibit.height}px")
        slot = st.empty()
        fill()
        if exhibit.caption:
            st.caption(as_text(exhibit.caption))

    def when_ready(
        self, jobs: Jobs, draw: Callable[[], object], quiet: bool = False, anyway: bool = False
    ) -> None:
        """For a widget, which a run can draw only once. `quiet` leaves no mark meanwhile.

        With `anyway`, it is also drawn if the run ends without the jobs.
        """
        drawn = False

        def attempt() -> None:
            nonlocal drawn
            if drawn:
                return
            drawn = all(job.finished for job in jobs) or (anyway and self._ended)
            if drawn:
                with slot.container(key=key):
                    draw()
            elif not quiet:
                slot.caption(self.pending)

        self.need(jobs)
        self.watch(jobs, attempt)
        slot, key = st.empty(), f"optional-{len(self._watchers)}"
        attempt()

    def complete(self, progress: Progress, refusals: DeltaGenerator) -> None:
        try:
            self._work(progress, refusals)
            self._ended = True
            for jobs, redraw in list(self._watchers):
                if jobs:
                    redraw()
        finally:
            self._watchers.clear()  # they refer back to the page, which would outlive the run

    def _work(self, progress: Progress, refusals: DeltaGenerator) -> None:
        offer = Offer(self._python, remedy="Choose a simpler rule.", ask_past=ASK_PAST_SECONDS)

        def run(job: Job[Any]) -> bool:
            if not job.finished:
                own = replace(offer, action=job.label.removesuffix("."), place=refusals.empty())
                if not progress.run(job, own):
                    return False
            for number, (jobs, redraw) in enumerate(self._watchers):
                if job in jobs:
                    self._watchers[number] = [each for each in jobs if each is not job], redraw
                    redraw()
            return True

        # What is drawn when a job ends can add to the queue, so it is read as it grows.
        if all(run(job) for job in self._queue if job not in self._later):
            for job in dict.fromkeys(self._later):
                if job in self._queue:
                    run(job)


def halves(name: str, shares: int | Sequence[float] = 2) -> Sequence[DeltaGenerator]:
    """Columns that stand one above the other on a narrow screen."""
    return st.container(key=f"halves-{name}").columns(shares, gap="medium")
