"""Long work on a page: whether it runs, asks or is refused, and how far it has come."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from weakref import WeakSet

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hdviz.jobs import Job
from hdviz.model.scenario import Scenario
from hdviz.ui.runtime.dragging import wait_for_rest
from hdviz.ui.runtime.results import kept, store_for
from hdviz.ui.runtime.scheduler import checkpoint
from hdviz.ui.text import duration

# Seconds of one core's time.
QUICK_SECONDS = 3
ASK_PAST_SECONDS = 20
REFUSE_PAST_SECONDS = 600
LONGEST_STEP_SECONDS = 10
MOST_MEMORY = 10**9
REDRAW_SECONDS = 0.25

SomeJob = TypeVar("SomeJob", bound=Job[Any])


def past_the_limit(seconds: float, memory: float, longest_step: float, subject: str = "It") -> str:
    if seconds > REFUSE_PAST_SECONDS:
        return (
            f"{subject} would take about {duration(seconds)} of computing, and this page allows "
            f"{duration(REFUSE_PAST_SECONDS)}."
        )
    if memory > MOST_MEMORY:
        return (
            f"{subject} would take about {memory / 1e9:.1f} GB of memory, and this page allows "
            f"{MOST_MEMORY / 1e9:g} GB."
        )
    if longest_step > LONGEST_STEP_SECONDS:
        return (
            f"{subject} would take one step of about {duration(longest_step)}, and hold up other "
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
    place: DeltaGenerator | None = None  # an empty slot, in place of a new one under the chart


def _stopped() -> WeakSet[Job[Any]]:
    """A job can belong to several visitors, so it does not itself know who has stopped it."""
    return st.session_state.setdefault("stopped jobs", WeakSet())


def _row(place: DeltaGenerator) -> DeltaGenerator:
    return place.container(horizontal=True, vertical_alignment="center")


class Progress:
    """The line under a chart. It is made before the work starts, to keep its place."""

    def __init__(self) -> None:
        area = st.container(key="progress")
        self._running, self._halted = area.empty(), area.empty()
        self._notices, self._caption = area.container(), area.empty()
        self._row: DeltaGenerator | None = None  # the bar and Stop, while work is under way
        self._began = self._shown = time.monotonic()
        self._stopping = bool(st.session_state.get("stop"))  # pressed just before this run
        self._can_stop = self._can_go_on = False

    def finish(self, caption: str = "") -> None:
        self._running.empty()
        self._row = None
        self._caption.caption(caption)

    def run(
        self, job: Job[Any], offer: Offer | None = None, redraw: Callable[[], object] = lambda: None
    ) -> bool:
        """Take a job to its end, calling `redraw` on the way. False if it waits or is refused.

        The run may be cut short between any two steps. A job that is `kept` then goes on later.
        """
        wait_for_rest()
        offer, told = offer or Offer(), False
        self._give_way()
        while not job.finished:
            if self._is_stopped(job) or not self.allows(job, offer):
                return False
            if not told and job.seconds_left > QUICK_SECONDS:
                self._show(job, offer)
                told = True
            job.advance()
            self._give_way()
            if time.monotonic() > self._shown + REDRAW_SECONDS and not job.finished:
                self._show(job, offer)
                redraw()
        return True

    def _give_way(self) -> None:
        before = time.monotonic()
        checkpoint()
        self._shown += time.monotonic() - before  # a busy server should not spend itself on redraws

    def _show(self, job: Job[Any], offer: Offer) -> None:
        self._shown, long = time.monotonic(), job.seconds_left > QUICK_SECONDS
        left = f" About {duration(job.seconds_left / offer.cores)} to go." if long else ""
        if self._row is None:
            self._caption.empty()
            self._row = _row(self._running)
            self._bar = self._row.empty()
        self._bar.progress(min(1.0, job.progress), job.label + left)
        if not self._can_stop and (long or self._shown > self._began + QUICK_SECONDS):
            self._can_stop = True
            self._row.button("Stop", key="stop", icon=":material/stop:")

    def _is_stopped(self, job: Job[Any]) -> bool:
        stopped = _stopped()
        if self._stopping:
            stopped.add(job)
        if job in stopped and not self._can_go_on:
            self._can_go_on, row = True, _row(self._halted)
            row.button("Go on", icon=":material/play_arrow:", on_click=stopped.clear)
            row.markdown("**Stopped.** This is unfinished.")
        return job in stopped

    def allows(self, job: Job[Any], offer: Offer) -> bool:
        """The one place where work is let through, held for a press, or refused."""
        if reason := past_the_limit(job.seconds_left, job.memory, job.longest_step):
            self.refuse(offer, f"{reason} {offer.remedy}")
            return False
        ask_past = ASK_PAST_SECONDS if offer.ask_past is None else offer.ask_past
        if job.approved or job.seconds_left <= ask_past:
            return True
        place = offer.place or self._notices.empty()
        row = _row(place)
        if row.button(offer.action, type="primary", icon=":material/play_arrow:"):
            job.approved = True
            _stopped().clear()
            place.empty()
        else:
            wait = duration(job.seconds_left / offer.cores)
            row.markdown(f"{offer.scope} will take about **{wait}**.")
        return job.approved

    def refuse(self, offer: Offer, reason: str) -> None:
        box = (offer.place or self._notices).container()
        box.warning(f"{offer.refused} {reason}")
        if offer.python:
            box.expander("The Python that runs it outside the page").code(offer.python)


class Work(Generic[SomeJob]):
    """A result about a scenario. `value` is None until some visitor has run its job to the end.

    `key` is all that the result depends on, and `slot` the job's place among those of a page.
    """

    def __init__(
        self, slot: str, scenario: Scenario, key: Hashable, make: Callable[[], SomeJob]
    ) -> None:
        self._store, self._key, self._make = store_for(scenario), key, make
        self._made: list[SomeJob] = kept(slot, key, list)
        self.value: Any = self._store.recall(key)
        if self.value is None and self._made:
            self.value = self.job.value  # one that is too large for the store

    @property
    def job(self) -> SomeJob:
        if not self._made:
            self._made.append(self._make())
        return self._made[0]

    def now(self) -> Any:
        """The value, for a job that is known to be quick."""
        if self.value is None:
            self.value = self._store.remember(self._key, self.job.result())
        return self.value

    def run(
        self,
        progress: Progress,
        offer: Offer | None = None,
        redraw: Callable[[], object] = lambda: None,
    ) -> bool:
        """As `Progress.run`. If it is True, there is a `value`."""
        if self.value is None:
            wait_for_rest()  # making a job can take time too
            if progress.run(self.job, offer, redraw):
                self.now()
        return self.value is not None
