"""Long work on a page: shared results, progress, abandonment and limits."""

import pickle
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from hdviz.errors import InputError
from hdviz.model.noise import Gaussian
from hdviz.model.setting import Setting, shared_basis
from hdviz.simulation.runner import CORES, Batch, Experiment, estimate_seconds, run_experiment
from hdviz.ui.text import as_text, duration
from hdviz.ui.turns import take_turn

Result = TypeVar("Result")

ASK_PAST_SECONDS = 20  # of one core's time
REFUSE_PAST_SECONDS = 600
MOST_REPLICATES = 1_000_000
REDRAW_SECONDS = 0.25

# Results that follow from a scenario alone, shared by all visitors. Never anything uploaded.
_results: LRUCache[Hashable, Any] = LRUCache(96 * 2**20, lambda value: len(pickle.dumps(value)))
_lock = threading.Lock()


def recall(key: Hashable) -> Any:
    with _lock:
        return _results.get(key)


def remember(key: Hashable, result: Result) -> Result:
    with _lock:
        if _results.getsizeof(result) <= _results.maxsize / 4:
            _results[key] = result
    return result


def shared(function: Callable[..., Result], *arguments: Hashable) -> Result:
    """`function(*arguments)`, computed once for all visitors."""
    key = (function, *arguments)
    known = recall(key)
    return remember(key, function(*arguments)) if known is None else known


def is_quick(setting: Setting, replicates: int, largest_p: int = 1024) -> bool:
    """Whether its simulation and its exact law take a tenth of a second or so."""
    simple = setting.p <= largest_p and shared_basis(setting.operators, spherical=True) is not None
    cheap = isinstance(setting.noise, Gaussian) and replicates * len(setting.sizes) <= 10_000
    return cheap and (simple or setting.compressible)


def checkpoint() -> None:
    """Gives way to other visitors, and ends this run if its own has changed a control or left."""
    take_turn(lambda: st.session_state.get("link"))  # Streamlit checks whenever state is touched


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
        self.slot.progress(min(1.0, fraction), f"{label} Changing a control abandons it.")
        self._shown = time.monotonic()
        return True

    def finish(self, caption: str = "") -> None:
        self.slot.caption(caption)

    def follow(
        self, batches: Iterable[Batch], label: str, redraw: Callable[[list[Batch]], None]
    ) -> list[Batch]:
        arrived: list[Batch] = []
        checkpoint()
        for batch in batches:
            arrived.append(batch)
            if self.due(batch.progress, label):
                redraw(arrived)
        return arrived

    def simulate(
        self,
        experiment: Experiment,
        settings: Sequence[Setting],
        replicates: int,
        seed: int,
        redraw: Callable[[list[Batch]], None],
        python: str,
    ) -> list[Batch] | None:
        """Run an experiment, or say why not and return None. `python` would run it elsewhere."""
        try:
            seconds = estimate_seconds(experiment, settings, replicates)
        except InputError as error:
            self._notice.warning(f"Not simulated. {as_text(error)}")
            return None
        wait = duration(seconds / CORES)
        if seconds > REFUSE_PAST_SECONDS or replicates > MOST_REPLICATES:
            box = self._notice.container()
            box.warning(
                f"Not simulated: it would take about {duration(seconds)} of computing, and this "
                f"page allows {duration(REFUSE_PAST_SECONDS)} and {MOST_REPLICATES:,} replicates. "
                "Lower p, the sample sizes or the replicates, or run it in Python:"
            )
            box.code(python)
            return None
        if seconds > ASK_PAST_SECONDS:
            row = self._notice.container(horizontal=True, vertical_alignment="center")
            if not row.button("Simulate", type="primary", icon=":material/play_arrow:"):
                row.markdown(f"This simulation will take about **{wait}**.")
                return None
            self._notice.empty()
        label = f"Simulating, about {wait} in all." if seconds > 4 else "Simulating."
        if seconds > 4:
            self.slot.progress(0.0, label)
        return self.follow(run_experiment(experiment, settings, replicates, seed), label, redraw)
