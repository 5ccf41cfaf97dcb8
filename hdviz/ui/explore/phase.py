"""The phase diagram: a coarse picture at once, then the full one, its boundaries and other p."""

import dataclasses
import functools
import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from hdviz.caching import cached_property
from hdviz.charts.phase import phase_chart
from hdviz.charts.style import Figure, dimension_label, with_slider
from hdviz.errors import InputError
from hdviz.experiments import plane as planes
from hdviz.experiments.boundaries import Boundary, boundary_key, boundary_steps
from hdviz.experiments.contestants import RULE_TITLES, Variant, title_of
from hdviz.experiments.lines import PAPERS_RULE, form_of
from hdviz.experiments.phase import CELLS, Colouring, Map, cell_seconds, exact_dims, phase_steps
from hdviz.experiments.plane import SPIKE, Axis, Plane
from hdviz.jobs import Job
from hdviz.model.parameters import Parameter, parameters
from hdviz.model.scenario import Scenario
from hdviz.progress import Steps, finish
from hdviz.report.downloads import Provenance
from hdviz.report.sentences.phase import phase_caption, phase_sentence, rule_sentence, spike_note
from hdviz.report.theory_tables import phase_latex, python_for_phase
from hdviz.theory.exact import why_no_exact
from hdviz.ui.chart import Chart
from hdviz.ui.explore.downloads import python_popover, table_downloads
from hdviz.ui.explore.rule_choice import CHOSEN_RULES
from hdviz.ui.explore.settings import MARKED_P, P_RANGE, SEED, frame_at, shown_p
from hdviz.ui.explore.sidebar.editing import renamed
from hdviz.ui.runtime.work import Offer, Progress, Work
from hdviz.ui.state import (
    SCENARIO,
    Linked,
    in_link,
    link_with,
    linked_choice,
    linked_flag,
    linked_numbers,
)
from hdviz.ui.text import heading
from hdviz.ui.widgets import choose, control, span_control

SHOWS = {"error": "Error", "gap": "Normal − exact"}
SHOW = linked_choice("show", SHOWS)
RULE = Linked("phase-rule", PAPERS_RULE, lambda text: Variant.read(text).key)
VERSUS = Linked("versus", "", lambda text: Variant.read(text).key)
SIMULATE = linked_flag("simulate")
REPLICATES, CELL_SECONDS = 500, 2  # of a simulated cell, and the most that it may take
DIMS = (10, 100, 1000, 10**4, 10**6, 10**9)
NEAR_DIMS = (8, 32, 128)  # where each exact error needs whole matrices
COARSE_CELLS, COSTLY_CELLS = 7, 15
CHEAP_CELL_SECONDS = 0.002
_SLID_ON = "plane whose slider was used"


@dataclass(frozen=True)
class _AxisChoice:
    """One axis, as the link holds it. What no longer fits the scenario leaves the link."""

    name: str
    title: str
    offered: dict[str, Parameter]
    default: str

    @property
    def _chosen(self) -> Linked[str]:
        return dataclasses.replace(linked_choice(self.name, self.offered), default="")

    def _span(self, parameter: Parameter) -> Linked[tuple]:
        span = linked_numbers(f"{self.name}-range", (), parameter.number, range(2, 3))

        def read(text: str) -> tuple:
            axis = Axis.over(parameter, span.read(text), "It")
            return axis.low, axis.high

        return dataclasses.replace(span, read=read)

    @cached_property
    def axis(self) -> Axis:
        named, key = in_link(self.name), self._chosen.get()
        parameter = self.offered.get(key, self.offered[self.default])
        span = self._span(parameter)
        if named and key not in self.offered:
            self._chosen.drop()
            span.drop()
        try:
            return Axis.over(parameter, span.get() or None, span.name)
        except InputError:  # it was meant for another parameter
            span.drop()
            return Axis.over(parameter, None, span.name)

    def controls(self) -> None:
        parameter, span = self.axis.parameter, self._span(self.axis.parameter)

        def pick(key: str) -> None:
            self._chosen.set(key)
            span.set(())

        def stretch(ends: tuple) -> None:
            self._chosen.set(parameter.key)
            span.set(ends)

        labels = {key: each.label for key, each in self.offered.items()}
        choose(self.title, self.name, labels, parameter.key, pick)
        span_control(parameter.number, span.name, (self.axis.low, self.axis.high), stretch)


