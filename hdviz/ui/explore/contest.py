"""The lines and markers of one comparison, as far as they have been worked out."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain

import pandas as pd

from hdviz.caching import cached_property
from hdviz.experiments.comparison import Contest, training_sets
from hdviz.experiments.lines import Line
from hdviz.jobs import Job
from hdviz.report.downloads import Provenance
from hdviz.report.snippets import python_for_comparison
from hdviz.simulation.trials import UNSOLVED, Patience
from hdviz.ui.explore.axis import Recipe
from hdviz.ui.runtime.dragging import is_dragging
from hdviz.ui.runtime.simulating import Simulation
from hdviz.ui.runtime.work import Offer, Progress, Work

# Seconds for all the lines that are drawn with the first chart: while dragging, and otherwise.
AT_ONCE_SECONDS = {True: 0.1, False: 0.2}
QUICK_SECONDS = 1.5  # for one rule at one value; a slower one waits for the others


class WorkedContest:
    """Quick rules are simulated at every value first, so that a slow one holds up no other."""

    def __init__(self, recipe: Recipe, rules: tuple[str, ...]) -> None:
        self.recipe, self.rules, design = recipe, rules, recipe.design
        self.contest, self.sets = Contest(design, rules), training_sets(recipe.replicates)
        self._lines = {
            rule: Work(
                f"line {rule}", design.scenario, ("line", design, rule), partial(self._job, rule)
            )
            for rule in rules
        }
        left = AT_ONCE_SECONDS[is_dragging()]
        for seconds, rule in sorted((self._line_seconds(rule), rule) for rule in rules):
            if (left := left - seconds) >= 0:
                self._lines[rule].now()
        self._rough = {r: self.contest.rough_line(r) for r in rules if not self._lines[r].value}
        self._quick = self._simulation("comparison", QUICK_SECONDS)
        self._slow: Simulation | None = None

    def _job(self, rule: str) -> Job[Line]:
        steps = partial(self.contest.line_steps, rule)
        return Job("Working out the lines.", steps, self._line_seconds(rule))

    def _line_seconds(self, rule: str) -> float:
        return self.contest.line_seconds(rule) if self._lines[rule].value is None else 0

    def _simulation(
        self, slot: str, seconds: float, indices: list[int] | None = None
    ) -> Simulation:
        design, trials = self.contest.simulated, self.contest.trials(Patience(seconds, self.sets))
        if indices:
            design = replace(design, values=tuple(design.values[index] for index in indices))
        return Simulation(slot, trials, design, self.sets, self.recipe.seed)

    @cached_property
    def _stops(self) -> list[list[list[str]]]:
        """Why rules are left out of the quick simulation, and of the slow one."""
        patiences = (Patience(seconds, self.sets) for seconds in (QUICK_SECONDS, math.inf))
        return [self.contest.why_not(self.contest.trials(each)) for each in patiences]

    @cached_property
    def _postponed(self) -> list[int]:
        """The settings at which the slow simulation has more to give."""
        differ = [index for index, (a, b) in enumerate(zip(*self._stops, strict=True)) if a != b]
        return [0] if differ and self.contest.varied else differ

    @property
    def lines(self) -> dict[str, Line]:
        """One that is still being worked out is there as an approximation, or not at all."""
        known = {rule: work.value or self._rough[rule] for rule, work in self._lines.items()}
        return {rule: line for rule, line in known.items() if line}

    @property
    def has_lines(self) -> bool:
        return all(work.value for work in self._lines.values())

    def stops(self, table: pd.DataFrame) -> dict[str, list[str]]:
        """For each rule and value, why it cannot be simulated however long one waits."""
        design, failed = self.recipe.design, table[table["stopped"] == UNSOLVED]
        unsolved = set(zip(failed[design.column], failed["rule"], strict=True))
        pairs = list(zip(design.values, self._stops[1], strict=True))
        return {
            rule: [UNSOLVED if (value, rule) in unsolved else own[i] for value, own in pairs]
            for i, rule in enumerate(self.rules)
        }

    @property
    def _caught_up(self) -> dict[int, int]:
        """The postponed settings that are done, with their places in the slow simulation."""
        slow = self._slow
        return {i: at for at, i in enumerate(self._postponed) if slow.has(at)} if slow else {}

    def table(self) -> pd.DataFrame:
        """Finding what stops takes time, so that waits until there is a marker."""
        arrived, done = dict(self._quick.arrived), self._caught_up
        if self._slow:
            for index, place in done.items():
                arrived[index] = [each._replace(index=index) for each in self._slow.arrived[place]]
        if not arrived:
            return self.contest.table(self.lines)
        settings = (0 if self.contest.varied else i for i in range(len(self.contest.settings)))
        stops = [self._stops[setting in done][index] for index, setting in enumerate(settings)]
        return self.contest.table(self.lines, chain(*arrived.values()), stops)

    @property
    def python(self) -> str:
        """It goes as far as the page has gone."""
        within, done = math.inf, self._caught_up
        if len(done) < len(self._postponed):
            costs = (self.contest.trials().cost(self.contest.settings[index]) for index in done)
            within = max([QUICK_SECONDS, *(math.ceil(cost.seconds(self.sets)) for cost in costs)])
        return python_for_comparison(*self.recipe, self.rules, within)

    def results(self) -> tuple[pd.DataFrame, Provenance]:
        design, replicates, seed = self.recipe
        lacks = {
            "the simulation has not finished": not self._quick.whole,
            "slow rules are not simulated everywhere": len(self._caught_up) < len(self._postponed),
            "some lines are not worked out yet": not self.has_lines,
        }
        missing = "; ".join(what for what, lacking in lacks.items() if lacking)
        return self.table(), Provenance(design.scenario, replicates, seed, missing, design)

    def work_out(self, progress: Progress, redraw: Callable[[], None]) -> None:
        self._add_lines(progress, redraw, QUICK_SECONDS)
        self._simulate(self._quick, progress, redraw)
        self._add_lines(progress, redraw, math.inf)
        if self._postponed and self._quick.whole:
            self._slow = self._simulation("slow comparison", math.inf, self._postponed)
            self._simulate(self._slow, progress, redraw, " the slow rules")
            redraw()  # it may have been known already

    def _simulate(
        self, simulation: Simulation, progress: Progress, redraw: Callable[[], None], what: str = ""
    ) -> None:
        if not simulation.whole:
            simulation.run(progress, redraw, python_for_comparison(*self.recipe, self.rules), what)
            redraw()

    def _add_lines(self, progress: Progress, redraw: Callable[[], None], within: float) -> None:
        for rule, work in self._lines.items():
            if work.value is None and self._line_seconds(rule) <= within:
                title = self.contest.titles[rule]
                offer = Offer("", f"Work out the line of “{title}”", f"No line for “{title}”.")
                if work.run(progress, offer):
                    redraw()
