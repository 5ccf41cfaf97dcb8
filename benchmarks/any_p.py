"""Comparing rules at any p: `python -m benchmarks.any_p [speed] [fidelity]`.

The baseline is hdviz's own sampler of whole training sets. Times are processor time.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pandas as pd

import hdviz
from hdviz.caching import clear_caches
from hdviz.rules.catalog import RULES
from hdviz.simulation import trials

FIVE = ["corrected", "centroid", "geometric", "fisher", "nearest_neighbour"]
EVERY = [key for key, rule in RULES.items() if rule.from_gram]
COVARIANCES = {
    "Identity": (hdviz.Identity(), hdviz.Identity(scale=1.02)),
    "A spike of p^0.7": (hdviz.Spiked(spikes=[hdviz.Spike(exponent=0.7)]),) * 2,
    "Figure 2.1's correlation": (hdviz.PowerToeplitz(rho=0.3, q=1 / 3),) * 2,
    "Two fading correlations": (hdviz.PowerToeplitz(rho=0.2), hdviz.PowerToeplitz(rho=0.7)),
    "Rising variances": (hdviz.PowerToeplitz(rho=0.5, spread=0.5),) * 2,
    "Blocks": (hdviz.Block(rho=0.5, size=8),) * 2,
    "Power law, γ = 0.5": (hdviz.PowerLaw(decay=0.5, scale=20),) * 2,
}


def scenario(covariances: tuple, sizes: tuple[int, int] = (5, 10)) -> hdviz.Scenario:
    means = hdviz.Zero(), hdviz.Dense(size=1.4, exponent=-0.25)
    parts = zip(sizes, means, covariances, strict=True)
    return hdviz.Scenario(
        populations=[hdviz.Population(n=n, mean=m, covariance=c) for n, m, c in parts]
    )


@contextmanager
def whole_sets() -> Iterator[None]:
    with mock.patch.object(trials, "GROUPED_PAST", float("inf")):
        yield


def seconds(model: hdviz.Scenario, p: int, rules: list[str], replicates: int = 2000) -> float:
    """Of `compare_rules`, lines included, with nothing cached."""
    clear_caches()
    start = time.process_time()
    hdviz.compare_rules(model, [p], rules, replicates)
    return time.process_time() - start


def speed() -> None:
    """The baseline's time for 200 training sets is carried on from those for 2 and for 20."""
    print("| Σ | Rules | p = 1,000 | 131,072 | 10⁹ | Whole sets at 131,072 | Times as fast |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    seconds(hdviz.PRESETS["Figure 2.1"], 2000, EVERY, 20)  # so that no import is timed
    for name, covariances in COVARIANCES.items():
        for rules in (FIVE, EVERY) if name in list(COVARIANCES)[:3:2] else (FIVE,):
            model = scenario(covariances)
            times = [min(seconds(model, p, rules) for _ in range(2)) for p in (1000, 2**17, 10**9)]
            with whole_sets():
                few, more = (seconds(model, 2**17, rules, count) for count in (20, 200))
            times.append(few + 11 * (more - few))
            cells = " | ".join(f"{1000 * each:,.0f} ms" for each in times)
            print(f"| {name} | {len(rules)} | {cells} | {times[3] / times[1]:.0f} |", flush=True)


def fidelity(replicates: int = 40_000) -> None:
    """Just past the p at which stand-ins begin, where they are furthest from their limit."""
    print("| Σ | Mean gap, points | Largest | Gaps ÷ standard errors, r.m.s. |\n|---|--:|--:|--:|")
    rules = [key for key in EVERY if key != "linear_svm"]  # the corrected SVM solves the same
    for name, covariances in COVARIANCES.items():
        arguments = scenario(covariances, (6, 8)), [1100], rules, replicates
        assert trials.stand_in(arguments[0].at(1100), 14)
        small = hdviz.compare_rules(*arguments, seed=1)
        with whole_sets():
            whole = hdviz.compare_rules(*arguments, seed=2)
        both = pd.merge(small, whole, on=["rule", "population"]).query("population > 0")
        gaps = both.error_x - both.error_y
        noise = np.hypot(both.high_x - both.low_x, both.high_y - both.low_y) / (2 * 1.96)
        cells = 100 * gaps.abs().mean(), 100 * gaps.abs().max(), np.mean((gaps / noise) ** 2) ** 0.5
        print(f"| {name} | " + " | ".join(f"{each:.2f}" for each in cells) + " |", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["speed"]:
        {"speed": speed, "fidelity": fidelity}[name]()