def _colouring() -> tuple[Colouring, bool]:
    """The link's, and whether one of its rules has no theory, so that it must be simulated."""
    chosen = Colouring(RULE.get(), VERSUS.get() if VERSUS.get() not in ("", RULE.get()) else None)
    needs = not all(form_of(entrant.rule) for entrant in chosen.entrants)
    simulated = chosen._replace(replicates=REPLICATES, seed=SEED.get(), within=CELL_SECONDS)
    return simulated if needs or SIMULATE.get() else chosen, needs


class PhaseDiagram:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        spiked = scenario if scenario.fixed_p else planes.with_spikes(scenario)
        spike = {key: each for key, each in parameters(spiked).items() if key == SPIKE}
        offered = spike | parameters(scenario)
        self.x = _AxisChoice("x", "Across", offered, planes.usual_across(offered))
        base = spiked if self.x.axis.parameter.key == SPIKE else scenario
        others = planes.independent_of(self.x.axis.parameter, parameters(base))
        self.y = _AxisChoice("y", "Up", others, planes.usual_up(others))
        self.plane = Plane(base, self.x.axis, self.y.axis)
        self._key, middle = self.plane.key, self.plane.middle
        smallest = middle.at(scenario.fixed_p or 2)
        self.colouring, self._needs_simulation = _colouring()
        self.usual = self.colouring[:2] == (PAPERS_RULE, None)  # the theorems are about this rule
        self.exact = (
            self.colouring == Colouring() and scenario.k == 2 and not why_no_exact(smallest)
        )
        seconds = (
            cell_seconds(self.plane, scenario.fixed_p or DIMS[2], self.colouring)
            if smallest.compressible
            else math.inf
        )
        self.cheap = seconds < CHEAP_CELL_SECONDS and not self.colouring.replicates
        self.cells = CELLS if self.cheap else COSTLY_CELLS
        self.dims = middle.reachable(DIMS)
        if self.exact and not self.cheap:
            quick = exact_dims(self.plane, DIMS)
            self.dims = quick if len(quick) >= len(NEAR_DIMS) else middle.reachable(NEAR_DIMS)
        self.shown = shown_p(self.dims)
        self.gap = SHOW.get() == "gap" and self.exact
        self._tables = {
            p: self._work(
                f"p = {p:,}",
                ("phase", self._key, p, self.cells, self.colouring),
                functools.partial(phase_steps, self.plane, p, self.cells, self.colouring),
            )
            for p in self.dims
        }
        self._boundaries = self._work(
            "the boundaries",
            ("boundaries", boundary_key(self.plane)),
            functools.partial(boundary_steps, self.plane),
        )
        self._lead = heading("Where does the rule work?", self._sentence())

    def _work(self, what: str, key: Hashable, steps: Callable[[], Steps[Any]]) -> Work[Job[Any]]:
        return Work(what, self.scenario, key, lambda: Job(f"Working out {what}.", steps))

    @property
    def tables(self) -> dict[int, pd.DataFrame | None]:
        return {p: work.value for p, work in self._tables.items()}

    @property
    def boundaries(self) -> dict[str, Boundary]:
        return (self.usual and self._boundaries.value) or {}

    def _map(self, p: int) -> Map:
        return Map.of(self.plane, p, self.colouring)

    def _sentence(self) -> str:
        if not self.usual:
            return rule_sentence(self.tables[self.shown], self._map(self.shown))
        return phase_sentence(self.plane, self.boundaries, self.gap)

    def draw(self) -> None:
        self._start, show_frame = frame_at(self.dims)

        def on_frame(label: str) -> None:
            st.session_state[_SLID_ON] = hash(self._key)
            show_frame(label)

        self._coarse = None
        if self.tables[self.shown] is None and self.cheap:
            self._coarse = finish(phase_steps(self.plane, self.shown, COARSE_CELLS, self.colouring))
        height = "clamp(380px, 100vh - 290px, 760px)"
        self.chart = Chart("phase", self._figure(), height, on_frame=on_frame, on_click=self._open)
        self.progress = Progress()

    def _open(self, click: dict[str, Any]) -> None:
        scenario = renamed(self.plane.at(click["x"], click["y"]))
        p = next((p for p in self.dims if dimension_label(p) == click["frame"]), self.shown)
        reach = (min(*P_RANGE.get(), p), max(*P_RANGE.get(), p))
        changes: list[Any] = [(SCENARIO, scenario), (P_RANGE, reach), (MARKED_P, p)]
        if not self.usual:
            changes.append((CHOSEN_RULES, tuple(filter(None, self.colouring[:2]))))
        link = link_with(*changes, without=["over", "over-range"])
        st.session_state["clicked cell"] = "curves" if self.usual else "compare", link

    def _figure(self) -> Figure:
        pending = [p for p, table in self.tables.items() if table is None]
        tables = self.tables | ({self.shown: self._coarse} if self.shown in pending else {})
        frames = {
            dimension_label(p): phase_chart(self._map(p), table, self.boundaries, self.gap)
            for p, table in tables.items()
        }
        figure = with_slider(frames, "p", start=self._start)
        figure["layout"]["meta"]["pending"] = list(map(dimension_label, pending))
        return figure

    def controls(self) -> None:
        self.x.controls()
        self.y.controls()
        shown = "gap" if self.gap else "error"
        whose = title_of(self.colouring.rule) + (", less another" if self.colouring.versus else "")
        with st.popover(
            f"Colour: {SHOWS[shown] if self.gap else whose}", key="colour", width="stretch"
        ):
            self._rule_controls()
            choose("Show", "show", SHOWS, shown, SHOW.set, buttons=True, disabled=not self.exact)
        if self.plane.scenario != self.scenario:
            st.caption(spike_note(self.scenario))
        latex = functools.partial(phase_latex, self._map(self.shown))
        with st.container(horizontal=True):
            table_downloads("phase", self._results, latex)
            python_popover(
                python_for_phase(self.plane, self.shown, self.cells, self.colouring, self.gap)
            )

    def _rule_controls(self) -> None:
        rule, versus = self.colouring.rule, self.colouring.versus or ""
        titles = {key: title_of(key) for key in [*RULE_TITLES, rule, versus] if key}
        choose("Rule", "phase-rule", titles, rule, RULE.set)
        others = {"": "No other rule"} | {
            key: title for key, title in titles.items() if key != rule
        }
        choose("Less the error of", "versus", others, versus, VERSUS.set)
        control(
            st.toggle,
            "Simulate",
            "simulate",
            bool(self.colouring.replicates),
            SIMULATE.set,
            disabled=self._needs_simulation,
            help="Counts each cell's errors, which also works where there is no theory.",
        )

    def _results(self) -> tuple[pd.DataFrame, Provenance]:
        table, missing = self.tables[self.shown], ""
        if table is None:
            table = pd.DataFrame(columns=["x", "y", "normal", "exact"], dtype=float)
            missing = "the diagram has not been worked out yet"
        names = {"x_name": self.plane.x.parameter.key, "y_name": self.plane.y.parameter.key}
        names["rule"], draws = self.colouring.rule, (self.colouring.replicates, self.colouring.seed)
        names |= {"versus_rule": self.colouring.versus} if self.colouring.versus else {}
        return table.assign(p=self.shown, **names), Provenance(self.plane.scenario, *draws, missing)

    def complete(self) -> None:
        """The p on show and the boundaries; the other p only once the slider has been used."""
        self._fill(self.shown)
        if self.usual and not (self.boundaries or self.scenario.fixed_p):
            self._boundaries.run(self.progress, Offer(action="Work out the boundaries"))
            self.chart.redraw(self._figure())
        self._lead.markdown(self._sentence())
        if st.session_state.get(_SLID_ON) == hash(self._key):
            place = self.dims.index(self.shown)
            for p in (*self.dims[place + 1 :], *self.dims[:place][::-1]):
                self._fill(p)
        self.progress.finish(self._caption())

    def _caption(self) -> str:
        if (table := self.tables[self.shown]) is None:
            return ""
        caption = phase_caption(
            self.plane, table, self._map(self.shown), self.colouring.replicates, self.gap
        )
        if self.scenario.fixed_p:
            return caption
        if self.dims[-1] < DIMS[-1]:
            caption += f" With this Σ, a whole map is out of reach past p = {self.dims[-1]:,}."
        if self.usual:
            caption += " Where a theorem applies follows from the assumptions' verdicts."
        return caption

    def _fill(self, p: int) -> None:
        if self.tables[p] is None:
            self._tables[p].run(self.progress, Offer(action=f"Work out p = {p:,}"))
            self.chart.redraw(self._figure())
