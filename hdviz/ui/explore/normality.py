"""The normality page's charts: normal limits at once, then the simulation and the exact laws."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from hdviz.analysis.validation.intervals import wilson
from hdviz.charts import normality as charts
from hdviz.charts.style import Figure, dimension_label, with_slider
from hdviz.experiments.design import Design
from hdviz.experiments.normality import (
    Law,
    distances_from_normal,
    kappa_shares,
    theoretical_laws,
    with_draws,
)
from hdviz.experiments.statistic import normality_table
from hdviz.jobs import Job
from hdviz.model.scenario import MOST_POPULATIONS, Scenario
from hdviz.phrases import listed
from hdviz.progress import Steps
from hdviz.report.downloads import Provenance
from hdviz.report.sentences.limits import collapse_sentence, normality_sentence, slide_sentence
from hdviz.report.theory_tables import normality_latex, python_for_normality
from hdviz.simulation.experiments import Statistic
from hdviz.simulation.runner import gather, single_threaded_blas
from hdviz.theory.exact import why_no_exact
from hdviz.ui.chart import Chart
from hdviz.ui.explore.curves import sampler_note
from hdviz.ui.explore.downloads import python_popover, table_downloads
from hdviz.ui.explore.settings import Sweep, frame_at, shown_p
from hdviz.ui.runtime.dragging import is_dragging, wait_for_rest
from hdviz.ui.runtime.simulating import Simulation, exact_is_quick, is_quick
from hdviz.ui.runtime.work import Offer, Progress, Work
from hdviz.ui.state import linked_choice, linked_flag
from hdviz.ui.text import heading
from hdviz.ui.widgets import choose, control

MOST_DRAWS = 50_000
AT_ONCE_SECONDS = 0.04
SCALES = {"normal": "Theorem 2.2: normal", "separation": "Theorem 2.1: w/Δ"}
SCALES_OF_MANY = {"normal": "In standard deviations", "separation": "w/Δ"}
PAIRS = {f"{i + 1}-{j + 1}": (i, j) for i, j in itertools.combinations(range(MOST_POPULATIONS), 2)}
SCALE = linked_choice("scale", SCALES)
PAIR = linked_choice("pair", PAIRS)
CORRECTED = linked_flag("corrected", True)


def _error_text(law: Law, k: int) -> str:
    values = []
    if law.draws is not None:
        low, high = wilson(law.simulated_error * len(law.draws), len(law.draws))
        values += [f"{law.simulated_error:.1%} simulated ({low:.1%} to {high:.1%})"]
    values += [] if np.isnan(law.exact_error) else [f"{law.exact_error:.1%} exact"]
    values += [f"{law.normal_error:.1%} by (2.3){' with the correction' if law.shift else ''}"]
    what = f"Error of population {law.population}"
    if k > 2:  # other rivals can win too, so this is only a part of the error
        what = f"Population {law.population} against {law.rival} alone"
    return f"{what}: {', '.join(values)}."


class _ExactLaws(Job[dict[int, list[Law]]]):
    """One p at a time. `found` holds those that are known so far."""

    def __init__(
        self, scenario: Scenario, dims: Sequence[int], pair: tuple[int, int], corrected: bool
    ) -> None:
        self.found = found = dict[int, list[Law]]()

        def add(p: int) -> None:
            if p not in found:
                with single_threaded_blas():
                    found[p] = theoretical_laws(scenario, p, pair, corrected)

        def steps() -> Steps[dict[int, list[Law]]]:
            for count, p in enumerate(dims, 1):
                add(p)
                yield count / len(dims)
            return found

        self.add = add
        super().__init__("Working out the exact laws.", steps)


class Normality:
    """Making it draws the main chart; `details` adds the others and `complete` fills them in."""

    def __init__(self, scenario: Scenario, sweep: Sweep) -> None:
        self.scenario = scenario
        self.sweep = dataclasses.replace(sweep, replicates=min(sweep.replicates, MOST_DRAWS))
        self.pairs = {name: pair for name, pair in PAIRS.items() if pair[1] < scenario.k}
        self.pair_name = PAIR.get() if PAIR.get() in self.pairs else PAIR.default
        self.pair, self.corrected = PAIRS[self.pair_name], CORRECTED.get()
        self._choice = choice = self.pair, self.corrected
        dims, replicates, seed = dataclasses.astuple(self.sweep)
        design = Design.over_p(scenario, dims)
        self._simulation = Simulation("laws", Statistic(*choice), design, replicates, seed)
        exact = partial(_ExactLaws, scenario, dims, *choice)
        self._exact = Work("exact laws", scenario, ("laws", design, *choice), exact)
        self._normal = {p: theoretical_laws(scenario, p, *choice, exact=False) for p in dims}
        self._shown = shown_p(dims)
        self._start_with(dims.index(self._shown))
        self._take()
        self.has_signal = all(laws[0].separation > 0 for laws in self.laws.values())
        self.by_separation = SCALE.get() == "separation" and self.has_signal
        self._lead = heading("Is the rule's statistic normal?", self._sentence())
        self._start, on_frame = frame_at(sweep.dims)
        self._charts: list[tuple[Chart, Callable[[], Figure]]] = []
        self._add("law", self._law_figure, "clamp(360px, 100vh - 370px, 680px)", on_frame=on_frame)
        wait_for_rest()
        self._controls()
        self.progress = Progress()

    def _start_with(self, index: int) -> None:
        """The frame on show is drawn whole at once if that is quick, so that nothing flickers."""
        setting = self._simulation.settings[index]
        if self._exact.value is None and exact_is_quick([setting], AT_ONCE_SECONDS):
            self._exact.job.add(setting.p)
        arguments = Statistic(*self._choice), [setting], self.sweep.replicates, False
        if not self._simulation.has(index) and is_quick(*arguments, AT_ONCE_SECONDS):
            self._simulation.now(index)

    def _take(self) -> None:
        self.laws = self._normal | (self._exact.value or self._exact.job.found)
        for outcomes in list(self._simulation.arrived.values()):
            ((p, draws),) = gather(outcomes).items()
            self.laws[p] = with_draws(self.laws[p], draws)

    def _sentence(self, distances: pd.DataFrame | None = None) -> str:
        shown = self.laws[self._shown]
        if not self.corrected:
            return slide_sentence(shown)
        if self.by_separation:
            return collapse_sentence(self.scenario, shown)
        return normality_sentence(self.scenario, distances)

    def _add(self, name: str, figure: Callable[[], Figure], height: str, **more: Any) -> None:
        self._charts.append((Chart(name, figure(), height, **more), figure))

    def _update(self) -> None:
        self._take()
        for chart, figure in self._charts:
            chart.redraw(figure())

    def _frames(self, chart: Callable[[list[Law]], Figure], captions: list[str]) -> Figure:
        # One hand cannot move two sliders, so during a drag the other frames stay empty.
        drawn = [self._shown] if is_dragging() else self.laws
        frames = {
            dimension_label(p): chart(laws) if p in drawn else {"data": [], "layout": {}}
            for p, laws in self.laws.items()
        }
        return with_slider(frames, "p", captions, self._start)

    def _law_figure(self) -> Figure:
        captions = [
            " ".join(_error_text(law, self.scenario.k) for law in laws)
            for laws in self.laws.values()
        ]
        return self._frames(lambda laws: charts.law_chart(laws, self.by_separation), captions)

    def _controls(self) -> None:
        with st.container(horizontal=True, vertical_alignment="center"):
            scale = "separation" if self.by_separation else "normal"
            hidden: dict[str, Any] = {"label_visibility": "collapsed", "buttons": True}
            scales = SCALES if self.scenario.k == 2 else SCALES_OF_MANY
            choose(
                "Scale", "scale", scales, scale, SCALE.set, disabled=not self.has_signal, **hidden
            )
            hint = "Subtracting tr(S)/n from each squared distance."
            control(
                st.toggle, "Bias correction", "corrected", self.corrected, CORRECTED.set, help=hint
            )
            if len(self.pairs) > 1:
                names = {name: f"Populations {name.replace('-', ' and ')}" for name in self.pairs}
                choose(
                    "Pair",
                    "pair",
                    names,
                    self.pair_name,
                    PAIR.set,
                    label_visibility="collapsed",
                    width=200,
                )
            with st.container(horizontal=True, key="detail-toolbar", width="content"):
                table_downloads("normality", self._results, normality_latex)
                self._code = python_popover(self._python())

    def _python(self, dims: Sequence[int] = ()) -> str:
        sweep, populations = self.sweep, (self.pair[0] + 1, self.pair[1] + 1)
        return python_for_normality(
            self.scenario,
            dims or sweep.dims,
            sweep.replicates,
            sweep.seed,
            populations,
            self.corrected,
        )

    def _results(self) -> tuple[pd.DataFrame, Provenance]:
        laws, replicates = self._every_law, self.sweep.replicates
        counts = [0 if law.draws is None else len(law.draws) for law in laws]
        short = sorted({law.p for law, n in zip(laws, counts, strict=True) if n < replicates})
        missing = f"not fully simulated at p = {listed(short)}" if short else ""
        missing = missing or ("" if self._exact.value else "the exact laws are not all worked out")
        table = normality_table(self.scenario, laws).assign(replicates=counts)
        return table, Provenance(self.scenario, replicates, self.sweep.seed, missing)

    def details(self) -> None:
        left, right = st.columns(2, gap="medium")
        with left:
            st.header("Q-Q plot", anchor=False)
            st.caption("At the slider's p. A normal law would lie on the dashed diagonal.")
            self._add("qq", lambda: self._frames(charts.quantile_chart, []), "330px", follows="law")
        with right:
            st.header("Distance from normal", anchor=False)
            st.caption("The largest gap from a normal law with the same mean and variance.")
            self._add("distance", self._distance_figure, "330px")
        st.header("What κ is made of", anchor=False)
        st.caption(
            "The purple part is the new point's own scatter along the line between the means, "
            "which no sample size removes. The rest is estimation noise: more samples shrink it."
        )
        for column, pair in zip(
            st.columns(2, gap="medium"), (self.pair, self.pair[::-1]), strict=True
        ):
            with column:
                st.markdown(f"**A point from population {pair[0] + 1}**")
                shares = kappa_shares(self.scenario, self.sweep.dims, pair)
                figure = charts.kappa_chart(shares, pair[0] + 1)
                Chart(f"kappa-{int(pair[0] > pair[1])}", figure, "340px")

    @property
    def _every_law(self) -> list[Law]:
        return [law for pair in self.laws.values() for law in pair]

    def _distance_figure(self) -> Figure:
        return charts.distance_chart(distances_from_normal(self._every_law), self.sweep.dims)

    def complete(self) -> None:
        simulation, settings = self._simulation, self._simulation.settings
        if not (simulation.whole and self._exact.value):
            simulation.run(self.progress, self._update, self._python())
            offer = Offer(action="Work out the exact laws", refused="The exact curves stop.")
            self._exact.run(self.progress, offer, self._update)
            self._update()
            if not simulation.whole:
                self._code.code(self._python(self.sweep.dims[: simulation.count]))
        self._lead.markdown(self._sentence(distances_from_normal(self._every_law)))
        reason = why_no_exact(settings[-1])
        self.progress.finish(
            f"The rule prefers population {self.pair[0] + 1} to {self.pair[1] + 1} when w < 0. "
            "With the correction, w has mean "
            "∓Δ/2 and variance κ, where Δ is the squared distance between the means. "
            "Bars show "
            f"{self.sweep.replicates:,} simulated values of w, and are solid where the rule errs. "
            "By chance, one 95% interval in twenty misses the true error: try another seed."
            + (f" At the largest p there is no exact curve: {reason}." if reason else "")
            + sampler_note(settings)
        )
