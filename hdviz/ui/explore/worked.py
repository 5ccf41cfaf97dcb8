"""The curves of one recipe, as far as they have been worked out."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from hdviz.caching import cached_property
from hdviz.charts.curves import Curves
from hdviz.experiments.curves import tally_errors, theory_table, with_line
from hdviz.experiments.design import Design
from hdviz.experiments.lines import Line, line_seconds, theory_line
from hdviz.jobs import Job
from hdviz.progress import Steps
from hdviz.report.downloads import Provenance, what_is_missing
from hdviz.report.snippets import python_for_errors
from hdviz.simulation.experiments import Confusion
from hdviz.theory.exact import why_no_exact
from hdviz.ui.explore.axis import Recipe, can_simulate
from hdviz.ui.runtime.simulating import Simulation, exact_is_quick, is_quick
from hdviz.ui.runtime.work import Offer, Progress, Work

INSTANT_SECONDS = 0.03  # a line that costs less follows a drag
AT_ONCE_SECONDS = 0.15


class WorkedCurves:
    """`what` names curves that are not the page's own, such as " pinned"."""

    def __init__(self, recipe: Recipe, what: str = "") -> None:
        self.recipe, self._what, design = recipe, what, recipe.design
        self._simulation = Simulation(f"curves{what}", Confusion(), *recipe)
        self.settings = self._simulation.settings
        self.has_exact = design.scenario.k == 2 and not all(map(why_no_exact, self.settings))
        table = partial(Job.of, "Theory.", partial(theory_table, design, exact=False))
        self._formulas = Work(f"theory{what}", design.scenario, ("theory", design), table).now()
        line = partial(_TruestLine, design, self._instant)
        self._line = Work(f"line{what}", design.scenario, ("line", design), line)
        if self._instant:
            self._line.now()
        self._take()

    @cached_property
    def _instant(self) -> bool:
        seconds = line_seconds(self.settings)
        return seconds < INSTANT_SECONDS and exact_is_quick(self.settings, INSTANT_SECONDS)

    def _take(self) -> None:
        simulated, design = None, self.recipe.design
        self.line: Line = self._line.value or self._line.job.found
        if outcomes := self._simulation.outcomes:
            simulated = tally_errors(outcomes, design.scenario.k, design)
        self.curves = Curves(with_line(self._formulas, self.line), simulated)

    @property
    def _lacks_line(self) -> bool:
        return self._line.value is None

    @property
    def _truest(self) -> str:
        return "exact error" if self.has_exact else "limit law"

    @property
    def is_whole(self) -> bool:
        return self._simulation.whole and not self._lacks_line

    @property
    def is_quick(self) -> bool:
        """Whether all of it is done before the page's controls would be missed."""
        replicates = self.recipe.replicates
        return is_quick(Confusion(), self.settings, replicates, self._lacks_line, AT_ONCE_SECONDS)

    @property
    def python(self) -> str:
        return python_for_errors(*self.recipe, self._simulation.count)

    def results(self) -> tuple[pd.DataFrame, Provenance]:
        design, replicates, seed = self.recipe
        missing = [what_is_missing(design, self._simulation.count)]
        missing += [f"the {self._truest} is not worked out yet" if self._lacks_line else ""]
        source = Provenance(
            design.scenario, replicates, seed, "; ".join(filter(None, missing)), design
        )
        return self.curves.joined(), source

    def work_out(self, progress: Progress, redraw: Callable[[], None]) -> None:
        def update() -> None:
            self._take()
            redraw()

        if self.is_whole:
            return
        python = python_for_errors(*self.recipe, can_simulate(Confusion(), self.settings))
        self._simulation.run(progress, update, python, self._what and f" the{self._what} curves")
        refused = f"The {'exact line' if self.has_exact else 'limit law'} stops."
        offer = Offer(action=f"Work out the{self._what} {self._truest}", refused=refused)
        self._line.run(progress, offer, update)
        update()


class _TruestLine(Job[Line]):
    """One value at a time, unless `at_once`. `found` holds those that are known so far."""

    def __init__(self, design: Design, at_once: bool) -> None:
        count = len(design.values)
        unknown = np.full((count, design.scenario.k), np.nan)
        self.found = found = Line(unknown, [""] * count, [""] * count)

        def steps() -> Steps[Line]:
            settings, step = design.settings(), count if at_once else 1
            for start in range(0, count, step):
                part = slice(start, start + step)
                found.errors[part], found.methods[part], found.reasons[part] = theory_line(
                    [settings.pop(0) for _ in range(step)]
                )
                yield (start + step) / count
            return found

        super().__init__("Working out the theory.", steps)
