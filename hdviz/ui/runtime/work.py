"""Long work on a page: whether it runs, asks or is refused, and how far it has come."""

import itertools
import pickle
import threading
import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache
from streamlit.delta_generator import DeltaGenerator

from hdviz.errors import InputError
from hdviz.jobs import Job
from hdviz.model.setting import Setting
from hdviz.progress import Steps
from hdviz.simulation.runner import CORES, Experiment, Outcome, run_in_steps
from hdviz.theory.exact import exact_seconds, why_no_exact
from hdviz.ui.runtime.scheduler import take_turn
from hdviz.ui.state import SCENARIO
from hdviz.ui.text import as_text, duration

# Seconds of one core's time.
QUICK_SECONDS = 3
ASK_PAST_SECONDS = 20
REFUSE_PAST_SECONDS = 600
LONGEST_STEP_SECONDS = 10
MOST_MEMORY = 10**9
MOST_REPLICATES = 1_000_000
REDRAW_SECONDS = 0.25


Result = TypeVar("Result")


def _new_store(megabytes: int) -> LRUCache[Hashable, Any]:
    return LRUCache(megabytes * 2**20, lambda value: len(pickle.dumps(value)))


_everyones, _lock = _new_store(64), threading.Lock()


def _store() -> LRUCache[Hashable, Any]:
    """Moments at one p come from an upload, so what follows from them stays in that session."""
    moments = SCENARIO.get() if SCENARIO.get().fixed_p else None
    own = kept("results", moments, lambda: _new_store(16))
    return own if moments else _everyones


def recall(key: Hashable) -> Any:
    store = _store()
    with _lock:
        return store.get(key)


def remember(key: Hashable, result: Result) -> Result:
    store = _store()
    with _lock:
        if store.getsizeof(result) <= store.maxsize / 4:
            store[key] = result
    return result


def shared(function: Callable[..., Result], *arguments: Hashable) -> Result:
    """`function(*arguments)`, computed once for all visitors."""
    key = (function, *arguments)
    known = recall(key)
    return remember(key, function(*arguments)) if known is None else known


def kept(slot: str, key: Hashable, make: Callable[[], Result]) -> Result:
    """This visitor's work in `slot`. It lasts from run to run for as long as `key` stays equal."""
    slots = st.session_state.setdefault("kept work", {})
    if slot not in slots or slots[slot][0] != key:
        slots.pop(slot, None)  # so that the old work and the new are not in memory together
        slots[slot] = key, make()
    return slots[slot][1]


def is_quick(
    experiment: Experiment, settings: Sequence[Setting], replicates: int, exact: bool, within: float
) -> bool:
    """Whether the simulation, and the `exact` laws, take less than so many seconds."""
    seconds = sum(sum(exact_seconds(each)) for each in settings if exact and not why_no_exact(each))
    with suppress(InputError):
        costs = (experiment.cost(setting).seconds(replicates) for setting in settings)
        return seconds < within and seconds + sum(costs) < within  # costing takes time too
    return False


def checkpoint() -> None:
    """Gives way to other visitors, and ends this run if its own has changed a control or left."""
    take_turn(lambda: st.session_state.get("link"))  # Streamlit checks whenever state is touched


class Simulation(Job[list[Outcome]]):
    """An experiment as a job. `outcomes` holds what has arrived so far."""

    def __init__(
        self, experiment: Experiment, settings: Sequence[Setting], replicates: int, seed: int
    ) -> None:
        self.outcomes = outcomes = list[Outcome]()

        def steps() -> Steps[list[Outcome]]:
            outcomes.clear()
            for step in run_in_steps(experiment, settings, replicates, seed):
                if isinstance(step, Outcome):
                    outcomes.append(step)
                yield step.progress if isinstance(step, Outcome) else step
            return outcomes

        costs = [experiment.cost(setting) for setting in settings]
        seconds = sum(cost.seconds(replicates) for cost in costs)
        memory = max(cost.peak_bytes for cost in costs)
        longest = max(cost.longest_step for cost in costs)
        super().__init__("Simulating.", steps, seconds, memory, longest)


def _past_the_limit(job: Job[Any]) -> str:
    if job.seconds_left > REFUSE_PAST_SECONDS:
        return (
            f"It would take about {duration(job.seconds_left)} of computing, and this page allows "
            f"{duration(REFUSE_PAST_SECONDS)}."
        )
    if job.memory > MOST_MEMORY:
        return (
            f"It would take about {job.memory / 1e9:.1f} GB of memory, and this page allows "
            f"{MOST_MEMORY / 1e9:g} GB."
        )
    if job.longest_step > LONGEST_STEP_SECONDS:
        return (
            f"One step of it would take about {duration(job.longest_step)}, and hold up other "
            f"visitors. This page allows steps of {duration(LONGEST_STEP_SECONDS)}."
        )
    return ""


