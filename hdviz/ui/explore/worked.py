"""The curves of one recipe, as far as they have been worked out."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from streamlit.delta_generator import DeltaGenerator

from hdviz.arrays import Floats
from hdviz.charts.curves import Curves
from hdviz.experiments.curves import tally_errors, theory_table
from hdviz.experiments.design import Design
from hdviz.jobs import Job
from hdviz.progress import Steps
from hdviz.report.downloads import Provenance, what_is_missing
from hdviz.report.snippets import python_for_errors
from hdviz.simulation.experiments import Confusion
from hdviz.simulation.runner import CORES, Outcome, single_threaded_blas
from hdviz.theory.exact import exact_errors, why_no_exact
from hdviz.ui.explore.axis import Recipe, can_simulate
from hdviz.ui.runtime.work import Offer, Progress, Simulation, is_quick, kept, recall, remember
from hdviz.ui.state import SCENARIO

AT_ONCE_SECONDS = 0.15


class WorkedCurves:
    def __init__(self, recipe: Recipe, slot: str = "curves") -> None:
        self.recipe, self._slot, design = recipe, slot, recipe.design
        self.settings = design.settings()
        self.has_exact = design.scenario.k == 2 and not all(map(why_no_exact, self.settings))
        theory = recall(("theory", design))
        instant = not self.has_exact or all(setting.compressible for setting in self.settings)
        self._lacks_exact = theory is None and not instant
        if theory is None:
            theory = theory_table(design, exact=instant)
            if instant:
                self._remember(("theory", design), theory)
        self.curves = Curves(theory, recall(("curves", recipe)))
        self._lacks_simulation = self.curves.simulated is None

    def _remember(self, key: tuple, table: pd.DataFrame) -> None:
        # Given moments are kept apart from other visitors only while they are the page's scenario.
        if not self.recipe.design.scenario.fixed_p or SCENARIO.get().fixed_p:
            remember(key, table)

    @property
    def is_whole(self) -> bool:
        return not (self._lacks_exact or self._lacks_simulation)

    @property
    def is_quick(self) -> bool:
        """Whether all of it is done before the page's controls would be missed."""
        replicates = self.recipe.replicates
        return is_quick(Confusion(), self.settings, replicates, self._lacks_exact, AT_ONCE_SECONDS)

    @property
    def _simulated(self) -> int:
        """How many values have all their replicates."""
        table = self.curves.simulated
        done = 0 if table is None else (table["replicates"] == self.recipe.replicates).sum()
        return int(done) // self.recipe.design.scenario.k

    @property
    def python(self) -> str:
        return python_for_errors(*self.recipe, self._simulated)

    def results(self) -> tuple[pd.DataFrame, Provenance]:
        design, replicates, seed = self.recipe
        missing = [what_is_missing(design, self._simulated)]
        missing += ["the exact error is not worked out yet"] * self._lacks_exact
        source = Provenance(
            design.scenario, replicates, seed, "; ".join(filter(None, missing)), design
        )
        return self.curves.joined(), source

    def work_out(
        self, progress: Progress, offers: DeltaGenerator, redraw: Callable[[], None]
    ) -> None:
        design, replicates, seed = self.recipe

        def update(outcomes: list[Outcome]) -> None:
            self._take(outcomes)
            redraw()

        if self._lacks_simulation:
            python = python_for_errors(*self.recipe, can_simulate(Confusion(), self.settings))
            names = list(map(design.name, design.values))
            arguments = self.settings, replicates, seed, update, python, ("curves", design), names
            self._take(progress.simulate(Confusion(), *arguments))
        self._add_exact(progress, offers, redraw, "Work out the exact error")

    def work_out_pinned(
        self, progress: Progress, offers: DeltaGenerator, redraw: Callable[[], None]
    ) -> None:
        """Whole or not at all, and apart from the simulation of the page's own curves."""
        _, replicates, seed = self.recipe
        if self._lacks_simulation and can_simulate(Confusion(), self.settings) == len(
            self.settings
        ):
            job = kept(
                self._slot,
                self.recipe,
                lambda: Simulation(Confusion(), self.settings, replicates, seed),
            )
            offer = Offer(
                action="Simulate the pinned curves",
                refused="The pinned curves were not simulated.",
                cores=CORES,
                place=offers.empty(),
            )
            if progress.run(job, offer):
                self._take(job.result())
        self._add_exact(progress, offers, redraw, "Work out the pinned exact error")

    def _take(self, outcomes: list[Outcome]) -> None:
        if outcomes:
            design = self.recipe.design
            table = tally_errors(outcomes, design.scenario.k, design)
            self.curves = self.curves._replace(simulated=table)
        if self._simulated == len(self.settings):
            self._lacks_simulation = False
            self._remember(("curves", self.recipe), self.curves.simulated)

    def _add_exact(
        self, progress: Progress, offers: DeltaGenerator, redraw: Callable[[], None], action: str
    ) -> None:
        if not self._lacks_exact:
            return
        design = self.recipe.design
        job = kept(f"{self._slot} exact", design, lambda: _ExactErrors(design))

        def take() -> None:
            theory = self.curves.theory.assign(exact=job.found.ravel().copy())
            self.curves = self.curves._replace(theory=theory)

        def update() -> None:
            take()
            redraw()

        offer = Offer(action=action, refused="The exact line stops.", place=offers.empty())
        self._lacks_exact = not progress.run(job, offer, update)
        take()
        if not self._lacks_exact:
            self._remember(("theory", design), self.curves.theory)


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
