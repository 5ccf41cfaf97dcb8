"""What each fitted constant of the intervals and the probabilities earns.

`python -m benchmarks.constants [STUDIES [SEED]]` draws studies of random kinds, and switches each
constant off in turn. The true values are those of the rule trained on each study.
"""

import sys
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd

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
    "validation.intervals._TOWARDS_ESTIMATE": 0,
    "validation.intervals._LEAST_CORRELATION": -1,
    "learners.calibration._KNEE": 1,
    "learners.calibration._LEAST_ODDS": 0,
    "learners.calibration._INFORMATION": 1,
    "learners.calibration._GAIN": 0,
}


def ablation(studies: list[Found], switches: dict[str, Any]) -> pd.DataFrame:
    truths, rows = list(map(truth_of, studies)), {}
    for name, off in [("", None), *switches.items()]:
        with patch(f"hdviz.analysis.{name}", off) if name else nullcontext():
            judged = pd.DataFrame(map(judge, studies, truths))
        rows[name.rpartition(".")[2] or "as shipped"] = judged.mean()
        if not name:
            rows |= dict(
                judged.groupby([f"  {s.rule}, {s.signal}" for s in studies]).mean().iterrows()
            )
    return 100 * pd.DataFrame(rows).T


def main(count: int = 100, seed: int = 0) -> None:
    rng = np.random.default_rng([seed, 2027])
    studies = [draw(rule, rng) for _ in range(count) for rule in ("corrected", "auto")]
    print(ablation(studies, SWITCHES).to_string(float_format="{:.1f}".format))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