@dataclass(frozen=True)
class Offer:
    """What the page says of work that does not run by itself."""

    python: str = ""  # runs it outside the page
    action: str = "Work it out"  # on the button, and different for each job on a page
    refused: str = "Not worked out."
    remedy: str = ""
    scope: str = "It"  # what the time beside the button is for
    ask_past: float | None = None  # seconds, in place of ASK_PAST_SECONDS
    cores: int = 1  # that share the work
    place: DeltaGenerator | None = None  # an empty slot, in place of the one under the chart


class Progress:
    """The line under a chart. It is made before the work starts, to keep its place."""

    def __init__(self) -> None:
        area = st.container(key="progress")
        self._notice, self.slot = area.empty(), area.empty()
        self._shown = time.monotonic()

    def due(self, fraction: float, label: str) -> bool:
        """Call after each short step. True, a few times a second, when it is time to redraw."""
        before = time.monotonic()
        checkpoint()
        self._shown += time.monotonic() - before  # a busy server should not spend itself on redraws
        if time.monotonic() - self._shown < REDRAW_SECONDS:
            return False
        self.slot.progress(min(1.0, fraction), label)
        self._shown = time.monotonic()
        return True

    def finish(self, caption: str = "") -> None:
        self.slot.caption(caption)

    def run(
        self, job: Job[Any], offer: Offer | None = None, redraw: Callable[[], object] = lambda: None
    ) -> bool:
        """Take a job to its end, calling `redraw` on the way. False if it waits or is refused.

        The run may be cut short between any two steps. A job that is `kept` then goes on later.
        """
        checkpoint()
        offer, told = offer or Offer(), False
        while not job.finished:
            if not self._allows(job, offer):
                return False
            label = job.label
            if job.seconds_left > QUICK_SECONDS:
                label += f" About {duration(job.seconds_left / offer.cores)} to go."
                if not told:
                    self.slot.progress(min(1.0, job.progress), label)
                    told = True
            job.advance()
            if self.due(job.progress, label) and not job.finished:
                redraw()
        return True

    def _allows(self, job: Job[Any], offer: Offer) -> bool:
        """The one place where work is let through, held for a press, or refused."""
        if reason := _past_the_limit(job):
            self._refuse(offer, f"{reason} {offer.remedy}")
            return False
        ask_past = ASK_PAST_SECONDS if offer.ask_past is None else offer.ask_past
        if job.approved or job.seconds_left <= ask_past:
            return True
        place = offer.place or self._notice
        row = place.container(horizontal=True, vertical_alignment="center")
        if row.button(offer.action, type="primary", icon=":material/play_arrow:"):
            job.approved = True
            place.empty()
        else:
            wait = duration(job.seconds_left / offer.cores)
            row.markdown(f"{offer.scope} will take about **{wait}**.")
        return job.approved

    def _refuse(self, offer: Offer, reason: str) -> None:
        box = (offer.place or self._notice).container()
        box.warning(f"{offer.refused} {reason}")
        if offer.python:
            box.expander("The Python that runs it outside the page").code(offer.python)

    def simulate(
        self,
        experiment: Experiment,
        settings: Sequence[Setting],
        replicates: int,
        seed: int,
        redraw: Callable[[list[Outcome]], None],
        python: str,
        key: Hashable,
        axis: Sequence[str] = (),
    ) -> list[Outcome]:
        """Run an experiment, or as many of its first settings as are quick, and say why not more.

        `python` would run it outside the page. While `key` stays equal, a new run takes the work
        up where it stopped. `axis` names each setting, if not by its p. Afterwards, `whole` says
        whether all of it ran.
        """

        def attempt(count: int, offer: Offer | None = None) -> list[Outcome]:
            job = kept(
                "whole simulation" if offer else "quick simulation",
                (key, count, replicates, seed),
                lambda: Simulation(experiment, settings[:count], replicates, seed),
            )
            ran = self.run(job, offer, lambda: redraw(list(job.outcomes)))
            return job.result() if ran else []

        quick = _quick_count(experiment, settings, replicates)
        names = axis or [f"p = {setting.p:,}" for setting in settings]
        rest = f" past {names[quick - 1]}" if quick else ""
        remedy = "Lower p, the sample sizes or the replicates."
        offer = Offer(
            python, "Simulate", f"Not simulated{rest}.", remedy, f"Simulating{rest}", cores=CORES
        )
        outcomes: list[Outcome] = []
        try:
            if replicates > MOST_REPLICATES:
                self._refuse(offer, f"This page allows {MOST_REPLICATES:,} replicates. Use fewer.")
            else:
                outcomes = attempt(len(settings), offer)
        except InputError as error:
            self._refuse(replace(offer, python=""), as_text(error))  # Python would refuse it too
        self.whole = bool(outcomes)
        return outcomes or (attempt(quick) if quick else [])


def _quick_count(experiment: Experiment, settings: Sequence[Setting], replicates: int) -> int:
    """How many of the first settings can be simulated without asking."""
    seconds = []
    with suppress(InputError):
        for cost in map(experiment.cost, settings):
            if cost.peak_bytes > MOST_MEMORY or replicates > MOST_REPLICATES:
                break
            seconds.append(cost.seconds(replicates))
    return sum(total <= QUICK_SECONDS for total in itertools.accumulate(seconds))
