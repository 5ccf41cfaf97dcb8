"""Time and peak memory when one thing grows, each in a fresh process."""

import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import hdviz
from benchmarks.reading import csv_text
from benchmarks.timing import Comparison
from hdviz.model.presets import FIGURE_2_1

SKEWED = {"kind": "chi_square", "df": 2}


def simulate(p=1024, n=5, replicates=2000, k=2, noise=None, kind=None) -> Callable[[], object]:
    spec = FIGURE_2_1.to_dict()
    last = spec["populations"][1] | ({"covariance": {"kind": kind}} if kind else {})
    spec["populations"] = [last | {"n": n, "mean": last["mean"] | {"size": i}} for i in range(k)]
    scenario = hdviz.Scenario.from_dict(spec | ({"noise": noise} if noise else {}))
    run = hdviz.simulate_errors
    return lambda: run(scenario, [p], replicates)


def read(path: str) -> Callable[[], object]:
    run = hdviz.read_dataset
    return lambda: run(path)


def pilot(p: int) -> Callable[[], object]:
    labels = np.arange(60) % 2
    values = np.random.default_rng().normal(size=(60, p)) + 0.15 * labels[:, None]
    run = hdviz.plan_from_pilot
    return lambda: run(values, labels, 0.1)


def _measure(job: Callable[..., Callable[[], object]], options: dict) -> tuple[float, float]:
    work = job(**options)
    start = time.perf_counter()
    work()
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def grown(name: str, job: Callable, usual: dict, **larger: object) -> Comparison:
    results = []
    for options in (usual | larger, usual):
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as fresh:
            results.append(fresh.submit(_measure, job, options).result())
    (seconds, peak), (usual_seconds, usual_peak) = results
    return Comparison(
        f"{name} ({peak:.0f} MB)", f"the smaller ({usual_peak:.0f} MB)", seconds, usual_seconds
    )


def comparisons() -> Iterator[Comparison]:
    yield grown("n from 5 to 50", simulate, {}, n=50)
    yield grown("n from 5 to 50, skewed noise", simulate, {"noise": SKEWED}, n=50)
    yield grown("Replicates from 2,000 to 20,000", simulate, {}, replicates=20_000)
    yield grown("Populations from 2 to 8", simulate, {}, k=8)
    yield grown("Fading correlation, p from 1,024 to 10⁹", simulate, {}, p=10**9)
    large = {"p": 8192, "replicates": 500}
    skewed = large | {"noise": SKEWED}
    yield grown(
        "Fading correlation, skewed noise, p from 8,192 to 65,536", simulate, skewed, p=65_536
    )
    identity = skewed | {"kind": "identity"}
    yield grown("The same with Σ = I", simulate, identity, p=65_536)
    yield grown("A pilot of 60 samples, p from 5,000 to 50,000", pilot, {"p": 5000}, p=50_000)
    with tempfile.TemporaryDirectory() as folder:
        small, big = (Path(folder, f"{p}.csv") for p in (5000, 50_000))
        for path in (small, big):
            path.write_text(csv_text(200, int(path.stem), "plain", np.random.default_rng()))
        yield grown(
            "A file of 200 samples, p from 5,000 to 50,000", read, {"path": small}, path=big
        )
