"""Visitors share one interpreter, so their runs take turns.

A run that has not yet drawn a chart goes at once. Slow work goes in short steps, after
those, and the run that has had the least time goes first. So a huge job delays nobody else.
The frames of drags, which never let up, go beside these one at a time.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import streamlit as st

TURN_SECONDS = 0.02
# One can run Python while the other is inside NumPy. More would only fight for the interpreter.
AT_ONCE = 2
# A run that has had this much time fills the simulation's workers, so it leaves short ones alone.
LONG_SECONDS = 5
# Nobody waits longer for one run, which may be in a long step, such as reading a huge file.
PATIENCE_SECONDS = 0.75
# Nor does a frame of a drag wait longer for one run: several times what a usual frame takes.
FRAME_SECONDS = 0.1


@dataclass
class _Run:
    since: float  # when it started, or began its turn
    drawn: bool = False
    working: bool = False
    queued: bool = False
    in_frame: bool = False
    used: float = 0

    def cores_before(self, waiter: "_Run") -> int:
        """How many cores this run has a better claim to than the waiter has."""
        claim = AT_ONCE if self.used < LONG_SECONDS < waiter.used else 1
        if self.queued:
            return claim * (self.used < waiter.used)
        if time.monotonic() > self.since + PATIENCE_SECONDS:
            return 0
        return claim if self.working else 0 if self.drawn else AT_ONCE


_changed = threading.Condition()
_runs: dict[int, _Run] = {}  # by thread
_frames = threading.Lock()  # the queue of them


@contextmanager
def new_run() -> Iterator[None]:
    with _changed:
        _runs[threading.get_ident()] = _Run(time.monotonic())
    try:
        yield
    finally:
        with _changed:
            del _runs[threading.get_ident()]
            _changed.notify_all()


def first_chart_sent() -> bool:
    """Ends this run's priority. True the first time in a run."""
    with _changed:
        run = _runs.get(threading.get_ident())
        if run is None or run.drawn:
            return False
        run.drawn = True
        _changed.notify_all()
        return True


def take_turn(stop_if_abandoned: Callable[[], object]) -> None:
    """Call between the steps of slow work. It returns when this run may take the next."""
    stop_if_abandoned()
    run = _runs.get(threading.get_ident())
    if run is None or (run.working and time.monotonic() < run.since + TURN_SECONDS):
        return
    with _changed:
        run.used += run.working * (time.monotonic() - run.since)
        run.working, run.queued = False, True
        _changed.notify_all()

    def free() -> bool:
        return sum(each.cores_before(run) for each in _runs.values()) < AT_ONCE

    while True:
        with _changed:
            if _changed.wait_for(free, 0.1):
                run.since, run.working, run.queued = time.monotonic(), True, False
                return
        stop_if_abandoned()


def _stop_if_abandoned() -> None:
    st.session_state.get("anything")  # Streamlit checks whenever state is touched


def checkpoint() -> None:
    """Gives way to other visitors, and ends this run if its own has changed a control or left."""
    take_turn(_stop_if_abandoned)


def await_frame() -> None:
    """For a run that follows a drag: after the frames before it, and after anyone's first chart."""

    def free() -> bool:
        recent = (each for each in _runs.values() if time.monotonic() < each.since + FRAME_SECONDS)
        return all(each.drawn and not each.in_frame for each in recent)

    first_chart_sent()
    with _frames, _changed:
        _changed.wait_for(free, FRAME_SECONDS)
        if run := _runs.get(threading.get_ident()):
            run.since, run.in_frame = time.monotonic(), True
    _stop_if_abandoned()


def stand_by(seconds: float) -> None:
    """End a frame, and do nothing until this run is ended, or for that long."""
    with _changed:
        if run := _runs.get(threading.get_ident()):
            run.in_frame = False
        _changed.notify_all()
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        time.sleep(0.1)
        _stop_if_abandoned()
