"""The back-test of learning curves and of plans from a pilot.

`python -m benchmarks.learning_curves [PILOTS]` takes about ten minutes with the default six.
"""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import hdviz
from benchmarks.classifying import read_study, study_index
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.estimates.quantities import draw_rows
from hdviz.analysis.validation.learners import Learner, method_of
from hdviz.analysis.validation.performance import class_errors
from hdviz.experiments.planning.extrapolation import FEWEST_A_CLASS, LikelyCurves, central_range
from hdviz.experiments.planning.goal import Goal
from hdviz.experiments.planning.learning import curve_steps, sizes_within
from hdviz.experiments.planning.pilot_plan import chances_of, least_size
from hdviz.experiments.planning.subsampling import Subsampler
from hdviz.progress import finish

RULES = {"automatic": "auto", "paper's": "corrected"}
TARGETS = (0.1, 0.2, 0.3)
SIMULATED_P = 300


class Trial(NamedTuple):
    source: str
    rule: str
    times: int  # the pilot's size that is predicted for
    curves: LikelyCurves
    size: float
    truth: float
    plans: list[bool]  # for each plan that could be tested, whether every class met its target


def planned_sizes(curves: LikelyCurves) -> Iterator[tuple[float, int]]:
    """As on the page, except that a pilot need not first pass the test for a signal."""
    sizes, k = sizes_within(curves), len(curves.observed.counts)
    errors = curves.by_class(sizes)
    for target in TARGETS:
        if size := least_size(sizes, chances_of(errors, Goal.read(k, target))):
            yield target, size


def errors_at(learner: Learner, size: float, seed: int) -> tuple[float, np.ndarray]:
    return finish(Subsampler(learner, seed).point_steps(size))


def study_trials(name: str, rule: str, pilots: int) -> Iterator[Trial]:
    """The truth is the whole study's cross-validated error. Plans are tried on the rest alone."""
    features, labels = read_study(name)
    X, y, key = np.ascontiguousarray(features), pd.factorize(labels)[0], RULES[rule]
    size, errors = errors_at(Learner(Samples.of(X, y), method_of(key)), np.inf, 0)
    for times, count in ((3, pilots), (6, pilots // 3)):
        taken = np.round(np.bincount(y) / times).astype(int)
        for seed in range(count * (taken.min() >= FEWEST_A_CLASS)):
            rows = draw_rows(y, taken, np.random.default_rng([seed, times, 1]))
            curves = finish(curve_steps(Samples.of(X[rows], y[rows]), key, seed))
            rest = Samples.of(np.delete(X, rows, axis=0), np.delete(y, rows))
            learner = Learner(rest, method_of(key))
            plans = [
                errors_at(learner, n, seed)[1].max() <= target
                for target, n in planned_sizes(curves)
                if n <= 0.85 * rest.sizes.min()
            ]
            yield Trial(name, rule, times, curves, size, errors.mean(), plans)


def random_populations(rng: np.random.Generator, signal: bool) -> Any:
    """Two or three classes that differ in a few features or in all, with or without spikes."""
    k, changed, p = rng.choice([2, 2, 3]), rng.choice([10, 40, SIMULATED_P]), SIMULATED_P
    means = rng.normal(size=(k, p)) * (np.arange(p) < changed)
    means *= signal * np.exp(rng.uniform(np.log(2), np.log(7))) / np.sqrt(2 * changed)
    loadings = rng.normal(size=(p, 5)) * rng.choice([0, 0.2, 0.5]) / np.sqrt(np.arange(1, 6))

    def draw(n: int) -> tuple[np.ndarray, np.ndarray]:
        y = np.arange(k).repeat(n)
        return means[y] + rng.normal(size=(k * n, p)) + rng.normal(size=(k * n, 5)) @ loadings.T, y

    return draw


def simulated_trials(rule: str, signal: bool, seed: int) -> Iterator[Trial]:
    """The truth is the error on 300 new samples a class, after training on other new samples."""
    rng = np.random.default_rng([seed, signal, 2])
    draw, n = random_populations(rng, signal), int(rng.choice([8, 12, 20]))
    curves, (new, truth) = finish(curve_steps(Samples.of(*draw(n)), RULES[rule], seed)), draw(300)

    def errors(size: int) -> np.ndarray:
        if not signal:
            return np.full(truth.max() + 1, curves.chance)
        models = (hdviz.DistanceClassifier(RULES[rule]).fit(*draw(size)) for _ in range(2))
        wrong = np.mean([model.predict(new) != truth for model in models], axis=0)
        return wrong.reshape(-1, 300).mean(axis=1)

    plans = [errors(size).max() <= target for target, size in planned_sizes(curves)]
    for times, tested in ((3, plans), (6, [])):
        source = "simulated" if signal else "pure noise"
        yield Trial(source, rule, times, curves, times * n, errors(times * n).mean(), tested)


def trials(pilots: int) -> Iterator[Trial]:
    for rule in RULES:
        for name in study_index():
            yield from study_trials(name, rule, pilots)
        for seed in range(10 * pilots):
            yield from simulated_trials(rule, True, seed)
        for seed in range(3 * pilots):
            yield from simulated_trials(rule, False, seed)


def summary(done: list[Trial]) -> pd.DataFrame:
    """Distances are in points of balanced error."""
    rows = []
    for trial in done:
        low, error, high = central_range(trial.curves.balanced([trial.size]))[:, 0]
        rows.append(
            {
                "data": "studies" if trial.source in study_index() else trial.source,
                "rule": trial.rule,
                "times": trial.times,
                "off": 100 * abs(error - trial.truth),
                "own": 100 * abs(trial.curves.observed.errors[-1].mean() - trial.truth),
                "covered": 100 * (low <= trial.truth <= high + 1e-9),
                "plans": len(trial.plans),
                "met": sum(trial.plans),
            }
        )
    means = {name: (name, "mean") for name in ("off", "own", "covered")}
    sums = {name: (name, "sum") for name in ("plans", "met")}
    groups = pd.DataFrame(rows).groupby(["data", "rule", "times"])
    return groups.agg(pilots=("off", "size"), **means, **sums).round(1)


def formula_plans(name: str, pilots: int) -> Iterator[bool]:
    """As in `study_trials`, for plans by the formula, at their own sizes and thresholds."""
    features, labels = read_study(name)
    X, y = np.ascontiguousarray(features), pd.factorize(labels)[0]
    for seed in range(pilots):
        rng = np.random.default_rng([seed, 3])
        rows = draw_rows(y, np.round(np.bincount(y) / 3).astype(int), rng)
        rest, classes = np.delete(X, rows, axis=0), np.delete(y, rows)
        for target in TARGETS:
            plan = hdviz.plan_from_pilot(X[rows], y[rows], target, method="formula").plan
            if plan.sizes and (plan.sizes <= 0.85 * np.bincount(classes)).all():
                rule, errors = hdviz.DistanceClassifier(threshold=plan.threshold), []
                for train in (draw_rows(classes, np.array(plan.sizes), rng) for _ in range(20)):
                    chosen = rule.fit(rest[train], classes[train]).predict(rest)
                    errors.append(class_errors(np.delete(classes, train), np.delete(chosen, train)))
                yield np.mean(errors, axis=0).max() <= target


def main() -> None:
    pilots = int(sys.argv[1]) if sys.argv[1:] else 6
    print(summary(list(trials(pilots))).to_string())
    met = [each for name in study_index() for each in formula_plans(name, pilots)]
    print(f"By the formula, {sum(met)} of {len(met)} plans met every target.")


if __name__ == "__main__":
    main()
