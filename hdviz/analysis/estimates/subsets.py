"""The paper's rule on parts of a study: observed against predicted error as p or n grows.

Each generator yields one small table for each point of the curve, to be concatenated. Beside
`observed`, `low` and `high` are its Wilson interval for as many trials as the class has samples.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hdviz.analysis.estimates.quantities import (
    EstimationSet,
    estimated_moments,
    geometry_of,
    predicted_errors,
    unbiased_products,
)
from hdviz.analysis.folds import draw_rows
from hdviz.analysis.validation.intervals import wilson
from hdviz.analysis.validation.performance import class_errors
from hdviz.arrays import Floats
from hdviz.progress import Steps
from hdviz.rules.distance import decide
from hdviz.rules.geometry import Geometry, GramSplit, reciprocal
from hdviz.rules.left_out import left_out_scores
from hdviz.rules.spherical import corrected

_POINTS = 10
_FEWEST_FOR_A_I = 6
_MOST_TRAINING, _MOST_TESTED = 200, 20


def _grid(low: int, high: int) -> list[int]:
    return sorted({round(value) for value in np.geomspace(low, high, _POINTS)})


def feature_counts(study: EstimationSet) -> list[int]:
    """The points of `by_features`."""
    p = study.values.shape[1]
    return _grid(min(2, p), p)


def sample_counts(study: EstimationSet) -> list[int]:
    """The points of `by_samples`: none if a class has no sample to spare beyond two."""
    sizes = np.bincount(study.classes)
    most = min(sizes.min() - 1, max(_MOST_TRAINING // len(sizes), 2))
    return _grid(2, most) if most >= 2 else []


def _point(study: EstimationSet, **columns: Floats | int) -> pd.DataFrame:
    sizes = study.geometry.sizes
    low, high = wilson(columns["observed"] * sizes, sizes)
    return pd.DataFrame({"class": study.labels, **columns, "low": low, "high": high})


def by_features(study: EstimationSet, subsets: int = 10, seed: int = 0) -> Iterator[pd.DataFrame]:
    """features, class, observed, predicted, a_i, a_v: means over random subsets of features.

    `observed` is by leave-one-out. `a_i` estimates tr(Σᵢ⁴)/tr(Σᵢ²)², and is NaN for a class of
    under six; `a_v` estimates the largest δᵢⱼ′Σᵢδᵢⱼ/κᵢⱼ. The theorems need both to fall to 0.
    """
    rng = np.random.default_rng(seed)
    p = study.values.shape[1]
    for count in feature_counts(study):
        chosen = (np.sort(rng.choice(p, count, replace=False)) for _ in range(subsets))
        parts = (geometry_of(study.values.take(c, axis=1), study.classes) for c in chosen)
        measures = [_measures(part) for part in (parts if count < p else [study.geometry])]
        names = ("observed", "predicted", "a_i", "a_v")
        columns = dict(zip(names, np.mean(measures, axis=0), strict=True))
        yield _point(study, features=count, **columns)


def _measures(geometry: Geometry) -> list[Floats]:
    moments, sizes = estimated_moments(geometry), geometry.sizes
    return [
        class_errors(geometry.classes, decide(left_out_scores(corrected, geometry))),
        predicted_errors(geometry, sizes),
        np.array([_a_i_ratio(geometry, index) for index in range(len(sizes))]),
        (moments.signal_variance * reciprocal(moments.kappa(sizes))).max(axis=1),
    ]


def _a_i_ratio(geometry: Geometry, index: int) -> float:
    """tr(Σ⁴) is the mean product of inner products around a cycle of four different samples."""
    n = int(geometry.sizes[index])
    if n < _FEWEST_FOR_A_I:
        return np.nan
    products = unbiased_products(geometry, index)
    products *= np.sqrt(reciprocal((products**2).sum() / (n * (n - 3))))
    paths = products @ products
    cycles = (paths**2).sum() - 2 * (paths.diagonal() ** 2).sum() + ((products**2) ** 2).sum()
    return float(np.clip(cycles / (n * (n - 1) * (n - 2) * (n - 3)), 1 / geometry.p, 1))


def growth_steps(study: EstimationSet, over: str) -> Steps[pd.DataFrame]:
    """The whole table of `by_features` or of `by_samples`."""
    features = over == "features"
    count, tables = len(feature_counts(study) if features else sample_counts(study)), []
    for table in by_features(study) if features else by_samples(study):
        tables.append(table)
        yield len(tables) / count
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def by_samples(study: EstimationSet, draws: int = 100, seed: int = 0) -> Iterator[pd.DataFrame]:
    """samples, class, observed, predicted: train on that many of each class, test on others."""
    rng = np.random.default_rng(seed)
    whole = study.geometry
    for count in sample_counts(study):
        taken = np.minimum(whole.sizes, count + _MOST_TESTED)
        rows = np.array([draw_rows(study.classes, taken, rng) for _ in range(draws)])
        trains = np.concatenate([np.arange(size) < count for size in taken])
        train, test = rows[:, trains], rows[:, ~trains]
        split = GramSplit.take(whole.gram, study.classes[train[0]], train, test, whole.p)
        observed = class_errors(study.classes[test].ravel(), decide(corrected(split)).ravel())
        predicted = predicted_errors(whole, np.full(len(whole.sizes), count))
        yield _point(study, samples=count, observed=observed, predicted=predicted)
