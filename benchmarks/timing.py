"""Side-by-side timing, shared by every benchmark."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Comparison:
    """hdviz against a baseline, in seconds."""

    job: str
    baseline: str
    seconds: float
    baseline_seconds: float

    def __str__(self) -> str:
        ours, theirs = self.seconds * 1000, self.baseline_seconds * 1000
        cells = (
            self.job,
            f"{ours:,.1f} ms",
            self.baseline,
            f"{theirs:,.1f} ms",
            f"{theirs / ours:.2f}",
        )
        return f"| {' | '.join(cells)} |"


def median_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)
