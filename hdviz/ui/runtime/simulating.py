"""A simulation on a page. Each value of its axis is recalled, run and remembered by itself."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from hdviz.caching import cached_property
from hdviz.errors import InputError
from hdviz.experiments.design import Design
from hdviz.jobs import Job
from hdviz.model.setting import Setting
from hdviz.progress import Steps
from hdviz.simulation.cost import Cost
from hdviz.simulation.runner import CORES, Experiment, Outcome, run_experiment, run_in_steps
from hdviz.theory.exact import exact_seconds, why_no_exact
from hdviz.ui.runtime import work
from hdviz.ui.runtime.dragging import is_dragging, wait_for_rest
from hdviz.ui.runtime.results import kept, store_for
from hdviz.ui.runtime.work import Offer, Progress, past_the_limit
from hdviz.ui.text import as_text

MOST_REPLICATES = 1_000_000


def _exact_seconds(settings: Sequence[Setting]) -> float:
    return sum(sum(exact_seconds(each)) for each in settings if not why_no_exact(each))


def exact_is_quick(settings: Sequence[Setting], within: float) -> bool:
    return _exact_seconds(settings) < within


def is_quick(
    experiment: Experiment, settings: Sequence[Setting], replicates: int, exact: bool, within: float
) -> bool:
    """Whether the simulation, and the `exact` laws, take less than so many seconds."""
    if is_dragging():
        return False
    seconds = _exact_seconds(settings) if exact else 0
    with suppress(InputError):
        costs = (experiment.cost(setting).seconds(replicates) for setting in settings)
        return seconds < within and seconds + sum(costs) < within  # costing takes time too
    return False


class Simulation:
    """`arrived` holds the outcomes that are known so far, by the position of their value."""

    def __init__(
        self, slot: str, experiment: Experiment, design: Design, replicates: int, seed: int
    ) -> None:
        self._experiment, self._design = experiment, design
        self._replicates, self._seed, self._store = replicates, seed, store_for(design.scenario)
        self._keys: list[Any] = [
            (experiment, replace(design, values=(value,)), replicates, seed)
            for value in design.values
        ]
        self.arrived: dict[int, list[Outcome]]
        self._jobs: dict[int, Job[bool]]
        key: Any = experiment, design, replicates, seed
        self.arrived, self._jobs = kept(slot, key, lambda: ({}, {}))
        for index, each in enumerate(self._keys):
            if index not in self.arrived and (known := self._store.recall(each)):
                self._take(index, known)

    def _take(self, index: int, outcomes: Iterable[Outcome]) -> None:
        self.arrived[index] = [outcome._replace(index=index) for outcome in outcomes]

    def _remember(self) -> None:
        for index, outcomes in list(self.arrived.items()):
            if len(outcomes) > len(self._store.recall(self._keys[index]) or ()):
                self._store.remember(self._keys[index], outcomes)

    @cached_property
    def settings(self) -> list[Setting]:
        return self._design.settings()

    def has(self, index: int) -> bool:
        """Whether that value has all its replicates."""
        return index in self.arrived and self.arrived[index][-1].last

    @property
    def count(self) -> int:
        """How many of the first values have all their replicates."""
        return next(index for index in itertools.count() if not self.has(index))

    @property
    def whole(self) -> bool:
        return self.count == len(self._keys)

    @property
    def outcomes(self) -> list[Outcome]:
        """In order, as far as the first value that is unfinished."""
        return [each for index in range(self.count + 1) for each in self.arrived.get(index, ())]

    @property
    def seconds(self) -> float:
        """Of one core, for what is left of all that the page allows."""
        return self._seconds_left(len(self._limits[0]))

    def _seconds_left(self, count: int) -> float:
        done = (sum(each.replicates for each in self.arrived.get(i, ())) for i in range(count))
        left = (self._replicates - replicates for replicates in done)
        return sum(cost.seconds(n) for cost, n in zip(self._limits[0], left, strict=False) if n)

    @cached_property
    def _limits(self) -> tuple[list[Cost], str]:
        """The costs of the first values, and the reason if the page goes no further."""
        if self._replicates > MOST_REPLICATES:
            return [], f"This page allows {MOST_REPLICATES:,} replicates. Use fewer."
        costs: list[Cost] = []
        for value, setting in zip(self._design.values, self.settings, strict=True):
            try:
                cost = self._experiment.cost(setting)
            except InputError as error:
                return costs, as_text(error)
            seconds = sum(each.seconds(self._replicates) for each in (*costs, cost))
            subject = f"Reaching {self._design.name(value)}"
            if reason := past_the_limit(seconds, cost.peak_bytes, cost.longest_step, subject):
                return costs, f"{reason} Lower p, the sample sizes or the replicates."
            costs.append(cost)
        return costs, ""

    def now(self, index: int) -> None:
        """For one value that is known to be quick."""
        arguments = self._experiment, [self.settings[index]], self._replicates, self._seed
        self._take(index, run_experiment(*arguments))
        self._remember()

    def _job(self, count: int) -> Job[bool]:
        """For the first `count` values."""
        arrived = self.arrived
        arguments = self._experiment, self.settings[:count], self._replicates, self._seed

        def steps() -> Steps[bool]:
            own = defaultdict(list, arrived)
            for step in run_in_steps(*arguments, known=list(itertools.chain(*own.values()))):
                if isinstance(step, Outcome):
                    arrived[step.index] = own[step.index] = [*own[step.index], step]
                yield step.progress if isinstance(step, Outcome) else step
            return True

        seconds = sum(cost.seconds(self._replicates) for cost in self._limits[0][:count])
        job = self._jobs.setdefault(count, Job("Simulating.", steps, seconds))
        job.progress = 1 - self._seconds_left(count) / seconds
        return job

    def run(
        self,
        progress: Progress,
        redraw: Callable[[], object],
        python: str,
        what: str = "",
        ask_past: float | None = None,
    ) -> None:
        """The first values run unasked, the next at a press, and any others are refused.

        So a wider range never reaches less far. `python` would run it outside the page, and
        `what`, such as " the pinned curves", tells a page's second simulation from its first.
        """
        if self.whole:
            return
        wait_for_rest()
        (costs, reason), names = self._limits, list(map(self._design.name, self._design.values))
        totals = itertools.accumulate(cost.seconds(self._replicates) for cost in costs)
        most = work.ASK_PAST_SECONDS if ask_past is None else ask_past
        reach = max(self.count, sum(total <= most for total in totals))
        offer = Offer(python, f"Simulate{what}", ask_past=math.inf, cores=CORES)

        def past(count: int) -> str:
            return f" past {names[count - 1]}" if count else ""

        if reach < len(costs):
            end = f", as far as {names[len(costs) - 1]}," if reason else ""
            asking = replace(offer, scope=f"Simulating{what}{past(reach)}{end}", ask_past=0)
            reach = len(costs) if progress.allows(self._job(len(costs)), asking) else reach
        refused = f"Not simulated{f':{what}' if what else ''}"
        if reason:
            progress.refuse(replace(offer, refused=f"{refused}{past(len(costs))}."), reason)
        if reach > self.count:
            job = self._job(reach)
            try:
                progress.run(job, offer, redraw)
            finally:
                job.restart()  # its samplers go, and only the outcomes stay
                self._remember()
            if job.problem:
                progress.refuse(Offer(refused=f"{refused}."), as_text(job.problem))
