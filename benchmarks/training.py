"""What the classifier's statements are worth where the truth is known, and what size it takes.

Run it for every table, or name some: accuracy, probabilities, discoveries, unlike, size, growth.
"""

import sys
import time
import tracemalloc
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import hdviz
from benchmarks.classifying import read_study, study_index
from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.procedure import Procedure
from hdviz.analysis.models.fitted import Fitted

OURS = {"paper's rule": hdviz.DistanceClassifier(), "automatic": hdviz.AutoClassifier()}
NOISES = ("plain", "spiked", "skewed")


def study(
    rng: np.random.Generator,
    sizes: Sequence[int],
    carriers: int,
    distance: float,
    noise: str,
    new: int = 200,
) -> tuple[Any, Any, Any, Any]:
    """Training and test samples of 600 features, of which `carriers` hold the whole signal."""
    k, n, p = len(sizes), sum(sizes), 600
    y = np.concatenate([np.repeat(range(k), sizes), np.repeat(range(k), new // k)])
    X, means = rng.normal(size=(len(y), p)), rng.normal(size=(k, carriers))
    X[:, :carriers] += (means * np.sqrt(distance / 2 / (means**2).sum(axis=1))[:, None])[y]
    if noise != "plain":
        X += rng.normal(size=(len(y), 3)) @ rng.normal(size=(3, p)) / 2
    if noise == "skewed":
        X = np.exp(X / 2 + rng.normal(size=p))
    return X[:n], y[:n], X[n:], y[n:]


def accuracy(rng: np.random.Generator) -> pd.DataFrame:
    """Balanced error in percent, on 12 studies of each kind with classes of 15 and 35."""
    rivals = OURS | {"scaled SVM": make_pipeline(StandardScaler(), SVC(kernel="linear"))}
    rows = {}
    for signal, carriers, distance in [("few", 5, 10), ("some", 40, 16), ("all", 600, 20)]:
        for noise in NOISES:
            studies = [study(rng, (15, 35), carriers, distance, noise) for _ in range(12)]
            rows[signal, noise] = {
                name: 100
                - np.mean(
                    [
                        100 * balanced_accuracy_score(truth, model.fit(X, y).predict(new))
                        for X, y, new, truth in studies
                    ]
                )
                for name, model in rivals.items()
            }
    return pd.DataFrame(rows).T


def _public_folds() -> Any:
    for name in study_index():
        X, y = (np.asarray(part) for part in read_study(name))
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
            yield X[train], y[train], X[test], y[test]


def _confidence(model: Any, X: Any, y: Any, new: Any, truth: Any) -> tuple[float, float]:
    """The mean confidence and the share that is right, with each class counting alike."""
    table = hdviz.predict(model.fit(X, y), new).table.assign(truth=truth).query("not unlike")
    table["right"] = table.predicted == table.truth
    return tuple(100 * table.groupby("truth")[["confidence", "right"]].mean().mean())


def probabilities(rng: np.random.Generator) -> pd.DataFrame:
    """Stated confidence against the share that is right, in percent, on 45 studies a row."""
    groups = {
        (signal, str(sizes)): [
            study(rng, sizes, carriers, distance, noise)
            for carriers in (5, 40, 600)
            for noise in NOISES * 5
        ]
        for signal, distance in [("none", 0), ("weak", 8), ("strong", 25)]
        for sizes in [(8, 8), (25, 25), (10, 40), (12, 12, 12, 12)]
    }
    if study_index():
        groups["public", "nine studies"] = list(_public_folds())
    rows = {
        key: np.ravel([np.mean([_confidence(m, *s) for s in studies], 0) for m in OURS.values()])
        for key, studies in groups.items()
    }
    return pd.DataFrame(rows, pd.MultiIndex.from_product([OURS, ["stated", "right"]])).T


def discoveries(rng: np.random.Generator) -> pd.DataFrame:
    """The percentage of false ones among the features with fdr ≤ 0.05, on 200 studies a cell."""

    def false_share(carriers: int, distance: float, noise: str) -> float:
        X, y, *_ = study(rng, (8, 24), carriers, distance, noise)
        found = hdviz.rank_features("corrected", X, y, resamples=0).query("fdr <= 0.05").index
        return 100 * np.mean(found >= (carriers if distance else 0)) if len(found) else 0

    return pd.DataFrame(
        {
            signal: {n: np.mean([false_share(40, distance, n) for _ in range(200)]) for n in NOISES}
            for signal, distance in [("no signal", 0), ("40 features", 100)]
        }
    )


def unlike(rng: np.random.Generator) -> pd.DataFrame:
    """The percentage of new samples that are flagged."""
    groups = {noise: [study(rng, (15, 15), 40, 16, noise) for _ in range(20)] for noise in NOISES}
    if study_index():
        groups["nine studies"] = list(_public_folds())
    rows = {}
    for name, studies in groups.items():
        fits = [(hdviz.AutoClassifier().fit(X, y).fitted_, new) for X, y, new, _ in studies]
        rows[name] = {
            change: np.mean([100 * fitted.unlike(new * unit).mean() for fitted, new in fits])
            for change, unit in [("honest", 1), ("× 10", 10), ("÷ 10", 0.1)]
        }
    return pd.DataFrame(rows).T


def size(rng: np.random.Generator) -> pd.DataFrame:
    """One fit of the automatic rule. The peak counts the table itself."""
    rows = {}
    for n, p in [(60, 850_000), (5000, 10_000), (10_000, 1000)]:
        samples = Samples.of(rng.standard_normal((n, p)), np.arange(n) % 2)
        tracemalloc.start()
        moments = [time.process_time()]
        moments += [time.process_time() for _ in Fitted.steps(samples, Procedure("auto"))]
        moments.append(time.process_time())
        rows[f"{n:,} × {p:,}"] = {
            "seconds": moments[-1] - moments[0],
            "longest step": np.diff(moments).max(),
            "peak, in tables": 1 + tracemalloc.get_traced_memory()[1] / samples.values.nbytes,
        }
        tracemalloc.stop()
    return pd.DataFrame(rows).T


def growth(rng: np.random.Generator) -> pd.DataFrame:
    """Seconds for the whole validation of the automatic rule, on 20,000 features."""
    seconds = {}
    for n in (100, 1000):
        X, y = rng.standard_normal((n, 20_000)), np.arange(n) % 2
        X[:, :50] += 0.5 * y[:, None]
        began = time.process_time()
        hdviz.cross_validate("auto", X, y)
        seconds[f"{n:,} samples"] = time.process_time() - began
    return pd.DataFrame([seconds]).assign(ratio=lambda t: t.iloc[:, 1] / t.iloc[:, 0])


def main() -> None:
    for table in (accuracy, probabilities, discoveries, unlike, size, growth):
        if table.__name__ in sys.argv[1:] or not sys.argv[1:]:
            result = table(np.random.default_rng(2027)).round(1)
            print(table.__doc__, result.to_string(), "", sep="\n", flush=True)


if __name__ == "__main__":
    main()
