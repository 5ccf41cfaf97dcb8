"""Every rule's line against its simulation: `python -m benchmarks.lines [STUDY ...] [COUNT]`.

`python -m benchmarks lines` times them instead.
"""

import itertools
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

import hdviz
from benchmarks.random_scenarios import random_scenarios
from benchmarks.timing import Comparison
from hdviz.caching import clear_caches
from hdviz.experiments.contestants import Entrant
from hdviz.experiments.design import Design
from hdviz.experiments.lines import BAYES, theory_line
from hdviz.rules.catalog import RULES
from hdviz.simulation.runner import simulate
from hdviz.simulation.trials import RuleTrials
from hdviz.theory.scores import FAMILIES

LINED = [key for key, rule in RULES.items() if rule.form] + [BAYES]
FROM_GRAM = [key for key, rule in RULES.items() if rule.form and rule.from_gram]
BY_MEANS = [key for key, rule in RULES.items() if rule.form and rule.form.family in FAMILIES]
NOISES = hdviz.Gaussian(), hdviz.ChiSquare(df=2), hdviz.StudentT(df=5), hdviz.MultivariateT(df=6)
REPLICATES = 20_000
# No formula was shaped on these seeds.
STUDIES = {
    "usual": (random_scenarios(101, (4, 1500), (8, 60)), LINED),
    "huge": (random_scenarios(102, (2000, 10**9), (8, 40)), FROM_GRAM),
    "few": (random_scenarios(103, (4, 1000), (2, 7)), LINED),
    "many": (random_scenarios(104, (10, 400), (80, 200)), LINED),
    "spiked": (random_scenarios(105, (30, 1500), (8, 30), strong=True), LINED),
    "law": (random_scenarios(108, (1024, 4096), (3, 12), True, NOISES, most=3), BY_MEANS),
    "noise": (random_scenarios(107, (4, 1000), (3, 20), False, NOISES, most=3), BY_MEANS),
}


def accuracy(study: str, count: int) -> None:
    scenarios, rules = STUDIES[study]
    cases = itertools.islice(scenarios, count)
    table = pd.concat(hdviz.compare_rules(each, [p], rules, REPLICATES) for each, p in cases)
    table = table[(table["population"] > 0) & table["error"].notna()]
    table["gap"] = 100 * (table["theory"] - table["error"]).abs()
    # What a perfect line would show: a normal error's mean size is 0.8 of its deviation.
    table["chance"] = 100 * 0.8 * (table["high"] - table["low"]) / 3.92
    print(f"\n{study}: {count} scenarios, {REPLICATES:,} new points from each population\n")
    print("| Rule | With a line | Mean gap | Worst | Chance alone |\n|---|--:|--:|--:|--:|")
    for rule, rows in table.groupby("rule", sort=False):
        gaps, chance = rows["gap"], rows["chance"].mean()
        sizes = f"{gaps.mean():.2f} | {gaps.max():.1f}" if gaps.notna().any() else " | "
        numbers = f"{gaps.notna().mean():.0%} | {sizes} | {chance:.2f}"
        print(f"| `{rule}` | {numbers} |", flush=True)


def _seconds(work: Callable[[], object]) -> float:
    """Of the processor, with nothing remembered; the less of two."""
    times = []
    for _ in range(2):
        clear_caches()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def comparisons() -> Iterator[Comparison]:
    dims = (2 ** np.arange(1, 11)).tolist()
    for name, rule in itertools.product(["Figure 2.1", "Unequal sample sizes"], LINED):
        settings = Design.over_p(hdviz.PRESETS[name], dims).settings()
        trials = RuleTrials((Entrant("", rule).contestant,))
        line = _seconds(partial(theory_line, settings, rule))
        markers = _seconds(partial(simulate, trials, settings, 200, 0))
        yield Comparison(f"{name}: ten points of `{rule}`", "Its simulation", line, markers)


if __name__ == "__main__":
    counts = [int(word) for word in sys.argv[1:] if word.isdigit()]
    for name in [word for word in sys.argv[1:] if not word.isdigit()] or STUDIES:
        accuracy(name, *counts or [40])
