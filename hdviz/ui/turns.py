"""Visitors share one interpreter, so slow work gives way to anyone still waiting for a chart."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# So that one run that is slow to draw, such as a huge upload, cannot hold up the rest.
PRIORITY_SECONDS = 0.5

_changed = threading.Condition()
_waiting: dict[int, float] = {}  # by thread: when its priority ends


@contextmanager
def new_run() -> Iterator[None]:
    with _changed:
        _waiting[threading.get_ident()] = time.monotonic() + PRIORITY_SECONDS
    try:
        yield
    finally:
        first_chart_sent()


def first_chart_sent() -> bool:
    """Ends this run's priority. True the first time in a run."""
    with _changed:
        _changed.notify_all()
        return _waiting.pop(threading.get_ident(), None) is not None


def give_way() -> None:
    """Waits for the runs that have priority now, but not for any that start later."""
    with _changed:
        ahead = {thread: end for thread, end in _waiting.items() if thread != threading.get_ident()}
        if ahead:
            longest = max(ahead.values()) - time.monotonic()
            _changed.wait_for(lambda: not ahead.items() & _waiting.items(), max(0, longest))
