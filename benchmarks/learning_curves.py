"""The back-test of learning curves and of plans from a pilot, and of each of their constants.

`python -m benchmarks.learning_curves [FILE ...]` tries the studies in the files, or else the public
ones, and then simulations. It takes about five minutes for six small studies.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd

import hdviz
from benchmarks.classifying import read_study, study_index
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.estimates.quantities import draw_rows
from hdviz.analysis.learners.classifiers import learner_of
from hdviz.analysis.validation.cross_validation import validation_steps
from hdviz.experiments.planning import extrapolation
from hdviz.experiments.planning.extrapolation import LikelyCurves, central_range
from hdviz.experiments.planning.goal import Goal
from hdviz.experiments.planning.learning import curve_steps, sizes_within
from hdviz.experiments.planning.pilot_plan import chances_of, least_size
from hdviz.experiments.planning.subsampling import Subsampler, effective_size
from hdviz.progress import each, finish

RULES = {"automatic": "auto", "paper's": "corrected"}
TARGETS = (0.05, 0.1, 0.2, 0.3)
PILOTS, SIMULATIONS, SIMULATED_P = 6, 70, 300
SMALLEST_TRIED = 6  # a class: fewer than the page plans from, to show why it does not
SWITCHED_OFF: dict[str, dict[str, float]] = {
    "nothing": {},
    "NO_SIGNAL": {"NO_SIGNAL": 0},
    "WORTH": {"WORTH": 1},
    "LEARNING": {"power": extrapolation.LEVELLING},
    "LEVELLING": {"power": extrapolation.LEARNING},
    "SLOWING": {"SLOWING": np.inf},
    "CURED": {"CURED": 0},
    "the floor": {"CURED": 1 - 1e-9},
    "CLASS_SPREAD": {"CLASS_SPREAD": 1e-9},
}


class Pilot(NamedTuple):
    data: str
    rule: str
    curves: LikelyCurves
    plans: bool  # whether its plans are tried
    sizes: np.ndarray  # at which the truth is known. The forecast is for the last
    errors: np.ndarray  # [size, class], on samples outside the pilot
    truth: float


def tried(X: np.ndarray, y: np.ndarray, rule: str, seed: int) -> tuple[LikelyCurves, bool]:
    samples = Samples.of(X, y)
    validation = finish(validation_steps(RULES[rule], samples, seed))
    plans = validation.separates and effective_size(samples.sizes) > SMALLEST_TRIED - 1e-9
    return finish(curve_steps(samples, RULES[rule], seed)), plans


def parts_of(X: np.ndarray, y: np.ndarray, rule: str) -> Iterator[Pilot]:
    """The truth is the whole study's cross-validated error."""
    whole = Subsampler(learner_of(RULES[rule], Samples.of(X, y)), 0)
    limits = [n for n in (4, 7, 12, 20, 35, 60) if n < 0.75 * effective_size(np.bincount(y))]
    points = finish(each(map(whole.point_steps, [*limits, np.inf])))
    sizes, errors = map(np.array, zip(*points, strict=True))
    for times, name in ((3, "thirds"), (6, "sixths")):
        taken = np.round(np.bincount(y) / times).astype(int)
        for seed in range(PILOTS if taken.min() >= extrapolation.FEWEST_A_CLASS else 0):
            rows = draw_rows(y, taken, np.random.default_rng([seed, times, 2]))
            rest = whole.by_class(np.where(np.isin(range(len(y)), rows), np.nan, errors))
            truth = whole.by_class(errors[-1]).mean()
            yield Pilot(name, rule, *tried(X[rows], y[rows], rule, seed), sizes, rest, truth)


def random_populations(rng: np.random.Generator, signal: bool) -> Any:
    """Two or three classes that differ in few features or all, at times spiked or mislabelled."""
    k, changed, p = rng.choice([2, 2, 3]), rng.choice([10, 40, SIMULATED_P]), SIMULATED_P
    means = rng.normal(size=(k, p)) * (np.arange(p) < changed)
    means *= signal * np.exp(rng.uniform(np.log(2), np.log(7))) / np.sqrt(2 * changed)
    loadings = rng.normal(size=(p, 5)) * rng.choice([0, 0.2, 0.5]) / np.sqrt(np.arange(1, 6))
    mislabelled = rng.choice([0, 0, 0.05, 0.1])

    def draw(n: int) -> tuple[np.ndarray, np.ndarray]:
        y = np.arange(k).repeat(n)
        centres = means[(y + (rng.random(k * n) < mislabelled)) % k]
        return centres + rng.normal(size=(k * n, p)) + rng.normal(size=(k * n, 5)) @ loadings.T, y

    return draw


