"""The comparison page's charts."""

from functools import partial

import pandas as pd
import streamlit as st

from hdviz.charts.comparison import difference_chart, rules_chart
from hdviz.experiments.comparison import tally_comparison, training_sets
from hdviz.experiments.contestants import BAYES, Lineup
from hdviz.model.parts import Number
from hdviz.model.scenario import MOST_POPULATIONS, Scenario
from hdviz.report.downloads import Provenance, study_latex, what_is_missing
from hdviz.report.sentences.comparison import comparison_sentence
from hdviz.report.snippets import python_for_comparison
from hdviz.simulation.trials import NEW_POINTS, RuleTrials
from hdviz.ui.chart import Chart
from hdviz.ui.explore.axis import AxisChoice, can_simulate
from hdviz.ui.explore.curves import sampler_note
from hdviz.ui.explore.downloads import python_popover, table_downloads
from hdviz.ui.explore.rule_choice import CHOSEN_RULES, explain_rules, rule_controls
from hdviz.ui.runtime.simulating import Simulation
from hdviz.ui.runtime.work import Progress
from hdviz.ui.state import linked_number
from hdviz.ui.text import heading
from hdviz.ui.widgets import choose

WHOSE = linked_number(
    "population", 0, Number("Population", 0, MOST_POPULATIONS, (0, 2), whole=True)
)
_WAITING = "Every rule classifies the same simulated points, from the same training sets."


class Comparison:
    def __init__(self, scenario: Scenario) -> None:
        self.axis, self.rules = AxisChoice(scenario), CHOSEN_RULES.get()
        self.design, self.replicates, self.seed = self.axis.recipe
        self.lineup, self.settings = Lineup.read(self.rules), self.design.settings()
        self.trials = RuleTrials(self.lineup.contestants)
        self.population = WHOSE.get() if WHOSE.get() <= scenario.k else 0
        self.simulation = Simulation(
            "comparison", self.trials, self.design, training_sets(self.replicates), self.seed
        )
        self.table = tally_comparison(self.simulation.outcomes, self.design, self.rules)
        self._sentence = heading("Which rule is best here?", self._describe())
        self.differences: Chart | None = None

    def _describe(self) -> str:
        return comparison_sentence(*self._plotted) if self.simulation.count else _WAITING

    @property
    def _plotted(self) -> tuple:
        return self.table, self.design, self.lineup.titles, self.population

    def draw(self) -> None:
        self.axis.show_problem()
        self.chart = Chart("comparison", rules_chart(*self._plotted))
        self.progress = Progress()

    def controls(self) -> None:
        scenario = self.design.scenario
        self.axis.controls()
        rule_controls(scenario)
        whose = {i + 1: f"Population {i + 1}" for i in range(scenario.k)}
        whose = {0: "Balanced: mean of all"} | whose
        choose("Error shown", "whose", whose, self.population, WHOSE.set)

    def details(self) -> None:
        if len(self.rules) > 1:
            first = self.lineup.titles[self.rules[0]]
            st.header(f"Paired difference from “{first}”", anchor=False)
            st.caption("Below zero is better. Pairing takes out the luck that the rules share.")
            self.differences = Chart("differences", difference_chart(*self._plotted), "360px")
        explain_rules(self.rules)
        latex = partial(
            study_latex, self.design, titles=self.lineup.titles, population=self.population
        )
        with st.container(horizontal=True):
            table_downloads("comparison", self._results, latex)
            self._code = python_popover(self._python(self.simulation.count))

    def _results(self) -> tuple[pd.DataFrame, Provenance]:
        missing = what_is_missing(self.design, self.simulation.count)
        scenario = self.design.scenario
        return self.table, Provenance(scenario, self.replicates, self.seed, missing, self.design)

    def _python(self, count: int = 0) -> str:
        """For the first `count` values or, if there are none, for all that Python would accept."""
        count = count or can_simulate(self.trials, self.settings)
        if not count:
            return "# Python refuses these settings too. Lower p or the sample sizes."
        return python_for_comparison(self.design, self.rules, self.replicates, self.seed, count)

    def _update(self) -> None:
        self.table = tally_comparison(self.simulation.outcomes, self.design, self.rules)
        self.chart.redraw(rules_chart(*self._plotted))
        if self.differences:
            self.differences.redraw(difference_chart(*self._plotted))

    def complete(self) -> None:
        sets = training_sets(self.replicates)
        if not self.simulation.whole:
            self.simulation.run(self.progress, self._update, self._python())
            if not self.simulation.outcomes:
                return self.progress.finish()
            self._update()
            self._code.code(self._python(self.simulation.count))
            self._sentence.markdown(self._describe())
        return self.progress.finish(
            f"Simulated, with 95% intervals: {sets:,} training sets, each tried on {NEW_POINTS} "
            f"new points from every population.{self._gaps()}"
            + self.axis.note
            + sampler_note(self.settings)
        )

    def _gaps(self) -> str:
        return "".join(
            f" “{title}” is undefined "
            + (
                "where Σ is too large to invert."
                if key == BAYES
                else "once p reaches a sample size."
            )
            for (key, title), rule in zip(
                self.lineup.titles.items(), self.trials.rules, strict=True
            )
            if not all(map(rule.is_defined, self.settings))
        )
