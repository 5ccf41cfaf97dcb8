"""How often the headline is false, and how often the intervals hold the truth.

`python -m benchmarks.claims [TABLES]` draws that many tables for each case with the automatic rule,
and four times as many with the paper's, which is cheaper.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import recall_score, roc_auc_score

import hdviz
from benchmarks.artefacts import ARTEFACTS

RULES = {"The paper's rule": ("corrected", 4), "The automatic rule": ("auto", 1)}
FEATURES, NEW_SAMPLES = 200, 1500
Generator = np.random.Generator


class Table(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    batches: np.ndarray | None = None


@dataclass(frozen=True)
class Case:
    """Gaussian classes whose means differ by about `distance` in `informative` features."""

    title: str
    sizes: tuple[int, ...] = (20, 20)
    distance: float = 0.0
    informative: int = FEATURES
    features: int = FEATURES
    accident: Callable[[Table, Generator], Table] | None = None

    def draw(self, sizes: tuple[int, ...], rng: Generator) -> Table:
        y = np.repeat(np.arange(len(sizes)), sizes)
        X = rng.normal(size=(len(y), self.features))
        # Each class has its own share of the informative features.
        own = np.arange(self.informative) % len(sizes) == y[:, None]
        shift = self.distance * np.sqrt(len(sizes) / (2 * self.informative))
        X[:, : self.informative] += shift * own
        return Table(X, y)


def specimen_code(table: Table, rng: Generator) -> Table:
    return Table(np.column_stack([101 + np.arange(len(table.y)), table.X]), table.y)


def copies(noise: float) -> Callable[[Table, Generator], Table]:
    def accident(table: Table, rng: Generator) -> Table:
        rows = rng.choice(len(table.y), len(table.y) // 4, replace=False)
        again = table.X[rows] + noise * rng.normal(size=table.X[rows].shape)
        return Table(np.vstack([table.X, again]), np.append(table.y, table.y[rows]))

    return accident


def cell(value: float) -> Callable[[Table, Generator], Table]:
    def accident(table: Table, rng: Generator) -> Table:
        table.X[tuple(rng.integers(table.X.shape))] = value
        return table

    return accident


def batch_effect(elsewhere: int) -> Callable[[Table, Generator], Table]:
    """Each class has its own batch, but for one sample in every `elsewhere`."""

    def accident(table: Table, rng: Generator) -> Table:
        batches = table.y ^ (np.arange(1, len(table.y) + 1) % elsewhere == 0)
        return Table(table.X + rng.normal(size=(2, table.X.shape[1]))[batches], table.y, batches)

    return accident


def tiny_unit(table: Table, rng: Generator) -> Table:
    return Table(table.X * 1e-85, table.y)


CASES = (
    Case("Noise, 20 + 20"),
    Case("Noise, 10 + 40", (10, 40)),
    Case("Noise, 3 classes of 12", (12, 12, 12)),
    Case("Noise, 40 + 40, 10 features", (40, 40), informative=10, features=10),
    Case("Noise with a specimen code", accident=specimen_code),
    Case("Noise with a quarter copied", accident=copies(0)),
    Case("Noise with near-copies", accident=copies(0.2)),
    Case("Noise with a cell of 1e20", accident=cell(1e20)),
    Case("Noise with a cell of -999", accident=cell(-999)),
    Case("Noise in units of 1e-85", accident=tiny_unit),
    Case("Batch effect, 80% confounded", accident=batch_effect(5)),
    Case("Batch effect, wholly confounded", accident=batch_effect(1000)),
    Case("Weak signal, 20 + 20", distance=2.4),
    Case("Strong signal, 20 + 20", distance=3.5),
    Case("Signal in 4 features, 20 + 20", distance=2.4, informative=4),
    Case("Signal, 10 + 40", (10, 40), distance=3),
    Case("Signal, 3 classes of 12", (12, 12, 12), distance=3.5),
)


class Truth(NamedTuple):
    balanced: float
    classes: np.ndarray | None  # each one's error
    auc: float


def analyse(rule: str, table: Table, seed: int) -> hdviz.Validation:
    """As a user would, who counts a refused cell as missing."""
    try:
        return hdviz.cross_validate(rule, table.X, table.y, batches=table.batches, seed=seed)
    except hdviz.InputError as error:
        marks = error.note.values  # type: ignore[attr-defined]
        return analyse(
            rule, table._replace(X=np.where(np.isin(table.X, marks), np.nan, table.X)), seed
        )


def truth_of(rule: str, case: Case, table: Table, new: Table) -> Truth:
    """Of the rule trained on this table, from many new samples. Without a signal it is chance."""
    chance = 1 - 1 / len(case.sizes)
    if case.accident:
        return Truth(chance, None, 0.5)
    scores = hdviz.DistanceClassifier(rule).fit(table.X, table.y).class_scores(new.X)
    errors = 1 - recall_score(new.y, scores.argmin(axis=1), average=None)
    if not case.distance:
        return Truth(chance, errors, 0.5)
    areas = [
        roc_auc_score(new.y == index, np.delete(scores, index, 1).min(axis=1) - scores[:, index])
        for index in range(len(case.sizes))
    ]
    return Truth(float(errors.mean()), errors, float(np.mean(areas)))


def trials(rule: str, case: Case, count: int) -> Iterator[tuple[hdviz.Validation, Truth]]:
    rng = np.random.default_rng(list(case.title.encode()))
    new = case.draw((NEW_SAMPLES,) * len(case.sizes), rng)
    for seed in range(count):
        table = case.draw(case.sizes, rng)
        table = case.accident(table, rng) if case.accident else table
        yield analyse(rule, table, seed), truth_of(rule, case, table, new)


def judge(case: Case, result: hdviz.Validation, truth: Truth) -> dict[str, Any]:
    """A headline that names the specimen code is true; so is an interval for these batches."""
    named = case.accident is specimen_code and result.lone_feature == 0
    figures = {"said to separate": result.separates and not named}
    if case.accident is specimen_code or result.batches is not None:
        return figures
    for name, value, (low, high) in (
        ("error covered", truth.balanced, result.balanced_interval),
        ("AUC covered", truth.auc, result.auc_interval),
    ):
        figures[name] = low <= value <= high
    if truth.classes is not None:
        inside = (result.classes["low"] <= truth.classes) & (
            truth.classes <= result.classes["high"]
        )
        figures["classes covered"] = inside.mean()
    return figures


def summary(judged: dict[Case, list[dict[str, Any]]]) -> str:
    groups = {case.title: rows for case, rows in judged.items()}
    for title, signal in (("All without a signal", False), ("All with a signal", True)):
        groups[title] = [
            row for case, rows in judged.items() if bool(case.distance) == signal for row in rows
        ]
    table = pd.DataFrame({title: pd.DataFrame(rows).mean() for title, rows in groups.items()}).T
    return table.astype(float).to_string(float_format="{:.1%}".format, na_rep="")


# The artefact's strength, and the real shift in 20 of 500 features, in standard deviations.
TRUTHS = {
    "artefact alone": (1, 0),
    "half of it and a signal": (0.5, 1.5),
    "a signal alone": (0, 1.5),
}


def with_artefact(
    rule: str,
    make: Callable,
    truth: str,
    seed: int,
    sizes: tuple[int, int] = (20, 20),
    p: int = 500,
) -> hdviz.Validation:
    (strength, size), rng = TRUTHS[truth], np.random.default_rng([seed, *make.__name__.encode()])
    y = np.repeat([0, 1], sizes)
    shift = size * np.outer(y, np.where(np.arange(p) < 20, rng.choice([-1, 1], p), 0))
    X, covariates = make(y, rng, strength, shift)
    return hdviz.cross_validate(rule, X, y, covariates=covariates, seed=seed)


def artefact_summary(rule: str, count: int, **shape: Any) -> str:
    """The share of tables that are said to separate and, without an artefact, that name one."""
    rows = {}
    for title, make in ARTEFACTS.items():
        found = {
            t: [with_artefact(rule, make, t, seed, **shape) for seed in range(count)]
            for t in TRUTHS
        }
        rows[title] = {truth: np.mean([r.separates for r in each]) for truth, each in found.items()}
        clean = found["a signal alone"]
        rows[title]["a rival named"] = np.mean([bool(r.explanation.rivals) for r in clean])
    return pd.DataFrame(rows).T.to_string(float_format="{:.1%}".format)


def main(tables: int = 3) -> None:
    for title, (rule, times) in RULES.items():
        count = tables * times
        judged = {
            case: [judge(case, *trial) for trial in trials(rule, case, count)] for case in CASES
        }
        print(f"{title}, {count:,} tables of each case", summary(judged), "", sep="\n", flush=True)
        print(artefact_summary(rule, count), "", sep="\n", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
