"""Cross-validated error against the number of features kept."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hdviz.analysis.checks.samples import Samples
from hdviz.analysis.learners.classifiers import own_learner
from hdviz.analysis.learners.procedure import Procedure, own_procedure
from hdviz.analysis.validation.cross_validation import figure_steps
from hdviz.errors import Argument, InputError, quoted
from hdviz.model.seeds import read_seed
from hdviz.progress import Steps, each, finish

COUNTS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def panel_errors(
    classifier: Any,
    X: Any,
    y: Any,
    counts: Iterable[int] | None = None,
    groups: Any = None,
    seed: int = 0,
) -> pd.DataFrame:
    """The balanced error of a classifier that keeps only a few features, for each such number.

    The features are chosen again inside each fold, as by `select`, so every point is an honest
    estimate. The lowest point is not: it is partly the luckiest. Prefer the smallest panel whose
    error lies within the interval of the best, and confirm it on new samples.

    Parameters
    ----------
    classifier : DistanceClassifier or AutoClassifier
        Its own `select` is set aside.
    X, y : array or DataFrame, array
        Samples × features, and each sample's class.
    counts : list of int, optional
        The numbers of features. By default 1, 2, 5 and so on up to 1,000, and then all.
    groups : array, optional
        Each sample's subject.
    seed : int
        Of the folds.

    Returns
    -------
    DataFrame
        `features`, `error`, and its 95% interval from `low` to `high`. A number of features at
        which the rule is not defined has no row.

    Examples
    --------
    >>> data = hdviz.load_example("khan")
    >>> model = hdviz.DistanceClassifier()
    >>> hdviz.panel_errors(model, data.features, data.labels, [1, 20]).features.tolist()
    [1, 20]
    """
    steps = panel_steps(Samples.of(X, y, groups), own_procedure(classifier), counts, seed)
    return finish(steps, "Trying fewer features")


def panel_steps(
    samples: Samples, procedure: Procedure, counts: Iterable[int] | None = None, seed: int = 0
) -> Steps[pd.DataFrame]:
    """`panel_errors`, in steps."""
    seed, p = read_seed(seed), samples.values.shape[1]
    panels = {
        count: replace(procedure, preprocessing=replace(procedure.preprocessing, select=select))
        for count in _counts(counts, p)
        for select in [count if count < p else None]
    }
    # If no panel can run, the smallest says why.
    possible = [count for count, panel in panels.items() if not panel.obstacle(samples)]
    possible = possible or [min(panels)]
    learners = (own_learner(panels[count], samples) for count in possible)
    results = yield from each(figure_steps(learner, seed, quick=True) for learner in learners)
    rows = [
        (n, r.balanced_error, *r.balanced_interval) for n, r in zip(possible, results, strict=True)
    ]
    table = pd.DataFrame(rows, columns=["features", "error", "low", "high"])
    table.attrs["labels"] = samples.labels.tolist()
    return table


def _counts(counts: Iterable[int] | None, p: int) -> list[int]:
    if counts is None:
        return [*(count for count in COUNTS if count < p), p]
    given = list(counts) if isinstance(counts, Iterable) else []
    if not given or not all(isinstance(x, int | np.integer) and x >= 1 for x in given):
        remedy = f" is {quoted(counts)}. Give a list of numbers of features, from 1 up."
        raise InputError(Argument("counts"), remedy, code="out_of_range")
    return sorted({min(int(count), p) for count in given})
