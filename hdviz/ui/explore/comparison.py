"""The comparison page's charts: lines at once, then the markers."""

from functools import partial

import streamlit as st

from hdviz.charts.comparison import difference_chart, rules_chart
from hdviz.charts.style import Figure
from hdviz.experiments.comparison import Fate, fates_of
from hdviz.experiments.contestants import read_entrants
from hdviz.experiments.design import RULE_AXES
from hdviz.model.parts import Number
from hdviz.model.scenario import MOST_POPULATIONS, Scenario
from hdviz.report.downloads import study_latex
from hdviz.report.sentences.comparison import (
    FAMILIAR,
    comparison_sentence,
    fate_sentence,
    gap_sentences,
    lowest_sentence,
    peak_sentence,
)
from hdviz.simulation.training_sets import NEW_POINTS
from hdviz.ui.chart import Chart
from hdviz.ui.explore.axis import AxisChoice
from hdviz.ui.explore.contest import WorkedContest
from hdviz.ui.explore.curves import sampler_note
from hdviz.ui.explore.downloads import python_popover, table_downloads
from hdviz.ui.explore.rule_choice import CHOSEN_RULES, explain_lines, explain_rules, rule_controls
from hdviz.ui.runtime.work import Progress
from hdviz.ui.state import linked_number
from hdviz.ui.text import heading
from hdviz.ui.widgets import choose

WHOSE = linked_number(
    "population", 0, Number("Population", 0, MOST_POPULATIONS, (0, 2), whole=True)
)


class Comparison:
    def __init__(self, scenario: Scenario) -> None:
        self.rules = CHOSEN_RULES.get()
        self.axis = AxisChoice(scenario, self.rules)
        self.design, self.work = self.axis.design, WorkedContest(self.axis.recipe, self.rules)
        self.titles, self.table = self.work.contest.titles, self.work.table()
        self.population = WHOSE.get() if WHOSE.get() <= scenario.k else 0
        self.limits: dict[str, Fate] = {}
        if not (self.design.p or scenario.fixed_p):
            self.limits = fates_of(scenario, read_entrants([*self.rules, *FAMILIAR]))
        self._sentence = heading("Which rule is best here?", self._describe())
        self.differences: Chart | None = None

    def _describe(self) -> str:
        table, design, titles, population = self._plotted
        if design.over in RULE_AXES:
            return lowest_sentence(table, design, titles, self.work.contest.varied[0], population)
        more = fate_sentence(self.limits, table, design, list(self.rules), population)
        return (
            f"{comparison_sentence(*self._plotted)} {more or peak_sentence(*self._plotted)}".strip()
        )

    @property
    def _plotted(self) -> tuple:
        return self.table, self.design, self.titles, self.population

    def _figure(self) -> Figure:
        shown = [rule for rule in self.rules if rule in self.limits]
        levels = {rule: [limit for limit, _ in self.limits[rule]] for rule in shown}
        table, design, titles, population = self._plotted
        return rules_chart(table, design, titles, population, levels)

    def draw(self) -> None:
        self.axis.show_problem()
        self.chart = Chart("comparison", self._figure())
        self.progress = Progress()

    def controls(self) -> None:
        scenario = self.design.scenario
        with st.container(horizontal=True):
            self.axis.controls()
            self._formulas = st.popover("Formulas").empty()
        rule_controls(scenario)
        whose = {i + 1: f"Population {i + 1}" for i in range(scenario.k)}
        whose = {0: "Balanced: mean of all"} | whose
        choose("Error shown", "whose", whose, self.population, WHOSE.set)

    def details(self) -> None:
        self._explain()
        if len(self.rules) > 1:
            st.header(f"Paired difference from “{self.titles[self.rules[0]]}”", anchor=False)
            st.caption("Below zero is better. Pairing takes out the luck that the rules share.")
            self.differences = Chart("differences", difference_chart(*self._plotted), "360px")
        explain_rules(self.rules)
        latex = partial(study_latex, self.design, titles=self.titles, population=self.population)
        with st.container(horizontal=True):
            table_downloads("comparison", self.work.results, latex)
            self._code = python_popover(self.work.python)

    def _explain(self) -> None:
        with self._formulas.container(width=720):
            explain_lines(self.work.lines, self.limits, self.titles)

    def _update(self) -> None:
        self.table = self.work.table()
        self.chart.redraw(self._figure())
        self._sentence.markdown(self._describe())
        if self.differences:
            self.differences.redraw(difference_chart(*self._plotted))

    def complete(self) -> None:
        explained = self.work.has_lines
        self.work.work_out(self.progress, self._update)
        if not explained:
            self._explain()
        self._code.code(self.work.python)
        self.progress.finish(self._caption())

    def _caption(self) -> str:
        reasons = {rule: line.reasons for rule, line in self.work.lines.items()}
        parts = [
            f"Lines are theory. Markers are simulated: {self.work.sets:,} training sets, each "
            f"tried on {NEW_POINTS} new points from every population.",
            "Faint dots only join markers."
            if any(own.count("") < 2 < len(own) for own in reasons.values())
            else "",
            gap_sentences(reasons, self.design, self.titles, "line"),
            gap_sentences(self.work.stops(self.table), self.design, self.titles, "markers"),
        ]
        notes = self.axis.note + sampler_note(self.work.contest.settings)
        return " ".join(filter(None, parts)) + notes
