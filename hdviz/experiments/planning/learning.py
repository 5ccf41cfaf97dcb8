"""A classifier's error against the number of samples: observed in a pilot, then extrapolated."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.classifiers import learner_of
from hdviz.analysis.learners.procedure import Procedure
from hdviz.arrays import Integers
from hdviz.errors import Argument, InputError
from hdviz.experiments.planning.extrapolation import (
    LEARNING,
    LEVELLING,
    LikelyCurves,
    central_range,
)
from hdviz.experiments.planning.subsampling import Subsampler
from hdviz.model.seeds import read_seed
from hdviz.model.sizes import FIXED_SIZE
from hdviz.progress import Steps, finish


def curve_steps(samples: Samples, classifier: Any, seed: int) -> Steps[LikelyCurves]:
    yield 0.0
    learner = learner_of(classifier, samples, read_seed(seed))
    method = learner.method
    observed = yield from Subsampler(learner, read_seed(seed)).steps()
    means_only = (
        isinstance(method, Procedure) and method.from_means and not method.preprocessing.select
    )
    return LikelyCurves(observed, LEVELLING if means_only else LEARNING)


def sizes_within(curves: LikelyCurves, points: int = 120) -> Integers:
    return np.unique(np.round(np.geomspace(curves.start, max(curves.reach, 2), points))).astype(int)


def read_sizes(sizes: ArrayLike) -> Integers:
    given = np.asarray(sizes, dtype=object).ravel().tolist()
    if not given:
        raise InputError(
            Argument("sizes"), " is empty. Give a list such as [10, 20, 40].", code="wrong_length"
        )
    return np.array([FIXED_SIZE.read(size, "sizes") for size in given], dtype=int)


def curve_table(curves: LikelyCurves, sizes: Integers) -> pd.DataFrame:
    known = (curves.start <= sizes) & (sizes <= curves.reach)
    low, error, high = np.where(known, central_range(curves.balanced(sizes)), np.nan)
    basis = np.select(
        [~known, sizes > round(curves.observed.sizes[-1])],
        ["too far to tell", "extrapolated"],
        "observed",
    )
    return pd.DataFrame({"size": sizes, "error": error, "low": low, "high": high, "basis": basis})


def observed_table(curves: LikelyCurves) -> pd.DataFrame:
    seen = curves.observed
    return pd.DataFrame({"size": seen.sizes, "error": seen.errors.mean(axis=1)})


def learning_curve(
    classifier: Any,
    X: Any,
    y: Any,
    sizes: ArrayLike | None = None,
    groups: Any = None,
    batches: Any = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Predict a classifier's balanced error for smaller and larger studies than this one.

    The classifier is trained on random parts of the data and tried on the rest. The errors that it
    makes are then extrapolated, up to four times the data's size. Nothing is predicted past that,
    past the data's own size if a class has fewer than four subjects, or at sizes too small for the
    classifier to be trained on.

    Parameters
    ----------
    classifier : estimator or str
        One of hdviz's classifiers or its key, such as "auto", or any scikit-learn classifier.
    X : DataFrame or array, samples × features
    y : sequence
        Each sample's class.
    sizes : sequence of int, optional
        Numbers of training samples a class. By default, a dozen that span what can be predicted.
    groups : sequence, optional
        Each sample's subject. A subject is never split, and sizes then count subjects.
    batches : sequence, optional
        Each sample's batch. The error is then that in a batch that was not trained on.
    seed : int
        Fixes the random parts.

    Returns
    -------
    DataFrame
        For each `size`, the most likely `error` and its 80% range from `low` to `high`. `basis`
        is "observed", "extrapolated" or, where the three are NaN, "too far to tell".

    Examples
    --------
    >>> data = hdviz.load_example("coffee")
    >>> rule = hdviz.DistanceClassifier()
    >>> hdviz.learning_curve(rule, data.features, data.labels, [10, 80, 5000]).basis.tolist()
    ['observed', 'extrapolated', 'too far to tell']
    """
    asked = None if sizes is None else read_sizes(sizes)
    curves = finish(curve_steps(Samples.of(X, y, groups, batches), classifier, seed), "Training")
    table = curve_table(curves, sizes_within(curves, 12) if asked is None else asked)
    table.attrs["observed"] = observed_table(curves).to_dict("list")  # for its plot
    return table
