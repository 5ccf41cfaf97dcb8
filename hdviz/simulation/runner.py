"""Runs a simulation in chunks, on any executor, with the same result to the bit.

A chunk is seeded by its number, never by its worker. Results arrive in order, a few at a time, so
a caller can show progress, and abandons the work just by no longer asking for more.
"""

import functools
import itertools
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any, NamedTuple, Protocol, TypeVar, cast

import numpy as np
from threadpoolctl import ThreadpoolController

from hdviz.arrays import Floats
from hdviz.model.parts import Number
from hdviz.model.seeds import read_seed
from hdviz.model.setting import Setting
from hdviz.progress import Steps, finish
from hdviz.simulation.cost import CHUNK_SECONDS, CORES, Cost
from hdviz.simulation.draws import Chunk

Result = TypeVar("Result")

REPLICATES = Number("Replicates", 1, 10**9, (100, 20000), 100, whole=True)

EARLY_SECONDS = (0.002, 0.1)
INLINE_SECONDS = 0.03  # less work than this is not worth handing to threads

_THREADS = ThreadPoolExecutor(CORES, thread_name_prefix="hdviz")


class Experiment(Protocol):
    """What to draw and what to keep of it. It is sent to the workers, so it must pickle."""

    def cost(self, setting: Setting) -> Cost: ...

    def prepare(self, setting: Setting) -> Any:
        """Work done once for each p, and in the calling process."""

    def run(self, prepared: Any, chunk: Chunk, keep: int) -> Any:
        """The result of the first `keep` replicates of a chunk."""


class Stepped(Experiment, Protocol):
    """An experiment whose cost has a `stretch`."""

    def steps(self, prepared: Any, chunk: Chunk, keep: int) -> Steps[Any]:
        """`run`, with chances to stop."""


class Outcome(NamedTuple):
    """What one chunk gave."""

    p: int
    result: Any
    replicates: int
    last: bool  # whether it completes this p
    progress: float
    index: int = 0  # type: ignore[assignment]  # the position of its setting


def simulate(
    experiment: Experiment,
    settings: Sequence[Setting],
    replicates: int,
    seed: int,
    executor: Executor | None = None,
) -> list[Outcome]:
    """For a call from Python: all the outcomes, with a progress bar if they take long."""

    def steps() -> Steps[list[Outcome]]:
        outcomes = []
        for step in run_in_steps(experiment, settings, replicates, seed, executor):
            if isinstance(step, Outcome):
                outcomes.append(step)
            yield step.progress if isinstance(step, Outcome) else step
        return outcomes

    with closing(steps()) as running:
        return finish(running, "Simulating")


def run_experiment(
    experiment: Experiment,
    settings: Sequence[Setting],
    replicates: int,
    seed: int,
    executor: Executor | None = None,
) -> Generator[Outcome, None, None]:
    with closing(run_in_steps(experiment, settings, replicates, seed, executor)) as steps:
        yield from (step for step in steps if isinstance(step, Outcome))


def run_in_steps(
    experiment: Experiment,
    settings: Sequence[Setting],
    replicates: int,
    seed: int,
    executor: Executor | None = None,
    known: Sequence[Outcome] = (),
) -> Generator[Outcome | float, None, None]:
    """The outcomes and, while a long replicate is under way, the share of all work that is done.

    It goes on after the `known` outcomes of an earlier run. So a caller who pauses need not keep
    the generator, which holds the samplers.
    """
    replicates = int(REPLICATES.read(replicates, "replicates"))
    seed = read_seed(seed)
    costs = [experiment.cost(setting) for setting in settings]
    starts = [0.0, *itertools.accumulate(cost.replicate * replicates for cost in costs)]
    total = starts[-1]
    had = [sum(each.replicates for each in known if each.index == i) for i in range(len(costs))]
    wanted = [index for index, count in enumerate(had) if count < replicates]
    # Quick preparations all start now, to overlap the first chunks. A slow one cannot be abandoned,
    # so it waits its turn. So do all before another executor, which may fork at any submission.
    early = {
        index: _THREADS.submit(_call, experiment.prepare, settings[index])
        for index in reversed(wanted)
        if not executor and EARLY_SECONDS[0] < costs[index].setup < EARLY_SECONDS[1]
    }
    plan: deque[Outcome] = deque()

    def tasks(indices: Iterable[int]) -> Iterator[tuple[Any, ...]]:
        for index in indices:
            setting, size, ready = settings[index], costs[index].chunk_size, early.pop(index, None)
            prepared = ready.result() if ready else _call(experiment.prepare, setting)
            for first in range(had[index], replicates, size):
                done = min(first + size, replicates)
                progress = min(1, (starts[index] + done * costs[index].replicate) / total)
                plan.append(
                    Outcome(setting.p, None, done - first, done == replicates, progress, index)
                )
                yield experiment.run, prepared, Chunk(seed, first // size, size), done - first

    def stepped(task: tuple[Any, ...]) -> Generator[float, None, Any]:
        """In the caller's own thread, so that it takes no worker and stops when the caller does."""
        steps, spent = cast(Stepped, experiment).steps(*task[1:]), 0.0
        whole = costs[plan[0].index].replicate * plan[0].replicates
        while True:
            began = time.perf_counter()
            try:
                with single_threaded_blas():
                    while time.perf_counter() - began < CHUNK_SECONDS:
                        next(steps)
            except StopIteration as end:
                return end.value
            spent += time.perf_counter() - began
            yield max(0.0, plan[0].progress - max(0, whole - spent) / total)

    for long, indices in itertools.groupby(wanted, lambda index: costs[index].stepped):
        if long and not executor:
            for task in tasks(indices):
                result = yield from stepped(task)
                yield plan.popleft()._replace(result=result)
            continue
        if executor or total > INLINE_SECONDS:
            running = _in_order(
                executor or _THREADS, tasks(indices), 128 if executor else CORES + 1
            )
        else:
            running = (_call(*task) for task in tasks(indices))
        with closing(running):
            for result in running:
                yield plan.popleft()._replace(result=result)


def _in_order(
    executor: Executor, calls: Iterable[tuple[Any, ...]], ahead: int
) -> Generator[Any, None, None]:
    """Like `executor.map`, but with a bounded number of calls outstanding."""
    pending: deque[Future[Any]] = deque()
    try:
        for call in calls:
            pending.append(executor.submit(_call, *call))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def _call(function: Callable[..., Result], *arguments: Any) -> Result:
    with single_threaded_blas():
        return function(*arguments)


@functools.cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


_blas_lock = threading.Lock()
_blas_holds: list[Any] = []


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """BLAS's own threads would fight the chunks for cores, and can change the last bit."""
    with _blas_lock:
        _blas_holds.append(None if _blas_holds else _blas().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _blas_lock:
            if original := _blas_holds.pop():
                original.restore_original_limits()


def gather(outcomes: Iterable[Outcome]) -> dict[int, Floats]:
    """The per-replicate results that have arrived so far, by p."""
    parts = defaultdict(list)
    for outcome in outcomes:
        parts[outcome.p].append(outcome.result)
    return {p: np.concatenate(results) for p, results in parts.items()}
