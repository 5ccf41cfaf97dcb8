"""Classifying, against scikit-learn. Run as a module for accuracy on the public studies."""

import json
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, LeaveOneOut, StratifiedKFold, cross_val_predict
from sklearn.neighbors import NearestCentroid
from sklearn.svm import SVC

from benchmarks.timing import Comparison, median_seconds
from hdviz import AutoClassifier, DistanceClassifier, leave_one_out

STUDIES = Path(__file__).resolve().parents[2] / "shared" / "data" / "studies"
FOLD_SEEDS = range(6)


def study_index() -> dict[str, Any]:
    """The public studies by name; none where their folder is absent."""
    index = STUDIES / "studies.json"
    return json.loads(index.read_text()) if index.exists() else {}


def read_study(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Features and labels, with the training file before any test file."""
    files = study_index()[name]["files"]
    table = pd.concat(
        [pd.read_csv(STUDIES / file, index_col="sample", low_memory=False) for file in files]
    )
    features = table.drop(columns="class")
    return pd.DataFrame(features.to_numpy(float), *features.axes), table["class"]


def _inputs() -> Iterator[tuple[str, Any, Any]]:
    rng = np.random.default_rng()
    for n, p in [(30, 500), (80, 5000)]:
        labels = np.arange(n) % 2
        spikes = rng.normal(size=(n, 3)) @ rng.normal(size=(3, p))
        yield f"{n} × {p:,}", rng.normal(size=(n, p)) + spikes + 0.2 * labels[:, None], labels
    if "singh" in study_index():
        features, labels = read_study("singh")
        yield "Singh", np.ascontiguousarray(features), labels.to_numpy()


def _compare(
    job: str, baseline: str, ours: Callable[[], object], theirs: Callable[[], object]
) -> Comparison:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return Comparison(job, baseline, median_seconds(ours), median_seconds(theirs))


def _comparisons_on(name: str, X: Any, y: Any) -> Iterator[Comparison]:
    yield _compare(
        f"DistanceClassifier fit and predict, {name}",
        "NearestCentroid",
        lambda: DistanceClassifier().fit(X, y).predict(X),
        lambda: NearestCentroid().fit(X, y).predict(X),
    )
    yield _compare(
        f"Leave-one-out, {name}",
        "NearestCentroid",
        lambda: leave_one_out(DistanceClassifier(), X, y),
        lambda: cross_val_predict(NearestCentroid(), X, y, cv=LeaveOneOut()),
    )
    search = GridSearchCV(SVC(kernel="linear"), {"C": [0.01, 0.1, 1, 10, 100]})
    yield _compare(
        f"Nested 5-fold AutoClassifier, {name}",
        "GridSearchCV of a linear SVC",
        lambda: cross_val_predict(AutoClassifier(), X, y, cv=5),
        lambda: cross_val_predict(search, X, y, cv=5),
    )


def comparisons() -> Iterator[Comparison]:
    for name, X, y in _inputs():
        yield from _comparisons_on(name, X, y)


def balanced_error(classifier: Any, X: Any, y: Any, seed: int) -> float:
    """By stratified 5-fold cross-validation around the whole classifier."""
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    return 1 - balanced_accuracy_score(y, cross_val_predict(classifier, X, y, cv=folds))


def accuracy() -> pd.DataFrame:
    """Balanced error in percent, for each study and fold seed."""
    classifiers = {
        "paper's rule": DistanceClassifier(),
        "linear SVM": SVC(kernel="linear"),
        "automatic": AutoClassifier(),
    }
    rows = {}
    for name in study_index():
        features, labels = read_study(name)
        X, y = np.ascontiguousarray(features), labels.to_numpy()
        for seed in FOLD_SEEDS:
            rows[name, seed] = [100 * balanced_error(c, X, y, seed) for c in classifiers.values()]
    return pd.DataFrame(rows, index=list(classifiers)).T.rename_axis(["study", "seed"])


def main() -> None:
    if not study_index():
        raise SystemExit(f"The public studies are not in {STUDIES}.")
    errors = accuracy()
    table = errors.groupby("study", sort=False).mean()
    table.loc["mean"] = table.mean()
    print(table.round(1), "\n\nMean over the studies for each pair of fold seeds:")
    print(errors.groupby(errors.index.get_level_values("seed") // 2).mean().round(1))


if __name__ == "__main__":
    main()
