"""The curves of one recipe, as far as they have been worked out."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from hdviz.arrays import Floats
from hdviz.charts.curves import Curves
from hdviz.experiments.curves import tally_errors, theory_table
from hdviz.experiments.design import Design
from hdviz.jobs import Job
from hdviz.progress import Steps
from hdviz.report.downloads import Provenance, what_is_missing
from hdviz.report.snippets import python_for_errors
from hdviz.simulation.experiments import Confusion
from hdviz.simulation.runner import single_threaded_blas
from hdviz.theory.exact import exact_errors, why_no_exact
from hdviz.ui.explore.axis import Recipe, can_simulate
from hdviz.ui.runtime.simulating import Simulation, exact_is_quick, is_quick
from hdviz.ui.runtime.work import Offer, Progress, Work

INSTANT_SECONDS = 0.03  # an exact line that costs less follows a drag
AT_ONCE_SECONDS = 0.15


class WorkedCurves:
    """`what` names curves that are not the page's own, such as " pinned"."""

    def __init__(self, recipe: Recipe, what: str = "") -> None:
        self.recipe, self._what, design = recipe, what, recipe.design
        self._simulation = Simulation(f"curves{what}", Confusion(), *recipe)
        self.settings = self._simulation.settings
        self.has_exact = design.scenario.k == 2 and not all(map(why_no_exact, self.settings))
        instant = not self.has_exact or exact_is_quick(self.settings, INSTANT_SECONDS)
        table = partial(Job.of, "Theory.", partial(theory_table, design, exact=instant))
        self._theory = Work(f"theory{what}", design.scenario, ("theory", design), table).now()
        self._exact = None
        if not instant:
            exact = partial(_ExactErrors, design)
            self._exact = Work(f"exact{what}", design.scenario, ("exact", design), exact)
        self._take()

    def _take(self) -> None:
        theory, simulated, design = self._theory, None, self.recipe.design
        if exact := self._exact:
            found = exact.job.found if exact.value is None else exact.value
            theory = theory.assign(exact=found.ravel().copy())
        if outcomes := self._simulation.outcomes:
            simulated = tally_errors(outcomes, design.scenario.k, design)
        self.curves = Curves(theory, simulated)

    @property
    def _lacks_exact(self) -> bool:
        return self._exact is not None and self._exact.value is None

    @property
    def is_whole(self) -> bool:
        return self._simulation.whole and not self._lacks_exact

    @property
    def is_quick(self) -> bool:
        """Whether all of it is done before the page's controls would be missed."""
        replicates = self.recipe.replicates
        return is_quick(Confusion(), self.settings, replicates, self._lacks_exact, AT_ONCE_SECONDS)

    @property
    def python(self) -> str:
        return python_for_errors(*self.recipe, self._simulation.count)

    def results(self) -> tuple[pd.DataFrame, Provenance]:
        design, replicates, seed = self.recipe
        missing = [what_is_missing(design, self._simulation.count)]
        missing += ["the exact error is not worked out yet" if self._lacks_exact else ""]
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
        if self._exact:
            action = f"Work out the{self._what} exact error"
            self._exact.run(progress, Offer(action=action, refused="The exact line stops."), update)
        update()


class _ExactErrors(Job[Floats]):
    """One value at a time. `found` holds those that are known so far."""

    def __init__(self, design: Design) -> None:
        self.found = found = np.full((len(design.values), 2), np.nan)

        def steps() -> Steps[Floats]:
            settings = design.settings()
            for index in range(len(found)):
                with single_threaded_blas():
                    found[index] = exact_errors([settings.pop(0)])[0]
                yield (index + 1) / len(found)
            return found

        super().__init__("Working out the exact error.", steps)
