"""Runs a simulation in chunks, on any executor, with the same result to the bit.

A chunk is seeded by its number, never by its worker. Results arrive in order, a few at a time, so
a caller can show progress, and abandons the work just by no longer asking for more.
"""

import functools
import math
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from hdviz.arrays import Floats
from hdviz.model.parts import Number
from hdviz.model.setting import Setting
from hdviz.simulation.cost import CORES, Cost
from hdviz.simulation.draws import Chunk

Result = TypeVar("Result")

REPLICATES = Number("Replicates", 1, 10**9, (100, 20000), 100, whole=True)
SEED = Number("Seed", 0, 2**53 - 1, (0, 100), 1, whole=True)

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


class Batch(NamedTuple):
    p: int
    result: Any
    replicates: int
    last: bool  # whether it completes this p
    progress: float
    index: int = 0  # type: ignore[assignment]  # the position of its setting


def run_experiment(
    experiment: Experiment,
    settings: Sequence[Setting],
    replicates: int,
    seed: int,
    executor: Executor | None = None,
) -> Generator[Batch, None, None]:
    replicates = int(REPLICATES.read(replicates, "replicates"))
    seed = int(SEED.read(seed, "seed"))
    costs = [experiment.cost(setting) for setting in settings]
    total = sum(cost.replicate for cost in costs) * replicates
    plan: deque[Batch] = deque()

    def tasks(prepared: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
        done = 0.0
        for index, (cost, sampler) in enumerate(zip(costs, prepared, strict=True)):
            size = cost.chunk_size
            chunks = math.ceil(replicates / size)
            for number in range(chunks):
                keep = min(size, replicates - number * size)
                done += keep * cost.replicate
                last, progress = number == chunks - 1, min(1, done / total)
                plan.append(Batch(settings[index].p, None, keep, last, progress, index))
                yield experiment.run, sampler, Chunk(seed, number, size), keep

    # Quick preparations all start now, to overlap the first chunks. A slow one cannot be abandoned,
    # so it waits its turn. So do all before another executor, which may fork at any submission.
    early = {
        index: _THREADS.submit(_call, experiment.prepare, settings[index])
        for index, cost in reversed(list(enumerate(costs)))
        if not executor and EARLY_SECONDS[0] < cost.setup < EARLY_SECONDS[1]
    }
    prepared = (
        early.pop(index).result() if index in early else _call(experiment.prepare, setting)
        for index, setting in enumerate(settings)
    )
    if executor or total > INLINE_SECONDS:
        running = _in_order(executor or _THREADS, tasks(prepared), 128 if executor else CORES + 1)
    else:
        running = (_call(*task) for task in tasks(prepared))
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


def gather(batches: Iterable[Batch]) -> dict[int, Floats]:
    """The per-replicate results that have arrived so far, by p."""
    parts = defaultdict(list)
    for batch in batches:
        parts[batch.p].append(batch.result)
    return {p: np.concatenate(results) for p, results in parts.items()}
