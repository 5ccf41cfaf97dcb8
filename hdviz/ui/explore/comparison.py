"""The comparison page's charts and its choice of rules."""

import streamlit as st

from hdviz.charts.comparison import comparison_chart, difference_chart
from hdviz.experiments.comparison import (
    RULE_TITLES,
    describe_comparison,
    tally_comparison,
    training_sets,
)
from hdviz.model.parts import Choice, Number
from hdviz.model.presets import PRESETS
from hdviz.model.scenario import MOST_POPULATIONS, Scenario
from hdviz.rules.catalog import RULES
from hdviz.simulation.runner import Batch
from hdviz.simulation.trials import BAYES, NEW_POINTS, RuleTrials, is_defined
from hdviz.ui.chart import Chart
from hdviz.ui.explore.curves import sampler_note
from hdviz.ui.explore.settings import Sweep
from hdviz.ui.explore.snippets import python_for, sweep_arguments
from hdviz.ui.runtime.work import Progress, recall, remember
from hdviz.ui.state import SCENARIO, Linked, linked_number
from hdviz.ui.text import heading
from hdviz.ui.widgets import choose, control

CONTESTS = {name: name for name, preset in PRESETS.items() if preset.rules}


def _read_rules(text: str) -> tuple[str, ...]:
    choice = Choice("rule", RULE_TITLES)
    return tuple(dict.fromkeys(choice.read(key, "A rule") for key in text.split(",")))


CHOSEN_RULES = Linked[tuple[str, ...]](
    "rules", ("corrected", "centroid", "diagonal_linear_corrected", BAYES), _read_rules, ",".join
)
WHOSE = linked_number(
    "population", 0, Number("Population", 0, MOST_POPULATIONS, (0, 2), whole=True)
)


class Comparison:
    def __init__(self, scenario: Scenario, sweep: Sweep) -> None:
        self.scenario, self.sweep, self.rules = scenario, sweep, CHOSEN_RULES.get()
        self.population = WHOSE.get() if WHOSE.get() <= scenario.k else 0
        self._key = ("comparison", scenario, sweep, self.rules)
        known = recall(self._key)
        self.finished = known is not None
        self.table = known if self.finished else tally_comparison([], self.rules)
        self._sentence = heading("Which rule is best here?", self._describe())
        self.differences: Chart | None = None

    def _describe(self) -> str:
        waiting = "Every rule classifies the same simulated points, from the same training sets."
        return describe_comparison(self.table) if self.finished else waiting

    @property
    def _plotted(self) -> tuple:
        return self.table, self.sweep.dims, self.rules, self.population

    def draw(self) -> None:
        self.chart = Chart("comparison", comparison_chart(*self._plotted))
        self.progress = Progress()

    def controls(self) -> None:
        def load(name: str) -> None:
            SCENARIO.set(PRESETS[name].scenario)
            CHOSEN_RULES.set((*PRESETS[name].rules, BAYES))

        def pick(rules: list[str]) -> None:
            CHOSEN_RULES.set(tuple(rules) or ("corrected",))

        contest = next((name for name in CONTESTS if PRESETS[name].scenario == self.scenario), None)
        choose("See where each wins", "contest", CONTESTS, contest, load, placeholder="Pick a case")
        if contest:
            st.caption(PRESETS[contest].about)
        control(
            st.multiselect,
            "Rules",
            "rules",
            list(self.rules),
            pick,
            options=list(RULE_TITLES),
            format_func=RULE_TITLES.get,
            help="Differences are measured from the first.",
        )
        whose = {0: "Balanced: mean of all"} | {
            i + 1: f"Population {i + 1}" for i in range(self.scenario.k)
        }
        choose("Error shown", "whose", whose, self.population, WHOSE.set)

    def details(self) -> None:
        if len(self.rules) > 1:
            st.header(f"Paired difference from “{RULE_TITLES[self.rules[0]]}”", anchor=False)
            st.caption("Below zero is better. An interval clear of zero is a real difference.")
            self.differences = Chart("differences", difference_chart(*self._plotted), "360px")
        st.header("The rules", anchor=False)
        rows = [
            rf"| **{rule.title}.** {rule.summary} | ${{{rule.formula}}}$ |"
            for rule in (RULES[key] for key in self.rules if key != BAYES)
        ]
        if BAYES in self.rules:
            rows.append(
                r"| **Bayes rule.** Knows the true densities $f_i$: none does better on balance. "
                r"| $-\log f_i(x)$ |"
            )
        st.markdown("\n".join(["| Rule | Score: the smallest wins |", "|---|---|", *rows]))
        st.caption(
            r"$m_i$, $S_i$ and $n_i$ are the mean, covariance and size of class $i$'s samples "
            r"$x_{ij}$. $s_{il}$ is its variance of feature $l$, and $s_l$ the pooled one. "
            r"$\tilde\lambda_j$ and $h_j$ are the pooled noise-reduced eigenvalues and their "
            r"directions, and $\omega$ the noise level."
        )
        with st.container(horizontal=True):
            st.download_button(
                "Table as CSV",
                lambda: self.table.to_csv(index=False),
                "comparison.csv",
                "text/csv",
                on_click="ignore",
                icon=":material/download:",
            )
            st.popover("Python", icon=":material/code:").code(self._python())

    def _python(self) -> str:
        return python_for(
            self.scenario,
            f"dims, rules = {list(self.sweep.dims)}, {list(self.rules)}",
            f"print(hdviz.compare_rules(scenario, dims, rules, {sweep_arguments(self.sweep)}))",
        )

    def _update(self, batches: list[Batch]) -> None:
        self.table = tally_comparison(batches, self.rules)
        self.chart.redraw(comparison_chart(*self._plotted))
        if self.differences:
            self.differences.redraw(difference_chart(*self._plotted))

    def complete(self) -> None:
        settings = [self.scenario.at(p) for p in self.sweep.dims]
        sets = training_sets(self.sweep.replicates)
        if not self.finished:
            batches = self.progress.simulate(
                RuleTrials(self.rules),
                settings,
                sets,
                self.sweep.seed,
                self._update,
                self._python(),
            )
            if not batches:
                return
            self._update(batches)
            self.finished = True
            if self.progress.whole:
                remember(self._key, self.table)
            self._sentence.markdown(self._describe())
        stops = {
            "quadratic": "once p reaches a sample size",
            BAYES: "where Σ is too large to invert",
        }
        self.progress.finish(
            f"Simulated, with 95% intervals: {sets:,} training sets, each tried on {NEW_POINTS} "
            "new points from every population."
            + "".join(
                f" “{RULE_TITLES[rule]}” stops {stops.get(rule, 'where it is undefined')}."
                for rule in self.rules
                if not is_defined(rule, settings[-1])
            )
            + sampler_note(settings)
        )