def simulated(rule: str, signal: bool, seed: int, n: int) -> Pilot:
    """The truth is the error on 300 new samples a class, after training on other new samples."""
    draw = random_populations(np.random.default_rng([seed, signal, 3]), signal)
    (curves, plans), (new, labels) = tried(*draw(n), rule, seed), draw(300)

    def errors(size: int) -> np.ndarray:
        if not signal:
            return np.full(labels.max() + 1, curves.chance)
        models = (hdviz.DistanceClassifier(RULES[rule]).fit(*draw(size)) for _ in range(3))
        wrong = np.mean([model.predict(new) != labels for model in models], axis=0)
        return wrong.reshape(-1, 300).mean(axis=1)

    sizes = np.array([4, (n + 4) // 2, n, 2 * n, 3 * n])
    known = np.array([errors(size) for size in sizes])
    data = "simulated" if signal else "noise"
    return Pilot(data, rule, curves, plans, sizes, known, known[-1].mean())


def pilots(studies: list[tuple[np.ndarray, np.ndarray]]) -> Iterator[Pilot]:
    for rule in RULES:
        for X, y in studies:
            yield from parts_of(X, y, rule)
        for seed in range(SIMULATIONS):
            yield simulated(
                rule, seed >= SIMULATIONS // 5, seed, (8, 12, 20, 30, 8, 12, 80)[seed % 7]
            )


def plans_met(pilot: Pilot, curves: LikelyCurves) -> Iterator[bool]:
    sizes, k = sizes_within(curves, 30), len(curves.observed.counts)
    errors = curves.by_class(sizes)
    for target in TARGETS:
        size = least_size(sizes, chances_of(errors, Goal.read(k, target)))
        if size and size <= pilot.sizes[-1]:
            true = (np.interp(np.log(size), np.log(pilot.sizes), row) for row in pilot.errors.T)
            yield max(true) <= target


def scores(done: list[Pilot], power: float | None = None) -> pd.DataFrame:
    """Distances are in points. `loss` is the pinball loss of the forecast and its range's ends."""
    rows, shares = [], np.array([0.1, 0.5, 0.9])
    for pilot in done:
        curves = replace(pilot.curves, power=power or pilot.curves.power)
        gaps = 100 * (pilot.truth - central_range(curves.balanced(pilot.sizes[-1:]))[:, 0])
        met = list(plans_met(pilot, curves)) if pilot.plans else []
        rows.append(
            {
                "data": pilot.data,
                "rule": pilot.rule,
                "off": abs(gaps[1]),
                "own": 100 * abs(curves.observed.errors[-1].mean() - pilot.truth),
                "covered": 100 * (gaps[0] >= 0 and gaps[2] <= 1e-9),
                "loss": np.maximum(shares * gaps, (shares - 1) * gaps).sum(),
                "met": sum(met),
                "plans": len(met),
            }
        )
    return pd.DataFrame(rows)


def summary(table: pd.DataFrame, by: list[str]) -> str:
    means = {name: (name, "mean") for name in ("off", "own", "covered", "loss")}
    sums = {name: (name, "sum") for name in ("met", "plans")}
    groups = table.groupby(by, sort=False)
    return groups.agg(pilots=("off", "size"), **means, **sums).round(1).to_string()


def switched_off(done: list[Pilot]) -> Iterator[pd.DataFrame]:
    for name, values in SWITCHED_OFF.items():
        constants = {"CURVES": extrapolation.CURVES} | values
        power = constants.pop("power", None)
        with patch.multiple(extrapolation, **constants):  # type: ignore[call-overload]
            yield scores(done, power).assign(without=name)
    with patch.object(LikelyCurves, "_own_record", lambda *_: 0):
        yield scores(done).assign(without="a class's own record")


def formula_plans(X: np.ndarray, y: np.ndarray) -> Iterator[bool]:
    """Plans by the formula from thirds, tried on the rest at their own sizes and thresholds."""
    for seed in range(PILOTS):
        rng = np.random.default_rng([seed, 3])
        rows = draw_rows(y, np.round(np.bincount(y) / 3).astype(int), rng)
        rest, classes = np.delete(X, rows, axis=0), np.delete(y, rows)
        for target in TARGETS:
            plan = hdviz.plan_from_pilot(X[rows], y[rows], target, method="formula").plan
            if plan.sizes and (plan.sizes <= 0.85 * np.bincount(classes)).all():
                rule, errors = hdviz.DistanceClassifier(threshold=plan.threshold), []
                for train in (draw_rows(classes, np.array(plan.sizes), rng) for _ in range(20)):
                    wrong = rule.fit(rest[train], classes[train]).predict(rest) != classes
                    tested = np.delete(classes, train)
                    errors.append(
                        np.bincount(tested, np.delete(wrong, train)) / np.bincount(tested)
                    )
                yield np.mean(errors, axis=0).max() <= target


def read(files: list[str]) -> list[tuple[np.ndarray, np.ndarray]]:
    given = [(data.features, data.labels) for data in map(hdviz.read_dataset, files)]
    studies = given or [read_study(name) for name in study_index()]
    return [(np.ascontiguousarray(X), pd.factorize(y)[0]) for X, y in studies]


def main() -> None:
    studies = read(sys.argv[1:])
    done = list(pilots(studies))
    print(summary(scores(done), ["data", "rule"]))
    within = [pilot for pilot in done if pilot.data != "sixths"]
    print(summary(pd.concat(switched_off(within)), ["without", "data"]))
    met = [each for study in studies for each in formula_plans(*study)]
    print(f"By the formula, {sum(met)} of {len(met)} plans met every target.")


if __name__ == "__main__":
    main()
