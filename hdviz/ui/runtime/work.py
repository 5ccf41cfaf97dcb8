"""Long work on a page: shared results, progress, abandonment and limits."""

import itertools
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
from hdviz.simulation.runner import CORES, Batch, Experiment, run_experiment
from hdviz.ui.runtime.scheduler import take_turn
from hdviz.ui.text import as_text, duration

Result = TypeVar("Result")

# Seconds of one core's time.
UNASKED_SECONDS = 3
ASK_PAST_SECONDS = 20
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
    ) -> list[Batch]:
        """Run an experiment, or as many of its first p as are quick, and say why not the rest.

        `python` would run it outside the page. Afterwards, `whole` says whether all of it ran.
        """
        self.whole, seconds = False, []
        try:
            for setting in settings:
                seconds.append(experiment.cost(setting).seconds(replicates))
        except InputError as error:
            refusal, python = as_text(error), ""  # Python would refuse it too
        else:
            refusal = _past_the_limit(sum(seconds), replicates)
        quick = sum(total <= UNASKED_SECONDS for total in itertools.accumulate(seconds))
        quick *= replicates <= MOST_REPLICATES
        rest = f" past p = {settings[quick - 1].p:,}" if quick else ""
        if refusal:
            box = self._notice.container()
            box.warning(f"Not simulated{rest}. {refusal}")
            if python:
                box.expander("The Python that runs it outside the page").code(python)
        else:
            self.whole = sum(seconds) <= ASK_PAST_SECONDS or self._ask(rest, sum(seconds))
        count = len(settings) if self.whole else quick
        if not count:
            return []
        label = "Simulating."
        if (total := sum(seconds[:count])) > UNASKED_SECONDS:
            label = f"Simulating, about {duration(total / CORES)} in all."
            self.slot.progress(0.0, label)
        batches = run_experiment(experiment, settings[:count], replicates, seed)
        return self.follow(batches, label, redraw)

    def _ask(self, rest: str, seconds: float) -> bool:
        row = self._notice.container(horizontal=True, vertical_alignment="center")
        if row.button("Simulate", type="primary", icon=":material/play_arrow:"):
            self._notice.empty()
            return True
        row.markdown(f"Simulating{rest} will take about **{duration(seconds / CORES)}**.")
        return False


def _past_the_limit(seconds: float, replicates: int) -> str:
    if replicates > MOST_REPLICATES:
        return f"This page allows {MOST_REPLICATES:,} replicates. Use fewer."
    if seconds > REFUSE_PAST_SECONDS:
        return (
            f"It would take about {duration(seconds)} of computing, and this page allows "
            f"{duration(REFUSE_PAST_SECONDS)}. Lower p, the sample sizes or the replicates."
        )
    return ""
