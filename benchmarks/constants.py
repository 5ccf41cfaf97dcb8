"""What each fitted constant of the analysis earns, on studies of random kinds.

`python -m benchmarks.constants [STUDIES [SEED [PART…]]]` switches each constant off in turn. The
parts are intervals, choice, checks and likeness. Figures are percentages.
"""

import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.detectors import judge_checks, judge_likeness
from benchmarks.training import NOISES, study
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.calibration import calibrate
from hdviz.analysis.learners.classifiers import learner_of
from hdviz.analysis.validation.cross_validation import figure_steps
from hdviz.analysis.validation.performance import Outcomes, Performance
from hdviz.progress import finish

SIZES = [(8, 8), (12, 12), (20, 20), (15, 35), (35, 35), (12, 12, 12)]
SIGNALS = {"none": 1, "few": 4, "some": 40, "all": 600}


class Found(NamedTuple):
    rule: str
    signal: str
    outcomes: Outcomes
    inner: Any  # the held-out scores that calibrate the final model
    new: Outcomes  # that model on new samples


def draw(rule: str, rng: np.random.Generator) -> Found:
    sizes, signal = SIZES[rng.integers(len(SIZES))], str(rng.choice(list(SIGNALS)))
    distance = 0 if signal == "none" else rng.uniform(4, 14) * (1 if signal == "few" else 2)
    X, y, new, truth = study(rng, sizes, SIGNALS[signal], distance, str(rng.choice(NOISES)), 1200)
    learner = learner_of(rule, Samples.of(X, y))
    outcomes, trained = finish(figure_steps(learner)).outcomes, finish(learner.whole_steps())
    scores = trained.model.scores(new)[None]
    tested = Outcomes(outcomes.labels, truth, np.arange(len(truth)), scores, scores.argmin(axis=-1))
    return Found(rule, signal, outcomes, trained.inner_scores(), tested)


def judge(found: Found, truth: tuple[Any, ...]) -> dict[str, float]:
    result, (error, errors, auc) = Performance(replace(found.outcomes)), truth
    (low, high), (least, most), classes = (
        result.balanced_interval,
        result.auc_interval,
        result.classes,
    )
    stated = calibrate(*found.inner).probabilities(found.new.scores[0])
    return {
        "error held": low <= error <= high,
        "truth below": error < low,
        "width": high - low,
        "classes held": ((classes["low"] <= errors) & (errors <= classes["high"])).mean(),
        "AUC held": least <= auc <= most,
        "log loss": -np.log(stated[np.arange(len(stated)), found.new.classes].clip(1e-9)).mean(),
        "too sure by": stated.max(axis=1).mean() - (1 - error),
    }


def truth_of(found: Found) -> tuple[Any, ...]:
    new = Performance(found.new)
    return new.balanced_error, new.classes["error"].to_numpy(), new.auc


SWITCHES = {
    "validation.performance.BALANCED_DEPENDENCE": 0,
    "validation.performance.CLASS_DEPENDENCE": 0,
    "validation.performance.AUC_DEPENDENCE": 0,
    "validation.intervals._PRIOR": 1e-9,
    "validation.intervals._LOPSIDED": 1,
    "learners.calibration._GAIN": 0,
}


def judge_choice(seed: int) -> dict[str, float]:
    rng = np.random.default_rng([seed, 3])
    sizes, carriers = SIZES[seed % len(SIZES)], rng.choice([4, 40, 600])
    X, y, new, truth = study(rng, sizes, carriers, rng.uniform(8, 28), str(rng.choice(NOISES)))
    return {"error": np.mean(learner_of("auto", Samples.made(X, y)).classify(new) != truth)}


PARTS = {
    "choice": (
        judge_choice,
        {
            "learners.auto.candidates._MODERATION": 0,
            "learners.auto.candidates.RIDGES": {"moderately": 0.3},
            "learners.auto.choice.STANDARD_ERRORS": np.inf,
        },
    ),
    "checks": (
        judge_checks,
        {
            "checks.copies._TABLE_SURPRISE": 0,
            "checks.copies._ALL_BUT_IDENTICAL": 1,
            "checks.copies._ITS_SURPRISE": 0,
            "checks.cells._GAP": 1,
            "checks.cells._SURPRISE": 0,
            "checks.data_check._TIMES": 1,
            "checks.data_check._DEVIATIONS": 0,
            "checks.mixtures._EXACT": np.inf,
        },
    ),
    "likeness": (
        judge_likeness,
        {
            "models.likeness._FARTHER": (np.inf, np.inf),
            "models.likeness._FLATTER": (1e99, 1e99),
            "models.likeness._GAIN": 1,
            "models.likeness._STANDARD_ERRORS": 0,
            "models.likeness._SAME_PROFILE": -1,
            "models.fitted._BEYOND_REACH": np.inf,
        },
    ),
}


def ablation(judge: Callable, cases: Sequence, switches: dict[str, Any]) -> pd.DataFrame:
    rows = {}
    for name, off in [("as shipped", None), *switches.items()]:
        with nullcontext() if off is None else patch(f"hdviz.analysis.{name}", off):
            rows[name.rpartition(".")[2]] = pd.DataFrame(map(judge, cases)).mean()
    return 100 * pd.DataFrame(rows).T


def intervals(studies: list[Found]) -> pd.DataFrame:
    """Each constant's row, and then the shipped code's for each rule and signal."""
    cases = [(found, truth_of(found)) for found in studies]
    judged = pd.DataFrame(judge(*case) for case in cases)
    by_kind = 100 * judged.groupby([f"{s.rule}, {s.signal}" for s in studies]).mean()
    return pd.concat([ablation(lambda case: judge(*case), cases, SWITCHES), by_kind])


def main(count: str = "100", seed: str = "0", *parts: str) -> None:
    rng, seeds = np.random.default_rng([int(seed), 2027]), int(seed) * 10**6 + np.arange(int(count))
    for part in parts or ("intervals", *PARTS):
        if part == "intervals":
            table = intervals([draw(rule, rng) for _ in seeds for rule in ("corrected", "auto")])
        else:
            table = ablation(PARTS[part][0], seeds, PARTS[part][1])
        print(table.to_string(float_format="{:.1f}".format), "", sep="\n", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
